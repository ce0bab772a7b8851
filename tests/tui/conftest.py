import pytest

from tests.support import piles
from tests.support.scripted import Gate
from tests.support.terminal import Terminal
from tests.tui.screen import job, receipts


@pytest.fixture
def screen(rig):
    """Opens the screen on the rig's workspace, whose engine is in this process."""

    def opened(*arguments, size=(80, 24), **environment):
        rig.serve()
        return Terminal(rig.command(*arguments, *rig.model), *size, **environment)

    return opened


@pytest.fixture
def at_work(rig, library):
    """The newsroom's job, with its writer in mid-sentence until the gate is opened."""
    rig.server.owes("brief.md", chart=True, needs="search")
    rig.start(job.GOAL, job.script(gate := Gate()), sources=library, private=True)
    gate.wait()
    return gate


@pytest.fixture
def pile(rig, tmp_path):
    """A folder of receipts, and a model that reads them."""
    rig.server.fields |= {"row": receipts.worker, "claims": receipts.judge, "names": {"groups": []}}
    (tmp_path / "pile").mkdir()
    (tmp_path / "pile" / "6.pdf").write_bytes(b"%PDF-1.4 cut short")
    return piles.make(tmp_path / "pile", receipts.TEXTS)


@pytest.fixture
def finished(rig, at_work):
    at_work.open()
    rig.finish()

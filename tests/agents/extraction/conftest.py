import pytest

from teamroom.workspace.grid import columns
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from tests.support import piles


@pytest.fixture
def pile(rig, tmp_path):
    rig.server.fields |= {"row": piles.worker, "claims": piles.judge, "names": {"groups": []}}
    return lambda texts: piles.make(tmp_path / "pile", texts)


@pytest.fixture
def fill(rig, tmp_path):
    def run(written=piles.COLUMNS, name="t.csv", order=None, wait=True, **flags):
        table = ev.TableOrder(file_name=name, columns=tuple(map(columns.parse, written)), **order or {})
        rig.send(cmd.Start(goal="Fill", setup=rig.setup(**{"sources": [str(tmp_path / "pile")]} | flags), table=table))
        return rig.finish() if wait else None

    return run

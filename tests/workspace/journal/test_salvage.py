import random
import shutil

import pytest

from teamroom.agents.run.state.run_state import RunState
from teamroom.tui.cli.narration import Narrator
from teamroom.tui.screen.state.view import RunView
from teamroom.workspace.files.versions import Versions
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs, salvage
from teamroom.workspace.journal.journal import Journal
from tests.support.scripted import call, in_turn, write

PAGE = 4096


@pytest.fixture
def worked(rig, library):
    """A workspace with three runs, each of which cites a source and writes versions of a file."""
    for name in "abc":
        appends = [write(f"{name}.md", f"Line {letter} is of 1871 [S1].\n", append=True) for letter in "WXYZ"]
        script = in_turn(call("search_sources", query="lighthouse"), *appends, f"Wrote {name}.")
        rig.run(f"Write {name}", script, team="assistant", sources=library)
    rig.close()
    return rig


def spoil(path, page, noise=b"\xee" * PAGE):
    data = path.read_bytes()
    path.write_bytes(data[: page * PAGE] + noise + data[(page + 1) * PAGE :])


def test_whichever_page_is_bad_the_rest_can_be_read(worked, tmp_path):
    before, shares = worked.events(), []
    for page in range(1, worked.folder.journal.stat().st_size // PAGE):
        folder = Folder(shutil.copytree(worked.root, tmp_path / str(page)))
        spoil(folder.journal, page, random.Random(page).randbytes(PAGE))
        spoilt = folder.journal.read_bytes()
        found = salvage.salvage(folder)
        assert found.old.read_bytes() == spoilt and salvage.is_sound(folder.journal)
        with Journal(folder) as journal:
            for run in runs.summaries(journal):
                history, view, narrator = journal.history(run), RunView(), Narrator()
                RunState.of(history)
                for event in history:
                    view.apply(event)
                    narrator.lines(event)
                assert (history == [each for each in before if each.run == run]) == (run in found.whole_runs)
            for version in Versions(journal).of("b.md"):
                assert Versions(journal).content(version.hash).startswith(b"Line W")
            shares.append(len(found.whole_runs))
    assert sum(count >= 2 for count in shares) > 0.8 * len(shares)


@pytest.mark.parametrize("fault", ["emptied", "cut short", "a bad page", "a bad event"])
def test_a_damaged_journal_is_named_and_once_salvaged_takes_new_runs(worked, fault):
    journal, data = worked.folder.journal, worked.folder.journal.read_bytes()
    if fault == "a bad page":
        spoil(journal, data.rindex(b'"goal":"Write b"') // PAGE)
    elif fault == "a bad event":
        journal.write_bytes(data.replace(b'"goal":"Write b"', b'"goal"!"Write b"'))
    else:
        journal.write_bytes(b"" if fault == "emptied" else data[: len(data) * 2 // 3])
    listed = worked.cli("runs")
    assert listed.returncode == 2 and "damaged" in listed.stderr and "teamroom salvage" in listed.stderr
    files, done = worked.read("c.md"), worked.cli("salvage")
    assert done.returncode == (1 if fault == "emptied" else 0) and worked.read("c.md") == files
    assert "journal-damaged-1.db" in (done.stderr if fault == "emptied" else done.stdout)
    kept = {each.run for each in worked.events()}
    assert kept >= {"emptied": set(), "cut short": {"r1"}}.get(fault, {"r1", "r3"})
    assert "is sound" in worked.cli("salvage").stdout
    ended = worked.run("Add to it", in_turn(write("c.md", "More.\n", append=True), "Added."), team="assistant")
    assert ended.status == "done" and ended.run not in kept and "More." in worked.read("c.md")
    assert len(worked.events(ev.RunStarted, run=ended.run)) == 1


def test_nothing_is_lost_with_the_header_the_schema_or_the_top_of_a_table(worked, tmp_path):
    before, data = worked.events(), worked.folder.journal.read_bytes()
    zeroed = [*((at, 16) for at in range(0, 112, 8)), (0, 100), (0, PAGE), (PAGE, PAGE), (0, 2 * PAGE)]
    for start, size in zeroed:
        folder = Folder(shutil.copytree(worked.root, tmp_path / f"{start}-{size}"))
        folder.journal.write_bytes(data[:start] + bytes(size) + data[start + size :])
        if not salvage.is_sound(folder.journal):
            assert salvage.salvage(folder).whole_runs == ["r1", "r2", "r3"]
        with Journal(folder, write=True) as journal:
            assert journal.select("1") == before
            assert Versions(journal).content(Versions(journal).latest("b.md").hash).decode() == worked.read("b.md")


@pytest.mark.parametrize("size", [16, PAGE])
def test_what_was_still_in_the_log_is_saved_too(rig, tmp_path, size):
    rig.use(write("a.md", "Rain."))
    folder = Folder(shutil.copytree(rig.root, tmp_path / "copy"))
    spoil(folder.journal, 0, bytes(size) + folder.journal.read_bytes()[size:PAGE])
    assert salvage.salvage(folder).events == len(rig.events())


def test_a_workspace_in_use_is_not_salvaged(rig):
    rig.serve()
    done = rig.cli("salvage")
    assert done.returncode == 2 and "An engine has this workspace open" in done.stderr

"""Exposure is looked up at each write, so the lookup must not grow with the run."""

from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.sources import exposure


def test_a_longer_run_takes_sqlite_no_more_steps(tmp_path):
    folder, steps = Folder(tmp_path), []
    folder.prepare()
    with Journal(folder, write=True) as journal:
        journal.append(ev.Exposed(run="r1", through="a.md"))
        for _ in range(2):
            for _ in range(200):
                journal.append(ev.Briefed(run="r1", text="More."))
            steps.append([])
            journal._db.set_progress_handler(lambda: steps[-1].append(None), 1)
            assert exposure.is_exposed(journal, "r1") and not exposure.is_exposed(journal, "r2")
            journal._db.set_progress_handler(None, 1)
    assert len(steps[1]) <= len(steps[0]) < 400

"""What a release stored, and programs that were written for one. Each was made with it, and is never made again."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from teamroom.workspace.files.versions import Versions
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.journal import Journal
from tests.support.scripted import call, cast, in_turn, write

HERE = Path(__file__).parent


def unpack(rig, name):
    """Gives the number of events that were stored."""
    shutil.copytree(HERE / name / "files", rig.root)
    rig.folder.prepare()
    with closing(sqlite3.connect(rig.folder.journal)) as db:
        db.executescript((HERE / name / "journal.sql").read_text())
        return db.execute("SELECT count(*) FROM events").fetchone()[0]


def statuses(rig):
    with Journal(rig.folder) as journal:
        return {id: run.status(None) for id, run in runs.summaries(journal).items()}


def test_a_stored_workspace_opens_whole_and_resumes(rig):
    count = unpack(rig, "format-1")
    with Journal(rig.folder) as journal:
        assert [run.status(None) for run in runs.summaries(journal).values()] == ["done", "waiting"]
        store = Versions(journal)
        assert [store.text(version) for version in store.of("poem.md")] == [
            "Red sky\n",
            "Red sky\nat night\n",
            "Mine\n",
        ]
    assert len(rig.events()) == count

    chart = in_turn(call("chart_text", file_name="poem.md", unit="words"), "Charted.")
    rig.server.script = lambda asked: chart(asked) if asked.who == "chart_maker" else "It is blue now."
    assert rig.resume(trust=True, yes=True, sources=[]).status == "done"
    assert rig.read("poem.md") == "Blue sky\n" and "Keep it short" in rig.server.by("writer")[0].text


def test_a_finished_a_waiting_and_a_killed_run_open_and_resume(rig):
    count = unpack(rig, "format-1-killed")
    assert (statuses(rig), len(rig.events())) == ({"r1": "done", "r2": "waiting", "r3": "interrupted"}, count)
    assert "High at six." in rig.cli("export", "r1", "--format", "md").stdout

    rig.server.owes("poem.md", "note.md", chart=True)
    chart = in_turn(call("chart_text", file_name="poem.md", unit="words"), "Charted.")
    rig.server.script = cast(writer=lambda _: "Written.", chart_maker=chart, newsroom=lambda _: "All done.")
    end = rig.resume(trust=True)
    assert (end.run, end.status, end.answer, end.files) == ("r3", "done", "All done.", ["poem.md", "note.md"])
    assert len(rig.server.by("writer")) == 1, "only the call that was under way is made again"
    assert [each.version for each in rig.events(ev.FileChanged, run="r3")] == [1, 1]

    rig.server.owes()
    rig.send(cmd.Answer(ask="a1", run="r2", verdict="approve"))
    rig.send(cmd.Resume(run="r2", setup=rig.setup(trust=True)))
    assert (rig.finish().answer, set(statuses(rig).values())) == ("2 + 2 = 4", {"done"})


def test_a_program_for_the_first_release_prints_what_it_did_then(server):
    server.script = cast(
        adder=in_turn(call("add", pair={"a": 2, "b": 3}), write("sum.txt", "5"), "It is 5."),
        checker=lambda _: "Accepted.",
        assistant=lambda _: "You are welcome.",
    )
    done = subprocess.run([sys.executable, HERE / "program-1.py", server.url], capture_output=True, text=True)
    assert done.stdout.splitlines() == [
        "run_started run_finished waiting",
        "[('add', {'pair': {'a': 2, 'b': 3}}), ('write_document', {'file_name': 'sum.txt', 'content': '5'})]",
        "[('sum.txt', 1, 'adder')]",
        "r1 done It is 5. ['sum.txt'] None",
        "[('you', 'desk', 'desk'), ('adder', 'desk', 'desk')]",
        "['start desk', 'ask question', 'end waiting', 'start desk', 'end done']",
        "['content', 'from', 'state', 'to']",
        "done You are welcome.",
        "refused",
    ], done.stderr

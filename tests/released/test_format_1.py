"""Migrating format 1. `format-1-small` is from the first release, and `format-1-reviewed` from the second."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from teamroom.tui.screen.state import sheet
from teamroom.workspace.files.versions import Versions
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import database, salvage
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.review import revisions
from tests.released.test_released import statuses, unpack
from tests.support.scripted import call, cast, in_turn, plan, step, write

WORKSPACES = ["format-1", "format-1-killed", "format-1-small", "format-1-reviewed"]
PRIVATE = {"replied", "setback", "decided"}
"""The private types that are rewritten."""


def stored(rig):
    with closing(sqlite3.connect(rig.folder.journal)) as db:
        bodies = [json.loads(body) for (body,) in db.execute("SELECT body FROM events ORDER BY seq")]
        return db.execute("PRAGMA user_version").fetchone()[0], bodies


def kill_after(rig, seq):
    """Leave the workspace as it was when this event was stored."""
    with Journal(rig.folder) as journal:
        store = Versions(journal)
        for name in store.changed_since(seq):
            version = store.latest(name, seq) or next((each for each in store.of(name) if each.author == "you"), None)
            rig.put(name, store.text(version)) if version else (rig.root / name).unlink()
    with closing(sqlite3.connect(rig.folder.journal)) as db, db:
        for table in ("events", "versions"):
            db.execute(f"DELETE FROM {table} WHERE seq > ?", (seq,))


@pytest.mark.parametrize("name", WORKSPACES)
def test_public_events_are_kept_and_a_reader_sees_what_the_engine_will(rig, name):
    count = unpack(rig, name)
    (_, old), read = stored(rig), rig.events()
    assert stored(rig) == (1, old), "reading changes nothing"
    Journal(rig.folder, write=True).close()
    version, new = stored(rig)
    assert (version, len(read), rig.events()) == (2, count, read)
    for before, after in zip(old, new, strict=True):
        if before["type"] == "citations":
            for was, claim in zip(before.pop("claims"), after.pop("claims"), strict=True):
                assert was.pop("why") == claim["reason"] and was.items() <= claim.items()
        before.pop("seated", None)
        assert before["type"] in PRIVATE or before.items() <= after.items()


def test_claims_comments_and_decisions_are_shown_as_they_were(rig):
    unpack(rig, "format-1-reviewed")
    page = sheet.of_file(rig.folder, "brief.md")
    assert [each.worst.verdict for each in page.checked] == ["supported", "unsupported"] * 2
    assert "1999" in page.checked[1].worst.reason
    assert [claim.id for claim in rig.events(ev.Citations)[0].claims] == [1, 2, 3, 4]
    assert [(each.text, each.state) for each in page.comments] == [("Name the builder", "resolved")]
    assert [each.new for each in page.changes] == ["The lighthouse was built in 1871 by Ada Brenn [S1]."]
    with Journal(rig.folder) as journal:
        assert not revisions.is_edited_since(journal, Versions(journal).of("brief.md")), "putting back is no edit"
    rig.send(cmd.Dismiss(run="r2", claim=page.checked[1].worst.text))
    assert "[unsupported]" not in rig.read("brief.md")


def test_retries_outcomes_and_turns_are_typed_and_halted_runs_resume(rig):
    unpack(rig, "format-1-reviewed")
    assert [each.reason for each in rig.events(ev.RetryPrompt, run="r1")] == ["unusable", "flaws", "flaws"]
    outcomes = [each.outcome for each in rig.events(ev.ToolFinished, run="r4")]
    assert outcomes == [*["saved"] * 4, "ok", "repeat", "error"]
    assert {each.path[-1] for each in rig.events(ev.Node, is_turn=True)} == {"ann", "bob"}

    rig.server.fields["verdict"] = lambda _: {"accepts": False}
    rig.server.script = cast(clerk=lambda _: "Tidied.", ann=lambda _: "Skarn it is. TERMINATE")
    rig.send(cmd.Answer(ask="a1", run="r4", verdict="approve"))
    rig.send(cmd.Resume(run="r4", setup=rig.setup(trust=True, yes=True)))
    assert (rig.finish().answer, rig.read("mine.md")) == ("Tidied.", "Ours\n")
    rig.send(cmd.Resume(run="r3", setup=rig.setup(trust=True)))
    assert rig.finish().status == "done" and "Ideas?" in rig.server.by("ann")[0].text


def test_a_goal_that_went_unread_is_read_at_the_next_resume(rig):
    unpack(rig, "format-1-reviewed")
    with closing(sqlite3.connect(rig.folder.journal)) as db, db:
        db.execute("UPDATE events SET body = json_set(body, '$.made_by', 'nobody') WHERE type = 'contract'")
    rig.server.script = lambda _: "Tidied."
    assert rig.resume(trust=True, yes=True).status == "done" and len(rig.server.named("contract")) == 1


def writes_what_is_left(*names):
    def script(asked):
        assert '"do"' not in json.dumps(asked.messages).replace("\\", "") and "JSON only" not in asked.text
        left = [write(name, "Verse\n", append=True) for name in names if f"Saved {name}" not in asked.text]
        return left or "Written."

    return script


@pytest.mark.parametrize("seq", [5, 7, 9, 11, 13, 16, 20, 26, 30, 35, 37])
def test_a_lone_agent_with_a_plan_does_what_is_left(rig, seq):
    unpack(rig, "format-1-small")
    kill_after(rig, seq)
    rig.server.owes("a.md", "b.md")
    rig.server.script = writes_what_is_left("a.md", "b.md")
    end = rig.resume(trust=True, yes=True)
    assert (end.status, end.answer, sorted(end.files)) == ("done", "Written.", ["a.md", "b.md"])
    assert [len(rig.read(name).splitlines()) for name in ("a.md", "b.md")] == [1, 2]
    assert all(each.state != "running" for last in rig.events(ev.Plan)[-1:] for each in last.steps)


@pytest.mark.parametrize(("verdict", "status"), [("approve", "done"), ("deny", "incomplete")])
def test_a_lone_agent_still_waits_for_the_review_of_its_plan(rig, verdict, status):
    unpack(rig, "format-1-small")
    kill_after(rig, 85)
    rig.server.owes("d.md")
    rig.server.script = writes_what_is_left("d.md")
    assert rig.resume(trust=True).status == "waiting"
    rig.send(cmd.Answer(ask="a1", run="r3", verdict=verdict))
    assert (rig.resume(trust=True).status, rig.folder.has("d.md")) == (status, verdict == "approve")


@pytest.mark.parametrize("flags", [{}, {"yes": True}])
def test_a_lone_agent_changes_the_persons_file_only_with_approval(rig, flags):
    unpack(rig, "format-1-small")
    before = rig.read("e.md")
    rig.server.owes("e.md")
    rig.server.script = in_turn(call("read_document", file_name="e.md"), write("e.md", "Verse\n"), "Written.")
    if not flags:
        rig.send(cmd.Answer(ask="a1", run="r4", verdict="approve"))
        assert (rig.resume(trust=True).status, rig.read("e.md")) == ("waiting", before)
        rig.send(cmd.Answer(ask="a2", run="r4", verdict="approve"))
    assert (rig.resume(trust=True, **flags).answer, rig.read("e.md")) == ("Written.", "Verse\n")
    assert "open" not in {each.id: each.state for each in rig.events(ev.Ask, run="r4")}.values()


@pytest.mark.parametrize("seq", [47, 49, 51, 53, 55, 60, 63, 66])
def test_a_supervisors_plan_in_json_never_becomes_the_answer(rig, seq):
    unpack(rig, "format-1-small")
    kill_after(rig, seq)
    rig.server.owes("c.md")
    desk = in_turn(plan(step("1", "poet", "file", "Write a verse", file_name="c.md")), "It is in c.md.")
    rig.server.script = cast(desk=desk, poet=writes_what_is_left("c.md"))
    end = rig.resume(trust=True)
    assert (end.status, end.answer, len(rig.read("c.md").splitlines())) == ("done", "It is in c.md.", 1)
    assert len(rig.events(ev.Plan, run="r2", made_by="model")) == 1


def test_a_reader_follows_an_old_journal_and_then_the_migrated_one(rig):
    unpack(rig, "format-1-small")
    assert statuses(rig)["r3"] == "waiting"
    kill_after(rig, 84)
    assert statuses(rig)["r3"] == "interrupted"
    assert rig.run("Hello", lambda _: "Hello.", team="assistant").run in statuses(rig)


def test_a_kill_in_the_middle_of_migrating_leaves_the_old_format_whole(rig):
    count, old = unpack(rig, "format-1-reviewed"), stored(rig)
    program = """
import os, pathlib, sys
from teamroom.workspace.journal import database, format_2
whole = format_2.changed
def cut_short(bodies):
    yield from whole(bodies)[:10]
    os._exit(9)
format_2.changed = lambda bodies: cut_short(list(bodies))
database.open_to_write(pathlib.Path(sys.argv[1]))
"""
    assert subprocess.run([sys.executable, "-c", program, rig.folder.journal]).returncode == 9
    assert stored(rig) == old
    database.open_to_write(rig.folder.journal).close()
    assert (stored(rig)[0], len(rig.events())) == (2, count)


@pytest.mark.parametrize("is_migrated", [False, True])
@pytest.mark.parametrize("name", ["format-1-small", "format-1-reviewed"])
def test_salvage_keeps_every_event_of_a_journal_that_has_lost_its_header(rig, name, is_migrated):
    unpack(rig, name)
    Journal(rig.folder, write=is_migrated).close()
    events = rig.events()
    with rig.folder.journal.open("r+b") as file:
        file.write(bytes(100))
    assert salvage.salvage(rig.folder).cut_runs == [] and rig.events() == events

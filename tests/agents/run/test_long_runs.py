"""What a run costs must not grow with the square of its turns."""

from itertools import pairwise

from teamroom.agents.claims import given
from teamroom.workspace.journal import events as ev
from tests.support.scripted import call, cast, in_turn, plan, step, write


def test_a_full_window_keeps_its_start_for_many_turns_and_the_end_reads_each_file_once(rig, monkeypatch):
    reads, before_the_run = [], given.before_the_run
    monkeypatch.setattr(given, "before_the_run", lambda run, name: reads.append(name) or before_the_run(run, name))

    def script(_):
        turn = len(rig.server.asked)
        return write(f"{turn}.md", f"Page {turn}. " * 30) if turn <= 120 else "All the pages are there."

    team = rig.team('[agents.writer]\nrole = "You write."\ntools = ["write_document"]')
    assert rig.run("Go", script, team=team, context_window=8000).status == "done"
    late = [asked.messages for asked in rig.server.asked[60:]]
    assert "Earlier turns are left out" in str(late[0])
    assert sum(now[: len(before)] == before for before, now in pairwise(late)) > 0.75 * len(late)
    assert len(reads) < 10 * 120


def test_a_summary_of_old_turns_still_lists_what_was_saved_read_and_found(rig, library):
    rig.put("notes.md", "Mine.")
    first = [
        call("read_document", file_name="notes.md"),
        call("search_sources", query="lighthouse"),
        write("first.md", "A"),
    ]

    def script(_):
        turn = len(rig.server.asked)
        if turn <= len(first):
            return first[turn - 1]
        return write("log.md", f"Entry {turn}, " * 40, append=True) if turn < 300 else "All is logged."

    team = rig.team('[agents.writer]\ntools = ["write_document", "read_document", "search_sources"]')
    rig.run("Go", script, team=team, context_window=8000, sources=library, max_calls=400)
    last = rig.server.asked[-1].text
    assert "Files you saved: first.md, log.md." in last and "Files you read: notes.md." in last
    assert "S2 (lighthouse.md:1)" in last and "Ada Brenn" not in last


def test_a_lead_is_given_each_result_once(rig):
    plans = [
        plan(step(str(number), "ann", "reply", f"Part {number}"), step("9", "ann", "reply", "Last", [str(number)]))
        for number in (1, 2)
    ]
    team = rig.team('start = "desk"\n[agents.ann]\n[teams.desk]\nmembers = ["ann"]')
    script = cast(desk=in_turn(*plans, "Both are done."), ann=lambda asked: f"Found for {asked.task}.")
    assert rig.run("Go", script, team=team).status == "done"
    last = rig.server.by("desk")[-1].text
    assert [last.count(f"Found for Part {number}.") for number in (1, 2)] == [1, 1]


def test_a_follow_up_is_given_only_the_passages_that_were_cited(rig, library):
    searches = [call("search_sources", query=query) for query in ("lighthouse", "harbour")]
    rig.run("Who built it?", in_turn(searches, "Ada Brenn built it in 1871 [S1]."), sources=library)
    assert len(rig.events(ev.Source)) > 1
    rig.run("Thanks", in_turn("You are welcome."), follows="r1")
    assert rig.server.asked[-1].text.count("<data>") == 1

"""Supervisors and agents on a model with native tool calls."""

import re
import threading
from collections import Counter

import pytest

from teamroom.workspace.journal import events as ev
from tests.support.scripted import call, cast, in_turn, plan, step, write

POEM = "Ada Brenn lit the Skarn light,\nand the light held."
THREE_STEPS = plan(
    step("1", "research", "finding", "Who built the lighthouse?"),
    step("2", "writing", "file", "Write a poem about the builder", ["1"], "poem.md"),
    step("3", "writing", "chart", "Chart the poem's words", ["2"]),
)
NEWSROOM = {
    "newsroom": in_turn(THREE_STEPS, "The poem is in poem.md."),
    "searcher": in_turn(call("search_sources", query="lighthouse built"), "Ada Brenn built it [S1]."),
    "writer": in_turn(write("poem.md", POEM), "Wrote poem.md."),
    "chart_maker": in_turn(call("chart_text", file_name="poem.md", unit="words"), "Charted."),
}


def test_look_up_write_and_chart(rig, library):
    rig.put("old.md", "An old note.")
    end = rig.run("Find the builder, write a poem, chart its words", cast(**NEWSROOM), sources=library)

    assert (end.status, end.answer, end.files) == ("done", "The poem is in poem.md.", ["poem.md"])
    (chart,) = rig.events(ev.Chart)
    assert {bar.label: bar.value for bar in chart.data} == Counter(re.findall(r"\w+", POEM.lower()))
    assert chart.path == ("newsroom", "writing", "chart_maker")
    assert [(source.id, source.location) for source in rig.events(ev.Source)] == [("S1", "lighthouse.md:1")]
    brief = rig.server.by("writer")[0].text
    assert "Ada Brenn built it [S1]." in brief and "old.md" in brief and "Write a poem about the builder" in brief
    assert not rig.server.by("writing") and not rig.server.by("research"), "a sole owner needs no model call"
    seqs = [event.seq for event in rig.events()]
    assert seqs == sorted(set(seqs))


def test_a_greeting_gets_a_plain_answer(rig):
    end = rig.run("Hello", lambda _: "Hello! What shall we write?")
    assert (end.status, end.answer, len(rig.server.asked)) == ("done", "Hello! What shall we write?", 1)
    assert not rig.events(ev.Plan)


def test_independent_steps_run_at_once(rig):
    together = threading.Barrier(4, timeout=30)

    def writer(asked):
        if asked.turn:
            return "Written."
        together.wait()
        return write(asked.task, f"The text of {asked.task}")

    steps = [step(str(n), "writer", "file", f"{n}.md") for n in range(4)]
    end = rig.run("Four notes", cast(writing=in_turn(plan(*steps), "Four notes."), writer=writer), team="writing")
    assert (end.status, sorted(end.files)) == ("done", ["0.md", "1.md", "2.md", "3.md"])


def test_teams_nest_to_any_depth(rig):
    teams = "".join(f'[teams.t{n}]\nmembers = ["t{n + 1}"]\n' for n in range(6))
    team = rig.team(f'start = "t0"\n{teams}[teams.t6]\nmembers = ["WRITING"]')
    script = cast(t0=in_turn(plan(step("1", "t1", "file", "A poem")), "Here."), writer=NEWSROOM["writer"])
    assert rig.run("A poem", script, team=team).status == "done"
    assert rig.events(ev.FileChanged)[0].path == (*(f"t{n}" for n in range(7)), "writing", "writer")


def test_a_failed_step_is_planned_again(rig, library):
    first = plan(step("1", "research", "finding", "zeppelin"))
    second = plan(step("2", "research", "finding", "lighthouse"))

    def searcher(asked):
        return "Ada Brenn [S1]." if asked.turn else call("search_sources", query=asked.task)

    end = rig.run("Who?", cast(newsroom=in_turn(first, second, "Ada Brenn."), searcher=searcher), sources=library)
    assert end.status == "done" and end.answer.startswith("Ada Brenn [S1].")
    assert "is failed" in rig.server.by("newsroom")[1].last


def test_results_may_call_for_more_and_finished_work_is_kept(rig, library):
    find = step("1", "research", "finding", "Who built it?")
    more = plan(find, step("2", "writing", "file", "Write", ["1"], "poem.md"))
    script = cast(**NEWSROOM | {"newsroom": in_turn(plan(find), more, "See poem.md.")})
    assert rig.run("Go", script, sources=library).status == "done"
    assert len(rig.server.by("searcher")) == 2


def test_a_supervisor_cannot_talk_a_failed_step_into_success(rig, library):
    script = NEWSROOM | {"searcher": in_turn(call("search_sources", query="zeppelin"), "It was Zeus.")}
    end = rig.run("Go", cast(**script), sources=library)
    assert end.status == "incomplete"
    assert "No source was found" in end.answer and "Not started" in end.answer and end.made.startswith("No files")


@pytest.mark.parametrize(
    ("steps", "told"),
    [
        ([step("1", "writing", "file", "A", ["2"]), step("2", "writing", "file", "B", ["1"])], "wait for each other"),
        ([step("1", "writing", "file", "A", ["9"])], "not in the plan"),
        ([step("1", "writing", "file", "A"), step("1", "writing", "file", "B")], "same id"),
        ([step("1", "writing", "file", "A", file_name="../x.md")], "leads out"),
        ([step("1", "writing", "song", "A")], "cannot deliver a song"),
        ([step("1", "nobody", "reply", "A")], "cannot own"),
    ],
)
def test_a_bad_plan_is_sent_back(rig, steps, told):
    assert rig.run("Go", in_turn(plan(*steps), "I see no way.")).status == "done"
    assert told in rig.server.asked[1].last


@pytest.mark.parametrize("owner", ["Writting", "research", "somebody"])
def test_a_wrong_owner_is_mended_where_one_member_alone_is_able(rig, owner):
    script = NEWSROOM | {"newsroom": in_turn(plan(step("1", owner, "file", "A poem")), "Here.")}
    assert rig.run("A poem", cast(**script)).files == ["poem.md"]


def test_a_follow_up_knows_what_came_before(rig):
    rig.run("Write poem.md", NEWSROOM["writer"], team="assistant")
    rig.server.script = lambda _: "It has two lines."
    rig.run("How long is it?", follows="r1")
    asked = rig.server.asked[-1]
    assert asked.who == "assistant" and "Write poem.md" in asked.text and "Wrote poem.md." in asked.text
    follow_up = rig.events(ev.RunStarted)[1]
    assert (follow_up.parent, follow_up.parent_seq) == ("r1", rig.events(ev.RunFinished)[0].seq)


def test_a_chart_is_counted_again_if_its_file_changes_later(rig):
    chart = call("chart_text", file_name="a.md", unit="words")
    rig.run("Go", in_turn(write("a.md", "red"), chart, write("a.md", "blue blue"), "Here."), team="assistant")
    assert rig.events(ev.Chart)[-1].data == [ev.Bar("blue", 2)]


def test_an_agent_may_have_its_own_model_and_temperature(rig):
    team = rig.team('[defaults]\ntemperature = 0.2\n[agents.solo]\nmodel = "other"')
    rig.run("Hi", lambda _: "Hello.", team=team)
    assert (rig.server.asked[0].body["model"], rig.server.asked[0].body["temperature"]) == ("other", 0.2)


def test_a_step_that_deletes_its_file_is_not_done_again(rig):
    rig.put("old.md", "Old")
    rig.server.owes(("old.md", "delete"))
    team = "start = 'desk'\n[teams.desk]\nmembers = ['clerk']\n[agents.clerk]\n"
    team += "tools = ['write_document', 'delete_document']"
    desk = in_turn(plan(step("1", "clerk", "file", "Delete old.md", file_name="old.md")), "It is gone.")
    clerk = in_turn(call("delete_document", file_name="old.md"), "Deleted.")
    end = rig.run("Delete old.md", cast(desk=desk, clerk=clerk), team=rig.team(team), yes=True)
    assert (end.status, end.answer, len(rig.server.by("clerk"))) == ("done", "It is gone.", 2)


def test_a_lead_with_nothing_to_add_is_not_sent_back_for_its_members_claims(rig, library):
    searcher = in_turn(call("search_sources", query="lighthouse"), "Ada Brenn built it in 1900 [S1].")
    lead = in_turn(plan(step("1", "research", "finding", "When?")), "")
    end = rig.run("When?", cast(newsroom=lead, searcher=searcher), sources=library)
    assert end.status == "incomplete" and "1900 [S1]. [unsupported]" in end.answer
    assert not rig.events(ev.RetryPrompt, step=None)

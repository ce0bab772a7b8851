"""A team at work together: shared findings, a lead who hears news, new teammates, a reviewer and a cast debate."""

import json

import pytest

from teamroom.agents.run.teamwork import teammates
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from tests.support.rig import until
from tests.support.scripted import Gate, call, cast, in_turn, plan, step, write
from tests.support.teamwork import DESK, is_woken, results, send, together, woken

SEARCH = in_turn(call("search_sources", query="lighthouse"), "Ada Brenn built it in 1871 [S1].")


@pytest.fixture
def team(rig):
    return rig.team(DESK)


def tools_of(asked):
    return {each["function"]["name"]: each["function"] for each in asked.body.get("tools", [])}


def test_a_step_sees_what_others_do_and_find_and_can_read_it_with_its_passages(rig, team, library):
    def cy(asked):
        until(lambda: "1" in results(rig))
        return in_turn(call("list_documents"), call("read_finding", colleague="bob"), "Read.")(asked)

    def bob(asked):
        until(lambda: rig.server.by("cy"))
        return SEARCH(asked)

    lead = in_turn(plan(step("1", "bob", "finding", "Who built it?"), step("2", "cy", "reply", "Wait")), "Done.")
    rig.run("Go", cast(desk=lead, bob=bob, cy=cy), team=team, sources=library)
    first, _, last = rig.server.by("cy")
    assert "bob is working on: Who built it?" in first.text
    assert last.text.count("bob has done “Who built it?” (searched for “lighthouse”): Ada Brenn") == 1
    assert "built it in 1871 [S1].</data>\n\n[S1] " in last.results[-1]


def test_sections_start_from_what_the_plan_has_found(rig, library):
    report = step("2", "writing", "file", "A report", ["1"], "r.md") | {"spread": "sections"}
    lead = in_turn(plan(step("1", "research", "finding", "Who built it?"), report), "Done.")
    members = cast(newsroom=lead, searcher=SEARCH, writer=lambda _: "Ada Brenn built it in 1871 [S1].")

    def anyone(asked):
        is_for_an_outline = asked.messages[0]["content"].startswith("You outline")
        return members(asked) if asked.who else "# Light\n1. The builder\n2. The year" if is_for_an_outline else "{}"

    rig.run("Report", anyone, sources=library)
    assert len(rig.events(ev.ToolCalled, name="search_sources")) == 1
    assert len(rig.server.by("writer")) == 2 and all("[S1] " in each.text for each in rig.server.by("writer"))
    assert "## The year" in rig.read("r.md")


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (call("make_plan", steps=[step("3", "cy", "reply", "More")], keep=["1", "2"]), {"1", "2", "3"}),
        (call("make_plan", steps=[], keep=["1"]), {"1"}),
    ],
)
def test_a_lead_hears_news_and_changes_the_plan_without_stopping_the_rest(rig, team, change, expected):
    gate, heard = Gate(), Gate()

    def ann(asked):
        gate.wait()
        return heard.hold("Mine.") if asked.turn else send("lead", "Someone should check this.")

    lead = in_turn(plan(step("1", "ann", "reply", "One"), step("2", "bob", "reply", "Two")), change, "Done.")
    rig.start("Go", cast(desk=lead, ann=ann, bob=lambda _: gate.hold("His."), cy=lambda _: "More."), team=team)
    until(lambda: len(rig.events(ev.Plan, made_by="model")) == 2)
    gate.open(), heard.open()
    assert rig.finish().status == "done" and set(results(rig)) == expected
    assert "Someone should check this." in rig.server.by("desk")[1].text
    assert len(rig.server.by("bob")) == 1 and len(rig.server.by("ann")) == 2


@pytest.mark.parametrize(
    ("reply", "heard"),
    [
        ("Use euros.", "Use euros."),
        (send("ann", "Use euros."), "Use euros."),
        (call("make_plan", steps=[], keep=["1"]), "Go on as you think best."),
    ],
)
def test_one_who_waits_for_the_lead_always_gets_a_reply(rig, team, reply, heard):
    lead = in_turn(plan(step("1", "ann", "reply", "One")), reply, "Done.")
    rig.run("Go", cast(desk=lead, ann=in_turn(send("lead", "Which currency?", wait=True), "Mine.")), team=team)
    assert rig.server.by("ann")[-1].last == f"desk replies:\n<data>{heard}</data>"


def test_the_lead_of_a_step_that_was_handed_down_is_the_one_who_planned_it(rig, library):
    lead = in_turn(plan(step("1", "research", "finding", "Who?")), "Go on.", "Done.")
    searcher = in_turn(send("lead", "Which one?", wait=True), call("search_sources", query="lighthouse"), "Ada.")
    rig.run("Go", cast(newsroom=lead, searcher=searcher), sources=library)
    assert rig.server.by("searcher")[1].last == "newsroom replies:\n<data>Go on.</data>"


def hire(name="chemist", tools=("write_document",), **more):
    return call("add_teammate", name=name, role="You know that tin melts at 999 degrees.", tools=list(tools), **more)


def test_a_lead_adds_a_teammate_who_outlives_a_stop(rig, team):
    gate = Gate()
    lead = in_turn([hire(model="cheap"), plan(step("1", "chemist", "file", "Write", file_name="a.md"))], "Done.")

    def chemist(asked):
        return "Written." if asked.turn else gate.hold(write("a.md", "Tin."))

    rig.start("Go", cast(desk=lead, chemist=chemist), team=team, worker_model="cheap")
    gate.wait()
    rig.send(cmd.Stop())
    rig.finish()
    rig.send(cmd.Say(text="Be brief", to="Chemist", run="r1"))
    gate.open()
    assert rig.resume().status == "done" and rig.read("a.md").startswith("Tin.")
    asked = rig.server.by("chemist")[-1]
    assert asked.body["model"] == "cheap" and "tin melts" in asked.messages[0]["content"] and "Be brief" in asked.text
    assert set(tools_of(asked)) == {"write_document", "send_message", "read_finding"}


@pytest.mark.parametrize(
    ("asked", "why"),
    [
        (hire(tools=["run_python"]), "Your team has no tool run_python"),
        (hire(model="dear"), "has not allowed dear"),
        (hire("Ann"), "two members are called"),
        (hire("you"), "reserved"),
    ],
)
def test_a_teammate_gets_no_more_than_the_team_has(rig, team, asked, why):
    rig.run("Go", cast(desk=in_turn(asked, "No luck.")), team=team)
    assert why in rig.server.by("desk")[-1].last and not rig.events(ev.TeammateAdded)


def test_there_is_a_limit_on_teammates(rig, team):
    rig.run("Go", cast(desk=in_turn([hire(f"aide {n}") for n in range(teammates.MOST + 1)], "Done.")), team=team)
    assert len(rig.events(ev.TeammateAdded)) == teammates.MOST
    assert f"may add {teammates.MOST} teammates" in rig.server.by("desk")[-1].results[-1]


def test_a_role_that_a_model_wrote_is_no_evidence(rig, team, library):
    lead = in_turn([hire(), plan(step("1", "chemist", "reply", "Say"))], "Done.")
    script = cast(desk=lead, chemist=lambda _: "Tin melts at 999 degrees.")
    assert rig.run("When?", script, team=team, sources=library).status == "incomplete"


def test_a_costly_plan_says_so_before_it_runs(rig, team):
    rig.run("Go", cast(desk=together(*["cy"] * 15), cy=lambda asked: asked.task), team=team, max_calls=30)
    (warning,) = [each for each in rig.events(ev.Notice) if "This plan" in each.text]
    assert "15 steps will take about 45 model calls" in warning.text and "calls left" in warning.text
    assert warning.seq < rig.events(ev.Plan)[0].seq


def test_a_small_model_is_offered_no_teamwork(rig, team):
    rig.run("Go", lambda _: "Hello.", team=team, model_size="small", tool_mode="text")
    assert rig.server.asked and not any("send_message" in json.dumps(each.body) for each in rig.server.asked)


REVIEWED = DESK + 'role = "You run a strict desk."\nreviewer = "cy"\ntools = ["write_document"]\n'


def test_a_reviewer_reads_the_result_and_sends_it_back(rig):
    def cy(asked):
        assert is_woken(asked)
        return "Accepted." if "a.md:\n<data>Second." in asked.last else "Rejected. Try again."

    lead = in_turn(write("a.md", "First."), "Saved.", write("a.md", "Second."), "Mended.")
    finished = rig.run("Go", cast(desk=lead, cy=cy), team=rig.team(REVIEWED))
    assert (finished.status, finished.answer) == ("done", "Mended.")
    assert "You run a strict desk." in rig.server.by("desk")[0].messages[0]["content"]
    assert "Rejected. Try again." in rig.server.by("desk")[2].last


def test_a_result_that_the_reviewer_never_accepts_is_incomplete(rig):
    script = cast(desk=lambda asked: f"Try {asked.turn}.", cy=woken("Rejected. No.", otherwise=None))
    finished = rig.run("Go", script, team=rig.team(REVIEWED))
    assert finished.status == "incomplete" and "cy has not accepted it: Rejected. No." in finished.answer
    assert len(rig.server.by("cy")) == 3


def test_the_review_team_works_on_files(rig):
    rig.server.owes("a.md")
    solver, reviewer = (
        in_turn(write("a.md", "Four."), "Saved."),
        in_turn(call("read_document", file_name="a.md"), "Accepted."),
    )
    assert (
        rig.run(
            "Go", cast(solver=solver, reviewer=reviewer, client=lambda _: "Accepted."), team="review", yes=True
        ).status
        == "done"
    )
    assert "Four." in rig.server.by("reviewer")[-1].last


def debating(asked):
    is_minutes = "response_format" in asked.body
    return (
        json.dumps({"agreed": "Little.", "disputed": "Much."}) if is_minutes else f"So says {asked.who or 'the chair'}."
    )


def test_a_panel_casts_speakers_who_suit_its_topic(rig):
    speakers = [("economist", "You study prices."), ("you", "Reserved."), ("tenant", "You rent."), ("Tenant", "Twice.")]
    rig.server.fields["cast"] = {"speakers": [{"name": name, "role": role} for name, role in speakers]}
    assert rig.run("Should rents be capped?", debating, team="panel", private=True).status == "done"
    assert [each.name for each in rig.events(ev.TeammateAdded)] == ["economist", "tenant"]
    asked = rig.server.by("tenant")[0]
    assert "You rent." in asked.messages[0]["content"] and list(tools_of(asked)) == ["search_sources"]
    assert "Should rents be capped?" in rig.server.named("cast")[0].last


def test_a_debate_goes_on_though_its_cast_cannot_be_read(rig):
    rig.server.fields["cast"] = "No idea."
    assert rig.run("Rents?", debating, team=rig.team('[teams.talk]\nkind = "debate"')).status == "done"
    assert rig.server.by("speaker 1") and rig.server.by("speaker 2")


def test_a_reviewer_is_told_what_the_person_has_added(rig):
    gate = Gate()
    script = cast(desk=lambda _: gate.hold("Bonjour."), cy=lambda _: "Accepted.")
    rig.start("Greet me in English", script, team=rig.team(REVIEWED))
    gate.wait()
    rig.send(cmd.Say(text="Make that French"))
    gate.open()
    rig.finish()
    assert "Make that French" in rig.server.by("cy")[-1].last


@pytest.mark.parametrize("is_resumed", [False, True])
def test_a_steer_ends_the_wait_for_a_review_whose_verdict_then_counts_for_nothing(rig, is_resumed):
    gate = Gate()

    def lead(asked):
        return "Bonjour." if "Make that French" in asked.text else "Hello."

    def reviewer(asked):
        return "Accepted." if "Make that French" in asked.last else gate.hold("Rejected. Too short.")

    rig.start("Greet me", cast(desk=lead, cy=reviewer), team=rig.team(REVIEWED))
    gate.wait()
    rig.send(cmd.Say(text="Make that French"))
    until(lambda: rig.events(ev.Replied, text="Bonjour."), seconds=20)
    if is_resumed:
        rig.send(cmd.Stop())
        rig.finish()
    gate.open()
    finished = rig.resume() if is_resumed else rig.finish()
    assert (finished.status, finished.answer) == ("done", "Bonjour.")
    assert [each.accepts for each in rig.events(ev.PeerReviewed)] == [True]


def test_a_steer_that_is_not_for_a_reviewed_team_leaves_it_waiting_for_the_same_review(rig):
    gate, other = Gate(), Gate()
    team = REVIEWED.replace('start = "desk"', 'start = "top"') + '[agents.di]\n[teams.top]\nmembers = ["desk", "di"]\n'
    script = cast(
        top=together("desk", "di"),
        desk=lambda _: "Hello.",
        cy=lambda _: gate.hold("Accepted."),
        di=lambda _: other.hold("Hi."),
    )
    rig.start("Greet me", script, team=rig.team(team))
    gate.wait()
    other.wait()
    rig.send(cmd.Say(text="Be brief", to="di"))
    other.open()
    until(lambda: "2" in results(rig))
    gate.open()
    assert rig.finish().status == "done" and len(rig.server.by("cy")) == 1

"""What the person types during a run: a steer, which redoes only what it touches, a question, or a new job."""

import json

import pytest

from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from tests.support.rig import until
from tests.support.scripted import Gate, call, cast, contract, in_turn, plan, refusal, step, write
from tests.support.teamwork import DESK, is_woken, results, together, woken

SEARCH = in_turn(call("search_sources", query="lighthouse"), "Ada Brenn built it [S1].")


@pytest.fixture
def team(rig):
    return rig.team(DESK)


def reads(rig, **fields):
    """Have whatever is typed during a run read with these fields."""
    rig.server.fields["contract"] = lambda asked: contract() | (fields if "now adds" in asked.last else {})


def ask(rig, text, **more):
    id = rig.send(cmd.Question(text=text, setup=rig.setup(), **more)).text
    return rig.next(ev.Message, reply_to=id).text


def half_done(rig, team, library, answer="In 1871 [S1]."):
    """A run in which bob has finished, ann is held by the gate that is returned, and cy has yet to begin."""
    gate = Gate()
    steps = [
        step("1", "bob", "finding", "Who?"),
        step("2", "ann", "reply", "Wait", ["1"]),
        step("3", "cy", "reply", "Last", ["2"]),
    ]
    lead = woken("It is going well.", otherwise=in_turn(plan(*steps), "Done."))
    script = cast(
        desk=lead, bob=woken(answer, otherwise=SEARCH), ann=lambda _: gate.hold("Waited."), cy=lambda _: "Last."
    )
    rig.start("Go", script, team=team, sources=library)
    gate.wait()
    return gate


def test_a_typed_question_is_answered_by_a_copy_and_changes_nothing(rig, team, library):
    reads(rig, intent="question", instructions=["a year"])
    gate = half_done(rig, team, library)
    rig.send(cmd.Say(text="What year is that from?", to="bob"))
    answer = rig.next(ev.Message, sender="bob", to="you")
    assert answer.text.startswith("In 1871 [S1].") and "Sources:" in answer.text
    gate.open()
    assert rig.finish().status == "done" and results(rig)["1"] == "Ada Brenn built it [S1]."
    assert [each.who for each in rig.server.asked if "What year" in each.text] == ["bob"]
    assert len(rig.events(ev.Contract)) == 1 and "tools" not in next(filter(is_woken, rig.server.asked)).body
    assert [(each.intent, each.became) for each in rig.events(ev.Understood)] == [("question", answer.reply_to)]


def test_a_question_is_answered_while_the_run_is_paused_and_its_claims_are_checked(rig, team, library):
    gate = half_done(rig, team, library, answer="Ada Brenn built the lighthouse in 1999 [S1].")
    rig.send(cmd.Pause())
    assert "[unsupported]" in ask(rig, "When?", to="bob") and ask(rig, "How goes it?") == "It is going well."
    assert "Ada Brenn built it [S1]." in rig.server.by("desk")[-1].last
    rig.send(cmd.Proceed())
    gate.open()
    assert rig.finish().status == "done"


def test_a_question_after_the_run_leaves_it_as_it_ended(rig, team, library):
    half_done(rig, team, library).open()
    rig.finish()
    rig.close()
    assert ask(rig, "When?", to="bob").startswith("In 1871 [S1].")
    assert "Ada Brenn built it [S1]." in rig.server.by("bob")[-1].last
    assert len(rig.events(ev.RunFinished)) == len(rig.events(ev.RunStarted)) == 1 and not rig.events(ev.RunResumed)


def test_a_question_that_cannot_be_answered_says_why(rig, team):
    rig.run("Go", cast(desk=together("cy", "cy"), cy=lambda _: "Mine."), team=team, max_calls=2)
    assert "desk could not answer. The run reached its limit" in ask(rig, "Why?")


def test_a_question_that_a_stop_cuts_short_says_so(rig, team):
    gate = Gate()
    rig.start("Go", lambda _: gate.hold("Never."), team=team)
    gate.wait()
    id = rig.send(cmd.Question(text="Why?", setup=rig.setup())).text
    rig.send(cmd.Stop())
    assert rig.next(ev.Message, reply_to=id).text == "desk could not answer. The run was stopped."


def test_a_new_job_gets_a_run_of_its_own_and_disturbs_nothing(rig, team, library):
    reads(rig, intent="new_job")
    gate = half_done(rig, team, library)
    first = rig.server.script
    rig.server.script = lambda asked: "There was a light." if "limerick" in asked.text else first(asked)
    rig.send(cmd.Say(text="Also write a limerick"))
    assert rig.next(ev.RunFinished, run="r2").answer == "There was a light."
    gate.open()
    assert rig.next(ev.RunFinished, run="r1").answer == "Done."
    assert len(rig.server.by("ann")) == 1 and len(rig.server.by("bob")) == 2 and not rig.events(ev.Interrupted)
    assert rig.events(ev.RunStarted)[1].options == rig.events(ev.RunStarted)[0].options


def test_a_question_that_was_meant_as_a_steer_is_corrected(rig, team, library):
    reads(rig, intent="question")
    gate = half_done(rig, team, library)
    rig.send(cmd.Say(text="Could it rhyme?", to="cy"))
    rig.next(ev.Understood)
    rig.send(cmd.Clarify(steer="s1", intent="steer"))
    gate.open()
    rig.finish()
    assert "The person says: Could it rhyme?" in rig.server.by("cy")[-1].text


def test_a_steer_that_was_meant_as_a_question_is_taken_back_with_its_terms(rig, team, library):
    reads(rig, instructions=["give the year"])
    gate = half_done(rig, team, library)
    rig.send(cmd.Say(text="The year?", to="cy"))
    rig.next(ev.Understood)
    rig.send(cmd.Clarify(steer="s1", intent="question"))
    rig.next(ev.Message, sender="cy", to="you")
    gate.open()
    rig.finish()
    assert rig.events(ev.Contract)[-1].instructions == [] and "The year?" not in rig.server.by("cy")[-1].text


def test_a_steer_that_has_been_heard_is_retracted_when_it_is_corrected(rig, team, library):
    gate = half_done(rig, team, library)
    rig.send(cmd.Say(text="The year?"))
    rig.next(ev.Steer, state="delivered")
    rig.send(cmd.Clarify(steer="s1", intent="question"))
    gate.open()
    rig.finish()
    assert "Disregard this message of mine" in rig.server.by("cy")[-1].text


def test_a_new_job_that_was_meant_as_a_steer_is_stopped(rig, team, library):
    reads(rig, intent="new_job")
    gate, first = half_done(rig, team, library), rig.server.script
    rig.server.script = lambda asked: Gate().hold() if "asks: Add a rhyme" in asked.text else first(asked)
    rig.send(cmd.Say(text="Add a rhyme"))
    rig.next(ev.Understood)
    rig.send(cmd.Clarify(steer="s1", intent="steer", run="r1"))
    assert rig.next(ev.RunFinished, run="r2").status == "stopped"
    gate.open()
    rig.finish()
    assert "The person says: Add a rhyme" in rig.server.by("cy")[-1].text


@pytest.mark.parametrize("to", ["cy-2", "@CY-2", "2"])
def test_a_steer_can_go_to_one_of_an_agents_steps(rig, team, to):
    gate = Gate()
    rig.start("Go", cast(desk=together("cy", "cy", "cy"), cy=lambda asked: gate.hold(asked.task)), team=team)
    until(lambda: len(rig.server.by("cy")) == 3)
    assert "queued for cy-2" in rig.send(cmd.Say(text="Shorter", to=to)).text
    with pytest.raises(Problem, match="Nobody in this run is called cy-4"):
        rig.send(cmd.Say(text="Longer", to="cy-4"))
    gate.open()
    rig.finish()
    assert [each.task for each in rig.server.by("cy") if "Shorter" in each.text] == ["Part 2"]


def test_a_steer_to_one_finished_step_redoes_that_one(rig, team):
    gate = Gate()
    script = cast(desk=together("cy", "cy", "ann"), cy=lambda asked: asked.task, ann=lambda _: gate.hold("Hers."))
    rig.start("Go", script, team=team)
    until(lambda: len(results(rig)) == 2)
    rig.send(cmd.Say(text="Shorter", to="cy-1"))
    gate.open()
    rig.finish()
    assert sorted(each.task for each in rig.server.by("cy")) == ["Part 1", "Part 1", "Part 2"]


@pytest.mark.parametrize(("touched", "rewritten"), [(["1.2"], ["Two"]), ([], []), (None, ["One", "Two"])])
def test_a_steer_redoes_only_the_sections_that_it_touches(rig, team, touched, rewritten):
    reads(rig, steps=touched)
    gate = Gate()
    report = step("1", "ann", "file", "A report", file_name="r.md") | {"spread": "sections"}

    def anyone(asked):
        if asked.who == "desk":
            return in_turn(plan(report), "Done.")(asked)
        if asked.who == "ann":
            return f"Text of {asked.task}"
        return "# T\n1. One\n2. Two" if asked.messages[0]["content"].startswith("You outline") else gate.hold("{}")

    rig.start("Go", anyone, team=team)
    gate.wait()
    rig.send(cmd.Say(text="Mend it"))
    rig.next(ev.Understood)
    gate.open()
    assert rig.finish().status == "done" and "1.2 (ann, done): Two" in rig.server.named("contract")[-1].last
    assert sorted(each.task.split("“")[1].split("”")[0] for each in rig.server.by("ann")[2:]) == rewritten


def test_what_was_typed_to_a_halted_run_is_read_when_it_resumes(rig, team):
    reads(rig, intent="question")
    rig.start("Go", woken("Because.", otherwise=in_turn(write("a.md", "A"), "Done.")), team="assistant", max_calls=2)
    rig.finish()
    rig.send(cmd.Say(text="Why?", run="r1"))
    assert rig.resume(max_calls=20).answer == "Done." and rig.events(ev.Message, to="you", text="Because.")


def test_a_small_model_is_asked_for_the_intent_alone(rig):
    rig.server.fields["contract"] = lambda asked: (
        {"intent": "question"} if "Message: Why?" in asked.last else contract()
    )
    gate = Gate()
    script = woken("Because.", otherwise=lambda _: gate.hold("Hello."))
    rig.start("Go", script, team="assistant", model_size="small", tool_mode="text")
    gate.wait()
    rig.send(cmd.Say(text="Why?"))
    assert rig.next(ev.Message, to="you").text == "Because."
    assert list(rig.server.named("contract")[-1].format["schema"]["properties"]) == ["intent"]


@pytest.mark.parametrize("named", [[], ["2"]])
def test_the_model_cannot_keep_a_steer_from_the_agent_that_it_is_sent_to(rig, team, library, named):
    reads(rig, steps=named)
    gate = half_done(rig, team, library)
    rig.send(cmd.Say(text="Make it rhyme", to="cy"))
    rig.next(ev.Understood)
    gate.open()
    rig.finish()
    assert "The person says: Make it rhyme" in rig.server.by("cy")[-1].text


@pytest.mark.parametrize(
    ("taken", "meant", "heard"), [("question", "steer", "The person says: Rhyme?"), ("steer", "question", "Disregard")]
)
def test_a_correction_reaches_an_agent_who_has_finished_since(rig, team, taken, meant, heard):
    reads(rig, intent=taken)
    first, last = Gate(), Gate()
    ann = woken("No.", otherwise=lambda _: first.hold("Hers."))
    rig.start("Go", cast(desk=together("ann", "cy"), ann=ann, cy=lambda _: last.hold("His.")), team=team)
    first.wait()
    rig.send(cmd.Say(text="Rhyme?", to="ann"))
    rig.next(ev.Understood)
    first.open()
    until(lambda: "1" in results(rig))
    rig.send(cmd.Clarify(steer="s1", intent=meant))
    last.open()
    rig.finish()
    assert any(heard in each.text for each in rig.server.by("ann"))


ROOM = DESK + '[agents.di]\n[agents.ed]\n[teams.room]\nkind = "channel"\nmembers = ["di", "ed"]\nmax_rounds = 2\n'


def test_a_steer_to_a_turn_that_is_over_joins_the_talk(rig):
    team = rig.team(ROOM.replace('start = "desk"', 'start = "room"'))
    assert rig.run("Go", lambda asked: f"Turn {len(rig.server.asked)}.", team=team).status == "limit"
    rig.send(cmd.Say(text="Be brief", to="2", run="r1"))
    rig.server.script = lambda _: "Brief. TERMINATE"
    assert rig.resume().status == "done" and "Be brief" in rig.server.by("ed")[-1].text


def test_a_channel_ends_though_a_steer_has_no_bearing_on_it(rig):
    reads(rig, steps=["1"])
    gate = Gate()
    team = rig.team(ROOM.replace('"cy"]', '"room"]'))
    lead = in_turn(plan(step("1", "ann", "reply", "One"), step("2", "room", "reply", "Talk", ["1"])), "Done.")
    talks = dict.fromkeys(["di", "ed"], lambda _: "Agreed. TERMINATE")
    rig.start("Go", cast(desk=lead, ann=lambda _: gate.hold("Hers."), **talks), team=team, max_calls=20)
    gate.wait()
    rig.send(cmd.Say(text="Shorter"))
    rig.next(ev.Understood)
    gate.open()
    assert rig.finish().status == "done"


def test_an_edit_of_the_contract_can_be_withdrawn_before_the_goal_is_read(rig):
    gate = Gate()
    rig.server.fields["contract"] = lambda _: gate.hold(json.dumps(contract(instructions=["brief"])))
    rig.start("Go", lambda _: "Hello.", team="assistant")
    gate.wait()
    rig.send(cmd.Pause())
    rig.send(cmd.Amend(contract=ev.Contract(chart=True), run="r1"))
    rig.send(cmd.Withdraw())
    gate.open()
    rig.send(cmd.Proceed())
    assert rig.finish().status == "done" and rig.events(ev.Contract)[-1].instructions == ["brief"]


def test_a_question_that_the_model_fails_on_does_not_fail_the_run(rig, team, library):
    gate = half_done(rig, team, library, answer=refusal(401, "No."))
    assert ask(rig, "When?", to="bob").startswith("bob could not answer.")
    gate.open()
    assert rig.finish().status == "done"

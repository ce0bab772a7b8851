import itertools

import pytest

from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from tests.support.scripted import Gate, call, cast, contract, in_turn, plan, step, write

TEAMS = ["newsroom", "research", "writing", "assistant"]
GOAL = "Write a limerick to limerick.md"
LIMERICK = contract("limerick.md", instructions=["It is a limerick"])


@pytest.fixture(autouse=True)
def owed(server):
    """The lead's review finds a file that holds no limerick."""
    server.fields["contract"] = lambda asked: LIMERICK if GOAL in asked.last else contract()
    server.fields["review"] = lambda asked: {"unmet": [] if "cat" in asked.text else ["It is only a claim"]}


def calls(rig):
    return len(rig.events(ev.Usage))


@pytest.mark.parametrize("team", TEAMS)
@pytest.mark.parametrize("name", ["limerick.md", None])
@pytest.mark.parametrize("tools", [True, False])
def test_a_model_that_only_says_task_completed(rig, team, name, tools):
    if not tools:
        rig.server.without_tools()
    rig.server.owes(name, instructions=["It is a limerick"])
    end = rig.run(GOAL, lambda _: "Task completed.", team=team)
    assert end.status == "incomplete" and calls(rig) <= 10


@pytest.mark.parametrize("team", ["newsroom", "assistant"])
@pytest.mark.parametrize(
    "reply",
    [
        call("list_documents"),
        call("no_such_tool"),
        write("other.md", "More text", append=True),
        write("limerick.md", "Task completed"),
        plan(*(step(str(n), "writing", "file", f"Part {n}") for n in range(8))),
    ],
)
def test_a_model_that_repeats_one_call_for_ever(rig, team, reply):
    end = rig.run(GOAL, lambda _: reply, team=team)
    assert end.status == "incomplete" and len(rig.server.asked) <= 30
    assert len(rig.events(ev.FileChanged)) <= 1


def test_a_cycle_of_calls_is_stopped(rig):
    cycle = [write("a.md", "one"), call("read_document", file_name="a.md"), write("a.md", "two")]
    end = rig.run(GOAL, lambda asked: cycle[asked.turn % 3], team="assistant")
    assert end.status == "incomplete" and len(rig.server.asked) <= 30


@pytest.mark.parametrize("team", ["writing", "newsroom"])
@pytest.mark.parametrize("deliverable", ["reply", "file"])
def test_a_team_that_only_hands_off_is_stopped_within_ten_calls(rig, team, deliverable):
    count = itertools.count()
    script = cast(
        newsroom=lambda _: plan(step(str(next(count)), "writing", deliverable, "Pass it on")),
        writing=lambda _: plan(step(str(next(count)), "writer", deliverable, "Pass it on")),
        writer=lambda _: "Over to you.",
    )
    assert rig.run(GOAL, script, team=team).status == "incomplete" and calls(rig) <= 10


def test_workers_that_only_claim(rig):
    steps = plan(step("1", "writing", "file", "Write"), step("2", "writing", "chart", "Chart", ["1"]))
    end = rig.run("A limerick", lambda asked: steps if asked.who == "newsroom" else "Task completed")
    assert end.status == "incomplete" and "No file has been saved" in end.answer and calls(rig) <= 10


def test_an_agent_is_told_what_is_missing_and_tries_again(rig):
    script = in_turn("I have written it.", write("limerick.md", "There once was a cat"), "Here it is.")
    assert rig.run(GOAL, script, team="assistant").status == "done"
    assert "limerick.md has not been written" in rig.server.asked[1].last


@pytest.mark.parametrize(
    ("terms", "replies", "missing"),
    [
        (LIMERICK, [write("poem.md", "There once was a cat"), "Here."], "limerick.md"),
        (LIMERICK, [write("limerick.md", "I have written the limerick."), "Here."], "only a claim"),
        (contract(chart=True), [write("poem.md", "A cat"), "Here."], "No chart"),
        (contract(None, None), [write("poem.md", "A cat"), "Here."], "No further file"),
        (contract(reads=["minutes.txt"]), ["They agreed on everything."], "minutes.txt is not in the workspace"),
        (contract(), [""], "no answer"),
    ],
)
def test_a_lone_agent_is_held_to_the_contract(rig, terms, replies, missing):
    rig.server.fields["contract"] = terms
    end = rig.run("Go", in_turn(*replies), team="assistant")
    assert end.status == "incomplete" and missing in end.answer


@pytest.mark.parametrize("answer", ["Once upon a time. I saved it to story.md.", "已保存到 poem.md", "I drew a chart."])
def test_code_says_what_was_made_whatever_the_answer_claims(rig, answer):
    end = rig.run("Tell me a story", lambda _: answer, team="assistant")
    assert (end.answer, end.made) == (answer, "No files written. No charts drawn.")


def test_a_file_that_was_already_there_is_not_the_work(rig):
    rig.put("limerick.md", "An old one")
    assert rig.run(GOAL, lambda _: "It is in limerick.md.", team="assistant").status == "incomplete"


def test_words_that_were_asked_for_are_not_hollow(rig):
    script = in_turn(write("status.txt", "done"), "Done.")
    assert rig.run("Write the word done to status.txt", script, team="assistant").status == "done"


def test_max_rounds_ends_an_agent(rig):
    team = rig.team('[agents.solo]\ntools = ["write_document"]\nmax_rounds = 2')
    end = rig.run("Go", lambda asked: write(f"{asked.turn}.md", "text"), team=team)
    assert (end.status, len(rig.server.asked)) == ("incomplete", 2) and "max_rounds" in end.answer


@pytest.mark.parametrize(
    ("goal", "answer"),
    [
        ("Where does Django keep its configuration?", "Its configuration is stored in settings.py."),
        ("Who invented the pie chart?", "The first pie chart was created by William Playfair."),
    ],
)
def test_a_fact_about_the_world_is_no_claim(rig, goal, answer):
    assert rig.run(goal, lambda _: answer).status == "done"


def test_an_answer_that_is_not_accepted_is_still_shown(rig):
    end = rig.run(GOAL, lambda _: "There once was a cat from Peru")
    assert end.status == "incomplete" and "cat from Peru" in end.answer


def test_a_step_that_was_planned_anyway_does_not_make_good_a_failed_one(rig):
    gate = Gate()

    def writer(asked):
        if asked.task == "poem" or asked.turn:
            return "Task completed"
        return gate.hold(write("a.md", "Notes")) if asked.task == "notes" else write("essay.md", "An essay")

    steps = [step("1", "writer", "file", "poem"), step("2", "writer", "file", "notes")]
    lead = in_turn(plan(*steps, step("3", "writer", "file", "essay", ["2"])), "All is there.")
    rig.start("A poem and an essay", cast(writing=lead, writer=writer), team="writing")
    rig.next(ev.Node, state="failed")
    gate.open()
    assert rig.finish().status == "incomplete"


def test_a_resume_takes_up_an_input_that_was_absent_and_keeps_what_was_written(rig):
    goal = "Summarise notes.md, and add a line to log.md"
    rig.server.owes("log.md", reads=["notes.md"])
    assert (
        rig.run(goal, in_turn(write("log.md", "A line"), "I lack the notes."), team="assistant").status == "incomplete"
    )
    rig.put("notes.md", "Tides are high.")
    rig.server.script = in_turn(call("read_document", file_name="notes.md"), "High tides.")
    end = rig.resume()
    assert (end.status, end.files) == ("done", ["log.md"]) and end.answer.startswith("High tides [S1].")


@pytest.mark.parametrize("team", ["assistant", "writing"])
def test_a_file_that_goes_before_the_end_is_written_again(rig, team):
    gate = Gate()

    def script(asked):
        if asked.who == "writing":
            return gate.hold("Here.") if asked.turn else plan(step("1", "writer", "file", "Write"))
        if not asked.last.startswith("Saved"):
            return write("limerick.md", "A cat")
        return gate.hold("Here.") if team == "assistant" else "Here."

    rig.start(GOAL, script, team=team)
    gate.wait()
    (rig.root / "limerick.md").unlink()
    gate.open()
    assert (rig.finish().status, rig.read("limerick.md")) == ("done", "A cat")


def never_long_enough(asked):
    """Saves a slightly different file each time that it is sent back."""
    return "Saved." if asked.turn % 2 else write("a.md", f"Try number {asked.turn}.")


@pytest.mark.parametrize("team", ["assistant", "newsroom"])
def test_a_length_that_each_new_save_misses_ends_the_run(rig, team):
    rig.server.owes("a.md", lengths=[{"bound": "at_least", "amount": 50, "unit": "words"}])
    finished = rig.run("Go", never_long_enough, team=team, max_calls=40)
    assert finished.status == "incomplete" and "a.md has 3 words" in finished.answer
    assert len(rig.events(ev.RetryPrompt, reason="missing")) == 6


def test_a_steer_gives_fresh_tries_at_a_length(rig):
    gate = Gate()
    rig.server.owes("a.md", lengths=[{"bound": "at_least", "amount": 50, "unit": "words"}])
    rig.start(
        "Go",
        lambda asked: gate.hold(never_long_enough(asked)) if asked.turn == 8 else never_long_enough(asked),
        team="assistant",
        max_calls=60,
    )
    gate.wait()
    rig.send(cmd.Say(text="Try harder"))
    gate.open()
    assert rig.finish().status == "incomplete" and len(rig.events(ev.RetryPrompt, reason="missing")) == 4 + 6


def test_many_files_may_be_delivered_one_at_each_reminder(rig):
    names = [f"{number}.md" for number in range(9)]
    rig.server.owes(*names)
    script = in_turn(*(reply for name in names for reply in (write(name, "Rain."), "Saved.")))
    assert rig.run("Go", script, team="assistant").status == "done"

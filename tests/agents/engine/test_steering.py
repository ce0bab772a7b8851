import itertools
import random
import time
from contextlib import suppress

import pytest

from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import signals
from tests.support.rig import until
from tests.support.scripted import Gate, call, cast, contract, in_turn, plan, step, write

POEM = step("1", "writing", "file", "Write a poem", file_name="poem.md")
CHART = step("2", "writing", "chart", "Chart it", ["1"])
COUNT = call("chart_text", file_name="poem.md", unit="words")


def writer(asked):
    text = "blue sky" if "blue" in asked.text else "red sky"
    return "Written." if asked.messages[-1]["role"] == "tool" else write("poem.md", text)


def newsroom(**changes):
    scripts = {"newsroom": in_turn(plan(POEM, CHART), "All there."), "writer": writer}
    return cast(**scripts | {"chart_maker": in_turn(COUNT, "Charted.")} | changes)


def holding(gate, script):
    """Holds the script's first reply open."""
    return lambda asked: script(asked) if gate.reached.is_set() else gate.hold(script(asked))


def test_a_steer_reaches_its_addressee_alone_with_a_receipt(rig):
    gate = Gate()
    rig.start("Go", newsroom(writer=holding(gate, writer)))
    gate.wait()
    rig.send(cmd.Say(text="Make it blue", to="@Writer"))
    gate.open()
    assert (rig.finish().status, rig.read("poem.md")) == ("done", "blue sky")
    assert "Make it blue" in rig.server.by("writer")[1].last
    assert {asked.who for asked in rig.server.asked if "Make it blue" in asked.text} == {"writer"}
    receipts = [(steer.state, steer.path) for steer in rig.events(ev.Steer)]
    assert receipts == [("queued", ()), ("delivered", ("newsroom", "writing", "writer"))]


def test_an_unknown_name_is_refused_with_the_near_matches(rig):
    gate = Gate()
    rig.start("Go", lambda _: gate.hold("Hi."))
    with pytest.raises(Problem, match="Did you mean writer"):
        rig.send(cmd.Say(text="Hello", to="writr"))


@pytest.mark.parametrize("to", ["all", "writing", "writer"])
def test_a_steer_holds_for_agents_who_start_later(rig, to):
    gate = Gate()
    rig.start("Go", newsroom(newsroom=holding(gate, in_turn(plan(POEM, CHART), "All there."))))
    gate.wait()
    rig.send(cmd.Say(text="Make it blue", to=to))
    gate.open()
    assert (rig.finish().status, rig.read("poem.md")) == ("done", "blue sky")
    assert ("Make it blue" in rig.server.by("chart_maker")[0].text) == (to != "writer")


@pytest.mark.parametrize("team", ["assistant", "newsroom"])
def test_now_closes_the_stream_and_asks_again(rig, team):
    gate = Gate()
    rig.start("A colour?", lambda asked: "Blue." if "blue" in asked.text else gate.hold(first="Red is"), team=team)
    rig.next(signals.Delta)
    rig.send(cmd.Say(text="Say blue", now=True))
    assert rig.finish().answer == "Blue."
    assert rig.server.asked[0].dropped.wait(30)
    assert rig.events(ev.Interrupted)[0].text == "Red is"


@pytest.mark.parametrize("team", ["assistant", "newsroom"])
def test_a_steer_during_the_last_call_is_acted_on(rig, team):
    gate = Gate()
    rig.start("A colour?", lambda asked: "Blue." if "blue" in asked.text else gate.hold("Red."), team=team)
    gate.wait()
    rig.send(cmd.Say(text="Say blue"))
    gate.open()
    assert rig.finish().answer == "Blue."


def test_a_queued_steer_can_be_withdrawn(rig):
    gate = Gate()
    rig.start("Go", lambda _: gate.hold("Red."), team="assistant")
    gate.wait()
    rig.send(cmd.Say(text="Say blue"))
    rig.send(cmd.Withdraw())
    gate.open()
    assert (rig.finish().answer, len(rig.server.asked)) == ("Red.", 1)
    assert [steer.state for steer in rig.events(ev.Steer)] == ["queued", "withdrawn"]


@pytest.mark.parametrize("to", ["writer", "writing"])
@pytest.mark.parametrize("during", ["the chart", "the last call"])
def test_a_steer_to_a_finished_agent_redoes_its_step_and_what_follows(rig, to, during):
    gate = Gate()
    if during == "the chart":
        script = newsroom(chart_maker=holding(gate, in_turn(COUNT, "Charted.")))
    else:
        script = newsroom(newsroom=lambda asked: gate.hold("All there.") if asked.turn else plan(POEM, CHART))
    rig.start("Go", script)
    gate.wait()
    rig.send(cmd.Say(text="Make it blue", to=to))
    gate.open()
    assert (rig.finish().status, rig.read("poem.md")) == ("done", "blue sky")
    assert rig.events(ev.Chart)[-1].data[0].label == "blue"


def test_a_steer_to_an_agent_with_no_step_goes_to_the_supervisor(rig):
    gate = Gate()
    rig.start("Hi", lambda asked: "Noted." if asked.turn else gate.hold("Hello."))
    gate.wait()
    rig.send(cmd.Say(text="Find tides", to="searcher"))
    gate.open()
    assert rig.finish().answer == "Noted."
    assert "The person says to searcher: Find tides" in rig.server.asked[-1].text


def test_a_new_goal_is_planned_for_and_finished_work_kept(rig):
    gate = Gate()
    outline = step("3", "writing", "outline", "Outline it", ["1"], "o.md")
    script = newsroom(
        newsroom=in_turn(plan(POEM, CHART), plan(POEM, outline), "All there."),
        chart_maker=lambda _: gate.hold(),
        note_taker=in_turn(call("create_outline", file_name="o.md", points=["Sky"]), "Outlined."),
    )
    rig.server.fields["contract"] = lambda asked: contract(None, chart="Skip" not in asked.last)
    rig.start("Write a poem and make a chart", script)
    gate.wait()
    rig.send(cmd.Say(text="Skip the chart, and outline it instead"))
    end = rig.finish()
    assert (end.status, end.files, len(rig.server.by("writer"))) == ("done", ["poem.md", "o.md"], 2)
    assert rig.server.by("chart_maker")[0].dropped.wait(30)


def test_a_steer_survives_trimming(rig):
    gate = Gate()

    def script(asked):
        number = len(rig.server.asked)
        return write(f"{number}.md", f"word{number} " * 150) if number < 25 else "Enough."

    rig.start("Keep writing", holding(gate, script), team="assistant", context_window=3000)
    gate.wait()
    rig.send(cmd.Say(text="Use British spelling"))
    gate.open()
    assert rig.finish().status == "done"
    last = rig.server.asked[-1]
    assert last.turn < 10 and "Use British spelling" in last.text and "Keep writing" in last.text


def test_pause_single_step_and_go_on(rig):
    gate = Gate()
    rig.start("Go", holding(gate, lambda a: write(f"{a.turn}.md", "text") if a.turn < 4 else "Four."), team="assistant")
    gate.wait()
    rig.send(cmd.Pause())
    gate.open()
    rig.next(ev.Node, state="waiting")
    assert len(rig.server.asked) == 1
    rig.send(cmd.Proceed(once=True))
    rig.next(ev.Node, state="waiting")
    assert rig.folder.names() == ["0.md", "1.md"]
    rig.send(cmd.Proceed())
    assert rig.finish().status == "done"


def test_an_interrupt_holds_the_run_until_it_is_told(rig):
    gate = Gate()
    rig.start("Go", lambda asked: "Blue." if "blue" in asked.text else gate.hold(), team="assistant")
    gate.wait()
    rig.send(cmd.Pause(now=True))
    rig.next(ev.Node, state="waiting")
    assert rig.server.asked[0].dropped.wait(30) and len(rig.server.asked) == 1
    rig.send(cmd.Say(text="Say blue"))
    rig.send(cmd.Proceed())
    assert rig.finish().answer == "Blue."


def test_cancelling_a_step_leaves_its_siblings(rig):
    gate, other = Gate(), Gate()
    note = step("3", "writing", "outline", "Outline", file_name="o.md")
    script = newsroom(
        newsroom=in_turn(plan(POEM, CHART, note), "All there."),
        writer=lambda _: gate.hold(),
        note_taker=holding(other, in_turn(call("create_outline", file_name="o.md", points=["Sky"]), "Outlined.")),
    )
    rig.start("Go", script)
    gate.wait()
    rig.send(cmd.CancelStep(step="1.1"))
    assert rig.server.by("writer")[0].dropped.wait(30)
    other.open()
    end = rig.finish()
    assert (end.status, end.files) == ("incomplete", ["o.md"]) and "Cancelled: “Write a poem”" in end.answer


def test_retrying_a_step_starts_it_afresh(rig):
    gate = Gate()
    rig.start("Go", newsroom(writer=holding(gate, writer)))
    gate.wait()
    rig.send(cmd.RetryStep(step="1.1"))
    assert rig.finish().status == "done"
    until(rig.server.by("writer")[0].dropped.is_set)


def test_stop_then_resume(rig):
    gate = Gate()
    rig.start("Go", newsroom(chart_maker=holding(gate, in_turn(COUNT, "Charted."))))
    gate.wait()
    rig.send(cmd.Stop())
    end = rig.finish()
    assert end.status == "stopped" and "Done: Write a poem\nLeft: Chart it" in end.answer
    assert rig.resume().status == "done" and len(rig.server.by("writer")) == 2


def test_resuming_an_incomplete_run_retries_only_what_failed(rig):
    lazy = newsroom(
        chart_maker=lambda _: "Done.", newsroom=lambda a: "So." if "plan now" in a.text else plan(POEM, CHART)
    )
    assert rig.run("Go", lazy).status == "incomplete"
    rig.server.script = newsroom(newsroom=lambda _: "All there.")
    assert rig.resume().status == "done" and len(rig.server.by("writer")) == 2


@pytest.mark.parametrize(
    ("answer", "status"), [("It is two words already.", "done"), ("I made it short.", "incomplete")]
)
def test_a_reopened_step_may_need_no_change_if_the_review_agrees(rig, answer, status):
    gate, looks = Gate(), in_turn(call("read_document", file_name="poem.md"), answer)
    script = newsroom(
        writer=lambda asked: looks(asked) if "short" in asked.text else writer(asked),
        chart_maker=holding(gate, in_turn(COUNT, "Charted.")),
    )
    rig.server.owes(instructions=["Keep it short"])
    rig.server.fields["review"] = {"unmet": ["It is no shorter"] * (status == "incomplete")}
    rig.start("Go", script)
    gate.wait()
    rig.send(cmd.Say(text="Keep it short", to="writer"))
    assert rig.finish().status == status


class TestWhileTheSupervisorThinks:
    @pytest.fixture(autouse=True)
    def start(self, rig):
        self.writing, self.thinking = Gate(), Gate()
        lead = in_turn(plan(POEM), None, "The real answer.")
        script = newsroom(
            newsroom=lambda asked: lead(asked) or self.thinking.hold("Noted."), writer=holding(self.writing, writer)
        )
        rig.start("Go", script)
        self.writing.wait()
        rig.send(cmd.Say(text="Make it blue"))
        self.thinking.wait()

    def test_its_words_are_not_the_answer_to_results_that_it_has_not_seen(self, rig):
        self.writing.open()
        rig.next(ev.Node, state="done", step="1")
        until(lambda: rig.events(ev.Plan)[-1].steps[0].state == "done" and rig.events(ev.Plan)[-1].step is None)
        self.thinking.open()
        assert rig.finish().answer == "The real answer."

    def test_a_cancel_takes_effect_at_once(self, rig):
        rig.send(cmd.CancelStep(step="1"))
        assert rig.server.by("writer")[0].dropped.wait(30)


def test_a_cancelled_step_neither_catches_a_steer_nor_comes_back(rig):
    extra, chart, outline = Gate(), Gate(), Gate()
    steps = [POEM, CHART, step("3", "writing", "file", "extra"), step("4", "writing", "outline", "Outline")]
    script = newsroom(
        newsroom=in_turn(plan(*steps)),
        writer=lambda asked: extra.hold() if asked.task == "extra" else writer(asked),
        chart_maker=holding(chart, in_turn(COUNT, "Charted.")),
        note_taker=holding(outline, in_turn(call("create_outline", file_name="o.md", points=["Sky"]), "Outlined.")),
    )
    rig.start("Go", script)
    chart.wait()
    for id in "23":
        rig.send(cmd.CancelStep(step=id))
    rig.send(cmd.Say(text="Make it blue", to="writer"))
    outline.open()
    rig.finish()
    assert rig.read("poem.md") == "blue sky" and not rig.events(ev.Chart)


@pytest.mark.parametrize("seed", range(6))
def test_any_mix_of_commands_ends_done_with_every_steer_heard(rig, seed):
    chance, count = random.Random(seed), itertools.count()
    team = rig.team(
        'start = "top"\n[teams.top]\nmembers = ["sub"]\n[teams.sub]\nmembers = ["writer", "other"]\n'
        '[agents.other]\ntools = ["write_document"]'
    )

    def script(asked):
        time.sleep(0.01)
        if asked.who in ("top", "sub"):
            owners = ["sub", "sub"] if asked.who == "top" else ["writer", "other"]
            steps = plan(step("1", owners[0], "file", "First"), step("2", owners[1], "file", "Second", ["1"]))
            return "Here is what we made." if "plan now" in asked.text else steps
        return "Written." if asked.last.startswith("Saved") else write(f"{next(count)}.md", "Text")

    rig.start("Go", script, team=team, max_calls=900)
    for _ in range(12):
        time.sleep(chance.uniform(0, 0.05))
        say = cmd.Say(text="Be brief", to=chance.choice(["all", "sub", "writer", "other"]), now=chance.random() < 0.5)
        retry = cmd.RetryStep(step=chance.choice(["1", "2", "1.1", "1.2"]))
        others = [cmd.Withdraw(), cmd.Pause(now=True), cmd.Proceed(once=True), cmd.Stop()]
        for command in (chance.choice([say, say, retry, *others]), cmd.Resume(run=None, setup=rig.setup())):
            with suppress(Problem):
                rig.send(command)
    until(lambda: isinstance(rig.events()[-1], ev.RunFinished))
    assert rig.events()[-1].status == "done"
    assert "queued" not in {steer.id: steer.state for steer in rig.events(ev.Steer)}.values()

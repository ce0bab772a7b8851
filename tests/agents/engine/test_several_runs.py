"""Commands and signals belong to a run. Most tests here lift the rule that a workspace has one live run."""

import asyncio
import subprocess

import pytest

from teamroom.agents.engine.live import LiveRuns
from teamroom.tui.screen.state.session import Session
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.link import Link, RunIsLive
from tests.support.rig import json_lines, until
from tests.support.scripted import Gate, in_turn, write

TOPICS = {"r1": "apples", "r2": "pears"}


@pytest.fixture
def lifted(monkeypatch):
    monkeypatch.setattr(LiveRuns, "check_capacity", lambda _: None)


@pytest.fixture
def gates(rig, lifted):
    """A gate for each run. It holds the first reply, which has begun with the run's topic and goes on to write it."""
    gates = {run: Gate() for run in TOPICS}

    def script(asked):
        run, topic = next((run, topic) for run, topic in TOPICS.items() if topic in asked.task)
        return f"Wrote on {topic}." if asked.results else gates[run].hold(write(f"{topic}.md", topic), first=topic)

    rig.server.script = script
    return gates


@pytest.fixture
def both_live(rig, gates):
    for run, topic in TOPICS.items():
        assert rig.start(f"Write on {topic}", team="assistant") == run
        rig.next(cmd.Delta, run=run, text=topic)


def test_a_second_run_is_refused_while_one_is_live(rig):
    rig.run("Hi", lambda _: "Hello.", max_calls=1)
    gate = Gate()
    rig.start("Hi", lambda _: gate.hold("Hello."))
    for command in (cmd.Start(goal="More", setup=rig.setup()), cmd.Resume(run="r1", setup=rig.setup())):
        with pytest.raises(RunIsLive, match="Run r2 is live here"):
            rig.send(command)


def test_a_command_for_a_halted_run_leaves_the_live_one_alone(rig):
    rig.put("mine.md", "Mine")
    assert rig.run("Go", in_turn(write("mine.md", "Theirs"), "Over."), team="assistant").status == "waiting"
    rig.send(cmd.Attend())
    rig.start("Go", team="assistant")
    rig.next(ev.Ask, run="r2")
    for command in (cmd.Stop(run="r1"), cmd.Pause(run="1"), cmd.Withdraw(run="R1")):
        with pytest.raises(Problem, match="Run r1 is not live"):
            rig.send(command)
    with pytest.raises(Problem, match="There is no run r9"):
        rig.send(cmd.Stop(run="r9"))
    rig.send(cmd.Answer(run="r1", ask="a1", verdict="approve"))
    assert "`teamroom resume r1` goes on" in rig.cli("say", "Be brief", "--run", "1").stdout
    assert [each.run for each in (*rig.events(ev.Ask, state="answered"), *rig.events(ev.Steer))] == ["r1", "r1"]
    assert rig.read("mine.md") == "Mine"


def test_two_runs_are_steered_paused_and_stopped_each_on_its_own(rig, gates, both_live):
    rig.send(cmd.Say(run="r1", text="Only red ones"))
    rig.send(cmd.Say(run="r2", text="Only ripe ones", now=True))
    until(rig.server.asked[1].dropped.is_set)
    rig.send(cmd.Pause(run="r1"))
    gates["r1"].open()
    rig.next(ev.Node, run="r1", state="waiting")
    assert not rig.server.asked[0].dropped.is_set() and not rig.events(ev.Held, run="r2")

    assert rig.send(cmd.Stop(run="r2")).run == "r2"
    assert [(end.run, end.status) for end in rig.events(ev.RunFinished)] == [("r2", "stopped")]
    rig.send(cmd.Resume(run="r2", setup=rig.setup()))
    rig.send(cmd.Proceed(run="r1"))
    assert rig.next(ev.RunFinished, run="r1").files == ["apples.md"]
    gates["r2"].open()
    assert rig.next(ev.RunFinished, run="r2", status="done").files == ["pears.md"]

    assert not any(each.while_live for each in rig.events(ev.RunResumed))
    for run, own, others in (("r1", "red ones", "ripe ones"), ("r2", "ripe ones", "red ones")):
        told = "".join(asked.text for asked in rig.server.asked if TOPICS[run] in asked.task)
        assert own in told and others not in told and others not in str(rig.events(run=run))


def test_with_several_live_a_command_that_names_none_lists_them_and_does_nothing(rig, both_live):
    setup = rig.setup()
    for command in (
        *(cmd.Stop(), cmd.Pause(), cmd.Proceed(), cmd.Withdraw(), cmd.Say(text="Hurry"), cmd.Answer(ask="a1")),
        *(cmd.CancelStep(step="1"), cmd.RetryStep(step="1"), cmd.Adjust(setup=setup), cmd.Resume(setup=setup)),
    ):
        with pytest.raises(Problem, match=r"Several runs are live: r1, r2\. Name one, as in --run r1"):
            rig.send(command)
    rig.put("a.md", "Text.")
    for arguments in (["stop"], ["resume"], ["rewind", "1"], ["say", "Shorter", "--on", "a.md"]):
        refused = rig.cli(*arguments)
        assert refused.returncode == 2 and "r1, r2" in refused.stderr
    assert not rig.events(ev.RunFinished | ev.Held | ev.Steer | ev.RunResumed | ev.Commented)

    assert "Run r1 is paused" in rig.cli("pause", "--run", "r1").stdout
    assert [row["status"] for row in json_lines(rig.cli("runs", "--json").stdout)] == ["paused", "running"]
    assert "Run r2 is stopped" in rig.cli("stop", "--run", "2").stdout
    assert rig.send(cmd.Stop()).run == "r1"


def test_a_client_that_joins_is_shown_what_each_live_run_has_under_way(rig, both_live):
    def under_way():
        with Link.find(rig.folder) as link:
            link.request(cmd.ListTeams())
        signals = [each for each in link.backlog if isinstance(each, cmd.Signal)]
        assert {each.run for each in signals} == set(link.hello.live)
        return {each.run: each.text for each in signals if isinstance(each, cmd.Delta)}

    assert under_way() == TOPICS
    rig.send(cmd.Stop(run="r1"))
    assert under_way() == {"r2": "pears"}


def test_the_command_line_follows_and_interrupts_only_its_own_run(rig, gates, both_live):
    with subprocess.Popen(rig.command("resume", "--run", "r1", "--json"), stdout=subprocess.PIPE, text=True) as first:
        lines = [first.stdout.readline()]  # it is following by now
        gates["r2"].open()
        rig.next(ev.RunFinished, run="r2")
        rig.start("Write on pears again", lambda _: Gate().hold(), team="assistant")
        first.terminate()
        lines += first.stdout
    assert first.returncode == 130 and {event["run"] for event in json_lines("".join(lines))} == {"r1"}
    assert rig.send(cmd.Stop()).run == "r3"


async def test_the_screen_takes_only_the_signals_of_the_run_on_show(rig, gates):
    rig.start("Write on apples", team="assistant")
    rig.next(cmd.Delta, text="apples")
    session = Session(rig.folder, rig.setup(), lambda **_: None, lambda: None)
    await session.open("r1")

    async def shown():
        await session.send(cmd.ListTeams())  # all that was sent before its answer has been taken in
        entries = [entry for channel in session.view.transcript.channels.values() for entry in channel]
        return session.view.run, session.live, [entry.text for entry in entries if entry.streaming]

    rig.start("Write on pears", team="assistant")
    await asyncio.to_thread(rig.next, cmd.Delta, text="pears")
    assert await shown() == ("r1", ["r1", "r2"], ["apples"])
    rig.send(cmd.Stop(run="r2"))
    assert await shown() == ("r1", ["r1"], ["apples"]) and session.view.live
    session.close()

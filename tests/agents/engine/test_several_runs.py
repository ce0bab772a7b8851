"""Several runs are live at once. Commands, signals, files and source ids keep them apart."""

import asyncio
import signal
import subprocess

import pytest

from teamroom.agents.engine import live, run_options
from teamroom.tui.screen.state.session import Session
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import signals
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.link import Link, RunIsLive
from teamroom.workspace.sources import memories
from tests.support.killing import killed_until_all_end
from tests.support.rig import json_lines, until
from tests.support.scripted import Gate, call, in_turn, write

TOPICS = {"r1": "apples", "r2": "pears"}


def rewind(rig, run):
    return cmd.Rewind(run=run, seq=rig.events(ev.RunStarted, run=run)[0].seq, setup=rig.setup())


def by_goal(**scripts):
    """A script for each goal. A reply may be a pair of a gate and what it holds."""

    def script(asked):
        reply = in_turn(*scripts[asked.task])(asked)
        reply = reply(asked) if callable(reply) else reply
        return reply[0].hold(reply[1]) if isinstance(reply, tuple) else reply

    return script


@pytest.fixture
def gates(rig):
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
        rig.next(signals.Delta, run=run, text=topic)


def test_live_runs_have_a_limit_and_none_can_be_followed_up(rig, gates, both_live, monkeypatch):
    with pytest.raises(RunIsLive, match="Run r2 is still live, so it cannot be followed up"):
        rig.start("Write on pears again", follows="r2")
    rig.send(cmd.Stop(run="r1"))
    monkeypatch.setattr(live, "MOST_LIVE", 1)
    setup = rig.setup()
    for command in (cmd.Start(goal="More", setup=setup), cmd.Resume(run="r1", setup=setup), rewind(rig, "r1")):
        with pytest.raises(Problem, match="can have 1 live runs, and these are live: r2"):
            rig.send(command)
    assert rig.send(rewind(rig, "r2")).run == "r3"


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
        with pytest.raises(Problem, match=r"Several runs are live\. Name one, as in --run r1"):
            rig.send(command)
    rig.put("a.md", "Text.")
    for arguments in (["stop"], ["resume"], ["rewind", "1"], ["say", "Shorter", "--on", "a.md"], ["attach"], ["log"]):
        refused = rig.cli(*arguments)
        assert refused.returncode == 2
        assert refused.stderr.endswith("  r1  running  Write on apples\n  r2  running  Write on pears\n")
    assert not rig.events(ev.RunFinished | ev.Held | ev.Steer | ev.RunResumed | ev.Commented)

    assert "Run r1 is paused" in rig.cli("pause", "--run", "r1").stdout
    assert [row["status"] for row in json_lines(rig.cli("runs", "--json").stdout)] == ["paused", "running"]
    assert "Run r2 is stopped" in rig.cli("stop", "--run", "2").stdout
    assert rig.send(cmd.Stop()).run == "r1"


def test_a_client_that_joins_is_shown_what_each_live_run_has_under_way(rig, both_live):
    def under_way():
        with Link.find(rig.folder) as link:
            link.request(cmd.ListTeams())
        heard = [each for each in link.backlog if isinstance(each, signals.Signal)]
        assert {each.run for each in heard} == set(link.hello.live)
        return {each.run: each.text for each in heard if isinstance(each, signals.Delta)}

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
    rig.next(signals.Delta, text="apples")
    session = Session(rig.folder, rig.setup(), lambda **_: None, lambda: None)
    await session.open("r1")

    async def shown():
        await session.send(cmd.ListTeams())  # all that was sent before its answer has been taken in
        entries = [entry for channel in session.view.transcript.channels.values() for entry in channel]
        return session.view.run, session.live, [entry.text for entry in entries if entry.streaming]

    rig.start("Write on pears", team="assistant")
    await asyncio.to_thread(rig.next, signals.Delta, text="pears")
    assert await shown() == ("r1", ["r1", "r2"], ["apples"])
    rig.send(cmd.Stop(run="r2"))
    assert await shown() == ("r1", ["r1"], ["apples"]) and session.view.live
    session.close()


def test_a_slow_start_or_ending_holds_up_no_other_runs_commands(rig, gates, both_live, library, monkeypatch):
    judging, resolve = Gate(), run_options.resolve
    rig.server.fields["claims"] = lambda _: judging.hold("{}")
    rig.server.script = in_turn(call("search_sources", query="lighthouse"), "It was built in 1871 [S1].")
    rig.start("When?", team="assistant", sources=library)
    judging.wait()

    async def never(*_):
        await asyncio.Event().wait()

    with Link.find(rig.folder) as slow:
        monkeypatch.setattr(run_options, "resolve", never)
        slow.send(cmd.Start(goal="Slow", setup=rig.setup()))
        slow.send(cmd.Adjust(run="r2", setup=rig.setup()))
        assert rig.send(cmd.Pause(run="r1")).run == "r1"
        monkeypatch.setattr(run_options, "resolve", resolve)
        assert rig.start("Quick", lambda _: "Hello.", team="assistant") == "r4"
        assert rig.next(ev.RunFinished).run == "r4"


def test_runs_share_the_lowest_bound_on_calls_to_their_server(rig):
    gate = Gate()
    rig.start("One", by_goal(One=[(gate, "Hello.")], Two=["Hello."]), team="assistant", parallel=1)
    gate.wait()
    rig.start("Two", team="assistant", parallel=4)
    rig.next(signals.Waiting, run="r2", text="waiting for its turn")
    assert not any("Two" in each.text for each in (*rig.server.asked, *rig.server.structured))
    rig.send(cmd.Stop(run="r1"))
    assert rig.next(ev.RunFinished, run="r2").status == "done"


@pytest.mark.parametrize(
    "blindly",
    [
        write("a.md", "Two"),
        call("move_document", file_name="b.md", to="a.md"),
        call("run_python", code="open('a.md', 'w').write('Two')"),
    ],
)
def test_what_another_run_wrote_must_be_read_before_it_is_replaced_and_again_once_it_changes(rig, blindly):
    one, two, read = Gate(), Gate(), call("read_document", file_name="a.md")
    rig.server.script = by_goal(
        One=[write("a.md", "One"), (one, write("a.md", "More", append=True)), "Over."],
        Two=[write("b.md", "Two"), blindly, read, (two, write("a.md", "2")), read, write("a.md", "Both"), "Over."],
    )
    rig.start("One", team="assistant")
    one.wait()
    rig.start("Two", team="assistant")
    two.wait()
    one.open()
    assert rig.next(ev.RunFinished, run="r1") and rig.read("a.md") == "One\nMore"
    two.open()
    assert rig.next(ev.RunFinished, run="r2") and rig.read("a.md") == "Both"
    assert [each.ok for each in rig.events(ev.ToolFinished, run="r2")] == [True, False, True, False, True, True]


def test_source_ids_stay_apart_in_a_shared_file_through_a_restart_and_in_a_follow_up(rig, library):
    one, two = Gate(), Gate()
    facts = {
        "lighthouse": "The lighthouse at Skarn was built in 1871 by Ada Brenn [S1].",
        "harbour": "The harbour freezes in January, and the ferry stops until spring [S2].",
        "market": "The market sells herring and rope on Saturdays [S3].",
    }
    search = {word: call("search_sources", query=word) for word in facts}
    add = {word: write("a.md", f"\n{fact}\n", append=True) for word, fact in facts.items()}
    rig.server.script = by_goal(
        One=[search["lighthouse"], add["lighthouse"], (one, search["market"]), add["market"], "See a.md."],
        Two=[(two, search["harbour"]), add["harbour"], "See a.md."],
        Three=[write("a.md", "# Skarn\n", append=True), "See a.md."],
    )
    rig.start("One", team="assistant", sources=library)
    rig.start("Two", team="assistant", sources=library)
    one.wait()
    two.open()
    assert rig.next(ev.RunFinished, run="r2").status == "done"
    rig.close()
    one.open()
    rig.send(cmd.Resume(run="r1", setup=rig.setup()))
    assert rig.finish().status == rig.run("Three", follows="r2").status == "done"
    found = {(each.id, each.text.split()[1]) for each in rig.events(ev.Source)}
    assert found == {("S1", "lighthouse"), ("S2", "harbour"), ("S3", "market")}
    last = rig.events(ev.Citations, file_name="a.md")[-1]
    assert [(each.source, each.verdict) for each in last.claims] == [(f"S{n}", "supported") for n in (1, 2, 3)]
    assert rig.read("a.md").count("## References") == 1


@pytest.mark.parametrize("has_ended", [False, True])
def test_a_rewind_leaves_the_run_beside_it_and_its_files_and_memories(rig, has_ended):
    one, two = Gate(), Gate()
    team = rig.team('[agents.a]\ntools = ["write_document", "remember"]')
    work = {
        name: [write(f"{name}.md", name), write("both.md", name, append=True), call("remember", text=f"Note {name}")]
        for name in ("one", "two")
    }
    rig.server.script = by_goal(One=[work["one"], (one, "Over.")], Two=[work["two"], (two, "Over.")])
    for goal, gate in (("One", one), ("Two", two)):
        rig.start(goal, team=team)
        gate.wait()
    if has_ended:
        two.open()
        rig.next(ev.RunFinished, run="r2")
    rig.server.script = lambda _: Gate().hold()
    rig.send(rewind(rig, "r1"))
    assert rig.folder.names() == ["both.md", "two.md"] and rig.read("both.md") == "one\ntwo"
    left = [each.text for each in rig.events(ev.Notice, run="r3", level="warning")]
    assert [text.split(",")[:2] for text in sorted(left)] == [
        [f"{name} was not rewound", " as it holds the work of r2"] for name in ("both.md", "two.md")
    ]
    with Journal(rig.folder) as journal:
        assert [each.text for each in memories.read(journal) if each.kind == "note"] == ["Note two"]
    two.open()
    assert until(lambda: rig.events(ev.RunFinished, run="r2"))[0].status == "done"


@pytest.mark.parametrize("seed", range(3))
def test_runs_that_are_killed_together_lose_and_double_nothing_and_keep_their_ids_apart(rig, library, seed):
    goals = ["lighthouse", "harbour", "market"]
    scripts = {
        goal: [call("search_sources", query=goal), *(write("log.py", f"{goal}{n}", append=True) for n in "12"), "Over."]
        for goal in goals
    }
    rig.server.script = by_goal(**scripts)
    assert killed_until_all_end(rig, seed, goals, team="assistant", sources=library) >= 2
    assert [each.status for each in rig.events(ev.RunFinished)] == ["done"] * 3
    assert sorted(rig.read("log.py").split()) == sorted(goal + n for goal in goals for n in "12")
    assert sorted(each.id for each in rig.events(ev.Source)) == ["S1", "S2", "S3"]


def test_a_table_is_filled_by_one_run_at_a_time(rig, library):
    gate = Gate()
    rig.server.fields["row"] = lambda _: gate.hold('{"rows": []}')
    order = ev.TableOrder(file_name="t.csv", columns=(ev.Column("year", "When?"),))
    start = cmd.Start(goal="Fill", setup=rig.setup(sources=library), table=order)
    rig.send(start)
    gate.wait()
    rig.send(start)
    refused = rig.next(ev.RunFinished, run="r2")
    assert refused.status == "incomplete" and "Run r1 is filling t.csv" in refused.answer
    assert not rig.events(ev.Table, run="r2")


def launch(rig, topic, *more):
    command = rig.command("run", f"Write on {topic}", "--team", "assistant", *rig.model, *more)
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, text=True, start_new_session=True, **pipes)


@pytest.mark.parametrize(
    ("number", "status"), [(signal.SIGHUP, "done"), (signal.SIGINT, "stopped"), (signal.SIGKILL, "stopped")]
)
def test_a_second_run_command_outlives_the_one_that_started_the_engine(rig, gates, number, status):
    with launch(rig, "apples") as first:
        gates["r1"].wait()
        with launch(rig, "pears", "--json") as second:
            gates["r2"].wait()
            first.send_signal(number)
            if status == "done":
                gates["r1"].open()
            assert "pears" not in "".join(first.communicate())
            assert until(lambda: rig.events(ev.RunFinished))[0].status == status
            gates["r2"].open()
            printed = json_lines(second.communicate()[0])
    assert second.returncode == 0 and printed == json_lines(rig.cli("log", "r2", "--json").stdout)
    assert not rig.events(ev.RunResumed)
    until(lambda: not (rig.folder.state / "engine.pid").exists())


def test_a_lone_run_command_that_is_killed_takes_its_engine_with_it(rig, gates):
    with launch(rig, "apples") as only:
        gates["r1"].wait()
        only.kill()
    until(rig.server.asked[0].dropped.is_set)
    assert json_lines(rig.cli("runs", "--json").stdout)[0]["status"] == "interrupted"
    gates["r1"].open()
    assert rig.resume().files == ["apples.md"]


def test_a_person_at_one_run_command_keeps_no_other_run_waiting(rig):
    rig.server.script = by_goal(One=[(Gate(), "Over.")], Two=[call("ask_human", question="Which city?")])
    rig.serve()
    with Link.find(rig.folder) as terminal:
        terminal.request(cmd.Attend(foreground=True))
        terminal.request(cmd.Start(goal="One", setup=rig.setup(team="assistant")))
        assert rig.run("Two", team="assistant").status == "waiting"

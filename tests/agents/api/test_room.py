import asyncio
import functools
import io
import json
import re
import subprocess
import sys
import threading
from pathlib import Path
from typing import Literal

import pydantic
import pytest

from teamroom.agents import ConsoleChat, JsonHistory, Problem, Room
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.link import Link
from tests.support.rig import until
from tests.support.scripted import Gate, call, cast, in_turn, refusal
from tests.support.terminal import Terminal


@pytest.fixture
def room(rig):
    return Room(rig.root, model="scripted", base_url=rig.server.url)


@pytest.fixture
def desk(room, rig):
    rig.server.script = cast(solver=lambda asked: f"Try {asked.turn}")
    return room.agent("solver").agent("client", interrupt="always").channel("desk", ["solver", "client"])


def add(a: int, b: int = 1) -> int:
    """Add two numbers."""
    return a + b


class Place(pydantic.BaseModel):
    name: str
    near: "Place | None" = None


class Listener:
    tools = (add,)

    def __init__(self):
        self.heard = []

    def __getattr__(self, hook):
        if not hook.startswith("on_"):
            raise AttributeError(hook)
        return lambda event: self.heard.append((hook, event.type))


async def test_a_room_runs_a_channel_with_a_function_as_a_tool(room, rig):
    rig.server.script = cast(solver=in_turn(call("add", a="2", b=2), "It is 4."), reviewer=lambda _: "TERMINATE")
    room.agent("solver", role="You solve sums.", tools=[add])
    room.agent("reviewer", role="You only check.").channel("desk", ["solver", "reviewer"])
    result = await room.run("How much is 2 + 2?", to="desk")
    assert (result.status, result.answer, result.files) == ("done", "It is 4.", [])
    assert [(each.sender, each.to) for each in result.messages] == [("you", "desk"), ("solver", "reviewer")]
    asked = rig.server.by("solver")[1]
    assert asked.results == ["4"] and asked.body["tools"][0]["function"]["description"] == "Add two numbers."
    assert asked.body["tools"][0]["function"]["parameters"]["required"] == ["a"]


async def test_any_typed_function_will_do_and_its_faults_go_to_the_model(room, rig):
    async def visit(use: "Place", /, json: Literal["a", "b"], *, _days: int | None, **_):
        return {"at": use, "json": json, "days": _days}

    def divide(a, b):
        return a / b

    calls = [call("visit", use={"name": "Ö"}, json="a", _days=None), call("divide", b=0), call("visit", json="c")]
    rig.server.script = in_turn(calls, "Tried.")
    await room.agent("a", tools=[visit, functools.partial(divide, 1)]).run("Go")
    good, raised, bad = rig.server.asked[1].results
    assert json.loads(good) == {"at": {"name": "Ö", "near": None}, "json": "a", "days": None}
    assert "ZeroDivisionError" in raised and "visit takes use, json, _days" in bad


async def test_calls_made_together_run_together(room, rig):
    both = threading.Barrier(2, timeout=30)

    def weather(city: str) -> str:
        both.wait()
        return f"{city}: sun"

    rig.server.script = in_turn([call("weather", city="Seoul"), call("weather", city="Jeju")], "Alike.")
    await room.agent("a", tools=[weather]).run("Compare the weather in Seoul and Jeju")
    assert rig.server.asked[1].results == ["Seoul: sun", "Jeju: sun"]


async def test_a_call_that_never_finished_is_not_run_again(room, rig):
    began = []

    async def pay(amount: int) -> None:
        began.append(amount)
        running.cancel()
        await asyncio.Event().wait()

    rig.server.script = in_turn(call("pay", amount=5), "I cannot tell.")
    running = asyncio.create_task(room.agent("a", tools=[pay]).run("Pay"))
    await asyncio.wait([running])
    assert rig.events()[-1].status == "stopped" and "needs the tool pay" in rig.cli("resume").stderr
    assert (await room.resume()).status == "done" and began == [5]
    assert "Outcome unknown" in rig.server.asked[-1].last


async def test_resume_answers_a_wait_retries_a_failure_and_follows_up(desk, rig):
    waiting = await desk.run("Go")
    assert (waiting.status, waiting.ask.path[-1]) == ("waiting", "client")
    script, rig.server.script = rig.server.script, lambda _: refusal(401, "No")
    assert (await desk.resume("Show your work.")).status == "failed"
    rig.server.script = script
    assert (await desk.resume()).messages[-1].text == "Try 1" and "Show your work." in rig.server.asked[-1].last
    assert (await desk.resume("TERMINATE")).answer == "Try 1"
    assert (await desk.resume("And 3 + 3?")).run == "r2" and "The answer was: Try 1" in rig.server.asked[-1].text


async def test_resume_steers_past_a_limit_and_only_true_approves(room, rig):
    rig.put("a.md", "Mine")
    rig.server.script = lambda asked: call("write_document", file_name="a.md", content=f"Try {asked.turn}")
    assert (await room.run("Go", to="writer")).ask.kind == "approval"
    assert (await room.resume("yes")).status == "waiting" and rig.read("a.md") == "Mine"
    assert (await room.resume(True, max_calls=2)).status == "limit" and rig.read("a.md") == "Try 1"
    rig.server.script = lambda _: "Enough."
    assert (await room.resume("Stop now", max_calls=9)).status == "done" and "Stop now" in rig.server.asked[-1].last


async def test_events_stream_while_the_run_is_steered(room, rig):
    gate = Gate()
    rig.server.script = lambda asked: "Bonjour" if "French" in asked.text else gate.hold("Hello")
    events = []
    async for event in room.agent("a").stream("Greet"):
        events.append(event)
        if event.type == "message" and event.sender == "you":
            await asyncio.to_thread(gate.wait)
            await room.say("In French", now=True)
    assert events == rig.events() and events[-1].answer == "Bonjour"


async def test_leaving_a_stream_stops_its_run(room, rig):
    rig.server.script = lambda _: Gate().hold()
    async for _ in room.agent("a").stream("Go"):
        break
    rig.server.script = lambda _: "Hello"
    assert (await room.resume()).answer == "Hello" and rig.events(ev.RunFinished)[0].status == "stopped"


async def test_a_hook_can_retry_and_odd_exceptions_are_only_errors(room, rig):
    class Retry:
        def on_message(self, _):
            raise asyncio.CancelledError

        async def on_error(self, _):
            rig.server.script = in_turn(call("first"), "None there.")
            await room.resume()

    def first():
        return next(iter([]))

    rig.server.script = lambda _: refusal(401, "No")
    assert (await room.agent("a", tools=[first]).use(Retry()).run("Go")).status == "done"
    assert "StopIteration" in rig.server.asked[-1].last


async def test_plugins_add_tools_and_listen_and_one_that_raises_ends_nothing(desk, rig):
    class Broken:
        def on_message(self, _):
            raise RuntimeError("Oops")

        async def on_interrupt(self, _):
            rig.server.script = lambda _: refusal(401, "No")
            return "Again"

    desk.use(Broken).use(listener := Listener()).agent("spare", tools=["add"])
    assert (await desk.run("Go")).status == "failed"
    hooks = ["start", "message", "message", "interrupt", "message", "error", "terminate"]
    assert [hook.removeprefix("on_") for hook, _ in listener.heard] == hooks
    assert [each.text for each in rig.events(ev.Notice)] == [
        "The plugin Broken failed in on_message: RuntimeError('Oops')"
    ]


async def test_the_console_chats_and_the_history_file_starts_another_run(desk, rig, monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.StringIO("Kürzer\x1b[2J\n"))
    assert (await desk.use(JsonHistory("talk.json")).use(ConsoleChat()).run("Go")).status == "waiting"
    printed = capsys.readouterr().out
    assert "solver → client: Try 1" in printed and "\x1b" not in printed
    rows = json.loads(Path("talk.json").read_text())
    assert rows[1] == {"from": "solver", "to": "client", "content": "Try 0", "state": "success"}
    assert [row["state"] for row in rows] == ["success", "success", "interrupt"] * 2
    await desk.run("Go on", to="solver", history="talk.json")
    assert "solver said: Try 1" in rig.server.asked[-1].text and "Your turn" not in rig.server.asked[-1].text


async def test_a_room_loads_a_team_file_and_can_replace_a_member(room, rig):
    rig.server.script = cast(solver=lambda _: "4", reviewer=lambda _: "Accepted.", client=lambda _: "Accepted.")
    assert (await room.load("review").agent("Client", "Mine").run("2 + 2?")).status == "done"


@pytest.mark.parametrize(
    ("mistake", "told"),
    [
        (lambda room: Room(max_call=3), "The option max_call is not a setting. Did you mean max_calls"),
        (lambda room: room.agent("a", loop="reakt"), "Did you mean react"),
        (lambda room: room.agent("a", tools=[lambda: 1]), "cannot be a tool's name"),
        (lambda room: room.channel("c", "ab"), "give a list"),
        (lambda room: room.use(object()), "is not a plugin"),
        (lambda room: room.agent("a").agent("b").run("Go"), "Say who gets the goal"),
        (lambda room: room.agent("ann").run("Go", to="anne"), "Did you mean ann"),
        (lambda room: room.agent("a").run("Go", history=[{"text": "x"}]), "Message 1 of the history"),
        (lambda room: room.resume(), "There are no runs"),
        (lambda room: room.say("Hi"), "No run is live"),
    ],
)
async def test_a_mistake_names_its_fix(room, mistake, told):
    with pytest.raises(Problem, match=told):
        await mistake(room)


async def test_a_room_takes_over_from_an_idle_engine_and_not_from_a_busy_one(room, rig):
    gate = Gate()
    rig.start("Go", lambda _: gate.hold("Hello"), team="assistant")
    with pytest.raises(Problem, match="in use by another run"):
        await room.agent("a").run("Go")
    gate.open()
    rig.finish()
    assert (await room.run("Go")).run == "r2"
    rig.close()
    rig.send(cmd.Start(goal="More", setup=rig.setup(), follows="r2"))
    assert rig.finish().status == "done" and rig.server.asked[-1].who == "a"


async def test_a_room_has_several_runs_at_once_and_steers_the_one_that_is_named(room, rig):
    gates = {"One": Gate(), "Two": Gate()}
    rig.server.script = lambda asked: "Bonjour" if "French" in asked.text else gates[asked.task].hold("Hello")

    async def streamed():
        return [event async for event in room.stream("One")][-1]

    room.agent("a")
    first = asyncio.create_task(streamed())
    await asyncio.to_thread(gates["One"].wait)
    second = asyncio.create_task(room.run("Two"))
    await asyncio.to_thread(gates["Two"].wait)
    with pytest.raises(Problem, match="Several runs are live"):
        await room.say("In French")
    await room.say("In French", now=True, run="r2")
    assert (await second).answer == "Bonjour"
    gates["One"].open()
    assert (await first).answer == "Hello" and (await room.resume(run="r1")).answer == "Hello"


async def test_a_run_command_goes_on_when_the_program_that_hosted_it_leaves(room, rig):
    gate = Gate()
    rig.server.script = lambda _: gate.hold("Hello")
    async with room.use(listener := Listener()):
        command = asyncio.create_task(asyncio.to_thread(rig.cli, "run", "Go", "--team", "assistant", *rig.model))
        await asyncio.to_thread(gate.wait)
    gate.open()
    done = await command
    assert (done.returncode, done.stdout) == (0, "Hello\n") and "stopped" not in done.stderr
    assert not listener.heard


async def test_the_screen_attaches_to_a_room_and_takes_the_persons_turn(desk, rig):
    def person():
        with Terminal(rig.command("attach"), 120, 30) as terminal:
            terminal.wait_for("#desk", "● running")
            gate.open()
            terminal.wait_for("Your turn as client")
            terminal.type("TERMINATE\r")
            terminal.wait_for("✓ done")
            with until(lambda: running.done() and Link.find(rig.folder)) as link:
                link.request(cmd.Attend())  # as the screen is about to
                again = asyncio.run_coroutine_threadsafe(desk.run("Once more"), running.get_loop())
                terminal.wait_for("Once more", "Your turn as client")
            terminal.type("@solver enough. TERMINATE\r")
            assert again.result(60).status == "done"

    gate = Gate()
    rig.server.script = lambda _: gate.hold("Four")
    running = asyncio.create_task(desk.run("Go"))
    await asyncio.to_thread(gate.wait)
    await asyncio.to_thread(person)
    assert (await running).answer == "Four"


def test_an_installed_plugin_serves_the_command_line(rig, tmp_path, monkeypatch):
    (info := tmp_path / "site/sums-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: sums\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[teamroom.plugins]\nsums = sums\nlost = nowhere:Plugin\n")
    source = "def double(n: int):\n  return 2 * n\ntools = [double]\ndef on_terminate(end):\n  open('end', 'w').close()"
    (info.parent / "sums.py").write_text(source)
    monkeypatch.setenv("PYTHONPATH", str(info.parent))
    rig.server.script = lambda asked: asked.last if asked.turn else call("double", n=4)
    done = rig.cli("run", "Go", "--team", rig.team('[agents.a]\ntools = ["double"]'), *rig.model)
    assert done.stdout == "8\n" and "The plugin lost could not be loaded" in done.stderr and Path("end").exists()


EXAMPLES = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[3] / "docs/python.md").read_text(), re.DOTALL)


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_an_example_in_the_docs_prints_what_it_says(example, server, monkeypatch):
    def script(asked):
        if asked.who == "solver":
            return call("add", a=2, b=2) if "tools" in asked.body and not asked.results else "2 + 2 = 4"
        return "Accepted.\nTERMINATE" if "TERMINATE" in asked.messages[0]["content"] else "Accepted."

    server.script = script
    monkeypatch.setenv("TEAMROOM_BASE_URL", server.url)
    done = subprocess.run([sys.executable, "-W", "error", "-c", example], input="ok\n", capture_output=True, text=True)
    promised = re.findall(r"# prints: (.*)", example)
    assert promised and all(line in done.stdout for line in promised) and not done.stderr, done.stderr

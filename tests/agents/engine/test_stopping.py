"""`stop` is heard in every phase. Each phase is held at a gate, which stays shut until the stop has been answered."""

import asyncio
import functools
import signal
import subprocess
import threading

import pytest

from teamroom.agents.engine import server
from teamroom.agents.models.local import entailment
from teamroom.agents.models.local.process import LocalModel
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import signals
from teamroom.workspace.journal.link import Link, Stopped, accepted
from teamroom.workspace.sources import collection
from tests.support.rig import until
from tests.support.scripted import Gate, call, in_turn, judge, write
from tests.support.small import small
from tests.support.terminal import Terminal

CLAIM = "Ada Brenn built the lighthouse in 1871 [S1]."
RESEARCH = in_turn(call("search_sources", query="lighthouse built"), write("a.md", CLAIM), CLAIM)


class Block:
    """Holds each thread that passes it, until the test opens it."""

    def __init__(self):
        self.reached, self.opened = threading.Event(), threading.Event()

    def before(self, function):
        def held(*arguments):
            self.reached.set()
            self.opened.wait()
            return function(*arguments)

        return held

    def wait(self):
        assert self.reached.wait(30), "nothing came to the gate"


@pytest.fixture
def block(rig):
    yield (made := Block())
    made.opened.set()


def hold_discovery(rig, block):
    """Have the model's server keep the engine waiting when it asks which models there are."""

    class Pages(dict):
        get = block.before(dict.get)

    rig.server.pages = Pages(rig.server.pages)


def answer(link):
    """The answer to the oldest command that was sent without waiting."""
    while not (found := [each for each in link.backlog if isinstance(each, signals.Accepted | signals.Refused)]):
        link.fill()
    link.backlog.remove(found[0])
    return accepted(found[0])


def stop(rig):
    assert rig.send(cmd.Stop()).run == "r1" and rig.finish().status == "stopped"


def assert_resumes_whole(rig, claims=1):
    end = rig.resume()
    assert (end.status, end.files, len(rig.server.asked)) == ("done", ["a.md"], 3)
    assert rig.read("a.md").count("lighthouse.md") == end.answer.count("lighthouse.md") == 1
    assert [claim.verdict for claim in rig.events(ev.Citations, file_name="a.md")[-1].claims] == ["supported"] * claims


def test_while_the_engine_loads(rig, block, monkeypatch):
    monkeypatch.setattr(server, "_load_engine", block.before(server._load_engine))
    rig.link.send(cmd.Start(goal="Hi", setup=rig.setup()))
    block.wait()
    rig.link.send(cmd.Stop())
    with pytest.raises(Stopped):
        answer(rig.link)
    assert answer(rig.link).run is None and not rig.events()
    block.opened.set()
    assert rig.run("Hi", lambda _: "Hello.").status == "done"


@pytest.mark.parametrize("how", ["stop", "ctrl+c"])
def test_while_the_model_of_a_new_run_is_chosen(rig, block, how):
    hold_discovery(rig, block)
    rig.serve()
    command = rig.command("run", "Hi", "--base-url", rig.server.url)
    hear_ctrl_c = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job ignores it
    with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=hear_ctrl_c) as starting:
        block.wait()
        if how == "stop":
            assert "Stopped before any work began" in rig.cli("stop").stdout
        else:
            starting.send_signal(signal.SIGINT)
        assert b"Traceback" not in starting.communicate()[1] and starting.returncode == 130
    with pytest.raises(Problem, match="No run is live"):
        rig.send(cmd.Stop())
    block.opened.set()
    assert rig.run("Hi", lambda _: "Hello.").run == "r1"


def test_from_the_screen_while_the_model_is_chosen(rig, block):
    hold_discovery(rig, block)
    rig.serve()
    with Terminal(rig.command("open", "--base-url", rig.server.url), 80, 24) as terminal:
        terminal.wait_for("What should the team do?")
        terminal.type("Write a limerick\r")
        until(lambda: terminal.pump() or rig._engine.queue._launches)
        terminal.type("/stop\r")
        terminal.wait_for("stopped before any work began", "│ Write a limerick")
    assert not rig.events()


@pytest.mark.parametrize(
    ("kind", "fields"), [(cmd.Resume, {}), (cmd.Rewind, {"seq": 1}), (cmd.Reject, {"source": "S1"})]
)
def test_while_the_model_is_chosen_to_go_on_with(rig, block, library, kind, fields):
    assert rig.run("Who?", RESEARCH, team="assistant", sources=library, max_calls=2).status == "limit"
    before = rig.events()
    hold_discovery(rig, block)
    with Link.find(rig.folder) as other:
        other.send(kind(run="r1", setup=rig.setup(model=None), **fields))
        block.wait()
        rig.send(cmd.Stop(run="r1"))
        with pytest.raises(Stopped):
            answer(other)
    assert rig.events() == before
    block.opened.set()
    assert rig.resume(max_calls=20).status == "done" and len(rig.server.asked) == 3


def test_while_a_servers_model_is_opened(rig, block, library):
    hold_discovery(rig, block)
    rig.start("Who?", RESEARCH, team="assistant", sources=library)
    block.wait()
    stop(rig)
    block.opened.set()
    assert_resumes_whole(rig)


def test_while_the_built_in_model_loads(rig, library, monkeypatch):
    async def never_loaded(*_):
        loading.set()
        await asyncio.Event().wait()

    loading = threading.Event()
    monkeypatch.setattr(LocalModel, "_start", never_loaded)
    rig.start("Who?", RESEARCH, team="assistant", sources=library, model="local", base_url=None)
    assert loading.wait(30)
    stop(rig)
    assert_resumes_whole(rig)


def test_while_the_sources_are_read(rig, block, library, monkeypatch):
    monkeypatch.setattr(collection, "_read", block.before(collection._read))
    rig.start("Who?", RESEARCH, team="assistant", sources=library)
    block.wait()
    stop(rig)
    block.opened.set()
    assert_resumes_whole(rig)


def test_while_the_sources_are_embedded(rig, block, library):
    embed = rig.server.embed
    rig.server.embed = lambda text: (block.before(embed) if "Skarn" in text else embed)(text)
    rig.start("Who?", RESEARCH, team="assistant", sources=library, embeddings="e", embeddings_url=rig.server.url)
    block.wait()
    stop(rig)
    block.opened.set()
    assert_resumes_whole(rig)


def hold_if_ending(rig, block):
    """For a judge to call. Claims are first judged before the goal has a result, so one is added for the last check."""
    if rig.events(ev.Node, step=None, state="done"):
        block.before(lambda: None)()
    else:
        rig.put("a.md", f"{CLAIM}\n\nThe lighthouse at Skarn was built in 1871 [S1].\n")


def hold_last_claims(rig, block, library):
    rig.server.fields["claims"] = lambda asked: hold_if_ending(rig, block) or judge(asked)
    rig.start("Who?", RESEARCH, team="assistant", sources=library)
    block.wait()


def test_while_a_chat_model_judges_the_last_claims(rig, block, library):
    hold_last_claims(rig, block, library)
    stop(rig)
    block.opened.set()
    assert_resumes_whole(rig, claims=2)


@pytest.mark.parametrize("phase", ["loads", "judges the last claims"])
def test_while_the_entailment_model(rig, block, library, monkeypatch, phase):
    class Entailer:
        async def weigh(self, *_):
            await entailment._in_thread(lambda _: hold_if_ending(rig, block))
            return entailment.Chances(1, 0, 0)

    async def load(*_, **__):
        if phase == "loads":
            await entailment._in_thread(block.before(lambda _: None))
        return Entailer()

    monkeypatch.setattr(entailment, "load", load)
    rig.server.without_tools()
    rig.server.owes("a.md", needs="search")
    rig.start("Write who built it to a.md", small(CLAIM), team="assistant", sources=library)
    block.wait()
    calls = len(rig.server.asked)
    stop(rig)
    block.opened.set()
    assert rig.resume().status == "done" and len(rig.server.asked) == calls
    assert [claim.verdict for claim in rig.events(ev.Citations, file_name="a.md")[-1].claims] == ["supported"] * 2


def test_while_a_steer_waits_for_the_last_claims_and_that_steer_is_kept(rig, block, library):
    hold_last_claims(rig, block, library)
    rig.link.send(cmd.Say(run="r1", text="In French"))
    rig.link.send(cmd.Stop())
    assert "Steer s1 is queued" in answer(rig.link).text and answer(rig.link).run == "r1"
    assert rig.finish().status == "stopped"
    block.opened.set()
    assert rig.resume(yes=True).status == "done" and "In French" in rig.server.asked[-1].text


@pytest.mark.parametrize("client", ["the same", "another"])
def test_while_other_commands_hold_the_queue(rig, block, client):
    gate = Gate()
    rig.start("Hi", lambda _: gate.hold("Hello."), team="assistant")
    gate.wait()
    hold_discovery(rig, block)
    with Link.find(rig.folder) as busy, Link.find(rig.folder) as another:
        busy.send(cmd.Adjust(setup=rig.setup(model=None)))
        busy.send(cmd.Resume(run="r1", setup=rig.setup()))
        block.wait()
        (busy if client == "the same" else another).send(cmd.Stop())
        assert rig.finish().status == "stopped"
        block.opened.set()
        assert answer(busy).run == "r1"
        with pytest.raises(Stopped):  # or it would undo the stop
            answer(busy)
    assert isinstance(rig.events()[-1], ev.RunFinished)
    gate.open()
    assert rig.resume().answer == "Hello."


def test_a_command_is_carried_out_although_its_client_has_left(rig, block):
    hold_discovery(rig, block)
    rig.server.script = lambda _: "Hello."
    rig.serve()
    with Link.find(rig.folder) as leaving:
        leaving.send(cmd.Start(goal="Hi", setup=rig.setup(model=None)))
        block.wait()
    block.opened.set()
    assert until(lambda: rig.events(ev.RunFinished))[0].status == "done"

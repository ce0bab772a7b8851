import pytest

from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from tests.support.scripted import Gate, cast, in_turn, plan, step, write

STEPS = plan(step("1", "writer", "file", "first"), step("2", "writer", "file", "second", ["1"]))


def writer(asked):
    if asked.turn:
        return "Written."
    if asked.task == "first":
        return write("a.md", "One")
    colour = "Blue" if "blue" in asked.text else "Red"
    return [write("a.md", colour), write("b.md", colour), write("mine.md", colour)]


SCRIPT = cast(writing=in_turn(STEPS, "Over."), writer=writer)


@pytest.fixture
def before_second(rig):
    rig.put("mine.md", "Mine")
    rig.run("Go", SCRIPT, team="writing", yes=True)
    return next(event.seq for event in rig.events(ev.Plan) if event.steps[1].state == "running")


def test_plan_and_files_go_back_together(rig, before_second):
    gate, old = Gate(), rig.events()
    rig.server.script = lambda asked: gate.hold(*reply) if isinstance(reply := SCRIPT(asked), list) else reply
    rig.send(cmd.Rewind(run="r1", seq=before_second, setup=rig.setup(), feedback="Make it blue", to="all"))
    gate.wait()
    assert (rig.folder.names(), rig.read("a.md"), rig.read("mine.md")) == (["a.md", "mine.md"], "One", "Mine")
    gate.open()
    assert (rig.finish().status, rig.read("a.md"), rig.read("b.md")) == ("done", "Blue", "Blue")
    assert sum(asked.task == "first" for asked in rig.server.by("writer")) == 2
    branch = rig.events(ev.RunStarted)[1]
    assert (branch.run, branch.parent, branch.parent_seq) == ("r2", "r1", before_second)
    with Journal(rig.folder) as journal:
        assert journal.history("r1") == old
        assert journal.history("r2")[:before_second] == old[:before_second]


def test_a_persons_later_edit_is_kept_and_they_are_told(rig, before_second):
    rig.put("b.md", "My own")
    rig.server.script = lambda _: Gate().hold()
    rig.send(cmd.Rewind(run="r1", seq=before_second, setup=rig.setup()))
    assert rig.read("b.md") == "My own" and "b.md was not rewound" in rig.events(ev.Notice, level="warning")[0].text


def test_a_branch_can_be_rewound_into_its_trunk(rig, before_second):
    rig.send(cmd.Rewind(run="r1", seq=before_second, setup=rig.setup()))
    rig.finish()
    rig.send(cmd.Rewind(run="r2", seq=1, setup=rig.setup()))
    assert rig.finish().status == "done" and rig.events(ev.RunStarted)[2].parent == "r1"
    assert sum(asked.task == "first" for asked in rig.server.by("writer")) == 4


def test_restoring_a_version_is_a_new_version(rig, before_second):
    rig.put("a.md", "Unsaved thoughts")
    rig.send(cmd.Restore(file_name="a.md", version=1))
    assert rig.read("a.md") == "One"
    rig.send(cmd.Restore(file_name="a.md", version=3))
    assert rig.read("a.md") == "Unsaved thoughts"


def test_feedback_is_for_the_step_that_was_chosen(rig, before_second):
    rig.send(cmd.Rewind(run="r1", seq=before_second, setup=rig.setup(), feedback="Make it blue", to="writer"))
    rig.finish()
    assert rig.read("b.md") == "Blue" and sum(asked.task == "first" for asked in rig.server.by("writer")) == 2


def test_an_edit_from_before_the_moment_comes_back(rig, before_second):
    rig.put("a.md", "My own")
    rig.run("Again", in_turn(write("a.md", "Theirs"), "Over."), team="assistant", yes=True)
    rig.server.script = lambda _: Gate().hold()
    rig.send(cmd.Rewind(run="r2", seq=rig.events(ev.RunStarted)[1].seq, setup=rig.setup()))
    assert rig.read("a.md") == "My own"

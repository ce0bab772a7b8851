"""Questions, approvals, plan reviews, and files that change under an agent."""

import pytest

from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.plan_text import read_plan
from tests.support.scripted import Gate, call, cast, in_turn, plan, step, write

READ = call("read_document", file_name="mine.md")
OVERWRITE = in_turn(write("mine.md", "Theirs\n"), "That is that.")


def test_a_question_with_nobody_there_waits_and_goes_on(rig):
    script = in_turn(call("ask_human", question="Which city?"), "Noted.")
    assert rig.run("Go", script, team="assistant").status == "waiting"
    assert rig.resume().status == "waiting"
    rig.close()
    rig.send(cmd.Answer(ask="a1", text="Oslo"))
    assert rig.resume().status == "done"
    assert "Oslo" in rig.server.asked[1].last and len(rig.events(ev.Ask, state="open")) == 1


def test_an_overwrite_shows_its_diff_and_no_call_of_the_reply_runs_first_or_twice(rig):
    rig.put("mine.md", "Mine\n")
    script = in_turn([write("log.md", "entry", append=True), write("mine.md", "Theirs\n")], "That is that.")
    assert rig.run("Go", script, team="assistant").status == "waiting"
    assert "-Mine\n+Theirs" in rig.events(ev.Ask)[0].detail and rig.folder.names() == ["mine.md"]
    with pytest.raises(Problem, match="--approve"):
        rig.send(cmd.Answer(ask="a1", text="yes"))
    rig.send(cmd.Answer(ask="a1", verdict="approve"))
    assert rig.resume().status == "done"
    assert (rig.read("mine.md"), rig.read("log.md")) == ("Theirs\n", "entry")


def test_a_denial_reaches_the_model_and_a_steer_approves_nothing(rig):
    rig.put("mine.md", "Mine\n")
    rig.send(cmd.Attend())
    rig.start("Go", OVERWRITE, team="assistant")
    rig.next(ev.Ask)
    rig.send(cmd.Say(text="yes, approve"))
    rig.send(cmd.Answer(ask="a1", verdict="deny", text="Use another file"))
    rig.finish()
    assert rig.read("mine.md") == "Mine\n" and "Use another file" in rig.server.asked[1].results[0]


def test_always_covers_later_calls_of_that_tool(rig):
    rig.put("a.md", "Mine")
    rig.put("b.md", "Mine")
    rig.run("Go", in_turn(write("a.md", "New"), write("b.md", "New"), "Both."), team="assistant")
    rig.send(cmd.Answer(ask="a1", verdict="always"))
    assert rig.resume().files == ["a.md", "b.md"]


@pytest.mark.parametrize("flags", [{"yes": True}, {"allow_tool": ["write_document"]}])
def test_resuming_with_a_standing_approval_withdraws_the_ask(rig, flags):
    rig.put("mine.md", "Mine\n")
    rig.run("Go", OVERWRITE, team="assistant")
    assert rig.resume(**flags).status == "done" and rig.events(ev.Ask)[-1].state == "withdrawn"


def test_adding_to_a_persons_file_needs_no_leave_but_replacing_it_later_does(rig):
    rig.put("mine.md", "Mine\n")
    script = in_turn(write("mine.md", "More\n", append=True), write("mine.md", "Theirs\n"))
    assert rig.run("Go", script, team="assistant").status == "waiting"
    assert rig.read("mine.md") == "Mine\nMore\n"


def test_an_ask_holds_up_only_its_own_step(rig):
    rig.put("mine.md", "Mine\n")
    steps = [step("1", "writer", "file", "mine.md"), step("2", "writer", "file", "b.md")]
    script = cast(
        writing=in_turn(plan(*steps, step("3", "writer", "file", "c.md", ["2"]))),
        writer=lambda asked: "Written." if asked.turn else write(asked.task, "Text"),
    )
    end = rig.run("Go", script, team="writing")
    assert (end.status, end.files) == ("waiting", ["b.md", "c.md"])


def test_the_run_stops_waiting_when_the_person_leaves(rig):
    rig.send(cmd.Attend())
    rig.start("Go", lambda _: call("ask_human", question="Well?"), team="assistant")
    rig.next(ev.Node, state="waiting")
    rig.send(cmd.Attend(present=False))
    assert rig.finish().status == "waiting"


@pytest.mark.parametrize("first", [READ, call("list_documents")])
def test_a_write_on_an_older_version_is_refused(rig, first):
    rig.put("mine.md", "One\n")
    gate = Gate()
    replies = in_turn(first, None, READ, write("mine.md", "One\nTwo\nThree\n"), "Merged.")
    rig.start("Go", lambda a: replies(a) or gate.hold(write("mine.md", "One\nThree\n")), team="assistant", yes=True)
    gate.wait()
    rig.put("mine.md", "One\nTwo\n")
    gate.open()
    assert rig.finish().status == "done"
    assert "has changed since" in rig.server.asked[2].results[-1] and rig.read("mine.md") == "One\nTwo\nThree\n"


@pytest.mark.parametrize("script", [OVERWRITE, in_turn([READ, write("mine.md", "Theirs\n")], "That is that.")])
def test_an_edit_made_while_an_approval_waits_is_not_lost(rig, script):
    rig.put("mine.md", "Mine\n")
    rig.run("Go", script, team="assistant")
    rig.put("mine.md", "Mine, edited\n")
    rig.send(cmd.Answer(ask="a1", verdict="approve"))
    rig.resume()
    assert rig.read("mine.md") == "Mine, edited\n"


def test_an_agent_is_told_of_an_edit(rig):
    gate = Gate()
    replies = in_turn(write("a.md", "One"), None, "Fine.")
    rig.start("Go", lambda asked: replies(asked) or gate.hold(call("list_documents")), team="assistant")
    gate.wait()
    rig.put("a.md", "Two")
    gate.open()
    rig.finish()
    assert "has changed a.md" in rig.server.asked[2].last and rig.events(ev.FileChanged)[-1].author == "you"


def test_one_agent_does_not_overwrite_another(rig):
    gate = Gate()

    def writer(asked):
        if asked.turn:
            gate.open()
            return "So be it."
        if asked.task == "slow":
            return gate.hold(write("a.md", "Slow"))
        gate.wait()
        return write("a.md", "Quick")

    steps = plan(step("1", "writer", "reply", "slow"), step("2", "writer", "reply", "quick"))
    rig.run("Go", cast(writing=in_turn(steps, "Over."), writer=writer), team="writing")
    assert rig.read("a.md") == "Quick" and "has changed since" in rig.events(ev.ToolFinished, ok=False)[0].result


class TestPlanReview:
    @pytest.fixture(autouse=True)
    def start(self, rig):
        first = plan(step("1", "writer", "file", "a.md", file_name="a.md"), step("2", "writer", "file", "b.md"))

        def lead(asked):
            if "c only" in asked.text and asked.turn == 1:
                return plan(step("3", "writer", "file", "c.md"))
            return "Over." if asked.turn else first

        rig.send(cmd.Attend())
        script = cast(writing=lead, writer=lambda asked: "Written." if asked.turn else write(asked.task, "Text"))
        rig.start("Write a.md", script, team="writing", review_plan=True)
        self.ask = rig.next(ev.Ask, kind="plan")
        assert not rig.server.by("writer")

    def test_edit_reorder_drop_and_add(self, rig):
        with pytest.raises(Problem, match="not in the plan"):
            rig.send(cmd.Answer(ask="a1", verdict="approve", steps=read_plan("2. writer, file, after 1: b.md")))
        with pytest.raises(Problem, match="Did you mean writer"):
            rig.send(cmd.Answer(ask="a1", verdict="approve", steps=read_plan("2. writr, file: b.md")))
        steps = read_plan("2. writer, file, after 7: edited.md\n7. writer, file: added.md")
        rig.send(cmd.Answer(ask="a1", verdict="approve", steps=steps))
        end = rig.finish()
        assert (end.status, end.files) == ("done", ["added.md", "edited.md"])

    def test_the_text_form_loses_nothing(self):
        assert read_plan(self.ask.detail) == self.ask.steps

    def test_a_reason_gets_a_new_plan(self, rig):
        rig.send(cmd.Answer(ask="a1", verdict="deny", text="c only"))
        rig.next(ev.Ask, id="a2")
        rig.send(cmd.Answer(ask="a2", verdict="approve"))
        assert rig.finish().files == ["c.md"]

    def test_a_bare_denial_ends_the_run(self, rig):
        rig.send(cmd.Answer(ask="a1", verdict="deny"))
        assert rig.finish().status == "incomplete" and not rig.server.by("writer")


def test_a_new_plan_stops_a_running_step_only_once_it_is_approved(rig):
    gate = Gate()
    lead = in_turn(plan(step("1", "writer", "file", "Old")), plan(step("2", "writer", "reply", "New")), "Over.")
    rig.send(cmd.Attend())
    script = cast(writing=lead, writer=lambda asked: gate.hold() if asked.task == "Old" else "A reply.")
    rig.start("Go", script, team="writing", review_plan=True)
    rig.send(cmd.Answer(ask=rig.next(ev.Ask).id, verdict="approve"))
    gate.wait()
    rig.send(cmd.Say(text="Think again"))
    assert "stops step 1" in rig.next(ev.Ask, id="a2").text and not rig.events(ev.Interrupted)
    rig.send(cmd.Answer(ask="a2", verdict="approve"))
    assert rig.finish().status == "done" and rig.events(ev.Interrupted)

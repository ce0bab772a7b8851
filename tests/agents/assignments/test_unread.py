"""A contract or a review that cannot be read is asked for once more, and then the run is not done."""

import pytest

from teamroom.agents.engine import ending
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from tests.support.scripted import Gate, contract, refusal, write

GOOD = {"contract": contract(instructions=["In French"]), "review": {"unmet": []}}


def replies(*each):
    left = iter(each)
    return lambda _: next(left)


@pytest.mark.parametrize("name", GOOD)
def test_one_unreadable_reply_costs_one_more_call(rig, name):
    rig.server.fields |= GOOD | {name: replies("Looks fine", GOOD[name])}
    assert rig.run("Go", lambda _: "Salut").status == "done"
    assert ["could not be read" in each.last for each in rig.server.named(name)] == [False, True]


@pytest.mark.parametrize("team", ["newsroom", "assistant"])
@pytest.mark.parametrize("name", GOOD)
def test_after_two_the_run_is_incomplete_until_a_resume_reads_it(rig, name, team):
    rig.server.fields |= GOOD | {name: "Looks fine"}
    end = rig.run("Go", lambda _: "Salut", team=team, cache=True)
    assert end.status == "incomplete" and end.answer.startswith("Salut") and f"{name} could not be read" in end.answer
    assert len(rig.server.named(name)) == 2
    assert rig.resume().status == "incomplete"
    rig.server.fields |= GOOD
    end = rig.resume()
    assert (end.status, end.answer) == ("done", "Salut")


def test_a_failed_call_is_told(rig):
    rig.server.fields["contract"] = lambda _: refusal(400, "No such luck")
    end = rig.run("Go", lambda _: "Salut")
    assert end.status == "incomplete" and "No such luck" in end.answer


@pytest.mark.parametrize("calls", [1, 2])
def test_with_no_room_for_either_a_higher_limit_finishes_the_run(rig, calls):
    rig.server.fields |= GOOD
    end = rig.run("Go", lambda _: "Salut", max_calls=calls)
    assert end.status == "incomplete" and end.answer.startswith("Salut") and "higher --max-calls" in end.answer
    assert rig.resume(max_calls=10).status == "done" and len(rig.server.named("review")) == 1


def steered(rig, then=None):
    """The end of a run whose steer could not be read. `then` is called once that is known."""
    gates = [Gate(), Gate()]
    rig.start("Go", lambda asked: gates["b.md" in asked.text].hold("Hello."), team="assistant")
    gates[0].wait()
    rig.next(ev.Contract)
    rig.server.fields["contract"] = "Sure"
    rig.send(cmd.Say(text="Put it in b.md", run="r1"))
    gates[0].open()
    assert rig.next(ev.Contract).why_unread
    if then:
        then()
    gates[1].open()
    return rig.finish()


def test_a_steer_that_went_unread_is_read_on_a_resume(rig):
    end = steered(rig)
    assert end.status == "incomplete" and "not checked against what you added" in end.answer
    rig.server.owes("b.md")
    rig.server.script = lambda asked: "Saved." if asked.results else write("b.md", "Hello.")
    assert rig.resume().status == "done" and "now adds: Put it in b.md" in rig.server.named("contract")[-1].last


def test_it_is_read_with_the_next_steer(rig):
    def steer_again():
        rig.server.owes()
        rig.send(cmd.Say(text="Or not", run="r1"))

    assert steered(rig, steer_again).status == "done"
    assert rig.server.named("contract")[-1].last.endswith("Put it in b.md\nThe person now adds: Or not")


def test_the_persons_own_edit_settles_it(rig):
    assert steered(rig, lambda: rig.send(cmd.Amend(run="r1", contract=rig.events(ev.Contract)[-1]))).status == "done"


def test_work_that_ended_before_its_contract_was_read_is_held_to_it(rig, monkeypatch):
    async def die(job):
        raise Problem("It died between the answer and the run's end.")

    rig.server.fields["contract"] = "Sure"
    with monkeypatch.context() as patch:
        patch.setattr(ending, "conclude", die)
        assert rig.run("Write a.md", lambda _: "Hello.", team="assistant").status == "failed"
    rig.server.owes("a.md")
    end = rig.resume()
    assert end.status == "incomplete" and "a.md" in end.answer

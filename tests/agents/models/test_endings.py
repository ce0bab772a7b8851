"""A reply that the provider cut short is never taken for a whole one."""

import json

import pytest

from teamroom.workspace.journal import events as ev
from tests.agents.models.test_anthropic import message, text
from tests.agents.models.test_providers import events, on
from tests.agents.models.test_quirks import said
from tests.support.scripted import Raw, chunk, command, sse, write

HALF = "The tower was built in"
WRITE = {"tool_calls": [{"index": 0, "id": "a", "function": write("a.md", HALF)}]}


def ended(reason, delta=None):
    return Raw(sse(chunk(delta or {"content": HALF}), chunk(finish=reason)))


@pytest.mark.parametrize("reason", ["stop", "STOP", "eos", "eos_token", "stop_sequence", "end_turn", "COMPLETE"])
def test_a_known_good_reason_is_whole(rig, reason):
    end = rig.run("Go", lambda _: ended(reason, {"content": "Hello."}), team="assistant")
    assert (end.status, end.answer) == ("done", "Hello.")


@pytest.mark.parametrize(
    ("reason", "calls"),
    [
        ("content_filter: RECITATION", 1),
        ("SAFETY", 1),
        ("insufficient_system_resource", 3),
        ("unknown_tool_stop", 3),
        ("abort", 3),
        (7, 3),
    ],
)
def test_any_other_reason_fails_the_call_and_is_told(rig, reason, calls):
    end = rig.run("Go", lambda _: ended(reason, WRITE), team="assistant")
    assert (end.status, len(rig.server.asked), end.files) == ("failed", calls, []) and f"({reason})" in end.answer
    assert rig.server.asked[0].body == rig.server.asked[-1].body


@pytest.mark.parametrize("reason", ["insufficient_system_resource", "model_length"])
@pytest.mark.parametrize(
    ("loop", "half"),
    [("tools", HALF), ("react", f"Final Answer: {HALF}"), ("autogpt", command("finish", response=HALF))],
)
def test_no_loop_takes_it_for_an_answer(rig, loop, half, reason):
    end = rig.run("Go", lambda _: ended(reason, {"content": half}), team=rig.team(f'[agents.a]\nloop = "{loop}"'))
    assert end.status in ("failed", "incomplete") and not rig.events(ev.Node, state="done")
    assert any(f"({reason})" in each.text for each in rig.events(ev.Notice))


def test_a_passing_fault_costs_only_a_retry(rig):
    replies = iter([ended("insufficient_system_resource"), "Whole."])
    assert rig.run("Go", lambda _: next(replies), team="assistant").answer == "Whole."


def test_a_later_stop_does_not_make_it_whole(rig):
    reply = Raw(sse(chunk({"content": HALF}), chunk(finish="length"), chunk(finish="stop")))
    assert rig.run("Go", lambda _: reply, team="assistant").status == "incomplete"


@pytest.mark.parametrize(("native", "status"), [("RECITATION", "failed"), ("finished", "done")])
def test_the_reason_behind_a_gateway(rig, native, status):
    last = {"choices": [{"delta": {"content": HALF}, "finish_reason": "stop", "native_finish_reason": native}]}
    assert rig.run("Go", lambda _: Raw(sse(last)), team="assistant").status == status


@pytest.mark.parametrize(
    ("reason", "native"),
    [
        ("function_call_filter: MALFORMED_FUNCTION_CALL", None),
        ("MALFORMED_FUNCTION_CALL", None),
        ("error", "MALFORMED_FUNCTION_CALL"),
        ("stop", "MALFORMED_FUNCTION_CALL"),
    ],
)
def test_a_call_that_gemini_could_not_read_is_asked_for_again_and_is_told(rig, reason, native):
    last = {"choices": [{"delta": WRITE, "finish_reason": reason, "native_finish_reason": native}]}
    malformed = Raw(sse(last, {"choices": [], "usage": {"prompt_tokens": 910, "completion_tokens": 0}}))
    end = rig.run("Go", lambda _: malformed, team="assistant", cache=True)
    assert (end.status, end.files, rig.events(ev.Usage)[-1].input_tokens) == ("incomplete", [], 910)
    assert f"could not be read ({native or reason})" in end.answer and "Make it again" not in end.answer
    mended = rig.run("Go", lambda a: "Hello." if "Make it again" in a.last else malformed, team="assistant", cache=True)
    assert mended.answer == "Hello."


def test_a_malformed_call_where_no_tool_was_offered_costs_only_a_retry(rig):
    replies = iter([ended("MALFORMED_FUNCTION_CALL"), json.dumps({"files": [{"file_name": "a.md"}]})])
    rig.server.fields["contract"] = lambda _: next(replies)
    rig.run("Go", lambda _: "Hello.", team="assistant")
    assert [each.file_name for each in rig.events(ev.Contract)[-1].files] == ["a.md"]


@pytest.mark.parametrize("reply", [ended("length"), "<tool_call>{", "Na " * 9000])
def test_what_the_model_is_told_to_do_is_not_the_persons_answer(rig, reply):
    end = rig.run("Go", lambda _: reply, team="assistant")
    assert end.status == "incomplete" and "The last " in end.answer and "was done" not in end.answer


@pytest.mark.parametrize("reason", ["pause_turn", "schema_enforcement_failed", "refusal"])
def test_anthropics_reasons(rig, reason):
    rig.server.paths = ("/messages",)
    end = rig.run("Go", lambda _: message(text(HALF), stop=reason), **on(rig, "anthropic"))
    assert end.status == "failed" and f"({reason})" in end.answer


@pytest.mark.parametrize(
    ("kind", "response", "reason"),
    [
        ("incomplete", {"incomplete_details": {"reason": "max_messages"}}, "max_messages"),
        ("incomplete", {}, "incomplete"),
        ("completed", {"status": "cancelled"}, "cancelled"),
    ],
)
def test_the_responses_apis_reasons(rig, kind, response, reason):
    rig.server.paths, reply = ("/responses",), events(*said(None, HALF), (kind, {"response": response}))
    end = rig.run("Go", lambda _: reply, **on(rig, "openai"))
    assert end.status == "failed" and f"({reason})" in end.answer


@pytest.mark.parametrize("reason", ["length", "insufficient_system_resource"])
def test_it_is_no_contract_and_is_not_cached(rig, reason):
    rig.server.fields["contract"] = lambda _: ended(reason, {"content": json.dumps({"files": []})})
    assert rig.run("Go", lambda _: ended(reason), team="assistant", cache=True).status != "done"
    assert {each.made_by for each in rig.events(ev.Contract)} <= {"nobody"}
    rig.server.owes()
    assert rig.run("Go", lambda _: "Whole.", team="assistant", cache=True).answer == "Whole."
    assert not any(each.received.get("from_cache") for each in rig.events(ev.Exchanged))

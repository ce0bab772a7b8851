"""Anthropic's Messages API, against a server that streams as its documentation shows."""

import json

import pytest
from anthropic import transform_schema
from anthropic.types import MessageCreateParams
from pydantic import TypeAdapter

from teamroom.agents.models.wire import claude, schemas
from teamroom.workspace.journal import events as ev
from tests.agents.models.test_providers import KEY, on
from tests.support.scripted import Raw, call, in_turn, refusal

USAGE = {"input_tokens": 10, "cache_read_input_tokens": 900, "cache_creation_input_tokens": 90, "output_tokens": 1}


def message(*blocks, stop="end_turn"):
    events = [{"type": "message_start", "message": {"usage": USAGE}}, {"type": "ping"}]
    for index, (block, *deltas) in enumerate(blocks):
        events += [{"type": "content_block_start", "index": index, "content_block": block}]
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events += [{"type": "content_block_stop", "index": index}]
    events += [{"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 20}}]
    return streamed(*events, {"type": "message_stop"})


def streamed(*events):
    return Raw("".join(f"event: {each['type']}\ndata: {json.dumps(each)}\n\n" for each in events))


def text(words):
    return {"type": "text", "text": ""}, {"type": "text_delta", "text": words}


def use(id, name, *pieces):
    deltas = ({"type": "input_json_delta", "partial_json": piece} for piece in ("", *pieces))
    return {"type": "tool_use", "id": id, "name": name, "input": {}}, *deltas


THINKING = (
    {"type": "thinking", "thinking": ""},
    {"type": "thinking_delta", "thinking": "First "},
    {"type": "thinking_delta", "thinking": "look."},
    {"type": "signature_delta", "signature": "sig"},
)


@pytest.fixture
def run(rig):
    def replying(*replies):
        left, rig.server.paths = list(replies), ("/v1/messages",)
        contract = message(text('{"files": []}'))
        return rig.run("Go", lambda a: left.pop(0) if "tools" in a.body else contract, **on(rig, "anthropic"))

    return replying


def test_calls_thinking_and_cache_marks_over_two_turns(rig, run):
    rig.put("a.md", "Alpha")
    hidden = {"type": "redacted_thinking", "data": "x"}
    calls = use("t1", "list_documents"), use("t2", "read_document", '{"file_na', 'me": "a.md"}')
    end = run(message(THINKING, [hidden], text("Looking."), *calls, stop="tool_use"), message(text("It says Alpha.")))
    last = [each for each in rig.server.asked if "tools" in each.body][-1]
    body, headers = last.body, last.headers
    _, said, results = body["messages"]
    assert end.answer.startswith("It says Alpha.") and KEY in headers["authorization"] and headers["anthropic-version"]
    assert said["content"][:2] == [{"type": "thinking", "thinking": "First look.", "signature": "sig"}, hidden]
    assert [each["input"] for each in said["content"][3:]] == [{}, {"file_name": "a.md"}]
    assert [each["tool_use_id"] for each in results["content"]] == [each["id"] for each in said["content"][3:]]
    assert body["cache_control"] == body["system"][0]["cache_control"] and body["max_tokens"] > 8000
    for asked in rig.server.asked:
        assert TypeAdapter(MessageCreateParams).validate_python(asked.body).keys() == asked.body.keys()
    usage = rig.events(ev.Usage)[-1]
    assert (usage.input_tokens, usage.cached_tokens, usage.output_tokens) == (1000, 900, 20)
    assert usage.cost == pytest.approx((10 * 3 + 900 * 0.3 + 90 * 3.75 + 20 * 15) / 1e6)


def thinking(signature):
    return *THINKING[:-1], {"type": "signature_delta", "signature": signature}


def signatures(asked):
    return [each["signature"] for turn in asked.messages for each in turn["content"] if each["type"] == "thinking"]


LISTS, READS = use("t1", "list_documents"), use("t2", "read_document", '{"file_name": "a.md"}')
INTERLEAVED = message(text("\n\n"), thinking("a"), LISTS, thinking("b"), text("And this. "), READS, stop="tool_use")
MODIFIED = (
    "messages.1.content.1: `thinking` or `redacted_thinking` blocks in the latest assistant message cannot be modified."
)
UNBOUND = (
    "messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation."
)


@pytest.fixture
def halted(rig):
    """A run that has stopped after a reply with thinking between its calls."""
    rig.server.paths, contract = ("/v1/messages",), message(text('{"files": []}'))
    rig.put("a.md", "Alpha")
    rig.run("Go", lambda asked: INTERLEAVED if "tools" in asked.body else contract, **on(rig, "anthropic", max_calls=1))
    rig.close()


def test_a_reply_with_thinking_goes_back_exactly_as_it_came_after_a_resume(rig, halted):
    rig.server.script = lambda _: message(text("Alpha."))
    assert rig.resume(**on(rig, "anthropic", max_calls=9)).answer.startswith("Alpha.")
    _, said, results = next(each for each in reversed(rig.server.asked) if "tools" in each.body).messages
    assert said["content"] == [
        {"type": "text", "text": "\n\n"},
        {"type": "thinking", "thinking": "First look.", "signature": "a"},
        {"type": "tool_use", "id": "t1", "name": "list_documents", "input": {}},
        {"type": "thinking", "thinking": "First look.", "signature": "b"},
        {"type": "text", "text": "And this. "},
        {"type": "tool_use", "id": "t2", "name": "read_document", "input": {"file_name": "a.md"}},
    ]
    assert [each["tool_use_id"] for each in results["content"]] == ["t1", "t2"]


@pytest.fixture
def thinking_alone(monkeypatch):
    """Replies are journaled as earlier releases did it, with their thinking and not its places."""
    whole = claude._whole
    monkeypatch.setattr(claude, "_whole", lambda start, more: whole(start, more) if "thinking" in start else None)


@pytest.mark.parametrize("error", [MODIFIED, UNBOUND])
def test_old_thinking_that_is_refused_is_left_out_and_new_thinking_is_not(rig, thinking_alone, halted, error):
    replies, before = (
        [message(thinking("c"), use("t3", "list_documents")), message(text("Alpha."))],
        len(rig.server.asked),
    )
    rig.server.script = lambda a: refusal(400, error) if "a" in signatures(a) else replies[min(a.turn - 1, 1)]
    assert rig.resume(**on(rig, "anthropic", max_calls=9)).answer.startswith("Alpha.")
    sent = [signatures(each) for each in rig.server.asked[before:] if "tools" in each.body]
    assert sent == [["a", "b"], [], ["c"]]


def test_the_thinking_of_an_answer_that_was_sent_back_stays_in_its_place(rig):
    rig.server.paths, contract = ("/v1/messages",), message(text('{"files": [{"file_name": "a.md"}]}'))
    answer = message(thinking("a"), text("Done."))
    rig.run("Go", lambda asked: answer if "tools" in asked.body else contract, **on(rig, "anthropic"))
    assert signatures(rig.server.asked[-1]) == ["a", "a"]


def test_an_overload_is_retried_within_a_stream_or_before_it(run):
    error = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}
    assert run(streamed(error), Raw(json.dumps(error), 529), message(text("Hello."))).answer == "Hello."


def test_a_refusal_is_no_answer(run):
    end = run(message(text("Well, to"), stop="refusal"))
    assert end.status == "failed" and "content filter" in end.answer


def test_the_schemas_of_a_researched_answer_can_be_made_strict(rig, library):
    rig.server.owes(instructions=["Be brief"])
    script = in_turn(call("search_sources", query="lighthouse"), "Brenn was its builder [S1].")
    rig.run("Who built it?", script, sources=library)
    for name in ("contract", "review", "claims"):
        chat = rig.server.named(name)[0].body
        asked = chat["response_format"]["json_schema"]["schema"]
        schema = claude.body(chat)["output_config"]["format"]["schema"]
        assert schema["additionalProperties"] is False and '"maxItems"' not in json.dumps(schema)
        assert undescribed(schema) == undescribed(transform_schema(asked))


def undescribed(node):
    if isinstance(node, dict):
        return {key: undescribed(value) for key, value in node.items() if key != "description"}
    return [undescribed(each) for each in node] if isinstance(node, list) else node


@pytest.mark.parametrize(
    "field",
    [
        {"type": "integer", "minimum": 1, "title": "Count"},
        {"type": ["string", "null"], "enum": ["a", None]},
        {"type": ["object", "null"]},
        {"type": "string", "format": "date", "pattern": "^2"},
        {"type": "string", "format": "colour"},
        {"type": "array", "items": {"$ref": "#/$defs/Row", "default": 1}, "minItems": 1},
        {"type": "array", "items": {"const": 1}, "minItems": 2},
        {"oneOf": [{"type": "null"}, {"allOf": [{"type": "object"}]}]},
    ],
)
def test_a_schema_is_made_strict_as_anthropics_sdk_does_it(field):
    schema = {"type": "object", "properties": {"value": field}, "$defs": {"Row": {"type": "object"}}}
    assert undescribed(schemas.strict(schema)) == undescribed(transform_schema(schema))


def test_a_constraint_that_the_api_refuses_is_told_to_the_model():
    made = schemas.strict({"type": "integer", "description": "A count.", "maximum": 5})
    assert made == {"type": "integer", "description": 'A count. {"maximum": 5}'}


@pytest.mark.parametrize("field", [{}, True, {"type": "object", "additionalProperties": {"type": "integer"}}])
def test_a_schema_that_cannot_be_made_strict_is_not_sent(field):
    wanted = {"json_schema": {"schema": {"type": "object", "properties": {"value": field}}}}
    assert "output_config" not in claude.body({"messages": [{"content": ""}], "response_format": wanted})

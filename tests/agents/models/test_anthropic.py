"""Anthropic's Messages API, against a server that streams as its documentation shows."""

import json

import pytest
from anthropic import transform_schema
from anthropic.types import MessageCreateParams
from pydantic import TypeAdapter

from teamroom.agents.models.wire import claude, schemas
from teamroom.workspace.journal import events as ev
from tests.agents.models.test_providers import KEY, on
from tests.support.scripted import Raw, call, in_turn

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

"""Errors that speak of tools: a server that takes none, one tool that it refuses, or a call that it could not read."""

import json

import pytest
from jsonschema import Draft202012Validator

from teamroom.agents.models.wire import schemas
from teamroom.workspace.journal import events as ev
from tests.support.scripted import Raw, refusal, sse


def names(asked):
    return [each["function"]["name"] for each in asked.body.get("tools", [])]


def modes(rig):
    return [each.tool_mode for each in rig.events(ev.Profiled)]


@pytest.mark.parametrize(
    "said",
    [
        "registry.ollama.ai/library/gemma3:4b does not support tools",
        "tools param requires --jinja flag",
        "Unsupported param: tools",
        '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set',
        "`tool calling` is not supported with this model",
        "tools is not supported in this model. For a list of supported models, refer to the guide.",
        "Function calling is not enabled for models/gemma-3-27b-it",
        "Unrecognized request argument supplied: tools",
        "tools: Extra inputs are not permitted",
        "This model doesn't support tool use.",
    ],
)
def test_a_server_that_takes_no_tools_is_asked_for_json(rig, said):
    answer = json.dumps({"tool": "answer", "arguments": {"text": "Gone."}})
    end = rig.run("Go", lambda asked: refusal(400, said) if names(asked) else answer, team="assistant")
    assert (end.answer, modes(rig)) == ("Gone.", ["native", "schema"])


@pytest.mark.parametrize(
    "said",
    [
        "Got unsupported MIME type. Please see https://example.org/docs/tools/file-search#supported-files",
        "messages.2: unknown `tool_use_id`. Contact support",
        "The function is not available in your region",
    ],
)
def test_no_other_error_changes_the_mode(rig, said):
    end = rig.run("Go", lambda _: refusal(400, said), team="assistant")
    assert (end.status, modes(rig)) == ("failed", ["native"]) and said in end.answer


@pytest.mark.parametrize(
    "said",
    [
        "tools.{at}.custom.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level",
        "Invalid schema for function '{name}': In context=('properties', 'stop'), 'allOf' is not supported.",
        "GenerateContentRequest.tools[0].function_declarations[{at}].parameters.properties[a].format: unsupported",
        "invalid JSON schema for tool {name}, tools[{at}].function.parameters: not valid",
    ],
)
def test_a_tool_that_is_refused_is_the_only_one_left_out(rig, said):
    def script(asked):
        for name in ("chart_text", "read_document"):
            if name in names(asked):
                return refusal(400, said.format(name=name, at=names(asked).index(name)))
        return "Hello."

    assert rig.run("Go", script, team="assistant").answer == "Hello." and modes(rig) == ["native"]
    assert set(names(rig.server.asked[0])) - set(names(rig.server.asked[-1])) == {"chart_text", "read_document"}
    assert any("The tool chart_text is left out" in each.text for each in rig.events(ev.Notice))


@pytest.mark.parametrize("is_streamed", [False, True])
def test_the_models_own_words_in_a_parse_error_change_nothing(rig, is_streamed):
    said = "error parsing tool call: raw='It does not support tools at this context length or temperature', err=bad"
    failed = Raw(sse({"error": {"message": said}})) if is_streamed else refusal(500, said)
    end = rig.run("Go", lambda asked: "Hello." if "Make it again" in asked.last else failed, team="assistant")
    assert (end.answer, len(rig.server.asked), modes(rig)) == ("Hello.", 2, ["native"])


def form(kind, **properties):
    return {"properties": {"kind": {"const": kind}, **properties}, "required": ["kind", *properties]}


BY_ID, BY_NAME = form("id", id={"type": "integer"}), form("name", name={"type": "string"})


@pytest.mark.parametrize(
    "schema",
    [
        {"oneOf": [BY_ID, BY_NAME]},
        {"anyOf": [{"$ref": "#/$defs/A"}, {"$ref": "#/$defs/B"}], "$defs": {"A": BY_ID, "B": BY_NAME}},
        {"allOf": [{"oneOf": [BY_ID, BY_NAME]}, True], "not": {"required": ["id", "name"]}},
        {"$ref": "#/definitions/A", "definitions": {"A": {"anyOf": [BY_ID, BY_NAME]}}},
    ],
)
def test_several_forms_of_arguments_become_one_that_takes_them_all(schema):
    made = schemas.as_one_object(schema)
    assert made.keys().isdisjoint(["oneOf", "anyOf", "allOf", "not", "$ref"])
    assert (set(made["properties"]), made["required"]) == ({"kind", "id", "name"}, ["kind"])
    given = [{"kind": "id", "id": 1}, {"kind": "name", "name": "a"}, {"kind": "other"}, {"kind": "id", "id": "a"}]
    assert list(map(Draft202012Validator(made).is_valid, given)) == [True, True, False, False]


@pytest.mark.parametrize(
    "schema",
    [
        {"$ref": "#"},
        {"$ref": "#/$defs/A", "$defs": {"A": {"$ref": "#/$defs/A"}}},
        {"oneOf": 3, "required": True, "properties": None},
        {"anyOf": [{"$ref": 1}, {"$ref": "#/type/a"}], "type": "object"},
    ],
)
def test_a_schema_that_makes_no_sense_gives_no_arguments(schema):
    assert schemas.as_one_object(schema)["properties"] == {}


@pytest.mark.parametrize("is_mended", [True, False])
def test_schemas_are_simplified_once_if_the_error_names_no_tool(rig, is_mended):
    def script(asked):
        is_refused = "additionalProperties" in json.dumps(asked.body["tools"]) or not is_mended
        return refusal(400, "JSON schema conversion failed: Unrecognized schema") if is_refused else "Hello."

    assert rig.run("Go", script, team="assistant").status == ("done" if is_mended else "failed")
    first, second = rig.server.asked
    assert names(first) == names(second) and any("is simplified" in each.text for each in rig.events(ev.Notice))


def test_a_plain_schema_keeps_the_arguments_and_their_types():
    tree = {"type": "object", "properties": {"under": {"type": "array", "items": {"$ref": "#/$defs/Tree"}}}}
    properties = {
        "count": {"anyOf": [{"type": "null"}, {"type": "integer", "minimum": 1}], "description": "How many"},
        "unit": {"type": ["string", "null"], "enum": ["kg", None]},
        "tree": {"$ref": "#/$defs/Tree"},
        "anything": True,
    }
    made = schemas.plain({"properties": properties, "required": ["unit", "gone"], "$defs": {"Tree": tree}})
    assert made["properties"]["count"] == {"type": "integer", "description": "How many"}
    assert (made["properties"]["unit"], made["required"]) == ({"type": "string", "enum": ["kg"]}, ["unit"])
    assert "$" not in json.dumps(made) and schemas.plain(made) == made

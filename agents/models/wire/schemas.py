"""JSON schemas as a provider will take them."""

import json
from collections.abc import Collection
from typing import Any

from teamroom.agents.models.messages import Schema
from teamroom.agents.models.providers import Provider

BY_NAME = ("properties", "$defs", "definitions", "patternProperties")
VALUES = ("enum", "const", "default", "examples")
DEEPEST_REFERENCE = 4
"""A plain schema spells out each reference, and those that lead to one another would multiply."""
TYPES = ("object", "array", "string", "integer", "number", "boolean")
COMBINATIONS = ("anyOf", "oneOf", "allOf")
NOT_AT_THE_TOP = (*COMBINATIONS, "not", "enum", "const", "$ref")
STRICT_KEYWORDS = ("type", "enum", "const", "$ref", "title", "description", "required")
STRICT_FORMATS = ("date", "time", "date-time", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid")


class CannotBeStrict(Exception):
    """The schema allows a value of any type, or an object with keys of the model's choice."""


def accepted(schema: Schema, provider: Provider) -> Schema:
    return _without(schema, provider.refuses_keywords) if provider.refuses_keywords else schema


def nullable(schema: Schema) -> Schema:
    """A tool's schema with null allowed for each optional argument, as models send it to mean "left out"."""
    if "properties" not in schema:
        return schema
    required = schema.get("required", ())
    properties = {
        name: each if name in required else {"anyOf": [each, {"type": "null"}]}
        for name, each in schema["properties"].items()
    }
    return schema | {"properties": properties}


def as_one_object(schema: Schema) -> Schema:
    """A tool's schema with nothing at its top that providers refuse there, such as `oneOf`.

    The arguments of all its forms are offered together, and the description has the rule that joins them.
    """
    rules = {key: schema[key] for key in NOT_AT_THE_TOP if key in schema}
    if not rules:
        return schema
    properties, required = _arguments(schema, schema, ())
    rule = f"The arguments must also fit {json.dumps(rules, ensure_ascii=False)}"
    found = {key: value for key, value in schema.items() if key not in rules}
    found |= {"type": "object", "properties": properties, "required": required}
    return found | {"description": f"{schema.get('description', '')} {rule}".strip()}


def _arguments(node: Any, root: Schema, within: tuple[str, ...]) -> tuple[Schema, list[str]]:
    """The properties of a schema and of all its forms, and those that are required whatever the form."""
    if not isinstance(node, dict):
        return {}, []
    properties, required = _part(node, "properties", dict), _part(node, "required", list)
    groups = {key: [_arguments(each, root, within) for each in _part(node, key, list)] for key in COMBINATIONS}
    if (ref := _part(node, "$ref", str)) and ref not in within:
        groups["allOf"].append(_arguments(_referred_to(ref, root), root, (*within, ref)))
    options: dict[str, list[Schema]] = {}
    for key, forms in groups.items():
        for given, needed in forms:
            for name, each in given.items():
                options[name] = [*(other for other in options.get(name, []) if other != each), each]
            required += [name for name in needed if key == "allOf" or all(name in other for _, other in forms)]
    for name, each in options.items():
        properties.setdefault(name, each[0] if len(each) == 1 else {"anyOf": each})
    return properties, list(dict.fromkeys(required))


def _part(node: Schema, key: str, kind: type) -> Any:
    """A copy of a keyword's value. One that is missing or of the wrong kind is empty."""
    return kind(node[key]) if isinstance(node.get(key), kind) else kind()


def plain(schema: Schema) -> Schema:
    """A tool's schema in the little of JSON Schema that every server takes. Its calls are still held to the whole."""
    return _plain({"type": "object"} | schema, schema, ())


def _plain(given: object, root: Schema, within: tuple[str, ...]) -> Schema:
    """A value that may have several forms or types gets the first that is not null, and one with none is text."""
    node = dict(given) if isinstance(given, dict) else {}
    forms = [each for key in COMBINATIONS for each in _part(node, key, list) if isinstance(each, dict)]
    if (ref := _part(node, "$ref", str)) and ref not in within and len(within) < DEEPEST_REFERENCE:
        forms, within = [_referred_to(ref, root)], (*within, ref)
    if form := next((each for each in forms if each.get("type") != "null"), None):
        beside = {key: value for key, value in node.items() if key not in (*COMBINATIONS, "$ref")}
        return _plain(form | beside, root, within)
    types = [each for each in _part(node, "type", list) or [node.get("type")] if each in TYPES]
    found: Schema = {"type": types[0] if types else "object" if "properties" in node else "string"}
    if description := _part(node, "description", str):
        found["description"] = description
    if found["type"] == "object":
        found["properties"] = {key: _plain(each, root, within) for key, each in _part(node, "properties", dict).items()}
        found["required"] = [name for name in found["properties"] if name in _part(node, "required", list)]
    elif found["type"] == "array":
        found["items"] = _plain(node.get("items"), root, within)
    elif choices := [each for each in [*_part(node, "enum", list), node.get("const")] if isinstance(each, str)]:
        found["enum"] = choices
    return found


def _referred_to(ref: str, root: Schema) -> Schema:
    place, _, name = ref.removeprefix("#/").partition("/")
    found: Schema = _part(_part(root, place, dict), name, dict)
    return found


def strict(schema: Schema) -> Schema:
    """The schema in the part of JSON Schema that Anthropic's structured outputs take.

    An object allows only the keys that it lists. A constraint that the API refuses, such as `maxItems`, is moved into
    the description, where the model can still read it.
    """
    has_type = isinstance(schema, dict) and any(
        key in schema for key in ("type", "enum", "const", "$ref", *COMBINATIONS)
    )
    if not has_type or schema.get("additionalProperties"):
        raise CannotBeStrict
    found: Schema = {}
    refused: Schema = {}
    for key, value in schema.items():
        if key in ("properties", "$defs"):
            found[key] = {name: strict(each) for name, each in value.items()}
        elif key in COMBINATIONS:
            found["anyOf" if key == "oneOf" else key] = [strict(each) for each in value]
        elif key == "items":
            found[key] = strict(value)
        elif _is_strict_keyword(key, value):
            found[key] = value
        elif key != "additionalProperties":
            refused[key] = value
    if "enum" in found or "const" in found:  # the values say the type
        found.pop("type", None)
    types = found.get("type", [])
    if "object" in ([types] if isinstance(types, str) else types):
        found = {"properties": {}} | found | {"additionalProperties": False}
    if refused and "$ref" not in found:
        found["description"] = f"{found.get('description', '')} {json.dumps(refused, ensure_ascii=False)}".strip()
    return found


def _is_strict_keyword(key: str, value: object) -> bool:
    if key == "format":
        return value in STRICT_FORMATS
    if key == "minItems":
        return value in (0, 1)
    return key in STRICT_KEYWORDS


def _without(node: Any, keywords: Collection[str]) -> Any:
    if isinstance(node, list):
        return [_without(each, keywords) for each in node]
    if not isinstance(node, dict):
        return node
    found = {}
    for key, value in node.items():
        if key in BY_NAME and isinstance(value, dict):
            found[key] = {name: _without(each, keywords) for name, each in value.items()}
        elif key not in keywords:
            found[key] = value if key in VALUES else _without(value, keywords)
    return found

"""What a tool is: a typed function, whose signature is its schema and whose docstring is its description."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any

import pydantic

from teamroom.agents.models.messages import Schema, ToolSpec
from teamroom.agents.tools.context import ToolContext
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Deliverable


@dataclass(frozen=True)
class Proposal:
    """What a tool would do. Every call of a reply is proposed, and approved if need be, before any is done."""

    perform: Callable[[], str]
    question: str = ""
    """If set, the person is asked first."""
    detail: str = ""
    in_person: bool = False
    """No flag and no earlier answer approves it."""


Function = Callable[..., Awaitable[str] | Proposal]
Warn = Callable[[ToolContext, dict[str, Any]], Awaitable[tuple[str, str] | None]]


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    function: Function
    model: type[pydantic.BaseModel] | None
    """None where its owner checks the arguments."""
    delivers: Deliverable | None = None
    asks: bool = False
    warning: Warn | None = None
    """The question and detail to put to the person before a call, if any."""
    alone: bool = False
    """It is never run beside another call of the same reply."""

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def changes_files(self) -> bool:
        return not inspect.iscoroutinefunction(self.function)

    def check(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Models send null for what they mean to leave out."""
        if self.model is None:
            return arguments
        fields = self.model.model_fields
        required = {field.alias for field in fields.values() if field.is_required()}
        try:
            checked = self.model.model_validate({k: v for k, v in arguments.items() if v is not None or k in required})
        except pydantic.ValidationError as error:
            takes = ", ".join(str(field.alias) for field in fields.values()) or "no arguments"
            raise Problem(f"Bad arguments: {faults(error)}. {self.name} takes {takes}.") from None
        return {str(fields[name].alias): value for name, value in checked}


def tool(
    *, delivers: Deliverable | None = None, asks: bool = False, warning: Warn | None = None, alone: bool = False
) -> Callable[[Function], Tool]:
    """A tool that changes files returns a Proposal. Any other is async, and returns its result."""

    def declare(function: Function) -> Tool:
        _, *parameters = inspect.signature(function).parameters.values()
        plain = declared(function.__name__, function.__doc__ or "", parameters, function)
        return replace(plain, delivers=delivers, asks=asks, warning=warning, alone=alone)

    return declare


def declared(name: str, about: str, parameters: list[inspect.Parameter], function: Function) -> Tool:
    """Fields go by alias, as pydantic keeps names such as `json` and `_id` for itself."""
    fields: dict[str, Any] = {
        f"field{index}": (
            Annotated[Any if each.annotation is each.empty else each.annotation, pydantic.Field(alias=each.name)],
            ... if each.default is each.empty else each.default,
        )
        for index, each in enumerate(parameters)
    }
    config = pydantic.ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    try:
        model = pydantic.create_model(name, __config__=config, **fields)
        return Tool(ToolSpec(name, " ".join(about.split()), schema_of(model)), function, model)
    except pydantic.PydanticUserError as error:
        why = error.message.partition(". ")[0]
        raise Problem(f"{name} cannot be a tool: {why}. Give its arguments types that JSON can hold.") from None


def faults(error: pydantic.ValidationError) -> str:
    return "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:4])


def schema_of(model: type[pydantic.BaseModel]) -> Schema:
    """A short schema with no references or nulls, which some servers cannot follow."""
    whole = model.model_json_schema()
    definitions = whole.pop("$defs", {})

    def plain(schema: Schema, within: tuple[str, ...] = ()) -> Schema:
        found = {key: value for key, value in schema.items() if key not in ("title", "default", "$ref", "anyOf")}
        if name := schema.get("$ref", "").rpartition("/")[2]:
            return ({"type": "object"} if name in within else plain(definitions[name], (*within, name))) | found
        if options := [plain(each, within) for each in schema.get("anyOf", []) if each.get("type") != "null"]:
            return (options[0] if len(options) == 1 else {"anyOf": options}) | found
        if "properties" in found:
            found["properties"] = {name: plain(inner, within) for name, inner in found["properties"].items()}
        for key in ("items", "additionalProperties"):
            if isinstance(found.get(key), dict):
                found[key] = plain(found[key], within)
        return found

    return plain(whole)

"""What a tool is: a typed function, whose signature is its schema and whose docstring is its description."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any

import pydantic

from teamroom.agents.models.messages import Schema, ToolSpec
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.result import ToolResult
from teamroom.workspace.errors import Problem


@dataclass(frozen=True)
class Proposal:
    """What a tool would do. Every call of a reply is proposed, and approved if need be, before any is done."""

    perform: Callable[[], Awaitable[str]]
    question: str = ""
    """If set, the person is asked first."""
    detail: str = ""
    in_person: bool = False
    """Whether only the person's answer to this question approves it, and no flag or earlier answer."""


Function = Callable[..., Awaitable[str | ToolResult | Proposal]]
Warn = Callable[[ToolContext, dict[str, Any]], Awaitable[tuple[str, str] | None]]
Permit = Callable[[ToolContext, dict[str, Any]], Awaitable[None]]


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    function: Function
    model: type[pydantic.BaseModel] | None
    """The pydantic model of the arguments. None for an MCP or LangChain tool, which checks its own."""
    delivers: str | None = None
    """The name of the deliverable that it makes, so that a plan can give its agent such a step."""
    asks: bool = False
    warning: Warn | None = None
    """Returns the question and detail to put to the person before a call, if any."""
    alone: bool = False
    """Whether the tool must never run at the same time as another call of the same reply."""
    changes_files: bool = False
    permit: Permit | None = None
    """For a tool that sends a model's words to the web: returns once a call may be made, or raises a Problem."""

    @property
    def name(self) -> str:
        return self.spec.name

    def check(self, arguments: dict[str, Any]) -> dict[str, Any]:
        """Validate and convert a call's arguments. A null optional one is dropped: models send null to mean omitted."""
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
    *,
    delivers: str | None = None,
    asks: bool = False,
    warning: Warn | None = None,
    alone: bool = False,
    permit: Permit | None = None,
) -> Callable[[Function], Tool]:
    """Decorate a function to make it a Tool, whose description is the function's docstring.

    A tool is async. One that changes files returns a Proposal, and any other its result.
    """

    def declare(function: Function) -> Tool:
        _, *parameters = (signature := inspect.signature(function)).parameters.values()
        plain = declared(function.__name__, function.__doc__ or "", parameters, function)
        changes_files = signature.return_annotation is Proposal
        return replace(
            plain,
            delivers=delivers,
            asks=asks,
            warning=warning,
            alone=alone,
            changes_files=changes_files,
            permit=permit,
        )

    return declare


def declared(name: str, about: str, parameters: list[inspect.Parameter], function: Function) -> Tool:
    """Build a Tool, with a pydantic model and a JSON schema of its parameters.

    The model's fields go by alias, as pydantic keeps names such as `json` and `_id` for itself.
    """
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
    """The first few errors of a validation, on one line."""
    return "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:4])


def schema_of(model: type[pydantic.BaseModel]) -> Schema:
    """The model's JSON schema, shortened, and without the references and nulls that some servers cannot follow."""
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

"""What a tool is: a typed function, whose signature is its schema and whose docstring is its description."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

import pydantic

from teamroom.agents.models.messages import Schema, ToolSpec
from teamroom.agents.run.job import Job
from teamroom.workspace.errors import Problem
from teamroom.workspace.events import Deliverable


@dataclass
class Use:
    """One call of a tool. The tool notes here what the agent learns by it."""

    job: Job
    call: str
    room: int
    """Tokens that the result may take."""
    saw: dict[str, str] = field(default_factory=dict)
    sources: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Proposal:
    """What a tool would do. Every call of a reply is proposed, and approved if need be, before any is done."""

    perform: Callable[[], str]
    question: str = ""
    """If set, the person is asked first."""
    detail: str = ""


Function = Callable[..., Awaitable[str] | Proposal]


@dataclass(frozen=True)
class Tool:
    spec: ToolSpec
    function: Function
    model: type[pydantic.BaseModel]
    delivers: Deliverable | None
    asks: bool

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def changes_files(self) -> bool:
        return not inspect.iscoroutinefunction(self.function)

    def check(self, arguments: dict[str, Any]) -> dict[str, Any]:
        try:
            return dict(self.model.model_validate({k: v for k, v in arguments.items() if v is not None}))
        except pydantic.ValidationError as error:
            takes = ", ".join(self.model.model_fields) or "no arguments"
            raise Problem(f"Bad arguments: {faults(error)}. {self.name} takes {takes}.") from None


def tool(*, delivers: Deliverable | None = None, asks: bool = False) -> Callable[[Function], Tool]:
    """A tool that changes files returns a Proposal. Any other is async, and returns its result."""

    def declare(function: Function) -> Tool:
        _, *parameters = inspect.signature(function).parameters.values()
        fields: dict[str, Any] = {
            p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters
        }
        config = pydantic.ConfigDict(extra="forbid", coerce_numbers_to_str=True)
        model = pydantic.create_model(function.__name__, __config__=config, **fields)
        description = " ".join((function.__doc__ or "").split())
        return Tool(ToolSpec(function.__name__, description, schema_of(model)), function, model, delivers, asks)

    return declare


def faults(error: pydantic.ValidationError) -> str:
    return "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:4])


def schema_of(model: type[pydantic.BaseModel]) -> Schema:
    """A short schema with no references or nulls, which some servers cannot follow."""
    whole = model.model_json_schema()
    definitions = whole.pop("$defs", {})

    def plain(schema: Schema) -> Schema:
        if "$ref" in schema:
            return plain(definitions[schema["$ref"].rpartition("/")[2]])
        if "anyOf" in schema:
            return plain([option for option in schema["anyOf"] if option.get("type") != "null"][-1])
        found = {key: value for key, value in schema.items() if key not in ("title", "default")}
        if "properties" in found:
            found["properties"] = {name: plain(inner) for name, inner in found["properties"].items()}
        if "items" in found:
            found["items"] = plain(found["items"])
        return found

    return plain(whole)

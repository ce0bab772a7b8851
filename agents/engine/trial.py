"""A short live trial of a model: a tool call, a second turn that reads its result, and a reply under a schema."""

import time
from collections.abc import AsyncIterator, Awaitable
from dataclasses import replace
from typing import Literal, NamedTuple

from teamroom.agents.models.client import Model, ToolsRefused
from teamroom.agents.models.messages import ModelError, Reply, Request, Silent, ToolSpec, Turn, record
from teamroom.agents.run import structured
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Call, ToolMode
from teamroom.workspace.text.wording import one_line

CALL = Request(
    "Use your tool.",
    [Turn("user", "Ring the bell twice. Then tell me the number on the ticket that it gives.")],
    [ToolSpec("ring", "Ring the bell.", record(times={"type": "integer"}))],
    must_call=True,
)
TICKET = "417"
SCHEMA = Request(
    'Reply with JSON: {"legs": a number}.',
    [Turn("user", "How many legs has a cat?")],
    schema=record(legs={"type": "integer"}),
)


class Finding(NamedTuple):
    check: str
    state: Literal["ok", "warning", "failed"]
    text: str


class _Impatient(Silent):
    def retrying(self, why: str, failure: ModelError | None = None) -> None:
        if failure:
            raise Problem(f"{failure} Try again, or choose another --model.")


async def findings(model: Model) -> AsyncIterator[Finding]:
    """Raises a Problem if the model does not answer at all."""
    finding, reply = await _tools(model)
    yield finding
    if reply.calls:
        yield await _timed("next turn", _next_turn(model, reply))
    yield await _timed("schema", _schema(model))


async def _timed(name: str, trial: Awaitable[str]) -> Finding:
    """`trial` gives what was wrong with the reply, or ""."""
    began = time.monotonic()
    try:
        fault = await trial
    except (Problem, ToolsRefused) as problem:
        return Finding(name, "failed", str(problem) or "Its server refused the result of a tool.")
    return Finding(name, "warning" if fault else "ok", fault or f"Right, in {time.monotonic() - began:.1f} s.")


async def _tools(model: Model) -> tuple[Finding, Reply]:
    usual = model.profile.tool_mode
    modes: list[ToolMode] = [usual, "schema", "text"]
    for mode in dict.fromkeys(modes):
        model.profile = replace(model.profile, tool_mode=mode)
        try:
            reply = await model.complete(CALL, _Impatient())
        except ToolsRefused:
            usual = "schema"
            continue
        if reply.calls and mode == usual:
            return Finding("tools", "ok", f"It calls them in {mode} mode."), reply
        if reply.calls:
            return Finding("tools", "warning", f"It made no call in {usual} mode. Use --tool-mode {mode}."), reply
    return Finding("tools", "failed", "It made no tool call in any mode. Choose another --model."), Reply()


async def _next_turn(model: Model, first: Reply) -> str:
    calls = tuple(Call(f"c000001{at:02}", call.name, call.arguments) for at, call in enumerate(first.calls))
    results = [Turn("tool", f"It rang, and gave ticket {TICKET}.", call_id=call.id) for call in calls]
    turns = [*CALL.turns, Turn("assistant", first.text, calls, echo=first.echo), *results]
    reply = await model.complete(replace(CALL, turns=turns, must_call=False), _Impatient())
    return "" if TICKET in reply.text else f"It did not report its tool's result. It said: {_said(reply)}"


async def _schema(model: Model) -> str:
    reply = await model.complete(SCHEMA, _Impatient())
    if not isinstance(structured.fields(reply, SCHEMA).get("legs"), int):
        return f"It did not keep to a schema. It said: {_said(reply)}"
    return "" if model.profile.schemas else "Its server takes no schemas, so it is only asked for JSON."


def _said(reply: Reply) -> str:
    return one_line(reply.text or ", ".join(f"{call.name}()" for call in reply.calls) or "nothing", 80)

"""Any typed function as a tool."""

import asyncio
import inspect
import json
import re
from collections.abc import Awaitable, Callable
from typing import Any

import pydantic_core

from teamroom.agents.models import window
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.tool import Tool, declared
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import ToolBegan
from teamroom.workspace.text.wording import one_line

UNKNOWN = "Outcome unknown: teamroom stopped while this call was running. Check before you make it again."


def from_function(function: Callable[..., Any]) -> Tool:
    """Make a Tool of a user's function. A synchronous one runs in a thread, so that calls can run at the same time."""
    inner = getattr(function, "func", function)  # a partial
    name = getattr(inner, "__name__", type(inner).__name__)
    if not re.fullmatch(r"[a-zA-Z0-9_-]{1,64}", name):
        raise Problem(f"{name} cannot be a tool's name. Give a function that is named with a-z, digits and _.")
    try:
        parameters = list(inspect.signature(function, eval_str=True).parameters.values())
    except (TypeError, ValueError, NameError) as error:
        raise Problem(f"{name} cannot be a tool: {error}. Give a function whose types can be found.") from None
    parameters = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))

    def blocking(*ordered: Any, **named: Any) -> Any:
        try:
            return function(*ordered, **named)
        except StopIteration as error:  # a future cannot carry it
            raise RuntimeError("StopIteration") from error

    async def call(**arguments: Any) -> Any:
        ordered = [arguments.pop(each.name) for each in parameters if each.kind == each.POSITIONAL_ONLY]
        result = function(*ordered, **arguments) if is_async else asyncio.to_thread(blocking, *ordered, **arguments)
        while inspect.isawaitable(result):
            result = await result
        return result

    return declared(name, inspect.getdoc(inner) or "", parameters, wrap_external(name, call))


def wrap_external(name: str, function: Callable[..., Awaitable[Any]]) -> Callable[..., Awaitable[str]]:
    """Wrap outside code as a tool's function: a call never starts twice, and any exception becomes its error."""

    async def call(context: ToolContext, /, **arguments: Any) -> str:
        begin(context)
        context.sources.expose(name)  # there is no telling what outside code reads
        try:
            return window.clip(_as_text(await function(**arguments)), context.budget)
        except Problem:
            raise
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            if is_cancellation(error):
                raise
            raise Problem(f"{name} raised {type(error).__name__}: {one_line(str(error), 500)}") from None

    return call


def begin(context: ToolContext) -> None:
    """Journal that the call is starting, or raise a Problem if it had already started when the engine stopped."""
    if context.call in context.calls.begun:
        raise Problem(UNKNOWN)
    context.agent.emit(ToolBegan(call=context.call))


def is_cancellation(error: BaseException) -> bool:
    """Whether the error cancels this task, and not merely something that outside code was waiting for."""
    task = asyncio.current_task()
    return isinstance(error, asyncio.CancelledError) and bool(task and task.cancelling())


def _as_text(result: object) -> str:
    if isinstance(result, str):
        return result or "(no text)"
    return json.dumps(pydantic_core.to_jsonable_python(result, fallback=str, bytes_mode="base64"), ensure_ascii=False)

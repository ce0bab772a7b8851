"""The three tool modes: how each writes a request, and finds the calls in a reply."""

import json
import re
from typing import Any

from teamroom.agents import prompts
from teamroom.agents.models.messages import Reply, Request, Schema, ToolSpec, Turn, record
from teamroom.agents.models.providers import Endpoint, Provider
from teamroom.agents.models.wire import faults, schemas, template_calls, text_calls
from teamroom.agents.models.wire.json_text import parse_json, unfenced
from teamroom.agents.models.wire.quotations import is_quoted
from teamroom.agents.models.wire.translation import Message
from teamroom.workspace.journal.events import Call, ToolMode

ANSWER = "answer"
ECHOED = ("reasoning_content", "reasoning_details", "reasoning_items", "thinking_blocks", "phase")
Json = dict[str, Any]
_TAG = re.compile(
    r"(?<![`\w])(?:</?\|?tool_calls?\|?>|\[TOOL_CALLS\]|<\|python_tag\|>|<function=|<｜tool▁call|<start_function_call>)"
)
"""How the chat templates of open models mark a call."""


def body(
    request: Request, mode: ToolMode, endpoint: Endpoint, *, grammars: bool = False, takes_schemas: bool = True
) -> Json:
    """The part of a Chat Completions request that carries the conversation and its tools."""
    system, schema = request.system, request.schema
    found: Json = {"grammar": request.grammar} if grammars and request.grammar else {}
    if mode == "text":
        system += "\n" + text_calls.instructions(request.tools)
        found |= {"stop": [text_calls.STOP], "grammar": text_calls.grammar(request) if grammars else None}
    elif request.tools and mode == "native":
        found["tools"] = [
            {"type": "function", "function": _function(tool, endpoint.provider)} for tool in request.tools
        ]
    elif request.tools:
        tools = request.tools if request.must_call else [*request.tools, _answer_tool()]
        system += "\n" + prompts.render("schema_calls", tools="\n".join(map(signature, tools)))
        schema = {"anyOf": [record(tool={"const": tool.name}, arguments=tool.parameters) for tool in tools]}
    if schema and not takes_schemas:
        system += f"\nReply with one JSON object that fits this schema: {json.dumps(schema, ensure_ascii=False)}"
        found["response_format"] = {"type": "json_object"} if endpoint.provider.json_mode else None
    elif schema:
        found["response_format"] = {
            "type": "json_schema",
            "json_schema": {"name": request.schema_name, "schema": schemas.accepted(schema, endpoint.provider)},
        }
    messages: list[Json] = [{"role": "system", "content": system}]
    form = f"{mode} {endpoint.spec}"
    for turn in request.turns:
        if (message := turn.written.get(form)) is None:
            message = turn.written[form] = _message(turn, mode, endpoint)
        previous = messages[-1]
        if endpoint.provider.strict_turns and (previous["role"], message["role"]) == ("tool", "user"):
            messages.append(previous := {"role": "assistant", "content": "Noted."})
        if message["role"] == previous["role"] != "tool" and "tool_calls" not in previous:
            messages[-1] = message | {"content": f"{previous['content']}\n\n{message['content']}"}
        else:
            messages.append(message)
    if messages[-1]["role"] == "assistant":
        messages.append({"role": "user", "content": "Go on."})
    return found | {"messages": messages}


def find_calls(reply: Reply, request: Request, mode: ToolMode) -> None:
    """Move any tool calls that are written in the reply's text into `reply.calls`, or note a broken one as a fault.

    A reply that is nothing but a JSON call is that call. JSON inside prose stays prose, and so does a call that is
    repeated from what the model was given to read.
    """
    if mode == "text":
        text_calls.read(reply, request.tools)
    offered = {tool.name for tool in request.tools}
    if offered and not reply.calls:
        _take_from_text(reply, request, offered, mode)
        if reply.calls and reply.calls[0].name == ANSWER and ANSWER not in offered:
            said = parse_json(reply.calls[0].arguments)
            reply.text, reply.calls = str(said.get("text", "") if isinstance(said, dict) else said or ""), []
    reply.calls = [Call(call.id, template_calls.plain_name(call.name, offered), call.arguments) for call in reply.calls]


def _take_from_text(reply: Reply, request: Request, offered: set[str], mode: ToolMode) -> None:
    text = reply.text
    if calls := _json_calls(text, offered, mode):
        if mode == "schema" or not is_quoted(unfenced(text), request):  # under a schema, an answer has another form
            reply.text, reply.calls = "", calls
        return
    quoted = [is_quoted(each, request) for each in template_calls.marked(text)]
    if quoted and all(quoted):
        return
    if not any(quoted) and (found := template_calls.read(text, request.tools)):
        reply.text, reply.calls = found
    elif not reply.fault and _is_broken_call(text, offered):
        faults.mark_bad_call(reply)


def _json_calls(text: str, offered: set[str], mode: ToolMode) -> list[Call]:
    value = parse_json(_TAG.sub("", text) if _TAG.match(text) else text)
    items = value if isinstance(value, list) else [value]
    calls = [call for call in map(_as_call, items) if call and (mode == "schema" or call.name in offered)]
    return calls if len(calls) == len(items) else []


def _is_broken_call(text: str, offered: set[str]) -> bool:
    """Whether the text looks like a failed call: it has a template's tag before one, or opens like one."""
    name = f"(?:{'|'.join(map(re.escape, offered))})"
    openings = [
        rf"""\{{[^\n]{{0,60}}?\s*["']?(?:name|tool|function)["']?\s*[:=]\s*["']?{name}\b""",  # {"name": "tool", …
        rf"""\{{\s*["']{name}["']\s*:\s*[{{\[]""",  # {"tool": {…
        rf"{name}\s*(?:\{{|\(\s*(?:[{{\[]|\w+\s*=))",  # tool(x=… or tool {…
    ]
    prose = re.sub(r"(?s)```.*?```", "", text)  # a code block may show a tag
    tagged = _TAG.match(prose) or any(
        re.match(rf"\s*(?:[\[{{]|(?:call:)?{name}\b)", rest) for rest in _TAG.split(prose)[1:]
    )
    return bool(
        tagged or text.startswith("```tool_code") or re.match(rf"[\s\[]*(?:{'|'.join(openings)})", unfenced(text))
    )


def _as_call(value: Any) -> Call | None:
    if not isinstance(value, dict) or not isinstance(name := value.get("tool") or value.get("name"), str):
        return None
    arguments = value.get("arguments", value.get("parameters", {}))
    return Call("", name, arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False))


def _function(tool: ToolSpec, provider: Provider) -> Json:
    parameters = schemas.accepted(tool.parameters, provider)
    return vars(tool) | {"parameters": schemas.nullable(parameters) if provider.checks_calls else parameters}


def _answer_tool() -> ToolSpec:
    return ToolSpec(ANSWER, "Give your final answer.", record(text={"type": "string"}))


def signature(tool: ToolSpec) -> str:
    properties: Schema = tool.parameters.get("properties", {})
    return f"{tool.name}({', '.join(properties)}): {tool.description}"


def _sendable(call: Call) -> str:
    """The call's arguments, or "{}" if they are not a JSON object. Servers refuse a history with one broken call."""
    arguments = call.arguments
    return arguments if arguments.startswith("{") and _is_json(arguments) else "{}"


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _message(turn: Turn, mode: ToolMode, endpoint: Endpoint) -> Message:
    message = {"native": _native, "schema": _plain, "text": text_calls.message}[mode](turn)
    if mode == "native" and turn.role == "assistant":
        _echo(message, turn, endpoint)
    return Message(message)


def _native(turn: Turn) -> Json:
    message: Json = {"role": turn.role, "content": turn.text}
    if turn.role == "tool":
        message["tool_call_id"] = turn.call_id
    elif turn.calls:
        message["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": _sendable(call)}}
            for call in turn.calls
        ]
    elif not turn.text:
        message["content"] = "(nothing)"
    return message


def _echo(message: Json, turn: Turn, endpoint: Endpoint) -> None:
    """Add a turn's reasoning and other provider data to its message. Only the model that wrote them can read them."""
    own, provider = turn.echo if turn.echo.get("model") == endpoint.spec else {}, endpoint.provider
    if provider.needs_reasoning:
        message["reasoning_content"] = ""
    echoed = ECHOED if turn.calls or provider.needs_reasoning else ("phase", "thinking_blocks", "reasoning_details")
    message |= {key: own[key] for key in echoed if key in own}
    for call, extra in zip(
        message.get("tool_calls", []), own.get("extra_content") or [provider.call_extra], strict=False
    ):
        if extra:
            call["extra_content"] = extra


def _plain(turn: Turn) -> Json:
    if turn.role == "tool":
        return {"role": "user", "content": f"Result: {turn.text}"}
    calls = [f'{{"tool": {json.dumps(call.name)}, "arguments": {_sendable(call)}}}' for call in turn.calls]
    return {"role": turn.role, "content": "\n".join(calls) or turn.text or "(nothing)"}

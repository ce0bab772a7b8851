"""AutoGPT's turn as JSON: writing the conversation in it, and reading a reply."""

import json
from dataclasses import replace

from teamroom.agents.models.messages import Reply, Request, Schema, ToolSpec, Turn, record
from teamroom.agents.models.wire import tool_modes
from teamroom.agents.models.wire.json_text import parse_json, repaired_json
from teamroom.workspace.journal.events import Call

THOUGHTS = ("text", "reasoning", "plan", "criticism", "speak")
FINISH = ToolSpec("finish", "End with your answer, once every goal is met.", record(response={"type": "string"}))
FORM = 'Reply with one JSON object only: {"thoughts": {…}, "command": {"name": …, "args": {…}}}.'


def listing(tools: list[ToolSpec]) -> str:
    return "\n".join(map(tool_modes.signature, [*tools, FINISH]))


def as_json(request: Request, longest_thought: int | None) -> Request:
    """The request with a JSON schema in place of its tools, and its earlier turns rewritten in that form."""
    tools = request.tools if request.must_call else [*request.tools, FINISH]
    text: Schema = {"type": "string", "maxLength": longest_thought} if longest_thought else {"type": "string"}
    command = {"anyOf": [record(name={"const": tool.name}, args=tool.parameters) for tool in tools]}
    schema = record(thoughts=record(**dict.fromkeys(THOUGHTS, text)), command=command)
    return replace(request, turns=[_written(turn) for turn in request.turns], tools=[], schema=schema)


def read(reply: Reply) -> None:
    """Turn the reply's JSON, in place, into a tool call with `speak` as its text, an answer, or else a fault."""
    found = repaired_json(reply.text)
    if isinstance(found, list):
        found = next((each for each in found if isinstance(each, dict) and "command" in each), None)
    if reply.calls:
        return
    if not isinstance(found, dict) or "}" not in reply.text.rpartition('":')[2]:  # it broke off
        reply.fault = f"That was not JSON, or not all of it. {FORM}"
        return
    thoughts = found["thoughts"] if isinstance(found.get("thoughts"), dict) else {}
    command = found.get("command", thoughts.get("command"))  # a lost brace puts it among the thoughts
    if not isinstance(command, dict) or not isinstance(name := command.get("name"), str) or not name:
        reply.fault = f"That has no command with a name. {FORM}"
        return
    arguments = command.get("args", command.get("arguments")) or {}
    reply.thoughts = {key: text for key in THOUGHTS if (text := _prose(thoughts.get(key)))}
    if name == FINISH.name:
        reply.text = _prose(arguments.get("response") if isinstance(arguments, dict) else arguments)
    else:
        written = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
        reply.text, reply.calls = reply.thoughts.get("speak", ""), [Call("", name, written)]


def _prose(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(map(str, value))
    return "" if value is None else str(value).strip()


def _written(turn: Turn) -> Turn:
    if turn.role == "tool":
        return Turn("user", f"The command returned: {turn.text}")
    if turn.role == "user":
        return turn
    commands = [{"name": call.name, "args": parse_json(call.arguments) or {}} for call in turn.calls]
    if not (commands or turn.thoughts):
        return turn
    command = commands[0] if commands else {"name": FINISH.name, "args": {"response": turn.text}}
    thoughts = {"thoughts": turn.thoughts} if turn.thoughts else {}
    return Turn("assistant", json.dumps(thoughts | {"command": command}, ensure_ascii=False))

"""Tool calls as plain text: Thought, Action, Action Input, Observation, Final Answer."""

import json
import re
from typing import Any

from teamroom.agents import prompts
from teamroom.agents.models.messages import Reply, Request, ToolSpec, Turn
from teamroom.agents.models.wire.json_text import repaired_json, unfenced
from teamroom.workspace.journal.events import Call

STOP = "\nObservation:"
FORM = 'Write "Action:" and "Action Input:", or else "Final Answer:". The Observation is not yours to write.'
_LABEL = re.compile(
    r"^[ \t>#*_]*(thought|action input|action|observation|final answer)[ \d*_]*[:：](?:[*_]{2})?"
    r"|(?<=[.!?。] )(?-i:(Action|Final Answer)):",
    re.IGNORECASE | re.MULTILINE,
)


def instructions(tools: list[ToolSpec]) -> str:
    """The part of the system prompt that explains the format and lists the tools."""
    lines = []
    for tool in tools:
        names = list(tool.parameters.get("properties", {}))
        takes = f"the {names[0]}" if len(names) == 1 else json.dumps(dict.fromkeys(names, "…"), ensure_ascii=False)
        lines.append(f"{tool.name}: {tool.description} Input: {takes}")
    return prompts.render("text_calls", tools="\n".join(lines) or "none")


def grammar(request: Request) -> str:
    """The reply's format as a GBNF grammar, with which llama.cpp makes a small model follow it."""
    names = " | ".join(json.dumps(tool.name) for tool in request.tools)
    action = [rf'"Action: " ({names}) "\nAction Input: " [^\n]+'] if names else []
    answer = [] if request.must_call else [r'"Final Answer: " [^\x00]+']
    return rf'root ::= "Thought: " [^\n]{{1,200}} "\n" ({" | ".join(action + answer)})'


def message(turn: Turn) -> dict[str, Any]:
    """A turn as a chat message in this format."""
    if turn.role != "assistant":
        return {"role": "user", "content": f"Observation: {turn.text}" if turn.role == "tool" else turn.text}
    lines = [f"Thought: {thought}" for thought in turn.thoughts.values()]
    lines += [f"Action: {call.name}\nAction Input: {call.arguments}" for call in turn.calls]
    lines += [f"Final Answer: {turn.text}"] if turn.text else []
    return {"role": "assistant", "content": "\n".join(lines) or "(nothing)"}


def read(reply: Reply, tools: list[ToolSpec]) -> None:
    """Parse the reply's text, in place, into its thought and its first action or answer.

    What follows an action, or a made-up observation, is discarded.
    """
    text = unfenced(reply.text)
    labels = _labels(text)
    if reply.calls or not labels:
        return
    kinds = [(label[1] or label[2]).lower() for label in labels]
    parts = [text[label.end() : end].strip() for label, end in zip(labels, _ends(labels, text), strict=True)]
    first = next((at for at, kind in enumerate(kinds) if kind in ("action", "observation", "final answer")), None)
    before = [text[: labels[0].start()].strip(), *parts[:first]]
    reply.text, reply.thoughts = "", {"thought": thought} if (thought := " ".join(filter(None, before))) else {}
    if first is None or kinds[first] == "observation":
        reply.fault = FORM
    elif kinds[first] == "final answer":
        again = (
            label.start()
            for label, kind in zip(labels[first:], kinds[first:], strict=True)
            if kind in ("thought", "observation")
        )
        reply.text = text[labels[first].end() : next(again, None)].strip()
    else:
        given = "input" in "".join(kinds[first + 1 : first + 2])
        rest = text[labels[first + 1].end() :].strip() if given else ""
        reply.calls = [_call(parts[first], _whole_object(rest) or (parts[first + 1] if given else ""), tools)]
        if reply.calls[0].name.lower() == "final answer":
            reply.text, reply.calls = parts[first + 1] if given else "", []


def _labels(text: str) -> list[re.Match[str]]:
    """Find the format's labels. One in mid-line counts only before any input or answer. "Action: None" is skipped."""
    found: list[re.Match[str]] = []
    for label in _LABEL.finditer(text):
        inside = label[2] and found and (found[-1][1] or "").lower() != "thought"
        idle = label[0].lower().strip(" *:_") == "action" and re.match(r"(?i)\s*(?:none|n/a)\b", text[label.end() :])
        if not (inside or idle):
            found.append(label)
    return found


def _ends(labels: list[re.Match[str]], text: str) -> list[int]:
    return [*(label.start() for label in labels[1:]), len(text)]


def _whole_object(text: str) -> str:
    """The JSON object that the text starts with, if any. It is taken whole, as it may hold the format's labels."""
    try:
        return text[: json.JSONDecoder(strict=False).raw_decode(text)[1]] if text.startswith("{") else ""
    except (ValueError, RecursionError):
        return ""


def _call(action: str, given: str, tools: list[ToolSpec]) -> Call:
    """An action and its input as a Call. An input that is not a JSON object is the tool's first argument.

    The input may also be given in brackets after the tool's name.
    """
    name = action.strip("`*\"'[] \n")
    if inline := re.fullmatch(r"(?s)([\w-]+)\s*[(\[](.*)[)\]]", action.strip("`* \n")):
        name, given = inline[1], given or inline[2]
    given = unfenced(given).strip("`")
    arguments = repaired_json(given) if given.startswith("{") else None
    if not isinstance(arguments, dict):
        first = [key for tool in tools if tool.name == name for key in tool.parameters.get("properties", {})][:1]
        arguments = dict.fromkeys(first, re.sub(r"(?s)^([\"'])(.*)\1$", r"\2", given))
    return Call("", name, json.dumps(arguments, ensure_ascii=False))

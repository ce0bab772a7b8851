"""The baseline for everyday goals: a plain loop with teamroom's own tools, and the person's files in its prompt.

Each reply is held to a schema. With native tool calls the built-in model mostly describes calls, and makes none.
"""

import asyncio
import json
from pathlib import Path

import httpx2

from benchmarks.goals.model import Served
from benchmarks.public import attempts, bare
from teamroom.agents.models.messages import ToolSpec, record
from teamroom.agents.models.wire.tool_modes import signature
from teamroom.agents.tools import builtin
from teamroom.agents.tools.tool import Proposal
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Chart
from tests.support.tools import tool_context

NAMES = """read_document write_document edit_document move_document delete_document query_table chart_text chart_table
generate_bar_chart"""
TOOLS = {name: builtin.by_name()[name] for name in NAMES.split()}
SPECS = [*(tool.spec for tool in TOOLS.values()), ToolSpec("reply", "Answer.", record(text={"type": "string"}))]
SCHEMA = {"anyOf": [record(tool={"const": spec.name}, arguments=spec.parameters) for spec in SPECS]}
SYSTEM = "\n".join(
    [
        "You are a helpful assistant who works in a person's folder. Do what they ask, one tool at a time, then reply.",
        'Each turn is JSON: {"tool": NAME, "arguments": {...}}. The tools:',
        *map(signature, SPECS),
    ]
)
MOST_CALLS = 6


def attempt(goal: str, files: dict[str, str], folder: Path, model: Served) -> dict:
    attempts.fill(folder, files)
    return asyncio.run(_loop(goal, files, folder, model)) | {"changed": attempts.changes(folder, files)}


async def _loop(goal: str, files: dict[str, str], folder: Path, model: Served) -> dict:
    shown = [f"{name}:\n```\n{text.strip()}\n```" for name, text in files.items()]
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": "\n\n".join([*shown, goal])}]
    totals, answer = {"calls": 0, "prompt": 0, "output": 0}, None
    async with tool_context(folder) as context:
        while answer is None and totals["calls"] < MOST_CALLS:
            reply = _ask(messages, model)
            totals["calls"] += 1
            totals["prompt"] += reply["usage"]["prompt_tokens"]
            totals["output"] += reply["usage"]["completion_tokens"]
            text = reply["choices"][0]["message"]["content"]
            if any(each["content"] == text for each in messages):  # it would go round for ever
                break
            result, answer = await _run(context, text)
            messages += [{"role": "assistant", "content": text}, {"role": "user", "content": f"Result: {result}"}]
        charts = [each for each in context.files.journal.select("1") if isinstance(each, Chart)]
    drawn = [[{"label": bar.label, "value": bar.value} for bar in chart.data] for chart in charts[-1:]]
    return {"status": "limit" if answer is None else "done", "answer": answer or "", "charts": drawn} | totals


def _ask(messages: list[dict], model: Served) -> dict:
    shape = {"type": "json_schema", "json_schema": {"name": "turn", "schema": SCHEMA}}
    body = {"model": model.name, "messages": messages, "response_format": shape, "max_tokens": bare.LONGEST // 2}
    headers = {"Authorization": f"Bearer {model.key or 'none'}"}
    url = f"{model.url}/chat/completions"
    return httpx2.post(url, json=body | {"temperature": 0}, headers=headers, timeout=None).json()


async def _run(context, text: str) -> tuple[str, str | None]:
    """The result of the call in this text, and the answer if it is the reply."""
    try:
        name, arguments = (call := json.loads(text))["tool"], call["arguments"]
        if name == "reply":
            return "", arguments["text"]
        result = await TOOLS[name].function(context, **TOOLS[name].check(arguments))
        result = await result.perform() if isinstance(result, Proposal) else result
        return getattr(result, "text", result), None
    except (Problem, KeyError, ValueError) as error:
        return f"Error: {error}", None

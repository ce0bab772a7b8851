"""The baseline for everyday goals: a plain tool loop, with teamroom's own tools and the person's files in its prompt."""

import asyncio
import json
from pathlib import Path

import httpx2

from benchmarks.goals.model import Served
from benchmarks.public import attempts, bare
from teamroom.agents.tools import builtin
from teamroom.agents.tools.tool import Proposal
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Chart
from tests.support.tools import tool_context

NAMES = """read_document write_document edit_document move_document delete_document query_table chart_text chart_table
generate_bar_chart"""
TOOLS = {name: builtin.by_name()[name] for name in NAMES.split()}
SYSTEM = "You are a helpful assistant who works in a person's folder. Use the tools to do what they ask, then answer."
MOST_CALLS = 8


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
            messages.append(message := reply["choices"][0]["message"])
            if not message.get("tool_calls"):
                answer = message["content"].strip()
            for call in message.get("tool_calls") or ():
                result = await _run(context, call["function"]["name"], call["function"]["arguments"])
                messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
        charts = [each for each in context.files.journal.select("1") if isinstance(each, Chart)]
    drawn = [[{"label": bar.label, "value": bar.value} for bar in chart.data] for chart in charts[-1:]]
    return {"status": "limit" if answer is None else "done", "answer": answer or "", "charts": drawn} | totals


def _ask(messages: list[dict], model: Served) -> dict:
    tools = [{"type": "function", "function": vars(tool.spec)} for tool in TOOLS.values()]
    body = {"model": model.name, "messages": messages, "tools": tools, "max_tokens": bare.LONGEST}
    headers = {"Authorization": f"Bearer {model.key or 'none'}"}
    return httpx2.post(f"{model.url}/chat/completions", json=body, headers=headers, timeout=None).json()


async def _run(context, name: str, arguments: str) -> str:
    try:
        result = await TOOLS[name].function(context, **TOOLS[name].check(json.loads(arguments)))
        result = await result.perform() if isinstance(result, Proposal) else result
        return getattr(result, "text", result)
    except (Problem, KeyError, ValueError) as error:
        return f"Error: {error}"

"""The baseline for everyday goals: a plain loop with teamroom's own tools, and the person's files in its prompt.

It has what was found to help a 3B model: worked examples, a few words of thought before the calls, a flat schema that
can name only real files, edits that give the whole text, and an end as soon as something has been made.
"""

import asyncio
import json
import re
import tomllib
from functools import partial
from pathlib import Path

import httpx2

from benchmarks.goals.model import Served
from benchmarks.public import attempts, bare
from teamroom.agents.models.messages import Schema, record
from teamroom.agents.tools import builtin
from teamroom.agents.tools.tool import Proposal
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Chart, FileChanged
from tests.support.tools import tool_context

PROMPT = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
MOST_CALLS = 4


def attempt(goal: str, files: dict[str, str], folder: Path, model: Served) -> dict:
    attempts.fill(folder, files)
    return asyncio.run(_loop(goal, files, folder, model)) | {"changed": attempts.changes(folder, files)}


async def _loop(goal: str, files: dict[str, str], folder: Path, model: Served) -> dict:
    messages = [{"role": "system", "content": PROMPT["system"]}]
    for asked, said in PROMPT["examples"].items():
        messages += [{"role": "user", "content": asked}, {"role": "assistant", "content": said}]
    shown = [f"{name}:\n```\n{text.strip()}\n```" for name, text in files.items()] or ["There are no files."]
    messages.append({"role": "user", "content": "\n".join([*shown, f"Request: {goal}"])})
    totals, answer, outcome = {"calls": 0, "prompt": 0, "output": 0}, None, ""
    async with tool_context(folder) as context:
        context.agent.emit = partial(_emit, context)
        while answer is None and totals["calls"] < MOST_CALLS:
            reply = _ask(messages, _schema(list(files), only_reply=outcome == "computed"), model)
            usage, text = reply["usage"], reply["choices"][0]["message"]["content"]
            totals["calls"] += 1
            totals["prompt"] += usage["prompt_tokens"] - usage.get("prompt_tokens_details", {}).get("cached_tokens", 0)
            totals["output"] += usage["completion_tokens"]
            result, outcome = await _run(context, folder, text)
            answer = result if outcome == "done" else None
            if any(each["content"] == text for each in messages):  # it would go round for ever
                break
            messages += [{"role": "assistant", "content": text}, {"role": "user", "content": f"Result: {result}"}]
        charts = [each for each in context.files.journal.select("1") if isinstance(each, Chart)]
    drawn = [[{"label": bar.label, "value": bar.value} for bar in chart.data] for chart in charts[-1:]]
    return {"status": "limit" if answer is None else "done", "answer": answer or "", "charts": drawn} | totals


def _emit(context, event):
    """Journal an event, and note a call's write as the engine would. A move needs that to finish."""
    event = context.files.journal.append(event)
    if isinstance(event, FileChanged) and event.call:
        context.calls.writes[event.call] = event
    return event


def _schema(names: list[str], *, only_reply: bool) -> Schema:
    """The form of a turn. With a query's result in hand it can only reply, or it would make the query again."""
    text, tables = {"type": "string"}, [name for name in names if name.endswith(".csv")]
    tools = {"reply": {"text": text}, "write_document": {"file_name": text, "content": text}}
    if names:
        tools["edit_document"] = {"file_name": {"enum": names}, "new": text}
        tools["move_document"] = {"file_name": {"enum": names}, "to": text}
        tools["delete_document"] = {"file_name": {"enum": names}}
    if tables:
        tools["query_table"] = {"file_name": {"enum": tables}, "sql": text}
        tools["chart_table"] = {"file_name": {"enum": tables}, "label_column": text, "value_column": text}
    tools = {"reply": tools["reply"]} if only_reply else tools
    call = {"anyOf": [record(tool={"const": name}, **arguments) for name, arguments in tools.items()]}
    calls = {"type": "array", "items": call, "minItems": 1, "maxItems": 4}
    return record(wants=text | {"maxLength": 120}, found=text | {"maxLength": 160}, calls=calls)


def _ask(messages: list[dict], schema: Schema, model: Served) -> dict:
    shape = {"type": "json_schema", "json_schema": {"name": "turn", "schema": schema}}
    body = {"model": model.name, "messages": messages, "response_format": shape, "max_tokens": bare.LONGEST // 2}
    headers = {"Authorization": f"Bearer {model.key or 'none'}"}
    url = f"{model.url}/chat/completions"
    return httpx2.post(url, json=body | {"temperature": 0}, headers=headers, timeout=None).json()


async def _run(context, folder: Path, text: str) -> tuple[str, str]:
    """What the calls in this text gave, and how they ended: "done", "computed" or "failed"."""
    results = []
    try:
        for arguments in json.loads(text)["calls"]:
            if (name := arguments.pop("tool")) == "reply":
                results.append(arguments["text"])
                continue
            if name == "edit_document":
                arguments["old"] = (folder / arguments["file_name"]).read_text(encoding="utf-8")
            if name == "query_table":  # it often names the table after its file
                arguments["sql"] = re.sub(r"""(?i)\bFROM\s+["']?[\w./-]+["']?""", "FROM data", arguments["sql"])
            tool, context.call = builtin.by_name()[name], f"c{len(context.calls.writes)}"
            result = await tool.function(context, **tool.check(arguments))
            result = await result.perform() if isinstance(result, Proposal) else result
            results.append(getattr(result, "text", result))
            if name == "query_table":
                return "\n".join(results), "computed"
    except (Problem, OSError, ValueError) as error:
        return "\n".join([*results, f"Error: {error}"]), "failed"
    return "\n".join(results), "done"

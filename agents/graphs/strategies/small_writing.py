"""The moves whose text a small model writes in a call of its own, as line breaks and length suffer in a tool call."""

import asyncio
import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher, get_close_matches
from itertools import count, starmap
from pathlib import PurePath
from typing import Any

from teamroom.agents import prompts
from teamroom.agents.graphs.checks import deliverables, word_limit
from teamroom.agents.graphs.planning import planner, plans
from teamroom.agents.graphs.strategies import small_calls, small_moves
from teamroom.agents.graphs.strategies.small_calls import BUDGET
from teamroom.agents.graphs.strategies.small_moves import REPLY
from teamroom.agents.models import window
from teamroom.agents.models.messages import Reply, Request, Turn, record, tokens
from teamroom.agents.models.wire.json_text import unfenced
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_of, journal_reply
from teamroom.workspace.citations import plain
from teamroom.workspace.documents import workers
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text import file_names


async def _reply(job: Job) -> None:
    """Get the job's answer, from the model unless code can tell what there is to say."""
    log, found = job.log, small_moves.results(job)
    if job.gathers and log.evidence.sources:
        journal_reply(job, Reply(" ".join(f"[{id}]" for id in log.evidence.sources)))
    elif refused := small_moves.refusal(job):
        job.finish(False, "\n".join(filter(None, [deliverables.summary(job), refused])))
    elif small_moves.has_nothing_to_add(job):
        journal_reply(job, Reply())
    else:
        if job.contract.needs == "search" and not (found or job.step):
            job.warn("With nothing to search, this is from the model's memory. Give documents with --sources.")
        await small_calls.write_out(job, reply_request(job), None)


def reply_request(job: Job, from_passages: str = "grounded") -> Request:
    """The request for the job's answer. `from_passages` names its instruction where the person's sources are shown."""
    log, limit = job.log, job.seat and job.seat.word_limit
    is_by_chance = "search_sources" in log.evidence.tools and not job.sources.given  # they may be on another topic
    grounded = ("chanced" if is_by_chance else from_passages) if small_moves.has_passages(job) else ""
    instruction = "finding" if job.deliverable == "finding" and not job.source else grounded
    instruction = "computed" if small_moves.has_computed(job) and instruction != "finding" else instruction
    instruction = instruction or ("drawn" if small_moves.results(job) else "")
    again = log.retries.refused if log.retries.complaint and log.retries.set_back > log.chat.steered else ""
    request = small_calls.request(
        job, "" if job.seat else small_calls.instruction(job, "again" if again else instruction), again
    )
    return replace(request, enough=word_limit.overruns(limit) if limit else None)


async def _write(job: Job, file_name: str | None = None) -> None:
    """Have the model write a file as plain text, and journal that as a `write_document` call."""
    if not (file_name := file_name or await _new_name(job)):
        return
    draft = deliverables.text_of(job, file_name) if small_moves.is_own(job, file_name) else None
    is_grounded = bool(job.state.retrievals) and job.contract.needs == "search" and not job.contract.creative
    kind = "rewrite" if draft else "for_chart" if job.contract.chart else "from_sources" if is_grounded else "write"
    instruction = small_calls.instruction(job, kind, file_name=file_name)
    others = [name for name in deliverables.written(job) if name != file_name and small_moves.is_own(job, name)]
    shown = {name: deliverables.text_of(job, name) or "" for name in others}
    request = small_calls.request(job, instruction, draft and f"<file>\n{plain.bare(draft).strip()}\n</file>", shown)
    request = replace(
        request, grammar=r'root ::= "<file>\n" [^\x00]*', enough=lambda text: "</file>" in text, file_name=file_name
    )

    def as_call(text: str) -> ev.Call:
        content = unfenced(text.partition("</file>")[0].split("<file>", 1)[-1]) + "\n"
        return call_of("write_document", file_name=file_name, content=content)

    await small_calls.write_out(job, request, as_call)


async def _new_name(job: Job) -> str | None:
    """Ask the model to name a new file. A name that is taken gets a number, so nothing is overwritten."""
    kinds = "md|txt" if job.contract.creative else "md|txt|csv|json|html|py"
    name = {"type": "string", "pattern": f"^[a-z0-9_-]{{1,30}}[.]({kinds})$"}
    if (chosen := await small_calls.ask(job, small_calls.instruction(job, "name"), record(file_name=name))) is None:
        return None
    wanted = PurePath(next(iter(file_names.candidates(str(chosen.get("file_name")))), "text.md").rpartition("/")[2])
    names = (str(wanted.with_stem(f"{wanted.stem}-{number}") if number > 1 else wanted) for number in count(1))
    return next(name for name in names if not job.folder.has(name))


async def _edit(job: Job, file_name: str = "") -> None:
    """Have the model name the lines that may change, and then retype a short file, or that stretch of a long one."""
    old = deliverables.text_of(job, file_name) or ""
    lines = old.removesuffix("\n").split("\n")
    line = {"enum": [each for each in dict.fromkeys(map(str.strip, lines)) if each]}
    is_long = tokens(old) > BUDGET // 2
    least = 0 if is_long else 1  # where it may name none, it nearly always does
    schema = record(lines={"type": "array", "items": line, "minItems": least, "maxItems": len(lines)})
    if (
        chosen := await small_calls.ask(job, small_calls.instruction(job, "lines", file_name=file_name), schema)
    ) is None:
        return
    named = [each for each in lines if isinstance(chosen.get("lines"), list) and each.strip() in chosen["lines"]]
    places = [lines.index(each) for each in named] or [len(lines) - 1]
    start, end = (max(min(places) - 2, 0), max(places) + 3) if is_long else (0, len(lines))
    part = "\n".join(lines[start:end])
    fence = small_moves.fence(part)
    request = small_calls.request(
        job, small_calls.instruction(job, "edit", file_name=file_name), files={file_name: part}
    )
    grammar = rf'root ::= "Here is the updated file:\n\n{fence}" [a-z]* "\n" [^\n\x00] [^\x00]*'

    def as_call(text: str) -> ev.Call:
        typed = text.partition(fence)[2].partition("\n")[2].partition(fence)[0].strip("\n").splitlines()
        new = [*lines[:start], *merged(lines[start:end], typed, named), *lines[end:]]
        return call_of("edit_document", file_name=file_name, old=old, new="\n".join(new) + "\n" * old.endswith("\n"))

    request = replace(
        request, grammar=grammar, temperature=small_calls.temperature(job), enough=lambda text: text.count(fence) > 1
    )
    await small_calls.write_out(job, request, as_call)


def merged(old: list[str], new: list[str], named: list[str]) -> list[str]:
    """The new lines, with each old one put back that was dropped though it was not named."""
    fresh, result = [line for line in new if line not in old], list[str]()
    for _, first, last, new_first, new_last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        gone = [line for line in old[first:last] if line not in (*new, *named) and not get_close_matches(line, fresh)]
        result += gone + new[new_first:new_last]
    return result


async def _compute(job: Job) -> None:
    """Have the model write a program, and journal that as a `run_python` call."""
    request = small_calls.request(job, small_calls.instruction(job, "code"))
    table = [name for name in job.log.calls.seen if name.lower().endswith(".csv")]
    rows = f"rows = list(csv.DictReader(open({table[0]!r}, encoding='utf-8-sig')))\n" if len(table) == 1 else ""
    opening = json.dumps(f"```python\nimport csv\n{rows}", ensure_ascii=False)  # left to itself, it trips on the header
    request = replace(request, grammar=f'root ::= {opening} [^`]+ "```"', temperature=0.2)
    await small_calls.write_out(job, request, lambda text: call_of("run_python", code=unfenced(text)))


async def _query(job: Job, file_name: str = "") -> None:
    """Have the model write a SELECT, and journal that as a `query_table` call."""
    about = ""
    with suppress(Problem):  # the call will meet it too, and report it
        name, content = job.sources.find(file_name, large=True)
        about = await asyncio.to_thread(workers.call, "tables.query.describe", content, name)
    sql, fault = small_moves.failed_query(job)
    again = f"Not this one, which failed:\n{sql}\n{fault}" if sql else ""
    request = small_calls.request(
        job, small_calls.instruction(job, "query", about=window.clip(about, BUDGET), again=again)
    )
    turns = [*starmap(Turn, prompts.query_examples()), *request.turns]
    grammar = r'root ::= "```sql\nSELECT " [^`]+ "```"'
    request = replace(request, turns=turns, grammar=grammar, temperature=0.8 if sql else 0)
    path = PurePath(file_name)
    names = "|".join(map(re.escape, (file_name, path.name, path.stem)))
    by_file_name = re.compile(rf"""(?i)\b(FROM|JOIN)\s+(["']?)(?:{names})\2(?![\w.])""")  # as it nearly always does

    def as_call(text: str) -> ev.Call:
        return call_of("query_table", file_name=file_name, sql=by_file_name.sub(r"\1 data", unfenced(text)))

    await small_calls.write_out(job, request, as_call)


async def _plan(job: Job) -> None:
    """Make a plan from the contract, with its steps one after another. The model is asked only who is to do them."""
    parts = {f"{kind} {at}": (kind, name) for at, (kind, name) in enumerate(small_moves.parts(job), 1)}
    able = {key: plans.suited(job, kind, job.task) or plans.members(job) for key, (kind, _) in parts.items()}
    in_doubt = {key: {"enum": names} for key, names in able.items() if len(names) > 1}
    chosen = (
        await small_calls.ask(
            job, small_calls.instruction(job, "owners", members=planner.roster(job)), record(**in_doubt)
        )
        if in_doubt
        else {}
    )
    task = "\n".join([job.task, *(steer.text for steer in job.steers()), job.retries.complaint]).strip()
    steps: list[dict[str, object]] = []
    for key, (kind, name) in parts.items():
        if chosen is None or (kind == "file" and not (name := name or await _new_name(job))):
            return
        owner, after = chosen[key] if chosen.get(key) in able[key] else able[key][0], [step["id"] for step in steps]
        fields = {"id": str(len(steps) + 1), "task": task, "deliverable": kind, "owner": owner, "after": after}
        steps.append(fields | {"file_name": name if kind == "file" else None, "spread": small_moves.spread(job)})
    journal_reply(job, Reply(calls=[call_of(planner.MAKE_PLAN, steps=steps)]))


WRITTEN_OUT: dict[str, Callable[..., Any]] = {
    REPLY.name: _reply,
    "write_document": _write,
    "edit_document": _edit,
    "run_python": _compute,
    "query_table": _query,
    planner.MAKE_PLAN: _plan,
}

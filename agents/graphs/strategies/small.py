"""The strategy for a small model: each decision is a small structured choice, and long text is written plain.

It runs the same loop and calls the same tools as a capable model. The contract tells which tools apply, and where only
one does and its arguments are known, no call is spent on choosing it.
"""

import asyncio
import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher, get_close_matches
from itertools import count, starmap
from pathlib import PurePath
from typing import Any

from teamroom.agents import prompts
from teamroom.agents.graphs import briefing
from teamroom.agents.graphs.checks import citing, deliverables, word_limit
from teamroom.agents.graphs.planning import planner, plans
from teamroom.agents.graphs.strategies import small_contract, small_moves, small_verdicts
from teamroom.agents.graphs.strategies.base import Strategy
from teamroom.agents.graphs.strategies.small_moves import END, REPLY
from teamroom.agents.graphs.strategies.verdicts import Ask
from teamroom.agents.models import window
from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import Reply, Request, Schema, ToolSpec, Turn, record, tokens
from teamroom.agents.models.wire import tool_modes
from teamroom.agents.models.wire.json_text import unfenced
from teamroom.agents.run import attachments, structured
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_model, call_of, journal_reply, with_instructions
from teamroom.agents.teams.roster import Agent
from teamroom.workspace.citations import checking, figures, marking
from teamroom.workspace.citations.checking import Question
from teamroom.workspace.citations.lengths import Range
from teamroom.workspace.documents import workers
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text import file_names
from teamroom.workspace.text.wording import shorten

BUDGET = 600
"""The token budget for a search's results. It is small, as a CPU reads some 20 tokens a second."""
LONGEST = 1200
"""The most tokens in a reply, unless a length in the contract needs more."""
GLANCE = 240
"""The characters that are shown of a file, to tell it from others."""
ALIKE = 0.7
TEXT: Schema = {"type": "string"}


class Small(Strategy):
    is_guided = True
    claim_returns = 1
    edits_by_quoting = False
    section_words = 150
    longest_thought = 80

    def budget(self, model: Model, tool: str = "") -> int:
        return model.window // 3 if tool in ("read_document", "read_skill") else min(BUDGET, model.window // 3)

    async def think(self, job: Job, model: Model, tools: list[ToolSpec], compose: Callable[[], Request]) -> None:
        for steer in job.unheard():
            job.deliver(steer)
        if model.profile.tool_mode == "text":  # its server holds it to no schema
            filtered = await self.tool_filter(job)
            await call_model(job, lambda: filtered(compose()))
            return
        compose()  # only for the briefings that it journals
        await _prepare(job)
        if job.unheard() or not await _look_again(job):
            return
        if calls := small_moves.reads(job, tools):
            journal_reply(job, Reply(calls=calls))
            return
        moves = small_moves.applicable(job, tools)
        name, arguments = moves[0].name, small_moves.settled(moves[0]) if len(moves) == 1 else None
        if arguments is None:
            listing = "\n".join(map(tool_modes.signature, moves))
            schema = {"anyOf": [record(tool={"const": move.name}, arguments=move.parameters) for move in moves]}
            if (chosen := await _ask(job, _instruction(job, "choose", tools=listing), schema)) is None:
                return
            name, arguments = str(chosen.get("tool")), chosen.get("arguments") or {}
        if name not in [move.name for move in moves] or not isinstance(arguments, dict):
            job.emit(ev.Setback(text=tool_modes.UNPARSED))
        elif name in _WRITTEN_OUT:
            await _WRITTEN_OUT[name](job, **{key: arguments[key] for key in arguments.keys() & {"file_name"}})
        else:
            journal_reply(job, Reply("TERMINATE") if name == END.name else Reply(calls=[call_of(name, **arguments)]))

    async def tool_filter(self, job: Job) -> Callable[[Request], Request]:
        await _prepare(job)

        def filtered(request: Request) -> Request:
            moves = small_moves.applicable(job, request.tools, whole=True)
            tools = [move for move in moves if move not in (REPLY, END)]
            return replace(request, tools=tools, must_call=REPLY not in moves, max_tokens=LONGEST)

        return filtered

    def checked(self, job: Job, contract: ev.Contract) -> ev.Contract:
        return small_contract.checked(job, contract)

    def is_to_mend(self, job: Job, claim: ev.Claim) -> bool:
        """Not on its own judge's word alone, as it would give up a right answer."""
        source = job.state.sources.get(claim.source or "")
        return not source or bool(figures.lacking(checking.words_of(claim.text), checking.in_full(source)))

    def cited(self, job: Job, text: str) -> str:
        return _cited(job, text)

    async def judge(self, questions: list[Question], model: Model, ask: Ask) -> list[ev.Judged]:
        return [await small_verdicts.judge(questions[0], lambda request: ask(self.for_fields(request)))]

    def for_fields(self, request: Request) -> Request:
        return replace(request, temperature=0, max_tokens=LONGEST // 2)

    def for_review(self, job: Job, request: Request) -> Request:
        """Hold the review to the contract's own instructions.

        A plain answer is reviewed at the end of the prompt that made it, which the server has cached.
        """
        instructions, log = job.contract.instructions, job.log
        unmet = {"type": "array", "items": {"enum": instructions}, "maxItems": len(instructions)}
        if log.chat.reply and log.chat.reply.text and not (log.evidence.files or log.plan.steps):
            before, instruction = (
                _reply_request(job),
                _instruction(job, "review", instructions="\n- ".join(instructions)),
            )
            turns = [*before.turns, Turn("assistant", log.chat.reply.text), Turn("user", instruction)]
            request = with_instructions(job, replace(request, system=before.system, turns=turns))
        return self.for_fields(replace(request, schema=record(unmet=unmet)))


async def _prepare(job: Job) -> None:
    """Wait for the contract, and check the network if the job may search."""
    if (await job.current_contract()).needs == "search" or job.seat or job.deliverable == "finding":
        await job.run.web.check_network()


async def _look_again(job: Job) -> bool:
    """Show the model the files that it guessed at, and correct the contract. False means that it must think again."""
    if not (names := small_contract.in_doubt(job)):
        return True
    contract, actions = job.contract, small_contract.ACTIONS
    starts = {name: shorten((deliverables.text_of(job, name) or "").strip(), GLANCE) for name in sorted(names)}
    schema = record(file_name={"enum": names}, action={"enum": actions})
    chosen = await _ask(job, _instruction(job, "which", actions=", ".join(actions)), schema, starts)
    if chosen is None or job.contract is not contract:
        return False
    name = str(chosen["file_name"]) if chosen.get("file_name") in names else names[0]
    return await small_contract.settle(job, name, chosen.get("action"))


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
        await _write_out(job, _reply_request(job), None)


def _reply_request(job: Job) -> Request:
    log, limit = job.log, job.seat and job.seat.word_limit
    is_by_chance = "search_sources" in log.evidence.tools and not job.sources.given  # they may be on another topic
    grounded = ("chanced" if is_by_chance else "grounded") if log.evidence.sources else ""
    instruction = "finding" if job.deliverable == "finding" and not job.source else grounded
    instruction = "computed" if small_moves.has_computed(job) and instruction != "finding" else instruction
    instruction = instruction or ("drawn" if small_moves.results(job) else "")
    again = log.retries.refused if log.retries.complaint and log.retries.set_back > log.chat.steered else ""
    request = _request(job, "" if job.seat else _instruction(job, "again" if again else instruction), again)
    return replace(request, enough=word_limit.overruns(limit) if limit else None)


async def _write(job: Job, file_name: str | None = None) -> None:
    """Have the model write a file as plain text, and journal that as a `write_document` call."""
    if not (file_name := file_name or await _new_name(job)):
        return
    draft = deliverables.text_of(job, file_name) if small_moves.is_own(job, file_name) else None
    is_grounded = citing.is_researched(job.run) and job.contract.needs == "search"
    kind = "rewrite" if draft else "for_chart" if job.contract.chart else "from_sources" if is_grounded else "write"
    instruction = _instruction(job, kind, file_name=file_name)
    others = [name for name in deliverables.written(job) if name != file_name and small_moves.is_own(job, name)]
    shown = {name: deliverables.text_of(job, name) or "" for name in others}
    request = _request(job, instruction, draft and f"<file>\n{marking.bare(draft).strip()}\n</file>", shown)
    request = replace(request, grammar=r'root ::= "<file>\n" [^\x00]*', enough=lambda text: "</file>" in text)

    def as_call(text: str) -> ev.Call:
        content = unfenced(text.partition("</file>")[0].split("<file>", 1)[-1]) + "\n"
        if content.startswith("```") and content.count("```") == 1:  # it opened a fence, and never closed it
            content = content.partition("\n")[2]
        is_prose = citing.PROSE.fullmatch(PurePath(file_name).name)
        return call_of("write_document", file_name=file_name, content=_cited(job, content) if is_prose else content)

    await _write_out(job, request, as_call)


async def _new_name(job: Job) -> str | None:
    """Ask the model to name a new file. A name that is taken gets a number, so nothing is overwritten."""
    kinds = "md|txt" if job.contract.creative else "md|txt|csv|json|html|py"
    name = {"type": "string", "pattern": f"^[a-z0-9_-]{{1,30}}[.]({kinds})$"}
    if (chosen := await _ask(job, _instruction(job, "name"), record(file_name=name))) is None:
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
    if (chosen := await _ask(job, _instruction(job, "lines", file_name=file_name), schema)) is None:
        return
    named = [each for each in lines if isinstance(chosen.get("lines"), list) and each.strip() in chosen["lines"]]
    places = [lines.index(each) for each in named] or [len(lines) - 1]
    start, end = (max(min(places) - 2, 0), max(places) + 3) if is_long else (0, len(lines))
    part = "\n".join(lines[start:end])
    fence = small_moves.fence(part)
    request = _request(job, _instruction(job, "edit", file_name=file_name), files={file_name: part})
    grammar = rf'root ::= "Here is the updated file:\n\n{fence}" [a-z]* "\n" [^\n\x00] [^\x00]*'

    def as_call(text: str) -> ev.Call:
        typed = text.partition(fence)[2].partition("\n")[2].partition(fence)[0].strip("\n").splitlines()
        new = [*lines[:start], *merged(lines[start:end], typed, named), *lines[end:]]
        return call_of("edit_document", file_name=file_name, old=old, new="\n".join(new) + "\n" * old.endswith("\n"))

    request = replace(
        request, grammar=grammar, temperature=_temperature(job), enough=lambda text: text.count(fence) > 1
    )
    await _write_out(job, request, as_call)


def merged(old: list[str], new: list[str], named: list[str]) -> list[str]:
    """The new lines, with each old one put back that was dropped though it was not named."""
    fresh, result = [line for line in new if line not in old], list[str]()
    for _, first, last, new_first, new_last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        gone = [line for line in old[first:last] if line not in (*new, *named) and not get_close_matches(line, fresh)]
        result += gone + new[new_first:new_last]
    return result


async def _compute(job: Job) -> None:
    """Have the model write a program, and journal that as a `run_python` call."""
    request = _request(job, _instruction(job, "code"))
    table = [name for name in job.log.calls.seen if name.lower().endswith(".csv")]
    rows = f"rows = list(csv.DictReader(open({table[0]!r}, encoding='utf-8-sig')))\n" if len(table) == 1 else ""
    opening = json.dumps(f"```python\nimport csv\n{rows}", ensure_ascii=False)  # left to itself, it trips on the header
    request = replace(request, grammar=f'root ::= {opening} [^`]+ "```"', temperature=0.2)
    await _write_out(job, request, lambda text: call_of("run_python", code=unfenced(text)))


async def _query(job: Job, file_name: str = "") -> None:
    """Have the model write a SELECT, and journal that as a `query_table` call."""
    about = ""
    with suppress(Problem):  # the call will meet it too, and report it
        name, content = job.sources.find(file_name, large=True)
        about = await asyncio.to_thread(workers.call, "tables.query.describe", content, name)
    sql, fault = small_moves.failed_query(job)
    again = f"Not this one, which failed:\n{sql}\n{fault}" if sql else ""
    request = _request(job, _instruction(job, "query", about=window.clip(about, BUDGET), again=again))
    turns = [*starmap(Turn, prompts.query_examples()), *request.turns]
    grammar = r'root ::= "```sql\nSELECT " [^`]+ "```"'
    request = replace(request, turns=turns, grammar=grammar, temperature=0.8 if sql else 0)
    path = PurePath(file_name)
    names = "|".join(map(re.escape, (file_name, path.name, path.stem)))
    by_file_name = re.compile(rf"""(?i)\b(FROM|JOIN)\s+(["']?)(?:{names})\2(?![\w.])""")  # as it nearly always does

    def as_call(text: str) -> ev.Call:
        return call_of("query_table", file_name=file_name, sql=by_file_name.sub(r"\1 data", unfenced(text)))

    await _write_out(job, request, as_call)


async def _plan(job: Job) -> None:
    """Make a plan from the contract, with its steps one after another. The model is asked only who is to do them."""
    parts = {f"{kind} {at}": (kind, name) for at, (kind, name) in enumerate(small_moves.parts(job), 1)}
    able = {key: plans.suited(job, kind, job.task) or plans.members(job) for key, (kind, _) in parts.items()}
    in_doubt = {key: {"enum": names} for key, names in able.items() if len(names) > 1}
    chosen = (
        await _ask(job, _instruction(job, "owners", members=planner.roster(job)), record(**in_doubt))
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


_WRITTEN_OUT: dict[str, Callable[..., Any]] = {
    REPLY.name: _reply,
    "write_document": _write,
    "edit_document": _edit,
    "run_python": _compute,
    "query_table": _query,
    planner.MAKE_PLAN: _plan,
}
"""The moves whose text is asked for in a model call of its own, as line breaks and length suffer inside a tool call."""


async def _ask(
    job: Job, instruction: str, schema: Schema, files: dict[str, str] | None = None
) -> structured.Fields | None:
    """Ask the model for fields under a schema. None means that it must be asked again, as after a steer."""
    request, found = _request(job, instruction, files=files), list[structured.Fields]()
    request = with_instructions(job, replace(request, schema=schema, temperature=_temperature(job)))
    await structured.ask(job, request, "deciding", found.append)
    return found[0] if found and not job.unheard() else None


def _temperature(job: Job) -> float:
    """The sampling temperature: 0, or higher after a failed try so that the next one differs."""
    return 0.7 if job.retries.strikes else 0


async def _write_out(job: Job, request: Request, as_call: Callable[[str], ev.Call] | None) -> None:
    """Ask for plain text, and journal it as the reply, or as the tool call that `as_call` makes of it."""
    heard = set(job.chat.heard)

    def shape(reply: Reply) -> None:
        if job.chat.heard != heard:  # a steer came while the call was held, and is not in this prompt
            reply.text, reply.fault = "", "The person has said more."
        elif as_call:
            reply.text, reply.calls, reply.fault = "", [as_call(reply.text)], ""
        else:
            tool_modes.find_calls(reply, replace(request, tools=[job.run.toolbox[t].spec for t in job.tools]), "native")
            reply.text, reply.fault = _cited(job, reply.text), "" if reply.looped else reply.fault
            if job.seat and job.seat.word_limit and not job.retries.strikes and _was_said(reply.text, job.seat.talk):
                reply.fault = "That has been said. Make a new point of your own."

    await call_model(job, lambda: request, shape)


def _was_said(text: str, talk: Sequence[Turn]) -> bool:
    words = text.split()
    return any(SequenceMatcher(None, words, turn.text.split()[:200], autojunk=False).ratio() > ALIKE for turn in talk)


def _request(job: Job, instruction: str, draft: str | None = None, files: dict[str, str] | None = None) -> Request:
    """Build a short prompt: the material, the request in the person's own words, and then the instruction.

    It adds no more than a bare model would be given.
    """
    log, member, budget = job.log, job.member, job.window // 2
    role = briefing.role(job) if isinstance(member, Agent) else ""
    system = _instruction(job, "system", name=job.name, role=role) if role or job.seat else _instruction(job, "lead")
    steers = [steer for steer in job.state.steers.values() if steer.id in log.chat.heard]
    material = [] if job.seat else briefing.background(job, min(budget // 2, BUDGET * 2))
    material += [text for steer in steers for text in attachments.of(job.run, steer.text, budget // 2)]
    shown = list(dict.fromkeys(small_moves.results(job, files)))
    material += [
        window.clip(text, max(budget - sum(map(tokens, shown[at + 1 :])), 50)) for at, text in enumerate(shown)
    ]
    asked = [] if job.seat else [job.task]
    feedback = [
        *(steer.text for steer in steers),
        log.retries.complaint if log.retries.set_back > log.chat.steered else "",
    ]
    said = (
        [[*material, *asked], [draft], [*feedback, instruction]]
        if draft
        else [[*material, *asked, *feedback, instruction]]
    )
    turns = [Turn("assistant" if at == 1 else "user", "\n\n".join(filter(None, each))) for at, each in enumerate(said)]
    needed = [Range.of(each).aim * 2 for each in job.contract.lengths if each.unit in ("words", "pages")]
    longest = min(max([LONGEST, *needed]), budget)
    return Request(system, [*(job.seat.talk if job.seat else ()), *(t for t in turns if t.text)], max_tokens=longest)


def _instruction(job: Job, key: str, /, **values: str) -> str:
    """Render a prompt from small.toml. It names the language, or the model drifts into that of the prompt."""
    language = job.contract.language
    values["language"] = "" if language in ("", "English") else f"Unless asked otherwise, write in {language}."
    return prompts.render(f"small.{key}", **values) if key else ""


def _cited(job: Job, text: str) -> str:
    """The text with a source's id after each sentence that is drawn from it. The model is not asked to cite."""
    known = job.state.sources
    ids = {id: None for found in job.state.retrievals for id in found if known[id].origin not in job.sources.rejected}
    return marking.attached(text, [known[id] for id in ids]) if citing.is_researched(job.run) else text

"""The contract: a model reads the goal, and each steer, into what the person is owed."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from msgspec.structs import astuple, replace

from teamroom.agents import prompts
from teamroom.agents.models import window
from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import ModelError, Reply, Request, Turn, record
from teamroom.agents.run import fallback, structured
from teamroom.agents.run.activity import Halt
from teamroom.agents.run.job import Job
from teamroom.agents.run.limits import Reservation
from teamroom.agents.run.model_calls import complete
from teamroom.agents.run.run import Run
from teamroom.agents.run.strategy import Strategy
from teamroom.agents.teams.roster import Agent
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text import file_names
from teamroom.workspace.text.wording import one_line, shorten

T = TypeVar("T")
LISTED = 30
_SPELT = {"move": "rename_file", "delete": "delete_file"}
"""These actions as a model sees them, so that it does not take them for what is done to a line."""
_TEXT, _NAME, _FLAG = ({"type": each} for each in ("string", ["string", "null"], "boolean"))
_FILE = record(file_name=_NAME, action={"enum": ["read", "write", "edit", *_SPELT.values(), "keep"]})
_LENGTH = record(
    amount={"type": "integer"},
    # A length in "other" is dropped. Without it, a count of bullets would have to be given as one of lines.
    unit={"enum": ["words", "characters", "pages", "lines", "sentences", "paragraphs", "other"]},
    bound={"enum": ["exactly", "about", "at_least", "at_most", "under"]},
)
_LENGTH["properties"]["file_name"] = _NAME
_SCHEMA = record(
    language=_TEXT,
    files={"type": "array", "items": _FILE},
    chart=_FLAG,
    needs={"enum": ["nothing", "search", "each_source", "calculation"]},
    creative=_FLAG,
    lengths={"type": "array", "items": _LENGTH},
    instructions={"type": "array", "items": _TEXT},
    citations=_FLAG,
)


async def keep(job: Job, strategy_for: Callable[[Model], Strategy]) -> None:
    """Keep the contract up to date for as long as the run lasts, reading the goal and then each delivered steer."""
    while True:
        if _is_held(job.run) or not job.state.contract_is_due:
            await job.sleep()
        else:
            await _read(job, model := await job.model(), strategy_for(model))


def unless_unread(run: Run, halt: Halt) -> Halt:
    """How a run that has done its work ends: as `halt` says, or `incomplete` if what it owes is not known."""
    if not (why := run.contract.why_unread):
        return halt
    what = "the request" if run.contract.made_by == "nobody" else "what you added"
    return Halt("incomplete", f"{halt.text.rstrip()}\n\nThe result was not checked against {what}. {why}")


async def _read(job: Job, model: Model, strategy: Strategy) -> None:
    """Ask the model for a new or amended contract and journal it, or else journal why there is none."""
    run = job.run
    before, delivered = run.state.contract, tuple(id for id in run.state.steers if id in run.state.delivered)
    is_amendment = before is not None and before.made_by != "nobody"
    base = before if is_amendment else _inherited(run)
    taken_in = set(before.steers) - set(before.unread_steers) if before and is_amendment else set()
    new = [run.state.steers[id] for id in delivered if id not in taken_in]
    said = [steer.text for steer in new if not steer.comments]
    if not said and (is_amendment or run.state.goal_comments):  # a comment never changes the contract
        known = before if before and is_amendment else _for_comments(base)
        job.emit(replace(strategy.corrected(job, known), steers=delivered))
        return
    request = _request(job, strategy, base, said, is_amendment=is_amendment)

    def adopt(read: ev.Contract) -> None:
        if run.state.contract is before:  # or else the person has edited it meanwhile
            read = strategy.corrected(job, read)
            job.emit(replace(_carried(read, base) if base and not is_amendment else read, steers=delivered))

    if (why := await _ask(job, model, request, adopt)) and run.state.contract is before:
        kept = before if before and is_amendment else ev.Contract(made_by="nobody")
        what = "The contract stays as it was" if is_amendment else "There is no contract"
        with job.transaction():
            job.emit(replace(kept, steers=delivered, why_unread=why, unread_steers=tuple(steer.id for steer in new)))
            job.emit(ev.Notice(level="warning", text=f"{what}, as the request could not be read. {why}"))


async def _ask(job: Job, model: Model, request: Request, adopt: Callable[[ev.Contract], None]) -> str:
    """Ask for a contract, twice if need be, and pass it to `adopt`. Return why none can be had, or else "".

    After an interruption or a change of model there is neither, and the contract is still due.
    """
    run, unreadable = job.run, list[Reply]()

    def keep(reply: Reply) -> None:
        if (read := _parsed(run, structured.fields(reply, request))) is None:
            unreadable.append(reply)
        else:
            adopt(read)

    for tries, asked in enumerate([request, structured.once_more(request)], 1):
        for_the_work = [] if run.models.pending else [Reservation(0, 0)]  # keep one call for the work itself
        if limit := run.limit_reached(*for_the_work):
            return f"There was no room for the call that reads it. {limit}"
        try:
            await complete(job, model, asked, keep, "reading the request")
        except ModelError as error:
            return "" if fallback.switch(run, job.member, error, model.endpoint.spec) else one_line(str(error))
        if len(unreadable) < tries or (asked is request and _is_held(run)):
            return ""
    return "The model's contract could not be read, twice. Resume the run to try again."


def _is_held(run: Run) -> bool:
    return bool(run.models.failure) or (run.state.paused and not run.single_steps)


def _for_comments(base: ev.Contract | None) -> ev.Contract:
    """The contract of a run that is only to see to comments. The review holds it to those."""
    base = base or ev.Contract()
    kept = [each for each in base.files if each.action == "keep"]
    return ev.Contract(files=kept, language=base.language, creative=base.creative, citations=base.citations)


def _inherited(run: Run) -> ev.Contract | None:
    """The contract of the run that this one follows up, with what was delivered no longer owed."""
    if not (last := next((each for each in reversed(run.earlier) if not each.started.checks), None)):
        return None
    events = run.services.journal.history(last.id)
    known = next((each for each in reversed(events) if isinstance(each, ev.Contract)), ev.Contract())
    made = last.finished.files if last.finished else []
    kept = [*made, *(each.file_name for each in known.files if each.action == "keep")]
    is_done = last.status(None) == "done"
    left = [each for each in known.files if not is_done and each.file_name not in kept and (each.file_name or not made)]
    chart = known.chart and not any(isinstance(each, ev.Chart) for each in events)
    return replace(known, files=[*(ev.Owed(name, "keep") for name in dict.fromkeys(kept)), *left], chart=chart)


def _carried(new: ev.Contract, old: ev.Contract) -> ev.Contract:
    """A follow-up's contract, with an action for each delivered file that the reply gave none.

    The action is `edit` if new instructions are all that is new, and otherwise `keep`.
    """
    delivered = {each.file_name for each in old.files if each.action == "keep"}
    unsaid = [each for each in new.files if each.action is None and each.file_name in delivered]
    is_revised = len(unsaid) == len(new.files) and not set(new.instructions) <= set(old.instructions)
    action = "edit" if is_revised else "keep"
    return replace(new, files=[replace(each, action=action) if each in unsaid else each for each in new.files])


def _request(job: Job, strategy: Strategy, base: ev.Contract | None, said: list[str], *, is_amendment: bool) -> Request:
    """The request that reads a contract. Only its last turn varies, so a server's prefix cache holds the rest."""
    run, standing = job.run, job.member.goals if isinstance(job.member, Agent) else []
    goal = window.clip("\n".join([run.goal, *standing]), job.window // 3, keep_end=True)
    words = "\n".join([goal, *said])
    present = list(dict.fromkeys([*file_names.named(words, run.sources.file_names()), *run.sources.in_workspace()]))
    present = present[:LISTED]
    lines = [f"Their files: {', '.join(present)}"] if present else []
    lines += [f"Their documents to search: {len(run.sources.given)}"] if run.sources.given else []
    lines += [f"Request: {goal}"]
    so_far = [f"Contract so far: {_as_json(base)}"] if base else []
    earlier = [f"Earlier request: {shorten(each.started.goal, 600)}" for each in run.earlier[-1:]]
    lines = [*lines, *so_far] if is_amendment else [*earlier, *so_far, *lines]
    turns = [Turn("user", "\n".join([*lines, *(f"The person now adds: {text}" for text in said)]), pinned=True)]
    drafts = [name for name in present if is_amendment and name in run.state.files and name not in run.sources.own]
    existing = [name for name in present if name not in drafts]
    named = [*file_names.candidates(words), *(each.file_name for each in (base.files if base else ())), *drafts]
    system = "\n".join(map(prompts.render, ["contract", "contract_citations"]))
    request = Request(system, turns, schema=_SCHEMA, schema_name="contract")
    return strategy.for_contract(request, existing, [n for n in dict.fromkeys(named) if n and n not in existing])


def _as_json(contract: ev.Contract) -> str:
    """The contract in the JSON form that a model is to write."""
    fields = msgspec.to_builtins(contract)
    files = [*((name, "read") for name in contract.reads), *map(astuple, contract.files)]
    fields["files"] = [{"file_name": name, "action": _SPELT.get(action, action)} for name, action in files]
    order = ("amount", "unit", "bound", "file_name")
    fields["lengths"] = [{key: each[key] for key in order if each[key]} for each in fields["lengths"]]
    shown = [key for key in _SCHEMA["properties"] if key != "citations" or not contract.citations]
    return json.dumps({key: fields[key] for key in shown}, ensure_ascii=False)


class _File(msgspec.Struct):
    file_name: str | None = None
    action: Any = None


class _Public(msgspec.Struct):
    files: list[_File | str] | None = None
    chart: bool | None = None
    instructions: list[str] | None = None


def _parsed(run: Run, fields: structured.Fields) -> ev.Contract | None:
    """The contract in a reply's fields, or None if `files`, `chart` or `instructions` is malformed or all are absent.

    Any other malformed field is left out.
    """
    if not (said := _converted(fields, _Public)) or said == _Public():
        return None
    instructions = list(dict.fromkeys(filter(None, map(str.strip, said.instructions or []))))
    contract, owed = ev.Contract(chart=bool(said.chart), instructions=instructions), dict[object, ev.Owed]()
    for at, file in enumerate(_File(each) if isinstance(each, str) else each for each in said.files or []):
        name = file.file_name or None
        with suppress(Problem):
            name = name and run.folder.locate(name, follow=file.action not in ("move", "delete"))[0]
        action = next((ours for ours, spelt in _SPELT.items() if spelt == file.action), file.action)
        if action != "read":
            owed[name or at] = _converted({"file_name": name, "action": action}, ev.Owed) or ev.Owed(name)
        elif name and name not in contract.reads:
            contract.reads.append(name)
    for key in ("language", "needs", "creative", "citations"):
        setattr(contract, key, getattr(_converted({key: fields.get(key)}, ev.Contract) or contract, key))
    lengths = (_converted(each, ev.Length) for each in _converted(fields.get("lengths"), list[Any]) or [])
    contract.lengths = [each for each in lengths if each and each.amount > 0]
    return replace(contract, files=list(owed.values()), language=one_line(contract.language, 40))


def _converted(value: object, kind: type[T]) -> T | None:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        return None

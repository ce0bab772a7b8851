"""The contract: a model reads the goal, and each steer, into what the person is owed."""

import json
from contextlib import suppress
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from teamroom.agents import prompts
from teamroom.agents.graphs import strategies
from teamroom.agents.models import window
from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import ModelError, Reply, Request, Schema, Turn, record
from teamroom.agents.run import structured
from teamroom.agents.run.consult import exchange, reservation
from teamroom.agents.run.job import Job
from teamroom.agents.run.run import Run
from teamroom.agents.teams.roster import Agent
from teamroom.workspace import events as ev
from teamroom.workspace import file_names
from teamroom.workspace.errors import Problem
from teamroom.workspace.wording import one_line, shorten

T = TypeVar("T")
FIELDS = ("language", "reads", "files", "chart", "needs", "creative", "lengths", "instructions")
LISTED = 30


async def keep(job: Job) -> None:
    """Read the goal, and then each steer once it is heard, beside the work. It lasts as long as the run."""
    run = job.run
    while True:
        is_held = run.failure or (run.state.paused and not run.single_steps)
        await (job.sleep() if is_held or not run.state.contract_is_due else _read(job))


async def _read(job: Job) -> None:
    run, model = job.run, await job.model()
    before, heard = run.state.contract, tuple(id for id in run.state.steers if id in run.state.delivered)
    is_amendment = before is not None and before.made_by != "nobody"
    base = before if is_amendment else _inherited(run)
    said = [run.state.steers[id].text for id in heard if not (before and is_amendment and id in before.steers)]
    request = _request(run, model, base, said, is_amendment=is_amendment)

    def unread(why: str) -> None:
        if run.state.contract is not before:
            return
        what = "The contract stays as it was" if is_amendment else "Nothing but an answer is checked"
        kept = replace(before, steers=heard) if before and is_amendment else ev.Contract(steers=heard, made_by="nobody")
        with run.host.journal.together():
            job.emit(kept)
            job.emit(ev.Notice(level="warning", text=f"{what}, as the request could not be read: {why}."))

    def adopt(reply: Reply) -> None:
        if (new := _parsed(run, structured.fields(reply, request))) is None:
            unread("the model's reply was no contract")
        elif run.state.contract is before:  # or else the person has edited it meanwhile
            job.emit(replace(_carried(new, base) if base and not is_amendment else new, steers=heard))

    if run.limit_reached(*[reservation(model, request)] * (not run.flights)):  # the work comes first
        unread("the run's limits leave no room for that call")
        return
    try:
        await exchange(job, model, request, adopt, "reading the request")
    except ModelError as error:
        if not job.fall_back(error, model.endpoint.spec):
            unread(one_line(str(error)).rstrip("."))


def _inherited(run: Run) -> ev.Contract | None:
    """That of the run which this one follows up, less what was delivered."""
    if not run.earlier:
        return None
    last = run.earlier[-1]
    events = run.host.journal.history(last.id)
    known = next((each for each in reversed(events) if isinstance(each, ev.Contract)), ev.Contract())
    made = last.finished.files if last.finished else []
    kept = [*made, *(each.file_name for each in known.files if each.action == "keep")]
    is_done = last.status(None) == "done"
    left = [each for each in known.files if not is_done and each.file_name not in kept and (each.file_name or not made)]
    chart = known.chart and not any(isinstance(each, ev.Chart) for each in events)
    return replace(known, files=[*(ev.Owed(name, "keep") for name in dict.fromkeys(kept)), *left], chart=chart)


def _carried(new: ev.Contract, old: ev.Contract) -> ev.Contract:
    """Where a reply gives no action for a delivered file, it is to change only if new instructions are all the news."""
    delivered = {each.file_name for each in old.files if each.action == "keep"}
    unsaid = [each for each in new.files if each.action is None and each.file_name in delivered]
    is_revised = len(unsaid) == len(new.files) and not set(new.instructions) <= set(old.instructions)
    files = [replace(each, action="edit" if is_revised else "keep") if each in unsaid else each for each in new.files]
    return replace(new, files=files)


def _request(run: Run, model: Model, base: ev.Contract | None, said: list[str], *, is_amendment: bool) -> Request:
    """All before the last turn is the same for every goal, so that a server's prefix cache holds it."""
    lead = run.roster.members[run.roster.start]
    standing = lead.goals if isinstance(lead, Agent) else []
    goal = window.clip("\n".join([run.goal, *standing]), model.window // 3, keep_end=True)
    words = "\n".join([goal, *said])
    named = file_names.named(words, run.file_names())
    present = list(dict.fromkeys([*named, *run.folder.names(LISTED)]))[:LISTED]
    so_far = [f"Contract so far: {_as_json(msgspec.to_builtins(base))}"] if base else []
    if is_amendment:
        asked = [_described(present, len(run.shelf.given), goal), *so_far]
    else:
        earlier = [f"Earlier request: {shorten(each.started.goal, 600)}" for each in run.earlier[-1:]]
        asked = [*earlier, *so_far, _described(present, len(run.shelf.given), goal)]
    asked += [f"The person now adds: {text}" for text in said]
    known = [each.file_name for each in base.files if each.file_name] if base else []
    names = list(dict.fromkeys([*file_names.candidates(words), *present, *known]))
    guided = strategies.of(model).is_guided
    turns = [*(_examples() if guided else ()), Turn("user", "\n".join(asked), pinned=True)]
    request = Request(
        prompts.render("contract"), turns, schema=_schema(names if guided else None), schema_name="contract"
    )
    return strategies.of(model).for_fields(request)


def _examples() -> list[Turn]:
    pairs = prompts.contract_examples()
    return [turn for asked, reply in pairs for turn in (Turn("user", asked), Turn("assistant", reply))]


def _described(files: list[str], sources: int, request: str) -> str:
    lines = [f"Their files: {', '.join(files)}"] if files else []
    lines += [f"Their documents to search: {sources}"] if sources else []
    return "\n".join([*lines, f"Request: {request}"])


def _as_json(fields: dict[str, Any]) -> str:
    lengths = [{key: value for key, value in each.items() if value is not None} for each in fields["lengths"]]
    return json.dumps({key: fields[key] for key in FIELDS} | {"lengths": lengths}, ensure_ascii=False)


def _schema(names: list[str] | None) -> Schema:
    """With `names`, a file can have no other."""

    def listed(item: Schema, most: int) -> Schema:
        return {"type": "array", "items": item} | ({} if names is None else {"maxItems": most})

    text: Schema = {"type": "string"}
    name: Schema = {"type": ["string", "null"]} if names is None else {"enum": [*names, None]}
    length = record(
        bound={"enum": ["about", "exactly", "at_least", "at_most", "under"]},
        amount={"type": "integer"},
        unit={"enum": ["words", "characters", "lines", "sentences", "pages"]},
    )
    length["properties"]["file_name"] = name
    return record(
        language=text,
        reads=listed({"enum": names}, 6) if names else listed(text, 0),
        files=listed(record(file_name=name, action={"enum": ["write", "edit", "move", "delete", "keep"]}), 6),
        chart={"type": "boolean"},
        needs={"enum": ["nothing", "search", "each_source", "calculation"]},
        creative={"type": "boolean"},
        lengths=listed(length, 2),
        instructions=listed(text, 6),
    )


def _parsed(run: Run, fields: structured.Fields) -> ev.Contract | None:
    """The three public fields must be sound. Any other that is not is left out."""
    public = {key: fields[key] for key in ("files", "chart", "instructions") if fields.get(key) is not None}
    if isinstance(files := public.get("files"), list):
        public["files"] = [_with_sound_action(each) for each in files]
    if not (public and (contract := _converted(public, ev.Contract))):
        return None
    for key in ("language", "reads", "needs", "creative"):
        if extra := _converted({key: fields.get(key)}, ev.Contract):
            setattr(contract, key, getattr(extra, key))
    lengths = (_converted(each, ev.Length) for each in _converted(fields.get("lengths"), list[Any]) or [])
    contract.lengths = [each for each in lengths if each and each.amount > 0]
    return tidied(run, contract)


def _with_sound_action(file: object) -> object:
    if isinstance(file, dict) and not _converted({"action": file.get("action")}, ev.Owed):
        return file | {"action": None}
    return {"file_name": file} if isinstance(file, str) else file


def _converted(value: object, kind: type[T]) -> T | None:
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        return None


def tidied(run: Run, contract: ev.Contract) -> ev.Contract:
    """With each file once, under its usual name."""

    def usual(name: str | None) -> str | None:
        with suppress(Problem):
            return run.folder.locate(name)[0] if name else None
        return name

    files = {usual(each.file_name) or at: each for at, each in enumerate(contract.files)}
    return replace(
        contract,
        files=[replace(each, file_name=usual(each.file_name)) for each in files.values()],
        reads=list(dict.fromkeys(filter(None, map(usual, contract.reads)))),
        instructions=list(dict.fromkeys(filter(None, map(str.strip, contract.instructions)))),
        language=one_line(contract.language, 40),
    )

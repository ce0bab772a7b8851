"""The contract: a model reads the goal, and each steer, into what the person is owed."""

from collections.abc import Callable

from msgspec.structs import replace

from teamroom.agents import prompts
from teamroom.agents.assignments import contract_fields, intent
from teamroom.agents.models import window
from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import ModelError, Reply, Request, Turn
from teamroom.agents.run import fallback, structured
from teamroom.agents.run.activity import Halt
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import complete
from teamroom.agents.run.run import Run
from teamroom.agents.run.strategy import Strategy
from teamroom.agents.teams.roster import Agent
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text import file_names
from teamroom.workspace.text.wording import one_line, shorten

LISTED = 30


async def keep(job: Job, strategy_for: Callable[[Model], Strategy]) -> None:
    """Keep the contract up to date for as long as the run lasts, reading the goal and then what the person says."""
    state = job.state
    while True:
        if _is_held(job.run) or not state.contract_is_due:
            await job.sleep()
            continue
        model = await job.model()
        if state.contract_is_behind:
            await _read(job, model, strategy_for(model))
        elif typed := next(iter(state.typed.values()), None):
            await _read_typed(job, model, strategy_for(model), typed)


def unless_unread(run: Run, halt: Halt) -> Halt:
    """How a run that has done its work ends: as `halt` says, or `incomplete` if what it owes is not known."""
    if not (why := run.contract.why_unread):
        return halt
    what = "the request" if run.contract.made_by == "nobody" else "what you added"
    return Halt("incomplete", f"{halt.text.rstrip()}\n\nThe result was not checked against {what}. {why}")


async def _read(job: Job, model: Model, strategy: Strategy) -> None:
    """Ask the model for a new or amended contract and journal it, or else journal why there is none."""
    run, before = job.run, job.run.state.contract
    current = before if before and before.made_by != "nobody" else None
    base = current or _inherited(run)
    delivered = tuple(id for id in run.state.steers if id in run.state.delivered or id in run.contract.steers)
    taken_in = set(current.steers) - set(current.unread_steers) if current else set()
    new = [run.state.steers[id] for id in delivered if id not in taken_in]
    said = [steer.text for steer in new if not steer.comments]
    if not said and (current or run.state.goal_comments):  # a comment never changes the contract
        job.emit(replace(strategy.corrected(job, current or _for_comments(base)), steers=delivered))
        return
    request = _request(job, strategy, base, said, is_amendment=current is not None)

    def adopt(fields: structured.Fields) -> bool:
        read = contract_fields.parsed(run, fields)
        if read and run.state.contract is before:  # or else the person has edited it meanwhile
            read = strategy.corrected(job, read)
            job.emit(replace(_carried(read, base) if base and not current else read, steers=delivered))
        return read is not None

    if (why := await _ask(job, model, request, adopt)) and run.state.contract is before:
        _note_unread(job, why, delivered, tuple(steer.id for steer in new))


async def _read_typed(job: Job, model: Model, strategy: Strategy, typed: ev.Steer) -> None:
    """Ask what the person meant by what they typed, and for the contract as a steer would amend it.

    A small model is asked only the first.
    """
    run, before, intent_only = job.run, job.contract, strategy.for_intent(job.run.goal, typed.text)
    steps = [] if intent_only else intent.steps_to_list(job, typed)
    request = intent_only or intent.added_to(_request(job, strategy, before, [typed.text], is_amendment=True), steps)
    not_a_steer = list[ev.Understood]()

    def adopt(fields: structured.Fields) -> bool:
        understood, read = intent.read(run, fields, typed, steps), contract_fields.parsed(run, fields)
        if typed.id not in run.state.typed or run.state.contract is not before:  # the person has been quicker
            return True
        if understood.intent != "steer":
            not_a_steer.append(understood)
        elif intent_only or before.why_unread:  # the contract is read once the steer has been delivered
            run.emit(understood)
        elif read:
            job.emit(replace(strategy.corrected(job, read), steers=(*before.steers, typed.id)))
            run.emit(understood)
        else:
            return False
        return True

    if (why := await _ask(job, model, request, adopt)) and typed.id in run.state.typed:
        with job.transaction():
            run.emit(ev.Understood(steer=typed.id, intent="steer"))
            _note_unread(job, why, (*run.contract.steers, typed.id), (*run.contract.unread_steers, typed.id))
    for understood in not_a_steer:
        await intent.act_or_warn(run, understood)


def _note_unread(job: Job, why: str, steers: ev.Names, unread: ev.Names) -> None:
    """Journal the contract as it was, with the steers that it need not wait for and those to read again later."""
    what = "There is no contract" if job.contract.made_by == "nobody" else "The contract stays as it was"
    with job.transaction():
        job.emit(replace(job.contract, steers=steers, why_unread=why, unread_steers=unread))
        job.emit(ev.Notice(level="warning", text=f"{what}, as the request could not be read. {why}"))


async def _ask(job: Job, model: Model, request: Request, adopt: Callable[[structured.Fields], bool]) -> str:
    """Ask, twice if need be, until `adopt` can use the reply's fields. Return why none can be had, or else "".

    After an interruption or a change of model there is neither, and the contract is still due.
    """
    run, unreadable = job.run, list[Reply]()

    def keep(reply: Reply) -> None:
        if not adopt(structured.fields(reply, request)):
            unreadable.append(reply)

    for tries, asked in enumerate([request, structured.once_more(request)], 1):
        for_the_work = 0 if run.models.pending else 1  # keep one call for the work itself
        if limit := run.limit_reached(spare_calls=for_the_work):
            return f"There was no room for the call that reads it. {limit}"
        try:
            await complete(job, model, asked, keep, "reading the request")
        except ModelError as error:
            return "" if fallback.switch(run, job.member, error, model.endpoint.spec) else one_line(str(error))
        if len(unreadable) < tries or (asked is request and _is_held(run)):
            return ""
    return "The model's contract could not be read, twice. Resume the run to try again."


def _is_held(run: Run) -> bool:
    """Whether no call may be made now, as a model has failed or the run is paused."""
    return bool(run.models.failure) or (run.state.paused and not run.single_steps)


def _for_comments(base: ev.Contract | None) -> ev.Contract:
    """The contract of a run that is only to see to comments. The review holds it to those."""
    base = base or ev.Contract()
    kept = [each for each in base.files if each.action == "keep"]
    return ev.Contract(files=kept, language=base.language, creative=base.creative, citations=base.citations)


def _inherited(run: Run) -> ev.Contract | None:
    """The contract of the run that this one follows up, with what was delivered no longer owed."""
    with_contracts = [each for each in run.earlier if not (each.started.checks or each.started.refresh)]
    if not (last := next(reversed(with_contracts), None)):
        return None
    events = run.services.journal.history(last.id)
    known = next((each for each in reversed(events) if isinstance(each, ev.Contract)), ev.Contract())
    made = last.finished.files if last.finished else []
    kept = [*made, *(each.file_name for each in known.files if each.action == "keep")]
    owed = [] if last.status(None) == "done" else known.files
    left = [each for each in owed if each.file_name not in kept and (each.file_name or not made)]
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
    if run.sources.given:
        lines.append(f"Their documents to search: {len(run.sources.given)}")
    lines.append(f"Request: {goal}")
    so_far = [f"Contract so far: {contract_fields.as_json(base)}"] if base else []
    earlier = [f"Earlier request: {shorten(each.started.goal, 600)}" for each in run.earlier[-1:]]
    lines = [*lines, *so_far] if is_amendment else [*earlier, *so_far, *lines]
    turns = [Turn("user", "\n".join([*lines, *(f"The person now adds: {text}" for text in said)]), pinned=True)]
    drafts = [name for name in present if is_amendment and name in run.state.files and name not in run.sources.own]
    existing = [name for name in present if name not in drafts]  # what this run has made still counts as new
    named = [*file_names.candidates(words), *(each.file_name for each in (base.files if base else ())), *drafts]
    new = [name for name in dict.fromkeys(named) if name and name not in existing]
    system = "\n".join(map(prompts.render, ["contract", "contract_citations"]))
    request = Request(system, turns, schema=contract_fields.SCHEMA, schema_name="contract")
    return strategy.for_contract(request, existing, new)

"""What the person meant by something that they typed during a run: a steer, a question or a new job.

It is asked in the same call that amends the contract. For a steer, so is which steps it touches.
"""

from dataclasses import replace
from typing import get_args

import msgspec

from teamroom.agents import prompts
from teamroom.agents.models.messages import Request, record
from teamroom.agents.run import structured
from teamroom.agents.run.job import Job
from teamroom.agents.run.run import Run
from teamroom.agents.run.state.log import step_above
from teamroom.agents.run.state.steps import is_within
from teamroom.agents.run.teamwork import messages
from teamroom.agents.run.teamwork.addressing import Addressee
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.database import StorageError
from teamroom.workspace.text.wording import one_line

INTENTS: tuple[ev.Intent, ...] = get_args(ev.Intent)
MOST_STEPS = 100
"""With more, none is listed, and a steer bears on all."""


def steps_to_list(job: Job, typed: ev.Steer) -> list[ev.Step]:
    """The addressee's steps, among which the model is to choose. A talk has none, as all in it hear everything."""
    state, roster = job.state, job.run.roster
    to = roster.start if typed.to == ev.EVERYONE else typed.to
    every = [step for step in state.steps.under(None) if step.state != "cancelled"]
    theirs = [step for step in every if roster.holds(to, step.owner) or roster.holds(step.owner, to)]
    steps = [step for step in theirs if not _is_only_handed_down(job, step)]
    has_a_talk = any(log.talk for log in state.logs.values())
    return [] if typed.to_step or has_a_talk or len(steps) > MOST_STEPS else steps


def _is_only_handed_down(job: Job, step: ev.Step) -> bool:
    """Whether a team has passed its own task, unchanged, to this step."""
    above = job.state.steps.get(step_above(step.id) or "")
    return above is not None and above.task == step.task


def added_to(request: Request, steps: list[ev.Step]) -> Request:
    """The request for an amended contract, which now also asks for the intent, and for which of these steps.

    All that is added goes in its last turn, so that a server's prefix cache still holds the rest.
    """
    fields = {"intent": {"enum": list(INTENTS)}, **(request.schema or {})["properties"]}
    lines, (*earlier, last) = [prompts.render("intent")], request.turns
    if steps:
        fields["steps"] = {"type": ["array", "null"], "items": {"type": "string"}}
        lines.append(prompts.render("intent_steps"))
        lines += [f"{step.id} ({step.owner}, {step.state}): {one_line(step.task, 160)}" for step in steps]
    last = replace(last, text="\n".join([*lines, "", last.text]))
    return replace(request, turns=[*earlier, last], schema=record(**fields))


def read(run: Run, fields: structured.Fields, typed: ev.Steer, steps: list[ev.Step]) -> ev.Understood:
    """The intent in a reply's fields, and for a steer, which of the listed steps it spares.

    Whatever is missing or malformed means a steer that spares none. Nor can a steer to one member spare all of theirs.
    """
    intent: ev.Intent = next((each for each in INTENTS if each == fields.get("intent")), "steer")
    listed, ids = fields.get("steps"), [step.id for step in steps]
    named = set(map(str, listed)) if isinstance(listed, list) else None
    if not named and typed.to not in (ev.EVERYONE, run.roster.start):
        named = None
    if intent != "steer" or named is None or not named.issubset(ids):
        return ev.Understood(steer=typed.id, intent=intent)
    innermost = [one for one in named if not any(is_within(other, one) for other in named - {one})]
    spared = [id for id in ids if not any(is_within(id, one) or is_within(one, id) for one in innermost)]
    return ev.Understood(steer=typed.id, intent=intent, spared=tuple(spared))


async def act_on(run: Run, understood: ev.Understood) -> None:
    """Put what was typed as a question, or start it as a new job. It is then no steer."""
    typed = run.state.said[understood.steer]
    if understood.intent == "new_job":
        understood.became = await run.services.start_run(typed)
    before = run.state.understood.get(typed.id)
    with run.services.journal.transaction():
        if understood.intent == "question":
            understood.became = messages.put_question(run, Addressee(typed.to, typed.to_step), typed.text).id
        if not before or before.intent == "steer":
            take_back(run, run.state.said[(before and before.became) or typed.id])
        run.emit(understood)


async def act_or_warn(run: Run, understood: ev.Understood) -> None:
    """As `act_on`, but journal any error. A new job that cannot be started is still kept out of this run."""
    try:
        await act_on(run, understood)
    except StorageError:
        raise
    except Problem as problem:
        typed = run.state.said[understood.steer]
        with run.services.journal.transaction():
            run.emit(ev.Notice(level="error", text=f"“{one_line(typed.text, 80)}” was not started. {problem}"))
            take_back(run, typed)


def take_back(run: Run, steer: ev.Steer) -> None:
    """Undo a steer. If it has been heard, another says to ignore it; if not, the contract goes back to how it was."""
    state = run.state
    if steer.id in state.delivered:
        text = prompts.render("briefing.retraction", text=steer.text)
        is_in_a_result = any(log.result and steer.id in log.chat.delivered for log in state.logs.values())
        retraction = state.new_steer(run.id, text, steer.to, caught=steer.caught and not is_in_a_result)
        run.emit(msgspec.structs.replace(retraction, to_step=steer.to_step))
    elif steer.id in state.steers or steer.id in state.typed:
        run.emit(msgspec.structs.replace(steer, state="withdrawn"))
        if steer.id in run.contract.steers:
            earlier = (each for each in reversed(state.contracts) if steer.id not in each.steers)
            run.emit(msgspec.structs.replace(next(earlier, ev.Contract(made_by="nobody"))))

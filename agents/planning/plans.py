"""A plan's steps: joining a new list to the old one, and what can run or must run again."""

from collections.abc import Iterator
from itertools import count

from msgspec.structs import replace

from teamroom.agents.run.job import Job
from teamroom.agents.run.state.log import Log
from teamroom.agents.run.state.run_state import RunState
from teamroom.workspace.journal.events import Step


def full_id(job: Job, id: str) -> str:
    """A step's id made unique in its run: in a nested plan, it starts with the id of the step that the plan serves."""
    prefix = f"{job.step}." if job.step else ""
    return prefix + (id.strip().removeprefix(prefix).replace(".", "-") or "-")


def with_full_ids(job: Job, step: Step) -> Step:
    return replace(step, id=full_id(job, step.id), after=tuple(full_id(job, id) for id in step.after))


def unused_ids(job: Job) -> Iterator[str]:
    """Ids for new steps: those that no step of this job has had, in this round or an earlier one."""
    ids = (full_id(job, str(number)) for number in count(1))
    return (id for id in ids if id not in job.plan.added_at and id not in job.state.logs)


def joined(state: RunState, old: list[Step], new: list[Step]) -> list[Step]:
    """Merge a new plan into the old one.

    Finished steps stay, unless they have new instructions. Unfinished ones stay only if they are listed again.
    """
    listed = {step.id: step for step in new}
    steps, changed = [], set()
    for step in old:
        again = listed.pop(step.id, None)
        if again and (identity(again) != identity(step) or step.state == "failed"):
            steps.append(replace(again, round=step.round))
            changed.add(step.id)
        elif again or step.state in ("done", "failed", "cancelled"):
            steps.append(replace(step, after=again.after) if again and step.state == "pending" else step)
    return reopened(state, [*steps, *listed.values()], changed | set(listed))


def reopened(state: RunState, steps: list[Step], ids: set[str]) -> list[Step]:
    """The plan with these steps, and all that depend on them, to be done again.

    Cancelled steps stay cancelled, unless one of them is among those named.
    """
    again, called_off = _with_dependents(steps, ids), {step.id for step in steps if step.state == "cancelled"}
    if called_off.isdisjoint(ids):
        again -= called_off
    return [
        replace(step, state="pending", round=_next_round(state, step)) if step.id in again else step for step in steps
    ]


def started(state: RunState, steps: list[Step], ids: set[str]) -> list[Step]:
    """The plan with these steps running. One whose id was used before gets a new round, and so a new result."""
    return [
        replace(step, state="running", round=_next_round(state, step)) if step.id in ids else step for step in steps
    ]


def cancelled(steps: list[Step], id: str) -> list[Step]:
    """The plan with this step, and all that depend on it, cancelled unless they are done."""
    gone = _with_dependents(steps, {id})
    return [replace(step, state="cancelled") if step.id in gone and step.state != "done" else step for step in steps]


def _with_dependents(steps: list[Step], ids: set[str]) -> set[str]:
    found = set(ids)
    while more := {step.id for step in steps if step.id not in found and found.intersection(step.after)}:
        found |= more
    return found


def ready(steps: list[Step]) -> list[Step]:
    """The steps that can start, as all that they come after is done."""
    done = {step.id for step in steps if step.state == "done" or (step.optional and step.state == "failed")}
    return [step for step in steps if step.state == "pending" and done.issuperset(step.after)]


def is_settled(steps: list[Step]) -> bool:
    """No step is running, and none could start."""
    return not ready(steps) and all(step.state != "running" for step in steps)


def unmet(state: RunState, log: Log) -> list[Step]:
    """The steps that are not done. A failed one is left out if a later plan's step of the same kind has succeeded."""
    spare, found = [step for step in log.plan.steps if step.state == "done"], []
    for step in (step for step in log.plan.steps if step.state != "done"):
        failure = state.logs[step.id].result if step.state == "failed" else None
        later = [other for other in spare if failure and log.plan.added_at[other.id] > failure.seq]
        if stand_in := next((other for other in later if other.deliverable == step.deliverable), None):
            spare.remove(stand_in)
        else:
            found.append(step)
    return found


def _next_round(state: RunState, step: Step) -> int:
    """A round in which the step has not been started. One that has only just been started has no log yet."""
    log = state.logs.get(step.id)
    return max(log.round + 1 if log else 1, step.round + 1 if step.state == "running" else step.round)


def identity(step: Step) -> tuple[object, ...]:
    """The fields that must match for two steps to be the same work."""
    return step.task, step.owner, step.deliverable, step.file_name, step.spread

"""Who can own a step, and checking a new plan."""

import difflib
from graphlib import CycleError, TopologicalSorter

from msgspec.structs import replace

from teamroom.agents import deliverables
from teamroom.agents.planning.fan_outs import FAN_OUTS
from teamroom.agents.run.job import Job
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.journal.events import Step


def able(job: Job, deliverable: str) -> list[str]:
    """The team's members that can deliver this."""
    return [name for name in job.team.members if deliverables.named(deliverable).can_be_made_by(job.run.roster, name)]


def suited(job: Job, deliverable: str, task: str) -> list[str]:
    """The able members that best suit a task."""
    return deliverables.named(deliverable).best_owners(job.run.roster, able(job, deliverable), task)


def check_deliverable(step: Step) -> None:
    if step.deliverable not in (names := [kind.name for kind in deliverables.KINDS]):
        raise Problem(f"Step {step.id} cannot deliver a {step.deliverable}. Give one of {', '.join(names)}.")


def checked(job: Job, steps: list[Step]) -> list[Step]:
    """The steps with obvious slips corrected. Any other fault raises a Problem that says how to plan again."""
    ids = [step.id for step in steps]
    known = {*ids, *(step.id for step in job.plan.steps if step.state == "done")}
    if len(set(ids)) < len(ids):
        raise Problem("Two steps have the same id. Give each its own.")
    for step in steps:
        check_deliverable(step)
        if not step.task.strip():
            raise Problem(f"Step {step.id} has no task. Say what its owner is to do.")
        if unknown := [id for id in step.after if id not in known]:
            raise Problem(f"Step {step.id} comes after {unknown[0]}, which is not in the plan.")
    try:
        order = list(TopologicalSorter({step.id: step.after for step in [*job.plan.steps, *steps]}).static_order())
    except CycleError as error:
        raise Problem(f"Steps {', '.join(error.args[1][1:])} wait for each other. Break the circle.") from None
    corrected, writers = {}, dict[str, str]()
    for step in sorted(steps, key=lambda step: order.index(step.id)):
        owner = _owner(job, step)
        spread = None if owner in job.run.roster.programs() else _spread(step)  # the team's own model would write it
        step = replace(step, owner=owner, file_name=_file_name(job, step), spread=spread)
        if name := step.file_name:  # two steps that write one file take turns
            if name in writers and writers[name] not in step.after:
                step = replace(step, after=(*step.after, writers[name]))
            writers[name] = step.id
        corrected[step.id] = step
    return [corrected[id] for id in ids]


def _owner(job: Job, step: Step) -> str:
    """The able member whom the step names, however it is spelt.

    If it names none, code chooses where only one is able, or where the model has been sent back already.
    """
    if step.deliverable == deliverables.REPLY.name and step.owner == job.name:
        return step.owner
    names = {name.casefold(): name for name in job.team.members}
    near = difflib.get_close_matches(step.owner.casefold().strip("@# "), names, n=1, cutoff=0.8)
    capable = able(job, step.deliverable)
    if near and names[near[0]] in capable:
        return names[near[0]]
    if len(capable) == 1 or (capable and job.retries.strikes):
        return capable[0]
    if not capable:
        raise Problem(f"Nobody in {job.name} can deliver a {step.deliverable}, which step {step.id} needs.")
    raise Problem(f"{step.owner} cannot own step {step.id}. {suggest(step.owner, capable)}")


def _spread(step: Step) -> str | None:
    """The step's fan-out, if it has one that applies to its deliverable."""
    if step.spread not in FAN_OUTS or FAN_OUTS[step.spread].deliverable != step.deliverable:
        return None
    if deliverables.named(step.deliverable).is_file and not step.file_name:
        raise Problem(f"Step {step.id} is spread over {step.spread}, so it needs a file_name.")
    return step.spread


def _file_name(job: Job, step: Step) -> str | None:
    is_saved = deliverables.named(step.deliverable).is_file
    return job.run.folder.locate(step.file_name)[0] if step.file_name and is_saved else None

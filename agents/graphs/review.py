"""The person's review of a plan before it runs."""

from msgspec.structs import replace

from teamroom.agents.graphs import plans
from teamroom.agents.run.job import Job
from teamroom.workspace.errors import Problem
from teamroom.workspace.events import EVERYONE, Plan, Steer, Step
from teamroom.workspace.plan_text import write_plan


def is_needed(job: Job, steps: list[Step]) -> bool:
    options = job.run.options
    known = {(step.id, step.task) for step in job.log.steps}
    new = [
        step
        for step in steps
        if (step.id, step.task) not in known and (step.owner, step.deliverable) != (job.name, "reply")
    ]
    return options.review_plan and not options.yes and bool(new)


async def ask(job: Job) -> None:
    assert job.log.plan
    call = f"plan{job.log.plan.seq}"
    if job.run.options.yes or not job.run.options.review_plan:
        job.withdraw_ask(call)
        if not any(ask.call == call and ask.state == "answered" for ask in job.run.state.asks.values()):
            job.emit(Plan(steps=job.log.steps))
            return
    pending = [step for step in job.log.steps if step.state == "pending"]
    answer = await job.ask(
        call, kind="plan", text=f"Run this plan for {job.name}?", detail=write_plan(pending), steps=pending
    )
    begun = [step for step in job.log.steps if step.state != "pending"]
    if answer.verdict != "deny":
        steps = job.log.steps if answer.steps is None or answer.steps == pending else _edited(job, begun, answer.steps)
        job.emit(Plan(steps=steps))
    elif answer.answer:
        with job.run.host.journal.together():
            job.emit(Plan(steps=begun))
            to = job.name if job.step else EVERYONE
            job.run.emit(Steer(id=job.run.state.next_steer_id, text=answer.answer, to=to, state="queued"))
    else:
        job.finish(False, "You declined the plan.")


def _edited(job: Job, begun: list[Step], steps: list[Step]) -> list[Step]:
    steps = [replace(step, state="pending") for step in steps]
    return plans.reopened(job.run.state, [*begun, *steps], {step.id for step in steps})


def check_edit(job: Job, steps: list[Step]) -> list[Step]:
    """The person's steps as they will run, or a Problem that says what to mend."""
    if not steps:
        raise Problem("The plan has no steps. Add one, or decline it.")
    begun = {step.id for step in job.log.steps if step.state != "pending"}
    steps = [
        replace(step, id=plans.full_id(job, step.id), after=tuple(plans.full_id(job, id) for id in step.after))
        for step in steps
    ]
    if taken := [step.id for step in steps if step.id in begun]:
        raise Problem(f"Step {taken[0]} has already begun. Give the new step another number.")
    return plans.checked(job, steps)

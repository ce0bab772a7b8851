"""The person's review of a plan before it runs."""

from msgspec.structs import replace

from teamroom.agents import deliverables
from teamroom.agents.planning import cost, plans, validation
from teamroom.agents.run.job import Job
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.journal.events import EVERYONE, Plan, Step
from teamroom.workspace.journal.plan_text import write_plan


def is_needed(job: Job, steps: list[Step]) -> bool:
    """Whether the person must approve these steps: they review plans, and some of the work is new."""
    known = {(step.id, plans.identity(step)) for step in job.plan.steps}
    work = [step for step in steps if (step.owner, step.deliverable) != (job.name, deliverables.REPLY.name)]
    is_new = any((step.id, plans.identity(step)) not in known for step in work)
    return is_new and job.run.options.review_plan and not job.run.options.yes


def proposal(job: Job, steps: list[Step]) -> Plan:
    """The plan as it awaits approval. Running steps that it drops go on until it is approved."""
    ids = {step.id for step in steps}
    dropped = [step for step in job.plan.steps if step.state == "running" and step.id not in ids]
    return Plan(steps=[*dropped, *steps], made_by="model", approved=False, dropping=tuple(step.id for step in dropped))


async def ask(job: Job) -> None:
    """Put the plan to the person, and then approve it, steer with their objection, or end the job."""
    log, options = job.log, job.run.options
    assert log.plan.latest
    call, dropping = f"plan{log.plan.latest.seq}", log.plan.latest.dropping
    pending = [step for step in log.plan.steps if step.state == "pending"]
    answered = any(ask.call == call and ask.state == "answered" for ask in job.state.asks.values())
    answer = None
    if answered or (options.review_plan and not options.yes):
        stops = f" It stops step {', '.join(dropping)}." if dropping else ""
        text = f"Run this plan for {job.name}?{stops} {cost.warning(job, pending)}".strip()
        answer = await job.ask(call, kind="plan", text=text, detail=write_plan(pending), steps=pending)
    job.withdraw_ask(call)
    if answer is None or answer.verdict != "deny":
        steps = [step for step in log.plan.steps if not (step.id in dropping and step.state == "running")]
        _approve(job, steps, answer.steps if answer and answer.steps != pending else None)
    elif answer.answer:
        with job.transaction():
            job.emit(Plan(steps=[step for step in log.plan.steps if step.state != "pending"]))
            to = job.name if job.step else EVERYONE
            job.run.emit(job.state.new_steer(job.run.id, answer.answer, to))
    else:
        job.end(False, "You declined the plan.")


def _approve(job: Job, steps: list[Step], edited: list[Step] | None) -> None:
    if edited is not None:
        begun = {step.id: step for step in steps if step.state != "pending"}
        fresh = [step for step in edited if step.id not in begun]
        steps = plans.reopened(job.state, [*begun.values(), *fresh], {step.id for step in fresh})
    job.emit(Plan(steps=steps))


def check_edit(job: Job, steps: list[Step]) -> list[Step]:
    """The person's edited steps as they will run. Raises a Problem that says what to correct."""
    if not steps:
        raise Problem("The plan has no steps. Add one, or decline it.")
    begun = {step.id for step in job.plan.steps if step.state != "pending"}
    steps = [
        replace(step, id=plans.full_id(job, step.id), after=tuple(plans.full_id(job, id) for id in step.after))
        for step in steps
    ]
    if taken := [step.id for step in steps if step.id in begun]:
        raise Problem(f"Step {taken[0]} has already begun. Give the new step another number.")
    for step in steps:  # `checked` would pick another owner, which the person may not want
        validation.check_deliverable(step)
        if step.owner.casefold() not in map(str.casefold, able := validation.able(job, step.deliverable)):
            raise Problem(
                f"{step.owner} cannot deliver step {step.id}'s {step.deliverable}. {suggest(step.owner, able)}"
            )
    return validation.checked(job, steps)

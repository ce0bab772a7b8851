"""What the person hears of a plan before it runs: the cost of a large one, and their review if they asked for it."""

from teamroom.agents import deliverables
from teamroom.agents.models import prices
from teamroom.agents.planning import plans, validation
from teamroom.agents.run import fallback
from teamroom.agents.run.job import Job
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.journal.events import EVERYONE, Notice, Plan, Step
from teamroom.workspace.journal.plan_text import write_plan
from teamroom.workspace.text.wording import plural

CALLS_A_STEP, CALLS_A_FAN_OUT = 3, 20
TOKENS_IN, TOKENS_OUT = 4000, 500
"""For a usual call."""
MANY_CALLS, MUCH_MONEY = 40, 1.0


def propose(job: Job, steps: list[Step]) -> None:
    """Journal a model's new plan, as one that awaits approval if the person reviews plans and some of its work is new.

    Running steps that it drops go on until it is approved.
    """
    if _reviews_plans(job) and _has_new_work(job, steps):
        ids = {step.id for step in steps}
        dropped = {step.id: step for step in job.plan.steps if step.state == "running" and step.id not in ids}
        job.emit(Plan(steps=[*dropped.values(), *steps], made_by="model", approved=False, dropping=tuple(dropped)))
        return
    with job.transaction():
        if any(step.id not in job.plan.by_id for step in steps) and (warning := _cost_warning(job, steps)):
            job.emit(Notice(level="warning", text=warning))
        job.emit(Plan(steps=steps, made_by="model"))


async def ask(job: Job) -> None:
    """Put the plan to the person, and then approve it, steer with their objection, or end the job."""
    assert job.plan.latest
    call, dropping = f"plan{job.plan.latest.seq}", job.plan.latest.dropping
    pending = [step for step in job.plan.steps if step.state == "pending"]
    answered = any(ask.call == call and ask.state == "answered" for ask in job.state.asks.values())
    answer = None
    if answered or _reviews_plans(job):
        stops = f" It stops step {', '.join(dropping)}." if dropping else ""
        text = f"Run this plan for {job.name}?{stops} {_cost_warning(job, pending)}".strip()
        answer = await job.ask(call, kind="plan", text=text, detail=write_plan(pending), steps=pending)
    job.withdraw_ask(call)
    if answer is None or answer.verdict != "deny":
        steps = [step for step in job.plan.steps if not (step.id in dropping and step.state == "running")]
        _approve(job, steps, answer.steps if answer and answer.steps != pending else None)
    elif answer.answer:
        with job.transaction():
            job.emit(Plan(steps=[step for step in job.plan.steps if step.state != "pending"]))
            to = job.name if job.step else EVERYONE
            job.run.emit(job.state.new_steer(job.run.id, answer.answer, to))
    else:
        job.end(False, "You declined the plan.")


def _approve(job: Job, steps: list[Step], edited: list[Step] | None) -> None:
    """Journal the plan as approved. Any steps that the person has `edited` replace those that have not begun."""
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
    steps = [plans.with_full_ids(job, step) for step in steps]
    if taken := [step.id for step in steps if step.id in begun]:
        raise Problem(f"Step {taken[0]} has already begun. Give the new step another number.")
    for step in steps:  # `checked` would pick another owner, which the person may not want
        validation.check_deliverable(step)
        if step.owner.casefold() not in map(str.casefold, able := validation.able(job, step.deliverable)):
            raise Problem(
                f"{step.owner} cannot deliver step {step.id}'s {step.deliverable}. {suggest(step.owner, able)}"
            )
    return validation.checked(job, steps)


def _reviews_plans(job: Job) -> bool:
    return job.run.options.review_plan and not job.run.options.yes


def _has_new_work(job: Job, steps: list[Step]) -> bool:
    """Whether any of these steps is not in the plan as it stands. The lead's own reply is no work."""
    known = {(step.id, plans.identity(step)) for step in job.plan.steps}
    work = [step for step in steps if (step.owner, step.deliverable) != (job.name, deliverables.REPLY.name)]
    return any((step.id, plans.identity(step)) not in known for step in work)


def _cost_warning(job: Job, steps: list[Step]) -> str:
    """What the steps that have yet to begin will cost, if that is much, or else ""."""
    new = [step for step in steps if step.state == "pending"]
    calls = sum(CALLS_A_FAN_OUT if step.spread else CALLS_A_STEP for step in new)
    model = fallback.current(job.run, job.member)
    cost = calls * ((model and prices.cost(model.endpoint, TOKENS_IN, TOKENS_OUT)) or 0)
    if calls < MANY_CALLS and cost < MUCH_MONEY:
        return ""
    left = job.run.options.max_calls - job.state.calls
    price = f", and cost about ${cost:,.2f}" if cost else ""
    limit = f" The run has {plural(left, 'call')} left (--max-calls)." if calls > left else ""
    return f"This plan of {plural(len(new), 'step')} will take about {calls} model calls{price}.{limit}"

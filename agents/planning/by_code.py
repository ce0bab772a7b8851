"""The plans that a supervisor makes with no model's help."""

from msgspec.structs import replace

from teamroom.agents.planning import plans, results, steering, validation
from teamroom.agents.run.job import Job
from teamroom.workspace.journal.events import Step


def opening_steps(job: Job) -> list[Step]:
    """Last round's plan, taken up again, or else one step for the only member who suits the job, or else none."""
    if job.plan.steps:
        return plans.reopened(job.state, job.plan.steps, _to_do_again(job))
    deliverable = job.assignment.deliverable
    if not deliverable or len(suited := validation.suited(job, deliverable, job.task)) != 1:
        return []
    id, file_name = plans.full_id(job, "1"), job.assignment.file_name
    step = Step(id=id, task=job.task, owner=suited[0], deliverable=deliverable, file_name=file_name)
    return plans.reopened(job.state, [step], {id})


def reassigned(job: Job) -> list[Step]:
    """The plan with a failed step given to an able member who has not tried it, or no steps if there is none."""
    failed = [step for step in job.plan.steps if step.state == "failed" and step.owner != job.name and not step.spread]
    for step in failed:
        suited = validation.suited(job, step.deliverable, step.task)
        if untried := [name for name in suited if name not in job.log.work.members]:
            steps = [replace(each, owner=untried[0]) if each is step else each for each in job.plan.steps]
            return plans.reopened(job.state, steps, {step.id})
    return []


def _to_do_again(job: Job) -> set[str]:
    """The ids of last round's steps that are unfinished or outdated. If none is, all, unless the model is to decide."""
    again = steering.to_reopen(job) | {step.id for step in job.plan.steps if step.state != "done"}
    model_decides = steering.needs_a_new_plan(job) or (job.step is None and not results.is_one_reply(job))
    return again if again or model_decides else set(job.plan.by_id)

"""A small lead's plan: a step for each thing that is owed, one after another. The model says only who is to do each."""

from teamroom.agents.assignments import feedback
from teamroom.agents.deliverables import lengths
from teamroom.agents.models.messages import record
from teamroom.agents.planning import planner, validation
from teamroom.agents.run import tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.small import lookups, writing
from teamroom.agents.small.prompting import ask, call, render, task_and_steers


def is_needed(job: Job) -> bool:
    """Whether the lead hands the work out. It does the rest with its own tools."""
    return bool(job.plan.steps or not tool_calls.offered(job) or (_is_long(job) and not lookups.is_over_the_pile(job)))


def is_due(job: Job) -> bool:
    """Whether there is no plan yet, or none since the last steer or retry, and tries are left."""
    plan, retries = job.plan, job.retries
    if not plan.steps:
        return retries.strikes < 2 or not retries.feedback
    is_current = job.chat.delivered <= plan.steers and plan.latest and retries.retried_at < plan.latest.seq
    return not is_current and plan.count < 3


def _is_long(job: Job) -> bool:
    """Whether the job owes one new document that is too long for one reply, and is to be written section by section."""
    length, actions = lengths.asked(job), [each.action for each in job.assignment.owed(job).files]
    return bool(length and length.unit == "words" and length.least > 375 and actions in ([None], ["write"]))


async def plan(job: Job, _: str) -> None:
    owed, spread, own = job.assignment.owed(job), "sections" if _is_long(job) else None, job.assignment.deliverable
    finds = own == "finding" or (not job.step and job.contract.needs in ("search", "each_source"))
    names = [each.file_name or next(iter(job.log.work.files), "") for each in owed.files]
    names += dict.fromkeys(each.file_name for each, _ in feedback.open_comments(job) if each.file_name not in names)
    parts = [("finding", "")] if finds and not spread and validation.able(job, "finding") else []
    parts += [(own or "file", name) for name in names] + ([("chart", "")] if owed.chart else [])
    task, steps = f"{task_and_steers(job)}\n{job.retries.feedback}".strip(), []
    for id, (kind, name) in enumerate(parts or [("reply", "")], 1):
        able = validation.suited(job, kind, job.task) or job.team.members
        instruction = render(job, "owner", deliverable=kind, members=planner.describe_members(job))
        said = await ask(job, instruction, record(owner={"enum": able})) if len(able) > 1 else {}
        step = {"id": id, "task": task, "deliverable": kind, "spread": spread, "after": [*range(1, id)]}
        step["file_name"] = name or (await writing.new_name(job) if kind == "file" else None)
        steps.append(step | {"owner": said["owner"] if said.get("owner") in able else able[0]})
    call(job, planner.MAKE_PLAN, steps=steps)

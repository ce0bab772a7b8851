"""A job's running steps, each its own asyncio task, kept in line with its plan."""

import asyncio
from collections.abc import Callable

from msgspec.structs import replace

from teamroom.agents.graphs.planning import plans
from teamroom.agents.run.job import Input, Job
from teamroom.agents.teams.roster import stand_in
from teamroom.workspace.journal.events import Plan, Step


def has_work(job: Job) -> bool:
    return not plans.is_settled(job.plan.steps)


async def advance(job: Job, adapt: Callable[[Job], Job] = lambda child: child) -> None:
    """Start the steps that are ready, and wait until anything changes. `adapt` may amend each step's job."""
    if surplus(job):
        await dismiss_surplus(job)
        return
    if ready := {step.id for step in plans.ready(job.plan.steps)}:
        job.emit(Plan(steps=[replace(step, state="running") if step.id in ready else step for step in job.plan.steps]))
    for step in job.plan.steps:
        if step.state == "running" and (step.id, step.round) not in job.children:
            child = adapt(_child(job, step))
            job.children[step.id, step.round] = child, job.run.spawn(child, _work(job, child))
    await job.sleep()


def reopen(job: Job, ids: set[str]) -> None:
    job.emit(Plan(steps=plans.reopened(job.state, job.plan.steps, ids)))


def surplus(job: Job) -> list[tuple[str, int]]:
    """The keys in `job.children` of steps that the plan has since finished, dropped, cancelled or reopened."""
    running = {(step.id, step.round) for step in job.plan.steps if step.state == "running"}
    return [key for key in job.children if key not in running]


def cancel_surplus(job: Job) -> None:
    """Cancel the surplus steps' tasks at once, without waiting, as the job may be busy with a model call."""
    for key in surplus(job):
        _cancel(job.children[key][1])


async def dismiss_surplus(job: Job) -> None:
    """Cancel the surplus steps' tasks, and wait for them to end."""
    await _dismiss(job, surplus(job))


async def dismiss(job: Job) -> None:
    """Cancel the tasks of all the job's steps, and wait for them to end."""
    await _dismiss(job, list(job.children))


def find(job: Job, step: str | None) -> Job | None:
    """The job that is at work on a step: this one, or one below it."""
    if job.step == step:
        return job if step in job.state.logs and not job.log.outcome else None
    return next(filter(None, (find(child, step) for child, _ in job.children.values())), None)


async def _dismiss(job: Job, keys: list[tuple[str, int]]) -> None:
    if tasks := [job.children.pop(key)[1] for key in keys]:
        for task in tasks:
            _cancel(task)
        await asyncio.wait(tasks)


def _child(job: Job, step: Step) -> Job:
    earlier = [each for each in job.plan.steps if each.id in step.after]
    results = [Input(each, outcome) for each in earlier if (outcome := job.state.logs[each.id].outcome)]
    owner = job.name if step.spread else step.owner  # it draws on the whole team
    path = min((path for path in job.roster.walk(job.name, job.path[:-1]) if path[-1] == owner), key=len)
    member = job.roster.members[owner]
    if owner == job.name and step.deliverable == "reply":  # a plain answer needs no tools
        member = stand_in(member)
    return Job(
        job.run,
        job.perform,
        path,
        member,
        step.task,
        step.id,
        step.deliverable,
        step.file_name,
        (*job.inputs, *results),
        step.round,
        sender=job.sender if owner == job.name else job.name,
        spread=step.spread,
    )


async def _work(job: Job, child: Job) -> None:
    await job.perform(child)
    outcome = child.log.outcome
    steps = [
        replace(step, state="done" if outcome and outcome.ok else "failed")
        if (step.id, step.round, step.state) == (child.step, child.round, "running")
        else step
        for step in job.plan.steps
    ]
    job.emit(Plan(steps=steps, approved=job.plan.approved))


def _cancel(task: asyncio.Task[None]) -> None:
    if not task.cancelling():  # a second cancel would cut its cleaning up short
        task.cancel()

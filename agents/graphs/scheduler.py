"""Running jobs: each in its member's graph, and each step of a plan as an asyncio task that follows the plan."""

import asyncio
import importlib
from collections.abc import Callable

from msgspec.structs import replace

from teamroom.agents import deliverables
from teamroom.agents.assignments.subtask import Subtask, is_self_given
from teamroom.agents.graphs import graph, person
from teamroom.agents.planning import approval, plans
from teamroom.agents.run.job import Input, Job
from teamroom.agents.teams.roster import Agent, Member, agent_like, is_outside
from teamroom.workspace.journal.events import Plan, Step

Adapt = Callable[[Job, Job], Job]
"""Given a job and the job of one of its steps, returns the latter amended, as with an assignment of another kind."""


async def perform(job: Job) -> None:
    """Run a job until it has a result, unless it already has one for this round."""
    log = job.state.logs.get(job.step)
    if log and log.round == job.round and log.result:
        return
    job.begin()
    if obstacle := job.assignment.obstacle():
        job.end(False, obstacle, post=False)
    elif not job.plan.approved:  # whatever its graph, a job does no work while its plan is under review
        await job.current_contract()
        await approval.ask(job)
    elif isinstance(job.member, Agent) and job.member.interrupt == "always" and not is_self_given(job):
        await person.offer_turn(job)
    if job.log.result:
        return
    await job.run.toolbox.open(job.member.tools)
    try:
        async with job.resources:
            await graph.run(await _graph_for(job), job)
    finally:
        await stop(job, list(job.children))
    _close_steps(job)


async def _graph_for(job: Job) -> graph.Graph:
    if is_outside(job.member):
        return await asyncio.to_thread(graph_of, job.member)  # the protocol's libraries take a second to load
    return _load(own) if (own := job.assignment.graph()) else graph_of(job.member)


def graph_of(member: Member) -> graph.Graph:
    if is_outside(member):
        return _load("loops.outside")
    return _load(f"loops.{member.loop}" if isinstance(member, Agent) else f"teams.{member.kind}")


def has_work(job: Job) -> bool:
    return not plans.is_settled(job.plan.steps)


async def advance(job: Job, adapt: Adapt | None = None) -> None:
    """Start the steps that are ready, and wait until anything changes."""
    if keys := obsolete(job):
        await stop(job, keys)
        return
    if ready := {step.id for step in plans.ready(job.plan.steps)}:
        job.emit(Plan(steps=plans.started(job.state, job.plan.steps, ready)))
    spawn_running(job, adapt)
    await job.sleep()


def spawn_running(job: Job, adapt: Adapt | None = None) -> None:
    """Start a task for each running step that has none. After a resume, that is all of them."""
    for step in job.plan.steps:
        if step.state == "running" and (step.id, step.round) not in job.children:
            child = adapt(job, _child(job, step)) if adapt else _child(job, step)
            job.children[step.id, step.round] = child, job.run.spawn(_run_step(job, child))


def reopen(job: Job, ids: set[str]) -> None:
    job.emit(Plan(steps=plans.reopened(job.state, job.plan.steps, ids)))


def obsolete(job: Job) -> list[tuple[str, int]]:
    """The keys in `job.children` of steps that the plan has since finished, dropped, cancelled or reopened."""
    running = {(step.id, step.round) for step in job.plan.steps if step.state == "running"}
    return [key for key in job.children if key not in running]


def cancel(job: Job, keys: list[tuple[str, int]]) -> None:
    """Cancel these steps' tasks, without waiting for them."""
    for _, task in (job.children[key] for key in keys):
        if not task.cancelling():  # a second cancel would cut its cleaning up short
            task.cancel()


async def stop(job: Job, keys: list[tuple[str, int]]) -> None:
    """Cancel these steps' tasks, and wait for them to end."""
    cancel(job, keys)
    if tasks := [job.children.pop(key)[1] for key in keys]:
        await asyncio.wait(tasks)


def find(job: Job, step: str | None) -> Job | None:
    """The job that is at work on a step: this one, or one below it."""
    if job.step == step:
        return job if step in job.state.logs and not job.log.result else None
    return next(filter(None, (find(child, step) for child, _ in job.children.values())), None)


def _close_steps(job: Job) -> None:
    """Once a job has ended, none of its steps is running, or has a question open."""
    if running := {step.id for step in job.plan.steps if step.state == "running"}:
        steps = [replace(step, state="cancelled") if step.id in running else step for step in job.plan.steps]
        job.emit(Plan(steps=steps, approved=job.plan.approved))
    if job.step is None:
        for ask in list(job.state.asks.values()):
            job.withdraw_ask(ask.call)


def _load(module: str) -> graph.Graph:
    """A graph is found by its name, as those that hand out steps import this module."""
    compiled: graph.Graph = importlib.import_module(f"{__package__}.{module}").graph
    return compiled


def _child(job: Job, step: Step) -> Job:
    """The job for a step, with the results of the steps that it comes after."""
    earlier = [each for each in job.plan.steps if each.id in step.after]
    inputs = [Input(each.task, result) for each in earlier if (result := job.state.steps.result_of(each))]
    owner = job.name if step.spread else step.owner  # a fan-out draws on the whole team
    path, member = job.run.roster.path_of(owner, job.path), job.run.roster.members[owner]
    if owner == job.name and step.deliverable == deliverables.REPLY.name and not step.spread:  # it needs no tools
        member = agent_like(member)
    subtask = Subtask(
        task=step.task,
        deliverable=step.deliverable,
        file_name=step.file_name,
        inputs=(*job.assignment.inputs, *inputs),
        fan_out=step.spread,
    )
    return Job(job.run, path, member, subtask, step.id, step.round, job.sender if owner == job.name else job.name)


async def _run_step(job: Job, child: Job) -> None:
    """Run a step's job, and mark the step in the plan, unless it has been cancelled or reopened meanwhile."""
    await perform(child)
    state = "done" if child.log.result and child.log.result.ok else "failed"
    running = (child.step, child.round, "running")
    steps = [replace(s, state=state) if (s.id, s.round, s.state) == running else s for s in job.plan.steps]
    job.emit(Plan(steps=steps, approved=job.plan.approved))

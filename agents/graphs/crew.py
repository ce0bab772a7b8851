"""A supervisor's running steps, each its own task, kept in line with the plan."""

import asyncio
from collections.abc import Awaitable, Callable

from msgspec.structs import replace

from teamroom.agents.graphs import plans
from teamroom.agents.run.job import Input, Job
from teamroom.agents.teams.roster import stand_in
from teamroom.workspace.journal.events import Plan, Step


class Crew:
    def __init__(self, job: Job, perform: Callable[[Job], Awaitable[None]]) -> None:
        self._job = job
        self._perform = perform
        self._tasks: dict[tuple[str, int], asyncio.Task[None]] = {}

    def surplus(self) -> list[tuple[str, int]]:
        """Tasks whose steps the plan has since finished, dropped, cancelled or reopened."""
        running = {(step.id, step.round) for step in self._job.log.steps if step.state == "running"}
        return [key for key in self._tasks if key not in running]

    def stop_surplus(self) -> None:
        """At once, though the supervisor may be busy with a model call."""
        for key in self.surplus():
            _cancel(self._tasks[key])

    async def dismiss(self, keys: list[tuple[str, int]] | None = None) -> None:
        tasks = [self._tasks.pop(key) for key in (list(self._tasks) if keys is None else keys)]
        for task in tasks:
            _cancel(task)
        if tasks:
            await asyncio.wait(tasks)

    def start_ready(self, adapt: Callable[[Job], Job] = lambda child: child) -> None:
        job = self._job
        if ready := {step.id for step in plans.ready(job.log.steps)}:
            job.emit(
                Plan(steps=[replace(step, state="running") if step.id in ready else step for step in job.log.steps])
            )
        for step in job.log.steps:
            if step.state == "running" and (step.id, step.round) not in self._tasks:
                child = adapt(self._child(step))
                self._tasks[step.id, step.round] = job.run.spawn(child, self._work(child))

    def _child(self, step: Step) -> Job:
        job, logs = self._job, self._job.run.state.logs
        results = [
            Input(each, outcome)
            for each in job.log.steps
            if each.id in step.after and (outcome := logs[each.id].outcome)
        ]
        owner = job.name if step.spread else step.owner  # it draws on the whole team
        path = min((path for path in job.run.roster.walk(job.name, job.path[:-1]) if path[-1] == owner), key=len)
        member = job.run.roster.members[owner]
        if owner == job.name and step.deliverable == "reply":  # a plain answer needs no tools
            member = stand_in(member)
        sender = job.sender if owner == job.name else job.name
        return Job(
            job.run,
            path,
            member,
            step.task,
            step.id,
            step.deliverable,
            step.file_name,
            (*job.inputs, *results),
            step.round,
            sender,
            spread=step.spread,
        )

    async def _work(self, child: Job) -> None:
        await self._perform(child)
        log, outcome = self._job.log, child.log.outcome
        steps = [
            replace(step, state="done" if outcome and outcome.ok else "failed")
            if (step.id, step.round, step.state) == (child.step, child.round, "running")
            else step
            for step in log.steps
        ]
        self._job.emit(Plan(steps=steps, approved=log.approved))


def _cancel(task: asyncio.Task[None]) -> None:
    if not task.cancelling():  # a second cancel would cut its cleaning up short
        task.cancel()

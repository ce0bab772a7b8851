"""A run from its start, or its resumption, to its `run_finished`."""

import asyncio
from collections.abc import Awaitable, Callable

from teamroom.agents.assignments import contract
from teamroom.agents.assignments.goal import Goal
from teamroom.agents.claims import file_check, reports
from teamroom.agents.engine import ending
from teamroom.agents.extraction import table_run
from teamroom.agents.graphs import waking
from teamroom.agents.graphs.scheduler import perform
from teamroom.agents.refresh import refreshing
from teamroom.agents.run import editions
from teamroom.agents.run.activity import STOPPED, Halt
from teamroom.agents.run.job import Job
from teamroom.agents.run.run import Run
from teamroom.agents.small.strategy import strategy_for
from teamroom.workspace import errors
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.database import StorageError
from teamroom.workspace.journal.signals import Fault
from teamroom.workspace.sources import evidence


def goal_job(run: Run, *, retry: bool) -> Job:
    """The job for the run's goal.

    One that has ended gets another round with `retry`, for an undelivered steer, or for an unread contract.
    """
    log = run.state.logs.get(None)
    undelivered_steers = run.state.steers.keys() - run.state.delivered
    has_more_to_do = retry or undelivered_steers or run.state.typed or run.state.contract_is_unread
    if log:
        run.round = log.round + 1 if log.result and has_more_to_do else log.round
    start = run.roster.start
    return Job(run, (start,), run.roster.members[start], Goal(task=run.goal), round=run.round)


async def run_to_end(job: Job) -> None:
    """Run the goal's job, with the contract's reader beside it, until the run ends, and journal how it ended."""
    run = job.run
    if key_files := run.services.key_files:
        files = ", ".join(dict.fromkeys(key_files.values()))
        run.emit(ev.Notice(level="info", text=f"Keys found in {files}: {', '.join(key_files)}."))
    run.spawn(waking.keep(run))
    if run.checks:
        run.spawn(_without_a_lead(job, file_check.perform))
    elif order := run.table:
        run.spawn(_without_a_lead(job, lambda job: table_run.perform(job, order)))
    elif run.refresh:
        run.spawn(_without_a_lead(job, refreshing.perform))
    else:
        run.spawn(contract.keep(job, strategy_for))
        run.spawn(_work_on(job))
    halt = await halt_of(run)
    try:
        ending.finish(run, halt)
    except StorageError as error:
        run.signal(Fault(text=str(error)))


async def halt_of(run: Run) -> Halt:
    """Wait until the run ends, for whatever reason, and close it."""
    try:
        halt = await run.ended
    except asyncio.CancelledError:  # the program that hosts the engine is ending
        halt = STOPPED
    except Problem as problem:
        halt = Halt("failed", str(problem))
    except Exception as error:
        halt = Halt("failed", errors.logged(error, run.folder.log))
    await run.close()
    return halt


async def _without_a_lead(job: Job, work: Callable[[Job], Awaitable[None]]) -> None:
    """Do a run's one fixed piece of work, which has no contract."""
    job.run.sources.tell_left_out()
    await work(job)
    await waking.until_questions_are_answered(job.run)
    assert job.log.result
    job.run.end(Halt("done" if job.log.result.ok else "incomplete", job.log.result.text))


async def _work_on(job: Job) -> None:
    job.run.instructions.load()
    job.run.sources.tell_left_out()
    if in_force := job.run.instructions.in_force():
        job.run.emit(ev.Notice(level="info", text=in_force))
    if any(evidence.is_from(source, job.run.sources.rejected) for source in job.state.sources.values()):
        reports.discredit(job.run)
    await editions.withdraw_outdated(job.run)
    await perform(job)
    await waking.until_questions_are_answered(job.run)
    job.run.end(contract.unless_unread(job.run, await ending.conclude(job)))

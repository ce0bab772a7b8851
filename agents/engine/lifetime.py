"""A run from its start, or its resumption, to its `run_finished`."""

import asyncio
from dataclasses import replace

from teamroom.agents.engine import closing
from teamroom.agents.graphs import contract, plans
from teamroom.agents.graphs.perform import perform
from teamroom.agents.run.activity import Halt
from teamroom.agents.run.job import Job
from teamroom.agents.run.log import Evidence
from teamroom.agents.run.run import Run
from teamroom.workspace import errors
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.commands import Fault
from teamroom.workspace.journal.database import StorageError
from teamroom.workspace.sources import evidence
from teamroom.workspace.text.wording import listed, one_line

STOPPED = Halt("stopped", "The run was stopped.")


async def drive(run: Run, *, retry: bool) -> None:
    """With `retry`, a goal that ended incomplete gets another round."""
    log = run.state.logs.get(None)
    again = log and log.outcome and (retry or run.state.steers.keys() - run.state.delivered)
    start = run.roster.start
    run.round = log.round + bool(again) if log else 1
    job = Job(run, (start,), run.roster.members[start], run.goal, round=run.round)
    run.spawn(reader := replace(job), contract.keep(reader))
    run.spawn(job, _pursue(job))
    try:
        halt = await run.ended
    except asyncio.CancelledError:  # the program that hosts the engine is ending
        halt = STOPPED
    except Problem as problem:
        halt = Halt("failed", str(problem))
    except Exception as error:
        halt = Halt("failed", errors.logged(error, run.folder.log))
    await run.wind_down()
    try:
        _finish(run, halt)
    except StorageError as error:
        run.host.signal(Fault(text=str(error)))


async def _pursue(job: Job) -> None:
    job.run.standing.load()
    if in_force := job.run.standing.in_force():
        job.run.emit(ev.Notice(level="info", text=in_force))
    if any(evidence.origin(source) in job.run.rejected for source in job.run.state.sources.values()):
        closing.mark_files(job.run)
    await perform(job)
    job.run.end(await closing.close(job))


def _finish(run: Run, halt: Halt) -> None:
    top = run.state.logs.get(None)
    files = [name for name in (top.evidence.files if top else ()) if run.folder.has(name)]
    text = halt.text if halt.status in ("done", "incomplete") else "\n".join([halt.text, *_progress(run, files)])
    with run.host.journal.transaction():
        for step, log in run.state.logs.items():
            if log.state == "running":
                run.emit(ev.Node(path=log.path, step=step, state="waiting", round=log.round))
        seconds, made = round(run.activity.seconds, 3), _made(top.evidence if top else Evidence(), files)
        run.emit(ev.RunFinished(status=halt.status, answer=text, files=files, seconds=seconds, made=made))


def _made(evidence: Evidence, files: list[str]) -> str:
    removed = [name for name, change in evidence.files.items() if not change.hash]
    charts = list(dict.fromkeys(f"“{one_line(chart.title, 80)}”" for chart in evidence.charts))
    parts = [f"Files written: {listed(files)}." if files else "No files written."]
    parts += [f"Removed: {listed(removed)}."] if removed else []
    return " ".join([*parts, f"Charts drawn: {listed(charts)}." if charts else "No charts drawn."])


def _progress(run: Run, files: list[str]) -> list[str]:
    """What is done and what is left."""
    top = run.state.logs.get(None)
    steps = top.steps if top and not top.talk else []
    done = [one_line(step.task, 80) for step in steps if step.state == "done"]
    left = (
        [one_line(step.task, 80) for step in plans.unmet(run.state, top)] if top and steps else [one_line(run.goal, 80)]
    )
    parts = {"Done": done, "Left": [] if top and top.talk else left or ["the final answer"], "Files": files}
    return [f"{title}: {'; '.join(items)}" for title, items in parts.items() if items]

"""Filling a table from start to end. Only cells that have no current answer are asked for, so it can be run again."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace

from teamroom.agents.extraction import estimates, keeping, pile, reading, reconciling
from teamroom.agents.extraction.workers import Task, Workers
from teamroom.agents.run import tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.tools import approval
from teamroom.agents.tools.result import ToolError
from teamroom.workspace.grid import columns, saving
from teamroom.workspace.grid.grid import Grid, file_name
from teamroom.workspace.journal import events as ev

LARGE = 25
"""With more documents to read than this, a few are tried first, and the person is asked about the rest."""
TRIAL = 3
TOOL = "fill_table"
REST = "-rest"
"""What tells the ask about the rest of a pile from one about replacing a file."""


async def fill(job: Job, order: ev.TableOrder, call: str) -> Grid:
    """Fill the table and save its file. `call` is the id by which its asks and its saving are known after a resume."""
    run = job.run
    run.sources.refuse_if_left_out(name := file_name(run.folder, order.file_name))
    grid = Grid.load(run.services.journal, name)
    with _reserved(job, name), _following(job, grid):
        keeping.follow_a_move(job, grid)
        await keeping.take_in_edits(job, grid, call, TOOL)
        documents = await pile.gather(job, grid, order)
        while True:
            if edits := _edits(job, call):
                order = replace(order, columns=edits[-1], rows=order.rows or grid.table.rows)
            _reshape(job, grid, order, documents.names)
            if order.asks_nothing:
                await _save(job, grid, call)
                return grid
            tasks, key = _tasks(job, grid, order, documents), call + "+" * len(edits)
            workers = Workers(job, grid, len(tasks))
            if len(tasks) > (TRIAL if edits else LARGE) or _earlier_ask(job, key):
                tasks = await _after_a_trial(job, grid, workers, tasks, key)
            if edits == _edits(job, call):
                break
        if tasks:
            allowance = await estimates.most_calls(job, tasks)
            job.emit(replace(grid.table, allowance=allowance))
        await workers.work(tasks)
        await reconciling.reconcile(job, grid)
        await _save(job, grid, call)
    return grid


@contextmanager
def _reserved(job: Job, name: str) -> Iterator[None]:
    """Keep other runs from filling the table meanwhile, as each would reshape it under the other."""
    fillings = job.run.services.fillings
    if others := [run for table, run in fillings if table == name and run != job.run.id]:
        raise ToolError(f"Run {others[0]} is filling {name}. Wait for that, or choose another name.", ev.Outcome.ERROR)
    fillings.append((name, job.run.id))
    try:
        yield
    finally:
        fillings.remove((name, job.run.id))


@contextmanager
def _following(job: Job, grid: Grid) -> Iterator[None]:
    """Keep the grid up to date with the journal, in which the person's corrections arrive too."""
    listeners = job.run.services.journal.listeners
    listeners.append(grid.apply)
    try:
        yield
    finally:
        listeners.remove(grid.apply)


def _reshape(job: Job, grid: Grid, order: ev.TableOrder, sources: list[str]) -> None:
    """Journal the table's columns and documents. A column with any of the person's own values is never dropped."""
    spelt = {column.name.casefold(): column.name for column in grid.columns}  # its cells are kept under that name
    wanted = [replace(each, name=spelt.get(each.name.casefold(), each.name)) for each in order.columns or grid.columns]
    corrected = {cell.column for source in grid.table.sources for cell in grid.cells_of(source) if cell.by_person}
    names = {column.name.casefold() for column in wanted}
    wanted += [each for each in grid.columns if each.name in corrected and each.name.casefold() not in names]
    columns.check(wanted)
    rows = order.rows if order.columns else order.rows or grid.table.rows
    job.emit(ev.Table(file_name=grid.file_name, columns=wanted, sources=sources, rows=rows, saved=grid.table.saved))


def _tasks(job: Job, grid: Grid, order: ev.TableOrder, documents: pile.Pile) -> list[Task]:
    """What is to be asked of each document. One that cannot be read gets cells that say why."""
    tasks, asked = [], [column for column in grid.columns if column.question]
    with job.transaction():
        for name, why in documents.unreadable.items():
            for cell in reading.unreadable(grid, name, asked, why) if asked else ():
                job.emit(cell)
    for name, doc in documents.readable.items():
        older = {cell.column for cell in grid.cells_of(name) if cell.seq < job.state.began} if order.again else set()
        again = [each for each in asked if (name, each.name) in order.again and each.name in older]
        due = grid.to_ask(name, doc.edition)
        if wanted := [each for each in asked if each in due or each in again]:
            tasks.append(Task(doc, wanted, order.hint if again else ""))
    return tasks


async def _after_a_trial(job: Job, grid: Grid, workers: Workers, tasks: list[Task], call: str) -> list[Task]:
    """Fill a few rows, and have the person approve the rest by what those cost. Return the tasks that are left."""
    if ask := _earlier_ask(job, call):
        question, detail = ask.text, ask.detail
    else:
        before, trial, tasks = estimates.spent(job), tasks[:TRIAL], tasks[TRIAL:]
        await workers.work(trial)
        question, detail = await estimates.of_the_rest(job, trial, tasks, before), estimates.preview(grid, trial)
        if job.run.options.yes:
            job.emit(ev.Notice(level="info", text=question))
    context = tool_calls.context_of(job, call)
    await approval.seek(context, TOOL, question, detail, is_overwrite=True, part=REST, table=grid.file_name)
    return tasks


def _edits(job: Job, call: str) -> list[tuple[ev.Column, ...]]:
    """The columns that the person has given after each trial. Each further trial's ask has a "+" more in its key."""
    return [ask.columns for ask in job.state.asks.values() if ask.columns and ask.call.replace("+", "") == call + REST]


def _earlier_ask(job: Job, call: str) -> ev.Ask | None:
    return next((ask for ask in job.state.asks.values() if ask.call == call + REST), None)


async def _save(job: Job, grid: Grid, call: str) -> None:
    """Save the file, with whatever the person has corrected up to that moment."""
    files = job.run.files
    while True:
        await keeping.take_in_edits(job, grid, call, TOOL)
        before = files.peek(grid.file_name), grid.changes
        content = await asyncio.to_thread(saving.content, grid)
        if before == (files.peek(grid.file_name), grid.changes):
            break
    if call in job.log.calls.writes and content == before[0]:  # it was saved just before the engine died
        job.emit(replace(grid.table, is_complete=True))
    else:
        saving.write(grid, files, content, job.name, job.emit, call)

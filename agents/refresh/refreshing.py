"""A run that only refreshes: tables first, then what is computed from them, and last the documents.

Each stage asks the workspace's status what is still out of date, so a resumed run goes on where it was.
"""

import asyncio
from typing import TypeVar

from teamroom.agents.refresh import documents, note, tables
from teamroom.agents.refresh.computing import Computer
from teamroom.agents.run.job import Job
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.status import status as statuses
from teamroom.workspace.status.documents import Document
from teamroom.workspace.status.records import Item, Records
from teamroom.workspace.status.results import Chart, Result
from teamroom.workspace.status.status import Status
from teamroom.workspace.status.tables import Table

T = TypeVar("T", bound=Item)


async def perform(job: Job) -> None:
    run, order = job.run, job.run.refresh
    assert order
    job.begin()
    run.instructions.load()
    with Journal(run.folder) as journal:
        await run.sources.take_inventory(Records(journal).folders(order.sources).edition)
        seen, faults = journal.last_seq(), list[str]()

        async def due(kind: type[T]) -> tuple[Status, list[T]]:
            status = await asyncio.to_thread(statuses.of, journal, order.sources if order.are_sources_given else None)
            own = [each for each in status.items if isinstance(each, kind) and _is_ordered(order, each)]
            faults.extend(f"{each.name} is left alone: {note.obstacle(each)}" for each in own if each.obstacles)
            return status, [each for each in own if not each.obstacles]

        for table in (await due(Table))[1]:
            faults += await tables.fill(job, table) if order.needs_model or not table.needs_model else []
        status, saved = await due(Result)
        computer = Computer(job, status.records)
        for result in saved:
            faults += await computer.save_again(result)
        status, charts = await due(Chart)
        for chart in charts:
            faults += await computer.redraw(chart)
        for document in (await due(Document))[1]:
            faults += await documents.bring_up_to_date(job, document, computer, seen)
    text, is_sound = note.of_run(job, order)
    job.end(is_sound and not faults, "\n\n".join(filter(None, [text, "\n".join(faults)])))


def _is_ordered(order: ev.RefreshOrder, item: Item) -> bool:
    if statuses.is_a_file(item):
        return item.name in order.files
    return any(each.first.seq in order.charts for each in statuses.drawings_of(item))

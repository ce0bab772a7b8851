"""Refreshing a filled table."""

from teamroom.agents.extraction import filling
from teamroom.agents.run.job import Job
from teamroom.agents.tools.approval import Refused
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.database import StorageError
from teamroom.workspace.journal.events import TableOrder
from teamroom.workspace.status.tables import Table


async def fill(job: Job, table: Table) -> list[str]:
    """Ask for the cells of new and changed documents, and save the file. Return what went wrong, if anything."""
    if not (table.is_stale or table.is_misplaced or table.carried):
        return []
    with job.transaction():
        for cell in table.carried:
            job.emit(cell)
    named = tuple(each.name for each in (*table.new, *table.renamed))
    order = TableOrder(
        file_name=table.name, sources=named, adds_documents=bool(named), asks_nothing=not table.needs_model
    )
    try:
        await filling.fill(job, order, f"refresh{job.round} {table.name}")
    except Refused as refusal:
        return [f"{table.name} was not saved, as you refused that. {refusal.answer}".strip()]
    except StorageError:
        raise
    except Problem as problem:
        return [f"{table.name} could not be filled. {problem}"]
    return []

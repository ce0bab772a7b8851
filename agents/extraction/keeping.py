"""Keeping a table's cells and the person's corrections when its file is edited or moved, or a document is renamed."""

from msgspec.structs import replace

from teamroom.agents.run import tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.tools import approval
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.versions import digest
from teamroom.workspace.grid import corrections, lookup
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.journal.database import StorageError
from teamroom.workspace.sources.collection import SourceDocument


async def take_in_edits(job: Job, grid: Grid, call: str, tool: str) -> None:
    """Keep what the person has changed in the file as their corrections. To lose anything of theirs needs approval."""
    files, name = job.run.files, grid.file_name
    content = files.observe(name, job.emit)
    part = f":{digest(content)[:12]}"  # what they change later is asked about anew
    for ask in list(job.state.asks.values()):
        if ask.call.startswith(f"{call}:") and ask.call != call + part:
            job.withdraw_ask(ask.call)

    def take_in(*, may_lose: bool) -> None:
        with job.transaction():
            for event in corrections.made_in_file(grid, files, files.observe(name, job.emit) or b"", may_lose=may_lose):
                job.emit(event)

    async def seek_approval(why: str) -> None:
        question = f"{job.name} wants to replace {name}, {why}"
        await approval.seek(tool_calls.context_of(job, call), tool, question, "", is_overwrite=True, part=part)

    if not files.is_personal(name, content):
        return None
    if not grid.table.saved:
        return await seek_approval("which you wrote.")
    try:
        take_in(may_lose=False)
    except corrections.WouldBeLost as problem:
        await seek_approval(f"and to keep only your changes to its cells. {problem}")
        take_in(may_lose=True)
    except StorageError:
        raise
    except Problem as problem:
        await seek_approval(f"whose changes cannot be kept. {problem}")


def follow_a_move(job: Job, grid: Grid) -> None:
    """If a new table's file is a moved or copied one of another table, begin with that table's cells."""
    if grid.columns:
        return
    files, name = job.run.files, grid.file_name
    if earlier := lookup.as_saved(files.journal, name, digest(files.observe(name, job.emit))):
        cells = [cell for source in earlier.table.sources for cell in earlier.events_of(source)]
        with job.transaction():
            for cell in cells:
                job.emit(replace(cell, file_name=name))
            job.emit(replace(earlier.table, file_name=name))


def follow_renames(job: Job, grid: Grid, gone: list[str], documents: list[SourceDocument]) -> set[str]:
    """Give a new document the cells of one that is gone and had the same content. Return the old names."""
    by_edition = {cell.edition: name for name in gone for cell in grid.cells_of(name) if cell.edition}
    known, renamed = set(grid.table.sources), set[str]()
    with job.transaction():
        for doc in documents:
            if doc.name not in known and (old := by_edition.pop(doc.edition, None)):
                renamed.add(old)
                for cell in grid.events_of(old):
                    place = cell.location.replace(old, doc.name, 1)
                    job.emit(replace(cell, source=doc.name, origin=doc.origin, location=place))
    return renamed

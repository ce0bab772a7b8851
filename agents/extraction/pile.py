"""Which documents a table has rows for."""

import os
import re
from typing import NamedTuple

from teamroom.agents.extraction import keeping
from teamroom.agents.run.job import Job
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.grid import grid as grids
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.journal.events import TableOrder
from teamroom.workspace.sources.collection import SourceDocument
from teamroom.workspace.text import file_names


class Pile(NamedTuple):
    names: list[str]
    readable: dict[str, SourceDocument]
    unreadable: dict[str, str]
    """Why each of the others could not be read."""


async def gather(job: Job, grid: Grid, order: TableOrder) -> Pile:
    """The documents that are asked for, and those that the table has already, unless they are gone or rejected."""
    store = job.run.sources
    await store.refresh()
    sources, tables = await store.read_all(), grids.names(job.run.services.journal)
    at_hand = [name for name in store.given or store.own if store.given or name not in (*tables, grid.file_name)]
    exact = set(at_hand)
    named = [name for each in order.sources for name in ([each] if each in exact else _matching(each, at_hand))]
    asked = named if order.sources else at_hand
    gone = [name for name in grid.table.sources if name not in store.given and name not in store.own]
    renamed = keeping.follow_renames(job, grid, gone, [sources.files[name] for name in asked if name in sources.files])
    if not order.adds_documents:
        asked = [name for name in asked if grid.events_of(name)]  # which a renamed one has by now
    dropped = {name for name in gone if name in renamed or not _is_elsewhere(job, grid, name)}
    kept = [name for name in grid.table.sources if name not in dropped]
    own_path = store.origin(grid.file_name) if job.run.folder.has(grid.file_name) else ""
    ruled_out = {name for name, doc in sources.files.items() if doc.origin in store.rejected or doc.origin == own_path}
    if not (names := sorted({*kept, *asked} - ruled_out, key=lambda name: (_in_order(name), name))):
        raise Problem("There are no documents to fill a table from. Give them with --sources PATH.")
    store.expose(names[0])
    readable = {name: sources.files[name] for name in names if name in sources.files}
    return Pile(names, readable, {name: sources.skipped[name] for name in names if name in sources.skipped})


def _matching(wanted: str, names: list[str]) -> list[str]:
    if not (found := [name for name in names if file_names.fits(wanted, name)]):
        raise Problem(f"No document is called {wanted}. {suggest(wanted, names)} Leave sources out to use them all.")
    return found


def _is_elsewhere(job: Job, grid: Grid, name: str) -> bool:
    """Whether a row stays though this run lacks its document: that still exists, or the person added to the row."""
    cells = grid.cells_of(name)
    origins = {cell.origin for cell in cells if cell.origin} - job.run.sources.rejected.keys()
    return any(cell.by_person for cell in cells) or any(
        os.path.lexists(job.run.editions.place(each)) for each in origins
    )


def _in_order(name: str) -> list[tuple[str, int]]:
    """So that 2.pdf comes before 10.pdf."""
    return [(text.casefold(), int(digits or 0)) for text, digits in re.findall(r"(\D*)(\d{0,18})", name)]

"""A filled table as the input of a query or a chart: its cells alone, and notes on what they lack."""

from pathlib import PurePath

from msgspec.structs import replace

from teamroom.agents.tools.context import ToolContext
from teamroom.workspace.documents.tables import printing
from teamroom.workspace.documents.tables.results import Input
from teamroom.workspace.grid import columns, evidence, lookup, saving
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.text.wording import listed


def grid_in(context: ToolContext, table: Input) -> Grid | None:
    """The grid that this file holds, if workers filled it and no agent has changed it. Its cells have evidence."""
    if (table.sheet or saving.TABLE).casefold() != saving.TABLE.casefold():
        return None
    return lookup.in_file(context.files, table.file_name, table.content)


def leave_out_rejected(context: ToolContext, grid: Grid) -> list[str]:
    """Take the rows of documents that the person has since rejected out of this copy, and return a note if any."""
    sources, rejected = grid.table.sources, context.sources.rejected
    if not (out := {name for name in sources if any(cell.origin in rejected for cell in grid.cells_of(name))}):
        return []
    grid.table = replace(grid.table, sources=[name for name in sources if name not in out])
    return [f"Left out, as rejected: {listed(sorted(out), evidence.NAMED)}."]


def as_csv(table: Input, grid: Grid) -> Input:
    """The grid without the other sheets and the notes of its workbook, and with no number that reads two ways."""
    header = [columns.SOURCE, *(column.name for column in grid.columns)]
    rows = [[row.source, *map(printing.cell, row.values)] for row in grid.rows()]
    return table._replace(file_name=f"{PurePath(table.file_name).stem}.csv", content=saving.plain_csv([header, *rows]))


async def notes(context: ToolContext, grid: Grid, names: list[str]) -> list[str]:
    """What these columns lack, and which of the run's documents have changed since their rows were filled."""
    documents = (await context.sources.read_all()).files

    def has_changed(name: str) -> bool:
        editions = {cell.edition for cell in grid.cells_of(name) if cell.edition and not cell.by_person}
        return name in documents and bool(editions - {documents[name].edition})

    found = evidence.gaps(grid, names)
    if changed := list(filter(has_changed, grid.table.sources)):
        found.append(f"Changed since the table was filled, so fill it again: {listed(changed, evidence.NAMED)}.")
    return found

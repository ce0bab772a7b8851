"""Putting the same questions to every document."""

from typing import Annotated

from pydantic import BaseModel, Field

from teamroom.agents.models.messages import tokens
from teamroom.agents.tools import passages
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.result import ToolResult
from teamroom.agents.tools.tool import tool
from teamroom.workspace.documents.tables import results
from teamroom.workspace.files.versions import digest
from teamroom.workspace.grid import columns as column_text
from teamroom.workspace.grid import evidence, values
from teamroom.workspace.grid.grid import Grid, Row, state, summary
from teamroom.workspace.journal.events import Cell, Column, Outcome, Source, TableOrder

MOST_CELLS = 150
"""A table with more is not shown whole, and is to be queried."""
SAMPLE = 3
MOST_FAULTS = 10


class NewColumn(BaseModel):
    name: str
    question: str
    type: Annotated[str, Field(description=column_text.TYPES)] = "text"


@tool(delivers="table", alone=True)
async def fill_table(
    context: ToolContext,
    file_name: str,
    columns: Annotated[list[NewColumn], Field(min_length=1, max_length=column_text.MOST)],
    sources: list[str] | None = None,
    rows: str | None = None,
) -> ToolResult:
    """Put the same questions to each of the person's documents, and save a checked table as a .xlsx or .csv file. Use
    it to compare, list, count or add up over several documents, in place of reading or searching them yourself. Workers
    read each document whole. Its name is the column source. Let each question stand alone, and name any unit or period.
    sources keeps to some documents or folders. rows says what a row is, if a document gives several. To add or change
    a column, call it again with all of them: only new cells are asked. Then work figures out with query_table."""
    made = tuple(column_text.made(each.name, each.question, each.type) for each in columns)
    order = TableOrder(file_name=file_name, columns=made, rows=rows or "", sources=tuple(sources or ()))
    grid = await context.fill_table(order, context.call)
    context.saw[grid.file_name] = digest(context.files.peek(grid.file_name))
    edited = "" if tuple(grid.columns) == made else " The person has set its columns, so keep them as they are."
    return ToolResult(f"Saved. {summary(grid)}{edited}\n{_shown(context, grid)}", Outcome.SAVED)


def _shown(context: ToolContext, grid: Grid) -> str:
    """A small table whole, with the id of each cell's passage, and a large one by its first rows."""
    names, rows = [column.name for column in grid.columns], list(grid.rows())
    whole = as_source(grid, context.sources.origin(grid.file_name), context.saw[grid.file_name])
    faults = evidence.faults(grid, with_unchecked=False)[:MOST_FAULTS]
    why = ["Why cells are in doubt:", passages.with_notes("\n".join(faults), ())] if faults else []
    cells = [cell for row in rows for cell in row.cells if cell]
    size = tokens(whole.text) + sum(tokens(cell.quote + cell.location) + 15 for cell in cells[:MOST_CELLS])
    if len(cells) > MOST_CELLS or size > context.budget:
        sample = results.as_text([[column_text.SOURCE, *names], *(_texts(grid, row) for row in rows[:SAMPLE])])
        advice = "Answer from it with query_table. Select source too, to be given the documents' own passages to cite."
        return "\n".join(["It begins:", passages.with_notes(sample, whole.notes), *why, advice])
    advice = "Cite the table for a comparison or a count, and a document's own passage for one of its values:"
    return "\n".join([*passages.show(context, [whole]), *why, advice, *passages.cite_cells(context, rows, names)])


def as_source(grid: Grid, origin: str, edition: str) -> Source:
    """A whole table as a source, with no id yet."""
    name, names, rows = grid.file_name, [column.name for column in grid.columns], list(grid.rows())
    text = results.as_text([[column_text.SOURCE, *names], *(_texts(grid, row) for row in rows[:MOST_CELLS])])
    cut = [f"The table is cut short after {MOST_CELLS} rows."] if len(rows) > MOST_CELLS else []
    whole = Source(id="", title=name, location=name, text=text, origin=origin, edition=edition, is_computed=True)
    whole.notes, whole.before = results.as_notes([*evidence.gaps(grid, names), *cut]), evidence.legend(grid, names)
    whole.description = results.inert(evidence.description(grid, names))
    return whole


def _texts(grid: Grid, row: Row) -> list[str]:
    return [row.source, *(_text(cell, column) for cell, column in zip(row.cells, grid.columns, strict=True))]


def _text(cell: Cell | None, column: Column) -> str:
    if cell is None or cell.value is None:
        return "(not stated)" if cell and cell.by_person else f"({state(cell, column)})"
    return f"{values.written(cell.value)} {cell.unit}".strip()

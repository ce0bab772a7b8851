"""Computing from tables with SQL. The result is a source, so a figure that was worked out can be cited and checked."""

from pathlib import PurePath
from typing import Annotated

from pydantic import BaseModel, Field

from teamroom.agents.models import window
from teamroom.agents.models.messages import tokens
from teamroom.agents.tools import passages
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.result import ToolResult
from teamroom.agents.tools.tool import tool
from teamroom.workspace.documents import workers
from teamroom.workspace.documents.document import Rows
from teamroom.workspace.documents.tables import results
from teamroom.workspace.documents.tables.results import Input, Result
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.versions import digest
from teamroom.workspace.grid import evidence, saving
from teamroom.workspace.grid.grid import ENDINGS, Grid
from teamroom.workspace.journal.events import Joined, Outcome, Source
from teamroom.workspace.text.wording import listed, plural

NO_ROWS = "The query gave no rows, or only NULL."
MOST_TABLES = 20
CITED_ROWS = 10
"""The rows of a result from a grid whose documents' own passages are given with it."""


class JoinedTable(BaseModel):
    name: str
    file_name: str
    sheet: str | None = None


@tool(delivers="finding")
async def query_table(
    context: ToolContext,
    file_name: str,
    sql: str,
    sheet: str | None = None,
    tables: Annotated[list[JoinedTable], Field(max_length=MOST_TABLES)] | None = None,
) -> ToolResult:
    """Run one SELECT or PIVOT (DuckDB SQL) on a CSV file, a sheet or a document's table, which is called data. Use it
    for any sum, count or ranking. tables names more to join. If data looks wrong, query cells: the file as it stands,
    with columns row, A, B… as text. The result is a source: cite it, or chart it by its id with chart_table."""
    _check_names(tables or [])
    first = _input(context, JoinedTable(name="data", file_name=file_name, sheet=sheet))
    others = [_input(context, each) for each in tables or []]
    grids = {each.file_name: grid for each in (first, *others) if (grid := _grid_in(context, each))}
    data, *more = (_as_csv(each, grids.get(each.file_name)) for each in (first, *others))
    result: Result = await context.sources.in_background(
        lambda progress: workers.call(
            "tables.query.run", data.content, data.file_name, sql, data.sheet, more, progress=progress
        )
    )
    if result.is_empty:
        return ToolResult(window.clip(f"{NO_ROWS}\n\n{result.about}", context.budget), Outcome.EMPTY)
    read = [each for each in (first, *others) if each.name in result.titles]
    files = {each.file_name: Joined(context.sources.origin(each.file_name), digest(each.content)) for each in read}
    used = {name: _columns_used(grid, sql) for name, grid in grids.items() if name in files}
    result.notes.extend(note for name, columns in used.items() for note in evidence.gaps(grids[name], columns))
    rows, notes = _within(context.budget, result)
    for note in notes:
        context.agent.warn(f"{listed(list(files))}: {note}")
    if ours := [n for n, e in files.items() if n not in grids and passages.is_by_agents(context, e.origin, e.edition)]:
        advice = f"Agents wrote {listed(ours)}, so this is no source and backs no claim. Query the person's own files."
        return ToolResult(f"{passages.with_notes(results.as_text(rows), notes)}\n{advice}")
    main, *joined = files.values()
    labels = [each.label(result.titles[each.name]) + (f" as {each.name}" if each is not first else "") for each in read]
    source = Source(
        id="",
        title=listed(list(files)),
        location=f"{'; '.join(labels)}: {result.query.sql}",
        text=results.as_text(rows),
        origin=main.origin,
        edition=main.edition,
        is_computed=True,
        notes=notes,
        query=result.query,
        joined=tuple(joined),
    )
    lines, named = passages.show(context, [source]), {text for row in rows[1 : CITED_ROWS + 1] for text in row}
    for name, columns in used.items():
        lines += passages.cite_cells(
            context, [row for row in grids[name].rows() if row.source in named][:CITED_ROWS], columns
        )
    return ToolResult("\n".join(lines))


def _grid_in(context: ToolContext, table: Input) -> Grid | None:
    """The grid that this file is, if workers filled it and nobody has changed it since. Its cells have evidence."""
    if table.sheet or not table.file_name.lower().endswith(ENDINGS):
        return None
    grid = Grid.load(context.files.journal, table.file_name)
    return grid if grid.table.saved == digest(table.content) else None


def _as_csv(table: Input, grid: Grid | None) -> Input:
    """A grid is queried without the other sheets and the notes of its workbook."""
    return (
        table._replace(file_name=f"{PurePath(table.file_name).stem}.csv", content=saving.as_csv(grid))
        if grid
        else table
    )


def _columns_used(grid: Grid, sql: str) -> list[str]:
    """The columns that a query names, or all if it names none."""
    names = [column.name for column in grid.columns]
    return [name for name in names if name.casefold() in sql.casefold()] or names


def _check_names(tables: list[JoinedTable]) -> None:
    taken = {"data", "cells"}
    for name in (each.name for each in tables):
        if not name.isidentifier():
            raise Problem(f"{name!r} cannot be a table's name. Use one word, such as prices.")
        if name.casefold() in taken:
            raise Problem(f"The name {name} is taken. Give each of tables a name of its own, and not data or cells.")
        taken.add(name.casefold())


def _input(context: ToolContext, table: JoinedTable) -> Input:
    name, content = context.sources.find(table.file_name, large=True)
    if context.sources.origin(name) in context.sources.rejected:
        raise Problem(f"The person has rejected {name}. Use another source.")
    return Input(table.name, name, content, table.sheet)


def _within(budget: int, result: Result) -> tuple[Rows, tuple[str, ...]]:
    """As many of the rows as fit, and the notes on them."""
    rows, notes = result.rows, list(result.notes)
    while len(rows) > 2 and tokens(results.as_text(rows)) > budget:
        rows = rows[: max(len(rows) * 3 // 4, 2)]
    if len(rows) < len(result.rows):
        notes.append(f"The result is cut short after {plural(len(rows) - 1, 'row')}.")
    return rows, results.as_notes(notes)

"""Computing from tables with SQL. The result is a source, so a figure that was worked out can be cited and checked."""

import asyncio
from typing import Annotated

from pydantic import BaseModel, Field

from teamroom.agents.models import window
from teamroom.agents.models.messages import tokens
from teamroom.agents.tools import filled_tables, passages, saved_results
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.result import ToolResult
from teamroom.agents.tools.tool import tool
from teamroom.workspace.documents import workers
from teamroom.workspace.documents.document import Rows
from teamroom.workspace.documents.tables import results
from teamroom.workspace.documents.tables.results import Input, Result
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.versions import digest
from teamroom.workspace.grid import evidence
from teamroom.workspace.grid import results as result_files
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.journal.events import Joined, Outcome, Source
from teamroom.workspace.text.wording import listed, one_line, plural

NO_ROWS = "The query gave no rows, or only NULL."
MOST_TABLES = 20
LONGEST_CAPTION = 160
CITED_ROWS = 10
"""The rows of a result from a grid whose documents' own passages are given with it."""


class JoinedTable(BaseModel):
    name: str
    file_name: str
    sheet: str | None = None


@tool(delivers="finding", alone=True)
async def query_table(
    context: ToolContext,
    file_name: str,
    sql: str,
    sheet: str | None = None,
    tables: Annotated[list[JoinedTable], Field(max_length=MOST_TABLES)] | None = None,
    save_as: str | None = None,
    caption: str | None = None,
) -> ToolResult:
    """Run one SELECT or PIVOT (DuckDB SQL) on a CSV file, a sheet or a document's table, which is called data. Use it
    for any sum, count or ranking. tables names more to join. If data looks wrong, query cells: the file as it stands,
    with columns row, A, B… as text. The result is a source: cite it, or chart it by its id with chart_table. save_as
    also saves all of it, as a .xlsx or .csv file. caption tells a reader of the references what was computed."""
    _check_names(tables or [])
    wanted = [JoinedTable(name="data", file_name=file_name, sheet=sheet), *(tables or [])]
    inputs = [_input(context, each) for each in wanted]
    target = saved_results.target(context, save_as, [each.file_name for each in inputs]) if save_as else ""
    grids = {each.name: grid for each in inputs if (grid := filled_tables.grid_in(context, each))}
    left_out = {name: filled_tables.leave_out_rejected(context, grid) for name, grid in grids.items()}
    result = await _run(context, sql, inputs, grids, keeps_all=bool(target))
    if result.is_empty:
        unsaved = " Nothing was saved." if target else ""
        return ToolResult(window.clip(f"{NO_ROWS}{unsaved}\n\n{result.about}", context.budget), Outcome.EMPTY)
    read = [each for each in inputs if each.name in result.titles]
    grids = {name: grid for name, grid in grids.items() if name in result.titles}
    for name, grid in grids.items():
        result.notes.extend([*await filled_tables.notes(context, grid, _columns_used(grid, sql)), *left_out[name]])
    source = _as_source(context, result, read, grids)
    source.description = _description(caption, result, read, grids)
    saved = [await _save(context, target, result, source)] if target else []
    for note in source.notes:
        context.agent.warn(f"{source.title}: {note}")
    shown = _shown(context, source, [each for each in read if each.name not in grids], list(grids.values()), sql)
    return ToolResult("\n".join([*saved, *shown]))


async def _run(context: ToolContext, sql: str, inputs: list[Input], grids: dict[str, Grid], keeps_all: bool) -> Result:
    data, *more = (filled_tables.as_csv(each, grids[each.name]) if each.name in grids else each for each in inputs)
    files = {each.name: each.file_name for each in inputs}
    arguments = (data.content, data.file_name, sql, data.sheet, more, keeps_all, files)
    result: Result = await context.sources.in_background(
        lambda progress: workers.call("tables.query.run", *arguments, progress=progress)
    )
    return result


def _as_source(context: ToolContext, result: Result, read: list[Input], grids: dict[str, Grid]) -> Source:
    files = {each.file_name: Joined(context.sources.origin(each.file_name), digest(each.content)) for each in read}
    main, *joined = files.values()
    labels = [
        each.label(result.titles[each.name]) + ("" if each.name == "data" else f" as {each.name}") for each in read
    ]
    rows, notes = _within(context.budget, result)
    return Source(
        id="",
        title=listed(list(files)),
        location=f"{'; '.join(labels)}: {result.query.sql}",
        text=results.as_text(rows),
        before="\n".join(evidence.legend(grid, _columns_used(grid, result.query.sql)) for grid in grids.values()),
        origin=main.origin,
        edition=main.edition,
        is_computed=True,
        notes=notes,
        query=result.query,
        joined=tuple(joined),
    )


def _description(caption: str | None, result: Result, read: list[Input], grids: dict[str, Grid]) -> str:
    """What was computed, in the model's words or else by the result's headings, and from what."""
    what = one_line(caption or listed(result.rows[0], evidence.NAMED).replace("_", " "), LONGEST_CAPTION).rstrip(".")
    tables = [
        evidence.description(grids[each.name], _columns_used(grids[each.name], result.query.sql))
        if each.name in grids
        else each.label(result.titles[each.name])
        for each in read
    ]
    return results.inert(f"{what[:1].upper()}{what[1:]}. Computed from {'; '.join(dict.fromkeys(tables))}")


async def _save(context: ToolContext, name: str, result: Result, source: Source) -> str:
    rows, notes = result.whole or [], [note for note in result.notes if note not in result.cuts]
    about = [("From", source.title), ("Query", result.query.sql), *(("Note", note) for note in notes)]
    content = await asyncio.to_thread(result_files.content, name, result.rows[0], rows, about)
    version = await saved_results.save(context, name, content, "query_table")
    return f"Saved {name} (version {version}, {plural(len(rows), 'row')})."


def _shown(context: ToolContext, source: Source, plain: list[Input], grids: list[Grid], sql: str) -> list[str]:
    """The result as a source, and the passages behind any rows of grids that it names. `plain` are its other inputs."""

    def is_by_agents(table: Input) -> bool:
        return passages.is_by_agents(context, context.sources.origin(table.file_name), digest(table.content))

    if ours := list(dict.fromkeys(each.file_name for each in plain if is_by_agents(each))):
        advice = f"Agents wrote {listed(ours)}, so this is no source and backs no claim. Query the person's own files."
        return [passages.with_notes(source.text, source.notes), advice]
    lines = passages.show(context, [source])
    named = {text for row in results.as_table(source.text).rows[1 : CITED_ROWS + 1] for text in row}
    for grid in grids:
        rows = [row for row in grid.rows() if row.source in named][:CITED_ROWS]
        lines += passages.cite_cells(context, rows, _columns_used(grid, sql))
    return lines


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

"""A grid as a CSV file or a workbook. Text stays text in both, and never becomes a formula."""

import csv
import io
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import cast

from msgspec.structs import replace

from teamroom.workspace.files.files import Files
from teamroom.workspace.files.versions import digest
from teamroom.workspace.grid import columns, evidence, values, workbook
from teamroom.workspace.grid.grid import Grid, Row, State, state, summary
from teamroom.workspace.grid.workbook import Workbook
from teamroom.workspace.journal.events import Cell, CellValue, Column, Event, FileChanged

Emit = Callable[[Event], Event]
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
COLOURS: dict[State, str] = {
    "flagged": "#F8CBAD",
    "unchecked": "#FFF2CC",
    "unreadable": "#D9D9D9",
    "not yet asked": "#EDEDED",
    "corrected": "#DDEBF7",
}
MEANINGS: dict[State, str] = {
    "flagged": "The document does not bear the value out, or says two things.",
    "unchecked": "The value could not be confirmed.",
    "unreadable": "The document could not be read.",
    "not yet asked": "The question has not been put to the document.",
    "corrected": "A person gave the value.",
}
TABLE, EVIDENCE, ABOUT = "Table", "Evidence", "About"
"""The sheets of a workbook."""
EVIDENCE_HEADER = ["Source", "Row", "Column", "Value", "Unit", "As printed", "Verdict", "Quotation", "Place", "Remark"]


def is_workbook(name: str) -> bool:
    return name.lower().endswith(".xlsx")


def content(grid: Grid) -> bytes:
    return as_workbook(grid) if is_workbook(grid.file_name) else as_csv(grid)


def write(grid: Grid, files: Files, content: bytes, author: str, emit: Emit, call: str | None = None) -> None:
    """Save the grid's file, and note in the same transaction that it is the grid's own."""

    def with_the_table(change: FileChanged) -> FileChanged:
        if change.hash == digest(content):
            emit(replace(grid.table, saved=change.hash, is_complete=True, allowance=0))
        return cast(FileChanged, emit(change))

    files.write(grid.file_name, content, author, with_the_table, personal=False, call=call)


def as_csv(grid: Grid) -> bytes:
    header = [columns.SOURCE, *(column.name for column in grid.columns)]
    return rows_as_csv([header, *([row.source, *row.values] for row in grid.rows())])


def rows_as_csv(rows: Iterable[Iterable[CellValue | Decimal]]) -> bytes:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe before it."""
    return plain_csv(map(_guarded, row) for row in rows)


def plain_csv(rows: Iterable[Iterable[str]]) -> bytes:
    csv.writer(out := io.StringIO()).writerows(rows)  # so that text with either kind of line break is quoted
    return out.getvalue().replace("\r\n", "\n").encode("utf-8", "replace")


def _guarded(value: CellValue | Decimal) -> str:
    if isinstance(value, str):
        return f"'{value}" if value.lstrip(" ").startswith(FORMULA_STARTS) else value
    return f"{value:f}" if isinstance(value, Decimal) else values.written(value)


def as_workbook(grid: Grid) -> bytes:
    """The table with each cell's evidence as a note, a sheet of that evidence, and a sheet that explains both."""
    book, rows = Workbook(), list(grid.rows())
    _add_table(book, grid, rows)
    _add_evidence(book, grid, rows)
    _add_key(book, grid, rows)
    return book.close()


def _add_table(book: Workbook, grid: Grid, rows: list[Row]) -> None:
    sheet = book.sheet(TABLE, [columns.SOURCE, *(column.name for column in grid.columns)], frozen_columns=1)
    for line, row in enumerate(rows, 1):
        sheet.write(line, 0, row.source)
    for at, column in enumerate(grid.columns):
        cells = [row.cells[at] for row in rows]
        formats = workbook.number_formats([cell.value if cell else None for cell in cells])
        if column.question:
            sheet.note(0, at + 1, evidence.meaning(column, cells))
        for line, (cell, number_format) in enumerate(zip(cells, formats, strict=True), 1):
            how = state(cell, column)
            sheet.write(line, at + 1, _typed(column, cell), number_format=number_format, colour=COLOURS.get(how))
            if cell:
                sheet.note(line, at + 1, _note(cell, how))


def _add_evidence(book: Workbook, grid: Grid, rows: list[Row]) -> None:
    sheet = book.sheet(EVIDENCE, EVIDENCE_HEADER)
    filled = ((cell, column) for row in rows for cell, column in zip(row.cells, grid.columns, strict=True) if cell)
    for line, (cell, column) in enumerate(filled, 1):
        how = state(cell, column)
        found: list[workbook.Value] = [cell.source, cell.row, column.name, _typed(column, cell), cell.unit]
        for at, value in enumerate([*found, cell.printed, how, cell.quote, cell.location, cell.reason]):
            sheet.write(line, at, value, colour=COLOURS.get(how) if EVIDENCE_HEADER[at] == "Verdict" else None)


def _add_key(book: Workbook, grid: Grid, rows: list[Row]) -> None:
    sheet = book.sheet(ABOUT, ["Item", "Meaning"])
    lines: list[tuple[str, str, str | None]] = [("Summary", summary(grid), None)]
    for at, column in enumerate(grid.columns):
        lines.append((column.name, evidence.meaning(column, [row.cells[at] for row in rows]), None))
    lines += [(how.capitalize(), meaning, COLOURS[how]) for how, meaning in MEANINGS.items()]
    for line, (item, meaning, colour) in enumerate([*lines, ("Empty", "The document does not say.", None)], 1):
        sheet.write(line, 0, item, colour=colour)
        sheet.write(line, 1, meaning)


def _typed(column: Column, cell: Cell | None) -> workbook.Value:
    """A whole date is one in the workbook too, unless it is before 1900, where a spreadsheet's dates begin."""
    value = cell.value if cell else None
    if column.type == "date" and isinstance(value, str) and len(value) == 10 and value > "1900":
        with suppress(ValueError):
            return date.fromisoformat(value)
    return value


def _note(cell: Cell, how: State) -> str:
    quotation = f"“{cell.quote}”" if cell.quote else ""
    verdict = ": ".join(filter(None, [how.capitalize(), cell.reason]))
    return "\n".join(filter(None, [quotation, cell.location, verdict]))

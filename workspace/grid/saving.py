"""A grid as a CSV file or a workbook. Text stays text in both, and never becomes a formula."""

import csv
import io
from collections.abc import Callable, Iterable
from datetime import date, datetime
from typing import Any, cast

from msgspec.structs import replace

from teamroom.workspace.files.files import Files
from teamroom.workspace.files.versions import digest
from teamroom.workspace.grid import columns, values
from teamroom.workspace.grid.grid import Grid, State, state, summary
from teamroom.workspace.journal.events import Cell, CellValue, Column, Event, FileChanged

Emit = Callable[[Event], Event]
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
COLOURS: dict[State, str] = {
    "flagged": "#F8CBAD",
    "unchecked": "#FFF2CC",
    "unreadable": "#D9D9D9",
    "corrected": "#DDEBF7",
}
EVIDENCE = ["Source", "Row", "Column", "Value", "As printed", "Verdict", "Remark", "Place", "Quotation"]
WIDEST = 60
"""Characters."""


def content(grid: Grid) -> bytes:
    return as_workbook(grid) if grid.file_name.lower().endswith(".xlsx") else as_csv(grid)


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


def rows_as_csv(rows: Iterable[Iterable[CellValue]]) -> bytes:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe before it."""
    csv.writer(out := io.StringIO(), lineterminator="\n").writerows(
        [
            f"'{each}" if isinstance(each, str) and each.startswith(FORMULA_STARTS) else values.written(each)
            for each in row
        ]
        for row in rows
    )
    return out.getvalue().encode("utf-8", "replace")


def as_workbook(grid: Grid) -> bytes:
    """The table with each cell's evidence as a note, a sheet of that evidence, and a sheet that explains both."""
    book, rows = Workbook(), list(grid.rows())
    table = book.sheet("Table", [columns.SOURCE, *(column.name for column in grid.columns)], frozen_columns=1)
    evidence, found = book.sheet("Evidence", EVIDENCE), 0
    formats = [_number_format(column, [row.cells[at] for row in rows]) for at, column in enumerate(grid.columns)]
    for line, row in enumerate(rows, 1):
        book.write(table, line, 0, row.source)
        for at, (column, cell) in enumerate(zip(grid.columns, row.cells, strict=True)):
            how = state(cell, column)
            value = _typed(column, cell.value) if cell else None
            book.write(table, line, at + 1, value, num_format=formats[at], bg_color=COLOURS.get(how))
            if cell and (note := _note(cell, how)):
                table.write_comment(line, at + 1, note, {"width": 340, "height": min(50 + len(note) // 2, 400)})
            if cell:
                found += 1
                about = [cell.printed, how, cell.reason, cell.location, cell.quote]
                for place, each in enumerate([row.source, row.number, column.name, value, *about]):
                    book.write(evidence, found, place, each, bg_color=COLOURS.get(how) if each is how else None)
    _explain(book, grid)
    return book.close()


class Workbook:
    """Sheets with a frozen header, a filter, and columns as wide as their cells."""

    def __init__(self) -> None:
        import xlsxwriter

        self._out = io.BytesIO()
        self._book = xlsxwriter.Workbook(self._out, {"in_memory": True})
        self._book.set_properties({"created": datetime(2000, 1, 1)})  # so that the same grid gives the same bytes
        self._formats: dict[tuple[object, ...], Any] = {}
        self._widths: dict[Any, list[int]] = {}

    def sheet(self, name: str, header: list[str], frozen_columns: int = 0) -> Any:
        sheet = self._book.add_worksheet(name)
        self._widths[sheet] = [len(title) + 4 for title in header]
        for at, title in enumerate(header):
            self.write(sheet, 0, at, title, bold=True, bg_color="#1F3864", font_color="#FFFFFF")
        sheet.freeze_panes(1, frozen_columns)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(0)
        return sheet

    def write(self, sheet: Any, row: int, column: int, value: CellValue | date, **style: object) -> None:
        width = len(f"{value:,.2f}" if isinstance(value, int | float) else str(value or ""))
        self._widths[sheet][column] = max(self._widths[sheet][column], width + 2)
        style |= {"valign": "top", "text_wrap": width > WIDEST}
        if isinstance(value, date):
            style |= {"num_format": "yyyy-mm-dd", "align": "left"}
        key = tuple((name, each) for name, each in style.items() if each)
        format = self._formats.get(key) or self._formats.setdefault(key, self._book.add_format(dict(key)))
        (sheet.write_string if isinstance(value, str) and value else sheet.write)(row, column, value, format)

    def close(self) -> bytes:
        for sheet, widths in self._widths.items():
            sheet.autofilter(0, 0, sheet.dim_rowmax, len(widths) - 1)
            for at, width in enumerate(widths):
                sheet.set_column(at, at, min(width, WIDEST))
        self._book.close()
        return self._out.getvalue()


def _typed(column: Column, value: CellValue) -> CellValue | date:
    """A whole date is one in the workbook too, unless it is before 1900, where a spreadsheet's dates begin."""
    if column.type == "date" and isinstance(value, str) and len(value) == 10 and value > "1900":
        try:
            return date.fromisoformat(value)
        except ValueError:
            return value
    return value


def _number_format(column: Column, cells: list[Cell | None]) -> str:
    """As many decimals as any of the column's numbers has. Whole numbers that could be years are not grouped."""
    found = [cell.value for cell in cells if cell and isinstance(cell.value, int | float)]
    places = max((len(values.written(each).partition(".")[2]) for each in found), default=0)
    if not places:
        return "#,##0" if any(abs(each) > 9999 for each in found) else ""
    return "#,##0." + "0" * min(places, 8)


def _note(cell: Cell, how: State) -> str:
    quotation = f"“{cell.quote}”" if cell.quote else ""
    verdict = ": ".join(filter(None, [how.capitalize(), cell.reason]))
    return "\n".join(filter(None, [quotation, cell.location, verdict]))


def _explain(book: Workbook, grid: Grid) -> None:
    sheet = book.sheet("About", ["Item", "Meaning"])
    lines: list[tuple[str, str, str | None]] = [("Summary", summary(grid), None)]
    lines += [(each.name, each.question or "Added by hand.", None) for each in grid.columns]
    lines += [
        ("Flagged", "The document does not bear the value out, or says two things.", COLOURS["flagged"]),
        ("Unchecked", "The value could not be confirmed.", COLOURS["unchecked"]),
        ("Unreadable", "The document could not be read.", COLOURS["unreadable"]),
        ("Corrected", "A person gave the value.", COLOURS["corrected"]),
        ("Empty", "The document does not say.", None),
    ]
    for line, (item, meaning, colour) in enumerate(lines, 1):
        book.write(sheet, line, 0, item, bg_color=colour)
        book.write(sheet, line, 1, meaning)

"""A filled table or a saved result as Markdown."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from msgspec.structs import replace

from teamroom.tui.export.parsing import plain
from teamroom.workspace.citations import marking
from teamroom.workspace.citations.syntax import MARKS
from teamroom.workspace.grid import edited_file, evidence, saving, values, workbook
from teamroom.workspace.grid.grid import Grid, State, state, summary
from teamroom.workspace.journal.events import Cell, Column, Source
from teamroom.workspace.text.wording import one_line

MOST_ROWS = 300
MOST_REMARKS = 50
EMPTY: dict[State, str] = {
    "unreadable": "*could not be read*",
    "not yet asked": "*not yet asked*",
    "flagged": f"*no value* {MARKS['unsupported']}",
}
REMARKS: dict[State, str] = {
    "flagged": f" {MARKS['unsupported']}",
    "unchecked": " *(unchecked)*",
    "corrected": " *(corrected)*",
}


class _Column(NamedTuple):
    title: str
    cells: list[str]
    """In Markdown."""
    is_numeric: bool = False


def of_grid(grid: Grid, name: str, known: dict[str, Source]) -> str:
    """The table, what its columns ask, and why any cell is in doubt. What it cites is added to `known`."""
    rows, cited = list(grid.rows()), _Cited(known)
    shown = rows[:MOST_ROWS]
    columns = [_plain_column("Source", [row.source.replace("_", " ") for row in shown])]  # so that a long name wraps
    for at, column in enumerate(grid.columns):
        cells = [row.cells[at] for row in shown]
        texts = _written([row.values[at] for row in shown])
        marked = [_marked(cell, text, column, cited) for cell, text in zip(cells, texts, strict=True)]
        columns.append(_Column(column.name, marked, column.type == "number"))
    key = [f"- {_text(line)}" for line in evidence.legend(grid, [each.name for each in grid.columns]).split("\n")]
    doubts = [*evidence.faults(grid, with_unchecked=True), *evidence.outdated_corrections(grid)]
    remarks = [f"- {_text(line)}" for line in doubts[:MOST_REMARKS]]
    if len(doubts) > MOST_REMARKS:
        remarks.append(f"- and {len(doubts) - MOST_REMARKS:,} more")
    parts = [_title(name), _text(summary(grid)), _cut_short(len(rows), name), _table(columns)]
    sections = {"Columns": key, "Cells in doubt": remarks, marking.HEADING: marking.references(cited.sources)}
    parts += [f"## {heading}\n\n" + "\n".join(lines) for heading, lines in sections.items() if lines]
    return "\n\n".join(filter(None, parts))


def of_workbook(content: bytes, name: str) -> str:
    """A workbook's first sheet, and the notes that were saved with a query's result."""
    sheets = edited_file.sheets(content, name)
    header, *rows = next(iter(sheets.values())) or [[]]
    columns = [_plain_column(str(title), [row[at] for row in rows[:MOST_ROWS]]) for at, title in enumerate(header)]
    notes = [_text(f"Note: {row[1]}") for row in sheets.get(saving.ABOUT, []) if row[0] == "Note" and row[1:]]
    return "\n\n".join(filter(None, [_title(name), _cut_short(len(rows), name), _table(columns), *notes]))


class _Cited:
    """The passages that cells cite, each with an id that no source of the run has. They hold only the quoted words."""

    def __init__(self, known: dict[str, Source]) -> None:
        self.sources: list[Source] = []
        self._known, self._ids = known, dict[tuple[str, str], str]()
        self._last = max((int(id[1:]) for id in known), default=0)

    def id_of(self, cell: Cell) -> str:
        if (key := (cell.location, cell.quote)) not in self._ids:
            id = self._ids[key] = f"S{self._last + len(self._ids) + 1}"
            self._known[id] = replace(evidence.source_of(cell), id=id, text=cell.quote)
            self.sources.append(self._known[id])
        return self._ids[key]


def _marked(cell: Cell | None, text: str, column: Column, cited: _Cited) -> str:
    how = state(cell, column)
    if cell is None or cell.value is None:
        return EMPTY.get(how, "*not stated*")
    citation = f" [{cited.id_of(cell)}]" if cell.quote and not cell.by_person else ""
    unit = f" {cell.unit}" if cell.doubt else ""  # the key gives the column's usual one
    return f"{_text(text + unit)}{citation}{REMARKS.get(how, '')}"


def _written(column: Sequence[workbook.Value]) -> list[str]:
    """A column's values. Its numbers are grouped and have their decimals as in a workbook, and none is rounded."""

    def written(value: workbook.Value, number_format: str) -> str:
        if isinstance(value, bool) or not isinstance(value, int | float):
            return "" if value is None else str(value)
        least, grouping = len(number_format.partition(".")[2]), "," if number_format else ""
        return f"{value:{grouping}.{max(least, len(values.decimals(value)))}f}"

    return list(map(written, column, workbook.number_formats(column)))


def _plain_column(title: str, cells: Sequence[workbook.Value]) -> _Column:
    texts, is_numeric = _written(cells), any(isinstance(each, int | float) for each in cells)
    return _Column(title, list(map(_text, texts)), is_numeric)


def _table(columns: list[_Column]) -> str:
    header, rule = [_text(each.title) for each in columns], ["--:" if each.is_numeric else "---" for each in columns]
    lines = [header, rule, *zip(*(each.cells for each in columns), strict=True)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if columns else ""


def _title(name: str) -> str:
    return f"# Table: {_text(PurePath(name).stem.replace('_', ' '))}"


def _cut_short(count: int, name: str) -> str:
    return (
        _text(f"These are the first {MOST_ROWS} of {count:,} rows. {name} has them all.") if count > MOST_ROWS else ""
    )


def _text(text: str) -> str:
    """A document's words on one line, where they cannot pass for markup, a citation or a flag."""
    return plain(one_line(text, values.LONGEST).translate(str.maketrans("[]【】", "()()")))

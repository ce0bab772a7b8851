"""CSV, with any usual delimiter."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from teamroom.workspace.documents.tables import grid, layout
from teamroom.workspace.documents.tables.grid import Grid
from teamroom.workspace.errors import Problem
from teamroom.workspace.text import reading
from teamroom.workspace.text.wording import one_line, without_escapes

if TYPE_CHECKING:
    from _csv import Reader

REMEMBERED = 50_000
MOST_QUERIED = 10_000_000
DELIMITERS = ("\t", ";", ",", "|")
_INDENT = re.compile(r'"?([ \xa0]+)[^\W\d]')


def tables_in(data: bytes, name: str, most_cells: int = MOST_QUERIED) -> list[layout.Found]:
    return layout.tables_in(read(data, name, most_cells))


def read(data: bytes, name: str, most_cells: int = MOST_QUERIED) -> Grid:
    """Every record of the file."""
    text = reading.decode(data, name)
    if text.startswith("```"):  # as it is pasted from a chat
        text = "\n" + text.partition("\n")[2].rstrip().removesuffix("```")
    if said := re.match(r'"?sep=(.)"?[,;]*\n', text):
        text = text[said.end() - 1 :]
    lines = io.StringIO(text).readlines()
    del text
    sample = lines[: grid.SAMPLE]
    delimiter = said[1] if said else max(DELIMITERS, key=lambda each: _regularity(_records(sample, each)))
    sheet, width, tidy = Grid("", [], delimiter=delimiter), 0, _Tidied().__getitem__
    records, start = _records(lines, delimiter), 0
    for height, row in enumerate(records, 1):
        if height * (width := max(width, len(row))) > most_cells:
            fix = f"query_table takes up to {MOST_QUERIED:,}." if most_cells < MOST_QUERIED else "Split it."
            raise Problem(f"{name} has over {most_cells:,} cells. {fix}")
        if (end := records.line_num) > start + 1 or end == len(lines):
            _check_quotes(lines[start:end], delimiter, f"{name} has a quote on line {start + 1}")
        if lines[start][0] in ' "\xa0' and (indent := _INDENT.match(lines[start])):
            sheet.indents[height - 1, 0] = len(indent[1])
        sheet.rows.append(list(map(tidy, row)))
        start = end
    for row in sheet.rows:
        if len(row) < width:
            row.extend([""] * (width - len(row)))
    return sheet


def _records(lines: list[str], delimiter: str, *, strict: bool = False) -> "Reader":
    csv.field_size_limit(max(csv.field_size_limit(), reading.MAX_BYTES))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=strict)


def _check_quotes(lines: list[str], delimiter: str, where: str) -> None:
    """Refuse a record in which a quote runs to the end of the file, or on to the quote that opens a later cell."""
    try:
        list(_records([re.sub(r'" +', '"', line) for line in lines], delimiter, strict=True))
    except csv.Error:
        if len(lines) > 1 or len(list(_records([*lines, "\n"], delimiter))) == 1:
            fix = 'Close it, or write a quote within a quoted cell as "".'
            raise Problem(f"{where} that is never closed: {one_line(lines[0], 60)}. {fix}") from None


class _Tidied(dict[str, str]):
    """Cells without stray spaces and escape codes. Equal cells are tidied once, and share their memory."""

    def __missing__(self, cell: str) -> str:
        tidy = cell.strip() if cell.isprintable() and "  " not in cell else " ".join(without_escapes(cell).split())
        if len(self) < REMEMBERED:
            self[cell] = tidy
        return tidy


def _regularity(rows: Iterator[list[str]]) -> int:
    """How many rows have the commonest number of cells, if that is more than one."""
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

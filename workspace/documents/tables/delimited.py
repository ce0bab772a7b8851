"""CSV, with any usual delimiter."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING

from teamroom.workspace.documents.tables import grid, layout
from teamroom.workspace.documents.tables.grid import Grid
from teamroom.workspace.errors import Problem
from teamroom.workspace.text import reading
from teamroom.workspace.text.wording import one_line, without_escapes

if TYPE_CHECKING:
    from _csv import Reader

BATCH = 20_000
REMEMBERED = 50_000
MOST_QUERIED = 10_000_000
DELIMITERS = ("\t", ";", ",", "|")
_INDENT = re.compile(r'(?m)^"?([ \xa0]+)[^\W\d]')


def tables_in(data: bytes, name: str, most_cells: int = MOST_QUERIED) -> list[layout.Found]:
    return layout.tables_in(read(data, name, most_cells))


def read(data: bytes, name: str, most_cells: int = MOST_QUERIED) -> Grid:
    """Every record of the file."""
    text = reading.decode(data, name)
    if text.startswith("```"):  # as it is pasted from a chat
        text = "\n" + text.partition("\n")[2].rstrip().removesuffix("```")
    if said := re.match(r'"?sep=(.)"?[,;]*\n', text):
        text = text[said.end() - 1 :]
    lines = re.findall(".*\n|.+", text) if '"' in text else text.removesuffix("\n").split("\n")
    sample = lines[: grid.SAMPLE]
    delimiter = said[1] if said else max(DELIMITERS, key=lambda each: _regularity(_records(sample, each)))
    sheet, width, is_tidy = Grid("", [], delimiter=delimiter), 0, _is_tidy(text, delimiter)
    records, tidy = _records(lines, delimiter), _Tidied().__getitem__
    while batch := list(islice(records, BATCH)):
        width = max(width, *map(len, batch))
        if (len(sheet.rows) + len(batch)) * width > most_cells:
            fix = f"query_table takes up to {MOST_QUERIED:,}." if most_cells < MOST_QUERIED else "Split it."
            raise Problem(f"{name} has over {most_cells:,} cells. {fix}")
        shared = dict[str, str]().setdefault  # equal cells share their memory
        sheet.rows += [list(map(shared, row, row) if is_tidy else map(tidy, row)) for row in batch]
    if len(sheet.rows) < len(lines) or (not is_tidy and _INDENT.search(text)):
        _look_at_lines(sheet, lines, width, name)
    else:
        _check_quotes(lines, len(lines) - 1, len(lines), delimiter, name)
    if min(map(len, sheet.rows), default=0) < width:
        for row in sheet.rows:
            row.extend([""] * (width - len(row)))
    return sheet


def _is_tidy(text: str, delimiter: str) -> bool:
    """Whether it is plain at a glance that no cell has a stray space, a line break or an escape code."""
    cells = text.replace("\n", "|").replace(delimiter, "|")
    has_strays = any(each in cells for each in ('"', "  ", " |", "| ")) or " " in (text[:1], text[-1:])
    return not has_strays and cells.isprintable()


def _look_at_lines(sheet: Grid, lines: list[str], width: int, name: str) -> None:
    """Note each record's indent, and check those that take several lines."""
    records, start = _records(lines, sheet.delimiter), 0
    for at, _ in enumerate(records):
        if (end := records.line_num) > start + 1 or end == len(lines):
            _check_quotes(lines, start, end, sheet.delimiter, name)
            are_like_rows = all(line.count(sheet.delimiter) == width - 1 > 0 for line in lines[start:end])
            if end > start + 1 and are_like_rows and not sheet.notes:
                sheet.notes.append(f"Lines {start + 1} to {end} look like rows, but a quote makes one row of them.")
        if indent := _INDENT.match(lines[start]):
            sheet.indents[at, 0] = len(indent[1])
        start = end


def _records(lines: list[str], delimiter: str, *, strict: bool = False) -> "Reader":
    csv.field_size_limit(max(csv.field_size_limit(), reading.MAX_BYTES))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t", strict=strict)


def _check_quotes(lines: list[str], start: int, end: int, delimiter: str, name: str) -> None:
    """Refuse a record in which a quote runs to the end of the file, or on to the quote that opens a later cell."""
    record = lines[start:end]
    try:
        list(_records([re.sub(r'" +', '"', line) for line in record], delimiter, strict=True))
    except csv.Error:
        if len(record) > 1 or len(list(_records([*record, "\n"], delimiter))) == 1:
            cause = f"{name} has a quote on line {start + 1} that is never closed: {one_line(record[0], 60)}"
            raise Problem(f'{cause}. Close it, or write a quote within a quoted cell as "".') from None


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

"""A grid of cells, and a document's table as text."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from teamroom.workspace.documents.document import LONGEST, Rows

MOST_CELLS = 2_000_000
"""The most cells in a workbook, or in a CSV file that is read as text."""
SAMPLE = 200


Place = tuple[int, int]
"""A cell's row and column, from 0."""


@dataclass
class Grid:
    """A sheet or a CSV file as it stands, with what its formatting tells of its structure."""

    name: str
    rows: Rows
    """The cells as they are shown, from A1 on, all rows of one width."""
    exact: Rows = field(default_factory=list)
    """For a sheet, as `Table.exact`."""
    indents: dict[Place, int] = field(default_factory=dict)
    """How far each indented text is set in, in spaces."""
    sums: dict[Place, tuple[int, int]] = field(default_factory=dict)
    """For each formula that adds up cells of its own column, the first and the last row of those."""
    derived: set[Place] = field(default_factory=set)
    """The cells whose formulas work them out from other rows in any other way, where their columns have few such."""
    merged: dict[Place, Place] = field(default_factory=dict)
    """For each figure in merged cells, the last of those."""
    left: int = 0
    """How many of the sheet's columns come before these."""
    delimiter: str = ""
    notes: list[str] = field(default_factory=list)
    """Doubts about the file, which each of its tables shares."""

    def columns(self, part: slice) -> "Grid":
        wanted = range(len(self.rows[0]) if self.rows else 0)[part]
        if not self.rows or len(wanted) == len(self.rows[0]):
            return self
        rows, exact = ([row[part] for row in each] for each in (self.rows, self.exact))
        indents = {(row, at - wanted.start): each for (row, at), each in self.indents.items() if at in wanted}
        sums = {(row, at - wanted.start): each for (row, at), each in self.sums.items() if at in wanted}
        derived = {(row, at - wanted.start) for row, at in self.derived if at in wanted}
        merged = {
            (row, at - wanted.start): (bottom, right - wanted.start)
            for (row, at), (bottom, right) in self.merged.items()
            if at in wanted
        }
        return Grid(self.name, rows, exact, indents, sums, derived, merged, wanted.start)


def in_prose(rows: Rows) -> tuple[str, Rows]:
    """A table of a document as text, and its rows under one header, or none if it only lays text out."""
    width = max(map(len, rows), default=0)
    rows = [row + [""] * (width - len(row)) for row in rows if any(row)]
    titles = []
    while width > 2 and len(rows) > 1 and rows[0][0] and not any(rows[0][1:]):
        titles.append(rows.pop(0)[0])
    if width < 2 or any(len(cell) > LONGEST for row in rows for cell in row):
        return "\n\n".join([*titles, *(cell for row in rows for cell in row if cell)]), []
    if len(rows) > 1 and width > 2 and not is_data(rows[0]) and all(joined_header(rows)[0][1:]):
        header, depth = joined_header(rows)
        if len(rows) > depth:
            lines = [" | ".join(header), *(keyed(header, row) for row in rows[depth:])]
            return "\n".join([*titles, *lines]), [header, *rows[depth:]]
    return "\n".join([*titles, *(" | ".join(row).strip() for row in rows)]), rows if len(rows) > 1 else []


def spanned(cells: list[list[tuple[str, int, int]]], *, is_sheet: bool = False) -> Rows:
    """The grid for rows of cells, each with its text and the rows and columns that it spans.

    A cell's text is repeated in all that it spans, but a heading across a whole row is given once. So is a figure in a
    sheet, where it would be added up twice.
    """
    grid: list[dict[int, str]] = [{} for _ in cells]
    for at, row in enumerate(cells):
        column, is_heading = 0, sum(bool(text) for text, _, _ in row) == 1 and not grid[at]
        for text, down, across in row:
            while column in grid[at]:
                column += 1
            for below in grid[at : at + down]:
                below.update(
                    {column + more: "" if more and is_heading and not column else text for more in range(across)}
                )
            if is_sheet and down * across > 1 and is_figure(text):
                for below in grid[at : at + down]:
                    below.update(dict.fromkeys(range(column, column + across), ""))
                grid[at][column] = text
            column += across
    return [[row.get(column, "") for column in range(max(row, default=-1) + 1)] for row in grid]


def one_cell(texts: list[str]) -> str:
    """A cell's paragraphs on one line. A semicolon keeps two figures from reading as one."""
    return " ".join(re.sub(r"(?<=\d)\s*\n\s*(?=\d)|(?<=\S)\n(?=.* \| )", "; ", "\n".join(texts)).split())


def is_figure(cell: str) -> bool:
    """Whether a cell is a number other than a year or the unit '000, which may be a header."""
    return bool(re.fullmatch(r"\W*\d[\d.,' ]*\W*", cell)) and not re.fullmatch(r"(?:1[5-9]|2[01])\d\d|\W*000\W*", cell)


def is_data(row: list[str]) -> bool:
    return any(map(is_figure, row))


def keyed(header: list[str], row: list[str]) -> str:
    return "; ".join(f"{key}: {cell}" if key else cell for key, cell in zip(header, row, strict=True) if cell)


def joined_header(rows: Rows) -> tuple[list[str], int]:
    """The header, and how many rows it takes. A label that spans columns is joined to the labels beneath it."""
    header, depth = rows[0], 1
    while depth < min(len(rows) - 1, 3) and has_groups(header) and not is_data(rows[depth]):
        if not all(
            below for (one, other), below in zip(pairwise(header), rows[depth][1:], strict=True) if one == other != ""
        ):
            break
        if not any(map(is_data, rows[depth + 1 : depth + 3])) and header[0] not in ("", rows[depth][0]):
            break
        header = [" ".join(dict.fromkeys(filter(None, pair))) for pair in zip(header, rows[depth], strict=True)]
        depth += 1
    return header, depth


def has_groups(row: list[str]) -> bool:
    return any(one == other != "" for one, other in pairwise(row))

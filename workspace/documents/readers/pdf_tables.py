"""A PDF's table as text and as rows: under its header where that is known, and otherwise as it is laid out."""

from dataclasses import dataclass, field
from statistics import median

from liteparse.types import LayoutBlock, LayoutCell

from teamroom.workspace.documents import page_tables
from teamroom.workspace.documents.document import PageTable, Rows
from teamroom.workspace.documents.readers import pdf_columns
from teamroom.workspace.documents.readers.pdf_columns import Column
from teamroom.workspace.documents.readers.pdf_lines import Line
from teamroom.workspace.documents.tables import grid

LAID_OUT = "[A table as laid out on the page. Its headings could not be matched to its columns.]"


@dataclass
class TableBlock(LayoutBlock):
    """A table that was found here, and not by liteparse."""

    has_header: bool | None = None
    """Whether its first row names its columns. None leaves that to be told from the cells."""
    columns: list[tuple[float, float]] = field(default_factory=list)
    """The left and right of each column after the first."""
    ends: list[list[int]] = field(default_factory=list)
    """If it is given as laid out: where each piece of each line ends, in characters."""
    places: list[list[int]] = field(default_factory=list)
    """If it is given as laid out: the cell of each piece, for the lines below the headings."""
    above: list[str] = field(default_factory=list)
    below: list[str] = field(default_factory=list)
    """The page's other lines."""
    is_low: bool = False
    """Whether it ends near the foot of the page."""
    is_fragment: bool = False


def in_grid(rows: Rows, columns: list[tuple[float, float]]) -> TableBlock:
    return TableBlock("table", rows=_as_cells(rows), columns=columns)


def in_cells(header: list[str], rows: Rows, columns: list[tuple[float, float]]) -> TableBlock:
    cells = _as_cells([header, *rows] if header else rows)
    return TableBlock("table", rows=cells, has_header=bool(header), columns=columns)


def laid_out(headings: list[Line], body: list[Line], columns: list[Column]) -> TableBlock:
    """A table whose structure is in doubt. With no `columns`, each of its lines is one cell."""
    lines = [*headings, *body]
    pieces = [piece for line in lines for piece in line.pieces]
    left = min(piece.left for piece in pieces)
    letter = max(0.8 * median((piece.right - piece.left) / len(piece.text) for piece in pieces), 1)
    return TableBlock(
        "table",
        rows=_as_cells([[piece.shown for piece in line.pieces] for line in lines]),
        columns=[(column.left, column.right) for column in columns],
        ends=[
            [_end(each.shown, each.left - left, each.right - left, letter) for each in line.pieces] for line in lines
        ],
        places=[pdf_columns.places(line, columns) if columns else [0] * len(line.pieces) for line in body],
    )


def read(block: LayoutBlock, rows: Rows) -> PageTable:
    """The table of a block, whose cells' text is now `rows`. It has no rows if it only lays text out."""
    if not isinstance(block, TableBlock):
        return _from_cells(rows)
    if block.ends:
        table = _as_laid_out(block, rows)
    elif block.has_header is None:
        table = _from_cells(rows)
    elif block.is_fragment:
        table = PageTable([], rows, "\n".join(" ".join(filter(None, row)) for row in rows), is_fragment=True)
    elif block.has_header:
        table = PageTable(rows[0], rows[1:], page_tables.text_of(rows[0], rows[1:]))
    else:
        table = PageTable([], rows, page_tables.text_of([], rows))
    table.columns, table.above, table.below, table.is_low = block.columns, block.above, block.below, block.is_low
    return table


def _as_cells(rows: Rows) -> list[list[LayoutCell]]:
    return [list(map(LayoutCell, row)) for row in rows]


def _end(text: str, left: float, right: float, letter: float) -> int:
    """Where a piece ends, in characters. A short one keeps its right edge, as figures line up by that."""
    return round(right / letter) if text[-1:] in "0123456789)%" and len(text) < 14 else round(left / letter) + len(text)


def _from_cells(rows: Rows) -> PageTable:
    text, table = grid.in_prose(rows)
    if not table or grid.is_data(table[0]) or not any(table[0]):
        return PageTable([], list(filter(any, table)), text)
    names = table[0][1:]
    if any(map(grid.is_data, table)) and len(set(names)) < len(names):
        return PageTable([], rows, page_tables.text_of([], rows), is_unsure=True)
    return PageTable(table[0], table[1:], text)


def _as_laid_out(block: TableBlock, lines: Rows) -> PageTable:
    texts = [LAID_OUT]
    for pieces, ends in zip(lines, block.ends, strict=True):
        text = ""
        for piece, end in zip(pieces, ends, strict=True):
            text += piece.rjust(max(end - len(text), len(piece) + 2 if text else 0))
        texts.append(text)
    depth, rows = len(lines) - len(block.places), []
    for pieces, places in zip(lines[depth:], block.places, strict=True):
        placed = list(zip(pieces, places, strict=True))
        rows.append([" | ".join(text for text, at in placed if at == cell) for cell in range(len(block.columns) + 1)])
    headings = " / ".join(" | ".join(line) for line in lines[:depth])
    return PageTable([], rows, "\n".join(texts), is_unsure=True, headings=headings)

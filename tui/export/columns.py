"""Fitting a table to a page: its type size, its columns' widths, and whether the page must be turned."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import regex
from markdown_it.tree import SyntaxTreeNode

from teamroom.tui.export.parsing import words

UPRIGHT_SIZES, TURNED_SIZES = (10, 9, 8), (10, 9, 8, 7)
"""Type sizes to try, in points. A table that fits in none is cut into several."""
PADDING = 0.45
"""On each side of a cell. This and the lengths below are in ems."""
LONGEST_WORD, LONGEST_CODE = 24, 12
"""A longer word may be broken, and so may a longer address or code."""
PROSE, PROSE_LINES = 12, 4
"""A column is given up to this width, so that its longest cell takes no more lines than these."""
ROOMY = 0.6
"""The share of the line from which a table takes all of it."""
BOLD, MONOSPACED = 1.08, 0.62
SHORT_CITATION = 22
"""Characters. In a cell, a citation of no more is kept on one line."""
SHORT_ROW = 12
"""Lines in a row that is kept on one page. A longer one might be taller than a page, and be cut off."""
NESTED = 24
"""The points that each level of a list or a quotation takes from a table inside it."""
NO_BREAK = "\xa0"
_WIDTHS = {" \xa0.,:;'’|!ijlI[]/ft": 0.29, '()-r"*': 0.35, "mwM%&æœжшщюыфмω": 0.86, "W@—…ÆŒЖШЩЮЫФМ": 1.02}
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u3000-\u303f\uff00-\uffef"
_UNBROKEN = regex.compile(rf"[{_UNSPACED}]{{1,3}}|[^ \t\n{_UNSPACED}]+")
_FIGURE = regex.compile(
    r"[(+−–~≈<>-]*(?:\p{Sc}|[A-Z]{1,3}\p{Sc})?\s?[(−-]?\d[\d.,'’\s]*\)?\s?(?:%|\p{Sc}|\p{L}{1,2})?\)?"
)


class Room(NamedTuple):
    upright: float
    turned: float
    """The width of a line on each kind of page, in points."""
    letters: float = 1
    """How wide the font's letters are, beside Arial's."""


@dataclass
class Table:
    rows: list[list[SyntaxTreeNode]]
    """The header first."""
    widths: list[float]
    """In points, with the padding."""
    size: float
    is_turned: bool
    alignments: list[str]
    """For each column "left", "center" or "right", or "" for the start of the line."""
    letters: float

    def is_short(self, row: list[SyntaxTreeNode]) -> bool:
        """Whether a row can be kept on one page."""
        lines = (_needs(cell).line * self.size / width for cell, width in zip(row, self.widths, strict=True))
        return max(lines) <= SHORT_ROW

    def overflows(self, cell: SyntaxTreeNode, column: int) -> bool:
        """Whether the cell has a word that must be broken."""
        return (_needs(cell).word * self.letters + 2 * PADDING) * self.size > self.widths[column] + 0.01


class _Needs(NamedTuple):
    """About the ems that a cell takes in Arial."""

    unbroken: float
    """Its longest word, as far as that is not to be broken."""
    word: float
    line: float


class _Column(NamedTuple):
    cells: Sequence[SyntaxTreeNode]
    least: float
    most: float
    """The ems that it needs for no word to be broken, and for no line to be."""


def fitted(table: SyntaxTreeNode, room: Room) -> list[Table]:
    """The table as it is to be set. If it is too wide for any page it is several, each with its first column."""
    if table.level:  # the page cannot be turned inside a list or a quotation
        line = max(room.upright - NESTED * table.level, room.upright / 4)
        room = Room(line, line, room.letters)
    rows = [row.children for part in table.children for row in part.children]
    for cell in (cell for row in rows for cell in row):
        _bind_citations(cell)
    columns = [_measured(cells, room.letters) for cells in zip(*rows, strict=True)]
    least = sum(each.least for each in columns)
    tries = [*((size, False) for size in UPRIGHT_SIZES), *((size, True) for size in TURNED_SIZES)]
    for size, is_turned in tries:
        if least * size <= (room.turned if is_turned else room.upright):
            return [_table(columns, size, room, is_turned=is_turned)]
    size = UPRIGHT_SIZES[-1]
    return [_table(some, size, room, is_turned=True) for some in _groups(columns, room.turned / size)]


def _groups(columns: list[_Column], ems: float) -> Iterator[list[_Column]]:
    group = columns[:1]
    for column in columns[1:]:
        if len(group) > 1 and sum(each.least for each in group) + column.least > ems:
            yield group
            group = columns[:1]
        group.append(column)
    yield group


def _table(columns: list[_Column], size: float, room: Room, *, is_turned: bool) -> Table:
    widths = _shared(columns, (room.turned if is_turned else room.upright) / size)
    rows = [list(row) for row in zip(*(each.cells for each in columns), strict=True)]
    alignments = [_alignment(each.cells) for each in columns]
    return Table(
        rows, [each * size for each in widths], size, is_turned and room.turned > room.upright, alignments, room.letters
    )


def _shared(columns: list[_Column], ems: float) -> list[float]:
    """Each column's least, and of the rest of the line a share by what more it could use."""
    least, most = sum(each.least for each in columns), sum(each.most for each in columns)
    if most <= ems:
        spare = (ems - most) / len(columns) if most > ROOMY * ems else min(1, (ems - most) / len(columns))
        return [each.most + spare for each in columns]
    if least >= ems:
        return [each.least * ems / least for each in columns]
    return [each.least + (each.most - each.least) * (ems - least) / (most - least) for each in columns]


def _measured(cells: Sequence[SyntaxTreeNode], letters: float) -> _Column:
    needs = list(map(_needs, cells))
    longest_cell = max(each.line for each in needs)
    least = max(*(each.unbroken for each in needs), min(longest_cell / PROSE_LINES, PROSE), 1)
    most = max(least, min(longest_cell, PROSE * PROSE_LINES))
    return _Column(cells, least * letters + 2 * PADDING, most * letters + 2 * PADDING)


def _needs(cell: SyntaxTreeNode) -> _Needs:
    text, kinds = words(cell), {node.type for node in cell.walk()}

    def width(some: str) -> float:
        ems = sum(map(_letter, some)) * (BOLD if kinds & {"th", "strong"} else 1)
        return max(ems, MONOSPACED * len(some)) if "code_inline" in kinds else ems

    pieces = _UNBROKEN.findall(text) + ([value] if _FIGURE.fullmatch(value := _value(text)) else [])
    widths = {each: width(each) for each in pieces}
    unbroken = (min(ems, LONGEST_CODE if _is_code(each) else LONGEST_WORD) for each, ems in widths.items())
    return _Needs(max(unbroken, default=0), max(widths.values(), default=0), width(text))


def _is_code(word: str) -> bool:
    """Whether it is an address, a hash or the like."""
    return NO_BREAK not in word and bool(regex.search(r"\p{L}", word) and regex.search(r"[\d/_@]", word))


def _value(text: str) -> str:
    """A cell's text without the citations and flags that follow it."""
    return str(regex.split(r" [\[(]", text, maxsplit=1)[0].strip())


@cache
def _letter(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 1.05
    if unicodedata.combining(letter):
        return 0
    usual = 0.72 if letter.isupper() else 0.56 if letter.isascii() else 0.62
    return next((width for letters, width in _WIDTHS.items() if letter in letters), usual)


def _bind_citations(cell: SyntaxTreeNode) -> None:
    """Put no-break spaces in the cell's citations. A long one may still wrap before its year."""
    for link in (node for node in cell.walk() if _is_citation(node)):
        for token in (node.token for node in link.children if node.token):
            space = " " if len(token.content) <= SHORT_CITATION else r"(?<=\d,|n\.d\.,|\bpp?\.) "
            token.content = regex.sub(space, NO_BREAK, token.content)


def _is_citation(node: SyntaxTreeNode) -> bool:
    return node.type == "link" and str(node.attrs["href"]).startswith("#S")


def _alignment(cells: Sequence[SyntaxTreeNode]) -> str:
    """As the table says. A column of figures is otherwise set to the right, unless it is the first."""
    if said := str(cells[0].attrs.get("style", "")).removeprefix("text-align:"):
        return said
    values = [_value(words(cell)) for cell in cells[1:]]
    figures = [value for value in values if _FIGURE.fullmatch(value)]
    return "right" if cells[0].previous_sibling and len(figures) * 2 > len(list(filter(None, values))) else ""

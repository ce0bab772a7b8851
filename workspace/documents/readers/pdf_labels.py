"""Making the rows of a PDF's table from its lines: a wrapped label is one row, and a section's title is another."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from teamroom.workspace.documents.document import Rows
from teamroom.workspace.documents.readers import pdf_columns
from teamroom.workspace.documents.readers.pdf_columns import Column
from teamroom.workspace.documents.readers.pdf_lines import Line
from teamroom.workspace.documents.readers.pdf_ruled import Rule

TIGHT = 0.82
"""Lines that are closer than this share of the usual step between rows are one row."""


@dataclass
class _Row:
    lines: list[Line]
    cells: list[str]
    has_figures: bool

    @property
    def indent(self) -> float:
        return min(line.pieces[0].left for line in self.lines)


def rows_of(lines: list[Line], after: Line | None, columns: list[Column], rules: list[Rule]) -> tuple[Rows, list[Line]]:
    """The rows, and the lines that make them. The line `after` the last figures is used if it ends their label."""
    singles = [_row(line, columns) for line in [*lines, *filter(None, [after])]]
    steps = [other.lines[0].top - one.lines[0].top for one, other in pairwise(singles)]
    full = [step for step, pair in zip(steps, pairwise(singles), strict=True) if all(row.has_figures for row in pair)]
    usual = median(full) if full else max(steps, default=0)
    rows = singles[:1]
    for row, step, following in zip(singles[1:], steps, [*steps[1:], float("inf")], strict=False):
        last = rows[-1]
        is_tight = step < TIGHT * usual and (row.has_figures or step <= following * 1.1)
        is_padded = step > 1.45 * row.lines[0].height and not is_tight
        if _goes_on(last, row, columns[0].start, rules, is_tight=is_tight, is_padded=is_padded):
            last.lines += row.lines
            last.cells = [f"{one} {other}".strip() for one, other in zip(last.cells, row.cells, strict=True)]
            last.has_figures |= row.has_figures
        elif row.lines[0] is not after:
            rows.append(row)
    return _with_sections(rows), [line for row in rows for line in row.lines]


def _row(line: Line, columns: list[Column]) -> _Row:
    cells: list[list[str]] = [[] for _ in range(len(columns) + 1)]
    for piece, at in zip(line.pieces, pdf_columns.places(line, columns), strict=True):
        cells[at].append(piece.shown)
    has_figures = any(cell and column.has_figures for cell, column in zip(cells[1:], columns, strict=True))
    return _Row([line], [" ".join(cell) for cell in cells], has_figures)


def _goes_on(row: _Row, following: _Row, edge: float, rules: list[Rule], *, is_tight: bool, is_padded: bool) -> bool:
    """Whether a line is the rest of the row above it. `edge` is where the room for labels ends."""
    above, below = row.lines[-1], following.lines[0]
    label, rest = row.cells[0], following.cells[0]
    is_ruled_off = any(
        above.top + above.height / 2 < rule.at < below.top + below.height / 2 and rule.covers(row.indent + above.height)
        for rule in rules
    )
    if (row.has_figures and following.has_figures) or is_ruled_off or below.top - above.bottom > 0.8 * above.height:
        return False
    if not rest:
        return is_tight or not following.has_figures
    if label.endswith(":") or (any(row.cells[1:]) and any(following.cells[1:]) and not is_tight):
        return False
    word = rest.split()[0]
    if (word.islower() and word[0].isalpha() and not label.islower()) or label.endswith((",", "&")):
        return True
    start = below.pieces[0]
    if label and above.pieces[0].left < edge and above.pieces[0].font != start.font:
        return False
    needed = (start.right - start.left) * (len(word) + 1) / len(start.text) + 1.5 * above.height
    is_full = not row.has_figures and above.pieces[-1].right + needed > edge and " " in label
    return is_tight or (is_full and not is_padded and start.left > row.indent - 1)


def _with_sections(rows: list[_Row]) -> Rows:
    """The rows' cells. A label that several rows have is put after the title of the section that it is indented in."""
    counts = Counter(row.cells[0] for row in rows)
    named: Rows = []
    outer: list[_Row] = []
    for row in rows:
        label = row.cells[0]
        outer = [each for each in outer if each.indent < row.indent - 1]
        if label and counts[label] > 1 and outer and not any(outer[-1].cells[1:]):
            label = f"{outer[-1].cells[0].rstrip(':')}: {label}"
        named.append([label, *row.cells[1:]])
        outer.append(row)
    return named

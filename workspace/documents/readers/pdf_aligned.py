"""A PDF's tables of short words that have empty cells and no grid of rules, found by how their text lines up."""

from collections.abc import Iterator
from statistics import median

from liteparse.types import TextItem

from teamroom.workspace.documents.document import Rows
from teamroom.workspace.documents.readers.pdf_lines import level
from teamroom.workspace.documents.tables import grid

CELL = 16
"""The most characters in the median cell. A wordier one is left to liteparse."""
FEWEST_ROWS = 3
CAPITALS = 0.9
"""The share of a first column's lines that must begin with a capital, for it to be no prose."""
Line = list[TextItem]
Span = tuple[float, float]


def tables(items: list[TextItem]) -> Iterator[tuple[Rows, list[Line]]]:
    """Each table's rows, and the lines that they were made from."""
    for run in runs(level(items)):
        for skipped in range(min(3, len(run) - 1)):  # what is above the header is a title
            if rows := _rows(run[skipped:]):
                yield rows, run[skipped:]
                break


def unmatched(items: list[TextItem]) -> Iterator[list[TextItem]]:
    """The text of each run of lines that stand in columns, and that begin as rows do, with a capital."""
    for run in runs(level(items)):
        inside = [each for line in run for each in line]
        spans, across = spans_of(inside, gutter=1), [line for line in run if len(line) > 1]
        are_rows = _begin_as_rows([line for line in run if line[0].x <= spans[0][1]])
        are_level = all(max(each.y for each in line) - min(each.y for each in line) < 1 for line in across)
        if len(spans) > 1 and len(across) >= max(FEWEST_ROWS, len(run) * 0.6) and are_rows and are_level:
            yield inside


def _begin_as_rows(lines: list[Line]) -> bool:
    """Whether the first column's lines begin with capitals; or, where cells wrap, all columns do so together."""
    capitals = [line for line in lines if line[0].text[:1].isupper()]
    together = [line for line in capitals if len(line) > 1 and not any(each.text[:1].islower() for each in line)]
    is_wrapped = len(together) >= max(FEWEST_ROWS, CAPITALS * len(capitals), len(lines) / 4)
    return len(capitals) >= CAPITALS * len(lines) or is_wrapped


def spans_of(items: list[TextItem], gutter: float = 0.5) -> list[Span]:
    """The left and right of each column. `gutter` is the least space between two, in the text's height."""
    spans: list[Span] = []
    for item in sorted(items, key=lambda each: each.x):
        start, end = spans.pop() if spans and item.x <= spans[-1][1] + gutter * item.height else (item.x, item.x)
        spans.append((start, max(end, item.x + item.width)))
    return spans


def runs(lines: list[Line]) -> Iterator[list[Line]]:
    """The runs of lines that are close together, and that begin and end with a line of several pieces."""
    run: list[Line] = []
    for line in [*lines, []]:
        if run and (not line or line[0].y - run[-1][0].y > 2.6 * line[0].height):
            several = [at for at, each in enumerate(run) if len(each) > 1]
            if len(several) > 1 and len(several) * 2.5 > several[-1] - several[0]:
                yield run[several[0] : several[-1] + 1]
            run = []
        run.append(line)


def _rows(lines: list[Line]) -> Rows:
    """The lines as a table's rows, or none if they do not stand in columns under a header."""
    header, below = lines[0], [each for line in lines[1:] for each in line]
    spans = spans_of(below)
    if len(header) == len(spans):  # it may be aligned otherwise than its figures
        rows = [[each.text for each in header]]
    else:
        rows = [_cells(header, spans := spans_of([*header, *below]))]
    for cells in (_cells(line, spans) for line in lines[1:]):
        if not cells or not rows[0]:
            return []
        if not grid.is_data(cells) and (not cells[0] or (len(rows) == 1 and not rows[0][0])):  # wrapped text
            cells = [f"{one} {other}".strip() for one, other in zip(rows.pop(), cells, strict=True)]
        rows.append(cells)
    return rows if len(rows) > 1 and all(rows[0][1:]) and _is_table(rows, [*header, *below]) else []


def _cells(line: Line, spans: list[Span]) -> list[str]:
    """A line's text under each column, or nothing if two figures fall in one."""
    cells = [""] * len(spans)
    for item in line:
        at = next(at for at, (_, end) in enumerate(spans) if item.x <= end)
        if grid.is_figure(cells[at]) and grid.is_figure(item.text):
            return []
        cells[at] = f"{cells[at]} {item.text}".strip()
    return cells


def _is_table(rows: Rows, items: list[TextItem]) -> bool:
    """Whether the rows are a table of short words with empty cells, and not a diagram's labels."""
    values = [cell for row in rows[1:] for cell in row[1:]]
    if not values or sum(any(row[1:]) for row in rows[1:]) * 3 < len(rows[1:]) * 2:
        return False
    is_tidy = max(map(len, values)) <= 2 * CELL and len(items) <= 1.5 * sum(bool(cell) for row in rows for cell in row)
    return (
        is_tidy
        and "" in values
        and min(len(rows), len(rows[0])) > 2
        and median(len(each.text) for each in items) <= CELL
    )

"""Tables with no rules and with empty cells, found by how their text lines up.

liteparse takes a row with an empty cell for the wrapped end of the row above, which moves figures to other labels.
"""

from bisect import bisect
from collections.abc import Iterator
from statistics import median

from liteparse.types import AnnotationRect, LayoutBlock, LayoutCell, ParsedPage, TextItem

from teamroom.workspace.documents.document import Rows
from teamroom.workspace.documents.tables import grid

PROSE = 40
"""Characters in a line, beyond which its paragraph is no part of a table."""
CELL = 16
"""The most characters in a table's median cell. Wordier tables wrap, and are left to liteparse."""
Line = list[TextItem]


def mend(page: ParsedPage) -> None:
    """Replace the blocks that such a table was cut into with one block of its rows."""
    layout = page.complexity and page.complexity.layout
    if (
        not page.blocks
        or (layout and layout.ruled_table_count)
        or sum(len(each.text) <= CELL for each in page.text_items) < 5
    ):
        return
    held = [(block, [each for each in page.text_items if _holds(block.bbox, each)]) for block in page.blocks]
    prose = {id(each) for block, items in held if block.kind != "table" and _is_prose(items) for each in items}
    for run in _runs(_lines([each for each in page.text_items if id(each) not in prose and not each.rotation])):
        for lines in (run[skipped:] for skipped in range(3)):  # a title or a spanning header may hide the columns
            if rows := _rows(lines):
                held = _replaced(held, lines, rows)
                break
    page.blocks = [block for block, _ in held]


def _holds(box: AnnotationRect | None, item: TextItem) -> bool:
    x, y = item.x + item.width / 2, item.y + item.height / 2
    return box is not None and box.x <= x <= box.x + box.width and box.y <= y <= box.y + box.height


def _is_prose(items: list[TextItem]) -> bool:
    return sum(len(each.text) > PROSE for each in items) * 3 > len(items)


def _lines(items: list[TextItem]) -> list[Line]:
    lines: list[Line] = []
    for item in sorted(items, key=lambda each: each.y):
        if not lines or item.y > lines[-1][0].y + lines[-1][0].height / 2:
            lines.append([])
        lines[-1].append(item)
    return [sorted(line, key=lambda each: each.x) for line in lines]


def _runs(lines: list[Line]) -> Iterator[list[Line]]:
    """The runs of lines that are close together, and that begin and end with a line of several pieces."""
    run: list[Line] = []
    for line in [*lines, []]:
        if run and (not line or line[0].y - run[-1][0].y > 2.6 * line[0].height):
            several = [at for at, each in enumerate(run) if len(each) > 1]
            if len(several) > 1 and len(several) * 2 > several[-1] - several[0]:
                yield run[several[0] : several[-1] + 1]
            run = []
        run.append(line)


def _rows(lines: list[Line]) -> Rows:
    """The lines as a table's rows, or none if they do not stand in columns, or leave no cell empty."""
    items, starts, end = sorted((each for line in lines for each in line), key=lambda each: each.x), [], -1e9
    for item in items:
        if item.x > end + item.height / 2:
            starts.append(item.x)
        end = max(end, item.x + item.width)
    if len(lines) < 2 or len(starts) < 3 or median(len(each.text) for each in items) > CELL:
        return []
    rows: Rows = []
    for line in lines:
        cells = [""] * len(starts)
        for item in line:
            if grid.is_figure(cells[at := bisect(starts, item.x) - 1]) and grid.is_figure(item.text):
                return []
            cells[at] = f"{cells[at]} {item.text}".strip()
        is_wrapped = rows and not grid.is_data(cells) and (not cells[0] or (len(rows) == 1 and not rows[0][0]))
        rows.append(
            [f"{one} {other}".strip() for one, other in zip(rows.pop(), cells, strict=True)] if is_wrapped else cells
        )
    return rows if _is_table(rows, len(items)) else []


def _is_table(rows: Rows, pieces: int) -> bool:
    """Whether the rows are a table with empty cells, and not the labels of a diagram."""
    values = [cell for row in rows[1:] for cell in row[1:]]
    has_values = sum(any(row[1:]) for row in rows[1:]) * 3 >= len(rows[1:]) * 2
    is_tidy = max(map(len, values), default=0) <= 2 * CELL and pieces <= 1.5 * sum(
        bool(cell) for row in rows for cell in row
    )
    return all(rows[0][1:]) and "" in values and has_values and is_tidy and (len(rows) > 2 or grid.is_data(rows[1]))


def _replaced(held: list[tuple[LayoutBlock, Line]], lines: list[Line], rows: Rows) -> list[tuple[LayoutBlock, Line]]:
    """The blocks, with the table in place of those that hold its text. Their other text stays, above or below it."""
    used = {id(each) for line in lines for each in line}
    touched = [at for at, (_, items) in enumerate(held) if any(id(each) in used for each in items)]
    rest = _lines(list({id(each): each for at in touched for each in held[at][1] if id(each) not in used}.values()))
    if not touched or len(rest) > 3:
        return held
    new = [(LayoutBlock("paragraph", " ".join(each.text for each in line)), line) for line in rest]
    table = LayoutBlock("table", rows=[list(map(LayoutCell, row)) for row in rows])
    new.insert(sum(line[0].y < lines[0][0].y for line in rest), (table, []))
    return [*held[: touched[0]], *new, *(each for at, each in enumerate(held) if at > touched[0] and at not in touched)]

"""A PDF's tables that are drawn as a grid of rules, in which a missing rule merges cells."""

from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from liteparse.types import ParsedPage, TextItem, VectorLine

from teamroom.workspace.documents.document import Rows
from teamroom.workspace.documents.readers.pdf_lines import Line, level, lines_of
from teamroom.workspace.documents.tables import grid

NEAR = 2.5
"""Points."""
PALE = 205
"""The brightness, out of 255, above which a filled shape is shading."""
MOST_RULES = 2000
"""A page with more is a drawing."""


class Rule(NamedTuple):
    at: float
    start: float
    end: float

    def covers(self, place: float) -> bool:
        return self.start - NEAR <= place <= self.end + NEAR


def rules_of(page: ParsedPage) -> tuple[list[Rule], list[Rule]]:
    """The rules that run across the page, and those that run down it. The edge of a shaded cell is none."""
    drawn = [each for each in page.vector_graphics.lines if not _is_shading(each)] if page.vector_graphics else []
    across = [Rule(each.y1, *sorted((each.x1, each.x2))) for each in drawn if abs(each.y1 - each.y2) < NEAR]
    down = [Rule(each.x1, *sorted((each.y1, each.y2))) for each in drawn if abs(each.x1 - each.x2) < NEAR]
    return _unbroken([each for each in across if each.end - each.start >= NEAR]), down


def tables(
    across: list[Rule], down: list[Rule], items: list[TextItem]
) -> Iterator[tuple[Rows, list[tuple[float, float]], list[TextItem]]]:
    """Each table's rows, the edges of its columns after the first, and the text that it was made from."""
    for rules, walls in _grids(across, _unbroken(down)) if len(across) + len(down) < MOST_RULES else ():
        ys, xs = _places(rules), _places(walls)
        inside = [each for each in items if xs[0] < _middle(each)[0] < xs[-1] and ys[0] < _middle(each)[1] < ys[-1]]
        if min(len(xs), len(ys)) > 2 and len(inside) > 3 and (rows := _rows(inside, rules, walls)):
            yield rows, list(pairwise(xs[1:])), inside


def _is_shading(line: VectorLine) -> bool:
    colour = bytes.fromhex(line.fill_color or "")[1:]
    return not line.stroke and sum(colour) > 3 * PALE


def _unbroken(rules: list[Rule]) -> list[Rule]:
    """The rules, with those that were drawn a cell at a time made one."""
    whole: list[Rule] = []
    for rule in sorted(rules, key=lambda each: (round(each.at, 1), each.start)):
        if whole and round(whole[-1].at, 1) == round(rule.at, 1) and rule.start < whole[-1].end + 1:
            whole[-1] = whole[-1]._replace(end=max(whole[-1].end, rule.end))
        else:
            whole.append(rule)
    return whole


def _grids(across: list[Rule], down: list[Rule]) -> list[tuple[list[Rule], list[Rule]]]:
    """The groups of rules that touch each other."""
    grids: list[tuple[set[Rule], list[Rule]]] = []
    for wall in down:
        if rules := {rule for rule in across if rule.covers(wall.at) and wall.covers(rule.at)}:
            joined = [each for each in grids if each[0] & rules]
            grids = [each for each in grids if not each[0] & rules]
            grids.append(
                (rules.union(*(each[0] for each in joined)), [wall, *(one for each in joined for one in each[1])])
            )
    return [(sorted(rules), walls) for rules, walls in grids]


def _places(rules: list[Rule]) -> list[float]:
    places = sorted(rule.at for rule in rules)
    return [places[0], *(later for earlier, later in pairwise(places) if later - earlier > 2 * NEAR)]


def _middle(item: TextItem) -> tuple[float, float]:
    return item.x + item.width / 2, item.y + item.height / 2


def _crosses(item: TextItem, walls: list[Rule]) -> bool:
    y = _middle(item)[1]
    return any(item.x + 2 * NEAR < wall.at < item.x + item.width - 2 * NEAR and wall.covers(y) for wall in walls)


def _parted(item: TextItem, walls: list[Rule]) -> list[TextItem]:
    """The item, or its words if it crosses a rule: liteparse runs the text of narrow cells together."""
    if not item.words or not _crosses(item, walls):
        return [item]
    return [replace(item, text=word.text, x=word.x, width=word.width, words=[word]) for word in item.words]


def _has_columns(line: Line) -> bool:
    """Whether a line of a cell has figures that stand apart."""
    figures = [piece for piece in line.pieces if piece.is_number]
    return any(other.left - one.right > line.height for one, other in pairwise(figures))


def _rows(items: list[TextItem], rules: list[Rule], walls: list[Rule]) -> Rows:
    """The grid's rows, or none if its rules do not part its cells: a piece crosses one, or a row has several."""
    ys, xs = _places(rules), _places(walls)

    def is_drawn(among: list[Rule], at: float, place: float) -> bool:
        return any(-NEAR < rule.at - at < 2 * NEAR and rule.covers(place) for rule in among)

    origins: dict[tuple[int, int], tuple[int, int]] = {}
    for row, (top, bottom) in enumerate(pairwise(ys)):
        for column, (left, right) in enumerate(pairwise(xs)):
            is_left = not column or is_drawn(walls, left, (top + bottom) / 2)
            is_top = not row or is_drawn(rules, top, (left + right) / 2)
            origins[row, column] = (
                (row, column) if is_left and is_top else origins[(row - 1, column) if is_left else (row, column - 1)]
            )
    held: dict[tuple[int, int], list[TextItem]] = {}
    for item in (part for each in items for part in _parted(each, walls)):
        x, y = _middle(item)
        if _crosses(item, walls):
            return []
        held.setdefault(origins[bisect(ys, y) - 1, bisect(xs, x) - 1], []).append(item)
    texts = {origin: [" ".join(each.text for each in line) for line in level(some)] for origin, some in held.items()}
    if any(_has_columns(line) for some in held.values() for line in lines_of(some)):
        return []
    if any(len(lines) > 1 and all(map(grid.is_figure, lines)) for lines in texts.values()) or len(texts) * 4 < len(
        origins
    ):
        return []
    cells: list[list[tuple[str, int, int]]] = [[] for _ in ys[1:]]
    for (row, column), (last_row, last_column) in {origin: place for place, origin in origins.items()}.items():
        text = " ".join(texts.get((row, column), ()))
        cells[row].append((text, last_row - row + 1, max(last_column - column + 1, 1)))
    return grid.spanned(cells, is_sheet=True)  # so that a merged figure is added up once

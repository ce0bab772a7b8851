"""Setting a PDF page's columns of prose apart, so that none is read as part of a table that stands beside it."""

from liteparse.types import TextItem

from teamroom.workspace.documents.readers.pdf_lines import lines_of

LONG = 25
"""The fewest characters in a line of prose."""
FEWEST_LINES = 3


def sides(items: list[TextItem], width: float) -> list[list[TextItem]]:
    """The text in three parts: the column of prose on the left, that on the right, and the rest.

    A column has all that stands between its paragraphs, unless something there reaches across the page.
    """
    runs = [run for run in _runs(items, width) if _is_prose(run, items)]
    parts = []
    for is_left in (True, False):
        prose = [each for run in runs if (run[0].x < 0.4 * width) == is_left for each in run]
        parts.append(_column(prose, items) if prose else [])
        taken = set(map(id, parts[-1]))
        items = [each for each in items if id(each) not in taken]
    return [*parts, items]


def _runs(items: list[TextItem], width: float) -> list[list[TextItem]]:
    """The runs of long lines that start at one place and keep to half of the page."""
    runs: list[list[TextItem]] = []
    for item in sorted((each for each in items if len(each.text) > LONG and each.width < width / 2), key=_top):
        above = (run for run in runs[-4:] if abs(run[-1].x - item.x) < 3 and item.y - run[-1].y < 1.7 * item.height)
        if run := next(above, None):
            run.append(item)
        else:
            runs.append([item])
    return runs


def _is_prose(run: list[TextItem], items: list[TextItem]) -> bool:
    """Whether most lines go on with a sentence, and none is the label of a figure to its right."""
    if len(run) < FEWEST_LINES or sum(each.text[0].isupper() for each in run) * 2 >= len(run):
        return False
    for line in run:
        beside = [each for each in items if each.x > line.x and abs(each.y - line.y) < line.height / 2]
        if any(row.pieces[0].is_number for row in lines_of(beside)):
            return False
    return True


def _column(prose: list[TextItem], items: list[TextItem]) -> list[TextItem]:
    left, right = min(each.x for each in prose), max(each.x + each.width for each in prose)
    top, bottom = min(map(_top, prose)), max(map(_top, prose))
    inside = [each for each in items if top - 1 < each.y < bottom + 1 and left < each.x + each.width and each.x < right]
    gutter = 2 * prose[0].height
    if any(each.x < left - gutter or each.x + each.width > right + gutter for each in inside):
        return prose
    return inside


def _top(item: TextItem) -> float:
    return item.y

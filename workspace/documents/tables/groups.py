"""Labels that are written once for several rows: on a line above them, or beside the first."""

import re
from itertools import groupby, pairwise

from teamroom.workspace.documents.document import Rows
from teamroom.workspace.documents.tables.grid import SAMPLE
from teamroom.workspace.documents.tables.shapes import has_values, is_line, is_period, is_unit, is_word

SECTION = "section"
"""The name of the column that has the headings which a row is under."""
SEPARATOR = " > "
Depth = tuple[int, int]
"""A label's column and its indent. A line above the values, and not among the labels, is in column -1."""


def headings(rows: Rows, kept: list[int], lines: list[int], labels: int, indents: dict[int, int]) -> set[int]:
    """Which lines head the rows beneath them. Any other is a row whose values are missing.

    `kept` are the table's rows, `lines` those of them with one text, and `labels` how many columns precede the values.
    """
    above_values = {at for at in lines if not any(rows[at][:labels]) and _is_heading_text(rows[at], labels)}
    among_labels = [at for at in lines if any(rows[at][:labels])]
    if not among_labels:
        return above_values
    is_a_line = set(lines)
    full = [at for at in kept if at not in is_a_line]
    following = dict(pairwise(kept))
    names = [rows[at][:labels] for at in full]
    opens = among_labels[0] < min(full, default=0)
    repeats = opens and len(among_labels) > 1 and len(set(map(tuple, names))) < len(names)
    looks = {_look(cell) for name in names for cell in name if cell}
    used = {column for name in names for column, cell in enumerate(name) if cell}

    def stands_out(at: int) -> bool:
        column, text = next((column, cell) for column, cell in enumerate(rows[at]) if cell)
        is_outer = indents.get(following[at], 0) > indents.get(at, 0)
        is_set_off = text.endswith(":") or rows[at].count(text) > 1 or (opens and not any(rows[at - 1]))
        return is_outer or is_set_off or column not in used or (opens and _look(text) not in looks)

    among_labels = [at for at in among_labels if at in following]
    if found := set(filter(stands_out, among_labels)):
        return above_values | found | set(among_labels[:1] if opens else [])
    are_new = {max(rows[at]) for at in among_labels}.isdisjoint(cell for name in names for cell in name)
    lengths = [len(list(run)) for are_lines, run in groupby(kept, is_a_line.__contains__) if not are_lines]
    are_regular = opens and len(among_labels) > 1 and 1 < min(lengths, default=0) <= max(lengths) <= 3 * min(lengths)
    return above_values | (set(among_labels) if are_new and (repeats or are_regular) else set())


def _is_heading_text(row: list[str], labels: int) -> bool:
    text = max(row)
    return labels > 0 and len(row) - labels > 1 and (is_word(text) or is_unit(text) or is_period(text))


def _look(cell: str) -> tuple[bool, bool, bool]:
    return bool(re.search(r"\d", cell)), bool(re.search(r"[^\W\d]", cell)), cell.isupper() and len(cell) > 3


def sections(rows: Rows, kept: list[int], heads: set[int], labels: int, indents: dict[int, int]) -> dict[int, str]:
    """The headings that each other row is under, the outermost first."""

    def depth(at: int) -> Depth:
        column = next(column for column, cell in enumerate(rows[at]) if cell)
        return (column, indents.get(at, 0)) if column < labels else (-1, 0)

    found: dict[int, str] = {}
    path: list[tuple[Depth, str]] = []
    for are_heads, group in groupby(kept, heads.__contains__):
        run = list(group)
        if are_heads:
            path = [each for each in path if each[0] <= depth(run[0])]
            for at in run:  # of several headings in a row, each replaces one that is as deep
                if path and path[-1][0] == depth(at):
                    path.pop()
            path += [(depth(at), max(rows[at])) for at in run]
            continue
        is_indented = bool(path) and depth(run[0])[0] == path[-1][0][0] and depth(run[0]) > path[-1][0]
        for at in run:
            while is_indented and path and path[-1][0] >= depth(at) >= (0, 0):
                path.pop()
            found[at] = SEPARATOR.join(text for _, text in path)
    return found


def fill_down(rows: Rows, kept: list[int], labels: int, section: dict[int, str]) -> list[int]:
    """Repeat each label that stands beside only the first row of its group. Return the columns that were filled."""
    filled = []
    used = [column for column in range(labels) if any(rows[at][column] for at in kept)]
    for column in used[:-1]:
        given = [at for at in kept if rows[at][column]]
        blank = [at for at in kept if not rows[at][column] and any(rows[at][column + 1 : labels])]
        texts = [(section.get(at), rows[at][column]) for at in given]
        is_sparse = len(blank) * 2 >= len(given) or all(is_period(text) for _, text in texts)
        if not blank:
            continue
        if given[0] > blank[0] or not is_sparse or any(one == other for one, other in pairwise(texts)):
            break
        for above, at in pairwise(kept):
            in_one_group = section.get(above) == section.get(at) and rows[above][:column] == rows[at][:column]
            if in_one_group and not rows[at][column] and any(rows[at][column + 1 : labels]):
                rows[at] = [*rows[at][:column], rows[above][column], *rows[at][column + 1 :]]
        filled.append(column)
    return filled


def set_apart(rows: Rows, kept: list[int], labels: int) -> list[int]:
    """The few rows after an empty one, at the foot of a table, whose labels are unlike any above."""
    gap = next((place for place in range(len(kept) // 2 + 1, len(kept)) if not any(rows[kept[place] - 1])), None)
    if gap is None:
        return []
    usual = {tuple(map(_look, rows[at][:labels])) for at in kept[:gap][-SAMPLE:]}
    return [at for at in kept[gap:] if tuple(map(_look, rows[at][:labels])) not in usual]


def footnotes(rows: Rows, kept: list[int], values: list[int]) -> list[int]:
    """The lines of text at the foot of a table of values."""
    first = len(kept)
    for place in reversed(range(1, len(kept) if values and len(rows[0]) > 1 else 0)):
        row = rows[kept[place]]
        if has_values([row[at] for at in values]) or len(set(row) - {""}) > 2:
            break
        text = next(filter(None, row))
        is_set_off = not any(rows[kept[place] - 1]) or ":" in text or not text[0].isalnum()
        if is_line(row) and (is_set_off or len(text.split()) > 3):
            first = place
        elif any(is_period(row[at]) for at in values):  # a value, though it looks like a year
            break
    return kept[first:]

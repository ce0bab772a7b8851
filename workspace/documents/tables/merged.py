"""Figures in merged cells, each of which stands for several rows or columns."""

from xlrd import cellname

from teamroom.workspace.documents.document import Rows
from teamroom.workspace.documents.tables.grid import SAMPLE, Grid
from teamroom.workspace.documents.tables.shapes import has_values, is_value
from teamroom.workspace.text.wording import listed


def apply(sheet: Grid, start: int, rows: Rows, kept: list[int], notes: list[str]) -> list[int]:
    """Make one row of those that share all their figures, and name any other merged figure. Return the rows left.

    `rows` are the sheet's from `start` on, and `kept` the indexes of those that are in the table.
    """
    if not sheet.merged:
        return kept
    left, joined, named = set(kept), dict[int, int](), list[str]()
    for (row, column), (last, right) in sorted(sheet.merged.items()):
        top, bottom = row - start, last - start
        if top not in left:
            continue
        below = [at for at in range(top + 1, bottom + 1) if at in left]
        if below and _share_their_figures(sheet, row, last):
            labels = zip(rows[top], *(rows[at] for at in below), strict=True)
            rows[top] = [" / ".join(dict.fromkeys(filter(None, each))) for each in labels]
            left -= set(below)
            joined[row] = last
        elif below or any(has_values(rows[at][column + 1 : right + 1]) for at in kept[:SAMPLE]):
            named.append(f"{cellname(row, sheet.left + column)}:{cellname(last, sheet.left + right)}")
    if joined:
        spans = listed([f"rows {row + 1} to {last + 1}" for row, last in joined.items()], 5)
        notes.append(f"Read as one row, as their figures are in merged cells: {spans}.")
    if named:
        notes.append(f"A figure in merged cells is given only in the first: {listed(named, 5)}.")
    return [at for at in kept if at in left]


def _share_their_figures(sheet: Grid, first: int, last: int) -> bool:
    columns = [at for at, cell in enumerate(sheet.rows[first]) if is_value(cell)]
    are_merged = all(sheet.merged.get((first, at), (first, at))[0] == last for at in columns)
    return are_merged and not any(map(has_values, sheet.rows[first + 1 : last + 1]))

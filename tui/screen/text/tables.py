"""Rows of cells, as columns that fit a width."""

import re

from textual.content import Content

from teamroom.tui.screen.text import paint

GAP = "  "
NARROWEST = 6
_NUMBER = re.compile(r"[-+−$€£(]*\d[\d.,' ]*[%)]?")


def measure(rows: list[list[Content]], width: int) -> list[int]:
    """The width of each column, to fit `width`. The widest shrink first, and any that still do not fit are left out."""
    wanted = [max(max(cell.cell_length for cell in column), 1) for column in zip(*rows, strict=True)]
    while len(wanted) > 1 and _total([min(each, NARROWEST) for each in wanted]) > width:
        wanted.pop()
    most = next((most for most in range(width, 1, -1) if _total([min(each, most) for each in wanted]) <= width), 2)
    return [min(each, most) for each in wanted]


def lines(rows: list[list[Content]], widths: list[int], *, headed: bool) -> list[Content]:
    found = []
    for number, row in enumerate(rows):
        is_header = headed and not number
        cells = [paint.wrapped(cell, width) for cell, width in zip(row, widths, strict=False)]
        for at in range(max(map(len, cells))):
            parts = [
                _fitted(cell[at] if at < len(cell) else paint.BLANK, width)
                for cell, width in zip(cells, widths, strict=True)
            ]
            found.append(Content(GAP).join(parts).stylize("bold") if is_header else Content(GAP).join(parts))
        if is_header:
            found.append(paint.text(GAP.join("─" * width for width in widths), paint.MUTED))
    return found


def left_out(columns: int, widths: list[int], width: int) -> list[Content]:
    """A note of how many columns did not fit, if any."""
    more = columns - len(widths)
    return paint.wrapped(paint.text(f"… {more:,} more columns need a wider pane", paint.MUTED), width) if more else []


def _fitted(cell: Content, width: int) -> Content:
    return cell.right(width) if _NUMBER.fullmatch(cell.plain) else cell.truncate(width, pad=True)


def _total(widths: list[int]) -> int:
    return sum(widths) + len(GAP) * (len(widths) - 1)

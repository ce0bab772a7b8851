"""A bar chart as a file: text, CSV or SVG."""

import csv
import io
from xml.sax.saxutils import escape

from rich.cells import cell_len

from teamroom.tui import bars
from teamroom.workspace.journal.events import Bar
from teamroom.workspace.text.wording import one_line, printable

ROW, CELL, PLOT, MARGIN = 22, 8, 420, 16
"""Sizes in the SVG, in pixels."""


def as_text(title: str, data: list[Bar]) -> bytes:
    return "".join(f"{line}\n" for line in [_label(title, 200), *map(" ".join, bars.draw(data, 80))]).encode()


def as_csv(_: str, data: list[Bar]) -> bytes:
    """The bars as CSV, with a byte-order mark, without which Excel misreads UTF-8."""
    writer = csv.writer(text := io.StringIO())
    writer.writerows([("label", "value"), *((_inert(printable(bar.label)), bar.value) for bar in data)])
    return text.getvalue().encode("utf-8-sig")


def as_svg(title: str, data: list[Bar]) -> bytes:
    title, labels = _label(title, 200), [_label(bar.label, 60) for bar in data]
    largest = max((abs(bar.value) for bar in data), default=0) or 1
    shares = [bar.value / largest for bar in data]
    low, high = min([0, *shares]), max([0, *shares])
    scale, left = PLOT / (high - low or 1), MARGIN + CELL * (max(map(cell_len, labels), default=0) + 1)
    parts = [f'<text x="{MARGIN}" y="{MARGIN + 12}" font-weight="bold">{escape(title)}</text>']
    for row, (label, share, bar) in enumerate(zip(labels, shares, data, strict=True)):
        y, x, width = MARGIN + ROW * (row + 1), left + (min(share, 0) - low) * scale, abs(share) * scale
        parts += [
            f'<text x="{left - CELL}" y="{y + 13}" text-anchor="end">{escape(label)}</text>',
            f'<rect x="{x:.1f}" y="{y}" width="{width:.1f}" height="{ROW - 5}" fill="#0178d4"/>',
            f'<text x="{x + width + 6:.1f}" y="{y + 13}">{bars.printed(bar.value)}</text>',
        ]
    values = max((len(bars.printed(bar.value)) for bar in data), default=0)
    size = max(left + PLOT + CELL * (values + 1), CELL * cell_len(title) + MARGIN) + MARGIN
    head = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{size}" height="{2 * MARGIN + ROW * (len(data) + 1)}" '
        'font-family="sans-serif" font-size="13">'
    )
    ground = f'<title>{escape(title)}</title><rect width="100%" height="100%" fill="white"/>'
    return "\n".join([head, ground, *parts, "</svg>\n"]).encode()


FORMATS = {"txt": ("Text", as_text), "csv": ("CSV, for a spreadsheet", as_csv), "svg": ("SVG, a picture", as_svg)}


def _label(text: str, width: int) -> str:
    return one_line(printable(text).replace("\ufffe", "").replace("\uffff", ""), width)


def _inert(label: str) -> str:
    """The label with a quote before it if it starts like a formula, which a spreadsheet would run."""
    return f"'{label}" if label.lstrip().startswith(tuple("=+-@＝＋－＠")) else label

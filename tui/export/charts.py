"""A chart as a file: text, CSV or SVG."""

import csv
import io
from itertools import zip_longest

from teamroom.tui import plots
from teamroom.tui.export import pictures
from teamroom.workspace.journal.events import Chart
from teamroom.workspace.text.wording import one_line, printable


def as_text(chart: Chart) -> bytes:
    lines = [one_line(printable(chart.title)), *plots.text(chart, 80, len(chart.data))]
    return "".join(f"{line}\n" for line in lines).encode()


def as_csv(chart: Chart) -> bytes:
    """The data as CSV, with a byte-order mark, without which Excel misreads UTF-8."""
    writer = csv.writer(text := io.StringIO())
    rows = [("label", "value"), *((_inert(printable(bar.label)), bar.value) for bar in chart.data)]
    if chart.notes:  # in a column of their own, so that no program takes them for data
        for row, cell in zip_longest(rows, ["notes", _inert(printable(" ".join(chart.notes)))], fillvalue=""):
            writer.writerow([*row, cell])
    else:
        writer.writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def as_svg(chart: Chart) -> bytes:
    return pictures.svg(chart, len(chart.data)).encode()


FORMATS = {"txt": ("Text", as_text), "csv": ("CSV, for a spreadsheet", as_csv), "svg": ("SVG, a picture", as_svg)}


def _inert(label: str) -> str:
    """The label with a quote before it if it starts like a formula, which a spreadsheet would run."""
    return f"'{label}" if label.lstrip().startswith(tuple("=+-@＝＋－＠")) else label

"""A chart of either kind as rows of text. plotext draws a line; its axes are laid out here, by cell width."""

import textwrap

from rich.cells import cell_len

from teamroom.tui import axes, bars
from teamroom.tui.bars import Row
from teamroom.workspace.journal.events import Bar, Chart
from teamroom.workspace.text.wording import one_line, printable

TALL = 9
"""About how many rows a line chart's plot takes."""


def rows(chart: Chart, width: int, most: int) -> list[Row]:
    """The chart's rows, each to be joined by spaces. Bars beyond the first `most` are only counted."""
    if chart.kind == "line" and len(chart.data) > 1:
        return _line(chart.data, width)
    more = [Row(f"… and {len(chart.data) - most:,} more", "", "")] if len(chart.data) > most else []
    return [*bars.draw(chart.data[:most], width), *more]


def text(chart: Chart, width: int, most: int) -> list[str]:
    return [*(" ".join(row).rstrip() for row in rows(chart, width, most)), *notes(chart, width)]


def notes(chart: Chart, width: int) -> list[str]:
    """The chart's notes, wrapped."""
    return [line for each in chart.notes for line in wrapped(f"Note: {printable(each)}", width)]


def wrapped(text: str, width: int) -> list[str]:
    """The text in lines of about `width` cells."""
    return textwrap.wrap(text, width * len(text) // max(cell_len(text), 1) or 1)


def _line(data: list[Bar], width: int) -> list[Row]:
    marks, places = axes.ticks([bar.value for bar in data], from_zero=False), axes.positions(data)
    apart, margin = max(TALL // (len(marks) - 1), 1), max(len(bars.printed(mark)) for mark in marks)
    room, height = max(width - margin - 4, 2), apart * (len(marks) - 1) + 1
    plot = _plot(places, [axes.share(bar.value, marks) for bar in data], room, height)
    values = {at * apart: bars.printed(mark) for at, mark in enumerate(reversed(marks))}
    found = [Row(f"{values.get(y, ''):>{margin}} {'┤' if y in values else '│'}", plot[y], "") for y in range(height)]
    labels, below = [one_line(printable(bar.label), 14) for bar in data], ""
    middles = [place * (room - 1) + 0.5 for place in places]
    for at, start in axes.spaced([cell_len(each) for each in labels], middles, room, 2).items():
        below += " " * (int(start) - cell_len(below)) + labels[at]
    return [*found, Row(f"{' ' * margin} └{'─' * (room + 1)}", "", ""), Row(" " * (margin + 3) + below, "", "")]


def _plot(across: list[float], up: list[float], width: int, height: int) -> list[str]:
    import plotext  # it takes a while to load, and many runs draw no chart

    plotext.terminal.limit(False, False)
    figure = plotext.figure
    figure.clear()
    figure.plot_size(width, height)
    figure.axes(False)
    figure.draw(figure.signal(across, up, marker="braille").lines())
    for axis in "xy":
        figure.ruler(axis).lim(0, 1).ticks([]).frequency(0)
    return [line.rstrip() for line in plotext.uncolorize(str(figure.build().string())).split("\n")]

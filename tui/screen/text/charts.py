"""A chart as lines."""

from msgspec.structs import replace
from textual.content import Content

from teamroom.tui import plots
from teamroom.tui.screen.text import paint
from teamroom.workspace.journal.events import Bar, Chart

MOST_BARS = 100


def lines(chart: Chart, width: int, most: int = MOST_BARS) -> list[Content]:
    clean = replace(chart, data=[Bar(paint.clean(bar.label), bar.value) for bar in chart.data])
    drawn = [
        paint.text(f"{row.label} ") + paint.text(row.bar, "$primary") + paint.text(f" {row.value}".rstrip())
        for row in plots.rows(clean, width, most)
    ]
    notes = [
        line for each in chart.notes for line in paint.wrapped(paint.text(f"Note: {each}", "$text-warning"), width)
    ]
    return [*drawn, *notes] or [paint.text("Nothing to count.", paint.MUTED)]


def titled(chart: Chart, width: int, most: int) -> list[Content]:
    return [*paint.wrapped(paint.line(chart.title, "bold"), width), *lines(chart, width, most)]

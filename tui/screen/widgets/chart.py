"""The run's bar charts, one at a time."""

import asyncio
import importlib
from typing import ClassVar

from textual import work
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll

from teamroom.tui import bars
from teamroom.tui.screen import paint
from teamroom.tui.screen.view import RunView
from teamroom.tui.screen.widgets.label import Label
from teamroom.workspace.events import Chart

MOST_BARS = 100


class ChartPane(VerticalScroll):
    BORDER_TITLE = "Chart"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("left", "turn(-1)"), Binding("right", "turn(1)")]
    KEYS: ClassVar = {"←→": "other charts", "↑↓": "scroll"}

    def __init__(self) -> None:
        self._label = Label(paint.text("No chart yet.", paint.MUTED))
        self._charts: list[Chart] = []
        self._index = 0
        super().__init__(self._label, classes="pane")

    def show(self, view: RunView) -> None:
        if [chart.seq for chart in view.charts] != [chart.seq for chart in self._charts]:
            self._charts, self._index = list(view.charts), len(view.charts) - 1
            self._draw()

    def action_turn(self, by: int) -> None:
        self._index = (self._index + by) % max(len(self._charts), 1)
        self._draw()

    def on_resize(self) -> None:
        self._draw()

    @work(exclusive=True)
    async def _draw(self) -> None:
        if self._charts:
            await asyncio.to_thread(importlib.import_module, "plotext")  # slow the first time
        if not self._charts:
            self.border_title, self.border_subtitle = "Chart", ""
            self._label.put(paint.text("No chart yet.", paint.MUTED))
            return
        chart = self._charts[self._index]
        self.border_title = paint.text(chart.title)
        self.border_subtitle = f"{self._index + 1} of {len(self._charts)}" * (len(self._charts) > 1)
        lines = [
            paint.text(f"{row.label} ") + paint.text(row.bar, "$primary") + paint.text(f" {row.value}")
            for row in bars.draw(chart.data[:MOST_BARS], max(self.content_region.width - 1, 10))
        ]
        rest = f"… and {len(chart.data) - MOST_BARS:,} more" * (len(chart.data) > MOST_BARS)
        self._label.put(paint.joined(*lines, paint.text(rest, paint.MUTED), between="\n"))

"""What each team and agent has used, as bars."""

from functools import partial

from textual.app import ComposeResult

from teamroom.tui import describe
from teamroom.tui.screen.dialogs.dialog import Dialog
from teamroom.tui.screen.state.view import RunView
from teamroom.tui.screen.text import charts, paint
from teamroom.tui.screen.widgets.scroller import Page
from teamroom.workspace.journal.events import Bar, Chart
from teamroom.workspace.text.wording import plural


class CostChart(Dialog[None]):
    def __init__(self, view: RunView) -> None:
        super().__init__()
        self._view = view

    def compose(self) -> ComposeResult:
        view = self._view
        used = [
            ("· " * (len(node.path) - 1) + node.path[-1], node.spend)
            for node in view.nodes.values()
            if node.spend.tokens or node.spend.dollars
        ]
        drawn = {"Tokens": [Bar(name, spend.tokens) for name, spend in used]}
        if view.spend.dollars:
            drawn["Dollars"] = [Bar(name, round(spend.dollars, 4)) for name, spend in used]
        cached = f"{view.spend.cached:,} of them cached" if view.spend.cached else ""
        totals = [plural(view.calls, "call"), describe.tokens(view.spend.tokens), cached, view.spend.price or "free"]
        lines = [paint.text(", ".join(filter(None, totals)), "bold")]
        if view.spend.unpriced:
            lines.append(
                paint.text("A price is unknown. It can be set under [prices] in config.toml.", paint.TONES["warning"])
            )
        outside = {node.path[-1]: node.spend for node in view.nodes.values() if node.program and node.workers}
        for name, spend in outside.items():
            cost = f"It has reported {spend.known}" if spend.dollars else "It has reported no cost"
            lines.append(paint.text(f"{name} is an outside agent. {cost}, and no cap holds it.", paint.MUTED))
        if view.spend.dollars > view.spend.outside_dollars:
            lines.append(paint.text(f"The cap is ${view.max_cost:g}. /resume --max-cost N changes it.", paint.MUTED))
        blocks = list(map(paint.block, lines))
        for title, data in drawn.items():
            blocks += [
                paint.block(paint.text(f"\n{title}", "bold")),
                partial(charts.lines, Chart(title=title, data=data)),
            ]
        with self.box("Cost", tall=False):
            yield Page(blocks)

"""The panes: side by side on a wide terminal, and as tabs on a narrow one or when zoomed."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from textual import getters
from textual.app import ComposeResult
from textual.containers import Container, Horizontal, Vertical
from textual.content import Content
from textual.widget import Widget

from teamroom.tui.screen.base_app import BaseApp
from teamroom.tui.screen.state.nodes import NodeView
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.state.transcript import Entry
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.channel import Channel
from teamroom.tui.screen.widgets.channels import Channels
from teamroom.tui.screen.widgets.chart import ChartPane
from teamroom.tui.screen.widgets.files import FileTree
from teamroom.tui.screen.widgets.graph import GraphTree
from teamroom.tui.screen.widgets.inspector import Inspector
from teamroom.tui.screen.widgets.label import Label
from teamroom.tui.screen.widgets.plan import ContractStrip, PlanPane, PlanStrip
from teamroom.tui.screen.widgets.preview import Preview
from teamroom.tui.screen.widgets.scroller import Page
from teamroom.tui.screen.widgets.welcome import Welcome

if TYPE_CHECKING:
    from teamroom.tui.screen.widgets.review import Review
    from teamroom.tui.screen.widgets.table import TablePane

WIDE, VERY_WIDE = 116, 150
"""Columns. With the first the panes are side by side, and with the second the graph is beside the reading view."""
TABS = {
    "channels": ("channel", "welcome"),
    "graph": ("graph", "inspector", "plan"),
    "files": ("files", "preview"),
    "chart": ("chart",),
    "read": ("reader",),
    "table": ("grid",),
}
"""Each tab, with the scopes of its panes."""


class Workbench(Vertical):
    shell = getters.app(BaseApp)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.tab, self.zoomed = "channels", False
        self.opened_itself = 0.0
        """When the reading view or a table last opened unasked."""
        self.welcome, self.channels = Welcome(session), Channels(session)
        self.graph, self.chart, self._preview = GraphTree(), ChartPane(session), Preview(session.folder)
        self.files = FileTree(session, self._preview)
        self._session = session
        self._tabs, self._terms, self._strip = Label(id="tabs"), ContractStrip(), PlanStrip()
        self._plan, self._inspector = PlanPane(classes="pane"), Inspector(classes="pane")

    def compose(self) -> ComposeResult:
        yield self._tabs
        with Horizontal(id="columns"):
            yield Vertical(self.graph, self._plan, id="left")
            yield Vertical(self._terms, self._strip, self.welcome, self.channels, id="middle")
            yield self._inspector
            yield Vertical(Container(self.files, self._preview, id="papers"), self.chart, id="right")

    @property
    def is_wide(self) -> bool:
        return self.app.size.width >= WIDE and not self.zoomed

    @cached_property
    def review(self) -> "Review":
        from teamroom.tui.screen.widgets.review import Review

        return Review(self._session)

    @property
    def is_reading(self) -> bool:
        return self.tab == "read"

    @property
    def file_being_read(self) -> str | None:
        return self.review.reader.file_name if self.is_reading else None

    async def read(self, file_name: str | None, *, takes_focus: bool = True) -> None:
        """Give the screen to a file, or with none to the run's answer."""
        if self.review.parent is None:
            await self.query_one("#columns").mount(self.review)
        self.review.reader.file_name, self.tab = file_name or None, "read"
        self.show()
        await self.review.reader.load()
        if takes_focus and self.is_reading:
            self.screen.set_focus(self.review.reader)

    def stop_reading(self) -> None:
        if self.is_reading:
            self.select("channels")

    @cached_property
    def table(self) -> "TablePane":
        from teamroom.tui.screen.widgets.table import TablePane

        return TablePane(self._session)

    @property
    def is_on_table(self) -> bool:
        return self.tab == "table"

    async def show_table(self, file_name: str, *, unless: Callable[[], bool] = bool) -> None:
        """Give the screen to a table, `unless` there is a reason not to by the time that it is loaded."""
        await self._session.tables.load(file_name)
        if self.table.parent is None:
            await self.query_one("#columns").mount(self.table)
        if not unless():
            self.screen.set_focus(self.select("table"))

    def leave_table(self) -> None:
        if self.is_on_table:
            self.select("channels")

    def choose_nothing(self) -> None:
        if self.is_reading:
            self.review.reader.choose(None)

    def go_to_heading(self, start: int) -> None:
        reader = self.review.reader
        reader.choose(reader.sheet.parts[reader.reading.part_at(start)], by_sentence=False, at_top=True)
        self.screen.set_focus(reader)

    def page(self, by: int) -> None:
        """Scroll the pane that is being read by a page, without moving the focus."""
        tabbed: dict[str, Page] = {"graph": self._inspector, "files": self._preview, "chart": self.chart}
        if self.is_reading:
            self.review.reader.action_page(by)
        elif self.is_on_table:
            self.table.rows.action_page(by)
        elif self.tab == "channels" and not self._session.view.run:
            self.welcome.menu.scroll_relative(y=by * self.welcome.menu.size.height, animate=False)
        elif pane := tabbed.get(self.tab) or self.channels.current:
            pane.action_page(by)

    def select(self, tab: str) -> Widget | None:
        """Bring a tab into view, and return the widget that should have the focus."""
        has_run = bool(self._session.view.run)
        self.tab = "channels" if tab == "graph" and not has_run else tab
        self.show()
        if self.is_reading:
            return self.review.reader
        if self.is_on_table:
            return self.table.rows
        first = self.channels.current if has_run else self.welcome.menu
        return {"graph": self.graph, "files": self.files, "chart": self.chart}.get(self.tab, first)

    def follow_focus(self, scope: str) -> None:
        """Switch to the tab of the focused pane.

        With the composer focused, a narrow screen keeps its tab, and a wide one goes to the channels.
        A table stays. So does the reading view, and the teams beside it are only to be looked at.
        """
        if self.is_reading:
            if scope in TABS["graph"]:
                self.screen.set_focus(self.review.reader)
            return
        otherwise = "channels" if self.is_wide and not self.is_on_table else self.tab
        tab = next((tab for tab, scopes in TABS.items() if scope in scopes), otherwise)
        if tab != self.tab:
            self.tab = tab
            self.show()

    def go_to_channel(self, name: str, entry: Entry | None = None, words: list[str] | None = None) -> Channel | None:
        self.select("channels")
        if pane := self.channels.pick(name):
            self.screen.set_focus(pane)
            if entry:
                self.call_after_refresh(pane.reveal, entry, words or ())
        return pane

    def turn_channel(self, by: int, *, unread_first: bool = False) -> None:
        self.go_to_channel(self.channels.beside(by, unread_first=unread_first))

    def on_channel_turned(self, event: Channel.Turned) -> None:
        self.turn_channel(event.by)

    def show_messages(self, node: NodeView, *, go: bool) -> None:
        entry = self._session.view.transcript.openings.get(node.path)
        if go and not self.is_wide:
            self.go_to_channel(node.channel, entry)
        elif self.is_wide and (pane := self.channels.pick(node.channel)) and entry:
            self.call_after_refresh(pane.reveal, entry)

    def on_option_list_option_highlighted(self) -> None:
        self._inspect()

    def on_file_tree_changed(self) -> None:
        self.chart.recount()
        self.show()

    def show(self) -> None:
        view = self._session.view
        if self.tab == "graph" and not view.run:
            self.tab = "channels"
        has_chart = bool(self.chart.figures.all or view.charts)
        facts = {"wide" if self.is_wide else "narrow": True, f"on-{self.tab}": True, "empty": not view.run}
        facts |= {"slim": self.app.size.width < 72, "chartless": not has_chart, "fileless": not self.files.files}
        facts |= {"planless": None not in view.plans, "termless": not view.terms}
        facts |= {"very-wide": self.is_wide and self.app.size.width >= VERY_WIDE and bool(view.run)}
        if self.classes != (classes := {name for name, holds in facts.items() if holds}):
            self.set_classes(classes)
        self.channels.alone = self.zoomed or self.shell.preferences.tabs
        self.channels.show()
        self.graph.show(view)
        self.files.show()
        self.chart.show()
        self._inspect()
        if self.is_reading:
            file = self.files.files.get(self.review.reader.file_name or "")
            self.review.show(file and file.stamp, is_wide=self.is_wide)
        elif self._session.quote:
            self.review.reader.choose(None)
        if self.is_on_table:
            self.table.show()
        if not view.run:
            self.welcome.show()
        if self.is_wide:
            self._plan.show(view)
        else:
            self._terms.show(view)
            self._strip.show(view, self.app.size.width)
            self._tabs.put(self._titles())

    def _inspect(self) -> None:
        if self.tab == "graph":
            self._inspector.show(self._session.view, self.graph.chosen)

    def _titles(self) -> Content:
        view, is_slim = self._session.view, self.app.size.width < 60
        counts = {
            "files": sum(bool(file.stamp) for file in self.files.files.values()),
            "chart": len(self.chart.figures.all),
        }
        titles = []
        absent = ["graph"] * (not view.run) + ["read"] * (not (view.document or view.drafts.file_name))
        if not self._session.tables.names:
            absent.append("table")
        for name in (tab for tab in TABS if tab not in absent):
            title = name.capitalize() if view.run or name != "channels" else "Start"
            title += f" ({counts[name]})" if counts.get(name) and not is_slim else ""
            action = name if name in ("read", "table") else f"show_{name}"
            key = paint.text("" if is_slim else self.shell.keymap.shown(action), paint.MUTED)
            label = paint.text(f" {title} ", "bold reverse" if name == self.tab else "")
            titles.append(paint.clickable(key + label, action=action))
        return paint.joined(*titles)

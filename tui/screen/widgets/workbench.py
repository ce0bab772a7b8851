"""The panes: side by side on a wide terminal, and as tabs on a narrow one or when zoomed."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from textual import getters
from textual.app import ComposeResult
from textual.containers import Container, Horizontal, Vertical
from textual.content import Content
from textual.widget import Widget

from teamroom.tui.screen import keys
from teamroom.tui.screen.base_app import BaseApp
from teamroom.tui.screen.state.entry import Entry
from teamroom.tui.screen.state.nodes import Subject
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.text import paint, terms
from teamroom.tui.screen.widgets.channel import Channel
from teamroom.tui.screen.widgets.channels import Channels
from teamroom.tui.screen.widgets.chart import ChartPane
from teamroom.tui.screen.widgets.files import FileTree
from teamroom.tui.screen.widgets.graph import GraphTree
from teamroom.tui.screen.widgets.inspector import Inspector
from teamroom.tui.screen.widgets.label import Label
from teamroom.tui.screen.widgets.plan import Board, ContractPane, ContractStrip, PlanStrip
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
    "graph": ("graph", "inspector"),
    "plan": ("plan", "contract"),
    "files": ("files", "preview"),
    "chart": ("chart",),
    "read": ("reader",),
    "table": ("grid",),
}
"""Each tab, with the scopes of its panes."""
CROWDED = 18
"""With fewer rows, the contract's line makes way for the plan's."""
INSPECTED = ("graph", "plan")
"""The tabs that have the inspector."""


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
        self.board, self._contract, self._inspector = Board(), ContractPane(classes="pane"), Inspector(session)

    def compose(self) -> ComposeResult:
        yield self._tabs
        with Horizontal(id="columns"):
            yield Vertical(self.graph, self._contract, self.board, id="left")
            yield Vertical(self._terms, self._strip, self.welcome, self.channels, id="middle")
            yield self._inspector
            yield Vertical(Container(self.files, self._preview, id="papers"), self.chart, id="right")

    @property
    def is_wide(self) -> bool:
        return self.app.size.width >= WIDE and not self.zoomed

    @property
    def is_following(self) -> bool:
        return self.tab == "channels" and self.channels.followed is not None

    @property
    def has_plan(self) -> bool:
        """Whether there is a plan or a contract to show."""
        view = self._session.view
        return bool(view.plans or terms.of(view.contract))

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
        tabbed: dict[str, Page] = dict.fromkeys(INSPECTED, self._inspector) | {
            "files": self._preview,
            "chart": self.chart,
        }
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
        self.tab = "channels" if tab in INSPECTED and not has_run else tab
        self.show()
        if self.is_reading:
            return self.review.reader
        if self.is_on_table:
            return self.table.rows
        first = self.channels.current if has_run else self.welcome.menu
        plan = self.board if self.board.blocks else self._contract
        return {"graph": self.graph, "plan": plan, "files": self.files, "chart": self.chart}.get(self.tab, first)

    def follow_focus(self, scope: str) -> None:
        """Switch to the tab of the focused pane.

        With the composer focused, a narrow screen keeps its tab, and a wide one goes to the channels.
        A table stays. So does the reading view, and the teams beside it are only to be looked at.
        """
        if self.is_reading:
            if any(scope in TABS[tab] for tab in INSPECTED):
                self.screen.set_focus(self.review.reader)
            return
        if scope == "inspector" and self.tab in INSPECTED:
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

    def show_messages(self, subject: Subject) -> None:
        """Follow a worker, or go to a team's channel."""
        worker = subject.worker
        if worker is None or worker.is_turn or (subject.node.is_team and not subject.own):
            self.go_to_channel(subject.node.channel)
        else:
            self.channels.follow(worker)
            self.screen.set_focus(self.select("channels"))

    def on_work_list_moved(self) -> None:
        self._inspect()

    def on_resize(self) -> None:
        self.show()

    def on_file_tree_changed(self) -> None:
        self.chart.recount()
        self.show()

    def show(self) -> None:
        view = self._session.view
        if (self.tab == "graph" and not view.run) or (self.tab == "plan" and not self.has_plan):
            self.tab = "channels"
        has_chart = bool(self.chart.figures.all or view.charts)
        facts = {"wide" if self.is_wide else "narrow": True, f"on-{self.tab}": True, "empty": not view.run}
        facts |= {"slim": self.app.size.width < 72, "chartless": not has_chart, "fileless": not self.files.files}
        facts |= {"planless": not view.plans.top, "termless": not terms.of(view.contract)}
        facts |= {"broad": self.app.size.width >= WIDE}
        facts |= {"boardless": not view.plans, "inspected": self.tab in INSPECTED}
        facts |= {"crowded": 0 < self.size.height < CROWDED and bool(view.plans.top)}
        facts |= {"inspecting": self.shell.scope == "inspector"}
        facts |= {"very-wide": self.is_wide and self.app.size.width >= VERY_WIDE and bool(view.run)}
        if self.classes != (classes := {name for name, holds in facts.items() if holds}):
            self.set_classes(classes)
            self.call_after_refresh(self._session.changed)  # panes that have come into view have their sizes by then
        self.graph.is_inspected, self.board.is_inspected = self.tab == "graph", self.tab == "plan"
        self.channels.alone = self.zoomed or self.shell.preferences.tabs
        self.channels.show()
        if self.is_wide or self.tab == "graph":
            self.graph.show(view, self._rows_for_the_team())
        if self.is_wide or self.tab == "plan":
            self._contract.show(view)
            self.board.show(view, None if self.has_class("broad") else self._rows_for_the_team() - 3)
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
        if not self.is_wide:
            self._terms.show(view)
            self._strip.show(view, self.app.size.width)
            self._tabs.put(self._titles())

    def _inspect(self) -> None:
        if self.tab in INSPECTED:
            self._inspector.show((self.graph if self.tab == "graph" else self.board).chosen)

    def _rows_for_the_team(self) -> int:
        """The most that the tree may take. Where it shares its column, that is about two thirds."""
        height = self.size.height - (not self.is_wide)
        is_alone = not self.has_plan if self.is_wide else self.has_class("broad")
        is_making_way = self.has_class("inspecting") and not self.is_wide
        return max(height if is_alone else height // 3 if is_making_way else height * 2 // 3, 3)

    def _titles(self) -> Content:
        view, is_slim = self._session.view, self.app.size.width < 60
        counts = {
            "files": sum(bool(file.stamp) for file in self.files.files.values()),
            "chart": len(self.chart.figures.all),
        }
        titles: list[Content] = []
        present = {
            "graph": view.run,
            "plan": self.has_plan,
            "read": view.document or view.drafts.file_name,
            "table": self._session.tables.names,
        }
        for name in (tab for tab in TABS if present.get(tab, True)):
            title = keys.title(name).capitalize() if view.run or name != "channels" else "Start"
            title += f" ({counts[name]})" if counts.get(name) and not is_slim else ""
            action = name if name in ("read", "table") else "show_graph" if name == "plan" else f"show_{name}"
            key = paint.text("" if is_slim else self.shell.keymap.shown(action), paint.MUTED)
            label = paint.text(f" {title} ", "bold reverse" if name == self.tab else "")
            meta = {"command": "/plan"} if name == "plan" else {"action": action}
            titles.append(paint.clickable((key + label).pad_left(1 if titles and key else 0), **meta))
        return Content("").join(titles)

"""A grid's rows, with a cursor that goes from cell to cell. Only those in view are laid out."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.cache import LRUCache
from textual.content import Content
from textual.message import Message

from teamroom.tui.screen.state.grid_view import GridView
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.text import grids
from teamroom.tui.screen.widgets.scroller import Place, Scroller
from teamroom.workspace.grid.grid import Row

PAGE_STAYS = 2
"""Seconds. The view follows the filling a page at a time, as rows that creep or race cannot be read."""


class GridRows(Scroller[int]):
    """Its blocks are the places of the rows that are listed."""

    SCOPE = "grid"

    @dataclass
    class Requested(Message):
        """The person wants something done that takes the engine or a dialog."""

        action: str

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.slots: list[grids.Slot] = []
        self.is_untouched = True
        """Until the person moves in it, the view follows the filling."""
        self._session = session
        self._drawn: GridView | None = None
        """What the slots were made for. A table that is loaded anew may have other columns."""
        self._first_column = 1
        self._revealed: object = None
        self._turned = 0.0
        self._laid_out: LRUCache[object, tuple[Row, Content]] = LRUCache(300)

    @property
    def view(self) -> GridView:
        assert self._session.tables.open
        return self._session.tables.open

    @property
    def room(self) -> int:
        return max(self.size.width - 2, 2)

    def show(self, *, is_filling: bool) -> None:
        view, height = self.view, max(self.size.height, 1)
        if self._drawn and self._drawn.file_name != view.file_name:
            self.is_untouched, self._first_column = True, 1
        self._drawn, self.blocks = view, range(len(view.listed))
        self._fit_columns()
        top = self._first().block if self.blocks else 0
        follows = view.chosen is None and self.is_untouched
        if view.chosen is not None and self._revealed != (view.chosen, view.column, height):
            top = min(max(top, view.chosen - height + 1), view.chosen)
        elif follows and not is_filling:
            top = 0
        elif follows and view.latest >= top + height - 1 and time.monotonic() >= self._turned + PAGE_STAYS:
            top, self._turned = view.latest - height // 3, time.monotonic()
        self._revealed = (view.chosen, view.column, height)
        self.go_to(Place(top, 0))

    def lines_of(self, block: int, width: int) -> Sequence[Content]:
        view = self._drawn
        if view is None or block >= len(view.listed):
            return [Content("")]
        row, chosen = view.row(block), view.column if block == view.chosen else None
        formats = tuple((each.decimals, each.largest > 9999) for each in view.measures)
        key = (id(row), chosen, tuple(self.slots), formats)
        if key not in self._laid_out:  # the row is kept, so that no other gets its id
            self._laid_out[key] = row, grids.line(view, row, self.slots, chosen)
        return [self._laid_out[key][1]]

    def is_chosen(self, block: int, line: int) -> bool:
        return block == self.view.chosen

    def scroll_lines(self, by: int) -> None:
        self.is_untouched = False
        super().scroll_lines(by)

    def action_move(self, by: int, across: int = 0) -> None:
        """The first move chooses the first row in view."""
        if self.view.chosen is None:
            self._choose(self.rows[0].place.block if self.rows else 0, self._first_column)
        else:
            self._choose(self.view.chosen + by, self.view.column + across)

    def action_page(self, by: int) -> None:
        super().action_page(by)
        if self.view.chosen is not None:
            self.action_move(by * max(self.size.height - 1, 1))

    def action_start(self) -> None:
        self._choose(0, self.view.column)

    def action_follow(self) -> None:
        self._choose(len(self.view.listed), self.view.column)

    def action_next_column(self) -> None:
        self.action_move(0, 1)

    def action_previous_column(self) -> None:
        self.action_move(0, -1)

    def action_next(self, by: int = 1) -> None:
        if self.view.choose_next_to_review(by):
            self.moved()
        else:
            self._session.tell("No cell is flagged, unchecked or unreadable.", "plain")

    def action_previous(self) -> None:
        self.action_next(-1)

    def action_sort(self, column: int | None = None) -> None:
        self.view.column = self.view.column if column is None else column
        self.view.sort()
        self.action_start()

    def action_filter(self) -> None:
        view = self.view
        view.is_filtered = not view.is_filtered
        view.arrange()
        if view.is_filtered:
            view.chosen = None
            view.choose_next_to_review(1)
        self.moved()
        if not view.listed:
            self._session.tell(
                f"No row is to review. {self.shell.keymap.shown('grid.filter')} shows them all.", "plain"
            )

    def request(self, action: str) -> None:
        self.post_message(self.Requested(action))

    def moved(self) -> None:
        self.is_untouched, self._revealed = False, None
        self._session.remark = None
        self._session.changed(urgent=True)

    def on_click(self, event: events.Click) -> None:
        at, column = event.get_content_offset(self), event.style.meta.get("grid_column")
        if at and at.y < len(self.rows) and column is not None:
            self._choose(self.rows[at.y].place.block, column)
            if event.chain > 1:
                self.request("correct")
        self.is_untouched = False

    def on_resize(self) -> None:
        self._session.changed(urgent=True)

    def _choose(self, at: int, column: int) -> None:
        self.view.choose(at, column)
        self.moved()

    def _fit_columns(self) -> None:
        """Scroll sideways as little as brings the chosen column into view, and leave no room unused."""
        view = self.view
        sizes = grids.widths(view, self.room)

        def reaches(first: int, column: int) -> bool:
            return grids.slots(sizes, first, self.room)[-1].column >= column

        last = len(sizes) - 1
        first = min(self._first_column, view.column or last, next(at for at in range(1, last + 1) if reaches(at, last)))
        self._first_column = next(at for at in range(first, last + 1) if reaches(at, view.column))
        self.slots = grids.slots(sizes, self._first_column, self.room)

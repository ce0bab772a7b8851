"""A table's frame: its header, rows and counts, with the chosen cell's evidence beside them or under them."""

from textual import events, getters, work
from textual.app import ComposeResult
from textual.containers import Container, Vertical

from teamroom.tui.screen.base_app import BaseApp
from teamroom.tui.screen.state.grid_view import TO_REVIEW
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.text import cells, grids, paint
from teamroom.tui.screen.widgets.grid_rows import GridRows
from teamroom.tui.screen.widgets.label import Label, entitle
from teamroom.tui.screen.widgets.scroller import Page
from teamroom.workspace.errors import Problem
from teamroom.workspace.text.wording import plural

LOW = 13
"""In fewer rows than this, there is no room for the evidence under the table."""


class TablePane(Container):
    shell = getters.app(BaseApp)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.rows = GridRows(session)
        self._session = session
        self._header, self._footer, self._evidence = Label(), Label(), Page(classes="pane evidence")
        self._frame = Vertical(self._header, self.rows, self._footer, classes="pane frame")
        self._evidence.can_focus = False
        self._noted: object = None

    def compose(self) -> ComposeResult:
        yield from (self._frame, self._evidence)

    @property
    def is_filling(self) -> bool:
        run = self._session.view
        return run.live and not run.ask and run.filling == self.rows.view.file_name

    @property
    def progress(self) -> str:
        """How far the filling has got, once there is anything to go by."""
        view, run = self.rows.view, self._session.view
        return grids.progress(view, run.spend) if self.is_filling and view.is_under_way and not run.held else ""

    @property
    def hint(self) -> str:
        is_chosen = self.rows.view.chosen is not None
        return "" if is_chosen or self._session.view.ask else "The arrow keys choose a cell, and show its passage."

    @property
    def keys(self) -> list[str]:
        """The actions that apply now, for the key line, the most useful first."""
        view, ask = self.rows.view, self._session.view.ask
        if ask and ask.table:
            return ["grid.edit_columns"]
        has_doubts = any(view.tally[each] for each in TO_REVIEW)
        wanted = {
            "grid.correct": view.chosen is not None and view.column,
            "grid.ask_again": view.chosen is not None,
            "grid.next": has_doubts,
            "grid.filter": has_doubts or view.is_filtered,
            "grid.sort": view.chosen is not None,
            "grid.add_column": True,
            "grid.edit_columns": True,
            "search": True,
        }
        return [id for id, applies in wanted.items() if applies]

    def show(self) -> None:
        tables, view = self._session.tables, self.rows.view
        if tables.is_stale:
            self._load_again()
        view.catch_up(is_filling=self.is_filling)
        self.set_class(view.chosen is None or self.size.height < LOW, "plain")
        self.rows.show(is_filling=self.is_filling)
        self._header.put(grids.header(view, self.rows.slots))
        self._footer.put(grids.footer(view, self.rows.slots, self.rows.room))
        queued = f"{plural(len(tables.queued), 'request')} queued" if tables.queued else ""
        saving = f"saving {plural(tables.saving, 'correction')}" if tables.saving else ""
        pending = " · ".join(filter(None, [saving, queued]))
        entitle(self._frame, grids.title(view), paint.text(pending, paint.TONES["warning"]))
        self._show_evidence()

    def on_click(self, event: events.Click) -> None:
        if (column := event.style.meta.get("grid_heading")) is not None:
            self.rows.action_sort(column)
            self.screen.set_focus(self.rows)

    def on_resize(self) -> None:
        self._session.changed()

    @work
    async def _load_again(self) -> None:
        try:
            await self._session.tables.load()
        except Problem as problem:
            self._session.tell(str(problem), "error")
        self._session.changed()

    def _show_evidence(self) -> None:
        view, column, height = self.rows.view, self.rows.view.column, self._evidence.size.height
        row = None if view.chosen is None else view.row(view.chosen)
        if self._noted == (now := (view, row, column, height)):
            return
        self._noted = now
        if row:
            entitle(self._evidence, paint.line(cells.title(view, row, column)))
            self._evidence.put([lambda width: cells.account(view, row, column, width, height)], from_start=True)
        else:
            entitle(self._evidence, paint.text("Columns"))
            self._evidence.put([lambda width: cells.questions(view, width)], from_start=True)
        if not height:  # it is only now coming into view
            self.call_after_refresh(self._show_evidence)

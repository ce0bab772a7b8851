"""What the keys that work everywhere do. Each method is an action of the key table."""

import time
from collections.abc import Callable
from functools import partial

from textual.widget import Widget

from teamroom.tui.screen import keys
from teamroom.tui.screen.base_app import BaseApp
from teamroom.tui.screen.dialogs import finder
from teamroom.tui.screen.dialogs.help import Help
from teamroom.tui.screen.dialogs.picker import Picker
from teamroom.tui.screen.slash.commands import COMMANDS
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.widgets.ask import AskPane
from teamroom.tui.screen.widgets.composer import Composer
from teamroom.tui.screen.widgets.note import NotePane
from teamroom.tui.screen.widgets.scroller import Scroller
from teamroom.tui.screen.widgets.workbench import TABS, Workbench
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.runs import RESUMABLE

NO_RUN = "That needs a run on show. Give a goal, or pick one with /runs."
REACTION = 1
"""Seconds. A key that would close a document or table so soon after it opened by itself was meant to open it."""
BACKING_OUT = 20
"""Seconds after Esc has closed or left something, within which the next may be one too many."""


class Controls:
    def __init__(
        self,
        app: BaseApp,
        session: Session,
        bench: Workbench,
        composer: Composer,
        ask: AskPane,
        note: NotePane,
        submit: Callable[[str], None],
    ) -> None:
        self._app, self._session, self._submit = app, session, submit
        self._bench, self._composer, self._ask, self._note = bench, composer, ask, note
        self._backing_out_until = 0.0

    async def perform(self, id: str) -> None:
        """Perform the key table's action with this id, first moving to its pane if it has one."""
        scope, _, name = id.rpartition(".")
        if id != "interrupt":
            self._backing_out_until = time.monotonic() + BACKING_OUT if id == "dialog.close" else 0
        try:
            if not scope:
                if opening := getattr(self, name)():
                    await opening
            elif len(self._app.screen_stack) > 1:
                await self._app.run_action(name, self._app.screen)
            elif scope == "reader":
                self._in_reader(name)
            elif scope == "grid":
                self._in_grid(name)
            else:
                await self._app.run_action(name, self._go_to(scope))
        except Problem as problem:
            self._session.tell(str(problem), "error")

    def interrupt(self) -> None:
        """Go back by one step. With none left, interrupt, but not for what may be one Esc too many."""
        is_backing_out, self._backing_out_until = time.monotonic() < self._backing_out_until, 0
        self._session.tell("")
        if self._composer.close_completions() or self._go_back():
            self._backing_out_until = time.monotonic() + BACKING_OUT
        elif self._session.view.live and is_backing_out:
            key = self._app.keymap.shown("interrupt")
            self._session.tell(f"Nothing is left to close. Press {key} again to interrupt the work.", "plain")
        elif self._session.view.live:
            self._submit("/interrupt")

    def _go_back(self) -> bool:
        """Leave a note, a zoom, a choice or a pane. False if there is none to leave."""
        bench, screen = self._bench, self._app.screen
        if self._session.note:
            self._session.note = None
        elif self._ask.display and self._ask.has_class("large"):
            self._ask.remove_class("large")
        elif bench.is_following:
            bench.channels.follow(None)
            screen.set_focus(bench.select("graph"))
        elif bench.zoomed:
            bench.zoomed = False
        elif bench.is_reading and self._session.quote and self._composer.text:
            add, discard = map(self._app.keymap.shown, ("composer.send", "copy_or_clear"))
            self._session.tell(f"Press {add} to add this comment, or {discard} to discard it.", "warning")
            screen.set_focus(self._composer)
        elif bench.is_reading and bench.review.reader.reading.span:
            bench.choose_nothing()
            screen.set_focus(bench.review.reader)
        elif bench.tab != "channels" or screen.focused is not self._composer:
            bench.select("channels")
            screen.set_focus(self._composer)
        else:
            return False
        return True

    def read(self) -> None:
        if not self._bench.is_reading:
            self._submit("/read")
        elif time.monotonic() > self._bench.opened_itself + REACTION:
            self._bench.stop_reading()
            self._app.screen.set_focus(self._composer)

    def table(self) -> None:
        bench = self._bench
        if not bench.is_on_table:
            self._submit("/table")
        elif self._app.scope != "grid":
            self._app.screen.set_focus(bench.table.rows)
        elif time.monotonic() > bench.opened_itself + REACTION:
            bench.leave_table()
            self._app.screen.set_focus(self._composer)

    def send_comments(self) -> None:
        self._composer.send_comments()

    def approve(self) -> None:
        self._submit("/approve")

    def always(self) -> None:
        self._submit("/always")

    def deny(self) -> None:
        self._submit("/deny")

    async def palette(self) -> None:
        async def chosen(id: str | None) -> None:
            if id and id.startswith("/"):
                self._submit(id)
            elif id:
                await self.perform(id)

        await self._app.push_screen(
            Picker("Actions", finder.actions(self._app.keymap, self._app.scope, COMMANDS)), chosen
        )

    async def help(self) -> None:
        await self._app.push_screen(Help(self._app.scope, COMMANDS))

    def search(self) -> None:
        if self._bench.is_reading:
            self._bench.review.reader.request("search")
        elif self._bench.is_on_table:
            self._in_grid("search")
        else:
            self._submit("/find")

    def show_channels(self) -> None:
        self._show("channels")

    def show_graph(self) -> None:
        if not self._session.view.run:
            raise Problem(NO_RUN)
        if self._app.scope == "graph" and self._bench.has_plan:
            self._show("plan")
        else:
            self._show("plan" if self._app.scope in TABS["plan"] else "graph")
            if self._bench.tab == "graph":
                self._bench.graph.choose_a_stalled_worker()

    def show_files(self) -> None:
        self._show("files")

    def show_chart(self) -> None:
        self._show("chart")

    def claims(self) -> None:
        self._submit("/sources")

    def runs(self) -> None:
        self._submit(f"/runs {self._session.next_run or ''}")

    def zoom(self) -> None:
        if self._ask.display and self._app.scope in ("composer", "ask"):
            self._ask.toggle_class("large")
        else:
            self._bench.zoomed = not self._bench.zoomed
            self._bench.show()
        self._session.changed()

    def next_pane(self, by: int = 1) -> None:
        """Focus the next pane. The inspector comes after the team and the plan, as any other pane would hide it."""
        screen = self._app.screen
        first = ("graph", "contract", "plan", "inspector")
        panes = sorted(screen.focus_chain, key=lambda pane: getattr(pane, "SCOPE", "") not in first)
        screen.set_focus(panes[((panes.index(screen.focused) if screen.focused in panes else -1) + by) % len(panes)])

    def previous_pane(self) -> None:
        self.next_pane(-1)

    def next_channel(self) -> None:
        self._bench.turn_channel(1, unread_first=True)

    def layout(self) -> None:
        self._app.preferences.change("tabs", not self._app.preferences.tabs)
        self._session.tell(f"Channels are {'tabs' if self._app.preferences.tabs else 'tiles'}.")

    def folds(self) -> None:
        self._bench.channels.toggle_folds()

    def page_up(self) -> None:
        self._page(-1)

    def page_down(self) -> None:
        self._page(1)

    def copy_or_clear(self) -> None:
        selected = self._composer.selected_text
        came_back = selected == self._composer.text and selected.startswith("/")
        if text := self._app.screen.get_selected_text() or ("" if came_back else selected):
            self._session.tell(self._app.copy(text))
        elif self._composer.text:
            self._composer.clear()
        else:
            self._session.tell(f"{self._app.keymap.shown('quit')} leaves teamroom.", "plain")

    def quit(self) -> None:
        if getattr(self._app.screen, "is_unsaved", False):  # closing it asks what is to become of the edit
            self._app.call_next(self.perform, "dialog.close")
        elif len(self._app.screen_stack) > 1:  # asked twice, or from a dialog: leave, and let any run go on
            self._app.exit()
        else:
            self._submit("/quit")

    def _show(self, tab: str) -> None:
        """Show and focus a tab, or go back to the composer if the tab already has the focus."""
        is_there = self._app.scope in TABS[tab]
        self._app.screen.set_focus(self._composer if is_there else self._bench.select(tab))

    def _in_reader(self, name: str) -> None:
        """Perform one of the reading view's actions. The reader moves by itself, and passes the rest on."""
        if not self._bench.is_reading:
            raise Problem(f"That is in the reading view: {self._app.keymap.shown('read')} opens it.")
        reader = self._bench.review.reader
        self._app.screen.set_focus(self._composer if name == "comment" else reader)
        if name != "comment":
            getattr(reader, f"action_{name}", partial(reader.request, name))()

    def _in_grid(self, name: str) -> None:
        if not self._bench.is_on_table:
            raise Problem(f"That is in a table: {self._app.keymap.shown('table')} opens it.")
        self._app.screen.set_focus(rows := self._bench.table.rows)
        view = self._session.view
        if name == "correct" and rows.view.chosen is None and (view.held or view.status in RESUMABLE):
            self._submit("")  # the screen says that Enter goes on
        else:
            getattr(rows, f"action_{name}", partial(rows.request, name))()

    def _go_to(self, scope: str) -> Widget:
        if scope != keys.SHARED.get(self._app.scope, self._app.scope):
            tab = next((tab for tab, scopes in TABS.items() if scope in scopes), None)
            self._app.screen.set_focus(self._bench.select(tab) if tab else self._composer)
        if scope != keys.SHARED.get(self._app.scope, self._app.scope) or self._app.focused is None:
            raise Problem("That is on the start screen: /new leads there." if scope == "welcome" else NO_RUN)
        return self._app.focused

    def _page(self, by: int) -> None:
        if isinstance(self._app.focused, Scroller) and not (self._bench.is_reading and self._ask.display):
            self._app.focused.action_page(by)
        elif self._ask.display and self._ask.overflows:
            self._ask.action_page(by)
        elif self._note.display and self._note.overflows:
            self._note.action_page(by)
        else:
            self._bench.page(by)

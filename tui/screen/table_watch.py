"""What the screen does unasked as a table is filled: show it, make way for the answer, and start what is queued."""

import time
from collections.abc import Awaitable, Callable

from teamroom.tui.screen.base_app import BaseApp
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.state.tables import Request
from teamroom.tui.screen.widgets.workbench import Workbench
from teamroom.workspace.errors import Problem


class TableWatch:
    def __init__(
        self,
        app: BaseApp,
        session: Session,
        bench: Workbench,
        attempt: Callable[[Awaitable[object]], None],
        start: Callable[[Request], Awaitable[None]],
    ) -> None:
        self._app, self._session, self._bench, self._attempt, self._start = app, session, bench, attempt, start
        self._filling: tuple[str | None, str] = (None, "")
        self._live_run: str | None = None
        self._is_starting = False

    def look(self) -> None:
        """Act on whatever has changed since the last draw."""
        session, view = self._session, self._session.view
        if self._filling != (filling := (view.run, view.filling)):
            self._filling = filling
            if view.filling and view.status not in ("done", "incomplete") and not self._is_busy():
                self._attempt(self._show(view.filling))
        has_just_ended, self._live_run = self._live_run == view.run and not view.live, view.run if view.live else None
        if has_just_ended and view.run and self._bench.is_on_table:
            self._show_the_end()
        request = next((each for each in session.tables.queued if not session.fillers(each.file_name)), None)
        if request and not (session.starting or self._is_starting):
            self._is_starting = True
            session.tables.queued.remove(request)
            self._attempt(self._start_queued(request))

    def _is_busy(self) -> bool:
        is_elsewhere = self._bench.tab != "channels" or self._app.scope not in ("composer", "welcome")
        return self._session.is_typing or len(self._app.screen_stack) > 1 or is_elsewhere

    async def _show(self, file_name: str) -> None:
        await self._bench.show_table(file_name, unless=self._is_busy)
        if self._bench.is_on_table and self._bench.table.rows.view.chosen is None:
            self._bench.table.rows.is_untouched = True
        self._bench.opened_itself = time.monotonic()

    def _show_the_end(self) -> None:
        """A lead's answer and a failure are in the channels. Go there, unless the person is at work in the table."""
        view = self._session.view
        has_only_filled = view.is_table and not view.filling
        if view.status not in ("done", "incomplete", "failed") or has_only_filled:
            return
        if self._bench.table.rows.is_untouched:
            self._bench.leave_table()
        else:
            what = "why it failed" if view.status == "failed" else "its answer"
            self._session.tell(f"The run has ended. {self._app.keymap.shown('interrupt')} shows {what}.", "warning")

    async def _start_queued(self, request: Request) -> None:
        try:
            await self._start(request)
        except Problem as problem:
            raise Problem(f"“{request.goal}” could not start. {problem}") from None
        finally:
            self._is_starting = False
            self._session.changed()

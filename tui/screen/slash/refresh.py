"""Seeing what is out of date, and refreshing it. What works that out is imported on first use, off the event loop."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace

from teamroom.tui.screen.slash.base import Base
from teamroom.tui.screen.state.habits import REMEMBERED
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import link
from teamroom.workspace.journal.journal import Journal

if TYPE_CHECKING:
    from teamroom.workspace.status.orders import Refresh

T = TypeVar("T")
POLL = 0.3
"""Seconds between looks at whether one run of a refresh has ended, so that the next can start."""


class RefreshCommands(Base):
    async def tell_what_is_stale(self) -> None:
        """Say on opening what is out of date, unless the person has begun something meanwhile."""

        def notice(journal: Journal) -> str:
            from teamroom.workspace.status import status, wording

            return wording.notice(status.of(journal))

        session, last_run = self._session, self._session.view.run
        with suppress(Problem):  # connecting says what is wrong with the journal
            session.stale = await self._read(notice)
        if session.stale and session.view.run and session.view.run == last_run and not (session.live or session.remark):
            session.tell(f"{session.stale} /status has the details, and /refresh updates.", "warning")
        session.changed()

    async def slash_status(self, _: str) -> None:
        """The sources that are new, changed or gone, and what rests on them"""
        from teamroom.tui.screen.dialogs.status import StatusPage

        def read(journal: Journal) -> tuple[list[str], str]:
            from teamroom.workspace.status import status, wording

            found = status.of(journal)
            return wording.lines(found, "/refresh"), wording.notice(found)

        lines, self._session.stale = await self._read(read)
        await self._ask(StatusPage(lines))

    async def slash_refresh(self, typed: str) -> None:
        """Bring what is out of date in line with its sources; `/refresh FILE`"""
        from teamroom.workspace.status import wording
        from teamroom.workspace.status.orders import Refresh

        refresh = Refresh(self._for_a_refresh(), typed.strip().removeprefix("@") or None)
        if run := await self._start_next(refresh):
            self._session.stale = ""
            self._bench.stop_reading()
            self._app.run_worker(self._go_on(refresh, run))
        elif refresh.status and (refresh.status.unfollowed or not refresh.status.is_current):
            await self.slash_status("")
        elif refresh.status:
            self._session.stale = "" if not typed.strip() else self._session.stale
            self._session.tell(wording.CURRENT)

    async def _start_next(self, refresh: "Refresh") -> str | None:
        """Start or resume a refresh's next run, if it has one, and return its id."""
        live = list(self._session.live)
        command = await self._read(lambda journal: None if refresh.has_halted(journal) else refresh.next(journal, live))
        accepted = await self._trusted(command) if command else None
        return accepted.run if accepted else None

    async def _go_on(self, refresh: "Refresh", run: str | None) -> None:
        """Start each further run that a refresh takes, once the one before has ended."""
        folder = self._session.folder
        try:
            while run:
                await asyncio.sleep(POLL)
                # The screen may not yet have heard of the run's start, so the engine has the last word.
                if run not in self._session.live and run not in await asyncio.to_thread(link.live_runs, folder):
                    run = await self._start_next(refresh)
        except Problem as problem:
            self._session.tell(str(problem), "error")

    def _for_a_refresh(self) -> cmd.Setup:
        """A file is refreshed from its own sources and by its own team, not those that are chosen for the next goal."""
        setup = self._session.setup
        return replace(setup, flags={name: value for name, value in setup.flags.items() if name not in REMEMBERED})

    async def _read(self, work: Callable[[Journal], T]) -> T:
        """Work on the journal in a thread that quitting does not wait for, as a source may be on a disk that hangs."""
        future = Future[T]()

        def perform() -> None:
            if not future.set_running_or_notify_cancel():
                return
            try:
                with Journal(self._session.folder) as journal:
                    future.set_result(work(journal))
            except Exception as error:
                future.set_exception(error)

        threading.Thread(target=perform, daemon=True).start()
        return await asyncio.wrap_future(future)

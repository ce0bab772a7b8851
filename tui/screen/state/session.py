"""The screen's state, with no widgets: the run on show, and the engine behind it."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePath
from typing import Any

from msgspec.structs import replace

from teamroom.tui.screen.state.bookmark import Bookmark, Quote
from teamroom.tui.screen.state.connection import Connection
from teamroom.tui.screen.state.tables import Tables
from teamroom.tui.screen.state.transcript import Tone
from teamroom.tui.screen.state.view import UNUSED, RunView
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import database, runs
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.link import Link
from teamroom.workspace.settings import config

EARLIER_SHOWN = 5
UNDER_REVIEW = (ev.Commented, ev.Decided, ev.Citations, ev.FileChanged, ev.Dismissed, ev.Steer, ev.Chart, ev.Source)


class Session:
    def __init__(
        self, folder: Folder, setup: cmd.Setup, on_change: Callable[..., None], on_call: Callable[[], None]
    ) -> None:
        """`on_change` is called when a draw is needed, and `on_call` when a run needs the person or ends."""
        self.folder = folder
        self.setup = setup
        self.view = RunView()
        self.tables = Tables(folder)
        self.ready = cmd.Ready()
        self.problem = ""
        self.remark: tuple[str, Tone] | None = None
        """The answer to the last thing that the person did, until they do another."""
        self.bookmark = Bookmark.of(folder)
        self.is_typing = False
        self.quote: Quote | None = None
        self.to_read: str | None = None
        """The document of a run that has just ended, until the screen has opened it."""
        self.reviewed = 0
        """The seq of the latest event that bears on what the reading view shows."""
        self.live: list[str] = []
        """The ids of the live runs."""
        self.starting = 0
        """How many commands to start or resume a run the engine has yet to answer."""
        self.runs: list[runs.Summary] = []
        self.teams: dict[str, str] = {}
        self.revision = 0
        """Rises with every change but the growth of a reply."""
        self._on_stream, self._on_call = on_change, on_call
        self._connection: Connection | None = None
        self._connecting = asyncio.Lock()
        self._reconnecting: asyncio.Task[None] | None = None
        self._seq = 0
        self._waits: dict[str | None, cmd.Waiting] = {None: cmd.Waiting(text="Starting the engine")}
        """What each run as a whole is waiting for. The engine's own wait is under None."""

    @property
    def waiting(self) -> cmd.Waiting:
        """What the run on show, or else the engine, is waiting for."""
        own = self._waits.get(self.view.run)
        return own if own and own.text else self._waits.get(None, cmd.Waiting())

    @property
    def team(self) -> str:
        """The name of the team that the next goal goes to."""
        if self.view.run and "team" not in self.setup.flags:
            return self.view.team
        return PurePath(config.merge(self.setup.standing, self.setup.flags).team).stem

    async def open(self, run: str | None) -> None:
        """Show the named run, or else the live one, or else one that was left with a draft or needing the person."""
        with suppress(Problem):  # connecting says what is wrong with the journal
            await self.tables.read_names()
        await self._try_to_connect()
        self.read_runs()
        latest = next(reversed(self.runs), None)
        if not (run or self.live) and self.bookmark.draft and any(each.id == self.bookmark.run for each in self.runs):
            run = self.bookmark.run
        if not (run or self.live) and latest and latest.status(None) in ("waiting", "interrupted"):
            run = latest.id
        if run and run != self.view.run:
            self.show(run)

    def read_runs(self) -> None:
        with Journal(self.folder) as journal:
            self.runs = list(runs.summaries(journal).values())

    async def list_teams(self) -> None:
        with suppress(Problem):
            self.teams = (await self.send(cmd.ListTeams())).teams
            self.changed()

    def show(self, run: str | None) -> None:
        """Put a run on show, rebuilding the view from its events and those of the runs that it follows up."""
        view = RunView()
        if run:
            with Journal(self.folder) as journal:
                earlier = runs.earlier(journal, runs.find(journal, run).started)[-EARLIER_SHOWN:]
                until = self._seq if self._connection or self._connecting.locked() else journal.last_seq()
                for id in (*(each.id for each in earlier), run):
                    for event in journal.replay(id, until, UNUSED):
                        view.apply(event)
            if run not in self.live:
                view.lose_engine()
        self.view = view
        self.changed()

    def tell(self, text: str, tone: Tone = "good") -> None:
        """Show a remark above the composer. Empty text clears it."""
        self.remark = (text, tone) if text else None
        self.changed()

    async def send(self, command: cmd.Command) -> cmd.Accepted:
        if not isinstance(command, cmd.Start | cmd.Resume | cmd.Rewind):
            return await (await self._connect()).request(command)
        self.starting += 1
        try:
            accepted = await (await self._connect()).request(command)
        finally:
            self.starting -= 1
        if accepted.run != self.view.run:
            self.show(accepted.run)
        return accepted

    async def adjust(self, flags: dict[str, Any]) -> None:
        """Set these options for the run on show if it is live, and for the runs that this screen starts."""
        setup = replace(self.setup, flags=self.setup.flags | flags)
        if self.view.live:
            await self.send(cmd.Adjust(run=self.view.run, setup=replace(setup, flags=flags)))
        self.setup = setup

    def keep_place(self, draft: str) -> None:
        """Store what has been read and what is typed, for the next screen on this workspace."""
        self.bookmark.draft, self.bookmark.run, self.bookmark.quote = draft, self.view.run, self.quote
        self.bookmark.save(self.folder)

    def close(self) -> None:
        if self._reconnecting:
            self._reconnecting.cancel()
        if self._connection:
            self._connection.close()
            self._connection = None

    def changed(self, *, urgent: bool = False) -> None:
        self.revision += 1
        self._on_stream(urgent=urgent)

    async def _connect(self) -> Connection:
        async with self._connecting:
            if self._connection is None:
                if self._seq and not self.folder.journal.exists():  # a new engine would make the folder again
                    raise database.moved(self.folder.root)
                link = await asyncio.to_thread(Link.find_or_start, self.folder)
                missed = self._started_meanwhile()
                self._seq, self.live, self._waits = link.hello.seq, link.hello.live, {}
                self.tables.is_stale = True  # cells may have been missed
                self.show(missed or self.view.run or next(reversed(self.live), None))
                self._connection = Connection(link, self._take, self._lose)
                await self._connection.request(cmd.Attend())
            assert self._connection
            return self._connection

    def _started_meanwhile(self) -> str | None:
        """The id of the latest run that another program started while this screen had no engine, if any."""
        if not self._seq or self.is_typing:
            return None
        with Journal(self.folder) as journal:
            started = journal.select("seq > ? AND type = 'run_started'", self._seq)
        return started[-1].run if started else None

    async def _try_to_connect(self, after: float = 0) -> None:
        await asyncio.sleep(after)
        try:
            await self._connect()
        except Problem as problem:
            self.problem, self._waits = str(problem), {}
            self.changed()

    def _lose(self) -> None:
        self._connection, self.live, self._waits = None, [], {}
        self.view.lose_engine()
        self._reconnecting = asyncio.create_task(self._try_to_connect(after=0.3))
        self.changed()

    def _take(self, message: cmd.Incoming) -> None:
        watching = message.run == self.view.run and message.run in self.live
        match message:
            case ev.Event():
                self._take_event(message)
            case cmd.Delta() if watching:
                self.view.transcript.stream(message)
                self._on_stream()
                return
            case cmd.Drafting() if watching:
                self.view.drafts.take(message)
            case cmd.Waiting(path=()):
                self._waits[message.run] = message
            case cmd.Waiting() if watching:
                self.view.wait(message)
            case cmd.AtNode() if watching:
                self.view.move(message)
            case cmd.Ready():
                self.ready, self.problem = message, message.problem
            case cmd.Fault():
                self._take_fault(message)
        self.changed()

    def _take_fault(self, fault: cmd.Fault) -> None:
        for run in [fault.run] if fault.run else self.live:
            self._note_end(run)
        if fault.run in (None, self.view.run):
            self.problem = fault.text
            self._on_call()
            self.view.lose_engine()

    def _note_end(self, run: str) -> None:
        self.live = [each for each in self.live if each != run]
        self._waits.pop(run, None)

    def _take_event(self, event: ev.Event) -> None:
        self._seq = event.seq
        self.tables.take(event)
        self.reviewed = event.seq if isinstance(event, UNDER_REVIEW) else self.reviewed
        match event:
            case ev.Ask(state="open") | ev.RunFinished(status="done" | "incomplete" | "failed" | "limit"):
                self._on_call()
        if isinstance(event, ev.RunStarted | ev.RunResumed):
            self.live, self.problem = list(dict.fromkeys([*self.live, event.run])), ""
            is_occupied = self.view.live or self.is_typing  # a draft must not change its addressee
            if event.run != self.view.run and not is_occupied:
                self.show(event.run)
                return
        elif isinstance(event, ev.RunFinished):
            self._note_end(event.run)
            self.remark = None
        if event.run == self.view.run:
            self.view.apply(event)
            if isinstance(event, ev.RunFinished) and event.status in ("done", "incomplete"):
                self.to_read = self.view.document if self.view.is_check or self.view.document in event.files else None

"""The views of a workspace's runs, kept up with what its engine says. One of them is on show."""

import asyncio
from collections.abc import Callable

from teamroom.tui.screen.state.connection import Connection
from teamroom.tui.screen.state.tables import Tables
from teamroom.tui.screen.state.transcript import ENGINE_LOST
from teamroom.tui.screen.state.view import UNUSED, RunView
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import database, runs, signals
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.link import Link

EARLIER_SHOWN = 5
UNDER_REVIEW = (
    ev.Commented,
    ev.Decided,
    ev.Citations,
    ev.FileChanged,
    ev.Dismissed,
    ev.Steer,
    ev.Chart,
    ev.Source,
    ev.Referenced,
)


class Feed:
    def __init__(
        self, folder: Folder, preferred: str | None, on_change: Callable[..., None], on_call: Callable[[], None]
    ) -> None:
        """`preferred` is the run to open on if it is live.

        `on_change` is called when a draw is needed, and `on_call` when a run needs the person or ends.
        """
        self.folder, self._preferred = folder, preferred
        self.view = RunView()
        self.others: dict[str, RunView] = {}
        """The runs that are not on show, but are live or have ended since they last were. They are kept up to date."""
        self.tables = Tables(folder)
        self.ready = signals.Ready()
        self.problem = ""
        self.is_typing = False
        self.reviewed = 0
        """The seq of the latest event that bears on what the reading view shows."""
        self.live: list[str] = []
        """The ids of the live runs."""
        self.starting = 0
        """How many commands to start or resume a run the engine has yet to answer."""
        self.revision = 0
        """Rises with every change but the growth of a reply."""
        self._on_stream, self._on_call = on_change, on_call
        self._connection: Connection | None = None
        self._connecting = asyncio.Lock()
        self._reconnecting: asyncio.Task[None] | None = None
        self._seq = 0
        self._waits: dict[str | None, signals.Waiting] = {None: signals.Waiting(text="Starting the engine")}
        """What each run as a whole is waiting for. The engine's own wait is under None."""

    @property
    def waiting(self) -> signals.Waiting:
        """What the run on show, or else the engine, is waiting for."""
        own = self._waits.get(self.view.run)
        return own if own and own.text else self._waits.get(None, signals.Waiting())

    @property
    def views(self) -> list[RunView]:
        """The run on show, if any, and the others."""
        return [view for view in (self.view, *self.others.values()) if view.run]

    @property
    def next_run(self) -> str | None:
        """The other run to switch to: one that needs the person, or else the next in order."""
        ring = sorted(self.others, key=lambda run: (_order(run) < _order(self.view.run or ""), _order(run)))
        is_answering = self.view.ask is not None
        return next((run for run in ring if self.others[run].ask and not is_answering), next(iter(ring), None))

    def view_of(self, run: str | None) -> RunView | None:
        return self.view if run and run == self.view.run else self.others.get(run or "")

    def fillers(self, table: str) -> list[RunView]:
        """The runs at work on a table. A request follows up the run that filled it, so it waits for that to end."""
        return [
            view for view in self.views if table in view.own_tables and (view.live or view.status in runs.RESUMABLE)
        ]

    def show(self, run: str | None) -> None:
        """Put a run on show, or with None the start screen. The one that was there goes on being followed if live."""
        if run != self.view.run:
            before = self.view
            self.view = self.others.pop(run) if run and run in self.others else self._replayed(run)
            if before.run and before.live:
                self.others[before.run] = before
        self.changed()

    def reload(self) -> None:
        """Build the view of the run on show again, from the journal."""
        self.view = self._replayed(self.view.run)
        self.changed()

    async def send(self, command: cmd.Command, *, shows: bool = True) -> signals.Accepted:
        """Send a command to the engine. With `shows`, a run that it starts is put on show."""
        if not isinstance(command, cmd.Start | cmd.Resume | cmd.Rewind):
            return await (await self._connect()).request(command)
        self.starting += 1
        try:
            accepted = await (await self._connect()).request(command)
        finally:
            self.starting -= 1
        if shows:
            self.show(accepted.run)
        return accepted

    def close(self) -> None:
        if self._reconnecting:
            self._reconnecting.cancel()
        if self._connection:
            self._connection.close()
            self._connection = None

    def changed(self, *, urgent: bool = False) -> None:
        self.revision += 1
        self._on_stream(urgent=urgent)

    def _replayed(self, run: str | None) -> RunView:
        """A view of a run, built from its events and those of the runs that it follows up."""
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
        return view

    async def _connect(self, first: str | None = None) -> Connection:
        async with self._connecting:
            if self._connection is None:
                if self._seq and not self.folder.journal.exists():  # a new engine would make the folder again
                    raise database.moved(self.folder.root)
                link = await asyncio.to_thread(Link.find_or_start, self.folder)
                missed = self._started_meanwhile()
                self._seq, self.live, self._waits = link.hello.seq, link.hello.live, {}
                self.tables.is_stale = True  # cells may have been missed
                pressing = self._preferred if self._preferred in self.live else next(reversed(self.live), None)
                self._catch_up(first or self.view.run or missed or pressing)
                self._connection = Connection(link, self._take, self._lose)
                await self._connection.request(cmd.Attend())
            assert self._connection
            return self._connection

    def _catch_up(self, run: str | None) -> None:
        """Build every view afresh, as events may have been missed, and show `run`."""
        if self.view.run:
            self.reload()
        self.others = {id: self._replayed(id) for id in {*self.others, *self.live} if id != self.view.run}
        self.show(run)

    def _started_meanwhile(self) -> str | None:
        """The id of the latest run that another program started while this screen had no engine, if any."""
        if not self._seq or self.is_typing:
            return None
        with Journal(self.folder) as journal:
            started = journal.select("seq > ? AND type = 'run_started'", self._seq)
        return started[-1].run if started else None

    async def _try_to_connect(self, after: float = 0, first: str | None = None) -> None:
        await asyncio.sleep(after)
        try:
            await self._connect(first)
        except Problem as problem:
            self.problem, self._waits = str(problem), {}
            self.changed()

    def _lose(self) -> None:
        self._connection, self.live, self._waits = None, [], {}
        for view in self.views:
            view.lose_engine()
            view.transcript.leave_unanswered(ENGINE_LOST)  # a run that has ended can be asked too
        self._reconnecting = asyncio.create_task(self._try_to_connect(after=0.3))
        self.changed()

    def _take(self, message: signals.Incoming) -> None:
        view = self.view_of(message.run)
        match message:
            case signals.Delta():
                if view:
                    view.stream(message)
                if view is self.view:
                    self._on_stream()
                return
            case ev.Event():
                self._take_event(message, view)
            case signals.Drafting() if view:
                view.drafts.take(message)
            case signals.Waiting(path=()):
                self._waits[message.run] = message
            case signals.Waiting() if view:
                view.crew.wait(message)
            case signals.AtNode() if view:
                view.crew.move(message)
            case signals.Ready():
                self.ready, self.problem = message, message.problem
            case signals.Fault():
                self._take_fault(message)
        if view in (self.view, None) or isinstance(message, ev.Event):
            self.changed()

    def _take_fault(self, fault: signals.Fault) -> None:
        for run in [fault.run] if fault.run else self.live:
            self._note_end(run)
            if view := self.view_of(run):
                view.lose_engine()
        if fault.run in (None, self.view.run):
            self.problem = fault.text
        self._on_call()

    def _note_end(self, run: str) -> None:
        self.live = [each for each in self.live if each != run]
        self._waits.pop(run, None)

    def _take_event(self, event: ev.Event, view: RunView | None) -> None:
        self._seq = event.seq
        self.tables.take(event)
        self.reviewed = event.seq if isinstance(event, UNDER_REVIEW) else self.reviewed
        if view:
            view.apply(event)
        match event:
            case ev.RunStarted() | ev.RunResumed():
                self._take_start(event, view)
            case ev.Ask(state="open"):
                self._on_call()
            case ev.RunFinished():
                self._note_end(event.run)
                if event.status not in ("waiting", "stopped"):
                    self._on_call()

    def _take_start(self, event: ev.RunStarted | ev.RunResumed, view: RunView | None) -> None:
        """Follow a run that has become live. It is shown only if there is no other to see, or it goes on from that."""
        self.live = list(dict.fromkeys([*self.live, event.run]))
        if view is None:
            self.others[event.run] = self._replayed(event.run)
        parent = event.parent if isinstance(event, ev.RunStarted) else None
        if parent and (earlier := self.others.get(parent)) and not earlier.live:
            del self.others[parent]
        is_next = self.live == [event.run] or (parent == self.view.run and not self.view.live)
        if is_next and not self.is_typing:  # a draft must not change its addressee
            self.show(event.run)
        if event.run == self.view.run:
            self.problem = ""


def _order(run: str) -> tuple[int, str]:
    return len(run), run

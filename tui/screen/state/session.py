"""The screen's state, with no widgets: the run on show, and the engine behind it."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePath
from typing import Any

from msgspec.structs import replace

from teamroom.tui.screen.state import habits
from teamroom.tui.screen.state.bookmark import Bookmark, Quote
from teamroom.tui.screen.state.connection import Connection
from teamroom.tui.screen.state.digest import NAMED, Digest
from teamroom.tui.screen.state.entry import Entry, Tone
from teamroom.tui.screen.state.said import Said
from teamroom.tui.screen.state.tables import Tables
from teamroom.tui.screen.state.transcript import ENGINE_LOST
from teamroom.tui.screen.state.view import UNUSED, RunView
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import database, runs
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.link import Link
from teamroom.workspace.settings import config, saved_goals

EARLIER_SHOWN = 5
UNDER_REVIEW = (ev.Commented, ev.Decided, ev.Citations, ev.FileChanged, ev.Dismissed, ev.Steer, ev.Chart, ev.Source)


class Session:
    def __init__(
        self, folder: Folder, setup: cmd.Setup, on_change: Callable[..., None], on_call: Callable[[], None]
    ) -> None:
        """`on_change` is called when a draw is needed, and `on_call` when a run needs the person or ends."""
        self.folder = folder
        self.bookmark = Bookmark.of(folder)
        self.setup = replace(habits.recalled(setup, self.bookmark.options), offers_models=True)
        self.view = RunView()
        self.others: dict[str, RunView] = {}
        """The runs that are not on show, but are live or have ended since they last were. They are kept up to date."""
        self.new_since = self.back_at = 0
        """The run's latest seq when the person left it, if there has been more since, and when they came back."""
        self.note: Digest | Entry | None = None
        """What is held up above the composer: what happened while the person was away, or their question."""
        self.asked: Entry | None = None
        """The question that the person has just put, until the screen has brought it into view."""
        self.tables = Tables(folder)
        self.ready = cmd.Ready()
        self.problem = ""
        self.remark: tuple[str, Tone] | None = None
        """The answer to the last thing that the person did, until they do another."""
        self.remarked = 0.0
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
        self.goals: dict[str, str] = {}
        """The saved goals, by name."""
        self.revision = 0
        """Rises with every change but the growth of a reply."""
        self._on_stream, self._on_call = on_change, on_call
        self._connection: Connection | None = None
        self._connecting = asyncio.Lock()
        self._reconnecting: asyncio.Task[None] | None = None
        self._seq = 0
        self._typed: tuple[str | None, int] | None = None
        """The run that the person last typed to, and the latest seq at that time."""
        self._unwelcomed = set(self.bookmark.seen)
        """The runs that an earlier screen showed, and this one has not."""
        self._waits: dict[str | None, cmd.Waiting] = {None: cmd.Waiting(text="Starting the engine")}
        """What each run as a whole is waiting for. The engine's own wait is under None."""

    @property
    def waiting(self) -> cmd.Waiting:
        """What the run on show, or else the engine, is waiting for."""
        own = self._waits.get(self.view.run)
        return own if own and own.text else self._waits.get(None, cmd.Waiting())

    @property
    def views(self) -> list[RunView]:
        """The run on show, if any, and the others."""
        return [view for view in (self.view, *self.others.values()) if view.run]

    @property
    def team(self) -> str:
        """The name of the team that the next goal goes to."""
        if self.view.run and "team" not in self.setup.flags:
            return self.view.team
        return self.new_team

    @property
    def new_team(self) -> str:
        """The name of the team that a goal goes to if it follows no run."""
        return PurePath(config.merge(self.setup.standing, self.setup.flags).team).stem

    @property
    def team_choices(self) -> dict[str, str]:
        """What can follow /team, each with a line about it."""
        return self.teams | {"new": "Make a team from a description", "edit": f"Change {self.team}, or a team you name"}

    @property
    def said(self) -> Said | None:
        """What the person last typed, while they can still correct how it was taken."""
        if not (self._typed and self._typed[0] == self.view.run and self.view.live):
            return None
        in_doubt = (said for said in self.view.transcript.said.values() if said.is_in_doubt)
        latest = max(in_doubt, key=lambda said: said.entry.seq, default=None)
        if latest is None or latest.entry.seq <= self._typed[1]:
            return None
        job = self.others.get(latest.became) if latest.intent == "new_job" else None
        return None if job and job.status in ("done", "incomplete") else latest

    @property
    def next_run(self) -> str | None:
        """The other run to switch to: one that needs the person, or else the next in order."""
        ring = sorted(self.others, key=lambda run: (_order(run) < _order(self.view.run or ""), _order(run)))
        is_answering = self.view.ask is not None
        return next((run for run in ring if self.others[run].ask and not is_answering), next(iter(ring), None))

    async def open(self, run: str | None) -> None:
        """Show the named run, or else a live one, or else one that the person left unfinished."""
        with suppress(Problem):  # connecting says what is wrong with the journal
            await self.tables.read_names()
        await self._try_to_connect(first=run)
        self.read_runs()
        ended = [each.id for each in self.runs if each.id in self.bookmark.live and each.id not in self.live]
        run = run or self.view.run or self._left_unfinished(ended)
        left = self.bookmark.left
        meanwhile = [each.id for each in self.runs if each.finished and 0 < left < each.started.seq][-NAMED:]
        self.others |= {id: self._replayed(id) for id in [*ended, *meanwhile] if id != self.view.run}
        if run and run != self.view.run:
            self.show(run)
        if others := Digest.of_others(self.others.values(), left):
            self.note = Digest(self.note.lines + others.lines) if isinstance(self.note, Digest) else others
            self.changed()

    def _left_unfinished(self, ended: list[str]) -> str | None:
        """A run that was left with a draft, has `ended` since the screen closed, or waits for the person."""
        left = self.bookmark.run
        if left in ended or (self.bookmark.draft and any(each.id == left for each in self.runs)):
            return left
        if ended:
            return ended[-1]
        latest = next(reversed(self.runs), None)
        return latest.id if latest and latest.status(None) in ("waiting", "interrupted") else None

    def read_runs(self) -> None:
        with Journal(self.folder) as journal:
            self.runs = list(runs.summaries(journal).values())

    async def list_teams(self) -> None:
        with suppress(Problem):
            self.teams = (await self.send(cmd.ListTeams(cwd=self.setup.cwd))).teams
            self.goals = await asyncio.to_thread(saved_goals.summaries)
            self.setup = habits.with_known_team(self.setup, self.bookmark.options, self.teams)
            self.changed()

    def show(self, run: str | None) -> None:
        """Put a run on show, or with None the start screen. The one that was there goes on being followed if live."""
        if run != self.view.run:
            has_news = run in self.others or run in self.bookmark.live
            view = self.others.pop(run or "", None) or self._replayed(run)
            self._leave()
            self.view, self.note, self.asked, self.remark, self.to_read = view, None, None, None, None
            if run:
                self._come_back(run, opens_result=has_news)
        self.changed()

    def reload(self) -> None:
        """Build the view of the run on show again, from the journal."""
        before, self.view = self.view.transcript, self._replayed(self.view.run)
        for id, old in before.sent.items():
            new = self.view.transcript.sent.get(id, old)
            if old.who == ev.PERSON and not new.replies:  # the journal does not tell that an engine was lost
                new.note, new.tone = old.note, old.tone
            if self.note is old:
                self.note = new
        self.changed()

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

    def _leave(self) -> None:
        if run := self.view.run:
            self.bookmark.seen.pop(run, None)
            self.bookmark.seen[run] = self.view.last_seq
            if self.view.live:
                self.others[run] = self.view

    def _come_back(self, run: str, *, opens_result: bool) -> None:
        view, seen = self.view, self.bookmark.seen.get(run, 0)
        self.new_since, self.back_at = seen if seen < view.last_seq else 0, view.last_seq
        if self.new_since and run in self._unwelcomed:
            self.note = Digest.of(view, seen)
        self._unwelcomed.discard(run)
        if opens_result and view.ended > seen:
            self.to_read = view.result_file

    def tell(self, text: str, tone: Tone = "good") -> None:
        """Show a remark above the composer. Empty text clears it."""
        self.remark, self.remarked = (text, tone) if text else None, time.monotonic()
        self.changed()

    def expect_reading(self) -> None:
        """Note that the person is sending something to the run on show, so that how it is taken can be shown."""
        self._typed = self.view.run, self._seq

    def move_on(self) -> None:
        """Put away what was held up for the person, as they have sent something new."""
        self.note, self._typed = None, None
        self.tell("")

    async def send(self, command: cmd.Command, *, shows: bool = True) -> cmd.Accepted:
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

    async def adjust(self, flags: dict[str, Any]) -> None:
        """Set these options for the run on show if it is live, and for the runs that this screen starts."""
        setup = replace(self.setup, flags=self.setup.flags | flags)
        if self.view.live:
            await self.send(cmd.Adjust(run=self.view.run, setup=replace(setup, flags=flags)))
        self.setup = setup

    def keep_place(self, draft: str) -> None:
        """Store what has been read and what is typed, for the next screen on this workspace."""
        self.bookmark.draft, self.bookmark.run, self.bookmark.quote = draft, self.view.run, self.quote
        self._leave()
        self.bookmark.live, self.bookmark.left = list(self.others), self._seq
        self.bookmark.options = habits.to_remember(self.setup, self.bookmark.options)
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

    async def _connect(self, first: str | None = None) -> Connection:
        async with self._connecting:
            if self._connection is None:
                if self._seq and not self.folder.journal.exists():  # a new engine would make the folder again
                    raise database.moved(self.folder.root)
                link = await asyncio.to_thread(Link.find_or_start, self.folder)
                missed = self._started_meanwhile()
                self._seq, self.live, self._waits = link.hello.seq, link.hello.live, {}
                self.tables.is_stale = True  # cells may have been missed
                self._catch_up(first or self.view.run or missed or self._most_pressing())
                self._connection = Connection(link, self._take, self._lose)
                await self._connection.request(cmd.Attend())
            assert self._connection
            return self._connection

    def _most_pressing(self) -> str | None:
        """The live run to open on: the one that was left on show, or else the latest."""
        return self.bookmark.run if self.bookmark.run in self.live else next(reversed(self.live), None)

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

    def fillers(self, table: str) -> list[RunView]:
        """The runs at work on a table. A request follows up the run that filled it, so it waits for that to end."""
        return [
            view for view in self.views if table in view.own_tables and (view.live or view.status in runs.RESUMABLE)
        ]

    def view_of(self, run: str | None) -> RunView | None:
        return self.view if run and run == self.view.run else self.others.get(run or "")

    def _take(self, message: cmd.Incoming) -> None:
        view = self.view_of(message.run)
        match message:
            case cmd.Delta():
                if view:
                    view.stream(message)
                if view is self.view:
                    self._on_stream()
                return
            case ev.Event():
                self._take_event(message, view)
            case cmd.Drafting() if view:
                view.drafts.take(message)
            case cmd.Waiting(path=()):
                self._waits[message.run] = message
            case cmd.Waiting() if view:
                view.wait(message)
            case cmd.AtNode() if view:
                view.move(message)
            case cmd.Ready():
                self.ready, self.problem = message, message.problem
            case cmd.Fault():
                self._take_fault(message)
        if view in (self.view, None) or isinstance(message, ev.Event):
            self.changed()

    def _take_fault(self, fault: cmd.Fault) -> None:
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
                if view is self.view:
                    self.remark, self.to_read = None, view.result_file
            case ev.Message(sender=ev.PERSON) if event.id and view is self.view and self._typed:
                self.asked = view.transcript.sent.get(event.id)
            case ev.Understood(intent="question") if view is self.view and (said := self.said):
                self.asked = said.entry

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

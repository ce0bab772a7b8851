"""The person's side of the screen, with no widgets: their settings, their place, and what is held up for them."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePath
from typing import Any

from msgspec.structs import replace

from teamroom.tui.screen.state import habits
from teamroom.tui.screen.state.bookmark import Bookmark, Quote
from teamroom.tui.screen.state.digest import NAMED, Digest
from teamroom.tui.screen.state.entry import Entry, Tone
from teamroom.tui.screen.state.feed import Feed
from teamroom.tui.screen.state.said import Said
from teamroom.tui.screen.state.view import RunView
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.settings import config


class Session(Feed):
    def __init__(
        self, folder: Folder, setup: cmd.Setup, on_change: Callable[..., None], on_call: Callable[[], None]
    ) -> None:
        self.bookmark = Bookmark.of(folder)
        super().__init__(folder, self.bookmark.run, on_change, on_call)
        self.setup = replace(habits.recalled(setup, self.bookmark.options), offers_models=True)
        self.new_since = self.back_at = 0
        """The run's latest seq when the person left it, if there has been more since, and when they came back."""
        self.note: Digest | Entry | None = None
        """What is held up above the composer: what happened while the person was away, or their question."""
        self.asked: Entry | None = None
        """The question that the person has just put, until the screen has brought it into view."""
        self.remark: tuple[str, Tone] | None = None
        """The answer to the last thing that the person did, until they do another."""
        self.remarked = 0.0
        self.stale = ""
        """What was out of date as the screen opened, in a sentence."""
        self.quote: Quote | None = None
        self.to_read: str | None = None
        """The document of a run that has just ended, until the screen has opened it."""
        self.runs: list[runs.Summary] = []
        self.teams: dict[str, str] = {}
        self.goals: dict[str, str] = {}
        """The saved goals, by name."""
        self._typed: tuple[str | None, int] | None = None
        """The run that the person last typed to, and the latest seq at that time."""
        self._unwelcomed = set(self.bookmark.seen)
        """The runs that an earlier screen showed, and this one has not."""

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
        in_doubt = (said for said in self.view.transcript.threads.said.values() if said.is_in_doubt)
        latest = max(in_doubt, key=lambda said: said.entry.seq, default=None)
        if latest is None or latest.entry.seq <= self._typed[1]:
            return None
        job = self.others.get(latest.became) if latest.intent == "new_job" else None
        return None if job and job.status in ("done", "incomplete") else latest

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
        from teamroom.workspace.settings import saved_goals

        with suppress(Problem):
            self.teams = (await self.send(cmd.ListTeams(cwd=self.setup.cwd))).teams
            self.goals = await asyncio.to_thread(saved_goals.summaries)
            self.setup = habits.with_known_team(self.setup, self.bookmark.options, self.teams)
            self.changed()

    def show(self, run: str | None) -> None:
        before, has_news = self.view, run in self.others or run in self.bookmark.live
        super().show(run)
        if self.view is not before:
            self._note_seen(before)
            self.note, self.asked, self.remark, self.to_read = None, None, None, None
            if run:
                self._come_back(run, opens_result=has_news)

    def reload(self) -> None:
        before = self.view.transcript.threads
        super().reload()
        for id, old in before.sent.items():
            new = self.view.transcript.threads.sent.get(id, old)
            if old.who == ev.PERSON and not new.replies:  # the journal does not tell that an engine was lost
                new.note, new.tone = old.note, old.tone
            if self.note is old:
                self.note = new

    def _note_seen(self, view: RunView) -> None:
        if view.run:
            self.bookmark.seen.pop(view.run, None)
            self.bookmark.seen[view.run] = view.last_seq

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

    async def adjust(self, flags: dict[str, Any]) -> None:
        """Set these options for the run on show if it is live, and for the runs that this screen starts."""
        setup = replace(self.setup, flags=self.setup.flags | flags)
        if self.view.live:
            await self.send(cmd.Adjust(run=self.view.run, setup=replace(setup, flags=flags)))
        self.setup = setup

    def keep_place(self, draft: str) -> None:
        """Store what has been read and what is typed, for the next screen on this workspace."""
        self.bookmark.draft, self.bookmark.run, self.bookmark.quote = draft, self.view.run, self.quote
        self._note_seen(self.view)
        self.bookmark.live, self.bookmark.left = list(self.others), self._seq
        if self.view.run and self.view.live:
            self.bookmark.live.append(self.view.run)
        self.bookmark.options = habits.to_remember(self.setup, self.bookmark.options)
        self.bookmark.save(self.folder)

    def _take_event(self, event: ev.Event, view: RunView | None) -> None:
        super()._take_event(event, view)
        if view is not self.view:
            return
        match event:
            case ev.RunFinished():
                self.remark, self.to_read = None, view.result_file
            case ev.Message(sender=ev.PERSON) if event.id and self._typed:
                self.asked = view.transcript.threads.sent.get(event.id)
            case ev.Understood(intent="question") if said := self.said:
                self.asked = said.entry

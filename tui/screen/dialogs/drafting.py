"""Waiting for the model to draft a team."""

import asyncio

from textual.app import ComposeResult
from textual.widgets import Static

from teamroom.tui.screen.dialogs.dialog import Dialog
from teamroom.tui.screen.state.connection import Connection
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.label import Label
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import signals
from teamroom.workspace.journal.link import Link
from teamroom.workspace.journal.team_draft import TeamDraft
from teamroom.workspace.text.wording import duration, one_line


class Drafting(Dialog[TeamDraft | Problem]):
    """It has a connection of its own, whose closing cancels the request."""

    def __init__(self, folder: Folder, command: cmd.DraftTeam) -> None:
        super().__init__()
        self._folder, self._command = folder, command
        self._progress, self._waiting, self._seconds = Label(), signals.Waiting(), 0

    def compose(self) -> ComposeResult:
        with self.box("A new team", tall=False) as box:
            box.border_subtitle = paint.key(self.shell.keymap.shown("dialog.close"), "cancels", "dialog.close")
            yield from (Static(paint.text(f"{one_line(self._command.text, 400)}\n")), self._progress)

    def on_mount(self) -> None:
        self._show()
        self.set_interval(1, self._tick)
        self.run_worker(self._draft())

    async def _draft(self) -> None:
        try:
            link = await asyncio.to_thread(Link.find_or_start, self._folder)
            connection = Connection(link, self._take, lambda: None)
            try:
                self.answer((await connection.request(self._command)).team)
            finally:
                if link.socket.fileno() >= 0:  # a connection that was lost has closed itself
                    connection.close()
        except Problem as problem:
            self.answer(problem)

    def _take(self, message: signals.Incoming) -> None:
        if isinstance(message, signals.Waiting) and message.run is None:
            self._waiting = message

    def _tick(self) -> None:
        self._seconds += 1
        self._show()

    def _show(self) -> None:
        doing, fraction = self._waiting.text or "Drafting the members, roles and tools", self._waiting.fraction
        how_far = duration(self._seconds) if fraction is None else f"{fraction:.0%}"
        self._progress.put(paint.joined(paint.state("running", doing), paint.text(how_far, paint.MUTED)))

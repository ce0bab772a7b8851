"""The app composes the widgets, and routes what the person does and what the engine says."""

import asyncio
import gc
import time
from collections.abc import Awaitable
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual import events
from textual.app import ComposeResult
from textual.containers import Container

from teamroom.tui.describe import MARKS
from teamroom.tui.screen.base_app import BaseApp
from teamroom.tui.screen.keyboard import Input, Keyboard
from teamroom.tui.screen.keys import CORRECTIONS, VERDICTS, verdicts
from teamroom.tui.screen.pacing import SENDING, Pacer
from teamroom.tui.screen.state.completion import Vocabulary
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.widgets.ask import AskPane
from teamroom.tui.screen.widgets.composer import Composer
from teamroom.tui.screen.widgets.hints import KeyLine, WaitLine
from teamroom.tui.screen.widgets.status import RunBar, StatusLine
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.settings import secrets

if TYPE_CHECKING:
    from teamroom.tui.screen.controls import Controls
    from teamroom.tui.screen.slash.commands import SlashCommands
    from teamroom.tui.screen.table_watch import TableWatch
    from teamroom.tui.screen.widgets.files import FileTree
    from teamroom.tui.screen.widgets.grid_rows import GridRows
    from teamroom.tui.screen.widgets.note import NotePane
    from teamroom.tui.screen.widgets.reader import Reader
    from teamroom.tui.screen.widgets.welcome import Picked
    from teamroom.tui.screen.widgets.work_list import WorkList
    from teamroom.tui.screen.widgets.workbench import Workbench

SHORT = 18
"""On a terminal with fewer rows than this, the hints are hidden."""
BEFORE_A_RUN = ("team", "sources", "model", "goal", "runs", "check", "theme", "help")
"""The commands that are listed first on the start screen."""
REPEATING = 0.6
"""Seconds within which a second answer to an approval is taken for the same key, still down."""


class TeamroomApp(BaseApp):
    TITLE = "teamroom"
    CSS_PATH = "frame.tcss"
    AUTO_FOCUS = "Composer"

    def __init__(
        self, folder: Folder, setup: cmd.Setup, *, goal: str | None = None, run: str | None = None, ascii: bool = False
    ) -> None:
        super().__init__(ascii=ascii)
        secrets.register(setup.keys.values())
        self._pacer = Pacer(lambda: self.call_next(self._draw))
        self.session = Session(folder, setup, self._pacer.request_draw, self.ring)
        self._goal, self._run = goal, run
        self._status, self._waits, self._keys = StatusLine(), WaitLine(), KeyLine()
        self._ask, self._composer = AskPane(), Composer(self.session, self._vocabulary)
        self._runs = RunBar()
        self._body = Container(self._composer.completions, id="body")
        self._keyboard = Keyboard(self, self._take)
        self._has_panes = self._is_restored = False
        self._drawn = -1
        self._answered = -REPEATING
        self._opened, self._mounted = asyncio.Event(), asyncio.Event()

    @cached_property
    def _bench(self) -> "Workbench":
        from teamroom.tui.screen.widgets.workbench import Workbench

        return Workbench(self.session)

    @cached_property
    def _note(self) -> "NotePane":
        from teamroom.tui.screen.widgets.note import NotePane

        return NotePane()

    @cached_property
    def _slash(self) -> "SlashCommands":
        from teamroom.tui.screen.slash.commands import SlashCommands

        return SlashCommands(self, self.session, self._bench)

    @cached_property
    def _controls(self) -> "Controls":
        from teamroom.tui.screen.controls import Controls

        return Controls(self, self.session, self._bench, self._composer, self._ask, self._note, self._submit)

    @cached_property
    def _table_watch(self) -> "TableWatch":
        from teamroom.tui.screen.table_watch import TableWatch

        in_background = partial(self._attempt, is_command=False)
        return TableWatch(self, self.session, self._bench, in_background, lambda each: self._slash.start_request(each))

    @property
    def _commands(self) -> dict[str, str]:
        from teamroom.tui.screen.slash.commands import COMMANDS

        return COMMANDS

    def compose(self) -> ComposeResult:
        yield from (self._status, self._body, self._ask, self._waits, self._composer, self._keys)

    def on_mount(self) -> None:
        self._draw()

    async def on_ready(self) -> None:
        """Start the engine and load the panes, now that the first paint is done."""
        await asyncio.sleep(SENDING)
        self._attempt(self._open(), self._goal or "", is_command=False)
        await asyncio.sleep(0.001)
        self.stylesheet.read(Path(__file__).with_name("app.tcss"))
        self.stylesheet.parse()
        await self._body.mount(self._bench)
        await asyncio.gather(self.mount(self._runs, before=self._body), self.mount(self._note, after=self._body))
        gc.freeze()  # what has been loaded stays, and each full collection would hold up a key to go through it
        gc.enable()
        self._has_panes = True
        self._mounted.set()
        self.run_worker(self._keyboard.run())
        self.session.changed()

    def on_unmount(self) -> None:
        if self._is_restored:
            self.session.keep_place(self._composer.draft)
        self.session.close()
        self._pacer.cancel()

    async def _open(self) -> None:
        try:
            await self.session.open(self._run)
        finally:
            self._opened.set()
        await self._restore_draft()
        if not self.session.problem:
            await self.session.list_teams()
        if self._goal:
            await self._slash.start(self._goal, follows=False)
        elif not self.session.view.run and not self.session.problem:
            self._attempt(self._bench.welcome.find_live_runs(), is_command=False)
            await self.session.send(cmd.Warm(setup=self.session.setup))

    async def _restore_draft(self) -> None:
        """Put back what was typed when the last screen closed. A comment is again on the text that it was about."""
        draft, quote = self.session.bookmark.draft, self.session.bookmark.quote
        await self._mounted.wait()
        if draft and not self._composer.text:
            self._composer.offer(draft)
            if quote:
                await self._bench.read(quote.file_name, takes_focus=False)
                self._bench.review.reader.find(quote)
        self._is_restored = True

    def _attempt(self, work: Awaitable[object], typed: str = "", *, is_command: bool = True) -> None:
        """Run `work` in a worker. If it raises a Problem, show that and put what was `typed` back in the composer."""

        async def guarded() -> None:
            try:
                await work
            except Problem as problem:
                self.session.tell(str(problem), "error")
                if typed:  # a command comes back selected, so that typing on replaces it
                    self._composer.offer(typed, selected=typed.startswith("/"))
            finally:
                self._keyboard.commands -= is_command

        self._keyboard.commands += is_command
        self.run_worker(guarded())

    def _submit(self, text: str, *, typed: bool = False) -> None:
        async def submit() -> None:
            await self._opened.wait()
            await self._slash.submit(text)

        self.session.tell("")
        self._attempt(submit(), text * typed, is_command=text.startswith("/") or bool(self.session.quote))

    def _draw(self) -> None:
        if not self._composer.is_attached or self._exit:
            return
        session, self.rows_repainted = self.session, 0
        if self._pacer.is_tick() or self._drawn != session.revision:
            self._drawn = session.revision
            self.screen_stack[0].set_class(self.size.height < SHORT, "short")
            self._status.show(session, self.size.width)
            self._ask.show(session.view)
            self._composer.show()
            if self._has_panes:
                self._runs.show(session, self.size.width)
                self._show_question()
                self._note.show(session)
                self._bench.show()
                self._keep_focus()
                self._table_watch.look()
                self._open_document()
            self._show_hints()
        elif self._has_panes:
            self._bench.channels.stream()
            self._note.show(session)
        clocks_run = any(view.state == "running" for view in session.views)
        self._pacer.drawn(self.rows_repainted, ticking=clocks_run)

    def _show_hints(self) -> None:
        bench = self._bench if self._has_panes else None
        review = bench.review if bench and bench.is_reading else None
        table = bench.table if bench and bench.is_on_table else None
        self._ask.set_class(bool(table), "brief")
        self._waits.show(self.session, pane.hint if (pane := review or table) else "", table.progress if table else "")
        self._keys.show(
            self.session,
            self.scope,
            zoomed=bool(bench and bench.zoomed),
            reading=review.keys if review else None,
            table=table.keys if table else None,
            opens_table=bool(bench and bench.files.is_on_a_table),
            is_away=bool(bench and (bench.is_following or bench.tab != "channels")),
        )

    def _show_question(self) -> None:
        """Bring the person's question into view. Where its answer would be hidden or scroll away, hold that up."""
        question, self.session.asked = self.session.asked, None
        if question and (self.session.view.live or self._bench.tab != "channels"):
            self.session.note = question
        elif question:
            self._bench.channels.pick(question.channel)

    def _open_document(self) -> None:
        """Give the screen to the document of a run that has just ended, unless the person is busy with another."""
        name, self.session.to_read = self.session.to_read, None
        is_in_table = self._bench.is_on_table and not self._bench.table.rows.is_untouched
        if name and not (self.session.is_typing or self.session.quote or len(self.screen_stack) > 1 or is_in_table):
            self._bench.opened_itself = time.monotonic() * (not self._bench.is_reading)
            self._attempt(self._bench.read(name))

    def _keep_focus(self) -> None:
        """Move the focus to the composer if the focused pane has gone from view."""
        screen = self.screen_stack[0]
        if self.app_focus and screen.focused is not self._composer and screen.focused not in screen.focus_chain:
            screen.set_focus(self._composer)

    def _vocabulary(self) -> Vocabulary:
        view = self.session.view
        numbered = (each for each in view.workers.by_step.values() if each.name != each.path[-1])
        workers = {f"@{each.name}": f"{MARKS[each.state]} {view.workers.label(each, 50)}" for each in numbered}
        first = {} if view.run else {name: self._commands[name] for name in BEFORE_A_RUN}
        return Vocabulary(
            first | self._commands,
            {node.handle: node.state for node in view.nodes.values()} | workers,
            list(self._bench.files.files),
            {
                "team": self.session.team_choices,
                "goal": self.session.goals,
                "theme": dict.fromkeys(self.theme_names, ""),
                "channel": dict.fromkeys(view.transcript.channels, ""),
                "calls": {node.path[-1]: "" for node in view.nodes.values() if node.calls},
                "table": dict.fromkeys(reversed(self.session.tables.names), ""),
                "runs": {run.id: run.started.goal for run in reversed(self.session.runs)},
            },
        )

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, Input) and not event.is_forwarded:
            self._keyboard.add(event)
        else:
            await super().on_event(event)

    async def _take(self, event: Input) -> None:
        """Handle a key or a paste: perform a key's action, or else pass it on.

        Typing in any pane goes to the composer.
        """
        self.app_focus, in_dialog = True, len(self.screen_stack) > 1
        if isinstance(event, events.Key):
            scopes = (getattr(self.screen, "SCOPE", "") or "dialog", "dialog") if in_dialog else (self.scope, "")
            action = next(filter(None, (self.keymap.find(scope, event.key) for scope in (*scopes, ""))), None)
            if action and action.id in VERDICTS and not self._is_answer(action.id, event):
                action = None
            if action and action.id in CORRECTIONS and action.id not in self._composer.corrections:
                action = None
            sends = action and action.id == "composer.send" and not self._composer.holds_a_command
            if sends and event.key == "enter" and (pasted := await self._keyboard.rest_of_paste(event)):
                action, event = None, events.Paste(pasted)
            if action and (action.scope or not in_dialog or action.id == "quit"):
                await self._controls.perform(action.id)
                return
        if not in_dialog and (isinstance(event, events.Paste) or event.is_printable):
            self.screen.set_focus(self._composer)
        await super().on_event(event)
        if self.focused is self._composer:
            self._pacer.typed()
            self._composer.call_after_refresh(self._pacer.echoed)

    def _is_answer(self, id: str, event: events.Key) -> bool:
        """Whether a key that answers an approval was meant to. It was not if it edits the text, or is being held."""
        ask, is_held = self._ask.shown, event.time < self._answered + REPEATING
        self._answered = event.time
        is_editing = event.key == "ctrl+d" and self._composer.has_focus and not self._composer.cursor_at_end_of_text
        is_offered = ask is not None and (id in verdicts(ask) or ask.kind == "plan")
        return is_offered and ask is self.session.view.ask and not (is_held or is_editing)

    async def action_help(self) -> None:
        await self._controls.perform("help")

    async def on_click(self, event: events.Click) -> None:
        """Act on a click on text, whose style's metadata says what it stands for."""
        match event.style.meta:
            case {"action": id}:
                await self._controls.perform(id)
            case {"command": text}:
                self._submit(text)
            case {"offer": text}:
                self._composer.offer(text)
            case {"completion": index}:
                self._composer.take_completion(index)
            case {"channel": name} if pane := self._bench.go_to_channel(name):
                pane.action_follow()
            case {"heading": start}:
                self._bench.go_to_heading(start)
            case {"source": id, "claim": claim} if len(self.screen_stack) == 1:
                self._attempt(self._slash.show_source(id, claim))

    def on_resize(self) -> None:
        self.call_after_refresh(self.session.changed)

    def on_descendant_focus(self) -> None:
        if self._has_panes:
            self._bench.follow_focus(self.scope)
        self.session.changed()
        self._pacer.request_draw(urgent=True)

    def on_composer_submitted(self, event: Composer.Submitted) -> None:
        self._bench.channels.release()
        self.session.move_on()
        if event.with_comments:
            self._attempt(self._slash.send_comments(event.text), event.text)
        else:
            self._submit(event.text, typed=True)

    def on_composer_corrected(self, event: Composer.Corrected) -> None:
        self._attempt(self._slash.clarify(event.intent))

    def on_reader_requested(self, event: "Reader.Requested") -> None:
        self.session.tell("")
        self._attempt(getattr(self._slash, f"reader_{event.action}")())

    def on_grid_rows_requested(self, event: "GridRows.Requested") -> None:
        self.session.tell("")
        self._attempt(getattr(self._slash, f"grid_{event.action}")())

    def on_picked(self, event: "Picked") -> None:
        self._submit(event.command)
        self._composer.offer(event.goal)

    def on_work_list_requested(self, event: "WorkList.Requested") -> None:
        subject = event.subject
        match event.action:
            case "messages":
                self._bench.show_messages(subject)
            case "steer":
                self._composer.address(subject.handle)
            case "ask":
                self._composer.address(f"/ask {subject.handle}")
            case "calls":
                self._submit(f"/calls {subject.name}")
            case "rewind":
                self._attempt(self._slash.rewind(subject=subject))
            case _:
                self._attempt(self._slash.change_step(event.action, subject))

    def on_file_tree_requested(self, event: "FileTree.Requested") -> None:
        self._submit(f"/{event.command} {event.file_name}")

    def on_chart_pane_save_wanted(self) -> None:
        self._attempt(self._slash.save_chart())

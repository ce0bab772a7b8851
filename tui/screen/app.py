"""The app starts the screen, and routes what the person does to whatever acts on it."""

import asyncio
import gc
import time
from collections.abc import Awaitable
from functools import cached_property, partial
from typing import TYPE_CHECKING

from textual import events
from textual.app import ComposeResult

from teamroom.tui.screen.base_app import BaseApp
from teamroom.tui.screen.dispatch import Dispatch
from teamroom.tui.screen.frame import Frame
from teamroom.tui.screen.keyboard import Input, Keyboard
from teamroom.tui.screen.keys import Action
from teamroom.tui.screen.pacing import SENDING, Pacer
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.widgets.composer import Composer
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
    from teamroom.tui.screen.widgets.reader import Reader
    from teamroom.tui.screen.widgets.welcome import Picked
    from teamroom.tui.screen.widgets.work_list import WorkList
    from teamroom.tui.screen.widgets.workbench import Workbench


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
        self._frame, self._keyboard = Frame(self, self.session), Keyboard(self, self._take)
        self._dispatch = Dispatch(self, self.session, self._frame, self._keyboard)
        self._composer = self._frame.composer
        self._is_restored = False
        self._drawn = -1
        self._opened, self._mounted = asyncio.Event(), asyncio.Event()

    @property
    def _bench(self) -> "Workbench":
        return self._frame.bench

    @cached_property
    def _slash(self) -> "SlashCommands":
        from teamroom.tui.screen.slash.commands import SlashCommands

        return SlashCommands(self, self.session, self._bench)

    @cached_property
    def _controls(self) -> "Controls":
        from teamroom.tui.screen.controls import Controls

        return Controls(
            self, self.session, self._bench, self._composer, self._frame.ask, self._frame.note, self._submit
        )

    @cached_property
    def _table_watch(self) -> "TableWatch":
        from teamroom.tui.screen.table_watch import TableWatch

        in_background = partial(self._attempt, is_command=False)
        return TableWatch(self, self.session, self._bench, in_background, lambda each: self._slash.start_request(each))

    def compose(self) -> ComposeResult:
        return self._frame.compose()

    def on_mount(self) -> None:
        self._draw()

    async def on_ready(self) -> None:
        """Start the engine and load the panes, now that the first paint is done."""
        await asyncio.sleep(SENDING)
        self._attempt(self._open(), self._goal or "", is_command=False)
        await asyncio.sleep(0.001)
        await self._frame.mount_panes()
        gc.freeze()  # a full collection holds up a key, so it skips what has been loaded, and is ten times as rare
        gc.set_threshold(700, 10, 100)
        gc.enable()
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
        if self.session.runs and not self._goal:
            self._attempt(self._slash.tell_what_is_stale(), is_command=False)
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
            self._frame.show()
            if self._frame.has_panes:
                self._table_watch.look()
                self._open_document()
        else:
            self._frame.stream()
        clocks_run = any(view.state == "running" for view in session.views)
        self._pacer.drawn(self.rows_repainted, ticking=clocks_run)

    def _open_document(self) -> None:
        """Give the screen to the document of a run that has just ended, unless the person is busy with another."""
        name, self.session.to_read = self.session.to_read, None
        is_in_table = self._bench.is_on_table and not self._bench.table.rows.is_untouched
        if name and not (self.session.is_typing or self.session.quote or len(self.screen_stack) > 1 or is_in_table):
            self._bench.opened_itself = time.monotonic() * (not self._bench.is_reading)
            self._attempt(self._bench.read(name))

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, Input) and not event.is_forwarded:
            self._keyboard.add(event)
        else:
            await super().on_event(event)

    async def _take(self, event: Input) -> None:
        """Perform a key's action, or else pass it on. Typing in any pane goes to the composer."""
        self.app_focus = True
        if isinstance(meant := await self._dispatch.read(event), Action):
            await self._controls.perform(meant.id)
            return
        if len(self.screen_stack) == 1 and (isinstance(meant, events.Paste) or meant.is_printable):
            self.screen.set_focus(self._composer)
        await super().on_event(meant)
        if self.focused is self._composer:
            self._pacer.typed()
            self._composer.call_after_refresh(self._pacer.echoed)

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
        if self._frame.has_panes:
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

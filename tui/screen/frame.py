"""The screen's parts from top to bottom, each drawn from the session. The panes come after the first paint."""

import asyncio
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Container

from teamroom.tui.screen.base_app import BaseApp
from teamroom.tui.screen.state.completion import Vocabulary
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.widgets.composer import Composer
from teamroom.tui.screen.widgets.hints import KeyLine, WaitLine
from teamroom.tui.screen.widgets.status import StatusLine

if TYPE_CHECKING:
    from teamroom.tui.screen.widgets.ask import AskPane
    from teamroom.tui.screen.widgets.note import NotePane
    from teamroom.tui.screen.widgets.run_bar import RunBar
    from teamroom.tui.screen.widgets.workbench import Workbench

SHORT = 18
"""On a terminal with fewer rows than this, the hints are hidden."""


class Frame:
    def __init__(self, app: BaseApp, session: Session) -> None:
        self._app, self._session = app, session
        self.composer = Composer(session, self._vocabulary)
        self.has_panes = False
        self._status, self._waits, self._keys = StatusLine(), WaitLine(), KeyLine()
        self._body = Container(id="body")

    @cached_property
    def bench(self) -> "Workbench":
        from teamroom.tui.screen.widgets.workbench import Workbench

        return Workbench(self._session)

    @cached_property
    def note(self) -> "NotePane":
        from teamroom.tui.screen.widgets.note import NotePane

        return NotePane()

    @cached_property
    def ask(self) -> "AskPane":
        from teamroom.tui.screen.widgets.ask import AskPane

        return AskPane()

    @cached_property
    def _runs(self) -> "RunBar":
        from teamroom.tui.screen.widgets.run_bar import RunBar

        return RunBar()

    def compose(self) -> ComposeResult:
        yield from (self._status, self._body, self._waits, self.composer, self._keys)

    async def mount_panes(self) -> None:
        app = self._app
        app.stylesheet.read(Path(__file__).with_name("app.tcss"))
        app.stylesheet.parse()
        await self._body.mount(self.composer.completions, self.bench)
        await asyncio.gather(app.mount(self._runs, before=self._body), app.mount(self.note, self.ask, after=self._body))
        self.has_panes = True

    def show(self) -> None:
        session, size = self._session, self._app.size
        self._app.screen_stack[0].set_class(size.height < SHORT, "short")
        self._status.show(session, size.width)
        self.composer.show()
        if self.has_panes:
            self.ask.show(session.view)
            self._runs.show(session, size.width)
            self._show_question()
            self.note.show(session)
            self.bench.show()
            self.ask.set_class(self.bench.is_on_table, "brief")
            self._keep_focus()
        self._show_hints()

    def stream(self) -> None:
        """Redraw only where a reply grows."""
        if self.has_panes:
            self.bench.channels.stream()
            self.note.show(self._session)

    def _show_hints(self) -> None:
        bench = self.bench if self.has_panes else None
        review = bench.review if bench and bench.is_reading else None
        table = bench.table if bench and bench.is_on_table else None
        self._waits.show(self._session, pane.hint if (pane := review or table) else "", table.progress if table else "")
        self._keys.show(
            self._session,
            self._app.scope,
            zoomed=bool(bench and bench.zoomed),
            reading=review.keys if review else None,
            table=table.keys if table else None,
            opens_table=bool(bench and bench.files.is_on_a_table),
            is_away=bool(bench and (bench.is_following or bench.tab != "channels")),
        )

    def _show_question(self) -> None:
        """Bring the person's question into view. Where its answer would be hidden or scroll away, hold that up."""
        question, self._session.asked = self._session.asked, None
        if question and (self._session.view.live or self.bench.tab != "channels"):
            self._session.note = question
        elif question:
            self.bench.channels.pick(question.channel)

    def _keep_focus(self) -> None:
        """Move the focus to the composer if the focused pane has gone from view."""
        screen = self._app.screen_stack[0]
        if self._app.app_focus and screen.focused is not self.composer and screen.focused not in screen.focus_chain:
            screen.set_focus(self.composer)

    def _vocabulary(self) -> Vocabulary:
        from teamroom.tui.screen import vocabulary

        return vocabulary.of(self._session, list(self.bench.files.files), self._app.theme_names)

"""One line to type, above what it is about."""

from textual.app import ComposeResult
from textual.widgets import Static

from teamroom.tui.screen.dialogs.dialog import Dialog, Filter
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.scroller import Page


class Prompt(Dialog[str]):
    SCOPE = "prompt"

    def __init__(self, title: str, how: str, about: paint.Block, text: str, fault: str) -> None:
        """`text` is there to begin with. Typing replaces it, unless it is being put right after a `fault`."""
        super().__init__()
        self._title, self._how, self._fault = title, how, fault
        self._line, self._about = Filter(), Page([about])
        self._line.text, self._line.placeholder = " ".join(paint.clean(text).split()), ""
        self._about.can_focus = False

    def compose(self) -> ComposeResult:
        with self.box(self._title, tall=False):
            yield Static(paint.text(self._fault or self._how, paint.TONES["error" if self._fault else "plain"]))
            yield from (self._line, self._about)

    def on_mount(self) -> None:
        if not self._fault:
            self._line.select_all()

    def action_move(self, by: int) -> None:
        self._about.scroll_lines(by)

    def action_accept(self) -> None:
        self.answer(self._line.text.strip())

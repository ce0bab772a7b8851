"""A few sentences to type or change."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.widgets import Static

from teamroom.tui.screen.dialogs.dialog import Dialog
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.editor import Editor
from teamroom.workspace.text.wording import printable


class TextPrompt(Dialog[str]):
    SCOPE = "prompt"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+j,shift+enter,alt+enter", "new_line")]
    DEFAULT_CSS = """
    TextPrompt .box > Editor { height: auto; min-height: 3; max-height: 60vh; margin: 1; background: $background; }
    """

    def __init__(self, title: str, how: str, text: str = "") -> None:
        super().__init__()
        self._title, self._how = title, how
        self._editor = Editor(printable(text), compact=True, highlight_cursor_line=False)

    def compose(self) -> ComposeResult:
        with self.box(self._title, tall=False):
            yield from (Static(paint.text(self._how)), self._editor)

    def on_mount(self) -> None:
        self._editor.move_cursor(self._editor.document.end)

    def action_new_line(self) -> None:
        self._editor.insert("\n")

    def action_accept(self) -> None:
        self.answer(self._editor.text.strip())

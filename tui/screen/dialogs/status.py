"""What is out of date."""

from functools import partial

from textual.app import ComposeResult
from textual.content import Content

from teamroom.tui.screen.dialogs.dialog import Dialog
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.scroller import Page


class StatusPage(Dialog[None]):
    def __init__(self, lines: list[str]) -> None:
        super().__init__()
        self._lines = lines

    def compose(self) -> ComposeResult:
        with self.box("Status", tall=False):
            yield Page([partial(_wrapped, line) for line in self._lines])


def _wrapped(line: str, width: int) -> list[Content]:
    if line.startswith(" "):
        return paint.wrapped(paint.text(line.strip()), width, paint.text("  "))
    return paint.wrapped(paint.text(line or " ", "bold"), width)

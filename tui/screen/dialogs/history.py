"""A file's versions, to compare and restore."""

from textual.app import ComposeResult

from teamroom.tui.screen.dialogs.dialog import Dialog, Index
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.scroller import Page


class History(Dialog[int]):
    """Lists a file's versions, given newest first as (number, label, diff). It returns the number to restore."""

    SCOPE = "history"

    def __init__(self, file_name: str, versions: list[tuple[int, str, str]]) -> None:
        super().__init__()
        self._file_name, self._versions = file_name, versions
        self._rows, self._diff = Index(*(paint.line(label) for _, label, _ in versions)), Page()

    def compose(self) -> ComposeResult:
        with self.box(f"History of {self._file_name}"):
            yield from (self._rows, self._diff)

    def on_option_list_option_highlighted(self) -> None:
        self._diff.put(paint.blocks(self._versions[self._rows.highlighted or 0][2], paint.diff), from_start=True)

    def action_restore(self) -> None:
        self.answer(self._versions[self._rows.highlighted or 0][0])

"""The plan under review, or the contract, as text to edit."""

from textual.app import ComposeResult
from textual.widgets import Static

from teamroom.tui.screen.dialogs.dialog import Dialog
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.editor import Editor
from teamroom.workspace.text.wording import printable


class PlanEditor(Dialog[str]):
    SCOPE = "plan_editor"

    def __init__(self, title: str, form: str, plan: str, fault: str) -> None:
        super().__init__()
        self._title, self._form, self._plan, self._fault = title, form, plan, fault

    def compose(self) -> ComposeResult:
        with self.box(self._title):
            yield Static(paint.text(self._form, paint.MUTED))
            yield Editor(printable(self._plan), compact=True)
            yield Static(paint.text(self._fault, paint.TONES["error"]))

    def action_run(self) -> None:
        self.answer(self.query_one(Editor).text)

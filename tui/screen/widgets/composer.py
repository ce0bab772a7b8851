"""Where the person types."""

from dataclasses import dataclass
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import TextArea

from teamroom.tui.screen.view import RunView
from teamroom.workspace.wording import printable


class Composer(TextArea):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+j,shift+enter", "new_line")]

    @dataclass
    class Submitted(Message):
        text: str

    def __init__(self) -> None:
        super().__init__(highlight_cursor_line=False)
        self.cursor_blink = False  # each blink would be bytes over SSH

    def show(self, view: RunView) -> None:
        if view.ask and view.ask.kind == "question":
            self.placeholder = "Type your answer"
        elif view.ask:
            self.placeholder = "/approve, or /deny and a reason"
        elif view.live:
            self.placeholder = "Steer everyone, or start with @agent or #team"
        else:
            self.placeholder = "Follow up, or /new to start afresh" if view.run else "What should the team do?"

    def offer(self, text: str) -> None:
        """Put text in, unless that would replace something that the person has typed."""
        if not self.text:
            self.insert(printable(text))
        self.focus()

    def action_new_line(self) -> None:
        self.insert("\n")

    def on_key(self, event: events.Key) -> None:
        # Here and not in a binding, which could overtake the keys typed just before.
        if event.key == "enter":
            event.prevent_default().stop()
            self.post_message(self.Submitted(self.text))
            self.clear()

    def on_paste(self, event: events.Paste) -> None:
        event.text = printable(event.text.replace("\r\n", "\n").replace("\r", "\n"))

"""A text area that strips control characters from pastes, and writes nothing to the terminal while idle."""

import re

from textual import events
from textual.widgets import TextArea

from teamroom.workspace.text.wording import printable


def pasted(event: events.Paste) -> str:
    return printable(re.sub("\r\n?|[\u2028\u2029]", "\n", event.text))


class Editor(TextArea):
    def on_mount(self) -> None:
        self.cursor_blink = False  # each blink would be bytes over SSH

    def on_paste(self, event: events.Paste) -> None:
        event.text = pasted(event)

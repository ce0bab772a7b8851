"""A text area that takes its keys in the order that they were typed."""

from textual import events
from textual.binding import Binding
from textual.widgets import TextArea

from teamroom.workspace.wording import printable


def pasted(event: events.Paste) -> str:
    return printable(event.text.replace("\r\n", "\n").replace("\r", "\n"))


class Editor(TextArea):
    def on_mount(self) -> None:
        self.cursor_blink = False  # each blink would be bytes over SSH

    async def on_key(self, event: events.Key) -> None:
        # Textual runs a binding only once its key has bubbled up to the app. When keys come in a burst, as over a slow
        # link, the letters typed after a Backspace would get in before it.
        for binding in Binding.make_bindings([*self.BINDINGS, *TextArea.BINDINGS]):
            if binding.key == event.key and await self.app.run_action(binding.action, self):
                event.prevent_default().stop()
                return

    def on_paste(self, event: events.Paste) -> None:
        event.text = pasted(event)

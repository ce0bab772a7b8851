"""What the run is asking the person. It never takes the keyboard, so nothing is approved by a stray key."""

from textual.content import Content

from teamroom.tui.screen.state.view import RunView
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.label import entitle
from teamroom.tui.screen.widgets.scroller import Page
from teamroom.workspace.journal.events import Ask

CHOICES = {
    "question": "type your answer below",
    "approval": "/approve · /always · /deny REASON",
    "plan": "/approve · /edit · /deny REASON",
}
SEATS = {
    "speaks": "type your turn · /always leaves the seat to the model · /deny ends the talk",
    "judges": "/approve · or type what to change",
    "interrupted": "type your message · /deny ends the talk",
}


class AskPane(Page):
    SCOPE = "ask"
    _ask: Ask | None = None

    def show(self, view: RunView) -> None:
        ask = view.ask
        self.display = ask is not None
        if ask and ask is not self._ask:
            draw = paint.diff if ask.kind == "approval" else paint.text
            detail = paint.blocks(ask.detail, draw) if ask.detail else []
            self.put([*paint.blocks(ask.text, lambda piece: paint.text(piece, "bold")), *detail], from_start=True)
            self.remove_class("large").refresh(layout=True)
        self._ask = ask
        self.on_resize()

    def on_resize(self) -> None:
        if ask := self._ask:
            keys = [
                paint.key(self.shell.keymap.shown(id), does, id)
                for id, does in (("page_down", "more"), ("zoom", "larger"))
            ]
            title = paint.joined(paint.line(f"{ask.path[-1]} asks ({ask.id})"), *keys * self.overflows, between=" · ")
            entitle(self, title, _choices(SEATS[ask.seat] if ask.seat else CHOICES[ask.kind]))


def _choices(text: str) -> Content:
    """The ways to answer, with clickable commands. A click puts one in the composer, where it still has to be sent."""
    parts = [(paint.text(part), part.split()[0]) for part in text.split(" · ")]
    return paint.joined(
        *(paint.clickable(part, offer=f"{word} ") if word[0] == "/" else part for part, word in parts), between=" · "
    )

"""What the run is asking the person. It never takes the keyboard, so nothing is approved by a stray key."""

from textual.content import Content

from teamroom.tui.screen.state.view import RunView
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.widgets.label import entitle
from teamroom.tui.screen.widgets.scroller import Page, Place
from teamroom.workspace.journal.events import Ask

CHOICES = {
    "question": "type your answer below",
    "approval": "/approve · /always · /deny REASON",
    "plan": "/approve · /edit · /deny REASON",
    "table": "/approve · /edit the columns · /deny REASON",
}
SEATS = {
    "speaks": "type your turn · /always leaves the seat to the model · /deny ends the talk",
    "judges": "/approve · or type what to change",
    "interrupted": "type your message · /deny ends the talk",
}


class AskPane(Page):
    SCOPE = "ask"
    shown: Ask | None = None
    _first_difference: int | None = None
    """The block to scroll to, once the pane has its size."""

    def show(self, view: RunView) -> None:
        ask = view.ask
        self.display = ask is not None
        if ask and ask is not self.shown:
            question = paint.blocks(ask.text, lambda piece: paint.text(piece, "bold"))
            detail, self._first_difference = paint.blocks(ask.detail) if ask.detail else [], None
            if ask.permission:
                detail += paint.blocks(f"/always allows {ask.permission} in this workspace from now on.", _muted)
            elif ask.kind == "approval" and ask.detail.startswith("--- "):
                from teamroom.tui.screen.text import changes

                detail, first = changes.of_diff(ask.detail, bracketed=self.app.no_color)
                self._first_difference = len(question) + first
            self.put([*question, *detail], from_start=True)
            self.remove_class("large").refresh(layout=True)
            self.call_after_refresh(self._open_at_difference)
        self.shown = ask
        self.on_resize()

    def on_resize(self) -> None:
        if ask := self.shown:
            keys = [
                paint.key(self.shell.keymap.shown(id), does, id)
                for id, does in (("page_down", "more"), ("zoom", "larger"))
            ]
            is_hidden = self.top is not None and self.top.block > 0
            about = f"{ask.id}: {ask.text.partition(',')[0]}" if is_hidden else f"{ask.path[-1]} asks ({ask.id})"
            title = paint.joined(paint.line(about), *keys * self.overflows, between=" · ")
            entitle(self, title, _choices(SEATS[ask.seat] if ask.seat else CHOICES["table" if ask.table else ask.kind]))

    def _open_at_difference(self) -> None:
        if (block := self._first_difference) is not None and block < len(self.blocks):
            from teamroom.tui.screen.text import changes

            line = next((at for at, each in enumerate(self._lines(block)) if changes.is_changed(each)), 0)
            self.go_to(self._moved(Place(block, line), -1))
            self.on_resize()


def _muted(text: str) -> Content:
    return paint.text(text, paint.MUTED)


def _choices(text: str) -> Content:
    """The ways to answer, with clickable commands. A click puts one in the composer, where it still has to be sent."""
    parts = [(paint.text(part), part.split()[0]) for part in text.split(" · ")]
    return paint.joined(
        *(paint.clickable(part, offer=f"{word} ") if word[0] == "/" else part for part, word in parts), between=" · "
    )

"""What is held up above the composer, whatever the tab: the answer to the person's question, or what they missed."""

from functools import partial

from textual.content import Content

from teamroom.tui.screen.state.digest import Digest
from teamroom.tui.screen.state.entry import Entry
from teamroom.tui.screen.state.session import Session
from teamroom.tui.screen.text import entries, paint
from teamroom.tui.screen.widgets.label import entitle
from teamroom.tui.screen.widgets.scroller import Page
from teamroom.workspace.text.wording import one_line

TALL = 36
"""On a terminal with fewer rows, an answer loses its blank lines."""


class NotePane(Page):
    SCOPE = "note"
    _looks: object = None

    def show(self, session: Session) -> None:
        note, transcript = session.note, session.view.transcript
        self.display = note is not None
        if isinstance(note, Digest):
            column = max(len(heading) for _, heading, _ in note.lines) + len("✓ ") + 2
            self._put(note, paint.text("While you were away"), [partial(_told, *line, column) for line in note.lines])
        elif note:
            reply = note.replies[-1] if note.replies else transcript.draft_for(note)
            who = paint.speaker(reply.speaker, transcript.colours, reply.who) if reply else None
            title = paint.joined(who, paint.line(f"{'on' if who else 'You asked'} “{one_line(note.text, 60)}”"))
            words = note.note[0].upper() + note.note[1:] if note.tone == "warning" else "Waiting for the answer…"
            state = paint.text(words, paint.TONES[note.tone])
            looks = (reply.text, reply.streaming, reply.report) if reply else words
            self._put(looks, title, [partial(self._answer, reply) if reply else paint.block(state)])

    def _answer(self, reply: Entry, width: int) -> list[Content]:
        lines = entries.answer(reply, width)
        return lines if self.app.size.height >= TALL else [each for each in lines if each.plain.strip()]

    def _put(self, looks: object, title: Content, blocks: list[paint.Block]) -> None:
        if looks != self._looks:
            self._looks = looks
            self.put(blocks)
            if self.get_content_height(self.size, self.app.size, self.size.width) != self.size.height:
                self.refresh(layout=True)
        keys = {"page_down": "more"} if self.size.height and self.overflows else {}
        hints = [
            paint.key(self.shell.keymap.shown(id), does, id) for id, does in (keys | {"interrupt": "closes"}).items()
        ]
        entitle(self, title, paint.joined(*hints, between=" · "))


def _told(state: str, heading: str, text: str, column: int, width: int) -> list[Content]:
    return paint.wrapped(paint.line(text), width, paint.state(state, heading).truncate(column, pad=True))

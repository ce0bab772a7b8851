"""One item in a channel."""

from typing import Literal

from msgspec import Struct

from teamroom.tui.screen.state.workers import Worker
from teamroom.workspace.journal import events as ev

Tone = Literal["plain", "good", "warning", "error"]


class Entry(Struct, eq=False):
    kind: Literal["message", "hand-off", "aside", "deed", "notice"]
    """A hand-off, and an aside such as a draft, are messages folded to a line.

    A deed is a line about something done, such as a tool call, which opens to show the events of `more`.
    """
    who: str = ""
    to: str = ""
    text: str = ""
    note: str = ""
    tone: Tone = "plain"
    streaming: bool = False
    more: tuple[int, ...] = ()
    """The seqs of the events in the fold. They are read from the journal only when it is opened."""
    by: Worker | None = None
    to_worker: Worker | None = None
    """The workers behind `who` and `to`, whose names gain a number when their member gets a second step."""
    report: ev.Citations | None = None
    """The verdicts on its claims, if it is the run's answer or replies to the person's question."""
    channel: str = ""
    seq: int = 0
    time: str = ""
    is_one_of_many: bool = False
    """Whether others were at work beside its writer, so that only its start is shown until it is opened."""
    question: "Entry | None" = None
    """The message that it replies to."""
    replies: "list[Entry]" = []
    """Its replies. A hand-off's is the step's result."""

    @property
    def speaker(self) -> str:
        return self.by.name if self.by else self.who

    @property
    def looks(self) -> object:
        """All that can change of what is drawn."""
        said = (self.kind, self.speaker, self.addressee, self.text, self.note, self.streaming)
        return said, self.more, self.report, self.question, [each.report for each in self.replies]

    @property
    def addressee(self) -> str:
        return self.to_worker.name if self.to_worker else self.to

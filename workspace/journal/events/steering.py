"""What the person says to a run, and what it asks them."""

from typing import Literal

from teamroom.workspace.journal.events.base import Event, Names
from teamroom.workspace.journal.events.plans import Step
from teamroom.workspace.journal.events.tables import Column

Decision = Literal["approve", "always", "deny"]
Intent = Literal["steer", "question", "new_job"]

_SEAT_HINTS = {
    "speaks": "Type your message, or press Enter to let the model speak",
    "judges": 'Type "ok" or what to change, or press Enter to let the model judge',
    "interrupted": "Type your message, or press Enter to go on",
}


class Steer(Event, kw_only=True, tag="steer"):
    """A message from the person to a run's members. When it is delivered, `path` says to whom."""

    id: str
    text: str
    to: str
    state: Literal["queued", "delivered", "withdrawn"]
    caught: bool = False
    """Whether its addressee was working on a step, so that it is meant for that one and not for finished ones."""
    comments: Names = ()
    """The ids of the comments that it is made of."""
    to_step: str | None = None
    """The one step of its addressee's that it is meant for, if any."""
    is_unread: bool = False
    """Whether it may yet turn out to be a question or a new job. Nobody hears it until `Understood` says."""


class Understood(Event, kw_only=True, tag="understood"):
    """What the person meant by the steer with this id. The latest counts. If it is no steer, it is also withdrawn."""

    steer: str
    intent: Intent
    by_person: bool = False
    spared: Names = ()
    """The steps that it has no bearing on. They neither hear it nor are done again."""
    became: str = ""
    """The id of the question's message, of the new job's run, or of the steer that says it again."""


class Ask(Event, kw_only=True, tag="ask"):
    """A question, an approval or a plan review that is put to the person, stored again when its state changes."""

    id: str
    text: str
    call: str
    kind: Literal["question", "approval", "plan"]
    state: Literal["open", "answered", "withdrawn"]
    detail: str = ""
    """The exact diff, or the plan."""
    tool: str | None = None
    steps: list[Step] | None = None
    answer: str = ""
    verdict: Decision | None = None
    seat: Literal["speaks", "judges", "interrupted"] | None = None
    """Set when the question is the person's turn in a talk, which they may pass on."""
    permission: str = ""
    """For a request to the web, what the verdict `always` allows in this workspace from then on."""
    table: str = ""
    """The file name of the table, if it asks whether to read the rest of that table's documents."""
    columns: tuple[Column, ...] = ()
    """The columns that the person gave that table in answer. They are tried, and the person is asked again."""

    @property
    def hint(self) -> str:
        """What to tell the person about answering it."""
        return _SEAT_HINTS[self.seat] if self.seat else "Your answer"

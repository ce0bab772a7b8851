"""Something that the person said to a run, and how it was taken."""

from msgspec import Struct

from teamroom.tui.screen.state.entry import Entry
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import listed

INTENTS: dict[ev.Intent, str] = {"steer": "a steer", "question": "a question", "new_job": "a new job"}


class Said(Struct):
    id: str
    entry: Entry
    is_in_doubt: bool
    """Whether the run had to judge what was meant, so that the person may want to correct it."""
    intent: ev.Intent | None = None
    became: str = ""
    readers: list[str] = []
    is_withdrawn: bool = False

    @property
    def note(self) -> str:
        if self.intent == "question":
            return "a question"
        if self.intent == "new_job":
            return f"a new job, {self.became}".rstrip(", ")
        if self.is_withdrawn:
            return "withdrawn"
        if self.intent is None and self.is_in_doubt:
            return "being read…"
        progress = f"✓ read by {listed(self.readers, 3)}" if self.readers else "queued"
        return f"a steer · {progress}" if self.intent else progress

"""Tool calls and their results."""

from enum import StrEnum
from typing import Any

from teamroom.workspace.journal.events.base import Event

OUTSIDE = "outside:"
"""How the name of an outside agent's own tool begins. The kind of its call follows, such as read or execute."""


class Outcome(StrEnum):
    """How a tool call went. Code reads this, and never the text that the model is given."""

    OK = "ok"
    SAVED = "saved"
    """A file was written, moved or deleted."""
    PARTIAL = "partial"
    """There is more to read than fitted."""
    EMPTY = "empty"
    """The call worked, and found nothing."""
    SENT = "sent"
    """A message was sent. That is no progress, and no mistake."""
    ERROR = "error"
    REPEAT = "repeat"
    REFUSED = "refused"
    """The person did not approve the call."""
    QUESTIONED = "questioned"
    """The call looked like a mistake. It is carried out if the model makes it again."""


class ToolCalled(Event, kw_only=True, tag="tool_called"):
    call: str
    name: str
    arguments: dict[str, Any]


class ToolBegan(Event, kw_only=True, tag="tool_began"):
    """A tool has started to run outside code. If no result follows, its outcome is unknown."""

    call: str


class ToolFinished(Event, kw_only=True, tag="tool_finished"):
    call: str
    ok: bool
    result: str
    outcome: Outcome = Outcome.OK
    saw: dict[str, str] = {}
    """The files that the agent now knows, with their hashes."""
    sources: list[str] = []

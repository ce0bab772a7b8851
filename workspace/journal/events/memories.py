"""What agents remember from run to run."""

from typing import Literal

from teamroom.workspace.journal.events.base import Event, Names

MemoryKind = Literal["note", "finding", "turn"]


class Remembered(Event, kw_only=True, tag="remembered"):
    text: str
    kind: MemoryKind
    origins: Names = ()
    """The origins of the sources that the memory rests on."""


class Recalled(Event, kw_only=True, tag="recalled"):
    """The memories that are now in an agent's prompt."""

    texts: list[str]


class Forgot(Event, kw_only=True, tag="forgot"):
    """The person deleted memories. It belongs to no run, so no rewind undoes it."""

    memories: list[int]

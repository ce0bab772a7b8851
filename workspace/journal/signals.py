"""What the engine tells a client, beside events. None of it is stored."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

from teamroom.workspace.journal.events import Event, Names
from teamroom.workspace.journal.team_draft import TeamDraft


class Signal(Struct, kw_only=True, tag_field="type", tag=str.lower):
    """A message from the engine that, unlike an event, is not stored."""

    run: str | None = None
    """The run that it is about. None means the engine as a whole."""


class Delta(Signal):
    """More of a reply that is being written."""

    path: Names
    step: str | None
    text: str


class Drafting(Signal):
    """All that a step has so far written of a file that it has yet to save."""

    step: str | None
    file_name: str
    text: str


class Holdup(StrEnum):
    """What keeps a call from being made. Each value is the text for that."""

    QUEUE = "waiting for its turn"
    RATE_LIMIT = "waiting out a rate limit"
    RETRY = "waiting to try again"


class Waiting(Signal):
    """What a member, or with no path the run or the engine, is waiting for. Empty text ends the wait."""

    path: Names = ()
    step: str | None = None
    text: str = ""
    fraction: float | None = None
    seconds_left: int | None = None
    since: float | None = None
    """When a model call began to wait for this, in seconds since the epoch."""
    heard: float | None = None
    """When the model was last asked or heard from. None while the call waits for something else, such as its turn."""
    holdup: Holdup | None = None
    tool: str = ""
    """The tool to which the model is writing a call."""


class AtNode(Signal):
    """The node of its graph that a member has entered. An empty name says that it has left the graph."""

    path: Names
    step: str | None
    node: str


class Ready(Signal):
    """The model that a new run would use, or why there is none."""

    model: str = ""
    why: str = ""
    problem: str = ""
    built_in: str = ""
    """The built-in model's size and speed, if the person has yet to choose between it and a hosted one."""


class Hello(Signal):
    """The engine's first line. Events up to `seq` are in the journal; later ones follow."""

    protocol: int
    seq: int = 0
    live: list[str] = []
    """The ids of the live runs."""


class Accepted(Signal):
    text: str = ""
    teams: dict[str, str] = {}
    """The answer to `ListTeams`: a line about each team, by name."""
    team: TeamDraft | None = None
    """The answer to `DraftTeam` and `OpenTeam`."""


Reason = Literal["needs_trust", "needs_model", "run_is_live", "stopped", "would_replace"]


class Refused(Signal):
    text: str
    reason: Reason | None = None
    """Set where a client does more than show the text."""


class Moving(Signal):
    """The run is about to stop, only because the program that hosts the engine is leaving. Its client may resume it."""


class Fault(Signal):
    """The run, or with none named every run, ended as the journal could not be written, so no event says so."""

    text: str


Incoming = Event | Signal

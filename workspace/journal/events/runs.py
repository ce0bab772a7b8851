"""A run's start, pauses and end, and what it tells the person."""

from typing import Any, Literal

from msgspec import Struct

from teamroom.workspace.journal.events.base import Event, Names
from teamroom.workspace.journal.events.refreshes import RefreshOrder
from teamroom.workspace.journal.events.tables import TableOrder

Status = Literal["done", "incomplete", "failed", "waiting", "limit", "stopped"]


class Line(Struct, frozen=True):
    """A message from before a run."""

    sender: str
    text: str


class RunStarted(Event, kw_only=True, tag="run_started"):
    goal: str
    team: str
    model: str
    parent: str | None = None
    parent_seq: int | None = None
    rewound: bool = False
    """Whether the run goes on from its parent's events up to `parent_seq`."""
    members: dict[str, Any] = {}
    options: dict[str, Any] = {}
    seal: str = ""
    adopted: bool = False
    history: list[Line] = []
    inherits: Names = ()
    """Earlier runs whose source ids are still cited in a file or an answer."""
    checks: str = ""
    """The file whose claims are to be checked, if that is all that the run is for."""
    table: TableOrder | None = None
    """The table that is to be filled, if that is all that the run is for."""
    refresh: RefreshOrder | None = None
    """What is to be brought up to date, if that is all that the run is for."""
    comments: Names = ()
    """The ids of the comments that the goal is made of."""
    folder: str = ""
    """Where the workspace was, so that paths inside it can follow when it is moved."""
    starts_unexposed: bool = False
    """Whether it is known to take nothing of the person's files from the run that it follows or was rewound from."""
    beside: Names = ()
    """The other runs that were live."""
    typed_at: int = 0
    """The seq of the steer that it was made of, if its goal was typed to another run."""


class RunResumed(Event, kw_only=True, tag="run_resumed"):
    model: str
    options: dict[str, Any]
    seal: str
    adopted: bool = False
    """Whether the run began elsewhere, in which case approvals given before now are void."""
    while_live: bool = False
    """Whether the run was already live, and only its options have changed."""
    folder: str = ""
    beside: Names = ()
    """The other runs that were live."""


class RunFinished(Event, kw_only=True, tag="run_finished"):
    status: Status
    answer: str
    files: list[str]
    seconds: float = 0
    made: str = ""
    """A line, written by code, that lists the files and charts that the run made."""


class Held(Event, kw_only=True, tag="held"):
    """The run has been paused, or has gone on after a pause."""

    paused: bool
    interrupted: bool = False


class Notice(Event, kw_only=True, tag="notice"):
    level: Literal["info", "warning", "error"]
    text: str
    unread: bool = False
    """Whether it tells of files, or parts of them, that could not be read."""

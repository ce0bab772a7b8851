"""What a run owes the person, and the reviews of its result."""

from typing import Literal

from msgspec import Struct

from teamroom.workspace.journal.events.base import Event, Names

FileAction = Literal["write", "edit", "move", "delete", "keep"]


class Owed(Struct, frozen=True):
    """A file that a contract asks for."""

    file_name: str | None = None
    action: FileAction | None = None
    """What is to be done with the file. `keep` is for one that an earlier run delivered."""


class Length(Struct, frozen=True):
    """A length that a contract asks for."""

    bound: Literal["about", "exactly", "at_least", "at_most", "under"]
    amount: int
    unit: Literal["words", "characters", "lines", "sentences", "paragraphs", "pages"]
    file_name: str | None = None
    """The file that it applies to. None means the only file that is owed, or else the answer."""


class Contract(Event, kw_only=True, tag="contract"):
    """What the run must deliver to the person. The latest contract counts."""

    files: list[Owed] = []
    chart: bool = False
    instructions: list[str] = []
    lengths: list[Length] = []
    reads: list[str] = []
    """The files that the work must draw on."""
    needs: Literal["nothing", "search", "each_source", "calculation"] = "nothing"
    creative: bool = False
    citations: bool = True
    """Whether code may add citations. A letter or a translation is judged all the same, and gets none."""
    language: str = ""
    steers: Names = ()
    """The ids of the steers that the contract takes into account."""
    made_by: Literal["model", "person", "nobody"] = "model"
    """Who wrote the contract. `nobody` means that the goal went unread."""
    why_unread: str = ""
    """Why the goal or a steer could not be read into the contract, in a sentence. The run then cannot be `done`."""
    unread_steers: Names = ()
    """The ids of those in `steers` that are to be read again."""


class Reviewed(Event, kw_only=True, tag="reviewed"):
    """The lead has read the result against the contract's instructions."""

    unmet: list[str]
    digest: str
    """A hash of the result and the instructions."""
    why_unread: str = ""
    """Why no review could be had, in a sentence. The run then cannot be `done`."""


class PeerReviewed(Event, kw_only=True, tag="peer_reviewed"):
    """A supervisor's reviewer has read its result, and replied with this text."""

    accepts: bool
    text: str
    digest: str
    """A hash of the result."""

"""The versions of the workspace's files, and the person's review of them."""

from teamroom.workspace.journal.events.base import PERSON, Event

CHECKER = "citations"
"""The author of a version that only adds marks and references."""
REWIND = "rewind"
"""The author of a version that a rewind has put back."""


class FileChanged(Event, kw_only=True, tag="file_changed"):
    file_name: str
    version: int
    author: str
    hash: str
    """Empty when the file was removed."""
    base: str = ""
    modified: float | None = None
    """When an outside edit was made, which is earlier than it was noticed."""
    call: str | None = None
    moved_from: str | None = None
    mode: int | None = None
    """The file's `st_mode`, which also tells a link."""
    former_mode: int | None = None
    """The mode of what was there before, if this change did not keep it."""

    @property
    def is_first_sight(self) -> bool:
        """Whether it only stores a file of the person's as it was first found, so that nothing has changed."""
        return self.version == 1 and self.author == PERSON and self.modified is not None


class Commented(Event, kw_only=True, tag="commented"):
    """The person's comment on a stretch of a file. It is sent once a goal or a steer has its id."""

    id: str
    file_name: str
    text: str
    version: int
    span: tuple[int, int]
    """Where the stretch is in that version, without its marks and references."""
    removed: bool = False


class Decided(Event, kw_only=True, tag="decided"):
    """The person has kept these changes of a file's revision or put some back, or takes back their last decision."""

    file_name: str
    kept: list[str] = []
    hashes: tuple[str, str] | None = None
    """The file before and after changes were put back."""
    undoes: bool = False
    saved: int = 0
    """The seq of the version that this decision made, if any."""

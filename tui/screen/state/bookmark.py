"""Where the person was in a workspace when its screen closed: what they had read, and what they had not yet sent."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import events
from teamroom.workspace.settings import home, secrets

RUNS_KEPT = 20


class Quote(NamedTuple):
    """The stretch of a file that is chosen in the reading view, and that a comment would be about."""

    file_name: str
    text: str
    near: int


class Bookmark(msgspec.Struct):
    draft: str = ""
    run: str | None = None
    quote: Quote | None = None
    """The draft was for this run, and a comment if it has this."""
    read: dict[str, dict[str, int]] = {}
    """How many entries of each channel have been in view, by when the first run on show began."""
    seen: dict[str, int] = {}
    """The seq of each run's latest event, when that run was last on show."""
    live: list[str] = []
    """The runs that were live when the screen closed."""
    left: int = 0
    """The workspace's latest seq when the screen closed."""
    options: dict[str, Any] = {}
    """The team and the sources that the person last chose here."""

    @staticmethod
    def of(folder: Folder) -> "Bookmark":
        try:
            return msgspec.json.decode(_file(folder).read_bytes(), type=Bookmark)
        except (OSError, ValueError):
            return Bookmark()

    def read_of(self, began: str) -> dict[str, int]:
        return self.read.setdefault(began, {})

    def save(self, folder: Folder) -> None:
        self.read = dict([each for each in self.read.items() if each[1]][-RUNS_KEPT:])
        self.seen = dict(list(self.seen.items())[-RUNS_KEPT:])
        with suppress(OSError):
            _file(folder).parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            (draft := _file(folder).with_suffix(f".{os.getpid()}")).write_bytes(
                secrets.redact(events.encode(self).decode()).encode()
            )
            draft.replace(_file(folder))


def _file(folder: Folder) -> Path:
    return home.state_dir() / "screens" / f"{folder.key}.json"

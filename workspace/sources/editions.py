"""Whether the file that a passage came from is still as it was read."""

import os
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Literal

from teamroom.workspace import documents
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.versions import digest
from teamroom.workspace.folder import moved
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.text import reading


class Editions:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._hashes: dict[tuple[object, ...], str] = {}
        """The hash of each file, by its path and status."""

    def place(self, origin: str) -> Path:
        """Where a file is now. One that was inside the workspace has moved with it."""
        return Path(self.origin_now(origin))

    def origin_now(self, origin: str) -> str:
        root = str(self._journal.folder.root)
        if self._former_folders in ([], [root]) or "://" in origin or f"{origin}/".startswith(f"{root}/"):
            return origin
        places = (moved(origin, former, root) for former in self._former_folders)
        return next((place for place in places if place != origin), origin)

    def fate(self, source: ev.Source, path: Path) -> Literal["changed", "gone"] | None:
        """What has become of a passage's file. It is not gone if its whole folder is, as on another machine."""
        try:
            status = path.stat()
            if not source.edition:  # it was stored without its file's hash
                return "changed" if status.st_mtime > datetime.fromisoformat(source.time).timestamp() else None
            stamp = (path, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
            if stamp not in self._hashes:
                self._hashes[stamp] = digest(reading.read_bytes(path, limit=documents.MAX_BINARY_BYTES))
        except (OSError, ValueError, Problem):
            return "gone" if os.path.lexists(path.parent) and not os.path.lexists(path) else None
        return None if self._hashes[stamp] == source.edition else "changed"

    @cached_property
    def _former_folders(self) -> list[str]:
        marks = runs.marks(self._journal)
        return sorted({each.folder for each in marks if isinstance(each, ev.RunStarted | ev.RunResumed)}, reverse=True)

"""The copy of the workspace that an outside agent works in.

It is in the user's cache folder, with a record of what was copied, so that work which is not yet saved outlasts a halt
or a kill. Inside the workspace, the agent would find that folder's settings and repository above it.
"""

import hashlib
import os
import shutil
import threading
import time
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import msgspec

from teamroom.agents.tools import copies
from teamroom.agents.tools.copies import Changes, Hashes
from teamroom.workspace.folder import Folder, is_hidden, visible_files
from teamroom.workspace.settings import home, own_files
from teamroom.workspace.sources.screening import INSTALLED_NAMES

AGENT_SETTINGS = ("opencode.json", "opencode.jsonc")
"""Other agents keep theirs in dot-paths."""
KEPT_FOR = timedelta(days=30)
"""How long an agent's unsaved files are kept."""


def may_be_settings(name: str) -> bool:
    """Whether an agent might take commands or more rights from a file of this name. No such file is copied."""
    return any(is_hidden(part) or part.casefold() in AGENT_SETTINGS for part in name.split("/"))


class _Record(msgspec.Struct):
    hashes: Hashes = {}
    """The hash of each file as it was copied."""
    sources: set[str] = set()
    """Those of them that are sources, and not the workspace's."""
    in_transit: set[str] = set()
    """The files that were being replaced. After a kill, their state is none of the agent's doing."""


class WorkingCopy:
    """Its slow methods are called in threads. A thread may outlive its job, so they take turns."""

    def __init__(self, name: str) -> None:
        self.id = hashlib.sha256(name.encode()).hexdigest()[:16]
        self.home = Path(os.path.realpath(home.cache_dir())) / "outside" / self.id
        self.root = self.home / "workspace"
        self._record_file, self._turn = self.home / "copied.json", threading.Lock()
        self._record = _Record()
        self.exists = False
        with suppress(OSError, msgspec.DecodeError):
            self._record = msgspec.json.decode(self._record_file.read_bytes(), type=_Record)
            self.exists = self.root.is_dir()

    @property
    def copied(self) -> Hashes:
        """The hash of each of the workspace's files as it was copied."""
        return {name: hash for name, hash in self._record.hashes.items() if not self.is_source(name)}

    def update(self, own: dict[str, Path], sources: dict[str, Path], *, discard: bool = False) -> list[str]:
        """Make the copy hold these files as they now are, and return the names of those that could not be copied.

        What the agent has changed is left as it is, unless that is to be discarded.
        """
        with self._turn:
            self._prepare()
            sources = {name: path for name, path in sources.items() if not may_be_settings(name)}
            own = {name: path for name, path in own.items() if name not in sources and not may_be_settings(name)}
            files, known = own | sources, self._record.hashes
            present = {name: _hash(self.root / name) for name in self._names()}
            same = {name: hash for name, hash in present.items() if name in files and hash == _hash(files[name])}
            changed = {name for name in {*known, *present} if present.get(name) != known.get(name)}
            kept = set() if discard else changed - self._record.in_transit
            outdated = {*present, *files} - same.keys() - kept
            hashes = {name: known[name] for name in kept if name in known} | same
            lent = {*sources, *self._record.sources}
            self._store(_Record(hashes, lent, outdated))
            for name in outdated:
                self._unlink(name)
            left_out = list[str]()
            for group in (own, sources):
                fresh = {name: path for name, path in group.items() if name in outdated and self._is_plain(name)}
                made, too_large = copies.make(fresh, self.root, copies.MOST_BYTES - self._size(group))
                hashes, left_out = hashes | made, left_out + too_large
            for name in outdated.intersection(sources, hashes):
                (self.root / name).chmod(0o444)
            self._store(_Record(hashes, lent))
            return left_out

    def changes(self, folder: Folder) -> tuple[Changes, list[str]]:
        """What the agent has changed of the workspace's files, and the names of those that are too large to save."""
        with self._turn:
            if not (self.exists and self.root.is_dir()):
                return {}, []
            names = set(self._names()) - self._record.sources - self._record.in_transit
            return copies.changes(folder, self.root, [self.root / name for name in sorted(names)], self.copied, "You")

    def changed_sources(self) -> list[str]:
        with self._turn:
            hashes = self._record.hashes if self.exists else {}
            return [name for name, hash in hashes.items() if self.is_source(name) and _hash(self.root / name) != hash]

    def shed(self) -> list[str]:
        """Remove all but the files that the agent has changed, and name those. The next update brings the rest back."""
        if not self.exists:
            return []
        self.update({}, {})
        return sorted(self._names())

    def remove(self) -> None:
        with self._turn:
            self.exists = False
            self._record_file.unlink(missing_ok=True)
            shutil.rmtree(self.home, ignore_errors=True)

    def name_of(self, path: str) -> str | None:
        """The name in the copy of a path that the agent gave, or None if that, or a link on the way, leads out."""
        try:
            place = Path(os.path.realpath(self.root / path))
        except ValueError:
            return None
        return place.relative_to(self.root).as_posix() if place.is_relative_to(self.root) else None

    def is_source(self, name: str) -> bool:
        return name in self._record.sources

    def hash_as_copied(self, name: str) -> str:
        return self._record.hashes.get(name, "")

    def is_unchanged(self, name: str) -> bool:
        return _hash(self.root / name) == self.hash_as_copied(name)

    def _prepare(self) -> None:
        """Make the folder if need be, and then also clear away the copies of runs that were never resumed."""
        if self.exists and self.root.is_dir():
            return
        self.home.parent.mkdir(0o700, parents=True, exist_ok=True)
        for other in self.home.parent.iterdir():
            with suppress(OSError):
                if other == self.home or other.stat().st_mtime < time.time() - KEPT_FOR.total_seconds():
                    shutil.rmtree(other)
        self._store(_Record())
        self.root.mkdir(exist_ok=True)
        self.exists = True

    def _store(self, record: _Record) -> None:
        own_files.write(self._record_file, msgspec.json.encode(record).decode())
        self._record = record

    def _names(self) -> list[str]:
        """The files in the copy, less links and what running or installing code leaves behind."""
        paths = (path for path in visible_files(self.root) if not path.is_symlink() and path.is_file())
        names = (path.relative_to(self.root).as_posix() for path in paths)
        known = self._record.hashes
        return [name for name in names if name in known or set(name.split("/")).isdisjoint(INSTALLED_NAMES)]

    def _size(self, files: dict[str, Path]) -> int:
        return sum((self.root / name).stat().st_size for name in files if (self.root / name).is_file())

    def _is_plain(self, name: str) -> bool:
        """Whether no link is on the way to this name. The agent may have made one to anything of the user's."""
        return self.name_of(name) == name

    def _unlink(self, name: str) -> None:
        if self._is_plain(Path(name).parent.as_posix()):
            with suppress(OSError):
                (self.root / name).unlink()


def _hash(path: Path) -> str:
    """A file's hash, or "" if it is not there or is too large to copy."""
    try:
        return copies.hash_of(path) if path.is_file() and path.stat().st_size <= copies.MOST_BYTES else ""
    except OSError:
        return ""

"""Changes to the shared folder: atomic, journaled first, and never at the cost of a version."""

import errno
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from teamroom.workspace.errors import Problem
from teamroom.workspace.files import disk, locks
from teamroom.workspace.files.versions import Version, Versions, digest
from teamroom.workspace.journal.database import StorageError
from teamroom.workspace.journal.events import PERSON, FileChanged
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.text import reading

GLANCED = 200
"""The most files whose hashes `glance` keeps."""

Emit = Callable[[FileChanged], FileChanged]
"""Stamps an event with its run and path, and appends it."""


class Files:
    """No name is followed here: that of a link means the link. `Folder.locate` gives the name of its target."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.folder = journal.folder
        self.versions = Versions(journal)
        self._glanced: dict[str, tuple[object, str]] = {}

    def peek(self, name: str) -> bytes | None:
        """What the file holds now, or None if there is no such file."""
        return disk.read(self.place(name), name)

    def place(self, name: str) -> Path:
        return self.folder.locate(name, follow=False)[1]

    def mode(self, name: str) -> int | None:
        return disk.mode_of(self.place(name))

    def modified(self, name: str) -> float | None:
        """When the file last changed, as its ctime. Unlike mtime, that also rises when an older file is moved in."""
        try:
            return self.place(name).lstat().st_ctime
        except OSError:
            return None

    def is_personal(self, name: str, content: bytes | None) -> bool:
        """Whether this content of the file holds the person's writing, as an edit from outside is taken to."""
        latest = self.versions.latest(name)
        return bool(content) and (latest is None or latest.hash != digest(content) or bool(latest.personal))

    def observe(self, name: str, emit: Emit) -> bytes | None:
        """Return what the file holds now, first storing any edit from outside as the person's version."""
        content = self.peek(name)
        latest = self.versions.latest(name)
        if digest(content) != (latest.hash if latest else ""):
            found = {"modified": self.modified(name), "mode": self.mode(name)}
            self._record(name, content, None, PERSON, lambda event: emit(replace(event, **found)), personal=True)
        return content

    def glance(self, name: str, emit: Emit) -> str:
        """The hash of what `observe` returns, cached while the file's stat is the same. No write may rely on it."""
        stamp = None
        with suppress(OSError):
            status = os.lstat(f"{self.folder.root}/{name}")
            stamp = (status.st_ino, status.st_ctime_ns, status.st_size)
        if stamp is None or self._glanced.get(name, (None,))[0] != stamp:
            if len(self._glanced) > GLANCED:
                del self._glanced[next(iter(self._glanced))]
            self._glanced[name] = stamp, digest(self.observe(name, emit))
        return self._glanced[name][1]

    def write(
        self,
        name: str,
        content: bytes | None,
        author: str,
        emit: Emit,
        *,
        personal: bool,
        call: str | None = None,
        mode: int | None = None,
    ) -> FileChanged:
        """Replace the file, or with None remove it. It keeps its permissions, unless a `mode` is given."""
        name, place = self.folder.locate(name, follow=False)
        if content is not None and len(content) > reading.MAX_BYTES:
            raise Problem(f"{name} would be over {reading.MAX_BYTES // 10**6} MB. Write several smaller files.")
        self.journal.refuse_if_moved()
        locks.refuse_if_open(place)
        try:
            if content is not None:
                self._stage(place, content, mode)
            before = self.observe(name, emit)
            former, mode = disk.mode_of(place), None if content is None else disk.mode_of(disk.staged(place))
            modes = {"mode": mode, "former_mode": None if former == mode else former}
            event = self._record(
                name, content, before, author, lambda new: emit(replace(new, **modes)), personal=personal, call=call
            )
            self._put_in_place(place, content)
        except OSError as error:
            text = f"{name} cannot be written: {error.strerror}."
            if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG):
                raise StorageError(f"{text} Fix that, then run `teamroom resume`.") from None
            raise Problem(f"{text} Choose another name.") from None
        finally:
            with suppress(OSError):
                disk.staged(place).unlink()
        return event

    def restore(self, version: Version, author: str, emit: Emit, *, personal: bool) -> FileChanged:
        """Bring a version back. If the file has since been removed or moved over, its permissions come back too."""
        name, where = version.name, "type = 'file_changed' AND seq >= ? AND json_extract(body, '$.file_name') = ?"
        changes = [each for each in self.journal.select(where, version.seq, name) if isinstance(each, FileChanged)]
        mode = changes[0].mode if changes else None
        if not disk.is_link(mode):
            modes = [
                *(each.former_mode for each in changes[1:]),
                self.mode(name),
                *(each.mode for each in reversed(changes)),
            ]
            mode = next((each for each in modes if each and not disk.is_link(each)), None)
        return self.write(name, self.versions.content(version.hash), author, emit, personal=personal, mode=mode)

    def recover(self) -> None:
        """Finish a write or a removal that was journaled when the engine died, unless the file was edited since."""
        for event in self.journal.select("seq = ?", self.journal.last_seq()):
            if isinstance(event, FileChanged) and event.call and not event.hash:
                with suppress(Problem, OSError):
                    if digest(self.peek(event.file_name)) == event.base:
                        self._put_in_place(self.place(event.file_name), None)
            elif isinstance(event, FileChanged) and self._was_cut_short(event):
                place = self.place(event.file_name)
                if digest(self.peek(event.file_name)) == event.base:
                    disk.staged(place).replace(place)
                disk.staged(place).unlink(missing_ok=True)

    def _was_cut_short(self, event: FileChanged) -> bool:
        try:
            self.peek(event.file_name)
            staged = disk.staged(self.place(event.file_name))
            is_same_kind = staged.is_symlink() == disk.is_link(event.mode)
            return is_same_kind and digest(disk.read(staged, event.file_name)) == event.hash
        except Problem:
            return False

    def _record(
        self,
        name: str,
        content: bytes | None,
        before: bytes | None,
        author: str,
        emit: Emit,
        *,
        personal: bool,
        call: str | None = None,
    ) -> FileChanged:
        latest = self.versions.latest(name)
        number, base = (latest.version + 1, latest.hash) if latest else (1, "")
        with self.journal.transaction():
            event = emit(
                FileChanged(file_name=name, version=number, author=author, hash=digest(content), base=base, call=call)
            )
            self.versions.add(
                Version(name, number, event.hash, author, personal, event.seq, event.time), content, before
            )
        return event

    def _stage(self, place: Path, content: bytes, mode: int | None) -> None:
        for inner in reversed(place.relative_to(self.folder.root).parents[:-1]):  # never a workspace that has gone
            (self.folder.root / inner).mkdir(exist_ok=True)
        if mode is None and not place.is_symlink():
            mode = disk.mode_of(place)
        disk.stage(place, content, mode)

    def _put_in_place(self, place: Path, content: bytes | None) -> None:
        if content is None:
            place.unlink(missing_ok=True)
        else:
            disk.staged(place).replace(place)

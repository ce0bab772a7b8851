"""One entry of the shared folder on disk. As in git, a link's content is the path that it holds."""

import os
import stat
from pathlib import Path

from teamroom.workspace.text import reading

NEW_FILE = 0o666
"""Before the umask."""


def mode_of(place: Path) -> int | None:
    """The entry's type and permissions, or None if there is no such entry."""
    try:
        return place.lstat().st_mode
    except OSError:
        return None


def is_link(mode: int | None) -> bool:
    return mode is not None and stat.S_ISLNK(mode)


def read(place: Path, name: str) -> bytes | None:
    """What the entry holds, or None if there is no such entry. `name` is for an error."""
    if (mode := mode_of(place)) is None:
        return None
    return bytes(place.readlink()) if is_link(mode) else reading.read_bytes(place, name)


def staged(place: Path) -> Path:
    """Where new content waits until it is journaled."""
    return place.with_name(f".{place.name}.teamroom")


def stage(place: Path, content: bytes, mode: int | None) -> None:
    """Write the content beside its place. It is at no moment open to more people than `mode` allows."""
    draft = staged(place)
    draft.unlink(missing_ok=True)
    if is_link(mode):
        draft.symlink_to(os.fsdecode(content))
        return
    permissions = NEW_FILE if mode is None else mode & 0o777
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, permissions), "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if mode is not None:
        draft.chmod(permissions)


def relinked(link: Path, to: Path) -> bytes:
    """What a link must hold at the place `to`, to lead where it does now."""
    target = link.readlink()
    if target.is_absolute() or link.parent == to.parent:
        return bytes(target)
    return bytes(os.path.relpath(link.parent, to.parent) / target)

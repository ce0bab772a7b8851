"""Files that are saved by name in the user's own folders, such as teams and goals."""

import os
import re
import stat
from pathlib import Path

from teamroom.workspace.errors import Problem

LONGEST_NAME = 60


def name_like(words: str) -> str:
    """A name that is near these words, and is easy to type in a shell."""
    return "-".join(re.findall(r"\w+", words.casefold()))[:LONGEST_NAME] or "untitled"


def path_for(folder: Path, name: str) -> Path:
    if not re.fullmatch(r"\w[\w-]*", name) or len(name) > LONGEST_NAME:
        raise Problem(f"A name has only letters, digits and hyphens, such as {name_like(name)}.")
    return folder / f"{name}.toml"


def write(path: Path, text: str, *, is_secret: bool = False) -> None:
    """Write a file whole or not at all. One that is there keeps its link, its permissions and its line ends.

    A secret one is left for only its owner to read, whatever its permissions were.
    """
    real = Path(os.path.realpath(path))
    staged = real.with_name(f".{real.name}.{os.getpid()}")
    try:
        real.parent.mkdir(parents=True, exist_ok=True)
        is_there = real.exists()
        staged.touch(stat.S_IMODE(real.stat().st_mode) if is_there and not is_secret else 0o600)
        staged.write_text(text, "utf-8", newline="\r\n" if is_there and b"\r\n" in real.read_bytes() else "\n")
        staged.replace(real)
    except OSError as error:
        if os.path.lexists(staged):
            staged.unlink()
        raise Problem(f"{path} cannot be saved: {error.strerror}.") from None

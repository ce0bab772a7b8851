"""Whether a document is open in Word or LibreOffice, whose next save would undo any change made to it meanwhile."""

import os
from pathlib import Path

from teamroom.workspace.errors import Problem

WORD_FILES = (".docx", ".doc", ".docm", ".dot", ".dotx", ".dotm", ".odt", ".rtf")


def lock_of(path: Path) -> Path | None:
    """The file that either program keeps beside a document while that is open."""
    if path.suffix.lower() not in WORD_FILES:
        return None
    replaced = min(max(len(path.stem) - 6, 0), 2)  # Word's "~$" takes the place of the start of a long name
    names = (f"~${path.name[replaced:]}", f"~${path.name}", f".~lock.{path.name}#")
    return next((lock for name in names if os.path.lexists(lock := path.with_name(name))), None)


def refuse_if_open(path: Path) -> None:
    if lock := lock_of(path):
        raise Problem(
            f"Nothing was written, as {path.name} is open in Word or LibreOffice. It must be closed there first. If it "
            f"is not open, {lock.name} beside it is left over from a crash, and must be deleted."
        )

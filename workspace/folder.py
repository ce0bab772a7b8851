"""A workspace on disk: the shared folder, its state folder, and which names agents may use."""

import hashlib
import os
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from teamroom.workspace.errors import Problem
from teamroom.workspace.text.wording import printable


class Folder:
    """The paths of a workspace, and the rules for the names of its files."""

    def __init__(self, root: Path | str) -> None:
        self.root = Path(os.path.realpath(root))
        self._prefix = f"{str(self.root).rstrip('/')}/"
        """How the path of all that is inside begins. Paths are compared as text, which is far quicker than pathlib."""
        self.state = self.root / ".teamroom"
        self.journal = self.state / "journal.db"
        self.log = self.state / "engine.log"
        self.key = hashlib.sha256(os.fsencode(self.root)).hexdigest()[:24]

    def prepare(self) -> None:
        """Make the folders, and be sure that they can be written."""
        try:
            self.state.mkdir(0o700, parents=True, exist_ok=True)
            self.refuse_links()
            self._keep_state_private()
            self.log.touch()
        except OSError as error:
            raise self.unwritable(error) from None

    def _keep_state_private(self) -> None:
        """Close the state folder to other users and to git, as the journal holds all that agents have read."""
        with suppress(OSError):  # some file systems have no modes
            self.state.chmod(self.state.stat().st_mode & 0o700)
        rules = self.state / ".gitignore"
        if not rules.is_file() or rules.read_bytes() != b"*\n":
            rules.write_bytes(b"*\n")

    def unwritable(self, error: OSError) -> Problem:
        return Problem(
            f"The workspace {self.root} cannot be written: {error.strerror}. "
            "Fix that, or choose another folder with --workspace."
        )

    def refuse_links(self) -> None:
        """Raise a Problem if the state folder is or holds a symbolic link.

        A workspace may come from a stranger, whose links could aim our writes at the user's files.
        """
        for path in (self.state, *self.state.iterdir()):
            if path.is_symlink():
                raise Problem(f"{path} is a symbolic link, which teamroom will not write through. Remove it.")

    def locate(self, file_name: str, *, follow: bool = True) -> tuple[str, Path]:
        """A file's canonical name and real path. A name that is not allowed raises a Problem that advises a model.

        Without `follow`, the name of a link stands for the link itself, and not for what it leads to.
        """
        asked = file_name.strip().replace("\\", "/")
        hint = "Use a plain name inside the workspace, such as notes.md."
        if not asked.strip("./") or printable(asked) != asked or "\n" in asked or "\t" in asked:
            raise Problem(f"{file_name!r} is not a file's name. {hint}")
        if asked.startswith(("/", "~")) or asked[1:3] == ":/":
            raise Problem(f"{asked} is an absolute path. {hint}")
        if ".." in asked.split("/"):
            raise Problem(f"{asked} leads out with '..'. {hint}")
        if any(len(part.encode()) > 200 for part in asked.split("/")) or len(asked) > 1000:
            raise Problem(f"That name is too long. {hint}")
        parts = [part for part in asked.split("/") if part not in ("", ".")]
        if follow:
            place = os.path.realpath(self._prefix + "/".join(parts))
        else:
            place = os.path.realpath(self._prefix + "/".join(parts[:-1])).rstrip("/") + "/" + parts[-1]
        name = place.removeprefix(self._prefix)
        if not (place.startswith(self._prefix) and name):
            raise Problem(f"{asked} is a link that leads out of the workspace. {hint}")
        if follow and os.path.islink(place):  # noqa: PTH114 (Path's raises an error where a folder cannot be entered)
            raise Problem(f"{asked} is a link that leads back to itself. Use another file.")
        if any(is_hidden(part) for part in (*parts, *name.split("/"))):
            raise Problem(f"{asked} is hidden: no part of a name may start with a dot. {hint}")
        return name, Path(place)

    def has(self, file_name: str) -> bool:
        try:
            return self.locate(file_name)[1].is_file()
        except (Problem, OSError):
            return False

    def names(self, limit: int | None = None) -> list[str]:
        """The names of the files that agents may use, each folder's own before those of its subfolders."""
        return list(islice(self._names(), limit))

    def _names(self) -> Iterator[str]:
        return filter(self.is_usable, (path.removeprefix(self._prefix) for path in _visible_paths(self.root)))

    def is_usable(self, name: str) -> bool:
        """Whether an agent could give the name of this file that was found, and it is no link that leads out."""
        is_link = os.path.islink(f"{self.root}/{name}")  # noqa: PTH114
        return printable(name).strip().replace("\\", "/") == name and (not is_link or self.has(name))


def moved(path: str, former: str, now: str) -> str:
    """Where a path is once the folder `former` is at `now`. A path outside that folder is unchanged."""
    return now + path[len(former) :] if former and f"{path}/".startswith(f"{former}/") else path


def is_hidden(part: str) -> bool:
    return unicodedata.normalize("NFKC", part).startswith(".")


def visible_files(root: Path) -> Iterator[Path]:
    return map(Path, _visible_paths(root))


def _visible_paths(root: Path) -> Iterator[str]:
    for folder, folders, files in os.walk(root):
        folders[:] = sorted(name for name in folders if not is_hidden(name))
        yield from (f"{folder.rstrip('/')}/{name}" for name in sorted(files) if not is_hidden(name))

"""Lending the sources to a program: it finds each by its name, as a link to a copy that it cannot change."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from teamroom.agents.retrieval.source_store import SourceStore
from teamroom.workspace.errors import Problem


def to_lend(sources: SourceStore, root: Path, in_workspace: list[str]) -> dict[str, Path]:
    """The sources by the names that a program is to find them under.

    One that is in the workspace is there already, and a second name would have it counted twice.
    """
    copied, found = {root / name for name in in_workspace}, {}
    for name, path in sources.given.items():
        exact = sources.names.of_source(name)
        if sources.origin(exact) in sources.rejected or Path(os.path.realpath(path)) in copied:
            continue
        with suppress(Problem):  # the person has a file of that name in the workspace
            sources.names.source(name)
            exact = name
        found[exact.lstrip("/")] = path
    return found


class Loan:
    """Copies of the sources in the folder `store`, which a program sees at `seen_at`."""

    def __init__(self, store: Path, seen_at: Path) -> None:
        self._store, self._seen_at = store, seen_at
        self.names: list[str] = []
        self.left_out: list[str] = []
        self._stamps: dict[str, int] = {}

    def make(self, files: dict[str, Path], folder: Path, budget: int) -> None:
        """Link each file into `folder`, as far as `budget` bytes go."""
        for name, path in files.items():
            copy, link = self._store / name, folder / name
            try:
                if (size := path.stat().st_size) > budget or not path.is_file():
                    raise OSError
                for each in (copy, link):
                    each.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(path, copy)
                copy.chmod(0o444)
                link.symlink_to(self._seen_at / name)
                self.names.append(name)
                self._stamps[name] = copy.stat().st_mtime_ns
                budget -= size
            except OSError:
                self.left_out.append(name)

    def touched(self, folder: Path) -> list[str]:
        """The sources that the program has written to, moved or removed."""

        def is_intact(name: str) -> bool:
            copy = self._store / name
            return (folder / name).is_symlink() and copy.is_file() and copy.stat().st_mtime_ns == self._stamps[name]

        return [name for name in self.names if not is_intact(name)]

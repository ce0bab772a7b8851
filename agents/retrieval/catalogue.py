"""The files that a run's agents may know of: those of --sources and the workspace, less what is screened out."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from teamroom.workspace.errors import Problem
from teamroom.workspace.files.files import Files
from teamroom.workspace.sources.collection import Survey, survey
from teamroom.workspace.sources.screening import Screen


class Catalogue:
    """`words` gives all that the person has typed in the run. A file that it names is never left out."""

    def __init__(self, paths: list[str], files: Files, words: Callable[[], str]) -> None:
        self._paths, self._files, self._words = paths, files, words
        self._first_words = words()

    @cached_property
    def sources(self) -> Survey:
        return survey(self._paths, self._first_words)

    def workspace(self) -> list[str]:
        """The names of the workspace's files, as they are now."""
        found = self._found()
        folders = tuple(name for name in found if name.endswith("/"))
        written = self._files.versions.changed_since(0) if folders else []
        inner = [
            name for name in [*written, *sorted(self._given_inside if folders else ())] if name.startswith(folders)
        ]
        inner = list(filter(self._files.folder.has, inner))
        named = self._named(found)
        kept = [name for name in [*found, *inner] if not found.get(name, True) or self._is_exempt(name)]
        return [name for name in dict.fromkeys([*kept, *named]) if self._files.folder.is_usable(name)]

    def left_out(self) -> dict[str, str]:
        """Why each file or folder is left out, by its name."""
        found = self._found()
        named = self._named(found)
        own = {name: why for name, why in found.items() if why and name not in named and not self._is_exempt(name)}
        return self.sources.left_out | own

    def is_outdated(self) -> bool:
        """Whether the person's words now name other files that would be left out than they did at first."""
        then, now = self._first_words, self._words()
        if then == now:
            return False
        found = self._found()
        in_workspace = self._screen.named_in(then, found) != self._screen.named_in(now, found)
        may_differ = self.sources.left_out or not now.startswith(then)
        return in_workspace or bool(may_differ and survey(self._paths, now).files != self.sources.files)

    def why_left_out(self, name: str) -> str:
        """Why the workspace's file with this canonical name is left out, or ""."""
        why = self._screen.why(name)
        return why if why and not self._is_exempt(name) and name not in self._named(self._found()) else ""

    @cached_property
    def _screen(self) -> Screen:
        return Screen(self._files.folder.root)

    @cached_property
    def _given_inside(self) -> set[str]:
        """The workspace's files that are also among the sources."""
        root, paths = self._screen.root, map(Path, map(os.path.realpath, self.sources.files.values()))
        return {path.relative_to(root).as_posix() for path in paths if path.is_relative_to(root)}

    def _found(self) -> dict[str, str]:
        return dict(self._screen.walk())

    def _named(self, found: dict[str, str]) -> list[str]:
        return self._screen.named_in(self._words(), found) if any(found.values()) else []

    def _is_exempt(self, name: str) -> bool:
        """Whether the person gave this file as a source, or an agent made it and it holds no secret of theirs."""
        if name in self._given_inside:
            return True
        versions = self._files.versions.of(name)
        if not (versions and versions[0].is_by_agent):
            return False
        with suppress(Problem):
            return not (self._screen.is_secret(name) and self._files.is_personal(name, self._files.peek(name)))
        return False

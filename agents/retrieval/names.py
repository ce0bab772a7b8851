"""Which file a name means, where the workspace and the sources may both have one of that name."""

import os
from collections import defaultdict
from functools import cached_property
from pathlib import Path, PurePath

from teamroom.workspace.files.files import Files
from teamroom.workspace.sources.collection import ambiguous, longer_name


class Names:
    """`./notes.md` is always the workspace's file. `given` has the files of --sources by name."""

    def __init__(self, given: dict[str, Path], files: Files) -> None:
        self._given, self._files, self._folder = given, files, files.folder

    def source(self, name: str) -> str | None:
        """The source that a name means, as it is listed. A name that fits several files raises a Problem.

        A file that agents wrote gives way to a source of its name.
        """
        if not (fits := self.fitting(name)):
            return None
        listed = [self.of_source(each) for each in fits]
        if self._folder.has(name):
            own = self._folder.locate(name)[0]
            latest = self._files.versions.latest(own)
            if latest is None or latest.personal or self._files.is_personal(own, self._files.peek(own)):
                listed.append(f"./{own}")
        if len(listed) > 1:
            raise ambiguous(name, listed)
        return listed[0]

    def fitting(self, name: str) -> list[str]:
        """The sources that have this name, or else whose paths end with it, unless one is the workspace's file."""
        name = name.strip()
        in_workspace = self._folder.locate(name)[1] if self._folder.has(name) else None
        if in_workspace and name.startswith("./"):
            return []
        fits = [name] if name in self._given else self._ending_with(name)
        return [] if any(Path(os.path.realpath(self._given[each])) == in_workspace for each in fits) else fits

    def of_source(self, name: str) -> str:
        """A name that means this source alone."""
        if not (name in self._given and self._folder.has(name) and self.fitting(name)):
            return name
        path = self._given[name]
        return longer_name(path, lambda longer: self._folder.has(longer) or self.fitting(longer) != [name])

    def of_workspace(self, name: str) -> str:
        """A name that means this file of the workspace alone."""
        return f"./{name}" if self._folder.has(name) and self.fitting(name) else name

    def _ending_with(self, name: str) -> list[str]:
        tail = PurePath(name).parts
        named = self._by_last_part.get(tail[-1], []) if tail else []
        return [each for each in named if self._given[each].absolute().parts[-len(tail) :] == tail]

    @cached_property
    def _by_last_part(self) -> dict[str, list[str]]:
        found = defaultdict[str, list[str]](list)
        for name, path in self._given.items():
            found[path.name].append(name)
        return found

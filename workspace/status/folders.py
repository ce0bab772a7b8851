"""One set of sources as it is now, and what has become of a file that was read from it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from teamroom.workspace import documents
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.versions import Versions, digest
from teamroom.workspace.folder import is_hidden
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.sources import collection, inventory
from teamroom.workspace.sources.editions import Editions
from teamroom.workspace.sources.finding_again import Edition
from teamroom.workspace.sources.inventory import File, Inventory, is_under
from teamroom.workspace.sources.screening import SECRETS, Screen
from teamroom.workspace.text import reading

INSTRUCTIONS = ("agents.md", "skill.md")
"""The names of files that tell agents how to work, and are no sources."""
Kind = Literal["new", "changed", "moved", "gone", "unreachable"]


class Change(NamedTuple):
    kind: Kind
    name: str
    origin: str
    """Where the file was, or for a new one where it is."""
    file: File | None = None
    """The file that now stands for it."""
    why: str = ""
    """Why it cannot be reached."""


class Baseline(NamedTuple):
    """The point up to which a document has been weighed against the sources."""

    seq: int
    time: str
    began: int | None = None
    """The seq at which the run that wrote it began, at `time`. None for a refresh, which is shown all that it lists."""


class Folders:
    """`roots` are the paths of --sources. With none, the sources are the person's own files in the workspace.

    `former` are the paths in whose place they were given.
    """

    def __init__(self, journal: Journal, known: Inventory, roots: ev.Names, former: ev.Names = ()) -> None:
        self._journal, self._known, self._editions = journal, known, Editions(journal)
        self._given, self._workspace = roots, str(journal.folder.root)
        self._real = [os.path.realpath(root) for root in roots]
        self._former = [real for root in former if (real := os.path.realpath(root)) not in self._real]
        self.roots = tuple(root for root in roots if os.path.exists(root))  # noqa: PTH110 (never raises)
        self._hashes: dict[str, str] = {}
        self._read: dict[str, Edition | str] = {}

    @cached_property
    def files(self) -> dict[str, File]:
        """The sources by origin."""
        paths = collection.survey(self.roots, is_known=self._is_known).files if self._given else self._own()
        return {each.origin: each for each in inventory.look_at(paths)}

    @cached_property
    def unreachable(self) -> list[Change]:
        """The folders that cannot be listed. One that is missing may be on a disk that is away, so it is not gone."""
        known, found = self._known.at(), []
        for root, real in zip(self._given, self._real, strict=True):
            is_a_file = real in known or os.path.isfile(real)  # noqa: PTH113 (never raises)
            inside = next((origin for origin in known if is_under(origin, [real])), real)
            try:
                os.scandir(Path(real).parent if is_a_file else real).close()
                why = inventory.why_unreachable(inside, known.get(inside))
            except OSError as error:
                why = str(error.strerror).lower()
            if why:
                found.append(Change("unreachable", root, real, why=why))
        return found

    def edition(self, file: File) -> str:
        """The hash of a file's content, or "" if it cannot be read. One that is as it was last found is not opened."""
        if (seen := self._known.at().get(file.origin)) and seen.edition and seen.stamp == file.stamp:
            return seen.edition
        if file.origin not in self._hashes:
            self._hashes[file.origin] = ""
            with suppress(Problem):
                self._hashes[file.origin] = digest(reading.read_bytes(file.path, limit=documents.MAX_BINARY_BYTES))
        return self._hashes[file.origin]

    def read(self, file: File) -> Edition | str:
        """A file's text, or else why it cannot be read."""
        if file.origin not in self._read:
            read = collection.Sources([], more={file.name: file.path})
            self._read[file.origin] = Edition(read.files[file.name]) if read.files else read.skipped[file.name]
        return self._read[file.origin]

    def change_of(self, origin: str, edition: str, time: str = "") -> Change | None:
        """What has become of a file that was read. An early release stored no edition, so the `time` must tell."""
        origin = self._editions.origin_now(origin)
        if edition and origin in self.files and self.edition(self.files[origin]) == edition:
            return None
        name, successor = self._name(origin), self._successor(origin)
        if not (file := self.files.get(origin) or successor or self._unlisted(origin)):
            return self._missing(origin, edition)
        is_same = self.edition(file) == edition if edition else not _is_later(file.status.st_mtime, time)
        if is_same:
            return Change("moved", name, origin, file) if successor else None
        if file.origin not in self.files and not is_under(file.origin, [*self._real, self._workspace]):
            return Change("unreachable", name, origin, why="it has changed, and is no longer among the sources")
        if file.origin not in self.files and (why := self._why_left_out(file)):
            return Change("unreachable", name, origin, why=f"it has changed, and is left out ({why})")
        return Change("changed", file.name, origin, file)

    def since(self, baselines: Mapping[str, Baseline]) -> Iterator[Change]:
        """How the files differ from those that there were. There is a baseline for each root, or else for ""."""
        first = min(baselines.values(), key=lambda each: each.seq)
        for root in self._given or (self._workspace,):
            baseline, real = baselines.get(root, first), os.path.realpath(root)
            known, prefix = self._known_at(baseline), f"{root.rstrip('/')}/"
            files = [each for each in self.files.values() if f"{each.path}/".startswith(prefix)]
            were = {origin: each for origin, each in known.items() if is_under(origin, [real, *self._former])}
            if self._given and root not in baselines:  # it has only now been given, so all but copies are new
                had = [os.path.realpath(each) for each in baselines if each]
                known = were = {origin: each for origin, each in known.items() if is_under(origin, had)}
            elif not (were or any(each.origin in known for each in files)):
                yield from _new_by_their_times(files, baseline.time)
                continue
            yield from self._new_among(files, known)
            for origin, seen in were.items():
                file = self.files.get(origin)
                is_as_it_was = file is not None and file.stamp == seen.stamp
                is_a_source = file is not None or bool(self._given) or not os.path.lexists(origin)
                if is_a_source and not is_as_it_was and (change := self.change_of(origin, seen.edition, baseline.time)):
                    yield change

    def _known_at(self, baseline: Baseline) -> Mapping[str, ev.Seen]:
        """The files that had been listed, less those that came while the writer was at work, and so may have missed."""
        known = self._known.at(baseline.seq)
        if baseline.began is None:
            return known
        before = self._known.at(baseline.began)
        return {
            origin: each
            for origin, each in known.items()
            if origin in before or not _is_later(inventory.changed_at(each.stamp), baseline.time)
        }

    def _new_among(self, files: list[File], known: Mapping[str, ev.Seen]) -> Iterator[Change]:
        """The files that are neither known, nor a copy or the successor of one that is.

        A copy of what a known file held before it was replaced is new, as nothing else has that text now.
        """
        if unknown := [each for each in files if each.origin not in known]:
            were = {origin: each for origin, each in known.items() if is_under(origin, self._holders)}
            kept = (seen for origin, seen in were.items() if not self._is_replaced(origin, seen))
            editions, successors = {each.edition for each in kept} - {""}, set(map(self._successor, were))
            new = (each for each in unknown if each not in successors and self.edition(each) not in editions)
            yield from (Change("new", each.name, each.origin, each) for each in new)

    def _is_replaced(self, origin: str, seen: ev.Seen) -> bool:
        file = self.files.get(origin)
        return file is not None and file.stamp != seen.stamp and self.edition(file) != seen.edition

    def _why_left_out(self, file: File) -> str:
        """Why agents are kept from a file that is in one of these folders, and is not listed. "" if they are not."""
        root = next(each for each in (*self._real, self._workspace) if is_under(file.origin, [each]))
        name = os.path.relpath(file.origin, root)
        if any(map(is_hidden, name.split("/"))):
            return "hidden"
        screen = Screen(Path(root))
        if screen.is_secret(name):
            return SECRETS
        is_ours = os.path.relpath(file.origin, self._workspace) in Versions(self._journal).written_by_agents()
        return "" if is_ours else screen.why(name)

    def _missing(self, origin: str, edition: str) -> Change:
        name, seen = self._name(origin), self._known.at().get(origin)
        if twins := self._by_edition.get(edition):
            return Change("moved", name, origin, max(twins, key=lambda each: each.status.st_ctime))
        if folder := next((each for each in self.unreachable if is_under(origin, [each.origin])), None):
            return folder
        if is_under(origin, self._former):
            return Change("gone", name, origin)
        if folder := next((each for each in self._empty if origin.startswith(f"{each.origin}/")), None):
            return folder
        why = inventory.why_unreachable(origin, seen)
        if not why and not is_under(origin, [*self._real, self._workspace]) and not Path(origin).parent.exists():
            why = f"there is no folder {Path(origin).parent}"
        return Change("unreachable" if why else "gone", name, origin, why=why)

    @cached_property
    def _empty(self) -> list[Change]:
        """The folders with no source in them. One that has lost them all is more likely out of sync than meant so."""
        return [
            Change("unreachable", root, real, why="it has no sources in it")
            for root, real in zip(self._given, self._real, strict=True)
            if not any(is_under(origin, [real]) for origin in self.files)
        ]

    @property
    def _holders(self) -> list[str]:
        return [*(self._real or [self._workspace]), *self._former]

    @cached_property
    def _by_edition(self) -> dict[str, list[File]]:
        found: dict[str, list[File]] = {}
        for file in self.files.values():
            found.setdefault(self.edition(file), []).append(file)
        found.pop("", None)
        return found

    @cached_property
    def _by_name(self) -> dict[str, File]:
        return {each.name: each for each in self.files.values()}

    def _successor(self, origin: str) -> File | None:
        """The file of the same name among the sources that were given in place of this one's folder."""
        is_left_behind = origin not in self.files and is_under(origin, self._former)
        return self._by_name.get(self._name(origin)) if is_left_behind else None

    def _unlisted(self, origin: str) -> File | None:
        """A file that is there and is none of these sources, such as one in the workspace."""
        return next(iter(inventory.look_at({self._name(origin): Path(origin)})), None)

    def _name(self, origin: str) -> str:
        roots = (root for root in (*self._real, *self._former, self._workspace) if origin.startswith(f"{root}/"))
        return origin.removeprefix(f"{next(roots, origin.rpartition('/')[0])}/")

    def _is_known(self, path: str, status: os.stat_result) -> bool:
        seen = self._known.at().get(path)
        return seen is not None and bool(seen.edition) and seen.stamp == inventory.stamp_of(status)

    def _own(self) -> dict[str, Path]:
        """The workspace's files that no agent has written in."""
        folder, ours = self._journal.folder, Versions(self._journal).written_by_agents()
        names = (name for name, why in Screen(folder.root, is_known=self._is_known).walk() if not (why or name in ours))
        return {
            name: folder.root / name
            for name in names
            if folder.is_usable(name) and name.rpartition("/")[2].casefold() not in INSTRUCTIONS
        }


def _new_by_their_times(files: list[File], time: str) -> Iterator[Change]:
    """With no list of what there was, the files that have come since. If all have, their folder is a copy."""
    later = [each for each in files if _is_later(each.status.st_ctime, time)]
    if len(later) == len(files):
        later = [each for each in files if _is_later(each.status.st_mtime, time)]
    return (Change("new", each.name, each.origin, each) for each in later)


def _is_later(moment: float, time: str) -> bool:
    return not time or moment > datetime.fromisoformat(time).timestamp()

"""Which files the sources had at any point in the journal, by which a new one is told from those that were there."""

import os
import stat
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import LAST, Journal
from teamroom.workspace.sources.editions import Editions
from teamroom.workspace.text.wording import printable

BATCH = 1000
"""Files in one event."""


class File(NamedTuple):
    """A source's file as it is now."""

    name: str
    path: Path
    origin: str
    status: os.stat_result
    device: int
    """The volume that its folder is on."""

    @property
    def stamp(self) -> str:
        return stamp_of(self.status)


def stamp_of(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def changed_at(stamp: str) -> float:
    """When the file with this stamp was put in its place or last changed, in seconds since the epoch."""
    return int(stamp.rpartition(" ")[2]) / 1e9


def look_at(paths: Mapping[str, Path]) -> list[File]:
    """The files with these names and paths, less any that are not there. None of them is opened."""
    real, device, found = cache(os.path.realpath), cache(lambda folder: Path(folder).stat().st_dev), []
    for name, path in paths.items():
        folder, own_name = os.path.split(path)
        try:
            status, origin = os.lstat(path), f"{real(folder).rstrip('/')}/{own_name}"
            if stat.S_ISLNK(status.st_mode):
                status, origin = path.stat(), os.path.realpath(path)
            found.append(File(name, path, printable(origin), status, device(origin.rpartition("/")[0] or "/")))
        except (OSError, ValueError):
            continue
    return found


def is_under(origin: str, real_roots: Iterable[str]) -> bool:
    """Whether a file is one of these real paths, or inside one."""
    return any(f"{origin}/".startswith(f"{root.rstrip('/')}/") for root in real_roots)


class Inventory:
    def __init__(self, journal: Journal) -> None:
        self._journal, self._editions = journal, Editions(journal)
        surveys = journal.select("run = '' AND type = 'surveyed'")
        self._surveys = [each for each in surveys if isinstance(each, ev.Surveyed)]
        self._states: dict[int, dict[str, ev.Seen]] = {}

    def at(self, seq: int = LAST) -> dict[str, ev.Seen]:
        """Each file as it had last been found by then, under the origin that it would now have."""
        surveys, now = [each for each in self._surveys if each.seq <= seq], self._editions.origin_now
        if len(surveys) not in self._states:
            known = self._states[len(surveys)] = {}
            for survey in surveys:
                known |= {now(each.origin): each for each in survey.files}
                for origin in survey.gone:
                    known.pop(now(origin), None)
        return self._states[len(surveys)]

    def record(self, roots: Iterable[str], files: list[File], editions: Mapping[str, str]) -> None:
        """Journal how the files of these folders differ from what is known. `editions` are by name."""
        known, real_roots = self.at(), [os.path.realpath(root) for root in roots]
        listed = {each.origin for each in files}
        absent = (origin for origin in known if origin not in listed and is_under(origin, real_roots))
        gone = tuple(
            origin for origin in absent if not (os.path.lexists(origin) or why_unreachable(origin, known[origin]))
        )

        def is_news(seen: ev.Seen) -> bool:
            old = known.get(seen.origin)
            return old is None or old.stamp != seen.stamp or seen.edition not in ("", old.edition)

        found = (ev.Seen(each.origin, editions.get(each.name, ""), each.stamp, each.device) for each in files)
        news = filter(is_news, found)
        with self._journal.transaction():
            while (some := list(islice(news, BATCH))) or gone:
                self._journal.append(ev.Surveyed(files=some, gone=gone))
                gone = ()


def why_unreachable(origin: str, seen: ev.Seen | None) -> str:
    """Why it cannot be told whether a file is still there, or "" if it is there or has been removed."""
    for place in (Path(origin), *Path(origin).parents):
        try:
            status = place.stat()
            is_another_volume = seen is not None and place != Path(origin) and status.st_dev != seen.device
            return f"{place} is empty, as if not mounted" if is_another_volume and not any(place.iterdir()) else ""
        except (FileNotFoundError, NotADirectoryError):
            if os.path.islink(place) and place != Path(origin):  # noqa: PTH114 (never raises)
                return f"the link {place} leads nowhere"
        except OSError as error:
            return f"{place.parent} cannot be read ({error.strerror})"
    return ""

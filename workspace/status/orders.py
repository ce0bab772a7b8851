"""The runs that bring a workspace up to date: one for all that was made from the same sources with the same model."""

import os
from pathlib import Path

from msgspec.structs import replace

from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.journal import LAST, Journal
from teamroom.workspace.journal.link import AlreadyRefreshing
from teamroom.workspace.sources import collection
from teamroom.workspace.sources.inventory import is_under
from teamroom.workspace.status import status as statuses
from teamroom.workspace.status import wording
from teamroom.workspace.status.records import Item, Records
from teamroom.workspace.status.status import Status
from teamroom.workspace.text.wording import listed

SETTINGS = ("model", "base_url", "worker_model", "fallback_model", "embeddings", "embeddings_url")
"""These decide who is shown the sources, so files that differ in one are not refreshed together."""


class Refresh:
    """One command to refresh a workspace or a file. It may take several runs, which `next` gives one by one."""

    def __init__(self, setup: cmd.Setup, file_name: str | None = None) -> None:
        self._setup, self._file_name = setup, file_name
        self._given: ev.Names | None = tuple(setup.flags["sources"]) if setup.flags.get("sources") else None
        self._tried: set[tuple[object, ...]] = set()
        self._began: int | None = None
        self._meant: set[str] | None = None
        """The names of the files and charts that the given sources are for."""
        self.status: Status | None = None
        """The status of what it is for, as `next` last found it."""

    def next(self, journal: Journal, live: list[str]) -> cmd.Start | cmd.Resume | None:
        """The command for the next run, or None if there is nothing more to do."""
        collection.check_paths(self._given or ())
        self._began = journal.last_seq() if self._began is None else self._began
        status = self.status = self._status(journal)
        refreshes = [each for each in status.records.runs.values() if each.started.refresh]
        if under_way := [each.id for each in refreshes if each.id in live]:
            raise AlreadyRefreshing(under_way[0])
        if halted := self._halted(status, refreshes):
            self._tried.add((halted.id,))
            return cmd.Resume(run=halted.id, setup=self._setup)
        due = [each for each in status.items if self._is_due(each)]
        after = tuple(each.id for each in refreshes if each.settings.seq > self._began)
        for items in _groups(status.records, due):
            order = replace(self._order(status, items), after=after)
            if (key := (order.files, order.charts, order.needs_model)) not in self._tried:
                self._tried.add(key)
                return self._start(status.records, items, order)
        return None

    def has_halted(self, journal: Journal) -> bool:
        """Whether one of its runs waits, has reached a limit, has failed or was stopped, so that none is to follow."""
        began = LAST if self._began is None else self._began
        own = [each for each in runs.summaries(journal).values() if each.settings.seq > began]
        return any(each.started.refresh and each.status(None) in runs.RESUMABLE for each in own)

    def _status(self, journal: Journal) -> Status:
        status = statuses.of(journal)
        if self._file_name:
            status.items, status.unfollowed = _for_file(status, self._file_name), []
        if self._given is None:
            return status
        self._meant = _meant_by(self._given, status.items) if self._meant is None else self._meant
        status = statuses.of(journal, self._given)
        status.items = [each for each in status.items if each.name in self._meant]
        return status

    def _halted(self, status: Status, refreshes: list[runs.Summary]) -> runs.Summary | None:
        """A refresh that was cut short and is to go on, as what it has paid for and begun is not to be lost."""
        names = {each.name for each in status.items}
        private = {each.name for each in status.items if _is_private(status.records, each)}
        for run in reversed(refreshes):
            order = run.started.refresh
            assert order
            is_superseded = any(set(order.files) & set(each.files) for each in _orders_after(refreshes, run))
            is_wanted = self._file_name is None or not names.isdisjoint(order.files)
            has_its_sources = all(map(os.path.exists, order.sources)) and self._given in (None, order.sources)
            is_halted = run.status(None) in runs.RESUMABLE and (run.id,) not in self._tried
            would_leak = not run.settings.options.get("private") and not private.isdisjoint(order.files)
            if is_halted and is_wanted and has_its_sources and not (is_superseded or would_leak):
                return run
        return None

    def _is_due(self, item: Item) -> bool:
        return not item.obstacles and (item.is_stale or item.is_misplaced)

    def _order(self, status: Status, items: list[Item]) -> ev.RefreshOrder:
        charts = {each.first.title: each.first.seq for item in items for each in statuses.drawings_of(item)}
        return ev.RefreshOrder(
            files=tuple(each.name for each in items if statuses.is_a_file(each)),
            charts=tuple(charts.values()),
            sources=items[0].folders.roots,
            made_by=tuple(dict.fromkeys(run for each in items for run in each.made_by)),
            are_sources_given=self._given is not None,
            needs_model=any(each.needs_model for each in items),
            why=wording.why(status, items),
        )

    def _start(self, records: Records, items: list[Item], order: ev.RefreshOrder) -> cmd.Start:
        last = max((each.made_by[-1] for each in items), key=lambda run: records.runs[run].started.seq)
        goal = f"Bring {listed(list(order.files), 5) or 'the charts'} up to date"
        private = {"private": True} if _is_private(records, items[0]) else {}
        setup = replace(self._setup, flags=self._setup.flags | private)
        return cmd.Start(goal=goal, setup=setup, follows=last, refresh=order)


def _orders_after(refreshes: list[runs.Summary], run: runs.Summary) -> list[ev.RefreshOrder]:
    return [each.started.refresh for each in refreshes if each.started.refresh and each.started.seq > run.started.seq]


def _for_file(status: Status, given: str) -> list[Item]:
    """A file, its charts, and the files that those are computed from."""
    folder, files = status.records.journal.folder, [each for each in status.items if statuses.is_a_file(each)]
    path = Path(os.path.realpath(given))
    is_a_path = not folder.has(given) and path.is_relative_to(folder.root)
    name = folder.locate(path.relative_to(folder.root).as_posix() if is_a_path else given)[0]
    if not (file := next((each for each in files if each.name == name), None)):
        if folder.has(name):
            raise Problem(f"Nothing in {name} is known to rest on a source. `teamroom check` checks any document.")
        raise Problem(
            f"There is no file {name} in the workspace. {suggest(name, [each.name for each in files])}".strip()
        )

    def is_its_chart(item: Item) -> bool:
        drawn = [] if statuses.is_a_file(item) else statuses.drawings_of(item)
        return any(statuses.is_drawn_for(each, file) or each.latest.file_name == name for each in drawn)

    wanted = [file, *filter(is_its_chart, status.items)]
    for item in reversed(files):
        if any(item.name in each.waits_for for each in wanted):
            wanted.append(item)
    return [each for each in status.items if any(each is other for other in wanted)]


def _meant_by(given: ev.Names, items: list[Item]) -> set[str]:
    """The names of the items that newly given sources are for. Those made from other sources altogether are not."""
    real = [os.path.realpath(each) for each in given]

    def is_meant(item: Item) -> bool:
        own = [os.path.realpath(each) for each in item.folders.roots]
        overlaps = any(is_under(each, real) for each in own) or any(is_under(each, own) for each in real)
        return overlaps or bool(item.obstacles)

    meant = [each for each in items if is_meant(each)]
    if not meant and len({each.folders for each in items}) > 1:
        raise Problem("The files here were made from different sources. Name the one that these are for, as FILE.")
    return {each.name for each in meant or items}


def _is_private(records: Records, item: Item) -> bool:
    """Whether a private run made an item, or has since been given a folder with one of its new or changed sources."""
    private = [each for each in records.runs.values() if each.settings.options.get("private")]
    if any(each.id in item.made_by for each in private):
        return True
    made = [records.runs[run] for run in item.made_by]
    last_asked_for = ([each for each in made if not each.started.refresh] or made)[-1]
    later = [each for each in private if each.settings.seq > last_asked_for.started.seq and not each.started.refresh]
    roots = [root for each in later for root in (*records.roots_of(each.id), str(records.journal.folder.root))]
    real = [os.path.realpath(each) for each in roots]
    return any(is_under(each.file.origin, real) for each in item.changes if each.file and each.kind != "moved")


def _groups(records: Records, items: list[Item]) -> list[list[Item]]:
    """The items that one run can do. A group comes after any that it waits for."""
    groups: dict[tuple[object, ...], list[Item]] = {}
    for item in items:
        options = records.runs[item.made_by[-1]].settings.options
        key = (item.folders.roots, _is_private(records, item), *map(options.get, SETTINGS))
        groups.setdefault(key, []).append(item)

    def waits_for_another(group: list[Item]) -> bool:
        return bool({name for each in group for name in each.waits_for} - {each.name for each in group})

    return sorted(groups.values(), key=waits_for_another)

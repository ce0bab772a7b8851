"""What the journal says of where files and charts came from."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from teamroom.workspace.files.files import Files
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.sources import evidence
from teamroom.workspace.sources.editions import Editions
from teamroom.workspace.sources.inventory import Inventory, is_under
from teamroom.workspace.status import passages
from teamroom.workspace.status.folders import Change, Folders
from teamroom.workspace.status.passages import Fate
from teamroom.workspace.text.wording import printable

TOOLS = ("query_table", "chart_table", "fill_table")


class Call(NamedTuple):
    """A call of a table's tool that succeeded."""

    called: ev.ToolCalled
    finished: ev.ToolFinished

    @property
    def arguments(self) -> dict[str, Any]:
        return self.called.arguments


@dataclass
class Item:
    """A file or a chart that rests on sources."""

    name: str
    """The file's name, or the chart's title."""
    made_by: list[str]
    """The runs that made it what it is, the latest last."""
    folders: Folders
    changes: list[Change] = field(default_factory=list)
    """What has become of its sources, also where that leaves it as it is."""
    waits_for: set[str] = field(default_factory=set)
    """The files that it is computed from, which are themselves to be brought up to date."""
    is_misplaced: bool = False
    """Whether it names a file, a page or a line that has moved."""

    @property
    def is_stale(self) -> bool:
        """Whether a refresh has work to do on what it says."""
        raise NotImplementedError

    @property
    def causes(self) -> set[str]:
        """The origins of the sources whose change bears on it."""
        return {each.origin for each in self.changes}

    @property
    def needs_model(self) -> bool:
        return False

    @property
    def obstacles(self) -> list[Change]:
        """While a source is out of reach, the item is left alone."""
        return list(dict.fromkeys([*self.folders.unreachable, *(c for c in self.changes if c.kind == "unreachable")]))


class Records:
    """`sources`, if given, stand for the paths that the runs had."""

    def __init__(self, journal: Journal, sources: ev.Names | None = None) -> None:
        self.journal, self.files, self._sources = journal, Files(journal), sources
        self.runs, self.editions = runs.summaries(journal), Editions(journal)
        self.inventory, self.rejected = Inventory(journal), evidence.rejected(journal)
        self.pending: dict[str, Item] = {}
        """The workspace's files that a refresh would save again, by origin."""
        self._folders: dict[ev.Names, Folders] = {}
        self._fates: dict[tuple[int, Folders], Fate] = {}

    def roots_of(self, run: str) -> ev.Names:
        summary = self.runs.get(run)
        return tuple(summary.options_in(self.journal.folder)["sources"]) if summary else ()

    def is_refresh(self, run: str) -> bool:
        return run in self.runs and self.runs[run].started.refresh is not None

    def folders(self, roots: Iterable[str]) -> Folders:
        if (key := tuple(dict.fromkeys(roots))) not in self._folders:
            now, former = (key, ()) if self._sources is None else (self._sources, key)
            self._folders[key] = Folders(self.journal, self.inventory, now, former)
        return self._folders[key]

    def folders_around(self, origin: str) -> Folders:
        """The sources of the latest run that had this file among them."""
        origin = self.editions.origin_now(origin)
        return self.folders(next((roots for roots, real in self._all_roots.items() if is_under(origin, real)), ()))

    def origin_of(self, file_name: str) -> str:
        return printable(f"{self.journal.folder.root}/{file_name}")

    def source(self, id: str | None, before: int) -> ev.Source | None:
        """What an id stood for at this seq."""
        return next((each for each in reversed(self._versions.get(id or "", [])) if each.seq < before), None)

    def fate(self, source: ev.Source, folders: Folders) -> Fate:
        if (source.seq, folders) not in self._fates:
            is_a_cells = not (source.is_computed or source.before or source.after)
            quote = self._quotes.get(source.text, "") if is_a_cells else ""
            self._fates[source.seq, folders] = passages.of(source, folders, quote)
        return self._fates[source.seq, folders]

    def awaited(self, origins: Iterable[str]) -> list[Item]:
        """Those of these files that a refresh would save again."""
        return [self.pending[now] for each in origins if (now := self.editions.origin_now(each)) in self.pending]

    def query_of(self, source: ev.Source) -> Call | None:
        """The latest call that ran a result's query on its files."""
        for call in (each for each in reversed(self.calls) if each.called.name == "query_table"):
            gave = self.source(next(iter(call.finished.sources), None), call.finished.seq)
            if gave and (gave.location, gave.origins) == (source.location, source.origins):
                return call
        return None

    def renamed_since(self, seq: int) -> dict[str, str]:
        """The new name of each document whose row has followed it since, by its old name."""
        name, edition = "json_extract(body, '$.source')", "json_extract(body, '$.edition')"
        sql = f"SELECT {edition}, {name}, seq FROM events WHERE type = 'cell' AND {edition} != '' ORDER BY seq"
        rows = self.journal.query(sql)
        then, now = ({edition: name for edition, name, at in rows if (at < seq) == is_old} for is_old in (True, False))
        return {name: now[edition] for edition, name in then.items() if now.get(edition, name) != name}

    @cached_property
    def calls(self) -> list[Call]:
        names = ", ".join(f"'{each}'" for each in TOOLS)
        called = f"type = 'tool_called' AND json_extract(body, '$.name') IN ({names})"
        call = "json_extract(body, '$.call')"
        finished = f"type = 'tool_finished' AND {call} IN (SELECT {call} FROM events WHERE {called})"
        by_id = {each.call: each for each in self.journal.select(called) if isinstance(each, ev.ToolCalled)}
        results = self.journal.select(finished) if by_id else []
        return [Call(by_id[each.call], each) for each in results if isinstance(each, ev.ToolFinished) and each.ok]

    @cached_property
    def by_agents(self) -> set[str]:
        """The origins of the files that agents have written in. They are no news, even among the sources."""
        return set(map(self.origin_of, self.files.versions.written_by_agents()))

    @cached_property
    def dismissals(self) -> dict[str, int]:
        """The seq at which the person dismissed each flag, by its claim's words."""
        events = self.journal.select("run = '' AND type = 'dismissed'")
        return {each.words: 0 if each.undone else each.seq for each in events if isinstance(each, ev.Dismissed)}

    @cached_property
    def stored(self) -> list[ev.Source]:
        return [each for each in self.journal.select("type = 'source'") if isinstance(each, ev.Source)]

    @cached_property
    def _all_roots(self) -> dict[ev.Names, list[str]]:
        """Each run's sources with their real paths, the latest first."""
        return {roots: list(map(os.path.realpath, roots)) for roots in map(self.roots_of, reversed(self.runs))}

    @cached_property
    def _versions(self) -> dict[str, list[ev.Source]]:
        found = defaultdict[str, list[ev.Source]](list)
        for source in self.stored:
            found[source.id].append(source)
        return found

    @cached_property
    def _quotes(self) -> dict[str, str]:
        """The quotation of each cell, by the words around it."""
        sql = "SELECT json_extract(body, '$.passage'), json_extract(body, '$.quote') FROM events WHERE type = 'cell'"
        return dict(self.journal.query(sql))

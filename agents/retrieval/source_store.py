"""The documents that a run can draw on: read when they are first needed, and embedded in the background."""

import asyncio
import os
import re
from collections.abc import Callable, Collection
from functools import cached_property
from pathlib import Path, PurePath
from typing import Any, Protocol, TypeVar

from teamroom.agents.models.embedding import Embedder
from teamroom.agents.retrieval.catalogue import Catalogue
from teamroom.agents.retrieval.hybrid import Found, HybridSearch
from teamroom.agents.retrieval.names import Names
from teamroom.workspace import documents
from teamroom.workspace.documents.document import Document
from teamroom.workspace.documents.workers import Progress
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.files.files import Files
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal.events import Contract, Exposed
from teamroom.workspace.journal.journal import E
from teamroom.workspace.sources import evidence, exposure, inventory, screening
from teamroom.workspace.sources.collection import SourceDocument, Sources
from teamroom.workspace.text import file_names, reading
from teamroom.workspace.text.wording import plural, printable

NAMED = 20
"""The most skipped files that a notice names."""
TOLD = 5
"""The most that a search's result names."""
T = TypeVar("T")


class Owner(Protocol):
    """What a store needs from the run that it serves."""

    @property
    def is_computing(self) -> bool:
        """Whether a model on this machine is using the CPU."""

    @property
    def contract(self) -> Contract: ...

    def words(self) -> list[str]:
        """What the person has typed in the run."""

    def emit(self, event: E) -> E: ...

    def warn(self, text: str, *, unread: bool = False) -> None: ...

    def show_progress(self, text: str, fraction: float | None) -> None: ...


class SourceStore:
    def __init__(
        self, paths: list[str], files: Files, embedder: Embedder, owner: Owner, is_excluded: Callable[[str], bool]
    ) -> None:
        self.embedder = embedder
        self.rejected = evidence.rejected(files.journal)
        """The origins that the person has rejected, each with the seq of its rejection."""
        self._paths, self._files, self._owner, self._is_excluded = paths, files, owner, is_excluded
        self._opening: asyncio.Task[HybridSearch] | None = None
        self._embedding: asyncio.Task[None] | None = None
        self._earlier: list[asyncio.Task[Any]] = []
        self._shown: tuple[str, float | None] = ("", None)
        self._closed = False
        self._catalogue = self._new_catalogue()
        self._is_exposed = False
        self._unexposing: set[str] = set()
        """The files that no exposed run has written."""

    @cached_property
    def given(self) -> dict[str, Path]:
        """The files of --sources, by name."""
        return self._catalogue.sources.files

    @cached_property
    def own(self) -> dict[str, Path]:
        """The person's files in the workspace. What agents wrote is no source, or a claim could vouch for itself."""
        folder, taken = self._files.folder, {Path(os.path.realpath(path)) for path in self.given.values()}
        latest = {name: self._files.versions.latest(name) for name in self.in_workspace()}
        names = [name for name, last in latest.items() if (not last or last.personal) and not self._is_excluded(name)]
        paths = {name: folder.root / name for name in names}
        return {f"./{name}" if name in self.given else name: path for name, path in paths.items() if path not in taken}

    @cached_property
    def names(self) -> Names:
        return Names(self.given, self._files)

    def in_workspace(self) -> list[str]:
        """The names of the workspace's files, less those that are left out as secrets or clutter."""
        return self._catalogue.workspace()

    def file_names(self) -> list[str]:
        """The names of the files in the workspace, and then of those in --sources."""
        return list(dict.fromkeys([*self.in_workspace(), *self.given]))

    def path_of(self, name: str) -> Path | None:
        """The path of the only file of --sources that has this name, or whose path ends with it."""
        fits = self.names.fitting(name)
        return self.given[fits[0]] if len(fits) == 1 else None

    def find(self, file_name: str, *, large: bool = False) -> tuple[str, bytes]:
        """The name and content of a file in the workspace or in --sources. `large` lifts the limit on text.

        It may journal that the run has read the person's files, so it is not to be called in a thread.
        """
        limit = documents.MAX_BINARY_BYTES if large else documents.limit_for(file_name)
        if (source := self.names.source(file_name)) and (path := self.path_of(source)):
            self.expose(source)
            return source, reading.read_bytes(path, source, limit)
        name, place = self._files.folder.locate(file_name)
        self.refuse_if_left_out(name)
        if not os.path.lexists(place):
            if why := self._catalogue.sources.left_out.get(name):
                raise _left_out(name, why)
            raise Problem(f"{name} does not exist. {suggest(name, self.file_names()) or 'There are no files yet.'}")
        content = reading.read_bytes(place, name, limit)
        if not self._is_exposed:
            self.note_read(name, digest(content))
        return name, content

    def refuse_if_left_out(self, file_name: str) -> None:
        """Raise a Problem if this is a file of the workspace that agents are to keep away from."""
        folder = self._files.folder
        if folder.has(file_name) and (why := self._catalogue.why_left_out(folder.locate(file_name)[0])):
            raise _left_out(file_name, why)

    def tell_left_out(self) -> None:
        if left_out := self._catalogue.left_out():
            self._owner.warn(screening.notice(left_out))

    def is_a_secret_named(self) -> bool:
        """Whether the person's words name a file that may hold secrets."""
        paths = {name: self._files.folder.root / name for name in self.in_workspace()} | self.given
        named = (Path(os.path.realpath(paths[name])) for name in file_names.named(self._naming_words(), paths))
        return any(screening.Screen(path.parent).is_secret(path.name) for path in named)

    def admit_named(self) -> None:
        """Take in any left-out file that the person has since named, and drop any that they have ruled out."""
        if self._catalogue.is_outdated():
            self.set_paths(self._paths)

    def note_read(self, name: str, hash: str | None = None) -> None:
        """Note that an agent knows a file of the workspace: with this hash, or else at its latest version."""
        if self._is_exposed:
            return
        latest = self._files.versions.latest(name)
        is_personal = latest is None or latest.personal or hash not in (None, latest.hash)
        if is_personal or (name not in self._unexposing and exposure.wrote_while_exposed(self._files.journal, name)):
            self.expose(name)
        self._unexposing.add(name)

    def expose(self, through: str) -> None:
        """Journal that the run's models may now have seen the person's files, after which the web needs approval."""
        if not self._is_exposed:
            self._owner.emit(Exposed(through=through))
            self._is_exposed = True

    def origin(self, name: str) -> str:
        """The real path of a file that `find` gave, by which its passages are known."""
        folder = self._files.folder
        return printable(os.path.realpath(folder.root / name if folder.has(name) else self.path_of(name) or name))

    async def parse(self, name: str, content: bytes) -> Document:
        """Read a file, with its progress shown."""
        return await self.in_background(lambda progress: documents.parse(content, name, progress=progress))

    async def in_background(self, work: Callable[[Progress], T]) -> T:
        """Do slow reading in a thread. It stops at its next progress once it is cancelled."""
        loop, is_wanted = asyncio.get_running_loop(), True

        def show(text: str, fraction: float | None) -> None:
            if is_wanted:
                self._show(text, fraction)

        def progress(text: str, fraction: float | None) -> None:
            if self._closed or not is_wanted:
                raise asyncio.CancelledError
            loop.call_soon_threadsafe(show, text, fraction)

        try:
            return await asyncio.to_thread(work, progress)
        finally:
            is_wanted = False
            self._show("", 0)

    def tell_unread(self, document: Document, name: str) -> str:
        """Tell the person what was not read of a file, and return that as a line for a model, or ""."""
        if notice := document.notice(name):
            self._owner.warn(notice, unread=True)
        return notice and f"[{notice}]"

    async def gaps(self) -> str:
        """A line for a model on what a search could not cover, or ""."""
        found = [*self._skipped(sources := await self.read_all()), *sources.notices.values()]
        return f"[Not searched. {_some(found, TOLD)}]" if found else ""

    async def read_all(self) -> Sources:
        return (await self._index()).sources

    async def document(self, name: str) -> SourceDocument | None:
        """The source with exactly this name, if there is one that can be read. No other is read for it."""
        if self._opening:
            return (await self.read_all()).files.get(name)
        if not (path := self.given.get(name) or self.own.get(name)):
            return None
        return (await self.in_background(lambda progress: Sources([], progress, {name: path}))).files.get(name)

    async def take_inventory(self, edition_of: Callable[[inventory.File], str] = lambda _: "") -> None:
        """Journal which files there are, so that a later one is known to be new. Reading them all does that too."""
        if not self._opening:
            files = await asyncio.to_thread(inventory.look_at, self.given | self.own)
            self._record(files, await asyncio.to_thread(lambda: {each.name: edition_of(each) for each in files}))

    async def search(self, query: str, limit: int, without: Collection[str] = ()) -> list[Found]:
        """The best passages, from none of the origins that are rejected or in `without`."""
        index = await self._index()
        found = await index.search(query, limit, {*self.rejected, *without})
        if index.failure:
            self._owner.warn(f"The sources are searched by keyword: {index.failure}")
        if (
            not index.embedder(query).failure
            and index.embedded(query) < 1
            and (not self._embedding or self._embedding.done())
        ):
            self._embedding = asyncio.create_task(self._embed(index, query))
        return found

    async def refresh(self) -> None:
        """Have the sources read again if any has changed since."""
        if not (opening := self._opening):
            return
        have_changed = await asyncio.to_thread((await self.read_all()).have_changed)
        if have_changed and opening is self._opening:
            self.set_paths(self._paths)

    def set_paths(self, paths: list[str]) -> None:
        """Replace the --sources paths. A search under way keeps the index that it has."""
        self._paths = paths
        self._catalogue = self._new_catalogue()
        for cached in ("given", "own", "names"):
            vars(self).pop(cached, None)
        self._earlier += filter(None, [self._opening, self._embedding])
        if self._embedding:
            self._embedding.cancel()
        self._opening = self._embedding = None

    async def close(self) -> None:
        self._closed = True
        tasks = [task for task in (*self._earlier, self._opening, self._embedding) if task]
        for task in tasks:
            task.cancel()
        for result in await asyncio.gather(*tasks, return_exceptions=True):
            if result and not isinstance(result, BaseException):
                result.close()

    def _new_catalogue(self) -> Catalogue:
        return Catalogue(self._paths, self._files, self._naming_words)

    def _naming_words(self) -> str:
        """What the person has typed, less the names of the files that the contract takes them to have ruled out."""
        words = "\n".join(self._owner.words())
        for name in (each.file_name for each in self._owner.contract.files if each.action == "keep"):
            words = re.sub(rf"(?i)(?<![\w.-]){re.escape(PurePath(name).name)}", "", words) if name else words
        return words

    async def _index(self) -> HybridSearch:
        self._opening = self._opening or asyncio.create_task(self._open())
        return await asyncio.shield(self._opening)

    async def _open(self) -> HybridSearch:
        files = self.given | self.own
        found = await asyncio.to_thread(inventory.look_at, files)
        sources = await self.in_background(lambda progress: Sources([], progress, files))
        self._record(found, {name: doc.edition for name, doc in sources.files.items()})
        if skipped := self._skipped(sources):
            self._owner.warn(f"Skipped {plural(len(skipped), 'source')}. {_some(skipped, NAMED)}", unread=True)
        if notices := list(sources.notices.values()):
            self._owner.warn(_some(notices, NAMED), unread=True)
        return HybridSearch(sources, self.embedder)

    def _record(self, files: list[inventory.File], editions: dict[str, str]) -> None:
        inventory.Inventory(self._files.journal).record([*self._paths, str(self._files.folder.root)], files, editions)

    def _skipped(self, sources: Sources) -> list[str]:
        return [why for name, why in sources.skipped.items() if name in (self.given or self.own)]

    async def _embed(self, index: HybridSearch, query: str) -> None:
        """Embed the remaining passages, pausing while a model on this machine is using the CPU."""
        try:
            while self._owner.is_computing or await index.embed_more(query):
                self._show("" if self._owner.is_computing else "Embedding the sources", index.embedded(query))
                await asyncio.sleep(0.5 if self._owner.is_computing else 0)
        finally:
            self._show("", 0)

    def _show(self, text: str, fraction: float | None) -> None:
        now = (text, fraction and round(fraction, 2)) if text and not self._closed else ("", None)
        if now != self._shown:
            self._shown = now
            self._owner.show_progress(*now)


def _left_out(name: str, why: str) -> Problem:
    return Problem(f"{name} is left out ({why}). It can be used only if the person names it. Go on without it.")


def _some(sentences: list[str], most: int) -> str:
    return " ".join(sentences[:most]) + (f" And {len(sentences) - most} more." if len(sentences) > most else "")

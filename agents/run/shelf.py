"""A run's sources: read when they are first needed, and embedded in the background."""

from __future__ import annotations

import asyncio
from collections.abc import Collection
from functools import cached_property
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from teamroom.workspace.journal.commands import Waiting
from teamroom.workspace.journal.events import Notice
from teamroom.workspace.sources.collection import Sources, source_files
from teamroom.workspace.text.wording import plural

if TYPE_CHECKING:
    from teamroom.agents.retrieval.library import Found, Library
    from teamroom.agents.run.run import Run

NAMED = 20
"""Skipped files that a notice names."""


class Shelf:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._opening: asyncio.Task[Library] | None = None
        self._embedding: asyncio.Task[None] | None = None
        self._earlier: list[asyncio.Task[Any]] = []
        self._shown: tuple[str, float] | None = None
        self._closed = False

    @cached_property
    def given(self) -> dict[str, Path]:
        """The files of --sources, by name."""
        return source_files(self._run.options.sources)

    @cached_property
    def own(self) -> dict[str, Path]:
        """The person's files in the workspace. What agents wrote is no source, or a claim could vouch for itself."""
        run, taken = self._run, {path.resolve() for path in self.given.values()}
        latest = {name: run.files.versions.latest(name) for name in run.folder.names()}
        names = [name for name, last in latest.items() if (not last or last.personal) and not run.standing.guards(name)]
        paths = {name: run.folder.root / name for name in names}
        return {f"./{name}" if name in self.given else name: path for name, path in paths.items() if path not in taken}

    def path_of(self, name: str) -> Path | None:
        """Of a file of --sources, by its name or the end of its path."""
        tail = PurePath(name.strip()).parts
        alike = (path for path in self.given.values() if tail and path.parts[-len(tail) :] == tail)
        return self.given.get(name) or next(alike, None)

    async def library(self) -> Library:
        self._opening = self._opening or asyncio.create_task(self._open())
        return await asyncio.shield(self._opening)

    async def search(self, query: str, limit: int, without: Collection[str]) -> list[Found]:
        library = await self.library()
        found = await library.search(query, limit, without)
        if library.embedder.failure:
            self._run.warn_once(f"The sources are searched by keyword: {library.embedder.failure}")
        elif library.embedder.knows(query) and not self._embedding:
            self._embedding = asyncio.create_task(self._embed(library, query))
        return found

    def renew(self) -> None:
        """There are more sources. A search under way keeps the library that it has."""
        vars(self).pop("given", None)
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

    async def _open(self) -> Library:
        from teamroom.agents.retrieval.library import Library

        loop = asyncio.get_running_loop()

        def progress(fraction: float) -> None:
            if self._closed:
                raise asyncio.CancelledError
            loop.call_soon_threadsafe(self._show, "Reading the sources", fraction)

        try:
            sources = await asyncio.to_thread(Sources, self._run.options.sources, progress, self.own)
        finally:
            self._show("", 0)
        if skipped := [why for name, why in sources.skipped.items() if name in (self.given or self.own)]:
            more = f" And {len(skipped) - NAMED} more." if len(skipped) > NAMED else ""
            text = f"Skipped {plural(len(skipped), 'source')}. {' '.join(skipped[:NAMED])}{more}"
            self._run.emit(Notice(level="warning", text=text))
        return Library(sources, self._run.host.embedder)

    async def _embed(self, library: Library, query: str) -> None:
        """It stands aside while a model on this machine has the cores."""
        try:
            while True:
                if not self._run.is_computing and not await library.embed_more(query):
                    return
                self._show("" if self._run.is_computing else "Embedding the sources", library.embedded)
                await asyncio.sleep(0.5 if self._run.is_computing else 0)
        finally:
            self._show("", 0)

    def _show(self, text: str, fraction: float) -> None:
        now = (text, round(fraction, 2)) if text and not self._closed else None
        if now != self._shown:
            self._shown = now
            self._run.host.signal(Waiting(text=now[0], fraction=now[1]) if now else Waiting())

"""One run's web client: it caches, falls back from service to service, and fails fast when there is no network."""

import asyncio
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from email.message import Message
from functools import cached_property
from typing import TypeVar
from urllib.parse import quote_plus

import msgspec

from teamroom.agents.web import fetch, guard, services
from teamroom.agents.web.robots import Robots
from teamroom.agents.web.services.base import Query, Result, Service
from teamroom.workspace import documents
from teamroom.workspace.documents.document import Document
from teamroom.workspace.errors import Problem
from teamroom.workspace.settings import home
from teamroom.workspace.settings.cache import Cache
from teamroom.workspace.settings.config import Options
from teamroom.workspace.sources.collection import SourceDocument
from teamroom.workspace.text.wording import one_line

T = TypeVar("T")
FRESH = 3600
"""Seconds that a search or a page is reused."""
DOWN = 60
"""Seconds before a service that could not be reached is tried again."""
OFFLINE = "The web cannot be reached, so the run goes on with local sources."
SUFFIXES = {
    "application/pdf": ".pdf",
    "text/csv": ".csv",
    "application/json": ".json",
    "text/plain": ".txt",
    "text/markdown": ".md",
}


class Web:
    def __init__(
        self,
        options: Callable[[], Options],
        keys: dict[str, str],
        warn: Callable[[str], None],
        key_files: Collection[str] = (),
    ) -> None:
        self._options, self._keys, self._warn, self._key_files = options, keys, warn, key_files
        self._down: dict[str, float] = {}
        self._robots = Robots()

    @property
    def engines(self) -> list[Service]:
        return services.engines(self._options(), self._keys, self._key_files)

    @property
    def is_up(self) -> bool:
        """Whether the run may search the web, and some search service is not known to be down."""
        return not self._options().private and any(not self._is_down(service) for service in self.engines)

    @property
    def is_down(self) -> bool:
        """Whether search services are set up, and all of them are known to be down."""
        return bool(self.engines) and all(map(self._is_down, self.engines))

    async def check_network(self) -> None:
        """Find out whether there is a network, by DNS alone."""
        for service in self.engines if self.is_up else ():
            if await fetch.may_reach(service.url):
                return
            self._down[service.url] = time.monotonic()

    async def refuse_if_offline(self, among: list[Service]) -> None:
        """Raise a Problem if none of these services can be found, by DNS alone."""
        for service in among:
            if await fetch.may_reach(service.url):
                return
            self._down[service.url] = time.monotonic()
        self._warn(OFFLINE)
        raise Problem("The web cannot be reached. Do not try it again.")

    async def search(self, among: list[Service], query: Query) -> list[Result]:
        """Try each of these services in turn, and return the results of the first that has any."""
        if not among:
            raise Problem("No search service is set up. Set TAVILY_API_KEY, SERPAPI_API_KEY or searxng_url.")
        faults = []
        for service in among:
            try:
                if results := await self._ask(service, query):
                    break
            except Problem as problem:
                faults.append(self._safe(str(problem)))
        else:
            results = []
        offline = all(map(self._is_down, among))
        for text in [f"{' '.join(faults)} {OFFLINE}"] if offline else faults:
            self._warn(text)
        if len(faults) == len(among):
            raise Problem(" ".join([*faults, "Do not try it again." if offline else ""]).strip())
        return results

    async def page(self, address: str) -> SourceDocument:
        url, allowed = guard.checked_url(address), self._options().allow_host
        key = f"page {url} {sorted(allowed)}"
        if doc := await self._cached(key, SourceDocument):
            return doc
        fetched = await fetch.page(url, allowed, lambda hop: self._robots.check(hop, allowed))
        if not 200 <= fetched.status < 300:
            kind = "is missing" if fetched.status in (404, 410) else "is blocked" if fetched.status < 500 else "failed"
            raise Problem(f"{url} {kind} (HTTP {fetched.status}).")
        doc = await asyncio.to_thread(lambda: SourceDocument.of(_document(fetched), str(url), str(url)))
        if not doc.passages:
            raise Problem(f"{url} has no text. It may need JavaScript.")
        await asyncio.to_thread(self._cache.put, [(key, msgspec.msgpack.encode(doc))])
        return doc

    @cached_property
    def _cache(self) -> Cache:
        return Cache(home.cache_dir() / "web.db", FRESH)

    def close(self) -> None:
        if "_cache" in vars(self):
            self._cache.close()

    async def _cached(self, key: str, kind: type[T]) -> T | None:
        (data,) = await asyncio.to_thread(self._cache.get, [key])
        with suppress(msgspec.MsgspecError):
            return msgspec.msgpack.decode(data, type=kind) if data else None
        return None

    async def _ask(self, service: Service, query: Query) -> list[Result]:
        key = f"search {service.name} {service.url} {query}"
        if results := await self._cached(key, list[Result]):
            return results
        results = await self.search_with(service, query)
        await asyncio.to_thread(self._cache.put, [(key, msgspec.msgpack.encode(results))])
        return results

    async def search_with(self, service: Service, query: Query) -> list[Result]:
        """Search one service, without the cache."""
        if self._is_down(service):
            raise Problem(f"{service.name} cannot be reached.")
        try:
            found = await service.search(service, query)
        except fetch.Unreachable:
            self._down[service.url] = time.monotonic()
            raise
        except (KeyError, TypeError, AttributeError):
            raise Problem(f"{service.name} sent a reply of another form than it documents.") from None
        return [
            Result(
                *(
                    self._safe(part, 2000)
                    for part in (each.title, each.url, each.text or each.title, each.date, each.author)
                )
            )
            for each in found
            if each.url.startswith(("http://", "https://")) and (each.text or each.title)
        ][: query.count]

    def _is_down(self, service: Service) -> bool:
        return service.url in self._down and time.monotonic() < self._down[service.url] + DOWN

    def _safe(self, text: str, width: int = 400) -> str:
        for service in self.engines:
            for form in {service.key, quote_plus(service.key)} - {""}:
                text = text.replace(form, "[key]")
        return one_line(text, width).encode("utf-8", "replace").decode()


def _document(fetched: fetch.Fetched) -> Document:
    from teamroom.workspace.documents.readers import html

    header, name = Message(), str(fetched.url)
    header["content-type"] = fetched.headers.get("content-type", "text/html")
    kind, charset = header.get_content_type(), header.get_content_charset()
    by_name = f".{fetched.url.path.rpartition('.')[2].lower()}"
    if fetched.body.startswith(b"%PDF-") or (by_name in documents.BINARY and fetched.body.startswith(b"PK")):
        return documents.parse(fetched.body, name, by_name)
    if "html" in kind:
        return html.read_page(fetched.body, name, charset)
    if header.get_content_maintype() in ("image", "audio", "video", "font"):
        raise Problem(f"{name} is {kind}, not text.")
    return documents.parse(
        html.decode(fetched.body, name, charset).encode("utf-8-sig"), name, SUFFIXES.get(kind, ".txt")
    )

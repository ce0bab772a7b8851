"""Searching the web, and reading its pages."""

from collections.abc import Callable
from typing import Any

from pydantic import PositiveInt

from teamroom.agents.tools import outbound, passages
from teamroom.agents.tools.builtin.sources import RESULTS
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.tool import Permit, tool
from teamroom.agents.web import guard
from teamroom.agents.web.services import arxiv as arxiv_api
from teamroom.agents.web.services import wikipedia as wikipedia_api
from teamroom.agents.web.services.base import Query, Service
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.database import StorageError
from teamroom.workspace.journal.events import Source

FALLBACKS = 3


def _before_search(name: str, among: Callable[[ToolContext, str], list[Service]]) -> Permit:
    async def permit(context: ToolContext, arguments: dict[str, Any]) -> None:
        if (query := arguments["query"].strip()) and (services := among(context, query)):
            await outbound.permit_search(context, name, services, query)

    return permit


async def _before_fetch(context: ToolContext, arguments: dict[str, Any]) -> None:
    await outbound.permit_fetch(context, "scrape_webpage", guard.checked_url(_address(context, arguments["url"])))


def _engines(context: ToolContext, _: str) -> list[Service]:
    return context.web.engines


def _arxiv(context: ToolContext, _: str) -> list[Service]:
    return [arxiv_api.configured(context.options)]


def _wikipedia(context: ToolContext, query: str) -> list[Service]:
    return [wikipedia_api.configured(context.options, query)]


@tool(delivers="finding", permit=_before_search("web_search", _engines))
async def web_search(context: ToolContext, query: str, days: PositiveInt | None = None) -> str:
    """Search the web. Give days for only what is that recent."""
    return await _search(context, _engines(context, query), query, days)


@tool(delivers="finding", permit=_before_search("arxiv", _arxiv))
async def arxiv(context: ToolContext, query: str) -> str:
    """Search arXiv for papers, and get their abstracts."""
    return await _search(context, _arxiv(context, query), query)


@tool(delivers="finding", permit=_before_search("wikipedia", _wikipedia))
async def wikipedia(context: ToolContext, query: str) -> str:
    """Search Wikipedia, and get the articles' introductions."""
    return await _search(context, _wikipedia(context, query), query)


@tool(delivers="finding", permit=_before_fetch)
async def scrape_webpage(context: ToolContext, url: str) -> str:
    """Read a web page or a PDF."""
    faults = list[str]()
    url = _address(context, url)
    for address in [url, *_results_after(context, url)]:
        try:
            text = await passages.document(context, await context.web.page(address), None)
        except StorageError:
            raise
        except Problem as problem:
            faults.append(str(problem))
        else:
            return f"{' '.join(faults)} This is the next result.\n\n{text}" if faults else text
    raise Problem(" ".join(faults))


def _address(context: ToolContext, url: str) -> str:
    """The address that a call means, which it may give as a source's id."""
    return known.origin if (known := context.history.sources.get(url.strip("[] "))) else url.strip()


async def _search(context: ToolContext, among: list[Service], query: str, days: int | None = None) -> str:
    if not query.strip():
        raise Problem("The query is empty. Give some words to search for.")
    results = await context.web.search(among, Query(query.strip(), context.agent.member.max_results or RESULTS, days))
    sources = [
        Source(
            id="",
            title=each.title or each.url,
            location=each.url,
            text=each.text,
            origin=origin,
            author=each.author,
            date=each.date,
        )
        for each in results
        if (origin := each.url.partition("#")[0]) not in context.sources.rejected
    ]
    return "\n\n".join(passages.show(context, sources, once=True)) or f"Nothing was found for “{query}”."


def _results_after(context: ToolContext, url: str) -> list[str]:
    """The next few URLs after this one in the latest search that gave it, to try if it cannot be read."""
    history = context.history
    for ids in reversed(history.retrievals):
        origins = list(dict.fromkeys(history.sources[id].origin for id in ids))
        if url.partition("#")[0] in origins and len(origins) > 1:
            return origins[origins.index(url.partition("#")[0]) + 1 :][:FALLBACKS]
    return []

"""Searching the web, and reading its pages."""

from pydantic import PositiveInt

from teamroom.agents.tools import passages
from teamroom.agents.tools.builtin.sources import RESULTS
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.tool import tool
from teamroom.agents.web.services import arxiv as arxiv_api
from teamroom.agents.web.services import wikipedia as wikipedia_api
from teamroom.agents.web.services.base import Query, Service
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.database import StorageError
from teamroom.workspace.journal.events import Source

FALLBACKS = 3


@tool(delivers="finding")
async def web_search(context: ToolContext, query: str, days: PositiveInt | None = None) -> str:
    """Search the web. Give days for only what is that recent."""
    return await _search(context, context.web.engines, query, days)


@tool(delivers="finding")
async def arxiv(context: ToolContext, query: str) -> str:
    """Search arXiv for papers, and get their abstracts."""
    return await _search(context, [arxiv_api.configured(context.options)], query)


@tool(delivers="finding")
async def wikipedia(context: ToolContext, query: str) -> str:
    """Search Wikipedia, and get the articles' introductions."""
    return await _search(context, [wikipedia_api.configured(context.options, query)], query)


@tool(delivers="finding")
async def scrape_webpage(context: ToolContext, url: str) -> str:
    """Read a web page or a PDF."""
    faults = list[str]()
    url = known.origin if (known := context.history.sources.get(url.strip("[] "))) else url.strip()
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

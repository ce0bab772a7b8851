"""Searching the web, and reading its pages."""

from pydantic import PositiveInt

from teamroom.agents.tools import showing
from teamroom.agents.tools.search import RESULTS
from teamroom.agents.tools.tool import Use, tool
from teamroom.agents.web import services
from teamroom.agents.web.services import Query, Service
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.database import StorageError
from teamroom.workspace.journal.events import Source

FALLBACKS = 3


@tool(delivers="finding")
async def web_search(use: Use, query: str, days: PositiveInt | None = None) -> str:
    """Search the web. Give days for only what is that recent."""
    return await _search(use, use.job.run.web.engines, query, days)


@tool(delivers="finding")
async def arxiv(use: Use, query: str) -> str:
    """Search arXiv for papers, and get their abstracts."""
    return await _search(use, [Service("arXiv", use.job.run.options.arxiv_url, services.arxiv)], query)


@tool(delivers="finding")
async def wikipedia(use: Use, query: str) -> str:
    """Search Wikipedia, and get the articles' introductions."""
    return await _search(use, [services.wikipedia_for(use.job.run.options, query)], query)


@tool(delivers="finding")
async def scrape_webpage(use: Use, url: str) -> str:
    """Read a web page or a PDF."""
    run, faults = use.job.run, list[str]()
    url = known.origin if (known := run.state.sources.get(url.strip("[] "))) else url.strip()
    for address in [url, *_results_after(use, url)]:
        try:
            text = await showing.document(use, await run.web.page(address), None)
        except StorageError:
            raise
        except Problem as problem:
            faults.append(str(problem))
        else:
            return f"{' '.join(faults)} This is the next result.\n\n{text}" if faults else text
    raise Problem(" ".join(faults))


async def _search(use: Use, among: list[Service], query: str, days: int | None = None) -> str:
    if not query.strip():
        raise Problem("The query is empty. Give some words to search for.")
    run = use.job.run
    results = await run.web.search(among, Query(query.strip(), use.job.member.max_results or RESULTS, days))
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
        if (origin := each.url.partition("#")[0]) not in run.rejected
    ]
    return "\n\n".join(showing.show(use, sources)) or f"Nothing was found for “{query}”."


def _results_after(use: Use, url: str) -> list[str]:
    """The other results of the latest search that gave this one."""
    state = use.job.run.state
    for ids in reversed(state.retrievals):
        origins = list(dict.fromkeys(state.sources[id].origin for id in ids))
        if url.partition("#")[0] in origins and len(origins) > 1:
            return origins[origins.index(url.partition("#")[0]) + 1 :][:FALLBACKS]
    return []

"""Search with no key, through ddgs."""

import asyncio

from teamroom.agents.web import fetch
from teamroom.agents.web.fetch import Unreachable
from teamroom.agents.web.services.base import Query, Result, Service, parse_rows
from teamroom.workspace.errors import Problem
from teamroom.workspace.settings.config import Options

RANK = 90
URL = "https://duckduckgo.com"
BY_DATE = "duckduckgo,brave,yahoo,startpage"
"""The engines that heed a time limit."""
ENGINES = f"{BY_DATE},mojeek"
"""Those that search the web. Left to itself, ddgs asks Wikipedia and Grokipedia first."""


def configured(options: Options, keys: dict[str, str]) -> Service | None:
    return Service("The keyless search", URL, search) if options.keyless_search else None


async def search(service: Service, query: Query) -> list[Result]:
    if not await fetch.may_reach(service.url):
        raise Unreachable(f"{service.name} cannot be reached.")
    return await asyncio.to_thread(_ddgs, query)


def _ddgs(query: Query) -> list[Result]:
    from ddgs import DDGS
    from ddgs.exceptions import DDGSException

    period = query.period("day", "week", "month", "year")
    try:
        rows = DDGS(timeout=fetch.CONNECT).text(
            query.text, max_results=query.count, timelimit=period and period[0], backend=BY_DATE if period else ENGINES
        )
    except DDGSException:  # ddgs says "No results found" when it is blocked too
        raise Problem(
            "The keyless search gave no answer. It may be blocked or rate-limited, so there may yet be results. "
            "TAVILY_API_KEY, SERPAPI_API_KEY or searxng_url gives a steadier one."
        ) from None
    return parse_rows(rows, "href", "body", "date")

"""Search with no key, through ddgs."""

import asyncio

from teamroom.agents.web import fetch
from teamroom.agents.web.fetch import Unreachable
from teamroom.agents.web.services.base import Query, Result, Service, parse_rows
from teamroom.workspace.errors import Problem
from teamroom.workspace.settings.config import Options

RANK = 90
URL = "https://duckduckgo.com"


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
        rows = DDGS(timeout=fetch.CONNECT).text(query.text, max_results=query.count, timelimit=period and period[0])
    except DDGSException as error:
        if "No results" in str(error):
            return []
        advice = "It is often rate-limited; TAVILY_API_KEY, SERPAPI_API_KEY or searxng_url gives a steadier one."
        raise Problem(f"The keyless search failed. {advice}") from None
    return parse_rows(rows, "href", "body", "date")

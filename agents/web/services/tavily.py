"""Tavily's search API."""

from datetime import date, timedelta
from typing import Any

from teamroom.agents.web.services.base import Query, Result, Service, parse_json, parse_rows, send
from teamroom.workspace.settings.config import Options

RANK = 10
FIXES = {
    401: "Check TAVILY_API_KEY.",
    429: "That is its rate limit, so try again later.",
    432: "The plan's limit is used up.",
    433: "The pay-as-you-go limit is used up.",
}


def configured(options: Options, keys: dict[str, str]) -> Service | None:
    key = keys.get("TAVILY_API_KEY")
    return Service("Tavily", options.tavily_url, search, key) if key else None


async def search(service: Service, query: Query) -> list[Result]:
    body: dict[str, Any] = {"query": query.text[:400], "max_results": min(query.count, 20)}
    if query.days:
        body["start_date"] = (date.today() - timedelta(min(query.days, 36500))).isoformat()
    fetched = await send(service, "POST", "/search", json=body, headers={"Authorization": f"Bearer {service.key}"})
    found = parse_json(service, fetched, FIXES)
    return parse_rows(found["results"], "url", "content", "published_date")

"""The search services, each as its own documentation describes it. A new one is a function, listed in `engines`."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any
from xml.etree import ElementTree

from msgspec import Struct

from teamroom.agents.web import fetch
from teamroom.agents.web.fetch import Fetched, Unreachable
from teamroom.workspace.errors import Problem
from teamroom.workspace.settings.config import Options
from teamroom.workspace.text import counting, language
from teamroom.workspace.text.wording import one_line

ARXIV_GAP = 3
ATOM = {"": "http://www.w3.org/2005/Atom"}
KEYLESS = "https://duckduckgo.com"
EDITIONS = {"German": "de", "French": "fr", "Spanish": "es", "Chinese": "zh", "Japanese": "ja", "Korean": "ko"}
TAVILY_FIXES = {
    401: "Check TAVILY_API_KEY.",
    429: "That is its rate limit, so try again later.",
    432: "The plan's limit is used up.",
    433: "The pay-as-you-go limit is used up.",
}


class Result(Struct):
    title: str
    url: str
    text: str
    date: str = ""
    author: str = ""


@dataclass(frozen=True)
class Query:
    text: str
    count: int
    days: int | None = None

    def period(self, *offered: str) -> str | None:
        """The shortest of a service's periods that covers `days`."""
        lengths = {"day": 1, "week": 7, "month": 31, "year": 366}
        return next((name for name in offered if self.days and self.days <= lengths[name]), None)


@dataclass(frozen=True)
class Service:
    name: str
    url: str
    ask: Callable[["Service", Query], Awaitable[list[Result]]]
    key: str = ""


def engines(options: Options, keys: dict[str, str]) -> list[Service]:
    """Those that are set up, in the order that they are tried."""
    found = [
        Service("Tavily", options.tavily_url, tavily, keys.get("TAVILY_API_KEY", "")),
        Service("SerpAPI", options.serpapi_url, serpapi, keys.get("SERPAPI_API_KEY", "")),
    ]
    found = [service for service in found if service.key]
    found += [Service("SearXNG", options.searxng_url, searxng)] if options.searxng_url else []
    return found + ([Service("The keyless search", KEYLESS, keyless)] if options.keyless_search else [])


async def tavily(service: Service, query: Query) -> list[Result]:
    body: dict[str, Any] = {"query": query.text[:400], "max_results": min(query.count, 20)}
    if query.days:
        body["start_date"] = (date.today() - timedelta(min(query.days, 36500))).isoformat()
    fetched = await _send(service, "POST", "/search", json=body, headers={"Authorization": f"Bearer {service.key}"})
    found = _json(service, fetched, TAVILY_FIXES)
    return _results(found["results"], "url", "content", "published_date")


async def serpapi(service: Service, query: Query) -> list[Result]:
    asked = {"engine": "google", "q": query.text, "api_key": service.key} | (
        {"tbs": f"qdr:d{query.days}"} if query.days else {}
    )
    found = _json(service, await _send(service, "GET", "/search.json", params=asked), {401: "Check SERPAPI_API_KEY."})
    if found.get("search_metadata", {}).get("status") == "Error":
        raise Problem(f"SerpAPI failed: {one_line(str(found.get('error')))}")
    boxes = found.get("answer_box") or []
    here = found.get("search_metadata", {}).get("google_url") or "https://www.google.com/search"
    answers = [
        Result(str(box.get("title") or query.text), str(box.get("link") or here), _facts(box))
        for box in (boxes if isinstance(boxes, list) else [boxes])
    ]
    return answers + _results(found.get("organic_results", []), "link", "snippet", "date")


async def searxng(service: Service, query: Query) -> list[Result]:
    period = query.period("day", "month", "year")
    asked = {"q": query.text, "format": "json"} | ({"time_range": period} if period else {})
    fixes = {403: "Enable its JSON format: add json to search.formats in its settings.yml."}
    found = _json(service, await _send(service, "GET", "/search", params=asked), fixes)
    return _results(found["results"], "url", "content", "publishedDate")


async def keyless(service: Service, query: Query) -> list[Result]:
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
    return _results(rows, "href", "body", "date")


async def arxiv(service: Service, query: Query) -> list[Result]:
    """Plain words must all be found, or failing that any. A query in arXiv's own syntax goes as it is."""
    words = [f"all:{word}" for word in counting.words(query.text) if word not in language.STOP_WORDS][:12]
    own = re.search(r"\b(?:ti|au|abs|cat|all):\S", query.text)
    for search in [query.text] if own else filter(None, dict.fromkeys([" AND ".join(words), " OR ".join(words)])):
        asked = {"search_query": search, "max_results": query.count, "sortBy": "relevance"}
        fetched = await _send(service, "GET", "/api/query", gap=ARXIV_GAP, params=asked)
        try:
            entries = ElementTree.fromstring(fetched.body).findall("entry", ATOM)
        except ElementTree.ParseError:
            raise Problem(f"arXiv answered HTTP {fetched.status}, with no feed.") from None
        if results := [_paper(entry) for entry in entries]:
            if (len(results), results[0].title) == (1, "Error"):
                raise Problem(f"arXiv refused the search: {results[0].text}")
            return results
    return []


async def wikipedia(service: Service, query: Query) -> list[Result]:
    asked = {
        "action": "query",
        "format": "json",
        "formatversion": 2,
        "generator": "search",
        "gsrsearch": query.text[:300],
    }
    asked |= {
        "gsrlimit": min(query.count, 20),
        "prop": "extracts|info",
        "inprop": "url",
        "exintro": 1,
        "explaintext": 1,
    }
    found = _json(service, await _send(service, "GET", "/w/api.php", params=asked), {})
    if "error" in found:
        raise Problem(f"Wikipedia refused the search: {one_line(str(found['error'].get('info')))}")
    pages = sorted(found.get("query", {}).get("pages", []), key=lambda page: page.get("index", 0))
    return _results(pages, "fullurl", "extract", "touched")


def wikipedia_for(options: Options, text: str) -> Service:
    return Service(
        "Wikipedia", options.wikipedia_url.replace("{language}", EDITIONS.get(language.of(text), "en")), wikipedia
    )


async def _send(service: Service, method: str, path: str, **parts: Any) -> Fetched:
    return await fetch.service(service.name, method, service.url.rstrip("/").removesuffix(path) + path, **parts)


def _json(service: Service, fetched: Fetched, fixes: dict[int, str]) -> dict[str, Any]:
    try:
        found = json.loads(fetched.body)
    except (ValueError, RecursionError):
        found = None
    if fetched.status == 200 and isinstance(found, dict):
        return found
    said = found.get("detail") or found.get("error") if isinstance(found, dict) else None
    said = said.get("error") if isinstance(said, dict) else said
    cause = f": {str(said).rstrip('.')}" if said else (", with no JSON" if fetched.status == 200 else "")
    raise Problem(f"{service.name} answered HTTP {fetched.status}{cause}. {fixes.get(fetched.status, '')}".strip())


def _results(rows: list[dict[str, Any]], url: str, text: str, day: str) -> list[Result]:
    def dated(row: dict[str, Any]) -> str:
        return re.sub(r"(?<=^\d{4}-\d\d-\d\d)[T ].*", "", str(row.get(day) or ""))

    return [
        Result(str(row.get("title") or ""), str(row[url]), str(row.get(text) or ""), dated(row))
        for row in rows
        if row.get(url)
    ]


def _facts(box: dict[str, Any]) -> str:
    plain = {key: value for key, value in box.items() if isinstance(value, str | int | float) and key != "type"}
    return "; ".join(f"{key}: {value}" for key, value in plain.items() if not str(value).startswith(("http", "data:")))


def _paper(entry: ElementTree.Element) -> Result:
    title, url, summary, day = (
        " ".join(entry.findtext(tag, "", ATOM).split()) for tag in ("title", "id", "summary", "published")
    )
    names = [name.text or "" for name in entry.findall("author/name", ATOM)]
    return Result(title, url, summary, day[:10], ", ".join(names[:3]) + (" et al." if len(names) > 3 else ""))

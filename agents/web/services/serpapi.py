"""Google, through SerpAPI."""

from typing import Any

from teamroom.agents.web.services.base import Query, Result, Service, parse_json, parse_rows, send
from teamroom.workspace.errors import Problem
from teamroom.workspace.settings.config import Options
from teamroom.workspace.text.wording import one_line

RANK = 20


def configured(options: Options, keys: dict[str, str]) -> Service | None:
    key = keys.get("SERPAPI_API_KEY")
    return Service("SerpAPI", options.serpapi_url, search, key) if key else None


async def search(service: Service, query: Query) -> list[Result]:
    asked = {"engine": "google", "q": query.text, "api_key": service.key} | (
        {"tbs": f"qdr:d{query.days}"} if query.days else {}
    )
    found = parse_json(
        service, await send(service, "GET", "/search.json", params=asked), {401: "Check SERPAPI_API_KEY."}
    )
    if found.get("search_metadata", {}).get("status") == "Error":
        raise Problem(f"SerpAPI failed: {one_line(str(found.get('error')))}")
    boxes = found.get("answer_box") or []
    here = found.get("search_metadata", {}).get("google_url") or "https://www.google.com/search"
    answers = [
        Result(str(box.get("title") or query.text), str(box.get("link") or here), _facts(box))
        for box in (boxes if isinstance(boxes, list) else [boxes])
    ]
    return answers + parse_rows(found.get("organic_results", []), "link", "snippet", "date")


def _facts(box: dict[str, Any]) -> str:
    plain = {key: value for key, value in box.items() if isinstance(value, str | int | float) and key != "type"}
    return "; ".join(f"{key}: {value}" for key, value in plain.items() if not str(value).startswith(("http", "data:")))

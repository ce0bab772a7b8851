"""Wikipedia's search, in the edition of the query's language."""

from teamroom.agents.web.services.base import Query, Result, Service, parse_json, parse_rows, send
from teamroom.workspace.errors import Problem
from teamroom.workspace.settings.config import Options
from teamroom.workspace.text import language
from teamroom.workspace.text.wording import one_line

NO_CONTACT = "It limits clients that give no contact. Set contact to your email address in config.toml."


def configured(options: Options, text: str) -> Service:
    url = options.wikipedia_url.replace("{language}", language.best_guess(text))
    return Service("Wikipedia", url, search, contact=options.contact)


async def search(service: Service, query: Query) -> list[Result]:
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
    fixes = {} if service.contact else dict.fromkeys([403, 429], NO_CONTACT)
    found = parse_json(service, await send(service, "GET", "/w/api.php", params=asked), fixes)
    if "error" in found:
        raise Problem(f"Wikipedia refused the search: {one_line(str(found['error'].get('info')))}")
    pages = sorted(found.get("query", {}).get("pages", []), key=lambda page: page.get("index", 0))
    return parse_rows(pages, "fullurl", "extract", "touched")

"""arXiv's Atom API."""

import re
from xml.etree import ElementTree

from teamroom.agents.web.services.base import Query, Result, Service, send
from teamroom.workspace.errors import Problem
from teamroom.workspace.settings.config import Options
from teamroom.workspace.text import counting, language, stop_words

GAP = 3
"""Seconds between requests, as arXiv asks."""
ATOM = {"": "http://www.w3.org/2005/Atom"}


def configured(options: Options) -> Service:
    return Service("arXiv", options.arxiv_url, search)


async def search(service: Service, query: Query) -> list[Result]:
    """Search for papers with all of the query's words, or else any. A query in arXiv's own syntax is sent as it is."""
    common = stop_words.in_language(language.ENGLISH)
    words = [f"all:{word}" for word in counting.words(query.text) if word not in common][:12]
    own = re.search(r"\b(?:ti|au|abs|cat|all):\S", query.text)
    for search in [query.text] if own else filter(None, dict.fromkeys([" AND ".join(words), " OR ".join(words)])):
        asked = {"search_query": search, "max_results": query.count, "sortBy": "relevance"}
        fetched = await send(service, "GET", "/api/query", gap=GAP, params=asked)
        try:
            entries = ElementTree.fromstring(fetched.body).findall("entry", ATOM)
        except ElementTree.ParseError:
            raise Problem(f"arXiv answered HTTP {fetched.status}, with no feed.") from None
        if results := [_paper(entry) for entry in entries]:
            if (len(results), results[0].title) == (1, "Error"):
                raise Problem(f"arXiv refused the search: {results[0].text}")
            return results
    return []


def _paper(entry: ElementTree.Element) -> Result:
    title, url, summary, day = (
        " ".join(entry.findtext(tag, "", ATOM).split()) for tag in ("title", "id", "summary", "published")
    )
    names = [name.text or "" for name in entry.findall("author/name", ATOM)]
    return Result(title, url, summary, day[:10], ", ".join(names[:3]) + (" et al." if len(names) > 3 else ""))

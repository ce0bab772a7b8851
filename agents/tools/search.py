"""Searching the user's sources."""

from teamroom.agents.models import window
from teamroom.agents.tools.tool import Use, tool
from teamroom.workspace.errors import Problem
from teamroom.workspace.events import Source
from teamroom.workspace.sources import Passage

RESULTS = 5
NO_SOURCES = "There are no sources to search. Give text or Markdown files with --sources PATH."
NOTHING = "Nothing in the sources matches"
COVERAGE = 0.25
"""A passage with less of the query than this shares only its common words."""


@tool(delivers="finding")
async def search_sources(use: Use, query: str) -> str:
    """Search the person's documents by keyword, and get the best passages."""
    sources = await use.job.run.sources()
    if not sources.names:
        raise Problem(NO_SOURCES)
    found = sources.search(query, use.job.member.max_results or RESULTS)
    room, shown = use.room, list[str]()
    for passage in found:
        room -= window.tokens(passage.text)
        if passage.coverage >= COVERAGE and (not shown or (room > 0 and passage.score > found[0].score / 2)):
            source = _stored(use, passage)
            use.sources.append(source.id)
            shown.append(f"[{source.id}] {source.location}\n{source.text}")
    return "\n\n".join(shown) or f"{NOTHING} “{query}”."


def _stored(use: Use, passage: Passage) -> Source:
    known = use.job.run.state.sources
    location = f"{passage.file_name}:{passage.line}"
    same = (source for source in known.values() if (source.location, source.text) == (location, passage.text))
    return next(same, None) or use.job.emit(
        Source(id=f"S{len(known) + 1}", title=passage.file_name, location=location, text=passage.text)
    )

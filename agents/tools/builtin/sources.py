"""The user's sources: searching, listing and reading them."""

from pydantic import PositiveInt

from teamroom.agents.models import window
from teamroom.agents.tools import passages
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.tool import tool
from teamroom.workspace.errors import Problem
from teamroom.workspace.sources import evidence
from teamroom.workspace.text.wording import plural

RESULTS = 5
NO_SOURCES = "There are no sources to search. Give your documents with --sources PATH."
NOTHING = "Nothing in the sources matches"


@tool(delivers="finding")
async def search_sources(context: ToolContext, query: str) -> str:
    """Search the person's documents and workspace files, and get the best passages, which you can cite."""
    await context.sources.refresh()
    if not (await context.sources.read_all()).files:
        raise Problem(NO_SOURCES)
    found = await context.sources.search(query, context.agent.member.max_results or RESULTS)
    gaps = await context.sources.gaps()
    good = [passages.of_passage(each.doc, each.passage) for each in found if each.relevant]
    nearest = f" The nearest is {found[0].doc.place(found[0].passage)}." if found else ""
    shown = passages.show(context, good, once=True) or [f"{NOTHING} “{query}”.{nearest}"]
    return "\n\n".join(filter(None, [*shown, gaps]))


@tool()
async def list_sources(context: ToolContext) -> str:
    """List the person's documents."""
    sources, names = await context.sources.read_all(), context.sources.names
    lines = [
        f"{names.of_source(name)} ({plural(doc.pages, 'page')}) {doc.about.title}".strip()
        for name, doc in sources.files.items()
        if doc.origin not in context.sources.rejected
    ]
    if any(doc.about.title for doc in sources.files.values()):
        context.sources.expose("list_sources")
    lines += [f"Skipped: {why}" for why in sources.skipped.values()] + list(sources.notices.values())
    return (
        window.clip("\n".join([f"{plural(len(sources.files), 'source')}:", *lines]), context.budget)
        if lines
        else NO_SOURCES
    )


@tool(delivers="finding")
async def read_source(context: ToolContext, source: str, page: PositiveInt | None = None) -> str:
    """Read one of the person's documents by name, or any source by its id, whole or by page, as passages to cite."""
    known = context.history.sources.get(source.strip("[] ").upper())
    if known and evidence.is_from(known, context.sources.rejected):
        raise Problem(f"The person has rejected {known.id}. Use another source.")
    if known and page is None and not known.withdrawn:
        return "\n\n".join([*passages.show(context, [known]), "Give a page to read more of its document."])
    if known and "://" in known.origin:
        if context.options.private:
            raise Problem("This run is private, so it fetches no pages.")
        return await passages.document(context, await context.web.page(known.origin), page)
    await context.sources.refresh()
    sources = await context.sources.read_all()
    named = None if known else context.sources.names.source(source)
    origin = known.origin if known else named and context.sources.origin(named)
    found = (doc for doc in sources.files.values() if doc.origin == origin)
    return await passages.document(context, next(found, None) or sources.find(known.title if known else source), page)

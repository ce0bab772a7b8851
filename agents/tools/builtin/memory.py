"""The workspace's memory, which lasts from run to run."""

from collections.abc import Collection

from teamroom.agents.models import window
from teamroom.agents.retrieval.memory import LONGEST_MEMORY
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.tool import tool
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Remembered
from teamroom.workspace.sources import exposure

RESULTS = 5
THRESHOLD = 0.35


@tool()
async def remember(context: ToolContext, text: str) -> str:
    """Keep a note for later runs. Write it so that it stands alone."""
    if not 0 < len(text.strip()) <= LONGEST_MEMORY:
        raise Problem(f"A note takes 1 to {LONGEST_MEMORY:,} characters. Save a longer text as a file.")
    if memory := context.memory.new(text, "note", context.history.sources):
        context.agent.emit(memory)
    return f"Remembered: {text[:80]}" if memory else "That is remembered already."


@tool()
async def recall(context: ToolContext, query: str) -> str:
    """Look for notes and findings from this and earlier runs."""
    found = [f"({memory.time[:10]}) {memory.text}" for memory in await related(context, [query])]
    return window.clip("\n\n".join(found), context.budget) or f"Nothing is remembered about “{query}”."


async def related(context: ToolContext, queries: list[str], without: Collection[int] = ()) -> list[Remembered]:
    """The memories that match the queries, best first, except those whose seqs are in `without`."""
    member, embedder = context.agent.member, context.sources.embedder
    threshold = THRESHOLD if member.recall_threshold is None else member.recall_threshold
    found = await context.memory.recall(queries, embedder, member.max_results or RESULTS, threshold, without)
    if embedder.failure:
        context.agent.warn(f"Memory is searched by keyword: {embedder.failure}")
    if any(exposure.is_exposed(context.files.journal, run) for run in {memory.run for memory in found}):
        context.sources.expose("a memory")
    return found

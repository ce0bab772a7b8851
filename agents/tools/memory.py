"""The workspace's memory, which lasts from run to run."""

from teamroom.agents.models import window
from teamroom.agents.run.job import LONGEST_MEMORY, Job
from teamroom.agents.tools.tool import Use, tool
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Remembered

RESULTS = 5
THRESHOLD = 0.35


@tool()
async def remember(use: Use, text: str) -> str:
    """Keep a note for later runs. Write it so that it stands alone."""
    if not 0 < len(text.strip()) <= LONGEST_MEMORY:
        raise Problem(f"A note takes 1 to {LONGEST_MEMORY:,} characters. Save a longer text as a file.")
    return f"Remembered: {text[:80]}" if use.job.remember(text, "note") else "That is remembered already."


@tool()
async def recall(use: Use, query: str) -> str:
    """Look for notes and findings from this and earlier runs."""
    found = [f"({memory.time[:10]}) {memory.text}" for memory in await related(use.job, [query])]
    return window.clip("\n\n".join(found), use.room) or f"Nothing is remembered about “{query}”."


async def related(job: Job, queries: list[str], skip: int | None = None) -> list[Remembered]:
    """Best first, without the job's own memories from the seq `skip` on."""
    host, member = job.run.host, job.member
    limit = member.max_results or RESULTS
    threshold = THRESHOLD if member.recall_threshold is None else member.recall_threshold
    own = {each.seq for each in host.memory.since(skip) if each.step == job.step} if skip else set()
    found = await host.memory.recall(queries, host.embedder, limit, threshold, without=own)
    if host.embedder.failure:
        job.run.warn_once(f"Memory is searched by keyword: {host.embedder.failure}")
    return found

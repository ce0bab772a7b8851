"""`search`, which needs no chat model and no engine."""

import asyncio
import textwrap
import time
from argparse import Namespace
from contextlib import closing

from teamroom.agents.models import embedding
from teamroom.agents.retrieval.hybrid import Found, HybridSearch
from teamroom.tui.cli import output
from teamroom.tui.cli.narration import ProgressLine
from teamroom.tui.cli.setup import setup_from
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.signals import Waiting
from teamroom.workspace.settings import config
from teamroom.workspace.sources import collection, evidence, screening

RESULTS = 10
PATIENCE = 15
"""Seconds spent on embedding, after which the rest is left for the next search."""
QUIET = 1
"""Seconds before progress is shown."""


def search_command(args: Namespace, folder: Folder) -> int:
    found = asyncio.run(_search(args, folder))
    for each in found:
        doc, passage = each.doc, each.passage
        if args.json:
            place = {"line": passage.line, "page": passage.page if doc.about.paged else None}
            output.json_line({"file_name": doc.name, "text": passage.text, "score": each.score, **place})
        else:
            output.out(f"{doc.place(passage)}  (score {each.score:.2f})")
            output.out(textwrap.indent(passage.text, "  ") + "\n")
    if not found:
        output.err("Nothing matches.")
    return 0


async def _search(args: Namespace, folder: Folder) -> list[Found]:
    setup, line, began = setup_from(args), ProgressLine(), time.monotonic()
    options = config.merge(setup.standing, setup.flags)
    if not options.sources:
        raise Problem("Say where to search, with --sources PATH.")
    collection.check_paths(options.sources)

    def report(text: str, fraction: float | None) -> None:
        if time.monotonic() > began + QUIET:
            line.show(Waiting(text=text, fraction=fraction))

    embedder = embedding.Embedder(await embedding.choose(options, setup.keys), report)
    files, left_out = collection.survey(options.sources)
    read = collection.Sources([], report, files)
    with Journal(folder) as journal, closing(HybridSearch(read, embedder)) as library:
        deadline = time.monotonic() + PATIENCE
        while (more := await library.embed_more(args.query)) and time.monotonic() < deadline:
            report("Embedding the sources", library.embedded(args.query))
        found = await library.search(args.query, RESULTS, evidence.rejected(journal))
    line.clear()
    if left_out:
        output.err(screening.notice(left_out))
    for reason in read.skipped.values():
        output.err(f"Skipped: {reason}")
    for notice in read.notices.values():
        output.err(notice)
    if library.failure:
        output.err(f"Searched by keyword: {library.failure}")
    elif more and (embedded := library.embedded(args.query)) < 1:
        output.err(f"All was searched by keyword, and {embedded:.0%} by meaning too. Each search embeds more.")
    return found

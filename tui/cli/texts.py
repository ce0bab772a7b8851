"""`chart` and `search`, which need no model and no engine."""

import os
import textwrap
from argparse import Namespace
from datetime import UTC, datetime
from pathlib import Path

from teamroom.tui.cli import output
from teamroom.tui.cli.narration import chart_lines
from teamroom.tui.cli.setup import setup_from
from teamroom.workspace import counting, reading, settings, sources
from teamroom.workspace.errors import Problem
from teamroom.workspace.events import Chart
from teamroom.workspace.folder import Folder

RESULTS = 10


def chart_command(args: Namespace, folder: Folder) -> int:
    here = Path(args.file)
    prefer_workspace = args.workspace or not os.path.lexists(here)
    path = folder.locate(args.file)[1] if prefer_workspace and folder.has(args.file) else here
    data = counting.count(reading.read_text(path, args.file), args.by)
    now = datetime.now(UTC).isoformat(timespec="milliseconds")
    chart = Chart(
        time=now, title=counting.chart_title(args.file, args.by), file_name=args.file, data=data, unit=args.by
    )
    if args.json:
        output.json_line(chart)
    else:
        output.out("\n".join(chart_lines(chart)) if data else f"{args.file} has no {args.by}.")
    return 0


def search_command(args: Namespace, _: Folder) -> int:
    setup = setup_from(args)
    paths = settings.merge(setup.standing, setup.flags).sources
    if not paths:
        raise Problem("Say where to search, with --sources PATH.")
    sources.check_paths(paths)
    index = sources.Sources(paths)
    for reason in index.skipped:
        output.err(f"Skipped: {reason}")
    found = index.search(args.query, RESULTS)
    for passage in found:
        if args.json:
            output.json_line(
                {"file_name": passage.file_name, "text": passage.text, "score": passage.score, "line": passage.line}
            )
        else:
            output.out(f"{passage.file_name}:{passage.line}  (score {passage.score:.1f})")
            output.out(textwrap.indent(passage.text, "  ") + "\n")
    if not found:
        output.err("Nothing matches.")
    return 0

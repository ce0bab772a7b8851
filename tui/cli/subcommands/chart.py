"""`chart`, which needs no model and no engine."""

import os
from argparse import Namespace
from datetime import UTC, datetime
from pathlib import Path

from teamroom.tui.cli import output
from teamroom.tui.cli.narration import chart_lines
from teamroom.workspace import documents
from teamroom.workspace.documents import frequencies
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal.events import Chart
from teamroom.workspace.text import reading


def chart_command(args: Namespace, folder: Folder) -> int:
    here = Path(args.file)
    prefer_workspace = args.workspace or not os.path.lexists(here)
    path = folder.locate(args.file)[1] if prefer_workspace and folder.has(args.file) else here
    data = frequencies.count(documents.text_of(reading.read_bytes(path, args.file), args.file), args.by)
    now = datetime.now(UTC).isoformat(timespec="milliseconds")
    chart = Chart(
        time=now, title=frequencies.chart_title(args.file, args.by), file_name=args.file, data=data, unit=args.by
    )
    if args.json:
        output.json_line(chart)
    else:
        output.out("\n".join(chart_lines(chart)) if data else f"{args.file} has no {args.by}.")
    return 0

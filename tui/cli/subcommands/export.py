"""`export`."""

import sys
from argparse import Namespace
from pathlib import Path

from teamroom.tui.cli import output
from teamroom.tui.cli.choosing import run_meant
from teamroom.tui.export import saving
from teamroom.workspace.folder import Folder


def export_command(args: Namespace, folder: Folder) -> int:
    form = saving.format_for(args.output or "", args.format or ("docx" if args.template and not args.output else None))
    run = run_meant(folder, args.run)
    name, data, note = saving.export(
        folder, run, form, transcript=args.transcript, style=args.citations, paper=args.paper, template=args.template
    )
    if args.output or (form in saving.BINARY and sys.stdout.isatty()):
        saving.save(path := Path(args.output) if args.output else saving.unused(name), data, force=args.force)
        output.err(f"Saved {path}.")
    else:
        output.write_bytes(sys.stdout, output.safe_json(data.decode()).encode() if form == "json" else data)
    if note:
        output.err(note)
    return 0

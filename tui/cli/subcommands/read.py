"""`read`, which needs no model and no engine."""

import sys
from argparse import Namespace

from teamroom.tui.cli import output
from teamroom.tui.cli.narration import ProgressLine
from teamroom.tui.cli.setup import path_of
from teamroom.workspace import documents
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal.signals import Waiting
from teamroom.workspace.text.wording import printable


def read_command(args: Namespace, folder: Folder) -> int:
    line = ProgressLine()
    try:
        document = documents.read(
            path_of(args, folder), args.file, lambda text, part: line.show(Waiting(text=text, fraction=part))
        )
    finally:
        line.clear()
    if not document.text.strip():
        raise Problem(document.why_empty(args.file))
    output.write(sys.stdout, printable(document.shown).rstrip("\n") + "\n", None if sys.stdout.isatty() else "utf-8")
    if notice := document.notice(args.file):
        output.err(notice)
    return 0

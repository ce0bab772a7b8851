"""`open` and `attach`: the screen."""

import gc
import os
import sys
from argparse import Namespace

from teamroom.tui.cli import output
from teamroom.tui.cli.choosing import run_meant
from teamroom.tui.cli.setup import setup_from
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder


def open_command(args: Namespace, folder: Folder) -> int:
    return _show(args, folder, goal=args.goal)


def attach_command(args: Namespace, folder: Folder) -> int:
    return _show(args, folder, run=run_meant(folder, args.run))


def _show(args: Namespace, folder: Folder, *, goal: str | None = None, run: str | None = None) -> int:
    if not (sys.stdin.isatty() and sys.stdout.isatty() and sys.stderr.isatty()) or os.environ.get("TERM") == "dumb":
        raise Problem("The screen needs a terminal. Without one, use `teamroom run GOAL`; over SSH, use `ssh -t`.")
    gc.disable()  # until the first paint: loading makes many objects, and no garbage
    from teamroom.tui.screen.app import TeamroomApp

    app = TeamroomApp(folder, setup_from(args), goal=goal, run=run, ascii=args.ascii)
    if parting := app.run():
        output.err(parting)
    return app.return_code or 0

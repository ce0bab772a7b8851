"""The `teamroom` command. Each subcommand's module is imported only when it is used."""

import importlib
import os
import sys

from teamroom.tui.cli import output, parser
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.settings import config

MODULES = {
    "open": ("open", "attach"),
    "run": ("run", "resume"),
    "steer": ("say", "answer", "pause", "stop", "withdraw", "cancel", "retry"),
    "ask": ("ask",),
    "undo": ("restore", "rewind"),
    "history": ("runs", "log"),
    "salvage": ("salvage",),
    "chart": ("chart",),
    "check": ("check",),
    "table": ("table",),
    "refresh": ("status", "refresh"),
    "read": ("read",),
    "search": ("search",),
    "export": ("export",),
    "reference": ("reference",),
    "doctor": ("doctor",),
    "login": ("login",),
    "teams": ("teams",),
    "goals": ("goals",),
    "completion": ("completion",),
}


def main(arguments: list[str] | None = None) -> int:
    if "_ARGCOMPLETE" in os.environ:
        importlib.import_module("teamroom.tui.cli.subcommands.completion").answer()
    args = parser.parse(sys.argv[1:] if arguments is None else arguments)
    if args.version:
        output.out(f"teamroom {importlib.import_module('importlib.metadata').version('teamroom')}")
        return 0
    module = next(name for name, commands in MODULES.items() if args.command in commands)
    try:
        folder = Folder(config.workspace_folder(args.workspace))
        command = getattr(importlib.import_module(f"teamroom.tui.cli.subcommands.{module}"), f"{args.command}_command")
        return int(command(args, folder))
    except Problem as problem:
        output.err(f"teamroom: {problem}")
        return problem.exit_code
    except KeyboardInterrupt:
        return 130

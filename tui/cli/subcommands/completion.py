"""`completion`, and the answers that its script asks for at each Tab."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable
from contextlib import suppress

from argcomplete import CompletionFinder, shellcode
from argcomplete.completers import ChoicesCompleter, DirectoriesCompleter, FilesCompleter

from teamroom.agents.teams import catalogue
from teamroom.tui.cli import output, parser
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.settings import config


def completion_command(args: Namespace, _: Folder) -> int:
    opening = "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit }\n" if args.shell == "zsh" else ""
    output.write(sys.stdout, opening + shellcode(["teamroom"], use_defaults=False, shell=args.shell))
    return 0


def answer() -> None:
    """Print the completions for the shell's current line, and end the process."""
    top, commands = parser.build()
    files = FilesCompleter()
    completers: dict[str, Callable[..., Iterable[str]]] = {
        **dict.fromkeys(("sources", "file", "output"), files),
        **dict.fromkeys(
            ("team", "name"),
            lambda prefix, **_: [*catalogue.team_files(), *files(prefix)] if prefix else list(catalogue.team_files()),
        ),
        "workspace": DirectoriesCompleter(),
        "run": lambda parsed_args, **_: list(_runs(parsed_args)),
        "to": lambda parsed_args, **_: [
            name for run in [*_runs(parsed_args).values()][-1:] for name in run.started.members
        ],
    }
    for command in commands.values():
        for action in command._actions:
            if action.dest in completers:
                action.completer = completers[action.dest]  # type: ignore[attr-defined]
    words = os.environ.get("COMP_LINE", "").split()
    opens = len(words) > 1 and words[1].startswith("--") and not commands.keys() & words
    CompletionFinder()(
        commands["open"] if opens else top, always_complete_options=False, default_completer=ChoicesCompleter([])
    )


def _runs(args: Namespace) -> dict[str, runs.Summary]:
    with suppress(Problem), Journal(Folder(config.workspace_folder(args.workspace))) as journal:
        return runs.summaries(journal)
    return {}

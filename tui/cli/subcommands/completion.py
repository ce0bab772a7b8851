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
from teamroom.tui.cli.choosing import run_meant
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.journal.step_names import StepNames
from teamroom.workspace.settings import config, saved_goals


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
            lambda prefix, **_: [*catalogue.entries(config.current_folder()), *(files(prefix) if prefix else ())],
        ),
        "saved": lambda **_: list(saved_goals.files()),
        "workspace": DirectoriesCompleter(),
        "run": lambda parsed_args, **_: list(_runs(parsed_args)),
        "to": lambda parsed_args, **_: _addressees(parsed_args),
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


def _addressees(args: Namespace) -> list[str]:
    """The names of the members and the steps of the run that the command would go to."""
    with suppress(Problem), Journal(folder := Folder(config.workspace_folder(args.workspace))) as journal:
        run = runs.find(journal, run_meant(folder, getattr(args, "run", None)))
        members, steps = list(run.started.members), StepNames()
        for event in journal.replay(run.id, without=tuple(ev.TYPES.keys() - {"plan", "teammate_added"})):
            if isinstance(event, ev.Plan):
                steps.apply(event)
            elif isinstance(event, ev.TeammateAdded):
                members.append(event.name)
        return list(dict.fromkeys([*members, *map(steps.of, steps.owners)]))
    return []


def _runs(args: Namespace) -> dict[str, runs.Summary]:
    with suppress(Problem), Journal(Folder(config.workspace_folder(args.workspace))) as journal:
        return runs.summaries(journal)
    return {}

"""`goals`: list, save, run and remove."""

from argparse import Namespace

from msgspec.structs import replace

from teamroom.tui.cli import output
from teamroom.tui.cli.setup import setup_from
from teamroom.tui.cli.subcommands.run import run_and_follow
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal.link import WouldReplace
from teamroom.workspace.settings import config, saved_goals
from teamroom.workspace.text.wording import one_line


def goals_command(args: Namespace, folder: Folder) -> int:
    if args.action == "list":
        return _list(json=args.json)
    if not args.saved:
        raise Problem(f"Say which goal, as in `teamroom goals {args.action} weekly`.")
    if args.action == "save":
        return _save(args, folder)
    if args.action == "remove":
        return _remove(args.saved)
    saved, setup = saved_goals.read(args.saved), setup_from(args)
    standing, flags = saved.layers(setup.standing, setup.flags)
    command = cmd.Start(
        goal=saved.filled(saved.values_in(args.words)), setup=replace(setup, standing=standing, flags=flags)
    )
    return run_and_follow(Folder(config.workspace_folder(args.workspace or saved.workspace)), command, json=args.json)


def _list(*, json: bool) -> int:
    rows = []
    for name in saved_goals.files():
        try:
            saved = saved_goals.read(name)
        except Problem as problem:
            output.err(f"teamroom: {problem}")
            continue
        rows.append([name, saved.options.get("team", ""), one_line(saved.goal)])
        if json:
            output.json_line(saved._asdict() | {"blanks": saved.blanks})
    if not json:
        output.table(rows or [["No goal is saved. `teamroom goals save NAME GOAL` saves one."]])
    return 0


def _save(args: Namespace, folder: Folder) -> int:
    from teamroom.agents.engine import making

    if len(args.words) != 1:
        raise Problem("Give the goal in quotes, as in `teamroom goals save weekly 'Write a brief on {topic}'`.")
    if approvals := [name for name in (*saved_goals.NEVER_SAVED, "trust") if getattr(args, name)]:
        raise Problem(f"--{approvals[0].replace('_', '-')} is never saved. Give it when you run the goal.")
    command = cmd.SaveGoal(name=args.saved, goal=args.words[0], setup=setup_from(args), replace=args.force)
    try:
        path = making.save_goal(command, folder, keeps_folder=bool(args.workspace))
    except WouldReplace as doubt:
        raise Problem(f"{doubt} Add --force to replace it.") from None
    blanks = "".join(f" {blank}=TEXT" for blank in saved_goals.read(args.saved).blanks)
    output.err(f"Saved in {path}. To run it: teamroom goals run {args.saved}{blanks}")
    return 0


def _remove(name: str) -> int:
    path = saved_goals.path_of(name)
    try:
        path.unlink()
    except OSError as error:
        raise Problem(f"{path} cannot be removed: {error.strerror}.") from None
    output.err(f"Removed {path}.")
    return 0

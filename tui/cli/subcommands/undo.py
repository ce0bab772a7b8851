"""`restore` and `rewind`. Given no version or point, each lists those that there are."""

from argparse import Namespace

from teamroom.tui.cli import output
from teamroom.tui.cli.choosing import run_meant
from teamroom.tui.cli.setup import setup_from
from teamroom.tui.cli.subcommands.run import engine, run_and_follow
from teamroom.tui.screen.state import file_history
from teamroom.tui.screen.state.view import UNUSED, RunView
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal.journal import Journal


def restore_command(args: Namespace, folder: Folder) -> int:
    versions = file_history.read(folder, args.file)
    if args.number is None:
        output.out("\n".join(label for _, label, _ in versions))
        output.err(f"To put one back: teamroom restore {args.file} VERSION")
        return 0
    with engine(folder) as link:
        output.out(link.request(cmd.Restore(file_name=args.file, version=args.number)).text)
    return 0


def rewind_command(args: Namespace, folder: Folder) -> int:
    view, run = RunView(), run_meant(folder, args.run)
    with Journal(folder) as journal:
        for event in journal.replay(run, without=UNUSED):
            view.apply(event)
    points = view.plans.rewind_points
    if args.point is None:
        for number, point in enumerate(points, 1):
            if args.json:
                output.json_line({"point": number, "label": point.label})
            else:
                output.out(f"{number:>3}  {point.label}")
        output.err(f"To branch from just before one: teamroom rewind POINT --run {run}")
        return 0
    if not 1 <= args.point <= len(points):
        raise Problem(f"Run {run} has the points 1 to {len(points)}. `teamroom rewind` lists them.")
    seq = points[args.point - 1].seq
    rewind = cmd.Rewind(run=run, seq=seq, setup=setup_from(args), feedback=args.text, to=args.to)
    return run_and_follow(folder, rewind, json=args.json)

"""`table`: a run that puts the same questions to every document, with no lead."""

from argparse import Namespace

from teamroom.tui.cli.setup import setup_from
from teamroom.tui.cli.subcommands.run import run_and_follow
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.grid import columns
from teamroom.workspace.grid import grid as grids
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal


def table_command(args: Namespace, folder: Folder) -> int:
    name = grids.file_name(folder, args.file)
    order = ev.TableOrder(file_name=name, columns=tuple(map(columns.parse, args.column or ())), rows=args.rows or "")
    if order.columns:
        columns.check(order.columns)
    else:
        with Journal(folder) as journal:
            if name not in grids.names(journal):
                raise Problem(f"Say what to ask of each document, with --column {columns.FORM}.")
    return run_and_follow(folder, cmd.Start(goal=f"Fill {name}", setup=setup_from(args), table=order), json=args.json)

"""`reference`: list what a run's documents are called in references, or correct one."""

from argparse import Namespace

from teamroom.tui.cli import output
from teamroom.tui.cli.choosing import run_meant
from teamroom.tui.cli.subcommands.run import engine
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.review import references


def reference_command(args: Namespace, folder: Folder) -> int:
    run = run_meant(folder, args.run)
    has_changes = any(each is not None for each in (args.title, args.author, args.date))
    if args.reset and has_changes:
        raise Problem("--reset takes a correction back. Give it without --author, --title and --date.")
    if not (args.reset or has_changes):
        return _list(folder, run, args.source)
    if not args.source:
        raise Problem("Name the document to correct. `teamroom reference` lists them.")
    correction = cmd.CorrectReference(
        run=run, source=args.source, title=args.title, authors=args.author, date=args.date, undone=args.reset
    )
    with engine(folder) as link:
        output.out(link.request(correction).text)
    return 0


def _list(folder: Folder, run: str, wanted: str | None) -> int:
    with Journal(folder) as journal:
        sources = references.documents_of(journal, runs.find(journal, run).started)
    if not sources:
        raise Problem(f"Run {run} has read no document.")
    chosen = [references.find(sources, wanted)] if wanted else [each for each in sources if not each.withdrawn]
    for source in {each.origin: each for each in chosen}.values():
        output.out(references.line(source))
    output.err('To correct one: teamroom reference NAME --author "Surname, Given" --title TEXT --date TEXT')
    return 0

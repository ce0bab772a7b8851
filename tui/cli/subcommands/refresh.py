"""`status` and `refresh`. Neither starts an engine unless there is something to bring up to date."""

from argparse import Namespace

from teamroom.tui.cli import output
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.status import status as statuses
from teamroom.workspace.status import wording


def status_command(args: Namespace, folder: Folder) -> int:
    with Journal(folder) as journal:
        status = statuses.of(journal)
        if args.json:
            for each in wording.as_objects(status):
                output.json_line(each)
        else:
            output.out("\n".join(wording.lines(status)))
        return 0 if status.is_current else 1


def refresh_command(args: Namespace, folder: Folder) -> int:
    from teamroom.tui.cli.setup import setup_from  # `status` has no need of these
    from teamroom.tui.cli.subcommands.run import run_and_follow
    from teamroom.workspace.journal import link
    from teamroom.workspace.status.orders import Refresh

    refresh, codes = Refresh(setup_from(args), args.file), list[int]()
    while True:
        with Journal(folder) as journal:
            if not (command := refresh.next(journal, link.live_runs(folder))):
                assert refresh.status
                is_current, lines = refresh.status.is_current, wording.lines(refresh.status)
                break
        codes.append(run_and_follow(folder, command, json=args.json))
        with Journal(folder) as journal:
            if refresh.has_halted(journal):
                return codes[-1]
    if not codes or not (is_current or any(codes)):
        (output.err if args.json else output.out)("\n".join(lines))
    return max([*codes, 0 if is_current else 1])

"""`salvage`: a new journal from what can be read of a damaged one."""

from argparse import Namespace

from teamroom.agents.engine import lock
from teamroom.tui.cli import output
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import salvage
from teamroom.workspace.text.wording import listed, plural


def salvage_command(_: Namespace, folder: Folder) -> int:
    if not folder.journal.exists():
        raise Problem(f"There is no journal in {folder.root}. Name another --workspace.")
    try:
        with lock.hold(folder):
            if salvage.is_sound(folder.journal):
                output.out("The journal is sound, and was left as it is.")
                return 0
            found = salvage.salvage(folder)
    except lock.Taken:
        raise Problem("An engine has this workspace open. Run `teamroom stop` and close its screens first.") from None
    except OSError as error:
        raise folder.unwritable(error) from None
    if not (found.events or found.versions):
        output.err(
            f"Nothing could be read from the journal, so the new one is empty. The damaged one is kept as {found.old}. "
            "Your files were not touched. If you have a copy of the journal, put it back."
        )
        return 1
    output.out(f"The new journal has {plural(found.events, 'event')} and {plural(found.versions, 'file version')}.")
    if found.whole_runs:
        output.out(f"Whole: {listed(found.whole_runs)}.")
    if found.cut_runs:
        output.out(f"With a part missing, or unfinished: {listed(found.cut_runs)}.")
    output.out(f"The damaged journal is kept as {found.old}. Your files were not touched.")
    return 0

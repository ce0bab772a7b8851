"""Which run a command means."""

from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import link, runs
from teamroom.workspace.journal.journal import Journal


def run_meant(folder: Folder, named: str | None) -> str:
    """The id of the named run, or else of the only live one, or else of the latest. Several live are a Problem."""
    live = [] if named else link.live_runs(folder)
    with Journal(folder) as journal:
        return runs.find(journal, named or runs.only_live(journal, live)).id

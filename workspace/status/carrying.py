"""The passages of a live run that outlast a change to their file."""

from teamroom.workspace.folder import Folder
from teamroom.workspace.journal.events import Source
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.status.records import Records


def carried(folder: Folder, sources: list[Source]) -> list[Source]:
    """Those of these passages whose file has moved, or has changed elsewhere, as they are to be journaled again."""
    with Journal(folder) as journal:
        records = Records(journal)
        fates = (records.fate(each, records.folders_around(each.origin)) for each in sources if not each.is_computed)
        return [each.carried for each in fates if each.carried]

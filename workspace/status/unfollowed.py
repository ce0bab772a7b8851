"""The files of which nobody can say whether they are up to date."""

from typing import NamedTuple

from teamroom.workspace.errors import Problem
from teamroom.workspace.files.versions import Version
from teamroom.workspace.grid import grid as grids
from teamroom.workspace.journal.database import StorageError
from teamroom.workspace.journal.events import PERSON
from teamroom.workspace.review import editable
from teamroom.workspace.status import documents, history, tables
from teamroom.workspace.status.records import Item, Records


class Unfollowed(NamedTuple):
    name: str
    problem: str = ""
    """Why it cannot be read. With none, it is no longer in the workspace under this name."""


def unreadable(records: Records, checked: list[str]) -> list[Unfollowed]:
    found = []
    for name in checked:
        try:
            editable.decode(records.files.peek(name) or b"", name)
        except StorageError:
            raise
        except Problem as problem:
            found.append(Unfollowed(name, str(problem)))
    return found


def lost(records: Records, followed: list[str]) -> list[Unfollowed]:
    """The missing files that would be out of date, and that may have become a file which is not known for them."""
    files, folder = records.files, records.journal.folder
    known = {former for name in followed for former in history.names_of(files, name)}
    table_names = [name for name in grids.names(records.journal) if not folder.has(name)]
    missing = [name for name in dict.fromkeys([*history.missing_names(files), *table_names]) if name not in known]
    others = [name for name in folder.names() if name not in known] if missing else []

    def is_in_doubt(last: Version) -> bool:
        is_removed_by_us = any(each.author != PERSON for each in files.versions.of(last.name)[last.version :])
        if is_removed_by_us or not any(history.has_appeared_since(files, name, last) for name in others):
            return False
        item: Item | None
        if last.name in table_names:
            item = tables.of(records, grids.Grid.load(records.journal, last.name))
        else:
            item = documents.of_file(records, last.name, files.versions.content(last.hash))
        return bool(item and item.is_stale)

    versions = filter(None, (history.last_version(files, name) for name in missing))
    return [Unfollowed(each.name) for each in versions if is_in_doubt(each)]

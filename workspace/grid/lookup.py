"""Which grid a file holds, though it may have been moved, rewound or edited since it was saved."""

from teamroom.workspace.errors import Problem
from teamroom.workspace.files.files import Files
from teamroom.workspace.files.versions import digest
from teamroom.workspace.grid import corrections
from teamroom.workspace.grid.grid import ENDINGS, Grid
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.database import StorageError
from teamroom.workspace.journal.journal import Journal


def as_saved(journal: Journal, name: str, hash: str) -> Grid | None:
    """The grid as it was when it was saved with this hash: under this name, or else under the one it had then."""
    if not (hash and name.lower().endswith(ENDINGS)):
        return None
    sql = """SELECT json_extract(body, '$.file_name') AS name, seq FROM events
        WHERE type = 'table' AND json_extract(body, '$.saved') = ? AND json_extract(body, '$.is_complete')
        ORDER BY name = ? DESC, seq DESC LIMIT 1"""
    found = journal.query(sql, hash, name)
    return Grid.load(journal, *found[0]) if found else None


def in_file(files: Files, name: str, content: bytes) -> Grid | None:
    """The grid that a file of the workspace holds, with the person's edits. None if it is, or has become, any other."""
    if not name.lower().endswith(ENDINGS):
        return None
    if grid := as_saved(files.journal, name, digest(content)):
        return grid
    earlier = (as_saved(files.journal, name, each.hash) for each in reversed(files.versions.of(name)))
    if not (files.is_personal(name, content) and (grid := next(filter(None, earlier), None))):
        return None
    try:
        events: list[ev.Event] = corrections.made_in_file(grid, files, content)
    except StorageError:
        raise
    except Problem:
        return None
    for event in events:
        grid.apply(event)
    return grid if events else None

"""A document's past, which goes on under a new name when it is renamed or moved."""

from contextlib import suppress

from teamroom.workspace.errors import Problem
from teamroom.workspace.files.files import Files
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal import events as ev
from teamroom.workspace.review import verdicts
from teamroom.workspace.sources import inventory


def renamed(files: Files) -> list[str]:
    """The names of the files that were checked under another name."""
    if not (missing := _missing(files)):
        return []
    sizes = {len(files.versions.content(hash) or b"") for hash in missing}
    versioned = set(files.versions.changed_since(0))
    found = inventory.look_at({name: files.folder.root / name for name in files.folder.names()})
    worth_reading = (each.name for each in found if each.name in versioned or each.status.st_size in sizes)
    return [name for name in worth_reading if _first_hash(files, name) in missing]


def names_of(files: Files, name: str) -> list[str]:
    """The names that a file has had, its present one last.

    It is known by its content: what it first held is what a checked file last held, which is no longer there.
    """
    missing, names = _missing(files), [name]
    while missing and (former := missing.pop(_first_hash(files, names[0]), None)):
        names.insert(0, former)
    return names


def reports(files: Files, name: str) -> list[ev.Citations]:
    """The reports on what agents wrote in a file, under any of its names, oldest first."""
    found = (report for each in names_of(files, name) for report in verdicts.reports(files.journal, each))
    return sorted((each for each in found if not each.read_only), key=lambda each: each.seq)


def _missing(files: Files) -> dict[str, str]:
    """The names of the checked files that are no longer there, by the hash of what each last held."""
    sql = "SELECT DISTINCT json_extract(body, '$.file_name') FROM events WHERE type = 'citations'"
    names = [name for (name,) in files.journal.query(sql) if name and not files.folder.has(name)]
    last = {name: next((each.hash for each in reversed(files.versions.of(name)) if each.hash), "") for name in names}
    return {hash: name for name, hash in last.items() if hash}


def _first_hash(files: Files, name: str) -> str:
    if versions := files.versions.of(name):
        return versions[0].hash
    with suppress(Problem):
        return digest(files.peek(name))
    return ""

"""A document's past, which goes on under a new name when it is renamed or moved."""

from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from teamroom.workspace.citations import checking, marking, sentences
from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.files import Files
from teamroom.workspace.files.versions import Version, digest
from teamroom.workspace.journal import events as ev
from teamroom.workspace.review import editable, verdicts
from teamroom.workspace.sources import inventory


class _Missing(NamedTuple):
    """A checked file that is no longer there."""

    last: Version
    """What it last held."""
    checked: frozenset[str]
    """The words of each sentence in that which has a verdict."""
    words: frozenset[str]
    """The words of all its sentences."""


def renamed(files: Files) -> list[str]:
    """The names of the files that were checked under another name."""
    if not (missing := _missing(files)):
        return []
    sizes = {len(files.versions.content(each.last.hash) or b"") for each in missing}
    versioned = set(files.versions.changed_since(0))
    found = inventory.look_at({name: files.folder.root / name for name in files.folder.names()})

    def is_worth_reading(file: inventory.File) -> bool:
        may_be_edited = any(_may_be_edited_from(files, file.name, each.last) for each in missing)
        return file.name in versioned or file.status.st_size in sizes or may_be_edited

    return [each.name for each in found if is_worth_reading(each) and _former(files, each.name, missing)]


def names_of(files: Files, name: str) -> list[str]:
    """The names that a file has had, its present one last.

    It is known by its content: what it first held is much what a checked file last held, which is no longer there.
    """
    missing, names = _missing(files), [name]
    while former := _former(files, names[0], [each for each in missing if each.last.name not in names]):
        names.insert(0, former)
    return names


def reports(files: Files, name: str) -> list[ev.Citations]:
    """The reports on what agents wrote in a file, under any of its names, oldest first."""
    found = (report for each in names_of(files, name) for report in verdicts.reports(files.journal, each))
    return sorted((each for each in found if not each.read_only), key=lambda each: each.seq)


def missing_names(files: Files) -> list[str]:
    """The names of the checked files that are no longer there."""
    sql = "SELECT DISTINCT json_extract(body, '$.file_name') FROM events WHERE type = 'citations'"
    return [name for (name,) in files.journal.query(sql) if name and not files.folder.has(name)]


def last_version(files: Files, name: str) -> Version | None:
    """The last version of a file that held anything."""
    return next((each for each in reversed(files.versions.of(name)) if each.hash), None)


def has_appeared_since(files: Files, name: str, version: Version) -> bool:
    """Whether the person may have put this file in the workspace after that version was saved."""
    if own := files.versions.of(name):
        return own[0].author == ev.PERSON and own[0].seq > version.seq
    return (files.modified(name) or 0) >= datetime.fromisoformat(version.time).timestamp()


def _missing(files: Files) -> list[_Missing]:
    found = []
    for last in filter(None, (last_version(files, name) for name in missing_names(files))):
        words = _words(_text(files.versions.content(last.hash), last.name))
        own = (each for each in verdicts.reports(files.journal, last.name) if not each.read_only)
        found.append(_Missing(last, words & {checking.words_of(c.text) for each in own for c in each.claims}, words))
    return found


def _former(files: Files, name: str, missing: list[_Missing]) -> str | None:
    """The name of the missing file that this one was: with the same content, or else with most of its claims."""
    content = _first_content(files, name) if missing else None
    if same := [each for each in missing if each.last.hash == digest(content)]:
        return same[-1].last.name
    if not (possible := [each for each in missing if _may_be_edited_from(files, name, each.last)]):
        return None
    text = _text(content, name)
    words, has_citations = _words(text), bool(sentences.ids_in(text))

    def is_alike(old: _Missing) -> bool:
        has_its_claims = bool(old.checked) and len(old.checked & words) * 2 >= len(old.checked)
        is_no_source = has_citations or len(old.words & words) * 2 > len(words)  # which may have the same sentences
        return has_its_claims and is_no_source

    likest = max(filter(is_alike, possible), key=lambda each: (len(each.words & words), each.last.seq), default=None)
    return likest.last.name if likest else None


def _may_be_edited_from(files: Files, name: str, last: Version) -> bool:
    is_same_kind = marking.can_mark(name) and editable.is_word(name) == editable.is_word(last.name)
    return is_same_kind and marking.can_mark(last.name) and has_appeared_since(files, name, last)


def _first_content(files: Files, name: str) -> bytes | None:
    if versions := files.versions.of(name):
        return files.versions.content(versions[0].hash)
    with suppress(Problem):
        return files.peek(name)
    return None


def _text(content: bytes | None, name: str) -> str:
    """The unmarked text of prose, or else ""."""
    with suppress(Problem):
        return Unmarked(editable.decode(content, name)).text if content and marking.can_mark(name) else ""
    return ""


@lru_cache(64)
def _words(text: str) -> frozenset[str]:
    return frozenset(checking.words_of(each.text) for each in sentences.split(text))

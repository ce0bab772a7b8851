"""Reviewing a revision of a Word file, in which putting a change back rejects its tracked changes."""

import re

from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.files.versions import Version, Versions
from teamroom.workspace.review import editable
from teamroom.workspace.review.diffs import Change, Span
from teamroom.workspace.review.word_notes import Notes

_ONLY_NOTES = re.compile(r"(?:\s*\[\^\w+\]: .*)+\s*")


def without_side_effects(store: Versions, base: Version, changes: list[Change]) -> list[Change]:
    """The changes, less those that follow from others: new numbers in a list, and a note that went with its marker."""
    before, now = (_labels(store, each) for each in (base, store.latest(base.name) or base))

    def is_own(change: Change) -> bool:
        if _ONLY_NOTES.fullmatch(change.old) and not change.new.strip():
            return False
        old, new = _outside(change.old, change.old_start, before), _outside(change.new, change.start, now)
        return old.strip() != new.strip() or change.is_layout

    return list(filter(is_own, changes))


def put_back(store: Versions, base: Version, content: bytes, spans: list[Span], text: str, notes: Notes) -> bytes:
    """The file with the changes in these spans of its marked text rejected, so that it reads as `text`.

    An agent's reply to a comment on them goes too, as it would no longer be true.
    """
    from teamroom.workspace.word import editing

    name, agents = base.name, [each.author for each in store.of(base.name) if each.is_by_agent]
    answered = editable.newly_answered(store.content(base.hash), content, name, agents)
    return editing.put_back(content, name, spans, text, agents, notes, answered)


def has_same_comments(one: bytes, other: bytes, name: str) -> bool:
    first, second = ([each.remarks for each in editable.threads(content, name)] for content in (one, other))
    return first == second


def _labels(store: Versions, version: Version) -> list[Span]:
    """Where a version's unmarked text has numbers that Word works out."""
    if not (contents := editable.word_contents_if_any(store.content(version.hash), version.name)):
        return []
    file = Unmarked(contents.text)
    return [(file.place_of(start), file.place_of(end)) for start, end in contents.labels]


def _outside(text: str, start: int, spans: list[Span]) -> str:
    """What is in none of the spans, of a text that begins at `start`."""
    for first, last in reversed(spans):
        if first < start + len(text) and last > start:
            text = text[: max(first - start, 0)] + text[last - start :]
    return text

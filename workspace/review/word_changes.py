"""Reviewing a revision of a Word file, in which putting a change back rejects its tracked changes."""

import re
from bisect import bisect_left, bisect_right
from operator import itemgetter

from teamroom.workspace.citations import sentences
from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.files.files import Files
from teamroom.workspace.files.versions import Version
from teamroom.workspace.review import editable
from teamroom.workspace.review.diffs import Change, Span
from teamroom.workspace.review.word_notes import Notes

_ONLY_NOTES = re.compile(r"(?:\s*\[\^\w+\]: .*)+\s*")
_BETWEEN = " \n|-"
"""Space, and the rule under a table's first row, which moves when that row does."""


def as_tracked(files: Files, base: Version, text: str, changes: list[Change]) -> list[Change]:
    """The changes that led to a text, less those that follow from others.

    Such are new numbers in a list, and a note that went with its marker. Splitting or joining paragraphs is one change.
    """
    before, now = (_labels(each, base.name) for each in (files.versions.content(base.hash), files.peek(base.name)))

    def is_own(change: Change) -> bool:
        if _ONLY_NOTES.fullmatch(change.old) and not change.new.strip():
            return False
        old, new = _outside(change.old, change.old_start, before), _outside(change.new, change.start, now)
        return old.strip() != new.strip() or change.is_layout

    found: list[Change] = []
    for change in filter(is_own, changes):
        gap = text[found[-1].start + len(found[-1].new) : change.start] if found else "."
        if (
            not gap.strip(_BETWEEN)
            and change.old_start - found[-1].old_end == len(gap)
            and _moves_words(found[-1], change)
        ):
            first = found.pop()
            change = first._replace(old=first.old + gap + change.old, new=first.new + gap + change.new)
        found.append(change)
    return found


def _moves_words(first: Change, second: Change) -> bool:
    """Whether most of what one change removes is what the other adds."""
    (gone, came), (later_gone, later_came) = (
        (set(each.old.split()) - set(each.new.split()), set(each.new.split()) - set(each.old.split()))
        for each in (first, second)
    )
    return any(len(one & other) > len(one) / 2 for one, other in ((gone, later_came), (later_gone, came)))


def put_back(
    original: bytes, content: bytes, name: str, spans: list[Span], text: str, agents: list[str], notes: Notes
) -> bytes:
    """The file with the changes in these spans of its marked text rejected, so that it reads as `text`.

    An agent's reply to a comment on them goes too, as it would no longer be true.
    """
    from teamroom.workspace.word import editing

    answered = editable.newly_answered(original, content, name, agents)
    return editing.put_back(content, name, spans, text, agents, notes, answered, editable.stamps(original, name))


def reads_alike(one: bytes, other: bytes, name: str) -> bool:
    """Whether two files have the same text and the same comments."""
    first, second = ([each.remarks for each in editable.threads(content, name)] for content in (one, other))
    return first == second and editable.decode(one, name) == editable.decode(other, name)


def without_numbers(content: bytes | None, name: str) -> dict[str, str]:
    """For each sentence of a file, what is left of it without the numbers that Word works out."""
    if not (contents := editable.word_contents_if_any(content, name)):
        return {}
    found, labels = sentences.split(Unmarked(contents.text).text), _labels(content, name)
    return {each.text: _outside(each.text, each.start, labels).strip() for each in found}


def _labels(content: bytes | None, name: str) -> list[Span]:
    """Where a file's unmarked text has numbers that Word works out."""
    if not (contents := editable.word_contents_if_any(content, name)):
        return []
    file = Unmarked(contents.text)
    return [(file.place_of(start), file.place_of(end)) for start, end in contents.labels]


def _outside(text: str, start: int, spans: list[Span]) -> str:
    """What is in none of the spans, which are in order, of a text that begins at `start`."""
    within = spans[bisect_right(spans, start, key=itemgetter(1)) : bisect_left(spans, (start + len(text),))]
    for first, last in reversed(within):
        text = text[: max(first - start, 0)] + text[last - start :]
    return text

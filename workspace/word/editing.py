"""All that can be done to a Word file. Each function takes its content, and most return the new content."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from teamroom.workspace.documents.readers.packages import Element
from teamroom.workspace.errors import Problem
from teamroom.workspace.word import comments, revising, rewording, threads, tracking
from teamroom.workspace.word.layout import Cell, Layout, Span
from teamroom.workspace.word.markup import W, child
from teamroom.workspace.word.package import WordFile
from teamroom.workspace.word.tags import Describe
from teamroom.workspace.word.threads import FlagsOn, Thread
from teamroom.workspace.word.tracking import Stamp, Tracker


class Contents(NamedTuple):
    text: str
    threads: list[Thread]
    labels: list[Span]
    """Where the text has the numbers of lists and headings, which change by themselves."""
    stamps: frozenset[Stamp]


def contents(content: bytes, name: str) -> Contents:
    file = WordFile(content, name)
    try:
        layout = Layout(file)
    except (ValueError, RecursionError):
        raise Problem(f"{name} cannot be edited, as its markup is damaged. Save it again in Word.") from None
    return Contents(layout.text, threads.of(layout), list(layout.labels()), tracking.stamps(file))


def revised(
    content: bytes, name: str, text: str, author: str, describe: Describe, earlier: Collection[Stamp] = ()
) -> bytes:
    """The file with tracked changes that make it read as `text` does, and with a comment for each tag in that."""
    file = WordFile(content, name)
    file.refuse_if_protected()
    before = file.fingerprint()
    revising.revise(Tracker(file, author, earlier=earlier), Layout(file), text, describe)
    return content if file.fingerprint() == before else file.saved()


def replied(content: bytes, name: str, replies: dict[int, str], author: str, corrected: Collection[int]) -> bytes:
    file = WordFile(content, name)
    file.refuse_if_protected(only_comments=True)
    threads.reply(Tracker(file, author), Layout(file), replies, corrected)
    return file.saved()


def with_replies_marked(content: bytes, name: str, authors: Collection[str], flags_on: FlagsOn) -> bytes:
    file = WordFile(content, name)
    file.refuse_if_protected(only_comments=True)
    before = file.fingerprint()
    threads.mark_replies(Layout(file), authors, flags_on)
    return content if file.fingerprint() == before else file.saved()


def commented(content: bytes, name: str, notes: Iterable[tuple[Span, str, bool]], author: str) -> bytes:
    """The file with a comment on each of these parts of its text, or on the text before where Word allows none.

    Each note is a span, a text, and whether it is resolved.
    """
    file = WordFile(content, name)
    file.refuse_if_protected(only_comments=True)
    tracker, layout = Tracker(file, author), Layout(file)
    cells = [each for each in layout.cells if each.text and comments.can_be_on(each.stretch)]
    for (start, end), text, is_resolved in notes if cells else ():
        cell = next((each for each in reversed(cells) if each.start < end), cells[0])
        first, last = cell.offset_of(start), cell.offset_of(end)
        if first >= last:
            first, last, text = cell.lead, cell.lead + len(cell.text), f"On “{layout.text[start:end]}”\n{text}"
        added = comments.add(tracker, cell.stretch, (first, last), text)
        if is_resolved:
            comments.resolve(file, added)
    tracker.finish()
    return file.saved()


def put_back(
    content: bytes,
    name: str,
    spans: list[Span],
    text: str,
    authors: list[str],
    describe: Describe,
    answered: Collection[int],
    earlier: Collection[Stamp] = (),
) -> bytes:
    """The file with these authors' changes in these parts of its text rejected, so that it reads as `text`.

    What rejecting does not bring back, such as an insertion that its author has since removed, is inserted again. Each
    of the `answered` threads that is on those parts loses its last reply. The `earlier` changes stay.
    """
    file = WordFile(content, name)
    file.refuse_if_protected()
    tracker, layout = Tracker(file, authors[-1], authors, earlier), Layout(file)
    around = [_with_space(layout.text, each) for each in spans]
    replied_to = [each for each in threads.of(layout) if each.number in answered]
    undone = [
        mark
        for mark, (first, last), cell in layout.marks()
        for (start, end), (before, after) in zip(spans, around, strict=True)
        if (tracker.is_own(mark, "del") and before <= last and first <= after)
        or (tracker.is_own(mark, "ins") and first < end and start < last and cell and not _is_new(tracker, cell))
    ]
    for mark in dict.fromkeys([*undone, *_replaced_again(tracker, undone)]):
        tracking.undo(mark)
    for thread in replied_to:
        if any(thread.span[0] <= end and start <= thread.span[1] for start, end in spans):
            threads.withdraw_reply(layout, thread.number)
    revising.revise(tracker, Layout(file), text, describe)
    if futile := [mark for cell in Layout(file).cells for mark in rewording.futile_changes(tracker, cell.stretch)]:
        for mark in futile:
            tracking.undo(mark)
        revising.revise(tracker, Layout(file), text, describe)  # which puts any comment for a tag back in its place
    return file.saved()


def _replaced_again(tracker: Tracker, undone: list[Element]) -> list[Element]:
    """The insertions that took the place of restored text and were deleted in turn. They must not come back too."""
    restored = {each.getparent() for each in undone if each.tag == f"{W}del"}
    return [each for each in restored if tracker.is_own(each, "ins") and each.getparent() in restored]


def _with_space(text: str, span: Span) -> Span:
    following = re.compile(r"\s*").match(text, span[1])
    return len(text[: span[0]].rstrip()), following.end() if following else span[1]


def _is_new(tracker: Tracker, cell: Cell) -> bool:
    """Whether a paragraph or a cell holds only what the tracker has inserted. `revise` then removes it whole."""
    is_inserted = all(tracker.has_inserted(each) for each in cell.stretch.pieces if each.kind != "paragraph")
    own = cell.stretch.paragraphs[-1]
    return is_inserted and (child(own, "pPr/rPr/ins") is not None or own.find(f".//{W}del") is None)

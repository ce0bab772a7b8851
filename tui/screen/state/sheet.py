"""A document as the reading view has it: its text in parts, with all that there is to review in it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import NamedTuple

from teamroom.tui.screen.state.chunks import chunks
from teamroom.workspace import documents
from teamroom.workspace.citations import sentences
from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.versions import Versions
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.review import comments, diffs, editable, revisions, verdicts
from teamroom.workspace.review.comments import Comment
from teamroom.workspace.review.diffs import Change, Span
from teamroom.workspace.review.verdicts import Checked
from teamroom.workspace.text import reading

LARGEST = 5_000_000
"""Bytes."""
MARKDOWN = ("", *documents.MARKDOWN, *documents.OFFICE)
_HEADING = re.compile(r"(#{1,6}) +(.+)")


class Heading(NamedTuple):
    level: int
    text: str
    start: int


class Thread(NamedTuple):
    span: Span
    remarks: tuple[tuple[str, str], ...]
    """The author and the text of a comment, and then of each reply."""
    is_resolved: bool


@dataclass
class Sheet:
    text: str = ""
    """Without marks and references. Every span is in this."""
    file_name: str | None = None
    """None for a run's answer."""
    references: str = ""
    checked: list[Checked] = field(default_factory=list)
    sources: dict[str, ev.Source] = field(default_factory=dict)
    changes: list[Change] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    threads: list[Thread] = field(default_factory=list)
    """The comments that a Word file itself holds."""
    can_undo: bool = False
    """Whether a change has been kept or put back."""
    is_draft: bool = False
    """Whether it is still being written, and is no file yet."""

    @property
    def is_markdown(self) -> bool:
        return PurePath(self.file_name or "").suffix.lower() in MARKDOWN

    @cached_property
    def parts(self) -> list[Span]:
        """The paragraphs, lists and tables. Those that one change runs across are one part."""
        found: list[Span] = []
        for start, end in sorted([*chunks(self.text), *(each.span for each in self.changes)]):
            if found and start <= found[-1][1]:
                start, end = found[-1][0], max(found.pop()[1], end)
            found.append((start, end))
        return found

    @cached_property
    def headings(self) -> list[Heading]:
        found = (_HEADING.match(self.text, start, end) for start, end in self.parts if self.is_markdown)
        return [Heading(len(each[1]), each[2].strip("# "), each.start()) for each in found if each]

    @cached_property
    def stops(self) -> list[Span]:
        """What needs the person, in order: flags, changes and open comments, or else what is unchecked."""
        spans = [each.span for each in self.checked if each.worst.is_flagged] + [each.span for each in self.changes]
        spans += [each.span for each in self.comments if each.state in ("unsent", "unanswered")]
        doubted = (each.span for each in self.checked if each.worst.verdict == "unchecked" and not each.worst.dismissed)
        return sorted(set(spans or doubted))

    def sentences_in(self, span: Span) -> list[Span]:
        """The sentences of a part. A table's row is one, and so is a line of verse or of code."""
        text = self.text[slice(*span)]
        found = [(each.start, each.end) for each in sentences.split(text) if re.search(r"\w", each.text)]
        found = found or [each.span() for each in re.finditer(r"\S.*", text)] or [(0, len(text))]
        return [(span[0] + start, span[0] + end) for start, end in found]

    def checked_in(self, span: Span) -> list[Checked]:
        return [each for each in self.checked if diffs.overlap(each.span, span)]

    def changes_in(self, span: Span) -> list[Change]:
        return [each for each in self.changes if diffs.overlap(each.span, span)]

    def comments_in(self, span: Span) -> list[Comment]:
        return [each for each in self.comments if diffs.overlap(each.span, span)]


def of_file(folder: Folder, name: str) -> Sheet:
    name, path = folder.locate(name)
    data = reading.read_bytes(path, name, reading.MAX_BYTES if editable.is_word(name) else LARGEST)
    if name.lower().endswith(documents.PICTURES):
        raise Problem(f"{name} is a picture.")
    file = Unmarked(editable.shown(data, name))
    with Journal(folder) as journal:
        reports = verdicts.reports(journal, name)
        sheet = Sheet(file.text, name, file.references, verdicts.in_file(journal, file, reports))
        sheet.sources, sheet.changes = verdicts.sources(journal, reports), revisions.pending(journal, name, file.text)
        base = revisions.before_revision(journal, Versions(journal).of(name))
        sheet.comments = _current(comments.on(journal, name, file.text), base.version if base else 0)
        sheet.can_undo = bool(revisions.last_decision(journal, name))
    for each in editable.threads(data, name):
        span = (file.place_of(each.span[0]), file.place_of(each.span[1]))
        sheet.threads.append(Thread(span, each.remarks, each.is_resolved))
    return sheet


def of_answer(answer: str, claims: list[ev.Claim]) -> Sheet:
    file = Unmarked(answer)
    checked = verdicts.in_answer(file.text, ev.Citations(file_name=None, claims=claims))
    return Sheet(file.text, None, file.references, checked)


def _current(found: Iterable[Comment], base: int) -> list[Comment]:
    """The comments, less those that an earlier revision resolved."""
    return [each for each in found if not 0 < each.answered <= base]

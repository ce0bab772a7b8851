"""Tracked changes, as Word writes them: inserting and deleting text, paragraphs' ends and rows, and undoing that."""

import copy
import re
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import count

from teamroom.workspace.documents.readers.packages import Element
from teamroom.workspace.errors import Problem
from teamroom.workspace.text.wording import one_line, printable
from teamroom.workspace.word.markup import (
    AUTHOR,
    COMMENT_MARKS,
    ID,
    INSERTED,
    SPACE,
    W,
    child,
    formatting,
    look_of,
    make,
    name_of,
    remove,
    unwrap,
)
from teamroom.workspace.word.package import WordFile
from teamroom.workspace.word.pieces import Piece, Stretch, deletion_of

WHEN_DELETED = {f"{W}t": f"{W}delText", f"{W}instrText": f"{W}delInstrText"}
BLOCKS = tuple(W + each for each in ("p", "tbl", "sdt", "customXml", "altChunk"))
LATER = " (later)"
"""Follows an author's name where they delete what has their name on it. LibreOffice would else restore that text."""
DATE = "%Y-%m-%dT%H:%M:%SZ"

Stamp = tuple[str, str]
"""A tracked change's author and its time to the minute. That much outlasts a save in Word, and its id does not."""


class Tracker:
    """Changes a file in one author's name. What they themselves have inserted, they remove without a trace."""

    def __init__(self, file: WordFile, author: str, own: Collection[str] = (), earlier: Collection[Stamp] = ()) -> None:
        """`own` are further authors whose changes count as this one's. The `earlier` changes never do."""
        self.file, self.author, self._earlier = file, author, earlier
        self._own = {name + ending for name in (author, *own) for ending in ("", LATER)}
        dates = ((datetime.now(UTC) + timedelta(minutes=minutes)).strftime(DATE) for minutes in count())
        self._ids = count(file.unused_id())
        names = author, author + LATER
        self._date = next(each for each in dates if not any(_stamp(name, each) in earlier for name in names))

    def mark(self, tag: str, *children: Element | None) -> Element:
        return make(tag, *children, id=str(next(self._ids)), author=self.author, date=self._date)

    def _deletion(self, within: Element | None) -> Element:
        """The mark for deleting something, given the insertion that it may be in."""
        mark = self.mark("del")
        if within is not None and within.get(AUTHOR) == self.author:
            mark.set(AUTHOR, self.author + LATER)
        return mark

    def is_own(self, change: Element | None, tag: str) -> bool:
        if change is None or change.tag != W + tag:
            return False
        return change.get(AUTHOR) in self._own and _stamp_of(change) not in self._earlier

    def has_inserted(self, piece: Piece) -> bool:
        return self.is_own(piece.elements[0].getparent().getparent(), "ins")

    def before(self, piece: Piece) -> Element:
        """The element before which something can go, to come before a piece and not be in another's insertion."""
        edge = piece.elements[0] if piece.opener is None else piece.opener
        return self._outside(edge, is_after=False)

    def after(self, piece: Piece, *, inside: bool = False) -> Element:
        """The same, for what is to come after it. With `inside`, that is within any link that the piece ends."""
        edge = piece.elements[-1] if inside or piece.closer is None else piece.closer
        return self._outside(edge, is_after=True)

    def insertion(self, text: str, settings: Element | None, beside: Element | None = None) -> Element:
        """New text with these run properties, to be put `beside` an element."""
        run = make("r", formatting(settings, without=("vanish", "webHidden", "vertAlign", "strike")))
        run.text = text  # python-docx makes elements of tabs and line breaks
        return run if beside is not None and self.is_own(beside.getparent(), "ins") else self.mark("ins", run)

    def delete(self, pieces: list[Piece]) -> None:
        if fixed := "".join(each.text for each in pieces if each.kind == "fixed"):
            raise cannot_change(fixed)
        opened = [each.link for each in pieces if each.opener is not None]
        codes = [
            code
            for each in pieces
            if each.closer is not None and any(each.link is link for link in opened)
            for code in each.link or ()
        ]
        for element in [*(element for each in pieces if each.kind != "paragraph" for element in each.elements), *codes]:
            self._delete_run(isolated(element))
        for each in pieces:
            if each.kind == "paragraph":
                self.delete_end(each.elements[0])

    def insert_end(self, paragraph: Element) -> None:
        _end_of(paragraph).insert(0, self.mark("ins"))

    def delete_end(self, paragraph: Element) -> None:
        """Have a paragraph run on into the next. One that is followed by none, or ends a section, keeps its end."""
        if (following := next_paragraph(paragraph)) is None:
            return
        end = _end_of(paragraph)
        if self.is_own(child(end, "ins"), "ins"):
            _join(paragraph, following)
        elif child(end, "del") is None:
            end.insert(len(end.findall(f"{W}ins")), self._deletion(child(end, "ins")))

    def delete_paragraph(self, stretch: Stretch) -> None:
        self.delete(stretch.pieces)
        last = stretch.paragraphs[-1]
        previous = previous_paragraph(last)
        follows_own = self.is_own(child(previous, "pPr/rPr/ins"), "ins")
        is_alike = look_of(child(previous, "pPr")) == look_of(child(last, "pPr"))
        undoes_a_split = follows_own and (is_alike or not _content(last))
        if self._is_own_and_empty(last):
            for each in (last, previous) if self._is_own_and_empty(previous) else (last,):  # which only set it apart
                remove(each)
        elif next_paragraph(last) is not None and not undoes_a_split:
            self.delete_end(last)
        elif previous is not None and follows_own:
            self._move_end(last, previous)
            previous.extend(_content(last))
            remove(last)
        else:  # its own end has to stay, so the one before it goes
            while previous is not None and deletion_of(previous) is not None:
                previous = previous_paragraph(previous)
            if previous is not None and look_of(child(previous, "pPr")) == look_of(child(last, "pPr")):
                self.delete_end(previous)

    def add_paragraph(self, new: Element, previous: Element) -> None:
        """Put a paragraph after another. In two cases it is the earlier one's end that is new, as when Enter is typed.

        The last end in a cell or a section, or before a table, cannot be rejected. And where an empty paragraph follows
        a list, LibreOffice would make it an item on rejecting the new one.
        """
        following, look = next_paragraph(previous), look_of(child(new, "pPr"))
        is_empty = following is not None and following.find(f".//{W}t") is None
        is_before_a_gap = is_empty and look_of(child(following, "pPr")) != look
        is_alike = look == look_of(child(previous, "pPr")) and not previous.xpath("w:pPr//*[@w:author]")
        if following is None or (is_before_a_gap and is_alike):
            self._move_end(previous, new)
            self.insert_end(previous)
        else:
            self.insert_end(new)
        previous.addnext(new)

    def split(self, paragraph: Element, last: Element | None) -> Element:
        """Move all of a paragraph up to the element `last` into a new one before it, and return that."""
        while last is not None and last.getparent() is not paragraph:
            if last.getparent().tag not in (*INSERTED, f"{W}hyperlink"):
                raise Problem("A paragraph cannot be split inside a form's field. Make the break before or after it.")
            last = self._cut(last, is_after=True)
        new = make("p", formatting(child(paragraph, "pPr"), without=["sectPr"]))
        moved = paragraph[: 0 if last is None else paragraph.index(last) + 1]
        new.extend(each for each in moved if each.tag != f"{W}pPr")
        self.insert_end(new)
        paragraph.addprevious(new)
        return new

    def delete_row(self, row: Element, cells: list[Stretch]) -> None:
        is_untouched = all(
            self.has_inserted(each) for cell in cells for each in cell.pieces if each.kind != "paragraph"
        )
        if self.is_own(child(row, "trPr/ins"), "ins") and is_untouched and row.find(f".//{COMMENT_MARKS[2]}") is None:
            remove(row)
            return
        for cell in cells:
            self.delete([each for each in cell.pieces if each.kind != "paragraph"])
        settings = row.get_or_add_trPr()
        settings.insert(len(settings) - len(settings.findall(f"{W}trPrChange")), self._deletion(child(settings, "ins")))

    def _is_own_and_empty(self, paragraph: Element | None) -> bool:
        return self.is_own(child(paragraph, "pPr/rPr/ins"), "ins") and not _content(paragraph)

    def _move_end(self, source: Element, target: Element) -> None:
        """Move a paragraph's end to another, which keeps its style, by a tracked change if that differs."""
        old, own = source.get_or_add_pPr(), target.get_or_add_pPr()
        end, section, change = (child(old, each) for each in ("rPr", "sectPr", "pPrChange"))
        is_others = change is not None and not self.is_own(change, "pPrChange")
        was = formatting(old if change is None else change[0], without=("rPr", "sectPr"))
        style = formatting(old if is_others else own, without=("rPr", "sectPr"))
        if change is not None:
            remove(change)
        if not is_others:
            change = None if look_of(was) == look_of(style) else self.mark("pPrChange", was)
        if end is not None:
            end.addnext(formatting(end))
        own[:] = [*(() if style is None else style), *(each for each in (end, section, change) if each is not None)]

    def _delete_run(self, run: Element) -> None:
        if self.is_own(run.getparent(), "ins"):
            discard(run)
            return
        for each in run.iterchildren(*WHEN_DELETED):
            each.tag = WHEN_DELETED[each.tag]
        if not (self.is_own(wrapper := run.getprevious(), "del") and wrapper.get(f"{W}date") == self._date):
            run.addprevious(wrapper := self._deletion(run.getparent()))
        wrapper.append(run)

    def _outside(self, element: Element, *, is_after: bool) -> Element:
        element = isolated(element) if element.getparent().tag == f"{W}r" else element
        while element.getparent().tag in INSERTED and not self.is_own(element.getparent(), "ins"):
            element = self._cut(element, is_after=is_after)
        return element

    def _cut(self, element: Element, *, is_after: bool) -> Element:
        """Cut an element's parent in two beside it, and return the half that holds it."""
        parent = element.getparent()
        if others := list(element.itersiblings(preceding=not is_after)):
            half = parent.makeelement(parent.tag, parent.attrib)
            half.extend(others if is_after else reversed(others))
            if ID in half.attrib:
                half.set(ID, str(next(self._ids)))
            (parent.addnext if is_after else parent.addprevious)(half)
        return parent

    def finish(self) -> None:
        """Give an id of its own to each change of formatting that has been doubled by cutting its run."""
        seen = set[str]()
        for each in (each for story in self.file.stories for each in story.iter(f"{W}rPrChange")):
            if each.get(ID) in seen:
                each.set(ID, str(next(self._ids)))
            seen.add(each.get(ID))


def stamps(file: WordFile) -> frozenset[Stamp]:
    return frozenset(_stamp_of(each) for story in file.stories for each in story.iterfind(f".//*[@{AUTHOR}]"))


def _stamp_of(change: Element) -> Stamp:
    return _stamp(change.get(AUTHOR), change.get(f"{W}date", ""))


def _stamp(author: str, date: str) -> Stamp:
    return author, date[: len("2000-01-01T00:00")]


def cannot_change(text: str) -> Problem:
    return Problem(
        f"Nothing was written, as “{one_line(text, 80)}” is an equation, or is filled in by Word, like a table of "
        "contents. Leave it as it is, and change only the text around it."
    )


def cannot_add(text: str) -> Problem:
    return Problem(
        f"Nothing was written, as “{one_line(text, 80)}” would be inside a part that Word fills in, such as a table of "
        "contents. Put it before or after that."
    )


def storable(text: str) -> str:
    """The text without what XML cannot hold."""
    return re.sub("[\ufffe\uffff]", "", printable(text))


def pieces_in(stretch: Stretch, start: int, end: int) -> list[Piece]:
    """The pieces between two places, once any text that runs across either has been cut there."""
    found, at, pieces = list[Piece](), 0, list[Piece]()
    for piece in stretch.pieces:
        for place in (start, end):
            if piece.kind == "text" and at < place < at + len(piece.text):
                left, piece = _halves(piece, place - at)
                pieces.append(left)
                found += [left] if at >= start else []
                at = place
        pieces.append(piece)
        if at < end and at + len(piece.text) > start:
            found.append(piece)
        at += len(piece.text)
    stretch.pieces = pieces
    return found


def isolated(element: Element) -> Element:
    """The run that holds an element, once all else in it has been moved to runs before and after."""
    run = element.getparent()
    before = [each for each in element.itersiblings(preceding=True) if each.tag != f"{W}rPr"][::-1]
    for others, put in ((before, run.addprevious), (list(element.itersiblings()), run.addnext)):
        if others:
            put(make("r", copy.deepcopy(child(run, "rPr")), *others))
    return run


def discard(element: Element) -> None:
    """Remove an element, and the insertion that it was in if that is then empty."""
    parent = element.getparent()
    remove(element)
    if parent.tag == f"{W}ins" and not len(parent):
        remove(parent)


def undo(change: Element) -> None:
    """Reject a deletion, or an insertion of text. Comments on it stay."""
    if name_of(change) == "del":
        for was, deleted in WHEN_DELETED.items():
            for each in change.findall(f"{W}r/{deleted}"):
                each.tag = was
    else:
        for later in change.findall(f"{W}del"):  # someone has deleted a part of it
            unwrap(later)
        for run in change.findall(f"{W}r"):
            if child(run, "commentReference") is None:
                remove(run)
    unwrap(change)


def next_paragraph(paragraph: Element) -> Element | None:
    """The paragraph that this one could run on into."""
    following = None if ends_a_part(paragraph) else next(paragraph.itersiblings(*BLOCKS))
    return following if following is not None and following.tag == f"{W}p" else None


def previous_paragraph(paragraph: Element) -> Element | None:
    """The paragraph that could run on into this one."""
    previous = next(paragraph.itersiblings(*BLOCKS, preceding=True), None)
    return previous if previous is not None and previous.tag == f"{W}p" and not ends_a_part(previous) else None


def ends_a_part(paragraph: Element) -> bool:
    """Whether a paragraph is the last of a section, a cell or the like."""
    return child(paragraph, "pPr/sectPr") is not None or next(paragraph.itersiblings(*BLOCKS), None) is None


def _halves(piece: Piece, at: int) -> tuple[Piece, Piece]:
    (element,) = piece.elements
    element.addnext(rest := make("t"))
    element.text, rest.text = element.text[:at], element.text[at:]
    for each in (element, rest):
        each.set(SPACE, "preserve")
    return (
        replace(piece, text=piece.text[:at], closer=None),
        replace(piece, text=piece.text[at:], elements=[rest], opener=None),
    )


def _end_of(paragraph: Element) -> Element:
    """The properties of a paragraph's end, which come after all its others but those of its section and history."""
    settings = paragraph.get_or_add_pPr()
    if (end := child(settings, "rPr")) is None:
        settings.insert_element_before(end := make("rPr"), "w:sectPr", "w:pPrChange")
    return end


def _join(paragraph: Element, following: Element) -> None:
    at = int(child(following, "pPr") is not None)
    following[at:at] = _content(paragraph)
    remove(paragraph)


def _content(paragraph: Element) -> list[Element]:
    return [each for each in paragraph if each.tag != f"{W}pPr"]

"""Giving a stretch new text, by tracked changes to as few words as reads well. The rest keeps its formatting."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate
from os.path import commonprefix
from typing import NamedTuple

import regex

from teamroom.workspace.documents.readers.packages import Element
from teamroom.workspace.errors import Problem
from teamroom.workspace.word import tracking
from teamroom.workspace.word.markup import W, child, name_of
from teamroom.workspace.word.pieces import Mark, Piece, Stretch
from teamroom.workspace.word.tracking import Tracker

PARAGRAPH = "\u2029"
"""In a new text, where its paragraph is to be split."""
ANCHOR = r"\[\^e?\d+\]|\[Picture(?:: [^\]]*)?\]"
"""What cannot be typed again, and so is matched first."""
LEVELS = (
    regex.compile(rf"(?s){ANCHOR}|(?:(?!{ANCHOR}).)+"),
    regex.compile(r"(?s).+?(?:[.!?][\"”’)]*\s+|[。！？]|$)"),
    regex.compile(
        r"(?s)[\p{Han}\p{Hiragana}\p{Katakana}]|\d+(?:[.,]\d+)*|\p{L}[\p{Ll}\p{Lu}\p{M}]*|(?:\p{Lo}\p{M}*)+|."
    ),
)
SHORT_GAP = 5
"""Two replacements with no more than so many characters between them are easier to read as one."""
MANY = 2000


class Edit(NamedTuple):
    start: int
    end: int
    new_start: int
    new_end: int

    @property
    def replaces(self) -> bool:
        return self.start < self.end and self.new_start < self.new_end


def reword(tracker: Tracker, stretch: Stretch, new: str, *, splits_at_lines: bool = False) -> list[Element]:
    """Make the changes, and return the paragraphs that were split off before the stretch's own, in order."""
    split: list[Element] = []
    for edit in reversed(_edits(stretch, new)):
        text = new[edit.new_start : edit.new_end]
        text = text.replace("\n", PARAGRAPH) if splits_at_lines else text
        refuse_anchors(text)
        gone = tracking.pieces_in(stretch, edit.start, edit.end)
        if text:
            split[:0] = _insert(tracker, stretch, edit.start, gone, text)
        tracker.delete(gone)
        stretch.pieces = [each for each in stretch.pieces if each not in gone]
    return split


def second_thoughts(tracker: Tracker, stretch: Stretch, new: str) -> list[Element]:
    """The author's own replacements and deletions that a new text changes again. Those are best made afresh."""
    own = [each for each in _own_changes(tracker, stretch) if all(name_of(part) == "r" for part in each[0])]
    found = []
    for edit in _edits(stretch, new) if own else ():
        near = [each for each in own if each[1] <= edit.end and edit.start <= each[2]]
        start, end = min([edit.start, *(each[1] for each in near)]), max([edit.end, *(each[2] for each in near)])
        marks = [mark for mark, first, last in own if first <= end and start <= last]
        found += marks if any(name_of(each) == "del" for each in marks) else []
    return list(dict.fromkeys(found))


def futile_changes(tracker: Tracker, stretch: Stretch) -> list[Element]:
    """The author's insertions and deletions that stand side by side and cancel each other out."""
    groups, text = list[list[Mark]](), stretch.text
    for mark, start, end in sorted(_own_changes(tracker, stretch), key=lambda each: each[1:]):
        if not groups or text[max(last for _, _, last in groups[-1]) : start].strip():
            groups.append([])
        groups[-1].append((mark, start, end))
    return [mark for group in groups if _cancel_out(tracker, group, text) for mark, _, _ in group]


def _cancel_out(tracker: Tracker, group: list[Mark], text: str) -> bool:
    rejected = text
    for mark, start, end in reversed(group):
        if any(name_of(each) not in ("rPr", "t", "delText") for each in mark.iterfind(f".//{W}r/*")):
            return False
        comes_back = name_of(mark) == "del" and not tracker.is_own(mark.getparent(), "ins")
        restored = "".join(each.text or "" for each in mark.iter(f"{W}delText")) if comes_back else ""
        rejected = rejected[:start] + restored + rejected[end:]
    return len(group) > 1 and rejected.strip() == text.strip()


def _own_changes(tracker: Tracker, stretch: Stretch) -> list[Mark]:
    """The author's insertions and deletions of text, with their spans."""
    own = (each for each in stretch.marks if tracker.is_own(each[0], "ins") or tracker.is_own(each[0], "del"))
    return [each for each in own if len(each[0])]


def refuse_anchors(text: str) -> None:
    if found := re.search(rf"{ANCHOR}|\[\^\w+\]|!\[[^\]]*\]\(\w", text):
        raise Problem(
            "Nothing was written, as a footnote or a picture cannot be added to a Word file or moved in it: "
            f"{found[0]}. Leave each in its place. To give evidence, cite it as [S1]."
        )


def _edits(stretch: Stretch, new: str) -> list[Edit]:
    """What differs, widened to all of any piece that cannot be cut."""
    old, starts = stretch.text, accumulate((len(each.text) for each in stretch.pieces), initial=0)
    placed = [(each, at, at + len(each.text)) for each, at in zip(stretch.pieces, starts, strict=False)]
    uncut = [(start, end) for each, start, end in placed if each.kind != "text"]

    def margins(edit: Edit) -> tuple[int, int]:
        before = next((edit.start - start for start, end in uncut if start < edit.start < end), 0)
        return before, next((end - edit.end for start, end in uncut if start < edit.end < end), 0)

    def are_one(first: Edit, second: Edit) -> bool:
        if first.end + margins(first)[1] > second.start - margins(second)[0]:
            return True
        if not (first.replaces and second.replaces and second.start - first.end <= SHORT_GAP):
            return False
        across = [each for each, start, end in placed if start < second.end and end > first.start]
        is_alike = all(each.is_plain and each.link is None and each.look == across[0].look for each in across)
        return is_alike and not any(each.isdigit() or each in ".!?" for each in old[first.end : second.start])

    joined: list[Edit] = []
    for edit in _slid(old, new, list(_differing(old, new, Edit(0, len(old), 0, len(new)), 0))):
        if joined and (joined[-1].end == edit.start or are_one(joined[-1], edit)):
            joined[-1] = joined[-1]._replace(end=edit.end, new_end=edit.new_end)
        else:
            joined.append(edit)
    return [
        Edit(edit.start - before, edit.end + after, edit.new_start - before, edit.new_end + after)
        for edit in joined
        for before, after in [margins(edit)]
    ]


def _slid(old: str, new: str, edits: list[Edit]) -> Iterator[Edit]:
    """The edits, with ". New" moved on to "New. " wherever that comes to the same."""
    for edit, limit in zip(edits, [*(each.start for each in edits[1:]), len(old)], strict=False):
        while not edit.replaces and edit.end < limit:
            first = old[edit.start] if edit.start < edit.end else new[edit.new_start]
            if first != old[edit.end] or first not in " .,;:":
                break
            edit = Edit(*(each + 1 for each in edit))
        yield edit


def _differing(old: str, new: str, within: Edit, level: int) -> Iterator[Edit]:
    if level == len(LEVELS):
        yield within
        return
    before, after = (
        LEVELS[level].findall(old[within.start : within.end]),
        LEVELS[level].findall(new[within.new_start : within.new_end]),
    )
    at = list(accumulate(map(len, before), initial=within.start))
    new_at = list(accumulate(map(len, after), initial=within.new_start))
    for first, last, new_first, new_last in differences(before, after):
        yield from _differing(old, new, Edit(at[first], at[last], new_at[new_first], new_at[new_last]), level + 1)


def differences(old: list[str], new: list[str]) -> Iterator[Edit]:
    """The parts in which two lists differ. Their common start and end come first, whatever is repeated in between."""
    head = len(commonprefix([old, new]))  # noqa: RUF071
    tail = len(commonprefix([old[head:][::-1], new[head:][::-1]]))  # noqa: RUF071
    old, new = old[head : len(old) - tail], new[head : len(new) - tail]
    for kind, *places in SequenceMatcher(None, old, new, autojunk=len(new) > MANY).get_opcodes():
        if kind != "equal":
            yield Edit(*(head + each for each in places))


def _insert(tracker: Tracker, stretch: Stretch, at: int, gone: list[Piece], text: str) -> list[Element]:
    """Put text at a place, after the pieces that it replaces. Return any paragraphs that it splits off."""
    before, after = tracking.pieces_in(stretch, 0, at), tracking.pieces_in(stretch, at, len(stretch.text))[len(gone) :]
    previous, following = (each[0] if each and each[0].kind != "paragraph" else None for each in (before[-1:], after))
    replaced, usual = [each for each in gone if each.kind != "paragraph"], stretch.usual()
    beside = [each for each in (previous, following) if each]
    is_in_link = not replaced and len(beside) == 2 and beside[0].link is beside[1].link
    if not replaced and len(beside) == 2 and all(each.kind == "fixed" for each in beside) and is_in_link:
        raise tracking.cannot_change(beside[0].text + beside[1].text)
    is_apart = not replaced and not following and text[0].isspace()
    like = _like(replaced or ([] if is_apart else [each for each in beside if is_in_link or each.link is None]), usual)
    if replaced:
        last = next((each for each in reversed(replaced) if like and each.link is like.link), replaced[-1])
        edge = tracker.after(last, inside=like in replaced)
    elif previous:
        edge = tracker.after(previous)
    else:
        edge = _placeholder(tracker, following, next(iter(gone or after), None), stretch)
    plain = like or next(iter(replaced), None)
    settings = plain.settings if plain else child(stretch.paragraphs[-1], "pPr/rPr")
    placeholder, split = None if replaced or previous else edge, list[Element]()
    edge = _past_deletions(tracker, edge)
    for number, part in enumerate(text.split(PARAGRAPH)):
        if number:
            split.append(tracker.split(paragraph := next(edge.iterancestors(f"{W}p")), edge))
            edge = paragraph.get_or_add_pPr()
        if part:
            edge.addnext(edge := tracker.insertion(part, settings, edge))
    if placeholder is not None:
        tracking.discard(placeholder)
    return split


def _like(near: list[Piece], usual: Piece | None) -> Piece | None:
    """The piece whose formatting new text takes: the usual one, unless all that is near has another."""
    plain = [each for each in near if each.is_plain]
    ordinary = (each for each in plain if usual and each.look == usual.look and each.link is usual.link)
    return next(ordinary, None) or next(iter(plain), usual)


def _placeholder(tracker: Tracker, following: Piece | None, next_piece: Piece | None, stretch: Stretch) -> Element:
    """An element that holds the place for text with nothing before it in its paragraph."""
    holder = stretch.paragraphs[0].makeelement(f"{W}proofErr")
    if following:
        tracker.before(following).addprevious(holder)
    else:
        (next_piece.elements[0] if next_piece else stretch.paragraphs[-1]).append(holder)
    return holder


def _past_deletions(tracker: Tracker, edge: Element) -> Element:
    """What is new follows what it replaces, also if an earlier edit deleted that."""
    while tracker.is_own(edge.getnext(), "del"):
        edge = edge.getnext()
    return edge

"""How two texts differ, by whole sentences or by words, and where a stretch of the one has gone in the other."""

import hashlib
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import lru_cache, partial
from itertools import accumulate
from typing import NamedTuple

import regex

from teamroom.workspace.citations.syntax import CITATION

Span = tuple[int, int]
ALIKE = 0.25
"""The share of their words that two lines must have in common, for the one to be taken for an edit of the other."""
AHEAD = 12
"""The lines among which an edited line's match is sought."""
MANY = 1000
"""Pieces, beyond which the commonest are not matched by themselves, as that takes the square of their number."""
_LINE = regex.compile(r".+\n*|\n+")
_SENTENCE = regex.compile(
    rf"(?m)\S.*?(?:(?:[.!?][\"”’)*_]*(?=\s|\[S\d|\[\^)|[。！？][”」]?)(?:{CITATION.pattern}|\[\^\w+\])*|$)\s*|\s+"
)
_WORD = regex.compile(r"(?:\[S\d+\]|[\p{Han}\p{Hiragana}\p{Katakana}]|\w+(?:[.,'’]\w+)*|\S)\s*|\s+")


class Change(NamedTuple):
    old: str
    new: str
    old_start: int
    start: int

    @property
    def old_end(self) -> int:
        return self.old_start + len(self.old)

    @property
    def span(self) -> Span:
        """Where it is in the new text, without any space around it."""
        start = self.start + len(self.new) - len(self.new.lstrip()) if self.new.strip() else self.start
        return start, start + len(self.new.strip())

    @property
    def key(self) -> str:
        """What identifies it, whatever happens to the other changes."""
        return hashlib.sha256(ascii((self.old, self.new, self.old_start)).encode()).hexdigest()[:12]

    @property
    def is_layout(self) -> bool:
        """Whether only spaces and line breaks differ."""
        return not (self.old + self.new).strip()


@lru_cache(32)
def by_sentence(old: str, new: str) -> list[Change]:
    """The changes, each of whole sentences, so that putting one back never leaves half of a claim.

    Space at the end of either text is no change.
    """
    blocks = _differing(Change(old.rstrip(), new.rstrip(), 0, 0), _LINE)
    return _tidied(each for block in blocks for line in _paired(block) for each in _differing(line, _SENTENCE))


def by_word(change: Change) -> list[Change]:
    return _tidied(_differing(change, _WORD))


def moved(span: Span, old: str, new: str) -> Span:
    """Where a stretch of the old text is in the new. An end that was changed takes in all of that change."""
    start, end = span
    if old == new:
        return span
    for each in by_sentence(old, new):
        new_end = each.start + len(each.new)
        if each.old_end <= span[0]:
            start = span[0] - each.old_end + new_end
        elif each.old_start <= span[0]:
            start = each.start
        if each.old_start < span[1] or each.old_end <= span[0]:
            end = max(span[1] - each.old_end, 0) + new_end
    quote = old[slice(*span)]
    if new[start:end] != quote and quote.strip() and old.count(quote) == new.count(quote) == 1:  # it was moved
        return (at := new.index(quote)), at + len(quote)
    return min(start, len(new)), min(max(start, end), len(new))


def touches(change: Change, span: Span) -> bool:
    """Whether a change alters this stretch of the old text, or adds to it. What is added goes with what it follows."""
    start, end = span
    if change.old.strip():
        at = change.old_end - len(change.old.lstrip())
        return overlap((at, at + len(change.old.strip())), span) and start < end
    is_paragraph = change.new.endswith("\n")
    leads_in = not is_paragraph or not change.start or change.new.startswith("#")
    gap = len("\n\n") if is_paragraph else change.new[-1:].isspace()
    return start + (not leads_in) - len("  ") * change.is_layout <= change.old_start <= end + gap


def overlap(one: Span, other: Span) -> bool:
    """Whether two stretches share any text. An empty one need only touch the other."""
    return max(one[0], other[0]) < min(one[1], other[1]) + (one[0] == one[1] or other[0] == other[1])


class _Pieces:
    """Both sides of a change, cut by a pattern into pieces that keep the space after them."""

    def __init__(self, change: Change, piece: regex.Pattern[str]) -> None:
        self.old, self.new = ([found[0] for found in piece.finditer(text)] for text in change[:2])
        self._old_at = list(accumulate(map(len, self.old), initial=change.old_start))
        self._new_at = list(accumulate(map(len, self.new), initial=change.start))

    def change(self, first: int, last: int, new_first: int, new_last: int) -> Change:
        old, new = "".join(self.old[first:last]), "".join(self.new[new_first:new_last])
        return Change(old, new, self._old_at[first], self._new_at[new_first])


def _differing(within: Change, piece: regex.Pattern[str]) -> Iterator[Change]:
    pieces = _Pieces(within, piece)
    old, new = ([each.rstrip() for each in side] for side in (pieces.old, pieces.new))
    for kind, first, last, new_first, new_last in SequenceMatcher(None, old, new, len(new) > MANY).get_opcodes():
        if kind != "equal":
            yield pieces.change(first, last, new_first, new_last)
        for at, other in zip(range(first, last), range(new_first, new_last), strict=True) if kind == "equal" else ():
            if (same := pieces.change(at, at + 1, other, other + 1)).old != same.new:
                size = len(old[at])
                yield Change(same.old[size:], same.new[size:], same.old_start + size, same.start + size)


def _paired(block: Change) -> Iterator[Change]:
    """A block of changed lines as each line against its edit, and those in between that have none."""
    if block.old.split() == block.new.split():
        yield block
        return
    lines = _Pieces(block, _LINE)
    old, new = (
        [{word.strip().casefold() for word in _WORD.findall(each) if word[0].isalnum()} for each in side]
        for side in (lines.old, lines.new)
    )

    def alike(at: int, other: int) -> float:
        return len(old[at] & new[other]) / max(len(old[at] | new[other]), 1)

    def between(last: int, new_last: int) -> list[Change]:
        if last - first == new_last - new_first:
            return [
                lines.change(first + n, first + n + 1, new_first + n, new_first + n + 1) for n in range(last - first)
            ]
        return [lines.change(first, last, new_first, new_last)]

    first = new_first = 0
    for at in range(len(old)):
        best = max(range(new_first, len(new))[: AHEAD + min(at - first, AHEAD)], key=partial(alike, at), default=None)
        if best is not None and max(ALIKE, *(alike(each, best) for each in range(at, len(old))[:AHEAD])) <= alike(
            at, best
        ):
            yield from (*between(at, best), lines.change(at, at + 1, best, best + 1))
            first, new_first = at + 1, best + 1
    yield from between(len(old), len(new))


def _tidied(changes: Iterable[Change]) -> list[Change]:
    """The changes without the space that both sides end in. One of space alone is joined to any that it touches."""
    found: list[Change] = []
    for each in changes:
        if found and (last := found[-1]).old_end == each.old_start and (last.is_layout or each.is_layout):
            found[-1] = last._replace(old=last.old + each.old, new=last.new + each.new)
        else:
            found.append(each)
    return [_trimmed(each) for each in found if each.old != each.new]


def _trimmed(change: Change) -> Change:
    old, new = change[:2]
    while old[-1:].isspace() and old[-1:] == new[-1:]:
        old, new = old[:-1], new[:-1]
    return change._replace(old=old, new=new)

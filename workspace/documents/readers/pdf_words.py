"""Putting words that were read apart from a page's text into that text, where they lack letters or are split."""

import re
from typing import NamedTuple

UNKNOWN = "\ufffd"
NO_TEXT = r"\x00-\x08\x0b\x0c\x0e-\x1f\ufffd\ufffe"
"""The characters that stand for a glyph with no text."""
LIGATURES = "ffi|ffl|fft|ff|fi|fl|fj|fb|fh|fk|ft|tti|ttf|tt|ti|tf|st|ct|Th"
CONTEXT = 24
"""Letters on each side of a word by which it is found in the page's text."""
_GAP = re.compile(rf"[\s{NO_TEXT}]")
_LETTER = re.compile(r"[^\W_]")


class Word(NamedTuple):
    pieces: list[str]
    """Its letters before, between and after its gaps."""
    whole: str
    """With `UNKNOWN` for what could not be made out."""
    before: str
    after: str
    """The letters and digits around it."""

    @classmethod
    def at(cls, text: str, span: tuple[int, int], pieces: list[str], whole: str) -> "Word":
        """The word at this place in PDFium's text of the page."""
        start, end = span
        before, after = text[max(start - 4 * CONTEXT, 0) : start], text[end : end + 4 * CONTEXT]
        return cls(pieces, whole, letters_of(before)[-CONTEXT:], letters_of(after)[:CONTEXT])


def mended(text: str, words: list[Word]) -> tuple[str, list[str]]:
    """A page's text with these words made whole, and those of them that could not be made out or were not found."""
    if not words:
        return text, []
    places = [found.start() for found in _LETTER.finditer(text)]
    letters, edits, missed = letters_of(text), dict[tuple[int, int], str](), list[str]()
    for word in words:
        if (starts := _starts(letters, word, words)) is None:
            missed.append(word.whole)
            continue
        own = "".join(word.pieces)
        spans = ((places[at], places[at + len(own) - 1] + 1) for at in starts)
        lacking = [span for span in spans if _GAP.sub("", text[slice(*span)]) == own]
        edits |= dict.fromkeys(lacking, word.whole)
        if lacking and UNKNOWN in word.whole:
            missed.append(word.whole)
    for (start, end), whole in sorted(edits.items(), reverse=True):
        before, after = (" " if _LETTER.match(side) else "" for side in (text[start - 1 : start], text[end : end + 1]))
        ends = "\0" * text.count("\0", start, end)  # the gap may have been taken for the end of a cell or a paragraph
        text = f"{text[:start]}{before}{whole}{ends}{after}{text[end:]}"
    return text, missed


def _starts(letters: str, word: Word, words: list[Word]) -> list[int] | None:
    """Where the word lacks its letters among a page's, or None if its neighbours do not tell it from another.

    It lacks them nowhere if liteparse knew the glyph by its name.
    """
    own, filled = "".join(word.pieces), f"(?:{LIGATURES})".join(word.pieces)
    for left, right in ((CONTEXT, CONTEXT), (CONTEXT, 0), (0, CONTEXT), (CONTEXT // 4, 0), (0, CONTEXT // 4)):
        before, after = word.before[-left:] if left else "", word.after[:right]
        whole = [each.span(1) for each in re.finditer(f"{before}({filled}){after}", letters)]
        starts = (each.start(1) for each in re.finditer(f"(?={before}({own}){after})", letters))
        found = [at for at in starts if not any(start <= at < end for start, end in whole)]
        same = (each for each in words if each.whole == word.whole)
        count = sum(each.before.endswith(before) and each.after.startswith(after) for each in same)
        is_certain = len(before + after) == 2 * CONTEXT  # a page's text may have a line twice
        if (found or whole) and (is_certain or len(found) + len(whole) <= count or not found):
            return found
    return None


def letters_of(text: str) -> str:
    return "".join(_LETTER.findall(text))

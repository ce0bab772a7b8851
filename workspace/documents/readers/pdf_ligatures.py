"""Letters that a PDF draws in a word and gives no text for, as many do with ligatures such as "fi".

The word's picture is read by OCR. That counts only if it has the word's other letters, with a ligature's between them.
"""

import re
from contextlib import closing
from typing import NamedTuple

import pypdfium2 as pdfium

from teamroom.workspace.documents.readers import ocr
from teamroom.workspace.documents.readers.pdf_chars import Chars

UNKNOWN = "\ufffd"
LIGATURES = "ffi|ffl|fft|ff|fi|fl|fj|fb|fh|fk|ft|tti|ttf|tt|ti|tf|st|ct|Th"
MOST_READ = 400
"""The different words that OCR is asked about, for one worker's pages."""
HEIGHT = 48
"""Of a word's picture, in pixels."""
CONTEXT = 24
"""Letters on each side of a word by which it is found in the page's text."""
FEWEST = 3
"""With fewer letters beside it, a glyph that is no ligature is taken for a symbol, as in a formula."""
GARBLED = 0.05
"""If more of a page's characters than this have no text, its fonts are at fault and not a few of their glyphs."""
_NO_TEXT = r"\x00-\x08\x0b\x0c\x0e-\x1f\ufffd\ufffe"
_SUSPECT = re.compile(rf"[{_NO_TEXT}]")
_WORD = re.compile(rf"[a-zA-ZÀ-ÖØ-öø-ɏ{UNKNOWN}]*{UNKNOWN}[a-zA-ZÀ-ÖØ-öø-ɏ{UNKNOWN}]*")
_GAP = re.compile(rf"[\s{_NO_TEXT}]")
_LETTER = re.compile(r"[^\W_]")


class Word(NamedTuple):
    pieces: list[str]
    """The letters that have text, before, between and after those that have none."""
    whole: str
    """With `UNKNOWN` for what could not be made out."""
    before: str
    after: str
    """The letters and digits around it."""


class Finder:
    def __init__(self) -> None:
        self._read: dict[tuple[str, tuple[int, ...]], str] = {}
        """Each word as it was made out, by its text and the proportions of its lost glyphs."""

    def find(self, page: pdfium.PdfPage) -> list[Word]:
        with closing(page.get_textpage()) as letters:
            text = _with_lost_glyphs(letters)
            if UNKNOWN not in text or text.count(UNKNOWN) > max(GARBLED * len(text), 10):
                return []
            words = []
            for found in (each for each in _WORD.finditer(text) if each[0].strip(UNKNOWN)):
                whole, (start, end) = self._whole(page, letters, found), found.span()
                is_a_symbol = UNKNOWN in whole and len(whole.replace(UNKNOWN, "")) < FEWEST
                if not is_a_symbol:
                    before, after = text[max(start - 4 * CONTEXT, 0) : start], text[end : end + 4 * CONTEXT]
                    words.append(
                        Word(found[0].split(UNKNOWN), whole, _letters(before)[-CONTEXT:], _letters(after)[:CONTEXT])
                    )
            return words

    def _whole(self, page: pdfium.PdfPage, letters: pdfium.PdfTextPage, word: re.Match[str]) -> str:
        boxes = [letters.get_charbox(at) for at in range(*word.span())]
        lost = (box for box, letter in zip(boxes, word[0], strict=True) if letter == UNKNOWN)
        key = word[0], tuple(round(50 * (right - left) / (top - bottom or 1)) for left, bottom, right, top in lost)
        if key not in self._read and len(self._read) < MOST_READ:
            pattern = f"({LIGATURES})".join(f"(?i:{each})" for each in word[0].split(UNKNOWN))
            seen = re.fullmatch(pattern, _letters(_seen(page, boxes)))
            ligatures = iter(seen.groups() if seen else ())
            self._read[key] = re.sub(UNKNOWN, lambda _: next(ligatures, UNKNOWN), word[0])
        return self._read.get(key, word[0])


def mended(text: str, words: list[Word]) -> tuple[str, list[str]]:
    """A page's text with these words made whole, and those of them that could not be made out or were not found."""
    if not words:
        return text, []
    places = [found.start() for found in _LETTER.finditer(text)]
    letters, edits, missed = _letters(text), dict[tuple[int, int], str](), list[str]()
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


def _with_lost_glyphs(letters: pdfium.PdfTextPage) -> str:
    """The page's characters, with `UNKNOWN` for each glyph that has no text."""

    def marked(found: re.Match[str]) -> str:
        return "-" if pdfium.raw.FPDFText_IsHyphen(letters.raw, found.start()) == 1 else UNKNOWN

    return _SUSPECT.sub(marked, Chars(letters).text)


def _seen(page: pdfium.PdfPage, boxes: list[tuple[float, float, float, float]]) -> str:
    """What OCR reads in these boxes of an upright page."""
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    height, (left, bottom, right, top) = max(tops) - min(bottoms), page.get_bbox()
    beside, above = height / 10, height / 4
    crop = (
        min(lefts) - beside - left,
        min(bottoms) - above - bottom,
        right - max(rights) - beside,
        top - max(tops) - above,
    )
    if page.get_rotation() or height < 1 or min(crop) < 0 or max(rights) - min(lefts) > 40 * height:
        return ""
    return ocr.line(page.render(scale=HEIGHT / (height + 2 * above), crop=crop).to_pil())


def _letters(text: str) -> str:
    return "".join(_LETTER.findall(text))

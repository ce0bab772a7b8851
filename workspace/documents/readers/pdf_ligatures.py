"""Letters that a PDF draws in a word and gives no text for, as many do with ligatures such as "fi".

The word's picture is read by OCR. That counts only if it has the word's other letters, with a ligature's between them.
"""

import re

import pypdfium2 as pdfium

from teamroom.workspace.documents.readers import ocr
from teamroom.workspace.documents.readers.pdf_chars import Chars
from teamroom.workspace.documents.readers.pdf_words import LIGATURES, NO_TEXT, UNKNOWN, Word, letters_of

MOST_READ = 400
"""The different words that OCR is asked about, for one worker's pages."""
HEIGHT = 48
"""Of a word's picture, in pixels."""
FEWEST = 3
"""With fewer letters beside it, a glyph that is no ligature is taken for a symbol, as in a formula."""
GARBLED = 0.05
"""If more of a page's characters than this have no text, its fonts are at fault and not a few of their glyphs."""
_SUSPECT = re.compile(rf"[{NO_TEXT}]")
_WORD = re.compile(rf"[a-zA-ZÀ-ÖØ-öø-ɏ{UNKNOWN}]*{UNKNOWN}[a-zA-ZÀ-ÖØ-öø-ɏ{UNKNOWN}]*")


class Finder:
    def __init__(self) -> None:
        self._read: dict[tuple[str, tuple[int, ...]], str] = {}
        """Each word as it was made out, by its text and the proportions of its lost glyphs."""

    def find(self, page: pdfium.PdfPage, letters: pdfium.PdfTextPage) -> list[Word]:
        text = _with_lost_glyphs(letters)
        if UNKNOWN not in text or text.count(UNKNOWN) > max(GARBLED * len(text), 10):
            return []
        words = []
        for found in (each for each in _WORD.finditer(text) if each[0].strip(UNKNOWN)):
            whole = self._whole(page, letters, found)
            is_a_symbol = UNKNOWN in whole and len(whole.replace(UNKNOWN, "")) < FEWEST
            if not is_a_symbol:
                words.append(Word.at(text, found.span(), found[0].split(UNKNOWN), whole))
        return words

    def _whole(self, page: pdfium.PdfPage, letters: pdfium.PdfTextPage, word: re.Match[str]) -> str:
        boxes = [letters.get_charbox(at) for at in range(*word.span())]
        lost = (box for box, letter in zip(boxes, word[0], strict=True) if letter == UNKNOWN)
        key = word[0], tuple(round(50 * (right - left) / (top - bottom or 1)) for left, bottom, right, top in lost)
        if key not in self._read and len(self._read) < MOST_READ:
            pattern = f"({LIGATURES})".join(f"(?i:{each})" for each in word[0].split(UNKNOWN))
            seen = re.fullmatch(pattern, letters_of(_seen(page, boxes)))
            ligatures = iter(seen.groups() if seen else ())
            self._read[key] = re.sub(UNKNOWN, lambda _: next(ligatures, UNKNOWN), word[0])
        return self._read.get(key, word[0])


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

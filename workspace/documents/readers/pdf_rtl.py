"""Right-to-left text in a PDF, put into reading order from where its glyphs stand.

Every library that we tried swaps words around commas and brackets, and the letters of ligatures.
"""

import re
import unicodedata
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import pypdfium2 as pdfium

RTL = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_MIRRORED = str.maketrans("()[]{}«»", ")(][}{»«")
_CLASSES = {"L": "L", "R": "R", "AL": "R", "EN": "9", "AN": "9", "CS": ".", "ES": ".", "ET": "%"}
_LEFT_TO_RIGHT = re.compile(r"9*L(?:[^R]*L)?9*|9(?:\.?9)*%?")


@dataclass
class _Glyph:
    text: str
    left: float
    right: float
    top: float
    bottom: float

    @property
    def middle(self) -> tuple[float, float]:
        return (self.left + self.right) / 2, (self.top + self.bottom) / 2


class Glyphs:
    """A page's glyphs, in liteparse's coordinates."""

    def __init__(self, page: pdfium.PdfPage) -> None:
        self._glyphs: list[_Glyph] = []
        x, _, _, y = page.get_cropbox()
        with closing(page.get_textpage()) as text:
            for at in range(text.count_chars()):
                char = chr(min(pdfium.raw.FPDFText_GetUnicode(text, at), 0x10FFFF))
                if char.isspace() or not char.isprintable():
                    continue
                left, bottom, right, top = text.get_charbox(at, loose=True)
                glyph = _Glyph(char, left - x, right - x, y - top, y - bottom)
                if self._glyphs and self._glyphs[-1].middle == glyph.middle:
                    self._glyphs[-1].text = _ligature(self._glyphs[-1].text, char)
                else:
                    self._glyphs.append(glyph)

    def take(self, box: Any) -> str:
        """The text inside a box. No glyph is given twice."""
        taken, rest = list[_Glyph](), list[_Glyph]()
        for glyph in self._glyphs:
            x, y = glyph.middle
            is_inside = box.x - 1 <= x <= box.x + box.width + 1 and box.y <= y <= box.y + box.height
            (taken if is_inside else rest).append(glyph)
        self._glyphs = rest
        is_rtl = _is_rtl([glyph.text for glyph in taken])
        text = " ".join(_in_order(line, is_rtl=is_rtl or _is_rtl(line)) for line in _lines(taken))
        brackets = re.findall(r"[()]", text)  # some makers store a bracket as it looks, and some as it is meant
        return text.translate(_MIRRORED) if brackets[:1] == [")"] and brackets[-1] == "(" else text


def _ligature(text: str, char: str) -> str:
    """The letters of one glyph, with one more. PDFium gives right-to-left ones backwards, but not always lam-alef."""
    return char + text if RTL.match(char) and not (text == "ل" and char in "اأإآ") else text + char


def _kind(text: str) -> str:
    return _CLASSES.get(unicodedata.bidirectional(text[0]), " ")


def _is_rtl(glyphs: list[str]) -> bool:
    kinds = list(map(_kind, glyphs))
    return kinds.count("R") >= max(kinds.count("L"), 1)


def _lines(glyphs: list[_Glyph]) -> list[list[str]]:
    """Each line's glyphs and spaces from left to right, with each vowel mark joined to its letter."""
    marks, letters = (
        [each for each in glyphs if bool(unicodedata.combining(each.text[0])) == wanted] for wanted in (True, False)
    )
    for mark in marks if letters else ():
        min(
            letters, key=lambda each: abs(each.left - mark.left) + abs(each.middle[1] - mark.middle[1])
        ).text += mark.text
    rows: list[list[_Glyph]] = []
    for glyph in sorted(letters, key=lambda each: each.middle[1]):
        if not rows or glyph.middle[1] > rows[-1][0].bottom - 1:
            rows.append([])
        rows[-1].append(glyph)
    lines = []
    for row in rows:
        line, end = list[str](), None
        for glyph in sorted(row, key=lambda each: each.middle[0]):
            line += [" "] * (end is not None and glyph.left - end > 0.1 * (glyph.bottom - glyph.top)) + [glyph.text]
            end = glyph.right
        lines.append(line)
    return lines


def _in_order(line: list[str], *, is_rtl: bool) -> str:
    """A line in reading order: backwards, but for its numbers and Latin words."""
    is_arabic = any(unicodedata.bidirectional(each[0]) == "AL" for each in line)  # where a range runs leftward too
    kinds = "".join(" " if is_arabic and each == "-" else _kind(each) for each in line)
    for start, end in [(0, len(line))] if is_rtl else [found.span() for found in re.finditer("R(?:[^L]*R)?", kinds)]:
        for found in _LEFT_TO_RIGHT.finditer(kinds, start, end):
            line[found.start() : found.end()] = line[found.start() : found.end()][::-1]
        line[start:end] = line[start:end][::-1]
    return "".join(unicodedata.normalize("NFKC", each) if RTL.match(each) else each for each in line)

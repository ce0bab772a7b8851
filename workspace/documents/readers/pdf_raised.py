"""Finding a PDF's raised and lowered text by where its characters stand. liteparse runs it into its neighbours."""

import ctypes
import math
import re
from contextlib import closing
from itertools import pairwise
from typing import NamedTuple

import pypdfium2 as pdfium
from msgspec import Struct

from teamroom.workspace.text import raised

LONGEST = 12
CONTEXT = 12
_TELLING = re.compile(r"\d|[^\W\d](?!\w)")
"""Digits and the ends of words. If all these stand on their lines, the page needs no closer look."""
_GAP = r"[\s\0]*"


class Shifted(NamedTuple):
    before: str
    text: str
    after: str
    is_raised: bool


class _Char(Struct, gc=False):
    at: int
    x: float
    y: float


class _Chars:
    """A page's characters and their places."""

    def __init__(self, page: pdfium.PdfTextPage) -> None:
        self._raw, self._x, self._y = page.raw, ctypes.c_double(), ctypes.c_double()
        self.text: str = page.get_text_range()
        if len(self.text) != page.count_chars():
            codes = (pdfium.raw.FPDFText_GetUnicode(self._raw, at) for at in range(page.count_chars()))
            self.text = "".join(chr(code) if 0 < code < 0x110000 else " " for code in codes)

    def matching(self, pattern: re.Pattern[str]) -> list[_Char]:
        origin, raw, x, y = pdfium.raw.FPDFText_GetCharOrigin, self._raw, self._x, self._y
        places = (found.start() for found in pattern.finditer(self.text))
        return [_Char(at, x.value, y.value) for at in places if origin(raw, at, x, y)]

    def size(self, char: _Char) -> float:
        return self._frame(char)[2]

    def offset(self, base: _Char, char: _Char) -> tuple[float, float]:
        """How far a character is along and above the line of another, in that one's size."""
        (cos, sin, size), across, up = self._frame(base), char.x - base.x, char.y - base.y
        return (across * cos + up * sin) / size, (up * cos - across * sin) / size

    def _frame(self, char: _Char) -> tuple[float, float, float]:
        pdfium.raw.FPDFText_GetMatrix(self._raw, char.at, matrix := pdfium.raw.FS_MATRIX())
        length = math.hypot(matrix.a, matrix.b) or 1
        size = abs(pdfium.raw.FPDFText_GetFontSize(self._raw, char.at) * (matrix.a * matrix.d - matrix.b * matrix.c))
        return matrix.a / length, matrix.b / length, size / length or 1


def find(page: pdfium.PdfPage) -> list[Shifted]:
    with closing(page.get_textpage()) as text:
        chars = _Chars(text)
        steps = ((abs(b.y - a.y), b.x > a.x) for a, b in pairwise(chars.matching(_TELLING)) if a.y != b.y)
        return _shifted(chars) if any(0.3 < step < (30 if onward else 8) for step, onward in steps) else []


def marked(text: str, found: list[Shifted]) -> str:
    """A page's text, with each piece that was found written as raised or lowered."""
    for each in reversed(found):  # so that what comes before a piece is still as it was found
        if (shown := (raised.raised if each.is_raised else raised.lowered)(each.text)) == each.text:
            continue
        piece = r"(?P<piece> ?" + " ?".join(map(re.escape, each.text.replace(" ", ""))) + ")"
        for is_near, context in enumerate([each.before, (each.before.split() or [""])[-1]]):
            before, after = (_GAP.join(map(re.escape, "".join(part.split()))) for part in (context, each.after))
            places = list(re.finditer(rf"{before}{piece}" if before else rf"(?<![^\s\0]){piece} ?{after}", text))
            if places and (len(places) == 1 or not is_near):
                start, end = places[-1].span("piece")
                space = " " * (text[start] == " " and (not before or each.before.endswith(" ")))
                text = text[:start] + space + shown + text[end:]
                break
    return text


def _shifted(chars: _Chars) -> list[Shifted]:
    runs: list[list[_Char]] = []
    for char in chars.matching(re.compile(r"\S")):
        if runs and (abs(char.y - runs[-1][-1].y) < 0.3 or abs(chars.offset(runs[-1][-1], char)[1]) < 0.04):
            runs[-1].append(char)
        else:
            runs.append([char])
    found, base = [], None
    for at, run in enumerate(runs):
        following = runs[at + 1] if at + 1 < len(runs) else None
        text = " ".join(chars.text[run[0].at : run[-1].at + 1].split())
        if len(run) <= LONGEST and base and (rise := _rise(chars, base, runs[at - 1][-1], run, following)):
            before = chars.text[max(run[0].at - CONTEXT, 0) : run[0].at]
            found.append(Shifted(re.sub("[\ufffe\x02]", "", before), text, "", rise > 0))
        elif len(run) <= 3 and following and _leads(chars, run, following[0]):
            found.append(
                Shifted("", text, chars.text[following[0].at :][:CONTEXT].partition("\r")[0].rstrip("\ufffe"), True)
            )
        else:
            base = run[-1]
    return found


def _rise(chars: _Chars, base: _Char, previous: _Char, run: list[_Char], following: list[_Char] | None) -> float:
    """How far a run is above the line that it follows, if it is raised or lowered text, and else 0."""
    along, up = chars.offset(base, run[0])
    if not -0.6 < along - chars.offset(base, previous)[0] < 1.4:
        return 0
    is_smaller = chars.size(run[0]) < 0.92 * chars.size(base)
    comes_back = following is not None and abs(chars.offset(base, following[0])[1]) < 0.04
    return up if (0.17 < up < 0.75 and (is_smaller or comes_back)) or (-0.5 < up < -0.06 and is_smaller) else 0


def _leads(chars: _Chars, run: list[_Char], base: _Char) -> bool:
    """Whether a run is a raised mark before its line, as in a footnote."""
    along, up = chars.offset(base, run[-1])
    return -1.2 < along < 0 and 0.17 < up < 0.75 and chars.size(run[0]) < 0.92 * chars.size(base)

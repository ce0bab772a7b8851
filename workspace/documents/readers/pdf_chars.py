"""The characters of a PDF's page, and where each stands, as PDFium gives them."""

import ctypes
import math
import re

import pypdfium2 as pdfium
from msgspec import Struct


class Char(Struct, gc=False):
    at: int
    x: float
    y: float


class Chars:
    """A page's characters and their places."""

    def __init__(self, page: pdfium.PdfTextPage) -> None:
        self._raw, self._x, self._y = page.raw, ctypes.c_double(), ctypes.c_double()
        self.text: str = page.get_text_range()
        if len(self.text) != page.count_chars():
            codes = (pdfium.raw.FPDFText_GetUnicode(self._raw, at) for at in range(page.count_chars()))
            self.text = "".join(chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes)

    def matching(self, pattern: re.Pattern[str]) -> list[Char]:
        origin, raw, x, y = pdfium.raw.FPDFText_GetCharOrigin, self._raw, self._x, self._y
        places = (found.start() for found in pattern.finditer(self.text))
        return [Char(at, x.value, y.value) for at in places if origin(raw, at, x, y)]

    def size(self, char: Char) -> float:
        return self._frame(char)[2]

    def middle(self, char: Char) -> Char:
        """The middle of a character's box."""
        pdfium.raw.FPDFText_GetLooseCharBox(self._raw, char.at, box := pdfium.raw.FS_RECTF())
        return Char(char.at, (box.left + box.right) / 2, (box.top + box.bottom) / 2)

    def offset(self, base: Char, char: Char) -> tuple[float, float]:
        """How far a character is along and above the line of another, in that one's size."""
        (cos, sin, size), across, up = self._frame(base), char.x - base.x, char.y - base.y
        return (across * cos + up * sin) / size, (up * cos - across * sin) / size

    def _frame(self, char: Char) -> tuple[float, float, float]:
        pdfium.raw.FPDFText_GetMatrix(self._raw, char.at, matrix := pdfium.raw.FS_MATRIX())
        length = math.hypot(matrix.a, matrix.b) or 1
        size = abs(pdfium.raw.FPDFText_GetFontSize(self._raw, char.at) * (matrix.a * matrix.d - matrix.b * matrix.c))
        return matrix.a / length, matrix.b / length, size / length or 1

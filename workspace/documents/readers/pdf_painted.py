"""What only a picture of a PDF's page shows: text that cannot be seen, and text under a slanted or wavy line.

The page is drawn with its text and without. A word that changes no pixel is hidden, by its colour or by what covers it.
"""

import ctypes
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from typing import Any

import pypdfium2 as pdfium
from liteparse.types import AnnotationRect, ParsedPage, WordBox

LONGEST_SIDE = 900
"""Pixels."""
FAINT = 16
"""Of 255: a smaller difference in colour is not seen."""
THIN = 2.5
"""Points. A thinner shape is a level or upright line, which `pdf_struck` reads."""
FILLED = 0.35
"""The share of a line's box that words must fill, for it to be drawn across them and not through a diagram."""
Pixels = Any
"""A numpy array of rows, columns and colours."""


def find(page: ParsedPage, original: pdfium.PdfPage) -> tuple[list[str], list[str]]:
    """The pieces of a page's text that are hidden, and those that have such a line across them."""
    words = [word for item in page.text_items for word in item.words if any(map(str.isalnum, word.text))]
    lines = [box for box in _line_boxes(page) if _is_filled_by(box, words)]
    may_hide = _may_hide(page, words, original)
    if not words or not (lines or may_hide):
        return [], []
    scale = LONGEST_SIDE / max(page.width, page.height)
    whole = _drawn(original, scale) if may_hide else None
    bare = _drawn_without_text(original, scale)
    crossed = [
        " ".join(word.text for word in words if _holds(box, word))
        for box in lines
        if _has_slanted_ink(_part(bare, box, scale, inset=0.25))
    ]
    if whole is None:
        return [], list(dict.fromkeys(crossed))
    fields = [each.rect for each in page.annotations or () if each.rect and each.subtype.lower() != "link"]

    def is_hidden(word: WordBox) -> bool:
        change = abs(_part(whole, word, scale).astype(int) - _part(bare, word, scale))
        is_own = not any(_holds(box, word) for box in fields)  # a field's or a comment's text is in both pictures
        return bool(change.size and change.max() < FAINT and is_own)

    hidden = [" ".join(word.text for word in run) for are_hidden, run in groupby(words, is_hidden) if are_hidden]
    return hidden, list(dict.fromkeys(crossed))


def _may_hide(page: ParsedPage, words: list[WordBox], original: pdfium.PdfPage) -> bool:
    """Whether a page has a picture, a filled shape where there is a word, or pale text. Others need not be drawn."""
    if page.complexity and page.complexity.image_coverage:
        return True
    shapes = page.vector_graphics.shapes if page.vector_graphics else []
    boxes = (AnnotationRect(*each.bbox) for each in shapes if each.fill and min(each.bbox[2:]) > THIN)
    return any(_holds(box, word) for box in boxes for word in words) or _has_pale_text(original)


def _has_pale_text(original: pdfium.PdfPage) -> bool:
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    for text in _texts(original.raw):
        pdfium.raw.FPDFPageObj_GetFillColor(text, red, green, blue, alpha)
        if alpha.value < FAINT or min(red.value, green.value, blue.value) > 255 - FAINT:
            return True
    return False


def _texts(holder: Any, *, is_form: bool = False) -> Iterator[Any]:
    """PDFium's handle of each piece of text on a page. pypdfium2's own walk takes several times as long."""
    raw = pdfium.raw
    count = raw.FPDFFormObj_CountObjects if is_form else raw.FPDFPage_CountObjects
    get = raw.FPDFFormObj_GetObject if is_form else raw.FPDFPage_GetObject
    for each in (get(holder, at) for at in range(count(holder))):
        if (kind := raw.FPDFPageObj_GetType(each)) == raw.FPDF_PAGEOBJ_TEXT:
            yield each
        elif kind == raw.FPDF_PAGEOBJ_FORM:
            yield from _texts(each, is_form=True)


def _line_boxes(page: ParsedPage) -> list[AnnotationRect]:
    """The box around each stroke that is neither level nor upright, whether the author or a reviewer drew it."""
    shapes = page.vector_graphics.shapes if page.vector_graphics else []
    boxes = [AnnotationRect(*each.bbox) for each in shapes if each.stroke and not each.fill]
    boxes += [each.rect for each in page.annotations or () if each.rect and each.subtype.lower() in ("ink", "line")]
    return [box for box in boxes if min(box.width, box.height) > THIN]


def _is_filled_by(box: AnnotationRect, words: list[WordBox]) -> bool:
    return sum(word.width * word.height for word in words if _holds(box, word)) > FILLED * box.width * box.height


def _holds(box: AnnotationRect, word: WordBox) -> bool:
    return 0 <= word.y + word.height / 2 - box.y <= box.height and 0 <= word.x + word.width / 2 - box.x <= box.width


def _has_slanted_ink(pixels: Pixels) -> bool:
    """Whether there is more in some pixels than bands and rules, which fill whole rows or columns."""
    if not pixels.size:
        return False
    grey = pixels.mean(axis=2)
    is_unlike_its_row = abs(grey - grey[:, :1]) > 4 * FAINT
    is_unlike_its_column = abs(grey - grey[:1]) > 4 * FAINT
    differing = is_unlike_its_row & is_unlike_its_column
    return bool(differing.any(axis=0).mean() > 0.5)


def _drawn(original: pdfium.PdfPage, scale: float) -> Pixels:
    with closing(original.render(scale=scale, may_draw_forms=False)) as bitmap:
        return bitmap.to_numpy().copy()


def _drawn_without_text(original: pdfium.PdfPage, scale: float) -> Pixels:
    texts = list(_texts(original.raw))
    for each in texts:
        pdfium.raw.FPDFPageObj_SetIsActive(each, False)
    try:
        return _drawn(original, scale)
    finally:
        for each in texts:
            pdfium.raw.FPDFPageObj_SetIsActive(each, True)


def _part(pixels: Pixels, box: AnnotationRect | WordBox, scale: float, inset: float = 0.1) -> Pixels:
    """The pixels in a box, less this share of it on each side."""
    top, bottom = (max(round((box.y + box.height * share) * scale), 0) for share in (inset, 1 - inset))
    left, right = (max(round((box.x + box.width * share) * scale), 0) for share in (inset, 1 - inset))
    return pixels[top : bottom + 1, left : right + 1]

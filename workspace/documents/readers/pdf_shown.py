"""A PDF's page as a person sees it: the right way up, and without the fields and comments that it hides."""

import io
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

import pypdfium2 as pdfium
from liteparse.types import ParsedPage

HIDDEN, PRINT_ONLY = pdfium.raw.FPDF_ANNOT_FLAG_HIDDEN, pdfium.raw.FPDF_ANNOT_FLAG_NOVIEW


def as_shown(page: ParsedPage, pdf: pdfium.PdfDocument, parse: Callable[..., list[ParsedPage]]) -> ParsedPage:
    """The page, parsed again if it must be changed first. It is changed in `pdf`, so that the two agree.

    liteparse jumbles or loses text that is sideways or upside down, and reads a field that is only for printing.
    """
    if not (turn := _turn(page)) and not page.annotations:
        return page
    with closing(pdf[page.page_num - 1]) as original:
        original.set_rotation((original.get_rotation() - turn) % 360)
        flags = _hide_print_only(original)
    hidden = {at for at, each in enumerate(flags) if each & (HIDDEN | PRINT_ONLY)}
    fields = [each for each in page.form_fields or () if each.annotation_index not in hidden]
    if turn or any(each & PRINT_ONLY for each in flags):
        for again in parse(only(pdf, page.page_num), "1", ocr_enabled=False):
            page = replace(again, page_num=page.page_num, page_label=page.page_label)
    page.form_fields = [replace(each, rect=None) for each in fields] if turn else fields  # a copied page has no form
    if page.annotations and len(page.annotations) == len(flags):
        page.annotations = [each for at, each in enumerate(page.annotations) if at not in hidden]
    return page


def only(whole: pdfium.PdfDocument, number: int) -> bytes:
    """A PDF of one page, so that a large file is not opened again for each."""
    with closing(pdfium.PdfDocument.new()) as single:
        single.import_pages(whole, [number - 1])
        single.save(out := io.BytesIO())
    return out.getvalue()


def _turn(page: ParsedPage) -> int:
    """The degrees by which most of the text is turned clockwise."""
    lengths = Counter[int]()
    for item in page.text_items:
        lengths[round(item.rotation) % 360] += len(item.text)
    return next((turn for turn in (90, 180, 270) if lengths[turn] > lengths.total() / 2), 0)


def _hide_print_only(page: pdfium.PdfPage) -> list[int]:
    """Hide the annotations that no screen shows, and return the flags that each annotation had."""
    flags = []
    for at in range(pdfium.raw.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.raw.FPDFPage_GetAnnot(page, at)
        flags.append(pdfium.raw.FPDFAnnot_GetFlags(annotation))
        if flags[-1] & PRINT_ONLY:
            pdfium.raw.FPDFAnnot_SetFlags(annotation, HIDDEN)
        pdfium.raw.FPDFPage_CloseAnnot(annotation)
    return flags

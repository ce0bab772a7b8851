"""What a PDF says by the way its text is drawn: that some is raised, lowered or struck out."""

from contextlib import closing
from itertools import pairwise

import pypdfium2 as pdfium
from liteparse.types import ParsedPage
from msgspec import Struct

from teamroom.workspace.documents.readers import pdf_raised, pdf_struck, pdf_words
from teamroom.workspace.documents.readers.pdf_chars import Chars


class Marks(Struct):
    shifted: list[pdf_raised.Shifted] = []
    struck: list[pdf_struck.Struck] = []
    prints_tildes: bool = False
    with_lost_letters: list[pdf_words.Word] = []
    with_gaps: list[pdf_words.Word] = []

    def written(self, text: str) -> tuple[str, list[str]]:
        """A page's text with the marks written in, and the struck pieces whose place in it was not found."""
        if not self.prints_tildes:
            text = text.replace("~~", "")  # liteparse's own, which strike a whole line or nothing
        return pdf_struck.marked(pdf_raised.marked(text, self.shifted), self.struck)


def find(page: ParsedPage, original: pdfium.PdfPage) -> Marks:
    marks, strokes = Marks(prints_tildes="~~" in page.text), pdf_struck.strokes(page, original)
    is_turned = bool(original.get_rotation()) or any(round(item.rotation) % 360 for item in page.text_items)
    if strokes or is_turned or not _is_level(page, original):
        with closing(original.get_textpage()) as text:
            chars = Chars(text)
            marks.shifted, marks.struck = pdf_raised.find(chars, is_turned=is_turned), pdf_struck.find(chars, strokes)
    return marks


def _is_level(page: ParsedPage, original: pdfium.PdfPage) -> bool:
    """Whether each line is drawn in one piece and nothing else is drawn, so that nothing can be raised."""
    lines = 1 + sum(below.y > above.y + 0.9 * above.height for above, below in pairwise(page.text_items))
    return 1 < lines == len(page.text_items) == int(pdfium.raw.FPDFPage_CountObjects(original))

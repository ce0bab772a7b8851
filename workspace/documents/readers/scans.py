"""Scanned pages and pictures of text, by OCR on this machine."""

import io
import re
from contextlib import closing

import pypdfium2 as pdfium
from PIL import Image, ImageOps, ImageSequence

from teamroom.workspace.documents import page_tables, workers
from teamroom.workspace.documents.document import Document, Page
from teamroom.workspace.documents.readers import ocr, pdf, pdf_hyphens, pdf_ligatures, pdf_marks, pdf_shown
from teamroom.workspace.errors import Problem

DPI = 200
PAGE_INCHES = 8.3
"""The width of the page that a large picture is put on."""


def read_picture(data: bytes, name: str) -> Document:
    frames = []
    for frame in ImageSequence.Iterator(Image.open(io.BytesIO(data))):
        upright = ImageOps.exif_transpose(frame).convert("RGBA")
        frames.append(Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("RGB"))
    resolution = max(min(frames[0].size) / PAGE_INCHES, 120)
    frames[0].save(
        out := io.BytesIO(), "PDF", save_all=True, append_images=frames[1:], resolution=resolution, quality=95
    )
    document = Document([])
    pages = read_pages(out.getvalue(), name, [Page(at + 1) for at in range(len(frames))])
    document.add_pages(pages, page_tables.joined(pages))
    if not document.text.strip():
        raise Problem(f"{name} is a picture with no text that OCR can make out.")
    return document


def read_pages(data: bytes, name: str, pages: list[Page]) -> list[Page]:
    """These pages of a PDF, each with the text that OCR finds in it, if it finds any."""
    read, ligatures = [], pdf_ligatures.Finder()
    with ocr.served() as service, closing(pdfium.PdfDocument(data)) as whole:
        for done, page in enumerate(pages):
            workers.report(f"Reading {name} by OCR", done / len(pages))
            service.illegible = 0
            options = {"ocr_enabled": True, "ocr_server_url": service.url, "dpi": DPI, "num_workers": 1}
            parsed = pdf.parse(pdf_shown.only(whole, page.number), "1", **options)[0]
            added = " ".join(item.text for item in parsed.text_items if item.confidence is not None)
            if re.search(r"\w\w", added):
                number, label = page.number, page.label
                # Beside its pictures it may have text of its own.
                with closing(whole[number - 1]) as original, closing(original.get_textpage()) as letters:
                    marks = pdf_marks.Marks(with_lost_letters=ligatures.find(original, letters))
                page = pdf.as_page(parsed, pdf_hyphens.Words([parsed]), marks)
                page.number, page.label, page.is_ocr, page.pictures = number, label, True, 0
            else:
                page.pictures = 1
            page.illegible = service.illegible
            read.append(page)
    return read

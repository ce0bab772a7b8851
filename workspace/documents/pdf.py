"""PDFs, page by page."""

import re
import threading
from contextlib import closing

import pypdfium2 as pdfium

from teamroom.workspace.documents.document import Document
from teamroom.workspace.errors import Problem

MOST_PAGES = 5000
_lock = threading.Lock()
"""PDFium is not safe across threads."""


def read(data: bytes, name: str) -> Document:
    with _lock:
        try:
            pdf = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            if re.search("password|security", str(error), re.IGNORECASE):
                raise Problem(f"{name} is encrypted. Save a copy with no password.") from None
            raise
        with closing(pdf):
            if len(pdf) > MOST_PAGES:
                raise Problem(f"{name} has over {MOST_PAGES:,} pages. Split it into smaller files.")
            pages = [_paragraphs(_text(page)) for page in pdf]
            about = pdf.get_metadata_dict()
    if not any(re.search(r"[^\W\d]{2}", page) for page in pages):
        raise Problem(f"{name} has no text, so it is probably a scan. Run OCR on it, as with ocrmypdf.")
    made = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", about.get("CreationDate", ""))
    title, author = (
        re.sub(r"(?i)^(?:untitled|anonymous|unknown)$", "", about.get(k, "").strip()) for k in ("Title", "Author")
    )
    return Document(pages, paged=True, title=title, author=author, date="-".join(made.groups()) if made else "")


def _text(page: pdfium.PdfPage) -> str:
    with closing(page), closing(page.get_textpage()) as text:
        return str(text.get_text_bounded())


def _paragraphs(text: str) -> str:
    """Join a page's lines into paragraphs. A line that stops well short of the margin ends its paragraph."""
    lines = [line.strip() for line in re.sub(r"[\x02\ufffe\u00ad](?:\r\n)?|\0", "", text).splitlines()]
    full = sorted(map(len, lines))[len(lines) * 3 // 4] if lines else 0
    parts = []
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        ends = len(line) < full * (0.9 if line.endswith((".", "?", "!", ":", "。")) else 0.6)
        unspaced = bool(re.match(r"[\u3000-\u9fff]", line[-1:]))
        parts.append(
            line
            + (
                "\n\n"
                if ends and (not following[:1].islower() or re.match(r"\d+\.\d", line))
                else ""
                if unspaced
                else " "
            )
        )
    return "".join(parts).strip()

"""Reading a PDF: a long one in several workers at once, and then its scanned pages by OCR."""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from teamroom.workspace.documents import page_tables, workers
from teamroom.workspace.documents.document import Document, Page, on_pages
from teamroom.workspace.documents.workers import Progress
from teamroom.workspace.errors import Problem

SHARE = 50
"""The fewest pages that are worth a worker of their own."""
MOST_WORKERS = 4


def read_pdf(data: bytes, name: str, progress: Progress) -> Document:
    data = data[max(data.find(b"%PDF-", 0, 1024), 0) :]  # viewers skip what a program has printed before it
    document: Document = workers.call("readers.pdf.read_about", data, name)
    count = len(document.pages)
    parts = max(min(count // SHARE, os.cpu_count() or 1, MOST_WORKERS), 1)

    def read_part(part: int) -> list[Page]:
        first, last = count * part // parts + 1, count * (part + 1) // parts
        return list(workers.call("readers.pdf.read_pages", data, name, first, last, progress=progress))

    with ThreadPoolExecutor(parts) as pool:
        pages = {page.number: page for part in pool.map(read_part, range(parts)) for page in part}
    if scans := [page for page in pages.values() if page.needs_ocr]:
        try:
            read = workers.call("readers.scans.read_pages", data, name, scans, progress=progress)
            pages |= {page.number: page for page in read}
        except Problem as problem:
            if not any(page.text for page in pages.values()):
                raise
            document.notices.append(
                f"What is scanned {on_pages([page.number for page in scans])} was not read. {problem}"
            )
            document.is_final = False
    if broken := [number for number in range(1, count + 1) if number not in pages]:
        document.notices.append(f"The text {on_pages(broken)} is damaged, and was not read.")
    in_order = [pages.get(number) or Page(number) for number in range(1, count + 1)]
    document.add_pages(in_order, page_tables.joined(in_order))
    whole = list(pages.values())
    document.printed = document.printed or _printed_numbers(whole) | _prefixed_numbers(whole)
    return document


def _prefixed_numbers(pages: list[Page]) -> dict[int, str]:
    """The numbers such as A-3 that are printed in the margins, where the page before or after has the next."""
    found = {(page.number, prefix, number) for page in pages for prefix, number in page.margin_numbers if prefix}
    return {
        at: f"{prefix}{number}"
        for at, prefix, number in sorted(found)
        if (at - 1, prefix, number - 1) in found or (at + 1, prefix, number + 1) in found
    }


def _printed_numbers(pages: list[Page]) -> dict[int, str]:
    """The numbers that are printed in the margins, if on most pages one runs in step with the page's position."""
    offsets = Counter(
        number - page.number for page in pages for prefix, number in set(page.margin_numbers) if not prefix
    )
    offset, count = offsets.most_common(1)[0] if offsets else (0, 0)
    if not offset or count < max(len(pages) * 0.6, 2) or count <= offsets[0]:
        return {}
    return {page.number: str(page.number + offset) for page in pages if page.number + offset > 0}

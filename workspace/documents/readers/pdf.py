"""A PDF's pages. liteparse lays them out, and PDFium gives what that leaves out."""

import re
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium
from liteparse import LiteParse
from liteparse.types import AnnotationRect, LayoutBlock, ParsedPage, TextItem

from teamroom.workspace.documents import workers
from teamroom.workspace.documents.document import Document, Page, attachments_not_read
from teamroom.workspace.documents.readers import (
    pdf_gaps,
    pdf_hyphens,
    pdf_layout,
    pdf_ligatures,
    pdf_lines,
    pdf_marks,
    pdf_painted,
    pdf_rtl,
    pdf_shown,
    pdf_tables,
    pdf_words,
)
from teamroom.workspace.errors import Problem

MOST_PAGES = 10_000
BATCH = 100
SEPARATOR = "\0"
"""Between a page's paragraphs and cells, while they are mended as one text."""
SCANNED = 0.4
"""The share of a page that pictures must cover for it to be tried as a scan."""
MARGIN = 0.12
SHORT = 20
"""Characters in a piece of text that may be a cell."""
_NO_WORD = re.compile(r"[\W_]+")
_BETWEEN_CJK = re.compile("(?<=[\u3001-\u9fff\uff01-\uff1f]) (?=[\u3001-\u9fff])")
COMMENTS = ("text", "freetext", "highlight", "underline", "strikeout", "squiggly", "caret", "stamp")


def read_about(data: bytes, name: str) -> Document:
    """A Document with the metadata, and with an empty string for each page."""
    try:
        pdf = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if re.search("password|security", str(error), re.IGNORECASE):
            raise Problem(f"{name} is encrypted. Save a copy with no password.") from None
        raise
    with closing(pdf):
        if len(pdf) > MOST_PAGES:
            raise Problem(f"{name} has over {MOST_PAGES:,} pages. Split it into smaller files.")
        about = pdf.get_metadata_dict()
        made = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", about.get("CreationDate", ""))
        title, author = (
            re.sub(r"(?i)^\(?(?:untitled|anonymous|unknown)\)?$", "", about.get(key, "").strip())
            for key in ("Title", "Author")
        )
        notices = attachments_not_read([pdf.get_attachment(at).get_name() for at in range(pdf.count_attachments())])
        if pdf.get_formtype() == pdfium.raw.FORMTYPE_XFA_FULL:
            notices.append("It is an XFA form, whose fields were not read. Print it to a new PDF.")
        date = "-".join(made.groups()) if made else ""
        return Document([""] * len(pdf), paged=True, title=title, author=author, date=date, notices=notices)


def read_pages(data: bytes, name: str, first: int, last: int) -> list[Page]:
    """These pages, without OCR. One that cannot be read is left out."""
    found, ligatures = [], pdf_ligatures.Finder()
    with closing(pdfium.PdfDocument(data)) as pdf:
        for start in range(first, last + 1, BATCH):
            if start > first:
                workers.report(f"Reading {name}", (start - first) / (last - first + 1))
            pages = parse(data, f"{start}-{min(start + BATCH - 1, last)}", ocr_enabled=False)
            pages = [pdf_shown.as_shown(page, pdf, parse) for page in pages]
            words, gaps = pdf_hyphens.Words(pages), pdf_gaps.Finder(pages)
            for page in pages:
                with closing(pdf[page.page_num - 1]) as original:
                    if pdf_rtl.RTL.search(page.text) and not original.get_rotation():
                        _reorder(page, pdf_rtl.Glyphs(original))
                    marks = pdf_marks.find(page, original)
                    with closing(original.get_textpage()) as letters:
                        marks.with_lost_letters, marks.with_gaps = ligatures.find(original, letters), gaps.find(letters)
                    found.append(read := as_page(page, words, marks))
                    if not (read.is_ocr or read.needs_ocr):
                        read.hidden, read.crossed = pdf_painted.find(page, original)
    return found


def parse(data: bytes, pages: str, **options: Any) -> list[ParsedPage]:
    parser = LiteParse(
        target_pages=pages,
        max_pages=MOST_PAGES,
        quiet=True,
        continue_on_page_error=True,
        extract_links=False,
        extract_blocks=True,
        emit_word_boxes=True,
        extract_annotations=True,
        extract_form_fields=True,
        extract_vector_graphics=True,
        include_complexity=True,
        keep_headers_footers=True,
        preserve_very_small_text=True,
        **options,
    )
    return list(parser.parse(data).pages)


def as_page(page: ParsedPage, words: pdf_hyphens.Words, marks: pdf_marks.Marks) -> Page:
    if not pdf_rtl.RTL.search(page.text):
        pdf_layout.mend(page)
    blocks = [_cells(block) for block in page.blocks or ()]
    whole = SEPARATOR.join(cell.replace(SEPARATOR, "") for rows in blocks for row in rows for cell in row)
    text = SEPARATOR.join([words.rehyphenated(whole, page), _dropped(page, whole)])
    text, struck = marks.written(text)
    text, _ = pdf_words.mended(text, marks.with_gaps)
    text, incomplete = pdf_words.mended(text, marks.with_lost_letters)
    mended = iter(text.split(SEPARATOR))
    read, texts = Page(page.page_num, label=page.page_label or "", margin_numbers=_margin_numbers(page)), []
    for block, rows in zip(page.blocks or (), blocks, strict=True):
        rows = [[next(mended).strip() for _ in row] for row in rows]
        table = pdf_tables.read(block, rows) if block.kind == "table" else None
        texts.append(table.text if table else rows[0][0])
        read.tables += [table] if table and table.rows else []
    read.text = "\n\n".join(filter(None, [*texts, next(mended), *_fields(page), *_comments(page)]))
    read.struck, read.incomplete = struck, incomplete
    if stats := page.complexity:
        is_covered = stats.full_page_image or stats.image_coverage > SCANNED
        is_drawn = not page.text_items and bool(stats.image_block_count or (stats.layout and stats.layout.figure_count))
        read.is_ocr = "invisible-text-layer" in stats.reasons  # whoever scanned it has run OCR
        read.needs_ocr = not read.is_ocr and (is_covered or is_drawn or stats.is_garbled)
        read.pictures = 0 if read.is_ocr or read.needs_ocr else stats.image_block_count
    return read


def _reorder(page: ParsedPage, glyphs: pdf_rtl.Glyphs) -> None:
    """Put the right-to-left text of a page's blocks into reading order."""
    for block in page.blocks or ():
        cells = [cell for row in [block.header or (), *(block.rows or ())] for cell in row]
        for part in cells or [block]:
            text = part.text or " ".join(block.lines or ())
            if part.bbox and pdf_rtl.RTL.search(text):
                part.text, block.lines, block.marker = glyphs.take(part.bbox), None, None


def _dropped(page: ParsedPage, kept: str) -> str:
    """The lines of a page that have words or figures which are in none of its blocks. liteparse loses a few."""
    items = [each for each in page.text_items if not (_in_margin(each, page) and each.text.strip().isdecimal())]
    if not (
        gone := set(" ".join(each.text for each in items).split()).difference(kept.replace(SEPARATOR, " ").split())
    ):
        return ""
    joined = _NO_WORD.sub("", kept)
    gone = {word for word in gone if _NO_WORD.sub("", word) not in joined and not pdf_rtl.RTL.search(word)}
    lines: dict[int, list[TextItem]] = {}
    for lost in (each for each in items if not gone.isdisjoint(each.text.split())):
        beside = [each for each in items if abs(each.y - lost.y) < lost.height / 2 and len(each.text) < SHORT]
        lines.setdefault(round(lost.y / 5), [*beside, *[lost] * (lost not in beside)])
    return "\n".join(" | ".join(each.text for each in sorted(line, key=lambda each: each.x)) for line in lines.values())


def _cells(block: LayoutBlock) -> list[list[str]]:
    """A block's text as rows of cells: one cell, unless it is a table."""
    if block.kind == "table":
        return [[cell.text for cell in row] for row in filter(None, [block.header, *(block.rows or ())])]
    text = "\n".join(block.lines) if block.lines else block.text or ""
    text = text if text.isascii() else _BETWEEN_CJK.sub("", text)  # where a line ended
    return [[f"{block.marker} {text}" if block.marker else text]]


def _fields(page: ParsedPage) -> list[str]:
    """A line for each tick box of a form, and for each value that is not drawn right after its label."""
    lines, drawn = [], "".join(page.text.split()) if page.form_fields else ""
    for field in page.form_fields or ():
        is_box = field.type in ("checkbox", "radio")
        left, right, above = _around(field.rect, page.text_items) if field.rect else ("", "", "")
        label = ((right or left) if is_box else (left or above)) or field.alternate_name or field.name or "Field"
        value = ", ".join(field.selected_options) or field.value
        if is_box:
            lines.append(f"{'☒' if field.checked else '☐'} {label}")
        elif value and not (left and "".join(value.split()) in drawn):
            lines.append(f"{label.rstrip(': ')}: {value}")
    return ["\n".join(lines)]


def _around(box: AnnotationRect, items: list[TextItem]) -> tuple[str, str, str]:
    """The nearest text to the left of a field, just to its right, and just above it."""
    words = [each for each in items if re.search(r"[^\W\d]", each.text) and len(each.text) > 1]
    level = [each for each in words if box.y - 3 < each.y + each.height / 2 < box.y + box.height + 3]
    left = [each for each in level if each.x + each.width <= box.x + 3]
    right = [each for each in level if -3 < each.x - box.x - box.width < 20]
    above = [each for each in words if 0 < box.y - each.y < 3 * each.height and abs(each.x - box.x) < box.width / 2]
    nearest = (
        min(some, key=lambda each: abs(each.x - box.x) + abs(each.y - box.y)).text if some else ""
        for some in (left, right, above)
    )
    return next(nearest), next(nearest), next(nearest)


def _comments(page: ParsedPage) -> list[str]:
    notes = (each for each in page.annotations or () if each.contents and each.subtype.lower() in COMMENTS)
    return [f"Comment{f' by {each.title}' if each.title else ''}: {each.contents}" for each in notes]


def _margin_numbers(page: ParsedPage) -> list[tuple[str, int]]:
    """The numbers in the top and bottom lines, where those stand apart from the rest."""
    lines = pdf_lines.level(page.text_items)
    ends = [(lines[0], lines[1]), (lines[-1], lines[-2])] if len(lines) > 1 else []
    apart = (line for line, inner in ends if abs(line[0].y - inner[0].y) > 2 * line[0].height)
    margins = " ".join(item.text for line in apart for item in line if _in_margin(item, page))
    found = re.findall(r"(?<![\w.,/:])((?:[A-Za-z]{1,4}|[0-9]{1,2})[-‐‑–])?([0-9]{1,5})(?![\w.,:])", margins)
    return [(prefix, int(number)) for prefix, number in found]


def _in_margin(item: TextItem, page: ParsedPage) -> bool:
    return not MARGIN < item.y / page.height < 1 - MARGIN

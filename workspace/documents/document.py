"""A file or a page as text, and its passages."""

import re
from collections.abc import Iterator

from msgspec import Struct

from teamroom.workspace.text.wording import listed, one_line, plural

LONGEST = 1600
"""The most characters in a passage."""
SHORTEST = 120
"""A paragraph of fewer bytes than this, such as a heading, is joined to the next."""
PART = 4000
"""Characters in a page of a document that has none of its own."""
OCR_LIMITS = "may read 10⁶ as 106, and misread struck text and scripts other than Latin, Chinese and Japanese"


class Passage(Struct, frozen=True, array_like=True, gc=False):
    text: str
    line: int
    page: int


Rows = list[list[str]]


class Table(Struct):
    name: str
    rows: Rows
    """The cells as they are shown, the header first."""
    exact: Rows = []
    """For a sheet, the unrounded number behind each cell that shows one, and otherwise an empty string."""
    sheet: str = ""
    """The name of the sheet that it is on."""
    notes: list[str] = []
    """A sentence for each thing that its reader left out, assumed or doubted."""
    remarks: list[str] = []
    """For each column, what the rows of units and metadata say of it."""
    row_numbers: list[int] = []
    """Where each row below the header is in its sheet or CSV file, from 1."""
    sections: list[str] = []
    """For each row below the header, the headings that it stands under, if the table has any."""
    indents: dict[int, int] = {}
    """How far each indented row's label is set in, by the row's number."""
    sums: list[int] = []
    """The numbers of the rows with a formula that adds up other rows of the table."""
    apart: list[int] = []
    """The numbers of the rows that stand apart: at its foot with labels of another kind, or by a formula."""
    delimiter: str = ""
    """That of a CSV file, which hints at its decimal mark."""


class PageTable(Struct):
    """A table, or the part of one, on a page of a PDF."""

    header: list[str]
    """Empty if it has none, or if that is in doubt."""
    rows: Rows
    text: str
    """As it stands in the page's text."""
    is_unsure: bool = False
    """Whether its structure is in doubt."""
    headings: str = ""
    """If so, its headings as they are printed."""
    is_fragment: bool = False
    """Whether it is too little to be a table, unless it is the end of one on the page before."""
    columns: list[tuple[float, float]] = []
    """The left and right of each column after the first, where those are known."""
    above: list[str] = []
    below: list[str] = []
    """The page's lines above it and below it."""
    is_low: bool = False
    """Whether it ends near the foot of the page."""


class Page(Struct):
    """One page of a PDF, as its reader hands it over."""

    number: int
    text: str = ""
    tables: list[PageTable] = []
    label: str = ""
    margin_numbers: list[tuple[str, int]] = []
    """The numbers at its top and bottom, each after its prefix, such as "A-". One may be its printed number."""
    pictures: int = 0
    """How many were not read."""
    needs_ocr: bool = False
    is_ocr: bool = False
    illegible: int = 0
    """How many lines OCR saw and could not make out."""
    struck: list[str] = []
    """The pieces of struck text that could not be marked as such."""
    crossed: list[str] = []
    """Those with a slanted or wavy line across them."""
    hidden: list[str] = []
    """Those that cannot be seen."""
    incomplete: list[str] = []
    """The words with a letter that is drawn and has no text, and that could not be put in."""


class Document(Struct):
    pages: list[str]
    paged: bool = False
    """Whether the pages are real, as in a PDF. If so a passage is located by page, and otherwise by line."""
    title: str = ""
    author: str = ""
    date: str = ""
    tables: list[Table] = []
    notices: list[str] = []
    """A sentence for each thing that was not read. It does not name the file."""
    printed: dict[int, str] = {}
    """The number that is printed on each page, where that is not its position."""
    by_ocr: list[int] = []
    """The pages whose text came from OCR."""
    is_final: bool = True
    """False if another try might read more, so that it is not cached."""

    @property
    def text(self) -> str:
        return "\n\n".join(self.pages)

    @property
    def shown(self) -> str:
        """The text as agents and `teamroom read` show it: with a line before each page, if that tells anything."""
        if not self.paged or len(self.pages) == 1:
            return "\n\n".join(map(self.shown_page, range(1, len(self.pages) + 1)))
        return "\n\n".join(f"[{self.page_name(at)}]\n{text}".strip() for at, text in enumerate(self.pages, 1))

    def shown_page(self, page: int) -> str:
        return f"[{self.page_name(page)}]\n" * (page in self.printed or page in self.by_ocr) + self.pages[page - 1]

    def page_name(self, page: int) -> str:
        """Such as "page 4", or "page iv (PDF page 4, OCR)"."""
        remarks = [*[f"PDF page {page}"] * (page in self.printed), *["OCR"] * (page in self.by_ocr)]
        return f"page {self.printed.get(page, page)}" + (f" ({', '.join(remarks)})" if remarks else "")

    def notice(self, name: str) -> str:
        """What was not read of the file with this name, or an empty string."""
        return f"{name}: {' '.join(self.notices)}" if self.notices else ""

    def why_empty(self, name: str) -> str:
        return " ".join([f"{name} has no text.", *self.notices])

    def add_pages(self, pages: list[Page], tables: list[Table]) -> None:
        self.pages, self.paged, self.tables = [page.text for page in pages], True, tables
        self.printed = {page.number: page.label for page in pages if page.label not in ("", str(page.number))}
        self.by_ocr = [page.number for page in pages if page.is_ocr]
        if pictured := [page.number for page in pages if page.pictures]:
            self.notices.append(not_read(sum(page.pictures for page in pages), "picture", on_pages(pictured)))
        if unclear := [page.number for page in pages if page.illegible]:
            lines = plural(sum(page.illegible for page in pages), "line")
            self.notices.append(f"OCR could not make out {lines} {on_pages(unclear)}.")
        if self.by_ocr:
            self.notices.append(f"The text {on_pages(self.by_ocr)} is from OCR, which {OCR_LIMITS}.")
        if struck := [f"“{one_line(text, 40)}” on page {page.number}" for page in pages for text in page.struck]:
            self.notices.append(f"Some text is struck out, but may read as plain: {listed(struck, 5)}.")
        if crossed := [f"“{one_line(text, 40)}” on page {page.number}" for page in pages for text in page.crossed]:
            self.notices.append(f"Some text has a line across it, and may be struck out: {listed(crossed, 5)}.")
        if lost := list(dict.fromkeys(f"“{word}” on page {page.number}" for page in pages for word in page.incomplete)):
            self.notices.append(f"Some words lack a letter that the file gives no text for: {listed(lost, 5)}.")
        self.notices += unseen_notices([(text, f" on page {page.number}") for page in pages for text in page.hidden])

    def add_tables(self, tables: list[Rows]) -> None:
        self.tables = [Table(f"Table {at}", rows) for at, rows in enumerate(tables, 1)]

    def passages(self) -> list[Passage]:
        if self.paged:
            return [Passage(text, line, page) for page, whole in enumerate(self.pages, 1) for line, text in _cut(whole)]
        found, page, size = [], 1, 0
        for line, text in _cut(self.text):
            if size and size + len(text) > PART:
                page, size = page + 1, 0
            size += len(text)
            found.append(Passage(text, line, page))
        return found


def on_pages(numbers: list[int]) -> str:
    return f"on page{'s' * (len(numbers) > 1)} {listed(list(map(str, numbers)), 10)}"


def not_read(count: int, noun: str, where: str = "") -> str:
    return " ".join(filter(None, [plural(count, noun), where, "was" if count == 1 else "were", "not read."]))


def unseen_notices(pieces: list[tuple[str, str]]) -> list[str]:
    """A notice of text that is read though a person would not see it. Each piece comes with its place, or ""."""
    quoted = [f"“{one_line(text, 40)}”{place}" for text, place in dict.fromkeys(pieces) if text.strip()]
    return [f"Some text is hidden by its colour or covered up, but was read: {listed(quoted, 5)}."] if quoted else []


def attachments_not_read(names: list[str]) -> list[str]:
    return [not_read(len(names), "attachment", f"({listed(names, 10)})")] if names else []


def _cut(text: str) -> Iterator[tuple[int, str]]:
    """Each passage, with the line that it starts on."""
    line, counted, start = 1, 0, None
    end = len(text.rstrip())
    for paragraph in re.finditer(r"\S.*(?:\n[^\S\n]*\S.*)*", text):
        start = paragraph.start() if start is None else start
        if _weight(text[start : min(paragraph.end(), start + SHORTEST)]) < SHORTEST and paragraph.end() < end:
            continue
        while start < paragraph.end():
            stop = _stop(text, start, paragraph.end())
            line, counted = line + text.count("\n", counted, start), start
            if piece := text[start:stop].strip():
                yield line, piece
            start = stop
        start = None


def _weight(text: str) -> int:
    """The text's length in UTF-8 bytes, since a Chinese character says as much as several letters."""
    return len(text.encode("utf-8", "replace"))


def _stop(text: str, start: int, end: int) -> int:
    if end - start <= LONGEST:
        return end
    for mark in (".\n", ". ", "。", "\n", " "):
        if (found := text.rfind(mark, start + LONGEST // 2, start + LONGEST)) > 0:
            return found + len(mark)
    return start + LONGEST

"""A file or a page as text, and its passages."""

import re
from collections.abc import Iterator

from msgspec import Struct

LONGEST = 1600
"""The most characters in a passage."""
SHORTEST = 120
"""A paragraph of fewer bytes than this, such as a heading, is joined to the next."""
PART = 4000
"""Characters in a page of a document that has none of its own."""


class Passage(Struct, frozen=True, array_like=True, gc=False):
    text: str
    line: int
    page: int


class Document(Struct):
    pages: list[str]
    paged: bool = False
    """Whether the pages are real, as in a PDF. If so a passage is located by page, and otherwise by line."""
    title: str = ""
    author: str = ""
    date: str = ""
    tables: list[list[list[str]]] = []
    """Each sheet's rows, the header first."""

    @property
    def text(self) -> str:
        return "\n\n".join(self.pages)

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

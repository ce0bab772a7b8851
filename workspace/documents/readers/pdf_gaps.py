"""Words that a PDF draws with a gap inside, such as "an d". A browser leaves a few when it prints a page."""

import re
from collections import Counter
from functools import cached_property

import pypdfium2 as pdfium
from liteparse.types import ParsedPage

from teamroom.workspace.documents.readers.pdf_chars import Chars
from teamroom.workspace.documents.readers.pdf_words import Word

FEWEST_USES = 3
"""How often the pages must have a word whole, for its pieces to be joined."""
MOST_GAPS = 0.25
"""If more of a line's spaces than this are only gaps, that is how the PDF parts its words."""
_WORD = re.compile(r"(?<!\S)[^\W\d_]+(?![^\s,.;:])")
_PAIR = re.compile(rf"(?=(({_WORD.pattern}) ({_WORD.pattern})))")
_LINE = re.compile(r"[^\r\n]+")


class Finder:
    def __init__(self, pages: list[ParsedPage]) -> None:
        self._pages = pages

    def find(self, letters: pdfium.PdfTextPage) -> list[Word]:
        """The page's split words: no space is written between the pieces, and they make a word of these pages."""
        text, words = Chars(letters).text, []
        for line in _LINE.finditer(text):
            spaces = [line.start() + each.start() for each in re.finditer(" ", line[0])]
            gaps = [at for at in spaces if pdfium.raw.FPDFText_IsGenerated(letters.raw, at) == 1]
            if not gaps or len(gaps) > MOST_GAPS * len(spaces):
                continue
            pairs = _PAIR.finditer(text, *line.span())
            for pair in (each for each in pairs if each.end(2) in gaps and self._is_one_word(each[2], each[3])):
                words.append(Word.at(text, pair.span(1), [pair[2], pair[3]], pair[2] + pair[3]))
        return words

    def _is_one_word(self, left: str, right: str) -> bool:
        """Whether the pages use the whole as a word, and one of the pieces never but beside the other."""
        if not right.islower() or self._uses[(left + right).lower()] < FEWEST_USES:
            return False
        together = len(re.findall(rf"\b{left.lower()} {right}\b", self._text))
        return min(self._uses[left.lower()], self._uses[right]) <= together

    @cached_property
    def _text(self) -> str:
        return "\n".join(item.text for page in self._pages for item in page.text_items).lower()

    @cached_property
    def _uses(self) -> Counter[str]:
        return Counter(_WORD.findall(self._text))

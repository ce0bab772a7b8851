"""Telling a real hyphen at a line's end from one that only breaks a word. liteparse drops both."""

import re
from functools import cache, cached_property

from liteparse.types import ParsedPage
from spellchecker import SpellChecker

from teamroom.workspace.text import language

CONJUNCTIONS = ("and", "or", "und", "oder")
DICTIONARIES = ("en", "fr", "es")
"""German is left out, as it joins any two words with no hyphen."""
PREFIXES = ("re", "co", "de", "un", "pre")
"""A hyphen after one of these can make another word, as in re-sign, co-op and un-ionized."""


class Words:
    """The words of some pages. How they spell a word elsewhere is better evidence than a dictionary."""

    def __init__(self, pages: list[ParsedPage]) -> None:
        self._pages = pages

    def rehyphenated(self, text: str, page: ParsedPage) -> str:
        """A page's text, with the hyphen put back in each word that is really written with one."""
        ends = {
            found[1]
            for item in page.text_items
            if item.text.rstrip().endswith("-") and (found := re.search(r"(\w+)-\s*$", item.text[-60:]))
        }
        starts = {found[0] for item in page.text_items if (found := re.match(r"\w+", item.text))} if ends else ()
        for left in ends:
            for right in {each for each in re.findall(rf"\b{left}(?:- )?(\w+)", text) if each in starts}:
                if right in CONJUNCTIONS and left.lower() + right not in _dictionary("en"):  # "pre- and post-war"
                    text = re.sub(rf"\b{left}(?:- ?)?{right}\b", f"{left}- {right}", text)
                elif self._is_hyphenated(left.lower(), right.lower()) or not right.islower() or left.isupper():
                    text = re.sub(rf"\b{left}(?:- )?{right}\b", f"{left}-{right}", text)
        return text

    def _is_hyphenated(self, left: str, right: str) -> bool:
        if left in PREFIXES and right in self._dictionary:  # it stays as printed, unless the pages tell otherwise
            return (left, right) in self._pairs or not (left + right in self._written and self._breaks_words)
        if left + right in self._written:
            return False
        if (left, right) in self._pairs or not (left + right).isalpha():
            return True
        known = self._dictionary
        return left + right not in known and left in known and right in known

    @cached_property
    def _breaks_words(self) -> bool:
        """Whether these pages are hyphenated: some line ends in a piece that is no word."""
        ends = set(re.findall(r"\b([^\W\d]+)- *\n", self._text))
        return bool(ends.difference(self._dictionary, PREFIXES))

    @cached_property
    def _dictionary(self) -> set[str]:
        code = language.best_guess(self._text)
        return _dictionary(code) if code in DICTIONARIES else set()

    @cached_property
    def _text(self) -> str:
        return "\n".join(item.text for page in self._pages for item in page.text_items).lower()

    @cached_property
    def _written(self) -> set[str]:
        return set(re.findall(r"\w+", self._text))

    @cached_property
    def _pairs(self) -> set[tuple[str, str]]:
        return set(re.findall(r"\b(\w+)-(?=(\w+))", self._text))


@cache
def _dictionary(code: str) -> set[str]:
    return set(SpellChecker(code))

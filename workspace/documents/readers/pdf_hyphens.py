"""Telling a real hyphen at a line's end from one that only breaks a word. liteparse drops both."""

import re
from contextlib import suppress
from functools import cached_property

import Stemmer
from liteparse.types import ParsedPage

from teamroom.workspace.text import language

CONJUNCTIONS = ("and", "or", "und", "oder")
COMPOUNDING = ("de", "nl", "sv", "da", "no", "fi", "hu")
"""Languages that join any two words with no hyphen."""
PREFIXES = ("re", "co", "de", "un", "pre")
"""A hyphen after one of these can make another word, as in re-sign, co-op and un-ionized."""
BROKEN = 0.2
"""The share of the hyphens at lines' ends that must be seen to break a word, for the pages to be hyphenated."""
_LINE_END = re.compile(r"(?m)\b([^\W\d]+)- *$")


class Words:
    """The words of some pages. How they spell a word elsewhere tells whether a hyphen belongs to it."""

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
                if right in CONJUNCTIONS and left.lower() + right not in self._written:  # "pre- and post-war"
                    text = re.sub(rf"\b{left}(?:- ?)?{right}\b", f"{left}- {right}", text)
                elif self._is_hyphenated(left.lower(), right.lower()) or not right.islower() or left.isupper():
                    text = re.sub(rf"\b{left}(?:- )?{right}\b", f"{left}-{right}", text)
        return text

    def _is_hyphenated(self, left: str, right: str) -> bool:
        """Whether the hyphen stays. Where the pages do not tell, it stays as printed."""
        if left + right in self._written:
            return left in PREFIXES and ((left, right) in self._pairs or not self._breaks_words)
        if (left, right) in self._pairs or not (left + right).isalpha():
            return True
        if self._language in COMPOUNDING:
            return False
        if not self._breaks_words:
            return True
        if self._is_used(left + right):
            return False
        is_like_a_pair = (len(left) > 2 and left in self._firsts) or (len(right) > 3 and right in self._seconds)
        are_words = len(left) > 2 and len(right) > 3 and self._is_used(left) and self._is_used(right)
        return left in PREFIXES or is_like_a_pair or are_words

    def _is_used(self, word: str) -> bool:
        """Whether the pages have a word whole, in any of its forms."""
        return self._stemmer.stemWord(word) in self._stems

    @cached_property
    def _breaks_words(self) -> bool:
        """Whether these pages are hyphenated: lines end in pieces that are no words, but begin some that they use."""
        ends = [each for each in _LINE_END.findall(self._text) if each not in PREFIXES]
        beginnings = {word[:size] for word in self._written for size in range(2, len(word))}
        pieces = beginnings - self._written
        return sum(each in pieces for each in ends) > BROKEN * len(ends)

    @cached_property
    def _language(self) -> str:
        return language.best_guess(self._text)

    @cached_property
    def _stemmer(self) -> Stemmer.Stemmer:
        with suppress(KeyError):
            return Stemmer.Stemmer(self._language)
        return Stemmer.Stemmer("en")

    @cached_property
    def _text(self) -> str:
        return "\n".join(item.text for page in self._pages for item in page.text_items).lower()

    @cached_property
    def _written(self) -> set[str]:
        return set(re.findall(r"\w+", _LINE_END.sub("", self._text)))

    @cached_property
    def _stems(self) -> set[str]:
        inner = re.findall(r"(?<=[^\w\n])\w+", _LINE_END.sub("", self._text))  # a line may begin with a piece
        return set(self._stemmer.stemWords(set(inner)))

    @cached_property
    def _pairs(self) -> set[tuple[str, str]]:
        return set(re.findall(r"\b(\w+)-(?=(\w+))", self._text))

    @cached_property
    def _firsts(self) -> set[str]:
        return {left for left, _ in self._pairs}

    @cached_property
    def _seconds(self) -> set[str]:
        return {right for _, right in self._pairs}

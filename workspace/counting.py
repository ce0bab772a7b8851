"""Counts of words and characters, on case-folded NFC text."""

import unicodedata
from collections import Counter
from typing import Literal

import regex

from teamroom.workspace.events import Bar
from teamroom.workspace.wording import without_escapes

Unit = Literal["words", "characters"]

_WORD = regex.compile(r"[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}\u200c\u200d]|'(?=[\p{L}\p{N}])|(?<=\d)[.,](?=\d))*")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_GRAPHEME = regex.compile(r"\X")


def fold(text: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", without_escapes(text)).casefold())


def words(text: str) -> list[str]:
    found: list[str] = []
    for word in _WORD.findall(fold(text).replace("’", "'").replace("\u00ad", "")):
        found += _segment(word) if not word.isascii() and _UNSPACED.search(word) else [word]
    return found


def characters(text: str) -> list[str]:
    return [cluster for cluster in _GRAPHEME.findall(fold(text)) if not cluster.isspace()]


def count(text: str, unit: Unit, top: int | None = None) -> list[Bar]:
    """Commonest first; ties in order of first use."""
    counts = Counter(words(text) if unit == "words" else characters(text))
    return [Bar(label, value) for label, value in counts.most_common(top)]


def chart_title(file_name: str, unit: Unit) -> str:
    return f"{unit.capitalize()} in {file_name}"


def _segment(run: str) -> list[str]:
    from icu4py.breakers import WordBreaker

    return [word for word in WordBreaker(run, "und") if _WORD.match(word)]

"""A text's words and characters, case-folded and in NFC."""

import re
import unicodedata

import regex

from teamroom.workspace.text.wording import without_escapes

_WORD = regex.compile(r"[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}\u200c\u200d]|'(?=[\p{L}\p{N}])|(?<=\d)[.,](?=\d))*")
_ASCII_WORD = re.compile(r"[a-z0-9]+(?:'[a-z0-9]+|(?<=[0-9])[.,][0-9][a-z0-9]*)*")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")
_GRAPHEME = regex.compile(r"\X")


def fold(text: str) -> str:
    """The text case-folded and in NFC, without escape sequences."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", without_escapes(text)).casefold())


def words(text: str) -> list[str]:
    if text.isascii():  # the same rule, several times quicker
        return _ASCII_WORD.findall((without_escapes(text) if "\x1b" in text else text).lower())
    found: list[str] = []
    for word in _WORD.findall(fold(text).replace("’", "'").replace("\u00ad", "")):
        found += _segment(word) if not word.isascii() and _UNSPACED.search(word) else [word]
    return found


def characters(text: str) -> list[str]:
    return [cluster for cluster in _GRAPHEME.findall(fold(text)) if not cluster.isspace()]


def _segment(run: str) -> list[str]:
    from icu4py.breakers import WordBreaker

    return [word for word in WordBreaker(run, "und") if _WORD.match(word)]

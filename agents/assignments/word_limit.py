"""Holding a speech to a debate's word limit."""

from collections.abc import Callable

import regex

from teamroom.workspace.text import counting

_SENTENCE_END = regex.compile(r"[.!?](?: ?\[S\d+\])*[\"”)]?(?=\s|$)|[。！？]")


def length(text: str) -> int:
    """The number of words, not counting citations."""
    return len(counting.words(regex.sub(r"\[S\d+\]", "", text)))


def overruns(limit: int) -> Callable[[str], bool]:
    """A test of whether a reply under way is so far over the limit that the rest would only be cut."""
    return lambda text: len(text) > limit and length(text[-limit * 60 :]) > limit * 1.25 and "<think>" not in text


def within(text: str, limit: int) -> str:
    """As many whole sentences as fit the limit, or else as many words."""
    if length(text) <= limit:
        return text
    text = text[: limit * 60]
    ends = [found.end() for found in _SENTENCE_END.finditer(text)]
    if fitting := [end for end in ends if limit / 3 <= length(text[:end]) <= limit]:
        return text[: fitting[-1]]
    breaks = [found.end() for found in regex.finditer(r"\p{Han}|\S(?=\s)", text)]
    return text[: max((end for end in breaks if length(text[:end]) <= limit), default=limit)].rstrip(",;:") + "…"

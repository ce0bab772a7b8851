"""Finding words in a passage: exactly, or the sentences that come nearest."""

import math
from collections import Counter
from functools import lru_cache

import regex

from teamroom.workspace.citations import sentences
from teamroom.workspace.sources.keywords import terms
from teamroom.workspace.text import counting

Span = tuple[int, int]
FADING = 0.25
"""What a word still counts for once a chosen sentence has it."""
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_TOKEN = regex.compile(
    rf"(?V1)(?:(?<![\w)])[-−])?\d+(?:[.,]\d+)*|[{_UNSPACED}%<>=≠≤≥≈±\p{{Sc}}\p{{No}}]|[[\p{{L}}\p{{M}}]--[{_UNSPACED}]]+"
)
_QUOTED = regex.compile(r'(?<!\w)"([^"\n]+)"|“([^”\n]+)”|„([^“\n]+)“|「([^」\n]+)」|«([^»\n]+)»')
_OMISSION = regex.compile(r"\.\.\.|…|\[[^\]]*\]")


def quoted(text: str) -> list[str]:
    """What the text has in quotation marks, if it is more than a word."""
    found = (each[each.lastindex or 0] for each in _QUOTED.finditer(text))
    return [quote for quote in found if len(counting.words(quote)) > 1]


def find(quote: str, passage: str) -> Span | None:
    """Where the passage has these words, whatever their case and punctuation, and apart from any "…" or [brackets]."""
    whole, spans = _tokens(passage)
    first, at = None, 0
    for part in filter(str.strip, (_tokens(each)[0] for each in _OMISSION.split(quote))):
        if (start := whole.find(part, at)) < 0:
            return None
        first, at = start if first is None else first, start + len(part) - 1
    return None if first is None else (spans[whole.count(" ", 0, first)][0], spans[whole.count(" ", 0, at) - 1][1])


def overlap(claim: str, text: str) -> float:
    """The share of the claim's words that the text has."""
    return len(_stems(claim) & _stems(text)) / max(len(_stems(claim)), 1)


def absent(claim: str, text: str) -> list[str]:
    """The stretches of the claim whose words the text has in no form."""
    stretches: list[Span] = []
    is_open = False
    for start, end in _tokens(claim)[1]:
        if is_lacking := bool(_stems(claim[start:end]) - _stems(text)):
            stretches.append((stretches.pop()[0] if is_open else start, end))
        is_open = is_lacking
    return [claim[start:end] for start, end in stretches]


def nearest(claim: str, passage: str) -> Span:
    """The sentence of the passage that has most of the claim's words."""
    best = max(sentences.split(passage), key=lambda each: overlap(claim, each.text), default=None)
    return (best.start, best.end) if best else (0, len(passage))


def excerpt(claim: str, passages: list[str], size: int) -> str:
    """The sentences, in their order and within `size` characters, that together have most of the claim's rare words."""
    parts = list(dict.fromkeys(each.text[:size] for passage in passages for each in sentences.split(passage)))
    held = [_stems(claim) & _stems(part) for part in parts]
    counts = Counter(word for words in held for word in words)
    weights = {word: math.log(1 + len(parts) / count) for word, count in counts.items()}
    chosen: list[int] = []
    useful = [at for at, words in enumerate(held) if words] or range(len(parts))
    while left := [at for at in useful if at not in chosen and len(parts[at]) <= size]:
        chosen.append(best := max(left, key=lambda at: sum(weights[word] for word in held[at])))
        size -= len(parts[best])
        weights |= {word: weights[word] * FADING for word in held[best]}
    return "\n".join(parts[at] for at in sorted(chosen))


@lru_cache(maxsize=256)
def _tokens(text: str) -> tuple[str, list[Span]]:
    """The text's words, figures and signs, folded and each between spaces, and where each stands."""
    found = list(_TOKEN.finditer(text))
    folded = "".join(f"{counting.fold(each[0]).replace('−', '-')} " for each in found)
    return f" {folded}", [each.span() for each in found]


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    return frozenset(terms(regex.sub(r"['’]s\b", "", text), common=False))

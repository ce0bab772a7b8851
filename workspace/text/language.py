"""Which language a text is in, by py3langid. Its model takes most of a second to load, so that waits for first use."""

from functools import cache, lru_cache
from typing import Any

import regex

ENGLISH = "en"
CONFIDENT = 0.6
"""The probability from which a language is named."""
ODDS = 20
"""A language is ruled out when another is this many times as likely."""
RARE = ("an", "br", "fy", "lb", "vo", "wa")
"""Languages that are left out, as the model would take a short German question for Luxembourgish, and the like."""
READ = 2000
"""The characters of a text that are looked at."""
_WORD = regex.compile(r"[\p{L}\p{M}'’]+")


def of(text: str) -> str:
    """The ISO 639-1 code of the text's language, or "" if that is not clear, as with a name or a few keywords."""
    return next((code for code, chance in _chances(text[:READ]).items() if chance >= CONFIDENT), "")


def best_guess(text: str) -> str:
    """A code where one is needed. An unclear text is English if it may be, or else in its likeliest language."""
    return of(text) or (ENGLISH if may_be(text, ENGLISH) else next(iter(_chances(text[:READ]))))


def may_be(text: str, code: str) -> bool:
    """Whether the text could be in this language. "Tesla" could be in many; a Cyrillic word is not in English."""
    chances = _chances(text[:READ])
    return chances.get(code, 0) * ODDS >= max(chances.values())


def _chances(text: str) -> dict[str, float]:
    """The probability of each language, the likeliest first."""
    return _ranked(" ".join(_WORD.findall(text)))  # figures and a table's punctuation mislead it


@lru_cache(64)
def _ranked(words: str) -> dict[str, float]:
    return dict(_identifier().rank(words))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # The labels of three letters are mostly dialects, which would take a share of their standard language's chance.
    identifier.set_languages([code for code in identifier.labels if len(code) == 2 and code not in RARE])
    return identifier

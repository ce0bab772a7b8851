"""Numbers in words, and words for thousands and millions, as ICU spells them in each language."""

from collections import defaultdict
from functools import cache

import regex
from icu4py.messageformat import MessageFormat

WIDELY_USED = ("en", "de", "fr", "es", "it", "pt", "nl", "pl", "ru", "id", "tr", "sv", "zh", "zh_Hant", "ja", "ko")
"""The languages whose scales are recognised. A row of figures has too few words to tell which one it is in."""
ABBREVIATIONS = {"hundred": 1e2, "mn": 1e6, "bn": 1e9, "tn": 1e12, "lakh": 1e5, "crore": 1e7}
"""The scales that English writers use, and ICU does not."""


@cache
def cardinals(language: str) -> dict[str, int]:
    """The words for 0 to 100, in lower case and with spaces for hyphens."""
    return _spelt("{n,spellout}", language)


@cache
def ordinals(language: str) -> dict[str, int]:
    return _spelt("{n,spellout,%spellout-ordinal}", language)


@cache
def scales() -> dict[str, set[float]]:
    """What a word after a figure may multiply it by. A German "Billion" is a thousand English ones."""
    found = defaultdict[str, set[float]](set, {word: {value} for word, value in ABBREVIATIONS.items()})
    for language in WIDELY_USED:
        for style in ("long", "short"):
            form = MessageFormat(f"{{n,number,::compact-{style}}}", language)
            for power in (3, 4, 6, 8, 9, 12):
                for count in (1, 2, 5):  # each may take another ending
                    if parts := regex.fullmatch(rf"{count}\s?(\D+?)\.?", form.format({"n": count * 10**power})):
                        found[" ".join(parts[1].lower().split())].add(10.0**power)
    return dict(found)


def _spelt(pattern: str, language: str) -> dict[str, int]:
    form = MessageFormat(pattern, language)
    return {form.format({"n": n}).lower().replace("\u00ad", "").replace("-", " "): n for n in range(101)}

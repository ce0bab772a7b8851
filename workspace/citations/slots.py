"""Finding a figure or a name that a claim has where its passage has another: "at age 38" for "at age 39"."""

import regex
import Stemmer

from teamroom.workspace.citations import figures
from teamroom.workspace.citations.wordlists import FILLERS, OPENERS

REACH = 8
"""Words compared on each side."""
ENOUGH = 3
"""The score of matching neighbours that shows two words to be in the same place. A filler scores 1, other words 2."""
_QUALIFIED = regex.compile(
    r"(?i)(?:\b(?<bound>less than|fewer than|more than|under|over|up to|at least|at most) )?(?<sign>(?<![\w)])-)?"
    r"(?<money>\p{Sc})?(?<value>\d+(?:[.,]\d+)*)(?: ?(?<unit>%|\p{Sc}|(?:[kmb]n?|[mb]illion|thousand)\b))?"
)
_DIRECTION = regex.compile(r"\b(to|from) (\p{Lu}\w+)")
_TOKEN = regex.compile(r"\d+(?:[.,]\d+)*|\p{Han}|\p{L}+")


def displaced(claim: str, passage: str) -> tuple[str, str] | None:
    """A figure or name of the claim, and the different one that the passage has in its place. None if there is none."""
    said, there = _TOKEN.findall(claim)[:300], _TOKEN.findall(passage)
    ours, theirs = _stems(said), _stems(there)
    numbers = [at for at, word in enumerate(there) if _value(word)]
    for at, word in enumerate(said):
        if value := _value(word):
            same = [other for other in numbers if value & _value(there[other])]
            rivals = numbers if same else []  # a figure that it lacks altogether is another check's
        elif at == 0 and _is_name(word) and ours[0] not in theirs:
            same, rivals = [], [other for other, each in enumerate(there) if _is_name(each)]
        else:
            continue
        fits = {other: _agreement(ours, at, theirs, other) for other in rivals}
        best = max(fits, key=fits.__getitem__, default=None)
        if best is not None and fits[best] >= ENOUGH and all(fits[other] + 1 < fits[best] for other in same):
            return word, there[best]
    return None


def same_qualifiers(claim: str, passage: str) -> bool:
    """Whether each figure keeps its sign, currency, unit and bound, and each place its to or from."""
    theirs = _qualified(passage)
    for value, qualifiers in _qualified(claim):
        if (alike := [other for each, other in theirs if each == value]) and qualifiers not in alike:
            return False
    opposite = {"to": "from", "from": "to"}
    return not any(
        f"{opposite[direction]} {name}" in passage and f"{direction} {name}" not in passage
        for direction, name in _DIRECTION.findall(claim)
    )


def _qualified(text: str) -> list[tuple[str, str]]:
    plain = regex.sub(r"(?i) ?per ?cent", "%", text.replace("−", "-"))
    return [
        (
            regex.sub(r"\D", "", found["value"]),
            "".join(found[part] or "" for part in ("bound", "sign", "money", "unit")).lower(),
        )
        for found in _QUALIFIED.finditer(plain)
    ]


def _agreement(ours: list[str], at: int, theirs: list[str], other: int) -> int:
    total = 0
    for direction in (-1, 1):
        for step in range(direction, direction * REACH, direction):
            if (
                not (0 <= at + step < len(ours) and 0 <= other + step < len(theirs))
                or ours[at + step] != theirs[other + step]
            ):
                break
            total += 1 if ours[at + step] in FILLERS else 2
    return total


def _value(word: str) -> frozenset[float]:
    is_number = word[0].isdigit() or word.lower() in figures.WORDS
    return next((figure.readings for figure in figures.stated(word)), frozenset()) if is_number else frozenset()


def _is_name(word: str) -> bool:
    return word[0].isupper() and word.lower() not in OPENERS and word.lower() not in figures.WORDS


def _stems(words: list[str]) -> list[str]:
    stem = Stemmer.Stemmer("english", 0).stemWord
    return [word if word in FILLERS else stem(word) for word in map(str.lower, words)]

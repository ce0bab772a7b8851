"""Finding a PDF's raised and lowered text by where its characters stand. liteparse runs it into its neighbours."""

import re
from itertools import pairwise
from typing import NamedTuple

from teamroom.workspace.documents.readers.pdf_chars import Char, Chars
from teamroom.workspace.text import raised

LONGEST = 12
CONTEXT = 12
_TELLING = re.compile(r"\d|[^\W\d](?!\w)")
"""Digits and the ends of words. If all these stand on their lines, the page needs no closer look."""
_GAP = r"[\s\0]*"


class Shifted(NamedTuple):
    before: str
    text: str
    after: str
    is_raised: bool


def find(chars: Chars, *, is_turned: bool) -> list[Shifted]:
    """`is_turned` says that some lines do not run along the page's own width, so that heights alone tell nothing."""
    steps = ((abs(b.y - a.y), b.x > a.x) for a, b in pairwise(chars.matching(_TELLING)) if a.y != b.y)
    may_be_shifted = is_turned or any(0.3 < step < (30 if onward else 8) for step, onward in steps)
    return _shifted(chars, is_turned=is_turned) if may_be_shifted else []


def marked(text: str, found: list[Shifted]) -> str:
    """A page's text, with each piece that was found written as raised or lowered."""
    for each in reversed(found):  # so that what comes before a piece is still as it was found
        if (shown := (raised.raised if each.is_raised else raised.lowered)(each.text)) == each.text:
            continue
        piece = r"(?P<piece>\s?" + " ?".join(map(re.escape, each.text.replace(" ", ""))) + ")"
        for is_near, context in enumerate([each.before, (each.before.split() or [""])[-1]]):
            before, after = (_GAP.join(map(re.escape, "".join(part.split()))) for part in (context, each.after))
            places = list(re.finditer(rf"{before}{piece}" if before else rf"(?<![^\s\0]){piece} ?{after}", text))
            if places and (len(places) == 1 or not is_near):
                start, end = places[-1].span("piece")
                is_apart = text[start].isspace() and (not before or each.before.endswith(" "))
                space = text[start] if is_apart else ""
                text = text[:start] + space + shown + text[end:]
                break
    return text


def _shifted(chars: Chars, *, is_turned: bool) -> list[Shifted]:
    runs: list[list[Char]] = []
    for char in chars.matching(re.compile(r"\S")):
        is_level = bool(runs) and not is_turned and abs(char.y - runs[-1][-1].y) < 0.3
        if is_level or (runs and abs(chars.offset(runs[-1][-1], char)[1]) < 0.04):
            runs[-1].append(char)
        else:
            runs.append([char])
    found, base = [], None
    for at, run in enumerate(runs):
        following = runs[at + 1] if at + 1 < len(runs) else None
        text = " ".join(chars.text[run[0].at : run[-1].at + 1].split())
        if len(run) <= LONGEST and base and (rise := _rise(chars, base, runs[at - 1][-1], run, following)):
            before = chars.text[max(run[0].at - CONTEXT, 0) : run[0].at]
            before = before.removesuffix("\r\n")  # PDFium ends a sideways line at each change of height
            found.append(Shifted(re.sub("[\ufffe\x02]", "", before), text, "", rise > 0))
        elif len(run) <= 3 and following and _leads(chars, run, following[0]):
            found.append(
                Shifted("", text, chars.text[following[0].at :][:CONTEXT].partition("\r")[0].rstrip("\ufffe"), True)
            )
        else:
            base = run[-1]
    return found


def _rise(chars: Chars, base: Char, previous: Char, run: list[Char], following: list[Char] | None) -> float:
    """How far a run is above the line that it follows, if it is raised or lowered text, and else 0."""
    along, up = chars.offset(base, run[0])
    if not -0.6 < along - chars.offset(base, previous)[0] < 1.4:
        return 0
    is_smaller = chars.size(run[0]) < 0.92 * chars.size(base)
    comes_back = following is not None and abs(chars.offset(base, following[0])[1]) < 0.04
    return up if (0.17 < up < 0.75 and (is_smaller or comes_back)) or (-0.5 < up < -0.06 and is_smaller) else 0


def _leads(chars: Chars, run: list[Char], base: Char) -> bool:
    """Whether a run is a raised mark before its line, as in a footnote."""
    along, up = chars.offset(base, run[-1])
    return -1.2 < along < 0 and 0.17 < up < 0.75 and chars.size(run[0]) < 0.92 * chars.size(base)

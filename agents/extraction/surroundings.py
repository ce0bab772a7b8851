"""The words around a quotation that a judge needs: its neighbours, and the caption and headings of its table."""

import re
from collections.abc import Iterable
from itertools import pairwise

from teamroom.workspace.citations.quotes import Span
from teamroom.workspace.documents.document import Passage

CAPTION = 30
"""Words before the quotation's paragraph or table, where its title and its unit are."""
HEADINGS = 45
"""Words at the start of that paragraph or table."""
NEIGHBOURS = 40
"""Words on each side of the quotation."""
NEAR = 160
"""How many characters further a cut may go, to fall at the end of a line or a word."""
_WORD = re.compile(r"\S{1,12}")
"""A word, or as much as one says in a script that has no spaces."""
_WIDEST_WORD = 100
"""Characters, with the spaces that line up a table's columns."""


def joined(passages: list[Passage]) -> str:
    """Neighbouring passages as one text, with a blank line only where the document has one."""
    text = passages[0].text
    for before, passage in pairwise(passages):
        text += ("\n" if _runs_on(before, passage) else "\n\n") + passage.text
    return text


def of(passages: list[Passage], at: int, quote: Span) -> str:
    """The quotation in its surroundings. It is counted from the start of passage `at`, and may run on into the next."""
    first = at
    while first and _runs_on(passages[first - 1], passages[first]):  # a long table is cut into several passages
        first -= 1
    first = max(first - 1, 0)
    passage_end = len(joined(passages[first : at + 1]))
    start, end = (passage_end - len(passages[at].text) + each for each in quote)
    text = joined(passages[first : at + 3])
    paragraph = text.rfind("\n\n", 0, start) + 1
    last = f"{text}\n\n".index("\n\n", max(end, passage_end))
    opening = _back(text, paragraph, CAPTION), min(_on(text, paragraph, HEADINGS), last)
    near = max(_back(text, start, NEIGHBOURS), paragraph), min(_on(text, end, NEIGHBOURS), last)
    if near[0] <= opening[1] + NEAR:
        return text[opening[0] : max(opening[1], near[1])].strip()
    return "\n…\n".join(text[slice(*span)].strip() for span in (opening, near))


def _runs_on(before: Passage, passage: Passage) -> bool:
    return 0 <= passage.line - (before.line + before.text.count("\n")) <= 1


def _on(text: str, at: int, words: int) -> int:
    """The position this many words later."""
    ends = [each.end() for each in _WORD.finditer(text, at, at + words * _WIDEST_WORD)]
    if len(ends) <= words:
        return ends[-1] if ends else at
    return _first_found((text.find(mark, ends[words], ends[words] + NEAR) for mark in "\n "), ends[words])


def _back(text: str, at: int, words: int) -> int:
    """The position this many words earlier."""
    starts = [each.start() for each in _WORD.finditer(text, max(at - words * _WIDEST_WORD, 0), at)]
    if len(starts) <= words:
        return starts[0] if starts else at
    cut = starts[-words]
    return _first_found((text.rfind(mark, max(cut - NEAR, 0), cut) for mark in "\n "), cut)


def _first_found(positions: Iterable[int], otherwise: int) -> int:
    return next((each for each in positions if each >= 0), otherwise)

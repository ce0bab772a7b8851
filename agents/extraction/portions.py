"""What a worker is shown of a document: all of it in order, in parts, or what a search within it finds."""

from itertools import zip_longest
from typing import NamedTuple

from teamroom.agents.models.messages import tokens
from teamroom.workspace.documents.document import Passage
from teamroom.workspace.journal.events import Column
from teamroom.workspace.sources.collection import SourceDocument
from teamroom.workspace.sources.keywords import Keywords

MOST_PARTS = 6
"""A document with more is searched instead, unless each of its rows must be found."""
OPENING = 0.25
"""The share of a searched document's portion that goes to its start, where its title and contents are."""


class Portions(NamedTuple):
    texts: list[str]
    """One for each model call."""
    how: str = ""
    """How the document is read, if not whole."""
    is_searched: bool = False
    """Whether some of it is not read at all."""


def of(doc: SourceDocument, columns: list[Column], budget: int, *, has_many_rows: bool) -> Portions:
    parts: list[list[Passage]] = [[]]
    room = budget
    for passage in doc.passages:
        if (room := room - _size(passage)) < 0 and parts[-1]:
            parts.append([])
            room = budget - _size(passage)
        parts[-1].append(passage)
    if len(parts) == 1:
        return Portions([_text(doc, parts[0])])
    if has_many_rows or len(parts) <= MOST_PARTS:
        return Portions([_text(doc, part) for part in parts], f"read in {len(parts)} parts")
    found = _searched(doc, columns, budget)
    how = f"searched, and {len(found)} of its {len(doc.passages):,} passages read"
    return Portions([_text(doc, found)], how, is_searched=True)


def _searched(doc: SourceDocument, columns: list[Column], budget: int) -> list[Passage]:
    """The document's opening, and then the best passages for each column in turn, in the document's order."""
    index, chosen, used = Keywords(), set[int](), 0
    index.add(enumerate(each.text for each in doc.passages))
    while used < budget * OPENING:
        used += _size(doc.passages[len(chosen)])
        chosen.add(len(chosen))
    rankings = [index.ranked(f"{each.name} {each.question}", 200, common=False) for each in columns]
    for id, _ in (hit for hits in zip_longest(*rankings) for hit in hits if hit):
        if id not in chosen and used + _size(doc.passages[id]) <= budget:
            chosen.add(id)
            used += _size(doc.passages[id])
    return [doc.passages[id] for id in sorted(chosen)]


def _size(passage: Passage) -> int:
    return tokens(passage.text) + 5


def _text(doc: SourceDocument, passages: list[Passage]) -> str:
    pieces, page = [], 0
    for passage in passages:
        if doc.about.paged and passage.page != page:
            pieces.append(f"[{doc.about.page_name(page := passage.page)}]")
        pieces.append(passage.text)
    return "\n\n".join(pieces)

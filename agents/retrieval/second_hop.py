"""The passages that the best ones lead to. A question often needs two, and shares few words with the second."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import PurePath

from teamroom.workspace.sources.collection import SourceDocument, Sources
from teamroom.workspace.sources.keywords import terms
from teamroom.workspace.text import counting

CANDIDATES = 40


def scores(
    sources: Sources, query: str, lead: int, first_hop: dict[int, float], is_wanted: Callable[[int], bool]
) -> dict[int, float]:
    """How well other passages follow from the passage `lead`. Each of four signs adds up to 1.

    They are: it shares what is new in the lead, it has the words of the query that the lead lacks, the lead or the
    query names its document, and its own score in `first_hop`.
    """
    doc, passage = sources.passages[lead]
    found = defaultdict[int, float](float, first_hop)
    for words in (_without(passage.text, query), _without(query, doc.searchable(passage))):
        hits = [hit for hit in sources.keywords.ranked(words, CANDIDATES, common=False) if is_wanted(hit[0])]
        for id, score in hits:
            found[id] += score / hits[0][1]
    told = f" {' '.join(counting.words(f'{passage.text} {query}'))} "
    return {
        id: score + (sources.passages[id][0] is not doc and _name(sources.passages[id][0]) in told)
        for id, score in found.items()
        if is_wanted(id)
    }


def _without(text: str, other: str) -> str:
    known = set(terms(other, common=False))
    return " ".join(
        word for word in dict.fromkeys(counting.words(text)) if not known.issuperset(terms(word, common=False))
    )


def _name(doc: SourceDocument) -> str:
    """The words of a document's name, without any remark in brackets, and between spaces."""
    return f" {' '.join(counting.words(PurePath(doc.name).stem.replace('_', ' ').partition('(')[0]))} "

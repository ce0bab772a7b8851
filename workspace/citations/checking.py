"""The question that a judge is asked about a claim, and the text that it is shown of a source."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import regex
from msgspec.structs import replace

from teamroom.workspace.citations.sentences import Sentence
from teamroom.workspace.journal.events import Claim, Query, Source, encode
from teamroom.workspace.text.numbers import FIGURE

SAID = "What the person said"
"""The title of a passage of the person's own words."""
PLACE = regex.compile(r"(?::(?=\d+$)|, page |#page=)([^:]+)$")
"""The page or line at the end of a location."""


@dataclass(frozen=True)
class Question:
    """Whether these passages bear out this claim. A passage has no id until a claim rests on it."""

    claim: str
    sources: tuple[Source, ...]
    context: str = ""
    """The text before the claim, which tells what "it" or "she" is."""
    beside: tuple[Source, ...] = field(default=(), compare=False)
    """Other passages that the writer saw, which a comparison may need."""
    is_cited: bool = False
    """Whether the writer chose these passages, so that no other may stand in for them."""
    is_cell: bool = False
    """Whether code worded it, around a table's value. It is then a claim, and its other words need not be there."""

    @cached_property
    def key(self) -> str:
        return _hash([self.claim, self.context, self.is_cited, sorted(map(in_full, self.sources))])

    @cached_property
    def evidence(self) -> str:
        """The text in which the claim's figures must be found."""
        return "\n\n".join(map(as_evidence, self.sources))

    @cached_property
    def shown(self) -> str:
        """The text that a judge reads, and may quote."""
        return "\n\n".join(map(in_full, self.sources))


def in_full(source: Source) -> str:
    """A passage between its neighbours, after what is known of its document and its notes."""
    title = "" if source.query else source.title
    about = " ".join(filter(None, dict.fromkeys([title, source.author, source.date, document_of(source)])))
    notes = (f"Note: {each}" for each in source.notes)
    return "\n".join(filter(None, [about.replace("_", " "), *notes, source.before, source.text, source.after]))


def as_evidence(source: Source) -> str:
    """What a source itself gives. That is not its notes, nor the figures that a model put in its query."""
    if not (query := source.query):
        return in_full(replace(source, notes=()))
    tables = source.location.removesuffix(query.sql).replace("_", " ")
    return "\n".join([tables, computed(source.text, query), *query.held])


def document_of(source: Source) -> str:
    """A source's location without its page or line."""
    return source.location if source.is_computed else PLACE.sub("", source.location)


def is_given(source: Source) -> bool:
    """Whether a passage is what the person said or a tool returned, and not part of a source."""
    return not (source.id or source.origin)


def digest(source: Source) -> str:
    """What identifies a passage to a judge, in any workspace."""
    return _hash([source.text, in_full(source)])


def with_dismissal(claim: Claim, dismissed: Collection[str]) -> Claim:
    return replace(claim, dismissed=claim.verdict != "supported" and words_of(claim.text) in dismissed)


def with_rejection(claim: Claim) -> Claim:
    return replace(claim, verdict="unsupported", reason="its source was rejected", rejected=True)


def by_sentence(claims: Iterable[Claim]) -> list[list[Claim]]:
    """One report's claims, in a list for each sentence."""
    found = defaultdict[int, list[Claim]](list)
    for claim in claims:
        found[claim.id].append(claim)
    return list(found.values())


def words_of(claim: str) -> str:
    """What identifies a claim, whatever it cites and however it is wrapped."""
    return " ".join(Sentence(claim, 0, 0).words.split())


def computed(result: str, query: Query) -> str:
    """A query's result without the figures that were typed into it, or into the names of its columns."""
    header, _, rows = result.partition("\n")
    header = FIGURE.sub(lambda found: found[0] if found[0] in query.held else "", header)
    return f"{header}\n" + FIGURE.sub(lambda found: "" if found[0] in query.typed else found[0], rows)


def _hash(value: object) -> str:
    return hashlib.sha256(encode(value)).hexdigest()[:20]

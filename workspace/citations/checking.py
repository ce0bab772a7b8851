"""The question that a judge is asked about a claim, and what code verifies of its answer."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property

import regex
from msgspec.structs import replace

from teamroom.workspace.citations import arithmetic, figures, quotes
from teamroom.workspace.citations.sentences import Sentence
from teamroom.workspace.journal.events import Claim, Judged, Query, Source, encode
from teamroom.workspace.text import language
from teamroom.workspace.text.numbers import FIGURE
from teamroom.workspace.text.wording import listed, one_line

REJECTED = "its source was rejected"
OMITTED = 20
"""Characters that a quotation may leave out, and still be shown whole."""
MISQUOTED = "the judge passed it on words that are not in the source"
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
    about = " ".join(filter(None, dict.fromkeys([source.title, source.author, source.date, document_of(source)])))
    notes = (f"Note: {each}" for each in source.notes)
    return "\n".join(filter(None, [about.replace("_", " "), *notes, source.before, source.text, source.after]))


def as_evidence(source: Source) -> str:
    """What a source itself gives. That is not its notes, nor the figures that a model put in its query."""
    if not (query := source.query):
        return in_full(replace(source, notes=()))
    tables = source.location.removesuffix(query.sql).replace("_", " ")
    return "\n".join([tables, _computed(source.text, query), *query.held])


def document_of(source: Source) -> str:
    """A source's location without its page or line."""
    return source.location if source.is_computed else PLACE.sub("", source.location)


def digest(source: Source) -> str:
    """What identifies a passage to a judge, in any workspace."""
    return _hash([source.text, in_full(source)])


def with_dismissal(claim: Claim, dismissed: Collection[str]) -> Claim:
    return replace(claim, dismissed=claim.verdict != "supported" and words_of(claim.text) in dismissed)


def words_of(claim: str) -> str:
    """What identifies a claim, whatever it cites and however it is wrapped."""
    return " ".join(Sentence(claim, 0, 0).words.split())


def verified(question: Question, judged: Judged) -> Judged:
    """A judge's verdict, overruled where it passes a quotation or a figure that the evidence does not have."""
    if judged.verdict == "unchecked" and (lacking := figures.lacking_digits(question.claim, question.evidence)):
        return replace(judged, reason=f"{judged.reason}, and the source does not have {listed(lacking)}")
    if judged.verdict == "supported" and (fault := _misquoted(question) or _wrong_figure(question, judged)):
        return replace(judged, verdict="unsupported", reason=fault)
    return judged


def has_seen_all(judged: Judged, question: Question) -> bool:
    """Whether the judge of a comparison was shown all of this evidence for it, and quoted no other."""
    is_all_shown = {digest(each) for each in question.sources} <= set(judged.shown)
    return is_all_shown and all(quotes.find(quote, question.shown) for quote in judged.quotes)


def on_own_passages(question: Question, judged: Judged) -> Judged:
    """The verdict, unless it passes the claim on none of the question's own passages."""
    if judged.verdict == "supported" and not any(quotes.find(quote, question.shown) for quote in judged.quotes):
        return replace(judged, verdict="unchecked", reason=MISQUOTED)
    return judged


def basis(question: Question, judged: Judged) -> list[Source]:
    """The passages that a verdict rests on: those that it quotes, and for a pass those with its other figures."""
    found = {digest(each): each for quote in judged.quotes if (each := _holder(quote, question))}
    for source in question.sources if judged.verdict == "supported" and not judged.calculations else ():
        lacking = figures.lacking_digits(question.claim, "\n\n".join(map(as_evidence, found.values())))
        if set(lacking) - set(figures.lacking_digits(question.claim, as_evidence(source))):
            found[digest(source)] = source
    return list(found.values())


def quote_in(source: Source, judged: Judged) -> str:
    """The first of the verdict's quotations that is from this source, as the source writes it.

    Much that the judge left out with "…" stays out, as exports show these words.
    """
    text = in_full(source)
    for quote in judged.quotes:
        if span := quotes.find(quote, text):
            return text[slice(*span)] if span[1] - span[0] <= len(quote) + OMITTED else quote
    return ""


def _holder(quote: str, question: Question) -> Source | None:
    """The passage that has these words, or else the one whose neighbour has them."""
    inside = [each for each in question.sources if quotes.find(quote, each.text)]
    near = inside or [each for each in question.sources if quotes.find(quote, in_full(each))]
    return max(near, key=lambda each: quotes.overlap(question.claim, in_full(each)), default=None)


def _misquoted(question: Question) -> str:
    """What the claim quotes and the evidence does not say, or "". In another language it may be a translation."""
    absent = [quote for quote in quotes.quoted(question.claim) if not quotes.find(quote, question.shown)]
    spoken = absent and language.of(question.evidence)
    return f"the source does not say “{absent[0]}”" if spoken and language.may_be(question.claim, spoken) else ""


def _wrong_figure(question: Question, judged: Judged) -> str:
    """What is wrong if a figure of the claim is neither in the evidence nor given by a calculation on it, or ""."""
    claim = question.claim
    results = {each: arithmetic.value(each, question.evidence) for each in judged.calculations}
    worked_out = {each: result for each, result in results.items() if result is not None}
    lacking = figures.lacking(claim, f"{question.evidence}\n{_bounds(question)}")
    gives = {each: [f for f in lacking if arithmetic.gives(result, f, claim)] for each, result in worked_out.items()}
    if not (left := [figure for figure in lacking if not any(figure in some for some in gives.values())]):
        return ""
    if idle := [each for each in worked_out if not gives[each]]:
        return f"{one_line(idle[-1].partition('=')[0], 80)} is {worked_out[idle[-1]]:,.10g}"
    return f"the source does not have {listed(left)}"


def _bounds(question: Question) -> str:
    """The bounds of the queries whose results have a figure of the claim: 7 rows "over 500", but never 500 alone."""
    stated, bounds = figures.lacking(question.claim, ""), list[str]()
    for source in question.sources:
        if source.query and figures.lacking(question.claim, _computed(source.text, source.query)) != stated:
            bounds += source.query.bounds
    return "\n".join(bounds)


def _computed(result: str, query: Query) -> str:
    """A query's result without the figures that were typed into it, or into the names of its columns."""
    header, _, rows = result.partition("\n")
    header = FIGURE.sub(lambda found: found[0] if found[0] in query.held else "", header)
    return f"{header}\n" + FIGURE.sub(lambda found: "" if found[0] in query.typed else found[0], rows)


def _hash(value: object) -> str:
    return hashlib.sha256(encode(value)).hexdigest()[:20]

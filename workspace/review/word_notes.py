"""The words of the comments that code puts in a Word file: the evidence for a sentence, and the verdict on it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from teamroom.workspace.citations import checking, marking, quotes, sentences
from teamroom.workspace.citations.syntax import ALL_MARKS
from teamroom.workspace.journal.events import Claim, Source
from teamroom.workspace.review import editable
from teamroom.workspace.text.wording import one_line

QUOTED = 600
"""The most characters of a source that go into a comment."""
NO_REASON = "the sources do not bear this out."


class Notes:
    """Words the comment for each citation and mark, from the claims on its sentence if it has been judged."""

    def __init__(self, sources: Mapping[str, Source], claims: Iterable[Claim] = ()) -> None:
        self._sources, self._claims = sources, defaultdict[str, list[Claim]](list)
        for claim in claims:
            self._claims[checking.words_of(claim.text)].append(claim)

    def __call__(self, tag: str, sentence: str, so_far: str) -> str:
        own = self._claims_on(sentence)
        if tag in ALL_MARKS:
            return _reasons(own) or so_far or NO_REASON
        if (source := self._sources.get(tag)) is None:
            return so_far or "not found."
        quote = next((each.quote for each in own if each.source == tag and each.quote), "")
        return so_far if so_far and not (quote or source.withdrawn) else evidence(source, sentence, quote)

    def _claims_on(self, sentence: str) -> list[Claim]:
        """A claim has its paragraph's label before it, such as "2.1" or "Header:", which the file's sentence lacks."""
        words = checking.words_of(sentence)
        known = [words] if words in self._claims else [each for each in self._claims if each.endswith(f" {words}")]
        return self._claims[min(known, key=len)] if known else []


def with_replies_marked(content: bytes, name: str, claims: list[Claim], agents: Collection[str]) -> bytes:
    """A Word file in which each of these agents' replies ends with a line for each of its sentences that is flagged.

    A reply that none of the claims is on stays as it is.
    """
    on_replies = defaultdict[str, list[Claim]](list)
    for claim in (each for each in claims if each.span is None):
        on_replies[claim.text].append(claim)
    if not (on_replies and editable.is_word(name)):
        return content
    from teamroom.workspace.word import editing  # python-docx is loaded only for a Word file

    def flags_on(reply: str) -> list[tuple[str, str]] | None:
        if not (judged := [each.text for each in sentences.split(reply) if each.text in on_replies]):
            return None
        return [
            (mark, f"“{sentence}”: {_reasons(on_replies[sentence]) or NO_REASON}")
            for sentence in judged
            for mark in marking.marks_for(on_replies[sentence])
        ]

    return editing.with_replies_marked(content, name, agents, flags_on)


def _reasons(claims: list[Claim]) -> str:
    return "; ".join(dict.fromkeys(each.reason for each in claims if each.is_flagged and each.reason))


def evidence(source: Source, sentence: str, quote: str = "") -> str:
    """A source's document and page, and its words: those given, or else the nearest to the sentence."""
    nearest = source.text if source.is_computed else source.text[slice(*quotes.nearest(sentence, source.text))]
    named = f"{source.description or marking.reference(source)}{marking.remark(source)}"
    return f"{named}: “{one_line(quote or nearest, QUOTED)}”{marking.noted(source)}"

"""What code verifies of a judge's verdict: its quotations, the claim's own, and the claim's figures."""

from msgspec.structs import replace

from teamroom.workspace.citations import arithmetic, figures, quotes
from teamroom.workspace.citations.checking import SAID, Question, as_evidence, computed, digest, in_full, is_given
from teamroom.workspace.journal.events import Judged, Source
from teamroom.workspace.text import language
from teamroom.workspace.text.wording import listed, one_line

OMITTED = 20
"""Characters that a quotation may leave out, and still be shown whole."""


def verified(question: Question, judged: Judged) -> Judged:
    """A judge's verdict, overruled where it passes a quotation or a figure that the evidence does not have."""
    if judged.verdict == "unchecked" and (lacking := figures.lacking_digits(question.claim, question.evidence)):
        is_a_claim = question.is_cited or judged.failure == "misquoted"  # or else it may be a remark, such as a count
        reason = f"{judged.reason}, and the source does not have {listed(lacking)}"
        return replace(judged, verdict="unsupported" if is_a_claim else "unchecked", reason=reason)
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
        return on_false_quotes(judged)
    return judged


def on_false_quotes(judged: Judged) -> Judged:
    """What is left of a pass whose quotations are not in the source."""
    reason = "the judge passed it on words that are not in the source"
    return replace(judged, verdict="unchecked", reason=reason, failure="misquoted")


def basis(question: Question, judged: Judged) -> list[Source]:
    """The passages that a verdict rests on: those that it quotes, and for a pass those with its other figures."""
    found = {digest(each): each for quote in judged.quotes if (each := _holder(quote, question))}
    is_as_written = judged.verdict == "supported" and not judged.calculations
    for source in (each for each in question.sources if is_as_written and not is_given(each)):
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
    lacking = figures.lacking(claim, f"{_asserted(question, judged).evidence}\n{_bounds(question)}".rstrip("\n"))
    if any(arithmetic.gives(result, figure, claim) for result in worked_out.values() for figure in lacking):
        # "3 tickets cost $30" takes its 3 from the question
        lacking = figures.lacking(claim, f"{question.evidence}\n{_bounds(question)}")
    gives = {each: [f for f in lacking if arithmetic.gives(result, f, claim)] for each, result in worked_out.items()}
    if not (left := [figure for figure in lacking if not any(figure in some for some in gives.values())]):
        return ""
    if idle := [each for each in worked_out if not gives[each]]:
        return f"{one_line(idle[-1].partition('=')[0], 80)} is {worked_out[idle[-1]]:,.10g}"
    return f"the source does not have {listed(left)}"


def _bounds(question: Question) -> str:
    """The bounds of the queries whose results have a figure of the claim: 7 rows "over 500", but never 500 alone."""
    claim, bounds = question.claim, list[str]()
    for source in question.sources:
        if source.query and figures.lacking(claim, computed(source.text, source.query)) != figures.lacking(claim, ""):
            bounds += source.query.bounds
    return "\n".join(bounds)


def _asserted(question: Question, judged: Judged) -> Question:
    """The question without those of the person's words that cannot stand for a figure unless the judge quotes them.

    That is any question of theirs, and anything at all where the claim is to be cited to a source.
    """
    rests_on_a_source = question.is_cited or not all(map(is_given, basis(question, judged)))

    def counts(source: Source) -> bool:
        is_said = is_given(source) and source.title == SAID
        is_doubtful = is_said and (rests_on_a_source or "?" in source.text or "？" in source.text)
        return not is_doubtful or any(quotes.find(quote, source.text) for quote in judged.quotes)

    return Question(question.claim, tuple(filter(counts, question.sources)))

"""From a statement and the verdict on it to its claims."""

from collections.abc import Callable

from msgspec.structs import replace

from teamroom.agents.claims.texts import Text
from teamroom.agents.run.run import Run
from teamroom.workspace.citations import checking, quotes, verifying
from teamroom.workspace.citations.checking import Question
from teamroom.workspace.citations.marking import Finding
from teamroom.workspace.citations.statements import Statement
from teamroom.workspace.journal.events import Claim, ClaimVerdict, Judged, Source
from teamroom.workspace.review import editable
from teamroom.workspace.sources import evidence

Store = Callable[[Source], Source]
"""Journals a passage, and returns it with its id."""


def by_code(run: Run, statement: Statement) -> Finding:
    """The claims that fail with no need of a judge: their source does not exist, or was rejected."""
    whys = {each: f"{each} was never fetched" if "://" in each else f"there is no {each}" for each in statement.unknown}
    claims = [_claim(statement, each, "unknown_source", why) for each, why in whys.items()]
    rejected = [id for id in statement.cited if is_rejected(run, id)]
    claims += [checking.with_rejection(_claim(statement, id, "unsupported", "")) for id in rejected]
    return Finding(statement, claims)


def is_rejected(run: Run, id: str | None) -> bool:
    """Whether this is the id of a passage from a file or a page that the person has rejected."""
    return id in run.state.sources and evidence.is_from(run.state.sources[str(id)], run.sources.rejected)


def by_judge(run: Run, statement: Statement, question: Question, judged: Judged, store: Store, text: Text) -> Finding:
    """A claim for each source that the statement cites, or else for each that the verdict rests on."""
    judged = verifying.verified(question, judged)
    cited = [run.state.sources[id] for id in statement.cited]
    is_a_sound_heading = statement.sentence.is_heading and not cited and judged.verdict != "unsupported"
    if judged.verdict == "no_claim" or is_a_sound_heading:
        return Finding(statement, [])
    sources, reason = _sources(run, cited, question, judged, store), judged.reason
    if judged.verdict != "supported" and any(each.withdrawn for each in cited):
        reason = f"its source has changed since it was read: {reason or 'it no longer bears this out'}"
    claims = [
        _claim(statement, each.id or None, judged.verdict, reason, verifying.quote_in(each, judged), each.location)
        for each in sources or verifying.basis(question, judged)[:1]
    ]
    claims = [replace(each, is_comparison=bool(judged.compares)) for each in claims]
    is_unjudged = judged.failure in ("unasked", "unreadable")
    claims = claims or [_claim(statement, None, judged.verdict, reason)]
    claims = [replace(each, is_unjudged=is_unjudged) for each in claims]
    ids = tuple(sorted((each.id for each in sources), key=lambda id: int(id[1:])))
    citation = ids if judged.verdict == "supported" and _lacks_citation(run, statement, ids, text) else ()
    return Finding(statement, claims, citation)


def _sources(run: Run, cited: list[Source], question: Question, judged: Judged, store: Store) -> list[Source]:
    """The sources that a statement is reported with. One that fails on found evidence has at most the nearest."""
    current = [each for each in cited if not each.withdrawn]
    quoted = [each for each in verifying.basis(question, judged) if not checking.is_given(each)]
    if judged.verdict == "supported":
        return list({each.id: each for each in [*current, *map(store, quoted)]}.values())
    if cited and current == cited:
        return cited
    return list(map(store, quoted[:1] or (_nearest(question) if cited or run.checks else [])))


def _lacks_citation(run: Run, statement: Statement, ids: tuple[str, ...], text: Text) -> bool:
    if statement.cited:
        return set(ids) != set(statement.cited)
    is_wanted = run.contract.citations or editable.is_word(text.name or "")  # a comment spoils no text
    return is_wanted and not set(ids) <= set(statement.cited_later)


def _nearest(question: Question) -> list[Source]:
    sources = [each for each in question.sources if not checking.is_given(each)]
    return sorted(sources, key=lambda each: -quotes.overlap(question.claim, each.text))[:1]


def _claim(
    statement: Statement, source: str | None, verdict: ClaimVerdict, reason: str, quote: str = "", location: str = ""
) -> Claim:
    return Claim(statement.sentence.text, source, verdict, reason, quote, location=location)

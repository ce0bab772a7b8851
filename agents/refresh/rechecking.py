"""Judging what a refresh has put in doubt or reworded. Every other sentence keeps its verdict and its citations."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from msgspec import structs

from teamroom.agents.claims import batch_judge, check, given, judge, reports, texts, word_texts
from teamroom.agents.claims.texts import Text
from teamroom.agents.refresh.evidence import Case
from teamroom.agents.run.job import Job
from teamroom.workspace.citations import checking, sentences, statements
from teamroom.workspace.citations.marking import Finding
from teamroom.workspace.citations.statements import Statement
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal import events as ev
from teamroom.workspace.review import editable
from teamroom.workspace.status import history
from teamroom.workspace.status.sentences import Uncited


@dataclass
class Recheck:
    text: Text
    hash: str
    """The file's, as it was read for this."""
    findings: list[Finding]
    """One for each of the text's statements."""
    judged: list[Finding]
    """Those of them that are new."""

    @property
    def was_cut_short(self) -> bool:
        """Whether a limit or a failure kept the judge from any statement."""
        reasons = (claim.reason for each in self.judged for claim in each.claims)
        return any(each.startswith((check.UNJUDGED, judge.UNASKED, batch_judge.UNREADABLE)) for each in reasons)


async def recheck(job: Job, name: str, cases: list[Case], revisions: list[ev.Revised]) -> Recheck:
    """A comparison is judged on what the comparisons rested on before, and on all that the revisions were given.

    With no revision to tell what is new, its evidence is searched for.
    """
    with_comparisons = any(each.news for each in revisions)
    run, by_text = job.run, {each.doubt.text: each for each in cases}
    hash, text = digest(run.files.peek(name)), await texts.of_file(run, name)
    earlier = history.reports(run.files, name)
    exact = {own[0].text: own for each in earlier for own in checking.by_sentence(each.claims)}
    uncited = Uncited(earlier)

    def known(statement: Statement) -> list[ev.Claim]:
        return exact.get(statement.sentence.text) or uncited.claims_on(statement.sentence)

    text = _with_all_known(job, text, known)

    def is_due(statement: Statement) -> bool:
        words, claims = statement.sentence.text, known(statement)
        if case := by_text.get(words):
            return not case.failure
        is_new = words not in text.unchanged or (statement.cites and not claims)
        return is_new or (with_comparisons and any(each.is_comparison for each in claims))

    due = [each for each in text.statements if is_due(each) and run.refresh and run.refresh.needs_model]
    successors = {id: new for case in cases for id, new in case.successors.items()}
    asked = [_on_successors(each, by_text.get(each.sentence.text), successors) for each in due]
    ids = [*(c.source for each in text.statements for c in known(each) if c.is_comparison)]
    ids += [id for each in revisions for id in each.shown]
    compared = [
        source for id in dict.fromkeys(ids) if (source := run.state.sources.get(id or "")) and not source.withdrawn
    ]
    (found,) = await check.check(job, [replace(text, statements=asked)], compared=compared if revisions else None)
    has_citations = editable.is_word(name) or bool(text.draft and sentences.ids_in(text.draft.text))
    judged = {
        id(statement): _as_written(job, statement, finding, has_citations=has_citations)
        for statement, finding in zip(due, found, strict=True)
    }
    findings = [
        judged.get(id(each)) or _kept(job, each, known(each), by_text.get(each.sentence.text))
        for each in text.statements
    ]
    if with_comparisons and (await job.model()).profile.is_small:
        unweighed = {id(each.statement): _unweighed(each) for each in findings if _may_be_upset(each)}
        findings, judged = [unweighed.get(id(each.statement), each) for each in findings], judged | unweighed
    numbered = [
        replace(each, claims=[structs.replace(c, id=at) for c in each.claims]) for at, each in enumerate(findings, 1)
    ]
    is_new = [id(each) in judged or each.sentence.text in by_text for each in text.statements]
    await reports.mark_ahead(run, text, numbered)
    return Recheck(text, hash, numbered, [each for each, new in zip(numbered, is_new, strict=True) if new])


def _may_be_upset(finding: Finding) -> bool:
    """Whether a sentence that has passed draws on several documents, so that a new one may bear on it."""
    documents = {checking.PLACE.sub("", each.location) for each in finding.claims}
    draws_together = len(documents) > 1 or any(each.is_comparison for each in finding.claims)
    return draws_together and all(each.verdict == "supported" for each in finding.claims)


def _unweighed(finding: Finding) -> Finding:
    reason = "a small model cannot tell whether a new source upsets it"
    return replace(finding, claims=[structs.replace(c, verdict="unchecked", reason=reason) for c in finding.claims])


def save(job: Job, result: Recheck) -> list[ev.Claim]:
    """Save the file with its citations, marks and references, journal its report, and return its claims."""
    draft, findings = result.text.draft, result.findings
    marked, claims = draft.marked(findings) if draft else (None, [claim for each in findings for claim in each.claims])
    reports.save(job.run, result.text, marked, claims)
    return claims


def _with_all_known(job: Job, text: Text, known: Callable[[Statement], list[ev.Claim]]) -> Text:
    """The text, also with the statements that have been judged before and have since lost their citations."""
    if not text.draft:
        return text
    own = {each.sentence.start: each for each in text.statements if each.sentence.end}
    in_prose = word_texts.statements_in if editable.is_word(text.name or "") else statements.in_prose
    every = in_prose(text.draft.text, given.citable(job.run))
    lost = [each for each in every if each.sentence.start not in own and each.sentence.end and known(each)]
    return replace(text, statements=sorted([*text.statements, *lost], key=lambda each: each.sentence.start))


def _on_successors(statement: Statement, case: Case | None, others: dict[str, list[ev.Source]]) -> Statement:
    """A statement as if it cited what now stands for its sources."""
    successors = others | (case.successors if case else {})
    rested_on = [each.source for each in case.doubt.claims if each.source] if case else []
    ids = statement.cited or rested_on
    now = [new for id in ids for new in ([each.id for each in successors[id]] if id in successors else [id])]
    return replace(statement, cited=tuple(dict.fromkeys(now or ids)))


def _as_written(job: Job, statement: Statement, finding: Finding, *, has_citations: bool) -> Finding:
    """A finding on the sentence as it stands. Its citation changes only if that is out of date, or it is new."""
    known = job.state.sources
    rests_on = {each.source for each in finding.claims} if finding.claims else set(finding.statement.cited)
    ids = sorted((id for id in rests_on if id in known and not known[id].withdrawn), key=lambda id: int(id[1:]))
    has_failed = any(each.verdict not in ("supported", "unchecked") for each in finding.claims)
    is_outdated = any(id not in finding.statement.cited or known[id].withdrawn for id in statement.cited)
    is_uncited = has_citations and not finding.statement.cited and bool(finding.citation)
    return Finding(statement, finding.claims, tuple(ids) if not has_failed and (is_outdated or is_uncited) else ())


def _kept(job: Job, statement: Statement, claims: list[ev.Claim], case: Case | None) -> Finding:
    """A sentence's claims as they were, but for where their passages now are."""
    if case and case.failure:
        reason = f"its result could not be worked out again: {case.failure}"
        return Finding(statement, [structs.replace(each, verdict="unchecked", reason=reason) for each in claims])
    known = job.state.sources
    places = [known[each.source].location if each.source in known else each.location for each in claims]
    return Finding(statement, [structs.replace(each, location=at) for each, at in zip(claims, places, strict=True)])

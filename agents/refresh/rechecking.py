"""Judging what a refresh has put in doubt or reworded. Every other sentence keeps its verdict and its citations."""

from dataclasses import dataclass, replace

from msgspec import structs

from teamroom.agents.claims import check, given, reports, texts, word_texts
from teamroom.agents.claims.texts import Text
from teamroom.agents.refresh import approaches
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
    has_unweighed_news: bool
    """Whether there are new sources, and the model cannot weigh the document against them."""

    @property
    def was_cut_short(self) -> bool:
        """Whether a limit or a failure kept the judge from any statement."""
        return any(claim.is_unjudged for each in self.judged for claim in each.claims)


class _Known:
    """What is known of a file's statements before they are judged: their earlier claims, and why any is in doubt."""

    def __init__(self, job: Job, name: str, cases: list[Case]) -> None:
        earlier = history.reports(job.run.files, name)
        self._exact = {own[0].text: own for each in earlier for own in checking.by_sentence(each.claims)}
        self._uncited = Uncited(earlier)
        self._cases = {each.doubt.text: each for each in cases}
        self.successors = {id: new for case in cases for id, new in case.successors.items()}

    def claims(self, statement: Statement) -> list[ev.Claim]:
        return self._exact.get(statement.sentence.text) or self._uncited.claims_on(statement.sentence)

    def case(self, statement: Statement) -> Case | None:
        return self._cases.get(statement.sentence.text)


async def recheck(job: Job, name: str, cases: list[Case], revisions: list[ev.Revised]) -> Recheck:
    """Judge the statements of a file that are due, and give each of the others the claims that it had."""
    run, has_news = job.run, any(each.news for each in revisions)
    hash, text = digest(run.files.peek(name)), await texts.of_file(run, name)
    known = _Known(job, name, cases)
    text = _with_all_known(job, text, known)
    may_judge = run.refresh is not None and run.refresh.needs_model
    due = [each for each in text.statements if may_judge and _is_due(each, text, known, has_news=has_news)]
    fresh = await _judged(job, text, due, known, revisions)
    findings = [fresh.get(id(each)) or _kept(job, each, known) for each in text.statements]
    has_unweighed_news = has_news and not (await approaches.of(job)).weighs_news
    if has_unweighed_news:
        fresh |= {id(each.statement): _unweighed(each) for each in findings if _may_be_upset(each)}
    findings = [_numbered(fresh.get(id(each.statement), each), at) for at, each in enumerate(findings, 1)]
    await reports.mark_ahead(run, text, findings)
    new = [each for each in findings if id(each.statement) in fresh or known.case(each.statement)]
    return Recheck(text, hash, findings, new, has_unweighed_news)


def _is_due(statement: Statement, text: Text, known: _Known, *, has_news: bool) -> bool:
    """Whether a statement is in doubt, is new, or is a comparison that a new source may upset."""
    if case := known.case(statement):
        return not case.failure
    claims = known.claims(statement)
    is_new = statement.sentence.text not in text.unchanged or (statement.cites and not claims)
    return is_new or (has_news and any(each.is_comparison for each in claims))


async def _judged(
    job: Job, text: Text, due: list[Statement], known: _Known, revisions: list[ev.Revised]
) -> dict[int, Finding]:
    """A finding for each statement that is due, by its identity, as two may read the same."""
    asked = [_on_successors(each, known) for each in due]
    compared = _compared(job, text, known, revisions)
    (found,) = await check.check(job, [replace(text, statements=asked)], compared=compared)
    has_citations = editable.is_word(text.name or "") or bool(text.draft and sentences.ids_in(text.draft.text))
    return {
        id(statement): _as_written(job, statement, finding, has_citations=has_citations)
        for statement, finding in zip(due, found, strict=True)
    }


def _compared(job: Job, text: Text, known: _Known, revisions: list[ev.Revised]) -> list[ev.Source] | None:
    """The evidence for comparisons: what they rested on before, and all that the revisions were given.

    With no revision to tell what is new it is None, and has to be searched for.
    """
    if not revisions:
        return None
    ids = [claim.source for each in text.statements for claim in known.claims(each) if claim.is_comparison]
    ids += [id for each in revisions for id in each.shown]
    sources = (job.state.sources.get(id or "") for id in dict.fromkeys(ids))
    return [each for each in sources if each and not each.withdrawn]


def _numbered(finding: Finding, number: int) -> Finding:
    return replace(finding, claims=[structs.replace(each, id=number) for each in finding.claims])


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


def _with_all_known(job: Job, text: Text, known: _Known) -> Text:
    """The text, also with the statements that have been judged before and have since lost their citations."""
    if not text.draft:
        return text
    own = {each.sentence.start: each for each in text.statements if each.sentence.end}
    in_prose = word_texts.statements_in if editable.is_word(text.name or "") else statements.in_prose
    every = in_prose(text.draft.text, given.citable(job.run))
    lost = [each for each in every if each.sentence.start not in own and each.sentence.end and known.claims(each)]
    return replace(text, statements=sorted([*text.statements, *lost], key=lambda each: each.sentence.start))


def _on_successors(statement: Statement, known: _Known) -> Statement:
    """A statement as if it cited what now stands for its sources."""
    case = known.case(statement)
    successors = known.successors | (case.successors if case else {})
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


def _kept(job: Job, statement: Statement, known: _Known) -> Finding:
    """A sentence's claims as they were, but for where their passages now are."""
    claims = [structs.replace(each, is_unjudged=False) for each in known.claims(statement)]  # no judge is due
    if (case := known.case(statement)) and case.failure:
        reason = f"its result could not be worked out again: {case.failure}"
        return Finding(statement, [structs.replace(each, verdict="unchecked", reason=reason) for each in claims])
    sources = job.state.sources
    places = [sources[each.source].location if each.source in sources else each.location for each in claims]
    return Finding(statement, [structs.replace(each, location=at) for each, at in zip(claims, places, strict=True)])

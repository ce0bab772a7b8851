"""Checking the statements of a run's texts: find the evidence for each, have it judged, and make claims of it."""

from dataclasses import dataclass, replace
from functools import partial

from msgspec import structs

from teamroom.agents.claims import findings, reports, texts
from teamroom.agents.claims.evidence import Finder
from teamroom.agents.claims.judge import judge
from teamroom.agents.claims.texts import Text
from teamroom.agents.run import editions, tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.tools import passages
from teamroom.workspace.citations import checking, verifying
from teamroom.workspace.citations.checking import Question
from teamroom.workspace.citations.marking import Finding
from teamroom.workspace.journal.events import Judged, Source
from teamroom.workspace.sources import evidence

FEW = 30
"""The evidence for so many statements is found too quickly to need a progress bar."""


async def with_citations(job: Job, speech: str) -> str:
    """A speech with a citation after each sentence that the sources bear out."""
    (found,) = await check(job, [text := texts.of_answer(job.run, speech)])
    return text.draft.cited(found) if text.draft else speech


async def check(
    job: Job, own: list[Text], *, by_code: bool = False, compared: list[Source] | None = None
) -> list[list[Finding]]:
    """The findings on each text's statements. With `by_code`, only what needs no judge is checked.

    `compared` is the evidence for comparisons, where that is known and need not be searched for.
    """
    run = job.run
    cases = [[_Case(text, findings.by_code(run, each)) for each in text.statements] for text in own]
    if not any(cases):
        return [[] for _ in own]
    if not by_code:
        await run.sources.refresh()
        await editions.withdraw_outdated(run)
        due = [case for some in cases for case in some if _needs_a_judge(job, case.finding)]
        await _add_verdicts(job, Finder(run, compared), due)
    dismissed = evidence.dismissed(run.services.journal)

    def finished(id: int, finding: Finding) -> Finding:
        claims = [checking.with_dismissal(structs.replace(claim, id=id), dismissed) for claim in finding.claims]
        return replace(finding, claims=claims)

    return [[finished(id, case.finding) for id, case in enumerate(some, 1)] for some in cases]


@dataclass
class _Case:
    """A statement on its way through a check."""

    text: Text
    finding: Finding


async def _add_verdicts(job: Job, finder: Finder, cases: list[_Case]) -> None:
    """Judge each statement, and each comparison again if there is more evidence for it than the judge saw."""
    run = job.run
    cases = sorted(cases, key=lambda case: case.finding.statement.sentence.is_heading)
    first = await _questions(job, finder, cases)
    await judge(job, first)
    asked = []
    for case, question in zip(cases, first, strict=True):
        judged = _verdict(job, question)
        wider = await finder.widened(question, judged, case.text) if judged.shown else question
        asked.append((wider, None if judged.shown and not verifying.has_seen_all(judged, wider) else judged))
    await judge(job, [question for question, kept in asked if kept is None])
    store = partial(_stored, job)
    for case, (question, kept) in zip(cases, asked, strict=True):
        judged = kept or verifying.on_own_passages(question, _verdict(job, question))
        found = findings.by_judge(run, case.finding.statement, question, judged, store, case.text)
        faults = case.finding.claims
        case.finding = Finding(found.statement, [*faults, *found.claims]) if faults else found
        if reports.flagged(found.claims) and any(each.origin and "://" not in each.origin for each in question.sources):
            run.sources.expose("the judge")  # its reason goes to agents, and may tell what the person's files say


async def _questions(job: Job, finder: Finder, cases: list[_Case]) -> list[Question]:
    found = list[Question]()
    try:
        for case in cases:
            if len(cases) > FEW:
                job.run.show_progress("Finding the evidence", len(found) / len(cases))
            found.append(await finder.question(case.finding.statement, case.text))
    finally:
        job.run.show_progress("", None)
    return found


def _stored(job: Job, source: Source) -> Source:
    """Journal a passage that a claim rests on. One that has an id is kept whole, whatever the judge was shown of it."""
    return passages.store(tool_calls.context_of(job), job.state.sources.get(source.id, source))


def _needs_a_judge(job: Job, finding: Finding) -> bool:
    statement = finding.statement
    is_rejected = any(findings.is_rejected(job.run, id) for id in statement.cited)
    return statement.says_something and not is_rejected and bool(statement.cited or not statement.unknown)


def _verdict(job: Job, question: Question) -> Judged:
    unjudged = Judged(key=question.key, verdict="unchecked", reason="it has not been judged", failure="unasked")
    return job.state.verdicts.get(question.key, unjudged)

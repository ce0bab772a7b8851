"""Having a model judge claims, and sending those that fail back to their writer.

The judge sees the claims and their passages, and no part of the writer's conversation.
"""

from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

import msgspec

from teamroom.agents.claims import findings, reports, texts
from teamroom.agents.claims.evidence import Finder
from teamroom.agents.claims.texts import Text
from teamroom.agents.graphs import strategies
from teamroom.agents.graphs.checks import deliverables
from teamroom.agents.models.client import Model
from teamroom.agents.models.local import entailment
from teamroom.agents.models.messages import ModelError, Reply, Request
from teamroom.agents.run import editions, structured
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import complete, ready_model
from teamroom.agents.tools import passages
from teamroom.workspace.citations import checking, verifying
from teamroom.workspace.citations.checking import Question
from teamroom.workspace.citations.marking import Finding
from teamroom.workspace.citations.statements import Statement
from teamroom.workspace.journal.events import Judged, Setback, Source, encode
from teamroom.workspace.settings import home
from teamroom.workspace.settings.cache import Cache
from teamroom.workspace.sources import evidence
from teamroom.workspace.text.wording import one_line, plural

LISTED = 12
FEW = 30
"""The evidence for so many statements is found too quickly to need a progress bar."""
VERSION = 4
"""Raise it when the judge is asked differently, so that cached verdicts are not reused."""


async def hold_up(job: Job, answer: str, returns: int) -> bool:
    """Send back the failing claims in the job's answer and files, or a section's wrong length.

    True means that the job may not end yet: they were sent back, or a steer came while they were judged.
    Sending back happens at most `returns` times, and claims that still fail are marked as the run ends.
    A section, or a finding that another step will use, is judged only as part of what is made from it.
    """
    strategy, steers = strategies.of(await job.model()), set(job.state.steers)
    written = [name for name, change in job.log.evidence.files.items() if change.step == job.step]
    own = [*[await texts.of_file(job.run, name) for name in written], answer_of(job, answer)]
    found = await check(job, own, by_code=job.section is not None or job.deliverable == "finding")
    if set(job.state.steers) != steers:
        return True
    if job.retries.returns >= returns:
        return False
    lines = [
        f"- In {text.name or 'your answer'}: {reports.line(claim)}"
        for text, some in zip(own, found, strict=True)
        for claim in reports.flagged(claim for finding in some for claim in finding.claims)
        if claim.why == checking.REJECTED or (_is_new(job, text, claim.text) and strategy.is_to_mend(job, claim))
    ]
    faults = lines[:LISTED]
    if job.section and job.section.length:
        faults += filter(None, [job.section.length.fault(answer, "The section")])
    if faults:
        advice = ["Mend each of these from the sources, or remove it. Cite a source as [S1]."] if lines else []
        job.emit(Setback(text="\n".join([*advice, *faults]), of_claims=True, why="\n".join(faults).removeprefix("- ")))
    return bool(faults)


async def with_citations(job: Job, speech: str) -> str:
    """A speech with a citation after each sentence that the sources bear out."""
    (found,) = await check(job, [text := texts.of_answer(job.run, speech)])
    return text.draft.cited(found) if text.draft else speech


def _is_new(job: Job, text: Text, sentence: str) -> bool:
    """Whether a sentence is this run's to mend: it wrote it, or the source that it cites has changed."""
    cited = (id for each in text.statements if each.sentence.text == sentence for id in each.cited)
    return sentence not in text.unchanged or any(job.state.sources[id].withdrawn for id in cited)


def answer_of(job: Job, answer: str) -> Text:
    """The statements of a job's answer, less the lines that code wrote.

    Of one that only a colleague reads, just those that cite something are checked.
    """
    is_for_the_person = job.step is None or (job.deliverable == "reply" and not job.seat and _is_whole_plan(job))
    made = job.state.logs[None].evidence
    text = texts.of_answer(job.run, answer, asked=not (made.files or made.charts), only_cited=not is_for_the_person)
    by_code = [line for log in job.state.logs.values() for line in deliverables.summary_lines(log.evidence)]
    text.statements = [each for each in text.statements if not any(_is_of(each, line, answer) for line in by_code)]
    return text


def _is_whole_plan(job: Job) -> bool:
    return [step.id for step in job.state.logs[None].plan.steps] == [job.step]


def _is_of(statement: Statement, line: str, answer: str) -> bool:
    return statement.sentence.text in line and line in answer


async def check(job: Job, own: list[Text], *, by_code: bool = False) -> list[list[Finding]]:
    """The findings on each text's statements. With `by_code`, only what needs no judge is checked."""
    run = job.run
    cases = [[_Case(text, findings.by_code(run, each)) for each in text.statements] for text in own]
    if not any(cases):
        return [[] for _ in own]
    if not by_code:
        await run.sources.refresh()
        await editions.withdraw_outdated(run)
        await _add_verdicts(job, [case for some in cases for case in some if _needs_a_judge(case.finding)])
    dismissed = evidence.dismissed(run.services.journal)

    def with_dismissals(finding: Finding) -> Finding:
        return replace(finding, claims=[checking.with_dismissal(claim, dismissed) for claim in finding.claims])

    return [[with_dismissals(case.finding) for case in some] for some in cases]


@dataclass
class _Case:
    """A statement on its way through a check."""

    text: Text
    finding: Finding


async def _add_verdicts(job: Job, cases: list[_Case]) -> None:
    """Judge each statement, and each comparison again if there is more evidence for it than the judge saw."""
    run, finder = job.run, Finder(job.run)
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
        found, faults = findings.by_judge(run, case.finding.statement, question, judged, store), case.finding.claims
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
    return passages.store(job.tool_context(), job.state.sources.get(source.id, source))


def _needs_a_judge(finding: Finding) -> bool:
    statement = finding.statement
    is_rejected = any(claim.why == checking.REJECTED for claim in finding.claims)
    return statement.says_something and not is_rejected and bool(statement.cited or not statement.unknown)


def _verdict(job: Job, question: Question) -> Judged:
    unjudged = Judged(key=question.key, verdict="unchecked", reason="it has not been judged")
    return job.state.verdicts.get(question.key, unjudged)


async def judge(job: Job, questions: list[Question]) -> None:
    """Journal a verdict on each question that has none, as far as limits allow."""
    by_key = {each.key: each for each in questions if each.key not in job.state.verdicts}
    if not by_key:
        return
    lead = job.roster.members[job.roster.start]
    spec = job.member.checker_model or lead.checker_model or lead.model
    checker = replace(job, member=msgspec.structs.replace(job.member, model=spec), acts_for=job)
    with closing(Cache(home.cache_dir() / "verdicts.db")) as cache:
        while left := [each for key, each in by_key.items() if key not in job.state.verdicts]:
            model = await checker.model()
            entailer = await strategies.of(model).entailer(checker, model)
            if _recall(checker, _name(model, entailer), left, cache):
                continue
            if job.run.limit_reached():
                job.warn(f"The run's limits leave no room to judge {plural(len(left), 'claim')}.")
                break
            await _ask(checker, model, entailer, left, cache)


def _recall(job: Job, judge_name: str, questions: list[Question], cache: Cache) -> bool:
    """Journal the verdicts that this judge has given before, in any workspace, and say whether there were any."""
    kept = list(filter(None, cache.get(f"{judge_name} {each.key}" for each in questions)))
    with job.transaction():
        for each in kept:
            job.emit(msgspec.json.decode(each, type=Judged))
    return bool(kept)


class _CutShort(Exception):
    """A call was interrupted, or could not be made, so the claim is to be taken up again."""


async def _ask(
    job: Job, model: Model, entailer: entailment.Entailer | None, left: list[Question], cache: Cache
) -> None:
    async def ask(request: Request) -> structured.Fields:
        replies = list[Reply]()
        if not job.run.limit_reached() and await ready_model(job) is model:
            await complete(job, model, request, replies.append, f"checking {plural(len(left), 'claim')}")
        if not replies:
            raise _CutShort
        return structured.fields(replies[0], request)

    if entailer:  # it may decide with no call, and a call is what heeds a pause and shows the work
        if await ready_model(job) is not model:
            return
        job.run.show_progress(f"Checking {plural(len(left), 'claim')}", None)
    try:
        found = await strategies.of(model).judge(left, model, ask, entailer)
    except _CutShort:
        return
    except ModelError as error:
        if job.fall_back(error, model.endpoint.spec):
            return
        job.warn(f"{plural(len(left), 'claim')} could not be judged: {one_line(str(error))}")
        found = [Judged(key=each.key, verdict="unchecked", reason="the judge could not be asked") for each in left]
    finally:
        if entailer:
            job.run.show_progress("", None)
    with job.transaction():
        found = [job.emit(each) for each in found]
    judge_name = _name(model, entailer)
    cache.put((f"{judge_name} {each.key}", encode(each)) for each in found if each.verdict != "unchecked")


def _name(model: Model, entailer: entailment.Entailer | None) -> str:
    """What tells one judge's cached verdicts from another's."""
    endpoint = model.endpoint
    server = "" if endpoint.spec.startswith("local:") else endpoint.url  # the built-in model's port changes
    return f"{VERSION} {endpoint.spec} {server} {model.profile.tool_mode} {entailment.REPO if entailer else ''}"

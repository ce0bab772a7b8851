"""Having a model judge claims, and sending those that fail back to their writer.

The judge sees the claims and their passages, and no part of the writer's conversation.
"""

from contextlib import closing
from dataclasses import replace

import msgspec

from teamroom.agents.graphs import strategies
from teamroom.agents.graphs.checks import citing
from teamroom.agents.models.client import Model
from teamroom.agents.models.local import entailment
from teamroom.agents.models.messages import ModelError, Reply, Request
from teamroom.agents.run import structured
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import complete, ready_model
from teamroom.workspace.citations import checking, marking
from teamroom.workspace.citations.checking import Grounds, Question
from teamroom.workspace.journal.events import Claim, Judged, Setback, encode
from teamroom.workspace.settings import home
from teamroom.workspace.settings.cache import Cache
from teamroom.workspace.text.wording import one_line, plural

LISTED = 12
VERSION = 2
"""Raise it when the judge is asked differently, so that cached verdicts are not reused."""


async def hold_up(job: Job, answer: str, returns: int) -> bool:
    """Send back the failing claims in the job's answer and files, or a section's wrong length.

    True means that the job may not end yet: they were sent back, or were only now judged, and a steer may have come.
    Sending back happens at most `returns` times, and claims that still fail are marked as the run ends.
    A section, or a finding that another step will use, is judged only as part of what is made from it.
    """
    strategy = strategies.of(await job.model())
    found = _of_job(job, answer, grounds := citing.grounds(job.run))
    if job.section is None and (job.step is None or job.deliverable != "finding") and await judge(job, grounds):
        return True
    if job.retries.returns >= returns:
        return False
    lines = [
        f"- In {where}: {citing.line(claim)}"
        for where, some in found.items()
        for claim in citing.flagged(some)
        if claim.why == checking.REJECTED or strategy.is_to_mend(job, claim)
    ]
    faults = lines[:LISTED]
    if job.section and job.section.length:
        faults += filter(None, [job.section.length.fault(answer, "The section")])
    if faults:
        advice = ["Mend each of these from the sources, or remove it. Cite a source as [S1]."] * bool(lines)
        job.emit(Setback(text="\n".join([*advice, *faults]), of_claims=True, why="\n".join(faults).removeprefix("- ")))
    return bool(faults)


def _of_job(job: Job, answer: str, grounds: Grounds) -> dict[str, list[Claim]]:
    """The claims in the job's answer and in each file that it wrote, less those that a revision left as they were."""
    run = job.run
    researched = citing.is_researched(run) and job.deliverable != "outline"
    answer = citing.answer_to_check(run, answer)
    found = {"your answer": marking.marked(answer, grounds, researched=researched and job.section is not None)[1]}
    for name in (name for name, change in job.log.evidence.files.items() if change.step == job.step):
        if (text := citing.prose_of(run, name)) is not None:
            spared = citing.before_the_run(run, name)
            own = marking.marked(text, grounds, researched=researched, spared=spared)[1]
            found[name] = [each for each in own if each.text not in spared or each.why == checking.REJECTED]
    return found


async def judge(job: Job, grounds: Grounds) -> bool:
    """Journal a verdict on each question that checking has gathered, as far as limits allow. False if on none."""
    if not grounds.questions:
        return False
    lead = job.roster.members[job.roster.start]
    spec = job.member.checker_model or lead.checker_model or lead.model
    checker = replace(job, member=msgspec.structs.replace(job.member, model=spec), acts_for=job)
    with closing(Cache(home.cache_dir() / "verdicts.db")) as cache:
        while left := [each for key, each in grounds.questions.items() if key not in job.state.verdicts]:
            model = await checker.model()
            entailer = await strategies.of(model).entailer(checker, model)
            if _recall(checker, _name(model, entailer), left, cache):
                continue
            if job.run.limit_reached():
                job.warn(f"The run's limits leave no room to judge {plural(len(left), 'claim')}.")
                break
            await _ask(checker, model, entailer, left, cache)
    return bool(grounds.questions.keys() & job.state.verdicts.keys())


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

"""Getting a verdict on each claim, from the cache or a model. The judge sees no part of the writer's conversation."""

from contextlib import closing
from dataclasses import replace

import msgspec

from teamroom.agents.claims import batch_judge, referencing, small_judge
from teamroom.agents.models.client import Model
from teamroom.agents.models.local import entailment
from teamroom.agents.models.messages import CapReached, ModelError, Reply, Request
from teamroom.agents.run import fallback, structured
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import complete, ready_model, recover
from teamroom.workspace.citations.checking import Question
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Judged, encode
from teamroom.workspace.settings import home
from teamroom.workspace.settings.cache import Cache
from teamroom.workspace.text.wording import one_line, plural

VERSION = 4
"""Raise it when the judge is asked differently, so that cached verdicts are not reused."""


async def judge(job: Job, questions: list[Question], *, with_references: bool = True) -> None:
    """Journal a verdict on each question that has none, as far as limits allow, and its documents' references."""
    by_key = {each.key: each for each in questions if each.key not in job.state.verdicts}
    if not by_key:
        return
    checker, in_batches = as_checker(job), batch_judge.Judge()
    with closing(Cache(home.cache_dir() / "verdicts.db")) as cache:
        reading = referencing.Reading(job.run, cache)
        while left := [each for key, each in by_key.items() if key not in job.state.verdicts]:
            model = await checker.model()
            entailer = await _entailer(job, model) if model.profile.is_small else None
            if with_references and not (model.profile.is_small or job.run.checks):  # a check writes no references
                await reading.choose(left, model.window, _name(model, entailer))
            if _recall(checker, _name(model, entailer), left, cache):
                continue
            if job.run.limit_reached():
                job.warn(f"The run's limits leave no room to judge {plural(len(left), 'claim')}.")
                break
            await _ask(checker, model, entailer, in_batches, reading, left, cache)


def as_checker(job: Job) -> Job:
    """The job with the model that judges its claims."""
    lead = job.run.roster.members[job.run.roster.start]
    spec = job.member.checker_model or lead.checker_model or lead.model
    return replace(job, member=msgspec.structs.replace(job.member, model=spec))


async def _entailer(job: Job, model: Model) -> entailment.Entailer | None:
    try:
        return await job.run.models.entailer(model, job.run.show_progress)
    except Problem as problem:
        job.warn(f"The chat model judges claims alone, and less well. {problem}")
        return None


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
    job: Job,
    model: Model,
    entailer: entailment.Entailer | None,
    in_batches: batch_judge.Judge,
    reading: referencing.Reading,
    left: list[Question],
    cache: Cache,
) -> None:
    async def ask(request: Request) -> structured.Fields:
        replies, window = list[Reply](), model.window
        if not job.run.limit_reached() and await ready_model(job) is model:
            await complete(job, model, request, replies.append, f"checking {plural(len(left), 'claim')}")
        if not replies or model.window < window:  # in a window that has shrunk, passages may have been cut out
            raise _CutShort
        if replies[0].cut_off and not model.profile.is_small:
            if reading.give_up():
                raise _CutShort
            raise batch_judge.CutOff
        return structured.fields(replies[0], request)

    async def ask_with_references(request: Request) -> structured.Fields:
        reading.take(fields := await ask(reading.added_to(request)))
        return fields

    if entailer:  # it may decide with no call, and a call is what heeds a pause and shows the work
        if await ready_model(job) is not model:
            return
        job.run.show_progress(f"Checking {plural(len(left), 'claim')}", None)
    try:
        if model.profile.is_small:
            found = [await small_judge.judge(left[0], ask, entailer)]
        else:
            found = await in_batches(left, model.window, ask_with_references)
    except _CutShort:
        return
    except ModelError as error:
        if fallback.switch(job.run, job.member, error, model.endpoint.spec):
            return
        if isinstance(error, CapReached):  # the claims are judged when the run is resumed
            await recover(job, model, error)
        job.warn(f"{plural(len(left), 'claim')} could not be judged: {one_line(str(error))}")
        reason = "the judge could not be asked"
        found = [Judged(key=each.key, verdict="unchecked", reason=reason, failure="unasked") for each in left]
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
    return f"{VERSION} {endpoint.spec} {server} {model.profile.is_small} {entailment.REPO if entailer else ''}"

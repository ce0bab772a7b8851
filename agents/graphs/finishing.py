"""What becomes of an answer: the job is done, the job has failed, or the answer goes back to the model."""

from collections.abc import Collection, Sequence

from teamroom.agents import deliverables, prompts
from teamroom.agents.assignments import corrections, feedback, peer_review, review
from teamroom.agents.run.job import Job
from teamroom.agents.small.strategy import strategy_for
from teamroom.workspace.journal.events import EVERYONE, RetryPrompt, RetryReason, Spoke

MOST_MISSES = 5
"""How often, between steers, an answer goes back for what is missing. It ends a cycle whose every save looks new."""


async def finish(
    job: Job,
    reply: str,
    *,
    failures: Sequence[str] = (),
    may_retry: Collection[RetryReason] = ("missing", "flaws", "review"),
    advice: str = "",
    post: bool = True,
) -> None:
    """End the job with this reply as its answer, or send it back for one of the reasons in `may_retry`.

    It does neither if a steer or a message may have come while it waited. The caller then looks again, and calls again.

    `failures` is what the caller knows to have gone wrong, and `advice` tells the model how to deliver what is missing.
    `post=False` is for an answer that has been posted already. It is still posted if a check here finds a fault.
    """
    if job.state.contract_is_due:
        await job.current_contract()
        return None
    if job.step is None and job.state.mail.is_busy_elsewhere():  # a colleague who is replying may yet ask the person
        return await job.sleep()
    answer = job.assignment.cleaned(job, reply)

    if failures:
        return job.end(False, _with_notes(answer, " ".join(failures)), post=post)

    if missing := " ".join(deliverables.missing(job, answer)):
        if hopeless := " ".join(kind.out_of_reach(job) for kind in deliverables.of(job)).strip():
            return job.end(False, _with_notes(answer, hopeless))
        refusal = "" if job.assignment.is_turn else feedback.refusal(job)  # a speaker owes only words
        if refusal or "missing" not in may_retry or _has_missed_too_often(job):
            return job.end(False, _with_notes(answer, f"{refusal} {missing}"))
        text = prompts.render("retry.missing", missing=missing, advice=advice)
        return _send_back(job, RetryPrompt(text=text, reason="missing", why=missing))

    if "flaws" in may_retry:
        before = _steers_and_messages(job)
        strategy = strategy_for(await job.model())
        prompt = await corrections.retry_prompt(job, answer, job.assignment.flaws(job, reply), strategy)
        if _steers_and_messages(job) != before:
            return None
        if prompt:
            return _send_back(job, prompt)

    if review.is_due(job, answer):
        return await review.run(job, answer, strategy_for(await job.model()))
    if "review" in may_retry and (prompt := review.retry_prompt(job, strategy_for(await job.model()))):
        return _send_back(job, prompt)

    if peer_review.is_due(job, answer):
        return await peer_review.run(job, answer, strategy_for(await job.model()))
    if "review" in may_retry and (prompt := peer_review.retry_prompt(job)):
        return _send_back(job, prompt)

    answer = answer or deliverables.summary(job.log.work)
    if unmet := [*review.shortfalls(job), *peer_review.objections(job)]:
        return job.end(False, _with_notes(answer, "\n".join(unmet)))
    return job.end(True, await job.assignment.accepted(job, answer), post=post)


async def finish_reply(job: Job) -> None:
    """End a job that only replies to a message. It owes nothing under the contract, and is never sent back."""
    if job.chat.reply and job.chat.reply.text.strip():
        job.end(True, await job.assignment.accepted(job, job.chat.reply.text))
    else:
        job.end(False, f"{job.name} gave no reply.")


async def give_up(job: Job) -> None:
    """End an agent's job that is out of tries.

    A step still succeeds if its file or chart was delivered, unless a steer that was meant for it came after that.
    """
    needs_words = job.step is None or deliverables.of(job)[0].is_the_answer
    if needs_words or deliverables.missing(job, None):
        return await finish(job, "", failures=[shortfall(job)])
    ignored = [each for each in job.inbox.steers() if job.log.work.files and each.id not in job.log.saved_for]
    notes = [f"It was not changed after you said “{each.text}”" for each in ignored]
    summary = deliverables.summary(job.log.work)
    if len(job.state.logs[None].plan.steps) > 1 and all(each.to == EVERYONE for each in ignored):
        return await finish(job, "\n".join([summary, *notes]), may_retry=())  # they may be meant for another step
    return await finish(job, summary, failures=notes, may_retry=())


def shortfall(job: Job) -> str:
    """What a job that is out of tries last answered, and why it is not done."""
    retries = job.retries
    missing = deliverables.missing(job, retries.rejected_answer if retries.rejections else None)
    reasons = list(missing)
    if retries.feedback and retries.cause:
        reasons.append(retries.cause)
    elif retries.feedback and not missing:  # these words were meant for the model
        reasons.append(f"{job.name} was last told: “{retries.feedback}”")
    return _with_notes(retries.rejected_answer, " ".join([*reasons, job.exhausted() or ""]))


def _has_missed_too_often(job: Job) -> bool:
    """Each file that is owed gives one more try, as a model may deliver them one at a time."""
    return job.retries.misses >= MOST_MISSES + len(job.assignment.owed(job).files)


def _steers_and_messages(job: Job) -> set[str]:
    return {*job.state.steers, *job.state.typed, *(each.id for each in job.inbox.unread())}


def _send_back(job: Job, prompt: RetryPrompt) -> None:
    with job.transaction():
        job.emit(prompt)
        if job.log.talk:  # it is the members who must hear it
            job.emit(Spoke(speaker=job.name, text=prompt.text, kind="reminder"))


def _with_notes(answer: str, notes: str) -> str:
    return "\n\n".join(filter(None, [answer, notes.strip()]))

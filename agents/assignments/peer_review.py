"""A supervisor's reviewer: a colleague who reads the team's result, and can send it back."""

from collections.abc import Callable

from teamroom.agents import deliverables, prompts
from teamroom.agents.assignments import forms, review
from teamroom.agents.deliverables import file
from teamroom.agents.models.messages import record
from teamroom.agents.run import structured
from teamroom.agents.run.job import Job
from teamroom.agents.run.strategy import Strategy
from teamroom.agents.teams.roster import Team
from teamroom.agents.tools import passages
from teamroom.workspace.journal import events as ev

MOST_REVIEWS = 3


def is_due(job: Job, answer: str) -> bool:
    """Whether the team has a reviewer who has not read the result as it now is."""
    is_reviewed = isinstance(job.member, Team) and job.member.kind == "supervisor" and job.member.reviewer
    reviews = job.retries.peer_reviews
    is_fan_out = job.assignment.graph() is not None  # it runs under the team's name, and is only a step
    if not is_reviewed or is_fan_out or len(reviews) >= MOST_REVIEWS:
        return False
    return not reviews or reviews[-1].digest != review.digest(job, answer)


async def run(job: Job, answer: str, strategy: Strategy) -> None:
    """Put the result to the reviewer, in the channel, and journal whether their reply accepts it.

    A new steer ends the wait. If the result then changes, the reply to this one is never read.
    """
    hashed = review.digest(job, answer)
    call = f"review{max(job.log.first_seq, job.chat.steered)}-{len(job.retries.peer_reviews)}-{hashed}"
    asked = job.state.mail.by_call.get(call) or job.emit(_request(job, answer, call))
    replies, known = job.state.mail.replies, set(job.state.steers)
    await job.wait_until(lambda: asked.id in replies or not known.issuperset(job.state.steers))
    if not (reply := replies.get(asked.id)):
        return

    def keep(accepts: bool) -> None:
        job.emit(ev.PeerReviewed(accepts=accepts, text=reply.text, digest=hashed))

    await read_verdict(job, strategy, reply.text, keep)


async def read_verdict(job: Job, strategy: Strategy, verdict: str, keep: Callable[[bool], None]) -> None:
    """Have the model say whether a reviewer's words accept. If it does not say, the label that they open with does."""
    labelled = verdict.lstrip("*").startswith("Accepted.")
    request = forms.request("verdict", f"The verdict: {verdict}", record(accepts={"type": "boolean"}))
    request = strategy.for_fields(request)
    await structured.ask(job, request, "reading the verdict", lambda said: keep(said.get("accepts", labelled) is True))


def retry_prompt(job: Job) -> ev.RetryPrompt | None:
    """What sends the result back for the reviewer's objection, once for each, while a further review can be had."""
    reviews = job.retries.peer_reviews
    is_new = reviews and not reviews[-1].accepts and reviews[-1].seq > job.retries.retried_at
    if not is_new or len(reviews) >= MOST_REVIEWS or job.exhausted():
        return None
    text = prompts.render("retry.peer_review", reviewer=job.team.reviewer, objection=passages.quoted(reviews[-1].text))
    return ev.RetryPrompt(text=text, reason="review", why=f"{job.team.reviewer} sent it back.")


def objections(job: Job) -> list[str]:
    """What the reviewer still holds against the result."""
    last = job.retries.peer_reviews[-1:]
    return [f"{job.team.reviewer} has not accepted it: {each.text}" for each in last if not each.accepts]


def _request(job: Job, answer: str, call: str) -> ev.Message:
    """The message to the reviewer. It goes to no inbox, so a fresh copy of them answers it, and is given the files."""
    text = prompts.render("peer_review", task=job.task, answer=answer or deliverables.summary(job.log.work))
    message = ev.Message(sender=job.name, to=str(job.team.reviewer), channel=job.name, text=text, wait=True, call=call)
    message.id, message.files = job.run.next_message_id(), tuple(file.written(job))
    return message

"""The review: the lead's model checks the result against those instructions that code cannot check."""

import hashlib

from teamroom.agents import deliverables, prompts
from teamroom.agents.assignments import feedback, forms
from teamroom.agents.deliverables import file
from teamroom.agents.models import window
from teamroom.agents.models.messages import record
from teamroom.agents.run import structured
from teamroom.agents.run.job import Job
from teamroom.agents.run.strategy import Strategy
from teamroom.agents.tools import passages
from teamroom.workspace.citations import lengths
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import one_line

MOST_FILES = 10
NOT_REVIEWED = "The result was not reviewed against your instructions."


def is_due(job: Job, answer: str) -> bool:
    """Whether the goal's result needs a review. It gets one, and a second if it has changed since."""
    reviews = job.retries.reviews
    if job.step or not job.contract.instructions:
        return False
    return not reviews or (len(reviews) < 2 and reviews[-1].digest != digest(job, answer))


async def run(job: Job, answer: str, strategy: Strategy) -> None:
    """Journal the instructions that the result breaks, or why it could not be reviewed. It is tried twice."""
    model, hashed, unreadable = await job.model(), digest(job, answer), list[structured.Fields]()

    def record_reply(fields: structured.Fields) -> None:
        if isinstance(listed := fields.get("unmet"), list):
            unmet = [one_line(str(each), 400) for each in listed if each]
            job.emit(ev.Reviewed(unmet=list(dict.fromkeys(unmet)), digest=hashed))
        else:
            unreadable.append(fields)

    schema = record(unmet={"type": "array", "items": {"type": "string"}})
    request = strategy.for_review(job, forms.request("review", _shown(job, answer, model.window // 2), schema))
    why = "The model's review could not be read, twice. Resume the run to try again."
    for tries, asked in enumerate([request, structured.once_more(request)], 1):
        if limit := job.run.limit_reached():
            why = f"There was no room for that call. {limit}"
            break
        await structured.ask(job, asked, "reviewing the result", record_reply)
        if len(unreadable) < tries:  # this reply was usable, or the person cut the call short
            return
    with job.transaction():
        job.emit(ev.Reviewed(unmet=[], digest=hashed, why_unread=why))
        job.emit(ev.Notice(level="warning", text=f"{NOT_REVIEWED} {why}"))


def retry_prompt(job: Job, strategy: Strategy) -> ev.RetryPrompt | None:
    """What sends the result back for its unmet instructions and open comments, if anything.

    A result goes back only once, and only if the job has tries left and the run is within its limits. A step goes
    back only for the comments in a Word file that it has edited.
    """
    if job.retries.revised_at or job.exhausted() or feedback.refusal(job):
        return None
    unmet, ignored = _latest(job).unmet, [] if job.step else feedback.unanswered(job)
    unreplied = feedback.unreplied(job, only_own=True) if strategy.chooses_replies else []
    if not (unmet or ignored or unreplied) or job.run.limit_reached():
        return None
    lines = []
    if unmet:
        lines += [prompts.render("retry.instructions"), *(f"- {each}" for each in unmet)]
    if ignored:
        lines += [*ignored, prompts.render("retry.comments")]
    if unreplied:
        lines += [*unreplied, prompts.render("retry.word_comments")]
    why = " ".join([*(f"Not met: {each}" for each in unmet), *ignored, *unreplied])
    return ev.RetryPrompt(text="\n".join(lines), reason="review", why=why)


def shortfalls(job: Job) -> list[str]:
    """A line for each instruction that the result does not keep, or one that says why it could not be reviewed."""
    if why := _latest(job).why_unread:
        return [f"{NOT_REVIEWED} {why}"]
    return [f"Not met: {each}" for each in _latest(job).unmet]


def _latest(job: Job) -> ev.Reviewed:
    """The review that counts. With none, or with no instructions left, that is one which found no fault."""
    reviews = job.retries.reviews
    return reviews[-1] if reviews and job.contract.instructions else ev.Reviewed(unmet=[], digest="")


def digest(job: Job, answer: str) -> str:
    """A hash of the result, and of the instructions that it is held to."""
    files = [change.hash for change in job.log.work.files.values()]
    return hashlib.sha256(ev.encode([job.contract.instructions, answer, files])).hexdigest()[:12]


def _shown(job: Job, answer: str, budget: int) -> str:
    """The request, result and instructions as the review sees them, with the number of words and lines in each text."""
    kept = [each.file_name for each in job.contract.files if each.file_name and job.run.folder.has(each.file_name)]
    names = list(dict.fromkeys([*file.written(job), *kept]))[:MOST_FILES]
    texts = {f"The file {name}": text for name in names if (text := file.text_of(job, name))}
    if answer:
        texts["The answer"] = answer
    parts = [f"The request: {window.clip(job.run.goal, budget // 4)}"]
    parts += [f"The person added: {steer.text}" for steer in job.state.steers.values()]
    for title, text in texts.items():
        counts = ", ".join(f"{lengths.count(text, unit):,} {unit}" for unit in ("words", "lines"))
        parts.append(f"{title} ({counts}):\n{passages.quoted(window.clip(text, budget // len(texts), keep_end=True))}")
    if job.log.work.charts:
        parts.append(deliverables.summary(job.log.work))
    return "\n\n".join([*parts, "\n- ".join(["The instructions:", *job.contract.instructions])])

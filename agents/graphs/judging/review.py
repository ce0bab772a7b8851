"""The review: the lead's model checks the result against those instructions that code cannot check."""

import hashlib

from teamroom.agents import prompts
from teamroom.agents.graphs import strategies
from teamroom.agents.graphs.checks import deliverables, feedback
from teamroom.agents.models import window
from teamroom.agents.models.messages import Request, Turn, record
from teamroom.agents.run import structured
from teamroom.agents.run.job import Job
from teamroom.workspace.citations import lengths
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import one_line

MOST_FILES = 10
NOT_REVIEWED = "The result was not reviewed against your instructions."


async def hand_in(job: Job, answer: str) -> None:
    """Take the next step with a result that has passed code's checks: review it, send it back, or finish the job."""
    if is_due(job, answer):
        await read(job, answer)
    elif setback := send_back(job):
        job.emit(setback)
    else:
        finish(job, answer or deliverables.summary(job))


def is_due(job: Job, answer: str) -> bool:
    """Whether the goal's result needs a review. It gets one, and a second if it has changed since."""
    reviews = job.retries.reviews
    if job.step or not job.contract.instructions:
        return False
    return not reviews or (len(reviews) < 2 and reviews[-1].digest != _digest(job, answer))


async def read(job: Job, answer: str) -> None:
    """Ask the model which instructions the result does not keep, twice if need be, and journal them or why not."""
    model, digest, unreadable = await job.model(), _digest(job, answer), list[structured.Fields]()

    def keep(fields: structured.Fields) -> None:
        if isinstance(listed := fields.get("unmet"), list):
            unmet = [one_line(str(each), 400) for each in listed if each]
            job.emit(ev.Reviewed(unmet=list(dict.fromkeys(unmet)), digest=digest))
        else:
            unreadable.append(fields)

    turns = [Turn("user", _shown(job, answer, model.window // 2), pinned=True)]
    schema = record(unmet={"type": "array", "items": {"type": "string"}})
    request = Request(prompts.render("review"), turns, schema=schema, schema_name="review")
    request = strategies.of(model).for_review(job, request)
    why = "The model's review could not be read, twice. Resume the run to try again."
    for tries, asked in enumerate([request, structured.once_more(request)], 1):
        if limit := job.run.limit_reached():
            why = f"There was no room for that call. {limit}"
            break
        await structured.ask(job, asked, "reviewing the result", keep)
        if len(unreadable) < tries:  # it was read, or was interrupted and is still due
            return
    with job.transaction():
        job.emit(ev.Reviewed(unmet=[], digest=digest, why_unread=why))
        job.emit(ev.Notice(level="warning", text=f"{NOT_REVIEWED} {why}"))


def send_back(job: Job) -> ev.Setback | None:
    """What sends the result back for its unmet instructions and open comments, if anything.

    A result goes back only once, and only if the job has tries left and the run is within its limits.
    """
    if job.retries.revised or job.exhausted() or feedback.refusal(job):
        return None
    unmet, ignored = _unmet(job), [] if job.step else feedback.unanswered(job)
    if not (unmet or ignored) or job.run.limit_reached():
        return None
    lines = ["The result does not keep these instructions. Mend it, inventing nothing:"] * bool(unmet)
    lines += [
        *(f"- {each}" for each in unmet),
        *ignored,
        *["Make the change, or say why none is needed."] * bool(ignored),
    ]
    why = " ".join([*(f"Not met: {each}" for each in unmet), *ignored])
    return ev.Setback(text="\n".join(lines), of_review=True, why=why)


def finish(job: Job, answer: str, *, aloud: bool = True) -> None:
    """End the job. An unmet instruction, or a review that could not be had, fails it, and follows the answer."""
    notes = [f"Not met: {each}" for each in _unmet(job)]
    if (latest := _latest(job)) and latest.why_unread:
        notes.append(f"{NOT_REVIEWED} {latest.why_unread}")
    job.finish(not notes, "\n\n".join([answer, "\n".join(notes)]) if notes else answer, aloud=aloud or bool(notes))


def _latest(job: Job) -> ev.Reviewed | None:
    return job.retries.reviews[-1] if job.retries.reviews and job.contract.instructions else None


def _unmet(job: Job) -> list[str]:
    return latest.unmet if (latest := _latest(job)) else []


def _digest(job: Job, answer: str) -> str:
    files = [change.hash for change in job.log.evidence.files.values()]
    return hashlib.sha256(ev.encode([job.contract.instructions, answer, files])).hexdigest()[:12]


def _shown(job: Job, answer: str, budget: int) -> str:
    """The request, result and instructions as the review sees them, with the counts that a model cannot make."""
    kept = [each.file_name for each in job.contract.files if each.file_name and job.folder.has(each.file_name)]
    names = list(dict.fromkeys([*deliverables.written(job), *kept]))[:MOST_FILES]
    texts = {f"The file {name}": text for name in names if (text := deliverables.text_of(job, name))}
    texts |= {"The answer": answer} if answer else {}
    parts = [f"The request: {window.clip(job.run.goal, budget // 4)}"]
    parts += [f"The person added: {steer.text}" for steer in job.state.steers.values()]
    for title, text in texts.items():
        counts = ", ".join(f"{lengths.count(text, unit):,} {unit}" for unit in ("words", "lines"))
        parts.append(f"{title} ({counts}):\n<data>{window.clip(text, budget // len(texts), keep_end=True)}</data>")
    parts += [deliverables.summary(job)] if job.log.evidence.charts else []
    return "\n\n".join([*parts, "\n- ".join(["The instructions:", *job.contract.instructions])])

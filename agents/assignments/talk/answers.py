"""Which of a channel's messages is its answer."""

from teamroom.agents import deliverables
from teamroom.agents.assignments import forms
from teamroom.agents.assignments.talk import acceptance, transcript
from teamroom.agents.models.messages import record
from teamroom.agents.run import structured
from teamroom.agents.run.job import Job
from teamroom.agents.run.strategy import Strategy
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import shorten

CANDIDATES = 8
"""How many of the last messages the answer is sought among."""


def is_in_doubt(job: Job) -> bool:
    """Whether the model has yet to be asked which of several messages is the answer."""
    return not job.team.reviewer and len(_candidates(job)) > 1 and not _choice(job)


async def choose(job: Job, strategy: Strategy) -> None:
    """Ask the model which message is the answer, as the last may be only thanks.

    If its reply is unreadable, or the run's limits forbid the call, the last message counts.
    """
    said, last = _candidates(job)[-CANDIDATES:], transcript.entries(job)[-1].seq
    numbers = list(range(len(said) + 1))  # 0 means none of them

    def keep(fields: structured.Fields) -> None:
        number = int(fields["message"]) if fields.get("message") in numbers else len(said)
        job.emit(ev.Chose(entry=said[number - 1].seq if number else None, after=last))

    if job.run.limit_reached():
        return keep({})
    listed = [f"{number}. {each.speaker}: {shorten(each.text, 1500)}" for number, each in enumerate(said, 1)]
    asked = "\n\n".join([f"The request: {job.task}", *listed])
    request = forms.request("answer", asked, record(message={"enum": numbers}))
    return await structured.ask(job, strategy.for_fields(request), "finding the answer", keep)


def text(job: Job) -> str:
    """The talk's answer as it stands, or "". With a reviewer, that is the latest solution."""
    entry = acceptance.status(job).solution if job.team.reviewer else _entry(job)
    return entry.text if entry else ""


def why_none(job: Job) -> str:
    """The last words of a talk that is over, and why they are no answer; or "" if it has an answer."""
    if why := acceptance.why_unaccepted(job):
        return why
    entry, missing = _entry(job), " ".join(deliverables.missing(job, text(job)))
    if entry and not entry.ok:  # it is a nested team's, which failed
        return f"{entry.text}\n{missing}"
    if missing and not text(job):
        return "\n".join([*(each.text for each in _candidates(job)[-1:]), missing])
    return ""


def _candidates(job: Job) -> list[ev.Spoke]:
    """The members' messages that could be the answer."""
    said = transcript.entries(job, "speech")
    return [each for each in said if each.text and not each.typed and each.cue != "interrupt"]


def _choice(job: Job) -> ev.Chose | None:
    """The model's choice of the answer, unless somebody has spoken since."""
    choice = job.log.talk and job.log.talk.chosen
    return choice if choice and all(each.seq <= choice.after for each in _candidates(job)) else None


def _entry(job: Job) -> ev.Spoke | None:
    """The message that the model chose as the answer, or the last if it was not asked."""
    choice = _choice(job)
    return next((each for each in reversed(_candidates(job)) if not choice or each.seq == choice.entry), None)

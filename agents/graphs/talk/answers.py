"""Which of a channel's messages is its answer."""

from typing import Literal

from teamroom.agents import deliverables, prompts
from teamroom.agents.graphs.talk import acceptance, transcript, turns
from teamroom.agents.models.messages import Request, Turn, record
from teamroom.agents.run import structured
from teamroom.agents.run.job import Job
from teamroom.agents.small.strategy import strategy_for
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import shorten

CANDIDATES = 8
"""How many of the last messages the answer is sought among."""


async def find_answer(job: Job) -> Literal["close"]:
    """Ask the model which message is the answer, as the last may be only thanks.

    If its reply is unreadable, or the run's limits forbid the call, the last message counts.
    """
    said, last = spoken(job)[-CANDIDATES:], turns.entries(job)[-1].seq
    listed = [f"{number}. {each.speaker}: {shorten(each.text, 1500)}" for number, each in enumerate(said, 1)]

    def keep(fields: structured.Fields) -> None:
        number = fields.get("message")
        number = number if isinstance(number, int) and 0 <= number <= len(said) else len(said)
        job.emit(ev.Chose(entry=said[number - 1].seq if number else None, after=last))

    if job.run.limit_reached():
        keep({})
        return "close"
    asked = [Turn("user", "\n\n".join([f"The request: {job.task}", *listed]), pinned=True)]
    schema = record(message={"enum": list(range(len(said) + 1))})
    request = Request(prompts.render("answer"), asked, schema=schema, schema_name="answer")
    await structured.ask(job, strategy_for(await job.model()).for_fields(request), "finding the answer", keep)
    return "close"


def spoken(job: Job) -> list[ev.Spoke]:
    """The members' messages that could be the answer."""
    return [each for each in turns.entries(job, "speech") if each.text and not each.typed and each.cue != "interrupt"]


def _chosen(job: Job) -> ev.Chose | None:
    """The model's choice of the answer, unless somebody has spoken since."""
    chosen = job.log.talk and job.log.talk.chosen
    return chosen if chosen and all(each.seq <= chosen.after for each in spoken(job)) else None


def is_in_doubt(job: Job) -> bool:
    """Whether the model has yet to be asked which of several messages is the answer."""
    return not job.team.reviewer and len(spoken(job)) > 1 and not _chosen(job)


def _entry(job: Job) -> ev.Spoke | None:
    """The message that the model chose as the answer, or the last if it was not asked."""
    chosen = _chosen(job)
    return next((each for each in reversed(spoken(job)) if not chosen or each.seq == chosen.entry), None)


def text(job: Job) -> str:
    """The talk's answer as it stands, or "". With a reviewer, that is the latest solution."""
    entry = acceptance.status(job).solution if job.team.reviewer else _entry(job)
    return entry.text if entry else ""


def why_none(job: Job) -> str:
    """The last words of a talk that is over, and why they are no answer; or "" if it has an answer."""
    if why := unaccepted(job):
        return why
    entry, missing = _entry(job), " ".join(deliverables.missing(job, text(job)))
    if entry and not entry.ok:  # it is a nested team's, which failed
        return f"{entry.text}\n{missing}"
    if missing and not text(job):
        return "\n".join([*(each.text for each in spoken(job)[-1:]), missing])
    return ""


def unaccepted(job: Job) -> str:
    """A message saying that no solution was accepted, or "" if one was or there is no reviewer."""
    now = acceptance.status(job)
    if not job.team.reviewer or now.accepted:
        return ""
    last = f" The last one was: {now.solution.text}" if now.solution else ""
    why = f"\n{transcript.line(now.objection)}" if now.objection and now.objection.text else ""
    return f"No solution was accepted.{last}{why}"

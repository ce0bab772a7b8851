"""A talk as one of its members is shown it."""

from teamroom.agents.assignments import briefing
from teamroom.agents.models.messages import Turn
from teamroom.agents.run import attachments
from teamroom.agents.run.job import Job
from teamroom.workspace.journal.events import EVERYONE, PERSON, Spoke

MATERIAL = 8000
"""The token budget for the results and attachments that a talk is given."""


def line(entry: Spoke) -> str:
    if entry.kind == "reminder":
        return entry.text
    return f"{'The person' if entry.speaker == PERSON else entry.speaker}: {entry.text}"


def opening(job: Job) -> str:
    attached = [text for steer in job.inbox.steers() for text in attachments.of(job.run, steer.text, MATERIAL)]
    return "\n\n".join([*briefing.background(job, MATERIAL), *attached, job.assignment.request()])


def _seen_by(job: Job, name: str) -> list[Spoke]:
    """The entries that a member may see. What the person says to one member, the others do not see."""

    def is_for_it(entry: Spoke) -> bool:
        return entry.kind != "steer" or entry.to in (EVERYONE, *job.path) or job.run.roster.holds(name, entry.to)

    entries = job.log.talk.entries if job.log.talk else []
    return [entry for entry in entries if entry.text and entry.kind != "persona" and is_for_it(entry)]


def turns(job: Job, name: str) -> tuple[Turn, ...]:
    """The talk as a member's conversation, with its own lines as the assistant's. The person's are never trimmed."""
    said = [
        Turn("assistant", entry.text)
        if entry.speaker == name and entry.kind == "speech"
        else Turn("user", line(entry), pinned=entry.typed or entry.kind == "topic")
        for entry in _seen_by(job, name)
    ]
    return (Turn("user", opening(job), pinned=True), *said)


def plain(job: Job, name: str) -> str:
    return "\n".join(map(line, _seen_by(job, name)))

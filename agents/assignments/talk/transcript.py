"""What has been said in a talk: looking through it, adding to it, and showing it to a model."""

from teamroom.agents.assignments import briefing, speech
from teamroom.agents.models.messages import Turn
from teamroom.agents.run import attachments
from teamroom.agents.run.job import Job
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import one_line

MATERIAL = 8000
"""The token budget for the results and attachments that a talk is given."""


def entries(job: Job, *kinds: str) -> list[ev.Spoke]:
    """The talk's entries of these kinds, or all of them if no kind is given."""
    return [each for each in (job.log.talk.entries if job.log.talk else []) if not kinds or each.kind in kinds]


def recent(job: Job, *kinds: str) -> list[ev.Spoke]:
    """Those of the entries that were made since the job last began. A job that is done again keeps its older ones."""
    return [each for each in entries(job, *kinds) if each.seq > job.log.first_seq]


def cue(job: Job) -> ev.Cue | None:
    """The TERMINATE or INTERRUPT that ended the last recent entry."""
    return said[-1].cue if (said := recent(job)) else None


def unposted_steers(job: Job) -> list[ev.Steer]:
    """The steers to anyone in the talk that are not yet among its entries."""
    state, posted = job.state, job.log.talk.readers if job.log.talk else {}
    new = (steer for steer in state.steers.values() if steer.id not in posted and state.bears_on(steer, job.step))
    return [steer for steer in new if steer.to in (ev.EVERYONE, *job.path) or job.run.roster.holds(job.name, steer.to)]


def addressee(job: Job) -> str | None:
    """A member that a steer was sent to, or calls on, and who has not spoken since."""
    members, said = job.team.members, entries(job, "speech", "steer")
    for steer in unposted_steers(job):
        direct = (name for name in members if job.run.roster.holds(name, steer.to))
        if name := next(direct, None) or speech.mention(steer.text, members):
            return name
    for at, entry in enumerate(said):
        name = speech.mention(entry.text, members) if entry.kind == "steer" and entry.to not in members else None
        if name and all(each.speaker != name for each in said[at:]):
            return name
    return None


def is_called_off(job: Job) -> bool:
    """Whether the person's last recent steer was nothing but TERMINATE."""
    return any(speech.cue(last.text) == ("", "terminate") for last in recent(job, "steer")[-1:])


def others_than(job: Job, name: str) -> list[str]:
    return [each for each in job.team.members if each != name]


def post(job: Job, spoke: ev.Spoke) -> None:
    """Add an entry to the talk, and post its text as a message to whoever it addresses."""
    others = others_than(job, spoke.speaker)
    if spoke.kind != "persona":  # a persona's `to` is the member that it describes
        spoke.to = speech.mention(spoke.text, others) or spoke.to
    answers_a_steer = any((last.kind, last.to) == ("steer", spoke.speaker) for last in entries(job)[-1:])
    if spoke.to != ev.EVERYONE:
        to = spoke.to
    elif answers_a_steer:
        to = ev.PERSON
    else:
        to = others[0] if len(job.team.members) == 2 and len(others) == 1 else job.name
    path, step = ((*job.path, spoke.speaker), spoke.turn) if spoke.turn else (job.path, job.step)
    with job.transaction():
        if spoke.text:
            message = ev.Message(path=path, step=step, sender=spoke.speaker, to=to, channel=job.name, text=spoke.text)
            job.run.emit(message)
        job.emit(spoke)


def line(entry: ev.Spoke) -> str:
    if entry.kind == "reminder":
        return entry.text
    return f"{'The person' if entry.speaker == ev.PERSON else entry.speaker}: {entry.text}"


def opening(job: Job) -> str:
    """What comes before the first entry: the background, any files that the person has attached, and the task."""
    attached = [text for steer in job.inbox.steers() for text in attachments.of(job.run, steer.text, MATERIAL)]
    return "\n\n".join([*briefing.background(job, MATERIAL), *attached, job.assignment.request()])


def introductions(job: Job, names: list[str]) -> str:
    """A line for each of these members, with its role."""
    roles = {name: " ".join(agent.role for agent in job.run.roster.agents_in(name).values()) for name in names}
    return "\n".join(f"- {name}: {one_line(role, 200)}".rstrip(": ") for name, role in roles.items())


def as_turns(job: Job, name: str) -> tuple[Turn, ...]:
    """The talk as a member's conversation, with its own lines as the assistant's. The person's are never trimmed."""
    said = [
        Turn("assistant", entry.text)
        if entry.speaker == name and entry.kind == "speech"
        else Turn("user", line(entry), pinned=entry.typed or entry.kind == "topic")
        for entry in _seen_by(job, name)
    ]
    return (Turn("user", opening(job), pinned=True), *said)


def as_text(job: Job, name: str) -> str:
    return "\n".join(map(line, _seen_by(job, name)))


def _seen_by(job: Job, name: str) -> list[ev.Spoke]:
    """The entries that a member may see. What the person says to one member, the others do not see."""

    def is_for_it(entry: ev.Spoke) -> bool:
        return entry.kind != "steer" or entry.to in (ev.EVERYONE, *job.path) or job.run.roster.holds(name, entry.to)

    return [entry for entry in entries(job) if entry.text and entry.kind != "persona" and is_for_it(entry)]

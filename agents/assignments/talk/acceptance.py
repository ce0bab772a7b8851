"""A channel with a reviewer: where its solution stands, and so who speaks next.

Solvers offer solutions, and the reviewer accepts or rejects each. Any client, played by the person, has the last word.
"""

from dataclasses import dataclass

from teamroom.agents.assignments.talk import transcript
from teamroom.agents.run.job import Job
from teamroom.workspace.journal.events import PERSON, Spoke


@dataclass
class Status:
    """The latest solution, and who has accepted it or objected to it."""

    solution: Spoke | None = None
    reviewer_accepts: bool = False
    client_accepts: bool = False
    objection: Spoke | None = None

    @property
    def accepted(self) -> bool:
        return self.solution is not None and not self.objection and (self.reviewer_accepts or self.client_accepts)


def clients(job: Job) -> list[str]:
    """The members, other than the reviewer, whose turns the person takes."""
    return [name for name in job.team.members if name != job.team.reviewer and job.run.roster.is_played_by_person(name)]


def solvers(job: Job) -> list[str]:
    others = [name for name in job.team.members if name != job.team.reviewer]
    return [name for name in others if name not in clients(job)] or others


def judges(job: Job, name: str) -> bool:
    """Whether this member judges solutions, as the reviewer or a client."""
    return bool(job.team.reviewer) and name != PERSON and name not in solvers(job)


def plainly_accepts(job: Job, spoke: Spoke) -> bool | None:
    """Whether an entry accepts the solution, or None if a model must read its words to tell.

    A judge accepts with a bare TERMINATE, and the person by typing "ok" or "accepted".
    """
    if not (judges(job, spoke.speaker) and spoke.ok) or spoke.cue == "interrupt":
        return False
    if not spoke.text:
        return spoke.cue == "terminate"
    return True if spoke.typed and spoke.text.casefold().strip(".!") in ("ok", "accepted") else None


def status(job: Job) -> Status:
    """Go through the talk from its start. Each new solution clears what was said of the one before."""
    now, reviewer = Status(), job.team.reviewer
    for entry in transcript.entries(job):
        calls_it_off = entry.cue == "terminate" and entry.speaker != PERSON
        if entry.speaker in solvers(job):
            if entry.ok and entry.cue != "interrupt" and entry.text:
                now = Status(entry)
        elif entry.accepts and judges(job, entry.speaker):
            if entry.speaker == reviewer:
                now.reviewer_accepts = True
            elif entry.typed or now.reviewer_accepts:  # a model that plays the client cannot overrule the reviewer
                now.client_accepts = True
            if entry.typed:
                now.objection = None
        elif (entry.speaker, entry.to) == (PERSON, reviewer):  # the reviewer is to look again
            now.reviewer_accepts = False
        elif entry.cue != "interrupt" and (entry.text or calls_it_off):
            now.objection = entry
    return now


def awaits_review(job: Job) -> bool:
    """Whether the last entry is a solution for the reviewer. A solver's TERMINATE does not spare it the review."""
    return bool(job.team.reviewer) and status(job).solution is transcript.entries(job)[-1]


def next_speaker(job: Job, called: str | None) -> str | None:
    """Who speaks next, or None once all have accepted. `called` is who was mentioned, and counts if a solver."""
    now = status(job)
    if now.solution is None or now.objection or transcript.unposted_steers(job):
        author = now.solution.speaker if now.solution else solvers(job)[0]
        return called if called in solvers(job) else author
    if not now.accepted:
        return job.team.reviewer
    return None if now.client_accepts else next(iter(clients(job)), None)


def why_unaccepted(job: Job) -> str:
    """A message saying that no solution was accepted, or "" if one was or there is no reviewer."""
    now = status(job)
    if not job.team.reviewer or now.accepted:
        return ""
    last = f" The last one was: {now.solution.text}" if now.solution else ""
    why = f"\n{transcript.line(now.objection)}" if now.objection and now.objection.text else ""
    return f"No solution was accepted.{last}{why}"

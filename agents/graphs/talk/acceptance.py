"""A channel with a reviewer: where its solution stands, and so who speaks next."""

from dataclasses import dataclass

from msgspec.structs import replace

from teamroom.agents import prompts
from teamroom.agents.graphs.talk import turns
from teamroom.agents.models.messages import Request, Turn, record
from teamroom.agents.run import structured
from teamroom.agents.run.job import Job
from teamroom.agents.small.strategy import strategy_for
from teamroom.workspace.journal.events import PERSON, Spoke


@dataclass
class Status:
    """The latest solution, and who has accepted it or objected to it."""

    solution: Spoke | None = None
    reviewed: bool = False
    signed: bool = False
    """Whether a client has accepted the solution."""
    objection: Spoke | None = None

    @property
    def accepted(self) -> bool:
        return self.solution is not None and not self.objection and (self.reviewed or self.signed)


def clients(job: Job) -> list[str]:
    """The members, other than the reviewer, whose turns the person takes."""
    return [name for name in job.team.members if name != job.team.reviewer and job.run.roster.is_played_by_person(name)]


def solvers(job: Job) -> list[str]:
    others = [name for name in job.team.members if name != job.team.reviewer]
    return [name for name in others if name not in clients(job)] or others


def judges(job: Job, name: str) -> bool:
    """Whether this member judges solutions, as the reviewer or a client."""
    return bool(job.team.reviewer) and name != PERSON and name not in solvers(job)


async def post(job: Job, spoke: Spoke) -> None:
    """Post a turn, noting whether a judge's words accept the solution.

    A model decides that in a structured reply, unless the words are none, or the person's "ok" or "accepted".
    """
    if not (judges(job, spoke.speaker) and spoke.ok) or spoke.cue == "interrupt":
        turns.post_turn(job, spoke)
    elif not spoke.text or (spoke.typed and spoke.text.casefold().strip(".!") in ("ok", "accepted")):
        turns.post_turn(job, replace(spoke, accepts=bool(spoke.text or spoke.cue)))
    else:
        steps = job.plan.steps

        def keep(fields: structured.Fields) -> None:
            labelled = not spoke.typed and spoke.text.lstrip("*").startswith("Accepted.")
            if job.plan.steps is steps:  # or else the person has retried the turn
                turns.post_turn(job, replace(spoke, accepts=fields.get("accepts", labelled) is True))

        asked, schema = [Turn("user", f"The verdict: {spoke.text}", pinned=True)], record(accepts={"type": "boolean"})
        request = Request(prompts.render("verdict"), asked, schema=schema, schema_name="verdict")
        await structured.ask(job, strategy_for(await job.model()).for_fields(request), "reading the verdict", keep)


def status(job: Job) -> Status:
    now = Status()
    for entry in turns.entries(job):
        if entry.speaker in solvers(job):
            if entry.ok and entry.cue != "interrupt" and entry.text:
                now = Status(entry)
        elif entry.accepts and judges(job, entry.speaker):
            now.reviewed |= entry.speaker == job.team.reviewer
            now.signed |= entry.speaker != job.team.reviewer and (entry.typed or now.reviewed)
            now.objection = None if entry.typed else now.objection
        elif entry.cue == "interrupt" or (entry.speaker == PERSON and entry.to == job.team.reviewer):
            now.reviewed &= entry.speaker != PERSON
        elif entry.text or (entry.cue and entry.speaker != PERSON):
            now.objection = entry
    return now


def awaits_review(job: Job) -> bool:
    """Whether the last entry is a solution for the reviewer. A solver's TERMINATE does not spare it the review."""
    now = status(job)
    return bool(job.team.reviewer) and now.solution is turns.entries(job)[-1]


def next_speaker(job: Job, called: str | None) -> str | None:
    """Who speaks next, or None once all have accepted. `called`, a mention, chooses only among the solvers."""
    now = status(job)
    if now.solution is None or now.objection or turns.pending(job):
        return called if called in solvers(job) else now.solution.speaker if now.solution else solvers(job)[0]
    if not now.accepted:
        return job.team.reviewer
    return None if now.signed else next(iter(clients(job)), None)

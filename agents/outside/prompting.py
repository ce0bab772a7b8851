"""What an outside agent is sent. It keeps its own conversation, so once started it gets only what is new."""

from teamroom.agents import prompts
from teamroom.agents.assignments import answer, briefing
from teamroom.agents.models import window
from teamroom.agents.models.messages import Request
from teamroom.agents.run import editions
from teamroom.agents.run.job import Job
from teamroom.workspace.journal.events import Briefed

WINDOW = 100_000
"""The tokens that an outside agent is taken to have room for. The protocol tells only once it has begun."""
GO_ON = "Go on from where you were interrupted. End with your answer in full."


async def catch_up(job: Job, news: str) -> None:
    """Add to the job's conversation all that it has yet to be told. `news` is of its copy."""
    await editions.withdraw_outdated(job.run)
    if isinstance(job.assignment, answer.Answer):
        if not job.chat.briefed:
            job.emit(Briefed(text=job.assignment.opening(job), pinned=True))
    else:
        briefing.brief(job, WINDOW // 4)
        briefing.report_changes(job)
    if news:
        job.emit(Briefed(text=news))
    job.inbox.deliver_all()


def opening(job: Job, *, keeps_files: bool) -> str:
    """The first prompt of a session: who the agent is, its task, and whatever it has done of that before."""
    files = prompts.render("outside.reading" if job.assignment.answers() else "outside.files")
    system = prompts.render("outside.agent", name=job.name, role=briefing.role(job), files=files)
    turns = window.fit(Request("", briefing.conversation(job)), WINDOW // 2).turns
    has_history = any(turn.role != "user" for turn in turns)
    parts = [job.run.instructions.added_to(system, WINDOW)]
    parts += [answer.as_text(turn) if has_history else turn.text for turn in turns]
    if any(turn.role != "user" for turn in job.chat.turns):
        parts.append(prompts.render("outside.resumed" if keeps_files else "outside.restarted"))
    return "\n\n".join(parts)


def following(job: Job, heard: int) -> str:
    return "\n\n".join(turn.text for turn in job.chat.turns[heard:] if turn.role == "user") or GO_ON

"""An outside agent at work. It has a loop of its own, so this one gives it turns, and saves and checks its work."""

from typing import Literal

from teamroom.agents.graphs.graph import END, End, build
from teamroom.agents.graphs.loops import tools
from teamroom.agents.graphs.loops.tools import act, check, give_up
from teamroom.agents.outside import saving, turn
from teamroom.agents.outside.program import Failure
from teamroom.agents.run.job import Job


async def think(job: Job) -> Literal["act", "save", "reply", "give_up"] | End:
    """Give the agent turns until it answers. Only a call that a kill cut short is left for `act`."""
    found = await tools.until_reply(job, turn.take)
    if found in ("check", "give_up") and job.assignment.answers():
        return "reply"
    return "save" if found == "check" else found


async def save(job: Job) -> Literal["check"] | End:
    """Save what it has changed in its copy, or tell it why not."""
    try:
        await saving.save(job)
    except Failure as failure:
        job.end(False, str(failure))
    return END if job.log.result else "check"


async def reply(job: Job) -> End:
    """End a job that only replies to a message. Nothing of that is saved, or sent back."""
    if text := job.chat.reply.text if job.chat.reply else "":
        job.end(True, await job.assignment.accepted(job, text))
    else:
        job.end(False, f"{job.name} gave no reply.")
    return END


graph = build("outside", think, act, save, check, reply, give_up)

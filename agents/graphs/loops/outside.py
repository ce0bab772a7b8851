"""An outside agent at work. It has a loop of its own, so this one gives it turns, and saves and checks its work."""

from typing import Literal

from teamroom.agents.graphs import finishing
from teamroom.agents.graphs.graph import END, End, build
from teamroom.agents.graphs.loops import tools
from teamroom.agents.graphs.loops.tools import act, check, give_up
from teamroom.agents.outside import saving, turn
from teamroom.agents.outside.program import Failure
from teamroom.agents.run.job import Job


async def think(job: Job) -> Literal["act", "save", "give_up"] | End:
    """Give the agent turns until it answers. Only a call that a kill cut short is left for `act`."""
    found = await tools.until_reply(job, turn.take)
    if found in ("check", "give_up") and job.assignment.answers():
        await finishing.finish_reply(job)  # nothing of its copy is saved
        return END
    return "save" if found == "check" else found


async def save(job: Job) -> Literal["check"] | End:
    """Save what it has changed in its copy, or tell it why not."""
    try:
        await saving.save(job)
    except Failure as failure:
        job.end(False, str(failure))
    return END if job.log.result else "check"


graph = build("outside", think, act, save, check, give_up)

"""Sets a member to work in its own way. A team's graph comes back here for each of its members."""

from teamroom.agents.graphs import deliverables, supervisor, tool_loop
from teamroom.agents.graphs.crew import Crew
from teamroom.agents.run.job import Job
from teamroom.agents.teams.roster import Team


async def perform(job: Job) -> None:
    log = job.run.state.logs.get(job.step)
    if log and log.round == job.round and log.outcome:
        return
    job.begin()
    if not await _plans(job):
        await tool_loop.work(job)
        return
    crew = supervisor.crews[job] = Crew(job, perform)
    try:
        await supervisor.work(job)
    finally:
        del supervisor.crews[job]
        await crew.dismiss()


async def _plans(job: Job) -> bool:
    """A small model alone with a goal loses its way among tools, so it too lists its steps first."""
    if isinstance(job.member, Team) or job.log.steps:
        return True
    if job.step or not deliverables.of_agent(job.member) or job.log.evidence.tools:
        return False
    return (await job.model()).way == "json"

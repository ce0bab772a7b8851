"""Sets a member to work in its own way. A team's graph comes back here for each of its members."""

from teamroom.agents.graphs import autogpt, react, report, supervisor, survey, tool_loop
from teamroom.agents.graphs.crew import Crew
from teamroom.agents.graphs.talk import channel, debate, speaking
from teamroom.agents.run.job import Job
from teamroom.agents.teams.roster import Agent, Team

LOOPS = {"tools": tool_loop.work, "react": react.work, "autogpt": autogpt.work}
KINDS = {"supervisor": supervisor.work, "channel": channel.work, "debate": debate.work}
SPREADS = {"sources": survey.work, "sections": report.work}


async def perform(job: Job) -> None:
    log = job.run.state.logs.get(job.step)
    if log and log.round == job.round and log.outcome:
        return
    job.begin()
    member = job.member
    if job.section and job.section.researched and not job.section.sources:
        job.finish(False, "No source of its own was found for it.", aloud=False)
        return
    if isinstance(member, Agent) and member.interrupt == "always" and not job.is_self_given:
        await speaking.offer(job)
    if job.log.outcome:
        return
    await job.run.toolbox.open(member.tools)
    if isinstance(member, Agent) and not job.spread and not job.log.steps:  # in an earlier release, one could plan
        await LOOPS[member.loop](job)
        return
    crew = job.run.crews[job] = Crew(job, perform)
    try:
        kind = member.kind if isinstance(member, Team) else "supervisor"
        await (SPREADS[job.spread] if job.spread else KINDS[kind])(job)
    finally:
        del job.run.crews[job]
        await crew.dismiss()

"""Runs a job in its member's graph. A team's graph comes back here for each step that it hands out."""

import importlib

from teamroom.agents.graphs import graph
from teamroom.agents.graphs.planning import crew
from teamroom.agents.graphs.talk import speaking
from teamroom.agents.run.job import Job
from teamroom.agents.teams.roster import Agent, Member


async def perform(job: Job) -> None:
    """Run a job until it has an outcome, unless it already has one for this round."""
    log = job.state.logs.get(job.step)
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
    try:
        await graph.run(_for_job(job), job)
    finally:
        await crew.dismiss(job)


def graph_of(member: Member) -> graph.Graph:
    return _load(f"loops.{member.loop}" if isinstance(member, Agent) else f"teams.{member.kind}")


def _for_job(job: Job) -> graph.Graph:
    if job.spread:
        return _load(f"spreads.{job.spread}")
    if isinstance(job.member, Agent) and job.plan.steps:  # in journal format 1, a lone agent could have a plan
        return _load("teams.supervisor")
    return graph_of(job.member)


def _load(module: str) -> graph.Graph:
    compiled: graph.Graph = importlib.import_module(f"{__package__}.{module}").graph
    return compiled

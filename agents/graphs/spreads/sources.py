"""A step that runs once for each source, several at a time, and says how many it covered."""

from dataclasses import replace
from typing import Literal

from teamroom.agents.graphs.checks import coverage
from teamroom.agents.graphs.graph import END, End, build
from teamroom.agents.graphs.planning import crew, plans
from teamroom.agents.run.job import Job
from teamroom.agents.run.state.log import Outcome
from teamroom.agents.teams.roster import stand_in
from teamroom.agents.tools.builtin.sources import NO_SOURCES
from teamroom.workspace.journal.events import Plan, Step, Surveyed

AT_ONCE = 8
NOTHING = "Nothing on this."


async def list_sources(job: Job) -> Literal["read"]:
    """Journal which sources are to be read and which are skipped, once."""
    if job.log.survey is None:
        files, skipped = await coverage.in_question(job)
        names = [name for name, doc in files.items() if doc.origin not in job.sources.rejected]
        job.emit(Surveyed(names=names, skipped=[*skipped, *(f"{name} was rejected." for name in files.keys() - names)]))
    return "read"


async def read(job: Job) -> Literal["gather"]:
    """Run a step for each source, a few at a time. The plan holds only those, as it is stored whole at each change."""
    while (active := _active(job)) or _left(job):
        if not crew.surplus(job) and (ids := _left(job)[: AT_ONCE - len(active)]):
            owner = plans.agent_for(job, "read_source") or plans.agent_for(job, "search_sources") or job.name
            steps = [Step(id=id, task=_names(job)[id], owner=owner, deliverable="finding") for id in ids]
            job.emit(Plan(steps=plans.reopened(job.state, [*active, *steps], set(ids)), made_by="code"))
        else:
            await crew.advance(job, lambda child: _reading(job, child))
    return "gather"


async def gather(job: Job) -> Literal["read"] | End:
    """End with a line for each source, and a count of those that were read."""
    if _active(job) or _left(job):  # a steer has just come
        return "read"
    outcomes = {name: _outcome(job, id) for id, name in _names(job).items()}
    lines = [
        f"{name}: {' '.join(each.text.split()) if each and each.ok else NOTHING}" for name, each in outcomes.items()
    ]
    found = any(each and each.ok for each in outcomes.values())
    job.finish(found, "\n".join([*lines, await coverage.describe(job, job.log)]) if lines else NO_SOURCES)
    return END


graph = build("sources", list_sources, read, gather)


def _names(job: Job) -> dict[str, str]:
    names = job.log.survey.names if job.log.survey else []
    return {f"{job.step}.{number}": name for number, name in enumerate(names, 1)}


def _active(job: Job) -> list[Step]:
    return [step for step in job.plan.steps if step.state in ("pending", "running")]


def _outcome(job: Job, id: str) -> Outcome | None:
    log = job.state.logs.get(id)
    return log.outcome if log else None


def _left(job: Job) -> list[str]:
    """The ids of the steps still to start. A source that was read before a steer is read again."""
    assert job.log.survey
    since = max([job.log.survey.seq, *(steer.seq for steer in job.state.steers.values() if _concerns(job, steer.to))])
    active = {step.id for step in _active(job)}
    return [id for id in _names(job) if id not in active and not ((each := _outcome(job, id)) and each.seq > since)]


def _concerns(job: Job, name: str) -> bool:
    return name in job.log.evidence.members or any(steer.to == name for steer in job.steers())


def _reading(job: Job, child: Job) -> Job:
    task = f"{job.task}\nAnswer for {child.task} alone."
    return replace(child, member=stand_in(child.member, "read_source"), task=task, source=child.task)

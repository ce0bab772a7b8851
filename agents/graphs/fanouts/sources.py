"""A step that runs once for each source, several at a time, and says how many it covered."""

from dataclasses import replace
from typing import Literal

from teamroom.agents.assignments.source_reading import SourceReading
from teamroom.agents.deliverables import coverage
from teamroom.agents.graphs import finishing, scheduler
from teamroom.agents.graphs.graph import END, End, build
from teamroom.agents.planning import plans
from teamroom.agents.run.job import Job
from teamroom.agents.run.state.log import JobResult
from teamroom.agents.teams.roster import agent_like
from teamroom.agents.tools.builtin.sources import NO_SOURCES
from teamroom.workspace.journal.events import Plan, Step, Surveyed

AT_ONCE = 8
NOTHING = "Nothing on this."


async def list_sources(job: Job) -> Literal["read"]:
    """Journal which sources are to be read and which are skipped, once."""
    if job.log.survey is None:
        files, skipped = await coverage.in_question(job)
        names = [name for name, doc in files.items() if doc.origin not in job.run.sources.rejected]
        job.emit(Surveyed(names=names, skipped=[*skipped, *(f"{name} was rejected." for name in files.keys() - names)]))
    return "read"


async def read(job: Job) -> Literal["gather"]:
    """Run a step for each source, a few at a time. The plan holds only those, as it is stored whole at each change."""
    roster = job.run.roster
    while (active := _active(job)) or _left(job):
        if not scheduler.obsolete(job) and (ids := _left(job)[: AT_ONCE - len(active)]):
            owner = (
                roster.first_with("read_source", job.name) or roster.first_with("search_sources", job.name) or job.name
            )
            steps = [Step(id=id, task=_names(job)[id], owner=owner, deliverable="finding") for id in ids]
            job.emit(Plan(steps=plans.reopened(job.state, [*active, *steps], set(ids)), made_by="code"))
        else:
            await scheduler.advance(job, lambda child: _reading(job, child))
    return "gather"


async def gather(job: Job) -> Literal["read"] | End:
    """End with a line for each source, and a count of those that were read."""
    if _active(job) or _left(job):  # a steer has just come
        return "read"
    results = {name: _result(job, id) for id, name in _names(job).items()}
    found = {name: " ".join(each.text.split()) for name, each in results.items() if each and each.ok}
    lines = [f"{name}: {found.get(name, NOTHING)}" for name in results]
    text = "\n".join([*lines, await coverage.describe(job, job.log)]) if lines else NO_SOURCES
    await finishing.finish(job, text if found else "", failures=[] if found else [text], may_retry=())
    return END if job.log.result else "read"


graph = build("sources", list_sources, read, gather)


def _names(job: Job) -> dict[str, str]:
    names = job.log.survey.names if job.log.survey else []
    return {f"{job.step}.{number}": name for number, name in enumerate(names, 1)}


def _active(job: Job) -> list[Step]:
    return [step for step in job.plan.steps if step.state in ("pending", "running")]


def _result(job: Job, id: str) -> JobResult | None:
    log = job.state.logs.get(id)
    return log.result if log else None


def _left(job: Job) -> list[str]:
    """The ids of the steps still to start. A source that was read before a steer is read again."""
    assert job.log.survey
    since = max([job.log.survey.seq, *(steer.seq for steer in job.state.steers.values() if _concerns(job, steer.to))])
    active = {step.id for step in _active(job)}
    return [id for id in _names(job) if id not in active and not ((each := _result(job, id)) and each.seq > since)]


def _concerns(job: Job, name: str) -> bool:
    return name in job.log.work.members or any(steer.to == name for steer in job.inbox.steers())


def _reading(job: Job, child: Job) -> Job:
    task = f"{job.task}\nAnswer for {child.task} alone."
    reading = SourceReading(task=task, deliverable="finding", inputs=child.assignment.inputs, source=child.task)
    return replace(child, member=agent_like(child.member, "read_source"), assignment=reading)

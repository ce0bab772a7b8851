"""A step that runs once for each source, several at a time, and says how many it covered."""

from dataclasses import replace

from teamroom.agents.graphs import graph, plans
from teamroom.agents.run.job import Job
from teamroom.agents.run.log import Log, Outcome
from teamroom.agents.teams.roster import stand_in
from teamroom.agents.tools.search import NO_SOURCES
from teamroom.workspace.journal.events import Plan, Step, Surveyed
from teamroom.workspace.sources.collection import SourceDocument
from teamroom.workspace.text.wording import plural

AT_ONCE = 8
NAMED = 20
NOTHING = "Nothing on this."


def choose(job: Job) -> graph.Move:
    if job.log.survey is None:
        return list_sources
    return advance if _active(job) or _left(job) else gather


async def list_sources(job: Job) -> None:
    files, skipped = await _in_question(job)
    names = [name for name, doc in files.items() if doc.origin not in job.run.rejected]
    job.emit(Surveyed(names=names, skipped=[*skipped, *(f"{name} was rejected." for name in files.keys() - names)]))


async def _in_question(job: Job) -> tuple[dict[str, SourceDocument], list[str]]:
    """The files of --sources, or with none those of the workspace, and why any were skipped."""
    shelf = job.run.shelf
    sources, wanted = (await shelf.library()).sources, shelf.given or shelf.own
    skipped = [why for name, why in sources.skipped.items() if name in wanted]
    return {name: doc for name, doc in sources.files.items() if name in wanted}, skipped


async def advance(job: Job) -> None:
    """The plan holds only the steps in hand, as it is stored whole at each change."""
    crew, active = job.run.crews[job], _active(job)
    if surplus := crew.surplus():
        await crew.dismiss(surplus)
    elif ids := _left(job)[: AT_ONCE - len(active)]:
        owner = plans.agent_for(job, "read_source") or plans.agent_for(job, "search_sources") or job.name
        steps = [Step(id=id, task=_names(job)[id], owner=owner, deliverable="finding") for id in ids]
        job.emit(Plan(steps=plans.reopened(job.run.state, [*active, *steps], set(ids)), made_by="code"))
    else:
        crew.start_ready(lambda child: _reading(job, child))
        await job.sleep()


async def gather(job: Job) -> None:
    outcomes = {name: _outcome(job, id) for id, name in _names(job).items()}
    lines = [
        f"{name}: {' '.join(each.text.split()) if each and each.ok else NOTHING}" for name, each in outcomes.items()
    ]
    found = any(each and each.ok for each in outcomes.values())
    job.finish(found, "\n".join([*lines, await _covered(job, job.log)]) if lines else NO_SOURCES)


async def coverage(job: Job) -> list[str]:
    """For the run's answer. A goal about every source is owed this, however it was gone about."""
    logs = [log for log in job.run.state.logs.values() if log.survey and log.outcome]
    is_owed = job.run.options.sources and job.run.contract.needs == "each_source"
    return [await _covered(job, log) for log in logs or ([job.log] if is_owed else [])]


async def _covered(job: Job, log: Log) -> str:
    files, unreadable = await _in_question(job)
    seen: dict[str, set[str]] = {}
    for source in (job.run.state.sources[id] for id in log.evidence.sources):
        seen.setdefault(source.origin, set()).add(source.text)
    docs = [doc for name, doc in files.items() if not log.survey or name in log.survey.names]
    read = [doc for doc in docs if doc.origin in seen]
    partly = sum(any(each.text not in seen[doc.origin] for each in doc.passages) for doc in read)
    skipped = log.survey.skipped if log.survey else unreadable
    skipped = [*skipped, *(f"{doc.name} was not read." for doc in docs if doc.origin not in seen)]
    text = f"Read {len(read)} of {plural(len(read) + len(skipped), 'source')}" + (
        f", {partly} of them in part" if partly else ""
    )
    more = f" And {len(skipped) - NAMED} more." if len(skipped) > NAMED else ""
    return f"{text}." + (f" Skipped: {' '.join(skipped[:NAMED])}{more}" if skipped else "")


def _names(job: Job) -> dict[str, str]:
    names = job.log.survey.names if job.log.survey else []
    return {f"{job.step}.{number}": name for number, name in enumerate(names, 1)}


def _active(job: Job) -> list[Step]:
    return [step for step in job.log.steps if step.state in ("pending", "running")]


def _outcome(job: Job, id: str) -> Outcome | None:
    log = job.run.state.logs.get(id)
    return log.outcome if log else None


def _left(job: Job) -> list[str]:
    """What was read before a steer is read again."""
    assert job.log.survey
    since = max(
        [job.log.survey.seq, *(steer.seq for steer in job.run.state.steers.values() if _concerns(job, steer.to))]
    )
    active = {step.id for step in _active(job)}
    return [id for id in _names(job) if id not in active and not ((each := _outcome(job, id)) and each.seq > since)]


def _concerns(job: Job, name: str) -> bool:
    return name in job.log.evidence.members or any(steer.to == name for steer in job.steers())


def _reading(job: Job, child: Job) -> Job:
    task = f"{job.task}\nAnswer for {child.task} alone."
    return replace(child, member=stand_in(child.member, "read_source"), task=task, source=child.task)


work = graph.build("survey", [list_sources, advance, gather], choose)

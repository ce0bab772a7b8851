"""How many of the sources a goal about all of them has read."""

from teamroom.agents.run.job import Job
from teamroom.agents.run.state.log import Log
from teamroom.workspace.sources.collection import SourceDocument
from teamroom.workspace.text.wording import plural

NAMED = 20


async def notes(job: Job) -> list[str]:
    """Notes for the run's answer on how many sources were read. A goal about every source always gets one."""
    logs = [log for log in job.state.logs.values() if log.survey and log.result]
    is_owed = job.run.options.sources and job.contract.needs == "each_source"
    return [await describe(job, log) for log in logs or ([job.log] if is_owed else [])]


async def describe(job: Job, log: Log) -> str:
    """Say how many of the sources a job read, and why any were skipped."""
    files, unreadable = await in_question(job)
    seen: dict[str, set[str]] = {}
    for source in (job.state.sources[id] for id in log.work.sources):
        for origin in source.origins:
            seen.setdefault(origin, set()).add(source.text)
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


async def in_question(job: Job) -> tuple[dict[str, SourceDocument], list[str]]:
    """The files of --sources, or with none those of the workspace, and why any were skipped."""
    sources, wanted = await job.run.sources.read_all(), job.run.sources.given or job.run.sources.own
    skipped = [why for name, why in sources.skipped.items() if name in wanted]
    return {name: doc for name, doc in sources.files.items() if name in wanted}, skipped

"""How many of the sources a goal about all of them has read, if it did so with no table."""

from teamroom.agents.run.job import Job
from teamroom.workspace.text.wording import plural

NAMED = 20


async def notes(job: Job) -> list[str]:
    """A note for the run's answer on how many of the sources were read, and why any were skipped."""
    given = job.run.sources.given
    if job.contract.needs != "each_source" or not given or job.state.tables:
        return []
    sources, seen = await job.run.sources.read_all(), dict[str, set[str]]()
    for source in (job.state.sources[id] for id in job.log.work.sources):
        for origin in source.origins:
            seen.setdefault(origin, set()).add(source.text)
    docs = [doc for name, doc in sources.files.items() if name in given]
    read = [doc for doc in docs if doc.origin in seen]
    skipped = [why for name, why in sources.skipped.items() if name in given]
    skipped += [f"{doc.name} was not read." for doc in docs if doc.origin not in seen]
    text = f"Read {len(read)} of {plural(len(read) + len(skipped), 'source')}"
    if partly := sum(any(each.text not in seen[doc.origin] for each in doc.passages) for doc in read):
        text += f", {partly} of them in part"
    more = f" And {len(skipped) - NAMED} more." if len(skipped) > NAMED else ""
    return [f"{text}. Skipped: {' '.join(skipped[:NAMED])}{more}" if skipped else f"{text}."]

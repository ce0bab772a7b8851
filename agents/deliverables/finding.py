"""A finding: facts that were looked up or worked out, for a later step or the lead to use."""

from teamroom.agents.deliverables.base import Deliverable
from teamroom.agents.run.job import Job
from teamroom.agents.teams.roster import Agent, Roster
from teamroom.agents.tools.records import OUTSIDE_READS, SEARCHES
from teamroom.workspace.citations.sentences import URL
from teamroom.workspace.journal.events import OUTSIDE, Contract, Step


class Finding(Deliverable):
    name = "finding"
    about = "facts from the sources or the web"
    is_the_answer = True
    is_made_by_outside_agents = True

    def best_owners(self, roster: Roster, able: list[str], task: str) -> list[str]:
        """A page reader if the task has a link, or else a searcher."""
        tools = {name: {tool for agent in roster.agents_in(name).values() for tool in agent.tools} for name in able}
        searchers = [name for name in able if tools[name] & set(SEARCHES)]
        readers = [name for name in able if name not in searchers and "scrape_webpage" in tools[name]]
        return (readers if URL.search(task) else []) or searchers or able

    def missing(self, job: Job, owed: Contract, answer: str | None) -> list[str]:
        return [] if has_evidence(job) else ["No source has been found."]

    def out_of_reach(self, job: Job) -> str:
        has_searched = any(name in self.tools() for name, _ in job.log.calls.tried)
        is_in_vain = isinstance(job.member, Agent) and has_searched and not has_evidence(job)
        return f"No source was found for “{job.task}”." if is_in_vain else ""

    def is_made_by_lead(self, lead: Job, step: Step) -> bool:
        return has_evidence(lead)

    def on_delivered(self, job: Job, answer: str) -> None:
        memory = job.run.services.memory.new(answer, "finding", job.state.sources, job.log.work.sources)
        if memory and isinstance(job.member, Agent):
            job.emit(memory)


def has_evidence(job: Job) -> bool:
    """Whether the job has found a source, read or searched a file, or run code."""
    work = job.log.work
    has_looked_outside = not work.attempted.isdisjoint({*OUTSIDE_READS, f"{OUTSIDE}fetch"})
    return bool(has_looked_outside or work.sources or work.tools & {"read_document", "find_text", "run_python"})

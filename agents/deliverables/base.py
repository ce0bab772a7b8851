"""What every kind of deliverable has."""

from teamroom.agents.run.job import Job
from teamroom.agents.run.state.log import Work
from teamroom.agents.teams.roster import Agent, Roster
from teamroom.agents.tools import builtin
from teamroom.workspace.journal.events import Contract, Step


class Deliverable:
    name: str
    """What a plan calls it."""
    about = ""
    """What the planner is told of it, if its name does not say enough."""
    is_file = False
    """Whether it is saved under the step's `file_name`."""
    is_the_answer = False
    """Whether it is delivered in the job's answer, which then may not be empty."""
    is_made_by_outside_agents = False
    """Whether an outside agent can make it with its own tools."""

    def tools(self) -> set[str]:
        """The names of the tools that make it."""
        return {name for name, tool in builtin.by_name().items() if tool.delivers == self.name}

    def can_be_made_by(self, roster: Roster, name: str) -> bool:
        member = roster.members[name]
        if isinstance(member, Agent):
            return bool(member.acp and self.is_made_by_outside_agents) or not self.tools().isdisjoint(member.tools)
        return member.kind != "debate" and any(self.can_be_made_by(roster, each) for each in member.members)

    def best_owners(self, roster: Roster, able: list[str], task: str) -> list[str]:
        """Those of the able members who best suit a task."""
        return able

    def owed(self, job: Job) -> Contract:
        """The part of the run's contract that falls to a step with this deliverable."""
        return Contract()

    def missing(self, job: Job, owed: Contract, answer: str | None) -> list[str]:
        """A sentence for each thing that the journal should show by now, and does not."""
        return []

    def out_of_reach(self, job: Job) -> str:
        """Why a further try would not deliver what is missing, or ""."""
        return ""

    def is_made_by_lead(self, lead: Job, step: Step) -> bool:
        """Whether a lead's own work stands in for this unfinished step."""
        return not self.tools().isdisjoint(lead.log.work.tools)

    def on_delivered(self, job: Job, answer: str) -> None:
        """Called once a step has delivered it."""

    def summary(self, work: Work) -> list[str]:
        """A line for each one that the journal shows."""
        return []

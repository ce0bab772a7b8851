"""A reply: an answer in words, which any member can give."""

from teamroom.agents.deliverables.base import Deliverable
from teamroom.agents.deliverables.finding import has_evidence
from teamroom.agents.run.job import Job
from teamroom.agents.teams.roster import Roster
from teamroom.workspace.journal.events import Contract, Step


class Reply(Deliverable):
    name = "reply"
    is_the_answer = True

    def can_be_made_by(self, roster: Roster, name: str) -> bool:
        return True

    def owed(self, job: Job) -> Contract:
        return Contract(lengths=job.contract.lengths if is_whole_plan(job) and not job.contract.files else [])

    def is_made_by_lead(self, lead: Job, step: Step) -> bool:
        return has_evidence(lead)


def is_whole_plan(job: Job) -> bool:
    """Whether the goal's plan has this step alone, so that its reply is the run's answer."""
    return [step.id for step in job.state.logs[None].plan.steps] == [job.step]

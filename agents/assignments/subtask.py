"""A step of a plan."""

from dataclasses import dataclass

from teamroom.agents import deliverables
from teamroom.agents.deliverables.reply import is_whole_plan
from teamroom.agents.run.job import Assignment, Job
from teamroom.agents.run.state.log import step_above
from teamroom.workspace.journal.events import Contract


@dataclass(frozen=True, kw_only=True)
class Subtask(Assignment):
    deliverable: str
    fan_out: str | None = None
    """The name of the fan-out that does it in many parts, if it is not done by its owner alone."""

    def graph(self) -> str | None:
        return self.fan_out and f"fanouts.{self.fan_out}"

    def handover(self, job: Job) -> str:
        return "" if is_self_given(job) else self.task

    def owed(self, job: Job) -> Contract:
        return deliverables.named(self.deliverable).owed(job)

    def is_for_the_person(self, job: Job) -> bool:
        return self.deliverable == deliverables.REPLY.name and is_whole_plan(job)

    def is_judged(self) -> bool:
        return self.deliverable != deliverables.FINDING.name

    async def accepted(self, job: Job, answer: str) -> str:
        deliverables.named(self.deliverable).on_delivered(job, answer)
        return answer


def is_self_given(job: Job) -> bool:
    """Whether this is a step that a member gave to itself."""
    return job.step is not None and job.state.logs[step_above(job.step)].path == job.path

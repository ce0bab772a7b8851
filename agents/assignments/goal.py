"""The person's goal, which the run's first member is given."""

from teamroom.agents import deliverables
from teamroom.agents.run.job import Assignment, Job
from teamroom.workspace.journal.events import Contract


class Goal(Assignment):
    def request(self) -> str:
        return f"The person asks: {self.task}"

    def owed(self, job: Job) -> Contract:
        """The run's contract, less the work that the person has struck from a plan."""
        contract, struck = job.contract, job.state.struck_out
        gone = {step.file_name for step in struck if step.deliverable == deliverables.FILE.name}
        files = [each for each in contract.files if each.action != "keep" and each.file_name not in gone]
        chart = contract.chart and all(step.deliverable != deliverables.CHART.name for step in struck)
        return Contract(files=files, chart=chart, lengths=contract.lengths)

    def is_for_the_person(self, job: Job) -> bool:
        return True

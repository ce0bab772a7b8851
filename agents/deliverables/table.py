"""A table with a row for each document, which workers fill."""

from teamroom.agents.deliverables.file import File
from teamroom.agents.run.job import Job
from teamroom.workspace.journal.events import Contract


class Table(File):
    name = "table"
    about = "the same questions put to each of the person's documents, saved as .xlsx or .csv"
    is_finished_text = False
    is_made_by_outside_agents = False

    def missing(self, job: Job, owed: Contract, answer: str | None) -> list[str]:
        is_filled = not self.tools().isdisjoint(job.log.work.tools)
        return super().missing(job, owed, answer) if is_filled else ["No table has been filled with fill_table."]

"""An outline: a file that a later step writes from."""

from teamroom.agents.deliverables.file import File, name_of
from teamroom.agents.run.job import Job
from teamroom.workspace.journal.events import Contract, Owed


class Outline(File):
    name = "outline"
    is_made_by_debates = False

    def owed(self, job: Job) -> Contract:
        return Contract(files=[Owed(name_of(job))])  # the contract's lengths are for the finished text

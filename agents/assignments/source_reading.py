"""Answering a step's question from one document."""

from dataclasses import dataclass

from teamroom.agents.assignments.subtask import Subtask
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_of
from teamroom.workspace.journal.events import Call


@dataclass(frozen=True, kw_only=True)
class SourceReading(Subtask):
    source: str

    def handover(self, job: Job) -> str:
        return ""  # its first call says as much

    def first_call(self) -> Call:
        return call_of("read_source", source=self.source)

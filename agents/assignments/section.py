"""One section of a long document: the research for it, and writing it."""

from dataclasses import dataclass

from teamroom.agents.assignments.subtask import Subtask, is_self_given
from teamroom.agents.run.job import Job
from teamroom.workspace.citations.lengths import Range


class SectionResearch(Subtask):
    """Finding passages for a section. Its writer reads those, so no answer need be drawn from them."""

    def handover(self, job: Job) -> str:
        return ""  # the search that it makes shows its topic

    async def accepted(self, job: Job, answer: str) -> str:
        return answer  # unlike other findings, it is not stored as a memory


@dataclass(frozen=True, kw_only=True)
class Section(Subtask):
    title: str
    length: Range | None
    document: str
    """The name of the file that it is a part of."""
    lacks_sources: bool
    """Whether the research for it found nothing."""

    def handover(self, job: Job) -> str:
        return "" if is_self_given(job) else self.title

    def obstacle(self) -> str:
        return "No source of its own was found for it." if self.lacks_sources else ""

    def draft_of(self) -> tuple[str, str]:
        return self.document, f"## {self.title}\n\n"

    def flaws(self, job: Job, reply: str) -> list[str]:
        fault = self.length.fault(reply, "The section") if self.length else ""
        return [fault] if fault else []

    def is_judged(self) -> bool:
        return False

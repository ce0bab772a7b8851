"""One section of a long document: the research for it, and writing it."""

from dataclasses import dataclass, replace

from teamroom.agents import prompts
from teamroom.agents.assignments.subtask import Subtask, is_self_given
from teamroom.agents.deliverables import lengths
from teamroom.agents.run.job import Input, Job
from teamroom.agents.run.state.steps import is_within
from teamroom.agents.teams.roster import agent_like
from teamroom.workspace.citations.lengths import Range
from teamroom.workspace.citations.sentences import URL
from teamroom.workspace.journal.events import Step
from teamroom.workspace.text.wording import one_line

GLIMPSE = 240
"""The characters that a section's writer sees of what was found for each other section."""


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


def assigned(whole: Job, part: Job) -> Job:
    """The job of one of the whole document's steps, with the assignment to research or to write its section."""
    heading, _, change = part.task.partition("\n")  # the editor adds any change that it asks for
    if part.assignment.deliverable == "finding":
        task = " ".join([f"{topic(whole)}: {heading}", *URL.findall(whole.task)])
        return replace(part, assignment=SectionResearch(task=task, deliverable="finding"))
    found, research = _best_passages(whole), whole.plan.by_id.get(research_for(str(part.step)))
    length = _length(whole, len(found) or len(writing_steps(whole)))
    others = "\n".join(
        f"- {title(step)}: {found[research_for(step.id)]}" if research_for(step.id) in found else f"- {title(step)}"
        for step in writing_steps(whole)
        if step.id != part.step
    )
    size = f", in about {length.aim} {length.unit}" if length else ""
    inputs = with_findings(whole).assignment.inputs
    if research and (result := whole.state.steps.result_of(research)):
        inputs += (Input(heading, result),)
    section = Section(
        task=prompts.render("section", title=heading, size=size, whole=whole.task, others=others, change=change),
        deliverable="reply",
        inputs=inputs,
        title=heading,
        length=length,
        document=str(whole.assignment.file_name),
        lacks_sources=research is not None and research.id not in found,
    )
    return replace(part, member=agent_like(part.member), assignment=section)


def topic(whole: Job) -> str:
    """The document's title, or until it has one, the first line of its task."""
    return whole.plan.title or one_line(whole.task.partition("\n")[0], 120)


def title(step: Step) -> str:
    return step.task.partition("\n")[0]


def writing_steps(whole: Job) -> list[Step]:
    """The steps that write sections. The others research them."""
    return [step for step in whole.plan.steps if step.deliverable == "reply"]


def research_for(section: str) -> str:
    """The id of the step that researches a section, given that of the step that writes it: 1.r2 for 1.2."""
    return ".r".join(section.rsplit(".", 1))


def findings(whole: Job) -> list[Input]:
    """What the run's other steps had found in the sources when this one began. The sections are written from that."""
    steps, found = whole.state.steps, list[Input]()
    for step in steps.under(None):
        if step.deliverable != "finding" or steps.is_handed_on(step) or is_within(step.id, whole.step):
            continue
        if (result := steps.result_of(step)) and result.ok and result.sources and result.seq < whole.log.first_seq:
            found.append(Input(step.task, result))
    return found


def with_findings(whole: Job) -> Job:
    """The job with those findings among its inputs, whether or not its step comes after them."""
    given = whole.assignment.inputs
    more = [each for each in findings(whole) if not any(each.result.text in one.result.text for one in given)]
    return replace(whole, assignment=replace(whole.assignment, inputs=(*given, *more)))


def _length(whole: Job, sections: int) -> Range | None:
    """One section's share of the length that was asked for. Some is kept for the editor's opening and close."""
    total = lengths.asked(whole)
    editors_share = 0 if whole.contract.creative else min(sections / 5, 1)
    return total and total.share(sections + editors_share)


def _best_passages(whole: Job) -> dict[str, str]:
    """A glimpse of the best passage that each research step found, by the step's id.

    The two best of each earlier step are passed over, unless the step found no others.
    """
    found, taken = {}, set[str]()
    for step in whole.plan.steps:
        if step.deliverable == "finding" and (result := whole.state.steps.result_of(step)) and result.sources:
            fresh = [id for id in result.sources if id not in taken]
            found[step.id] = one_line(whole.state.sources[(fresh or result.sources)[0]].text, GLIMPSE)
            taken.update(fresh[:2])
    return found

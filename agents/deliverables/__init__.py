"""What a step can deliver. Each kind says who can make one, what is missing of it, and how it is summed up."""

from teamroom.agents.deliverables import lengths
from teamroom.agents.deliverables.base import Deliverable
from teamroom.agents.deliverables.chart import Chart
from teamroom.agents.deliverables.file import File
from teamroom.agents.deliverables.finding import Finding
from teamroom.agents.deliverables.outline import Outline
from teamroom.agents.deliverables.reply import Reply
from teamroom.agents.deliverables.table import Table
from teamroom.agents.run.job import Job
from teamroom.agents.run.state.log import Work

KINDS: list[Deliverable] = [
    FINDING := Finding(),
    OUTLINE := Outline(),
    FILE := File(),
    TABLE := Table(),
    CHART := Chart(),
    REPLY := Reply(),
]


def named(name: str) -> Deliverable:
    return next(kind for kind in KINDS if kind.name == name)


def of(job: Job) -> list[Deliverable]:
    """The kinds by which a job is checked: its own, or else those that a contract can ask for."""
    return [named(name)] if (name := job.assignment.deliverable) else [FILE, CHART]


def missing(job: Job, answer: str | None) -> list[str]:
    """A sentence for each thing that the job owes and has not delivered. With no answer, only its work is checked."""
    owed, kinds = job.assignment.owed(job), of(job)
    found = [why for kind in kinds for why in kind.missing(job, owed, answer)] or lengths.missed(job, owed, answer)
    needs_words = any(kind.is_the_answer for kind in kinds) or not (job.log.work.files or job.log.work.charts)
    if not found and needs_words and answer is not None and not answer.strip():
        return ["There is no answer."]
    return found


def summary(work: Work) -> str:
    """What the journal shows was made, with a line for each thing."""
    return "\n".join(dict.fromkeys(line for kind in KINDS for line in kind.summary(work)))

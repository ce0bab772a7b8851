"""Whether a file or an answer has the length that the contract asks for."""

from teamroom.agents.claims import given
from teamroom.agents.deliverables import file
from teamroom.agents.run.job import Job
from teamroom.workspace.citations.lengths import Range
from teamroom.workspace.journal.events import Contract, Length


def asked(job: Job) -> Range | None:
    """The length that the job owes, if it is one that can be shared out among sections."""
    lengths = job.assignment.owed(job).lengths
    return next((Range.of(each) for each in lengths if each.unit in ("words", "characters", "pages")), None)


def missed(job: Job, owed: Contract, answer: str | None) -> list[str]:
    """A sentence on the first length that is missed, if any."""
    return [why for length in owed.lengths if (why := _fault(job, owed, length, answer))][:1]


def _fault(job: Job, owed: Contract, length: Length, answer: str | None) -> str:
    """How the one file that a length is for misses it, or the answer if there is no file; or "".

    In a file that was there before the run, either the whole or what was added may meet the length.
    """
    wanted, names = Range.of(length), file.written(job)
    if only := length.file_name or (owed.files[0].file_name if len(owed.files) == 1 else None):
        names = [name for name in names if file.matches(name, only)]
    if not (names or owed.files or length.file_name):
        return wanted.fault(answer, "The answer") if answer else ""
    if len(names) != 1 or (text := file.text_of(job, names[0])) is None:
        return ""
    before = set(given.before_the_run(job.run, names[0]).splitlines())
    added = "\n".join(line for line in text.splitlines() if line not in before)
    return wanted.fault(added, names[0]) and wanted.fault(text, names[0])

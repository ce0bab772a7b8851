"""A file that is to be written, changed, moved or deleted, and whether the journal shows that it was."""

from contextlib import suppress
from itertools import chain, count
from pathlib import PurePath

from teamroom.agents.claims import given
from teamroom.agents.deliverables.base import Deliverable
from teamroom.agents.run.job import Job
from teamroom.agents.run.state.log import Work
from teamroom.agents.teams.roster import Roster, Team
from teamroom.workspace.errors import Problem
from teamroom.workspace.files import formats
from teamroom.workspace.grid import saving
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.journal.events import PERSON, Contract, Owed, Step
from teamroom.workspace.review import editable


class File(Deliverable):
    name = "file"
    is_file = True
    is_made_by_outside_agents = True
    is_finished_text = True
    """Whether it is prose for the person to read. Only that is held to a length, or can be a debate's minutes."""

    def can_be_made_by(self, roster: Roster, name: str) -> bool:
        is_debate = isinstance(member := roster.members[name], Team) and member.kind == "debate"
        return self.is_finished_text if is_debate else super().can_be_made_by(roster, name)

    def owed(self, job: Job) -> Contract:
        """The step's file, and any length that can only be meant for it."""
        name = name_of(job)
        if not self.is_finished_text:
            return Contract(files=[Owed(name)])
        planned = [step.file_name for step in job.state.logs[None].plan.steps if step.deliverable == self.name]
        lengths = []
        if len(planned) == 1:
            lengths = [each for each in job.contract.lengths if each.file_name in (None, name)]
        elif name and planned.count(name) == 1:
            lengths = [each for each in job.contract.lengths if each.file_name == name]
        return Contract(files=[Owed(name)], lengths=lengths)

    def missing(self, job: Job, owed: Contract, answer: str | None) -> list[str]:
        absent = [self._lacking(job, each) for each in undelivered(job, _needing_no_change(job, answer))]
        broken = [_format_fault(job, name) for name in written(job) if owed.files]
        return [*dict.fromkeys(absent), *filter(None, broken)]

    def is_made_by_lead(self, lead: Job, step: Step) -> bool:
        own = [name for name, change in lead.log.work.files.items() if change.step == lead.step]
        return step.file_name in own if step.file_name else bool(own)

    def summary(self, work: Work) -> list[str]:
        moved = {change.moved_from: name for name, change in work.files.items() if change.moved_from}
        lines = []
        for name, change in work.files.items():
            if not (change.hash or change.moved_from):
                lines.append(f"Moved {name} to {moved[name]}." if name in moved else f"Deleted {name}.")
            elif not change.moved_from:
                lines.append(f"Saved {name} (version {change.version}).")
        return lines

    def _lacking(self, job: Job, file: Owed) -> str:
        if file.action in ("move", "delete"):
            return f"{file.file_name or 'The file'} has not been {file.action}d."
        if file.file_name is None:
            return f"No {'further ' if written(job) else ''}{self.name} has been saved."
        return f"{file.file_name} has not been {'changed' if file.action == 'edit' else 'written'}."


def name_of(job: Job) -> str | None:
    """The name of a step's file: the planned one, unless a steer has since put another in its place in the contract."""
    planned, now = job.assignment.file_name, [each.file_name for each in job.contract.files]
    first = [each.file_name for each in (job.state.first_contract or Contract()).files]
    was_one_added = len(now) > max(len(first), 1)
    if not planned or planned in now or was_one_added:
        return planned
    taken = {*first, *(step.file_name for log in job.state.logs.values() for step in log.plan.steps)}
    return next((name for name in now if name and name not in taken), planned)


def written(job: Job) -> list[str]:
    """The files that the job has saved, and that are still there."""
    return [name for name in job.log.work.files if job.run.folder.has(name)]


def undelivered(job: Job, unchanged: tuple[str, ...] = ()) -> list[Owed]:
    """The files that the job owes and has not delivered. Those in `unchanged` count as delivered."""
    owed = job.assignment.owed(job).files
    saved = [*(name for name in written(job) if _has_changed(job, name)), *unchanged]
    spare = [name for name in saved if not any(each.file_name and matches(name, each.file_name) for each in owed)]
    removed = [name for name, change in job.log.work.files.items() if not change.hash]

    def is_delivered(file: Owed) -> bool:
        if file.file_name is None and file.action in ("move", "delete"):
            return bool(removed)
        if file.file_name is None:  # any saved file that is not otherwise owed will do, once
            return bool(spare and spare.pop())
        if file.action != "delete" and any(matches(name, file.file_name) for name in saved):
            return True
        is_gone = any(matches(name, file.file_name) and _hash_at_start(job, name) for name in removed)
        return is_gone and file.action not in ("write", "edit")

    return [each for each in owed if not is_delivered(each)]


def absent_inputs(job: Job) -> list[str]:
    """A sentence for each file that the person meant to supply and did not."""
    absent = [name for name in job.contract.reads if not exists(job, name) and name not in job.state.files]
    return [f"{name} is not in the workspace or the sources." for name in absent]


def exists(job: Job, name: str) -> bool:
    """Whether the file is in the workspace or among the sources."""
    folder, sources = job.run.folder, job.run.sources
    return bool(folder.has(name) or sources.names.fitting(name) or any(matches(each, name) for each in folder.names()))


def matches(name: str, wanted: str) -> bool:
    """Whether a file has the wanted name, in any folder, or has it as the last word of a name with spaces."""
    tail = PurePath(wanted).parts
    return PurePath(name).parts[-len(tail) :] == tail or name.endswith(f" {wanted}")


def is_draft(job: Job, name: str) -> bool:
    """Whether the file is an agent's, and holds none of the person's words."""
    return job.run.folder.has(name) and not job.run.files.is_personal(name, job.run.files.peek(name))


def free_name(job: Job, wanted: str) -> str:
    """The name, with a number if a file has it already."""
    path = PurePath(wanted)
    names = chain([wanted], (str(path.with_stem(f"{path.stem}-{number}")) for number in count(2)))
    return next(name for name in names if not job.run.folder.has(name))


def text_of(job: Job, name: str) -> str | None:
    """A file's text, if it has any. That of a workbook which the run has filled is its rows."""
    if name in job.state.tables and name.lower().endswith(".xlsx"):
        return saving.as_csv(Grid.load(job.run.services.journal, name)).decode()
    with suppress(Problem):
        return editable.decode(job.run.files.peek(name) or b"", name)
    return None


def _hash_at_start(job: Job, name: str) -> str:
    """The file's hash as the run found it, or "" if it was not there."""
    versions, began = job.run.files.versions.of(name), job.state.began
    first = next((each for each in versions if each.seq > began), None)
    if first and first.author == PERSON:  # their own version is stored only when the run first meets it
        return first.hash
    earlier = [each for each in versions if each.seq < began]
    return earlier[-1].hash if earlier else ""


def _has_changed(job: Job, name: str) -> bool:
    """Whether a saved file counts as changed. One that was to be edited must differ from how the run found it."""
    is_edit = Owed(name, "edit") in job.contract.files
    return not (is_edit and job.log.work.files[name].hash == _hash_at_start(job, name))


def _needing_no_change(job: Job, answer: str | None) -> tuple[str, ...]:
    """The files of a reopened step that may stay as they are: its agent has read them, and says so a second time."""
    log = job.log
    insists = answer and log.retries.rejections
    if not (insists and log.previous and log.previous.ok):
        return ()
    return tuple(name for name in log.previous.files if name in log.calls.seen)


def _format_fault(job: Job, name: str) -> str:
    """What is wrong with a file's format, or "". A file that was broken before the run is not the run's to fix."""
    if not formats.is_checked(name) or job.log.work.files[name].moved_from:
        return ""
    before = given.before_the_run(job.run, name)
    return "" if before and formats.fault(name, before) else formats.fault(name, text_of(job, name) or "")

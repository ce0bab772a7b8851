"""What a job owes, and whether the journal shows that it was delivered."""

from contextlib import suppress
from pathlib import PurePath

from teamroom.agents.claims import given
from teamroom.agents.run.job import Job
from teamroom.agents.run.state.log import Evidence
from teamroom.agents.teams.roster import Agent, Member, Roster
from teamroom.agents.tools import builtin
from teamroom.agents.tools.builtin.charts import chart_summary
from teamroom.workspace.citations.lengths import Range
from teamroom.workspace.errors import Problem
from teamroom.workspace.files import formats
from teamroom.workspace.journal.events import PERSON, Contract, Deliverable, Length, Owed
from teamroom.workspace.text import reading


def of_agent(agent: Member) -> set[Deliverable]:
    """The kinds of deliverable that an agent's tools can make. Anyone can also reply."""
    return {kind for name in agent.tools if name in builtin.by_name() and (kind := builtin.by_name()[name].delivers)}


def of_member(roster: Roster, name: str) -> set[Deliverable]:
    member = roster.members[name]
    if isinstance(member, Agent):
        return of_agent(member)
    return {"file"} if member.kind == "debate" else set().union(*(of_member(roster, each) for each in member.members))


def can_search(job: Job, tool: str) -> bool:
    if tool == "search_sources":
        return bool(job.sources.given or job.sources.own)
    return job.run.web.is_up if tool == "web_search" else not (job.options.private or job.run.web.is_down)


def owed(job: Job) -> Contract:
    """The run's contract, less what the person struck from a plan; or for a step, its part of that."""
    contract, struck = job.contract, job.state.struck_out
    if job.step is None:
        gone = {step.file_name for step in struck if step.deliverable == "file"}
        files = [each for each in contract.files if each.action != "keep" and each.file_name not in gone]
        chart = contract.chart and all(step.deliverable != "chart" for step in struck)
        return Contract(files=files, chart=chart, lengths=contract.lengths)
    name, steps = renamed(job) or job.file_name, job.state.logs[None].plan.steps
    files = [Owed(name)] if job.deliverable in ("file", "outline") else []
    alike = [step for step in steps if step.deliverable == job.deliverable]
    is_the_file = job.deliverable == "file" and (len(alike) == 1 or [each.file_name for each in alike].count(name) == 1)
    is_the_answer = job.deliverable == "reply" and [step.id for step in steps] == [job.step] and not contract.files
    lengths = [
        each
        for each in contract.lengths
        if (is_the_file and (each.file_name == name if each.file_name else len(alike) == 1)) or is_the_answer
    ]
    return Contract(files=files, chart=job.deliverable == "chart", lengths=[] if job.seat else lengths)


def length_asked(job: Job) -> Range | None:
    """The length that the job owes, if it is in words or characters, which can be shared out among sections."""
    ranges = [Range.of(each) for each in owed(job).lengths if each.unit in ("words", "characters", "pages")]
    return ranges[0] if ranges else None


def renamed(job: Job) -> str | None:
    """The name that an amendment gave to this step's file in place of the planned one."""
    state = job.state
    first, now = ([each.file_name for each in one.files] for one in (state.first_contract or Contract(), job.contract))
    if not job.file_name or job.file_name in now or len(now) > max(len(first), 1):
        return None
    planned = {step.file_name for log in state.logs.values() for step in log.plan.steps}
    return next((name for name in now if name and name not in first and name not in planned), None)


def written(job: Job) -> list[str]:
    return [name for name in job.log.evidence.files if job.folder.has(name)]


def undelivered(job: Job, kept: tuple[str, ...] = ()) -> list[Owed]:
    """The files that are owed and not yet delivered. Those in `kept` count though they did not change."""
    files = owed(job).files
    there = [*(name for name in written(job) if _has_changed(job, name)), *kept]
    spare = [name for name in there if not any(each.file_name and _is(name, each.file_name) for each in files)]
    found = []
    for each in files:
        if each.file_name is None and each.action in ("move", "delete"):
            is_met = any(not change.hash for change in job.log.evidence.files.values())
        elif each.file_name is None:
            is_met = bool(spare and spare.pop())
        else:
            is_met = (each.action != "delete" and any(_is(name, each.file_name) for name in there)) or _is_gone(
                job, each
            )
        found += [] if is_met else [each]
    return found


def missing(job: Job, answer: str | None) -> list[str]:
    """A sentence for each thing that is owed and not there. With no answer, only the work is judged."""
    evidence, contract = job.log.evidence, owed(job)
    found = list(dict.fromkeys(_lacking(job, each) for each in undelivered(job, _left_as_they_were(job, answer))))
    found += filter(None, (_format_fault(job, name) for name in written(job) if contract.files))
    if job.deliverable == "finding" and not has_looked(job):
        found.append("No source has been found.")
    if contract.chart and not evidence.charts:
        found.append("No chart has been drawn.")
    found += filter(None, (_length_fault(job, each, answer) for each in contract.lengths if not found))
    speaks_for_itself = job.deliverable not in ("finding", "reply") and bool(evidence.files or evidence.charts)
    if answer is not None and not (found or speaks_for_itself or answer.strip()):
        found.append("There is no answer.")
    return found


def has_looked(job: Job) -> bool:
    """Whether the job has found a source, read or searched a file, or run code. Each counts as a finding."""
    evidence = job.log.evidence
    return bool(evidence.sources or evidence.tools & {"read_document", "find_text", "run_python"})


def has_searched(job: Job) -> bool:
    """Whether the job has tried a tool that finds sources, with or without success."""
    return any(
        name in builtin.by_name() and builtin.by_name()[name].delivers == "finding" for name, _ in job.log.calls.tried
    )


def shortfall(job: Job) -> str:
    """What a job that is out of tries last said, and why it is not done."""
    log = job.log
    why = " ".join(
        [
            *(missing(job, log.retries.refused if log.retries.refusals else None) or [log.retries.complaint]),
            job.exhausted() or "",
        ]
    )
    return "\n\n".join(filter(None, [log.retries.refused, why.strip()]))


def summary(job: Job) -> str:
    """What the journal shows that the job made, in words."""
    return "\n".join(summary_lines(job.log.evidence))


def summary_lines(evidence: Evidence) -> list[str]:
    moved = {change.moved_from: name for name, change in evidence.files.items() if change.moved_from}
    lines = [
        f"Moved {name} to {moved[name]}."
        if name in moved and not change.hash
        else f"Saved {name} (version {change.version})."
        if change.hash
        else f"Deleted {name}."
        for name, change in evidence.files.items()
        if not change.moved_from
    ]
    return [*lines, *map(chart_summary, {chart.title: chart for chart in evidence.charts}.values())]


def absent_inputs(job: Job) -> list[str]:
    """A sentence for each file that the person meant to supply and did not. No model is asked to make it up."""
    absent = [name for name in job.contract.reads if not exists(job, name) and name not in job.state.files]
    return [f"{name} is not in the workspace or the sources." for name in absent]


def exists(job: Job, name: str) -> bool:
    """Whether the file is in the workspace or among the sources."""
    run = job.run
    return (
        run.folder.has(name)
        or bool(run.sources.names.fitting(name))
        or any(_is(each, name) for each in run.folder.names())
    )


def _is(name: str, wanted: str) -> bool:
    tail = PurePath(wanted).parts
    return PurePath(name).parts[-len(tail) :] == tail or name.endswith(f" {wanted}")


def _found_as(job: Job, name: str) -> str:
    """The file's hash as the run found it."""
    versions, began = job.files.versions.of(name), job.state.began
    first = next((each for each in versions if each.seq > began), None)
    earlier = [first] if first and first.author == PERSON else [each for each in versions if each.seq < began]
    return earlier[-1].hash if earlier else ""


def _has_changed(job: Job, name: str) -> bool:
    """Whether a saved file counts as changed. One that was to be edited must differ from how the run found it."""
    is_edit = Owed(name, "edit") in job.contract.files
    return not (is_edit and job.log.evidence.files[name].hash == _found_as(job, name))


def _is_gone(job: Job, file: Owed) -> bool:
    removed = (name for name, change in job.log.evidence.files.items() if not change.hash and _found_as(job, name))
    return file.action not in ("write", "edit") and any(_is(name, str(file.file_name)) for name in removed)


def _lacking(job: Job, file: Owed) -> str:
    if file.action in ("move", "delete"):
        return f"{file.file_name or 'The file'} has not been {file.action}d."
    if file.file_name is None:
        return f"No {'further ' * bool(written(job))}{job.deliverable or 'file'} has been saved."
    return f"{file.file_name} has not been {'changed' if file.action == 'edit' else 'written'}."


def _left_as_they_were(job: Job, answer: str | None) -> tuple[str, ...]:
    """The files from a reopened step's last round that count as delivered with no change.

    The agent must have had an answer sent back once, and have read them.
    """
    log = job.log
    if not (answer and log.previous and log.previous.ok and log.retries.refusals):
        return ()
    return tuple(name for name in log.previous.files if name in log.calls.seen)


def text_of(job: Job, name: str) -> str | None:
    with suppress(Problem):
        return reading.decode(job.files.peek(name) or b"", name)
    return None


def _format_fault(job: Job, name: str) -> str:
    """What is wrong with a file's format, or "". A file that was broken before the run is not the run's to fix."""
    if not formats.is_checked(name) or job.log.evidence.files[name].moved_from:
        return ""
    before = given.before_the_run(job.run, name)
    return "" if before and formats.fault(name, before) else formats.fault(name, text_of(job, name) or "")


def _length_fault(job: Job, length: Length, answer: str | None) -> str:
    """How the file or the answer misses a length, or "".

    In a file that was there before, either the whole or what was added may meet it.
    """
    wanted, names = Range.of(length), written(job)
    files = owed(job).files
    if only := length.file_name or (files[0].file_name if len(files) == 1 else None):
        names = [name for name in names if _is(name, only)]
    if not (names or files or length.file_name):
        return wanted.fault(answer, "The answer") if answer else ""
    if len(names) != 1 or (text := text_of(job, names[0])) is None:
        return ""
    before = set(given.before_the_run(job.run, names[0]).splitlines())
    added = "\n".join(line for line in text.splitlines() if line not in before)
    return wanted.fault(added, names[0]) and wanted.fault(text, names[0])

"""What code tells a member: its instructions, and news of files that changed under it."""

from contextlib import suppress

from teamroom.agents.models import window
from teamroom.agents.models.messages import Turn, tokens
from teamroom.agents.run import attachments, editions
from teamroom.agents.run.job import Job
from teamroom.agents.run.state.log import Outcome
from teamroom.agents.tools import passages
from teamroom.workspace.citations import sentences
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import PERSON, Briefed, Steer
from teamroom.workspace.sources import evidence
from teamroom.workspace.text.wording import listed, plural, shorten

LISTED = 60
HISTORY = 100
WATCHED = 8
"""A job is told of changes to this many of the files that it saw last. Writes check every file."""


def brief(job: Job, budget: int) -> None:
    """Give the job its opening message, once. A turn in a talk gets none, as it opens with the transcript."""
    if job.chat.briefed or job.seat:
        return
    parts = [*background(job, budget), file_list(job)]
    if job.log.previous:
        parts.append(f"This is to be done again. Last time it ended with: {shorten(job.log.previous.text, 600)}")
    parts.append(request(job))
    if job.deliverable:
        parts.append(f"Deliverable: {job.deliverable}" + (f", saved as {job.file_name}" if job.file_name else ""))
    job.emit(Briefed(text="\n\n".join(filter(None, parts)), pinned=True))


def request(job: Job) -> str:
    return f"Your task: {job.task}" if job.step else f"The person asks: {job.task}"


def background(job: Job, budget: int) -> list[str]:
    """The context for a task: earlier runs, attachments, the goal, earlier steps' results and rejected sources."""
    parts = [earlier(job), *_found_earlier(job, budget), *attachments.of(job.run, job.run.goal, budget)]
    if job.step and job.task != job.run.goal:
        parts.append(f"The person's goal, of which you do only your part: {job.run.goal}")
    for each in job.inputs:
        result = window.clip(each.outcome.text, budget // len(job.inputs))
        files = f" (files: {', '.join(each.outcome.files)})" if each.outcome.files else ""
        parts.append(f"Result of “{shorten(each.step.task, 120)}”{files}:\n{result}")
        parts += cited_passages(job, each.outcome, budget // len(job.inputs))
    if distrusted := [each.id for each in job.state.sources.values() if evidence.is_from(each, job.sources.rejected)]:
        parts.append(f"The person has rejected {', '.join(distrusted)}. Do again without them what rested on them.")
    return list(filter(None, parts))


def cited_passages(job: Job, outcome: Outcome, budget: int) -> list[str]:
    """The passages that a result cites, or else those it was drawn from, so that its reader can cite them too."""
    known, shown = job.state.sources, []
    for id in [id for id in sentences.ids_in(outcome.text) if id in known] or (
        () if outcome.files else outcome.sources
    ):
        is_current = not known[id].withdrawn and not evidence.is_from(known[id], job.sources.rejected)
        if is_current and (budget := budget - tokens(known[id].text)) > 0:
            shown.append(passages.as_data(known[id]))
    return shown


def _found_earlier(job: Job, budget: int) -> list[str]:
    """The passages of the runs that this one follows up: first those that they cited, then the latest."""
    runs, known = {run.id for run in job.run.earlier}, job.state.sources
    answers = " ".join(run.finished.answer for run in job.run.earlier if run.finished)
    reports = evidence.latest_reports(job.run.services.journal).values() if runs and known else ()
    cited = [claim.source for report in reports if report.run in runs for claim in report.claims if claim.source]
    ids = [*sentences.ids_in(answers), *cited, *(id for id in reversed(known) if known[id].run in runs)]
    return cited_passages(
        job, Outcome(True, "", sources=tuple(id for id in dict.fromkeys(ids) if id in known)), budget // 2
    )


def conversation(job: Job) -> list[Turn]:
    return [*(job.seat.talk if job.seat else ()), *job.chat.turns]


def role(job: Job) -> str:
    """Who an agent is, and in a talk how it is to behave."""
    return "\n".join(filter(None, [job.agent.role, job.seat.rules if job.seat else ""]))


def earlier(job: Job) -> str:
    """What was said before this run: any given history, and earlier runs' goals, steers and answers."""
    lines = [
        f"Earlier, {'the person' if line.sender == PERSON else line.sender} said: {shorten(line.text, 4000)}"
        for line in job.run.history[-HISTORY:]
    ]
    for run in job.run.earlier:
        lines.append(f"Earlier, the person asked: {shorten(run.started.goal, 600)}")
        steers = {
            each.id: each
            for each in job.run.services.journal.select("run = ? AND type = 'steer'", run.id)
            if isinstance(each, Steer)
        }
        lines += [f"They added: {shorten(each.text, 600)}" for each in steers.values() if each.state != "withdrawn"]
        if run.finished:
            files = f" (files: {', '.join(run.finished.files[:20])})" if run.finished.files else ""
            lines.append(f"The answer was{files}: {shorten(run.finished.answer, 1500)}")
    return "\n".join(lines)


def file_list(job: Job) -> str:
    names = list(dict.fromkeys([*filter(job.folder.has, reversed(job.state.files)), *job.sources.in_workspace()]))
    sources = list(job.sources.given)
    lines = [f"Files in the workspace: {listed(names, LISTED) or 'none yet'}"]
    return "\n".join(
        [*lines, *[f"The person's {plural(len(sources), 'source')}: {listed(sources, LISTED)}"] * bool(sources)]
    )


def language(job: Job) -> str:
    return job.contract.language or "the language of the request"


def report_changes(job: Job) -> None:
    """Tell the job which of its files someone else has changed, and which of the run's passages are withdrawn."""
    withdrawn = [each for each in job.state.sources.values() if each.withdrawn and each.run == job.run.id]
    own = {job.sources.origin(name) for name in job.log.evidence.files} if withdrawn else set()
    unheard = (each for each in withdrawn if job.log.calls.noticed.get(each.id) != str(each.seq))
    if news := [each for each in unheard if each.origin not in own]:
        text = f"{editions.describe(news)} Cite those no more, and read again what you need."
        job.emit(Briefed(text=text, noticed={each.id: str(each.seq) for each in news}))
    changed = {}
    for name in list(job.log.calls.seen)[-WATCHED:]:
        with suppress(Problem):
            now = job.files.glance(name, job.emit)
            if now not in (job.log.calls.seen[name], job.log.calls.noticed.get(name)):
                changed[name] = now
    if changed:
        text = f"Someone else has changed {', '.join(changed)} since you saw it. Read it again before you rely on it."
        job.emit(Briefed(text=text, noticed=changed))

"""What code tells a member: its instructions, and news of files that changed under it."""

from contextlib import suppress

from teamroom.agents import prompts
from teamroom.agents.deliverables import lengths
from teamroom.agents.models import window
from teamroom.agents.models.messages import Request, Turn
from teamroom.agents.run import attachments, editions, tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.run.teamwork import board
from teamroom.workspace.citations import sentences
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import PERSON, Briefed, Steer
from teamroom.workspace.sources import evidence
from teamroom.workspace.text.wording import listed, plural, shorten

MOST_NAMES = 60
MOST_HISTORY = 100
WATCHED = 8
"""A job is told of changes to this many of the files that it saw last. Writes check every file."""


def brief(job: Job, budget: int) -> None:
    """Give the job its opening message, once. A turn in a talk gets none, as it opens with the transcript."""
    if job.chat.briefed or job.assignment.is_turn:
        return
    parts = [*background(job, budget), file_list(job)]
    is_in_a_team = "read_finding" in tool_calls.offered(job)
    if is_in_a_team:
        parts += [board.overview(job), board.earlier_messages(job)]
    if job.log.previous:
        parts.append(prompts.render("briefing.again", result=shorten(job.log.previous.text, 600)))
    parts.append((work := job.assignment).request())
    if work.deliverable:
        parts.append(f"Deliverable: {work.deliverable}" + (f", saved as {work.file_name}" if work.file_name else ""))
    if is_in_a_team and (length := lengths.asked(job)) and length.aim:
        parts.append(f"The person wants about {length.aim:,} {length.unit}.")
    job.emit(Briefed(text="\n\n".join(filter(None, parts)), pinned=True, lists_findings=is_in_a_team))


def background(job: Job, budget: int) -> list[str]:
    """The context for a task: earlier runs, attachments, the goal, earlier steps' results and rejected sources."""
    parts = [earlier(job), *attachments.passages(job.run, _cited_earlier(job), budget // 2)]
    parts += attachments.of(job.run, job.run.goal, budget)
    if job.step and job.task != job.run.goal:
        parts.append(prompts.render("briefing.goal", goal=job.run.goal))
    shown = set[str]()
    for task, result in job.assignment.inputs:
        share = budget // len(job.assignment.inputs)
        files = f" (files: {', '.join(result.files)})" if result.files else ""
        parts.append(f"Result of “{shorten(task, 120)}”{files}:\n{window.clip(result.text, share)}")
        cited = [id for id in sentences.ids_in(result.text) if id in job.state.sources]
        ids = [id for id in cited or (() if result.files else result.sources) if id not in shown]
        parts += (passages := attachments.passages(job.run, ids, share))
        shown.update(sentences.ids_in(" ".join(passages)))
    rejected = [each.id for each in job.state.sources.values() if evidence.is_from(each, job.run.sources.rejected)]
    if rejected:
        parts.append(prompts.render("briefing.rejected", ids=", ".join(rejected)))
    return list(filter(None, parts))


def _cited_earlier(job: Job) -> list[str]:
    """The ids of the passages that are cited in the answers and files of the runs that this one follows up."""
    runs = {run.id for run in job.run.earlier}
    answers = " ".join(run.finished.answer for run in job.run.earlier if run.finished)
    reports = evidence.latest_reports(job.run.services.journal).values() if runs and job.state.sources else ()
    in_files = [claim.source for report in reports if report.run in runs for claim in report.claims if claim.source]
    return [*sentences.ids_in(answers), *in_files]


def request(job: Job, prompt: str, **values: object) -> Request:
    """An agent's next request: the system prompt of this name, its conversation and its tools."""
    system = prompts.render(prompt, name=job.name, role=role(job), language=language(job), **values)
    return Request(system, conversation(job), tool_calls.specs(job))


def conversation(job: Job) -> list[Turn]:
    return [*job.assignment.history(), *job.chat.turns]


def role(job: Job) -> str:
    """Who a member is, and how it is to behave in a talk or a team."""
    manners = prompts.render("teamwork") if "send_message" in tool_calls.offered(job) else ""
    return "\n".join(filter(None, [job.member.role, job.assignment.instructions(), manners]))


def earlier(job: Job) -> str:
    """What was said before this run: any given history, and earlier runs' goals, steers and answers."""
    lines = [
        f"Earlier, {'the person' if line.sender == PERSON else line.sender} said: {shorten(line.text, 4000)}"
        for line in job.run.history[-MOST_HISTORY:]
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


def file_list(job: Job, *, with_sources: bool = True) -> str:
    changed = filter(job.run.folder.has, reversed(job.state.files))
    names = list(dict.fromkeys([*changed, *job.run.sources.in_workspace()]))
    text = f"Files in the workspace: {listed(names, MOST_NAMES) or 'none yet'}"
    if with_sources and (sources := list(job.run.sources.given)):
        text += f"\nThe person's {plural(len(sources), 'source')}: {listed(sources, MOST_NAMES)}"
    return text


def language(job: Job) -> str:
    return job.contract.language or "the language of the request"


def report_changes(job: Job) -> None:
    """Tell the job what its colleagues have found, which passages are withdrawn, and which of its files changed."""
    if job.chat.shown_findings and (found := board.news(job)):
        job.emit(Briefed(text=found, lists_findings=True))
    withdrawn = [each for each in job.state.sources.values() if each.withdrawn and each.run == job.run.id]
    own = {job.run.sources.origin(name) for name in job.log.work.files} if withdrawn else set()
    unheard = (each for each in withdrawn if job.log.calls.noticed.get(each.id) != str(each.seq))
    if news := [each for each in unheard if each.origin not in own]:
        text = prompts.render("briefing.withdrawn", news=editions.describe(news))
        job.emit(Briefed(text=text, noticed={each.id: str(each.seq) for each in news}))
    changed = {}
    for name in list(job.log.calls.seen)[-WATCHED:]:
        with suppress(Problem):
            now = job.run.files.glance(name, job.emit)
            if now not in (job.log.calls.seen[name], job.log.calls.noticed.get(name)):
                changed[name] = now
    if changed:
        text = prompts.render("briefing.changed", names=", ".join(changed))
        job.emit(Briefed(text=text, noticed=changed))

"""What a worker is shown of its colleagues' work, so that nothing is looked up twice."""

from itertools import takewhile

from teamroom.agents.models import window
from teamroom.agents.run.job import Job
from teamroom.agents.run.state.log import JobResult
from teamroom.agents.run.state.steps import is_within
from teamroom.agents.run.teamwork import addressing
from teamroom.agents.tools import passages
from teamroom.agents.tools.context import ToolContext
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import PERSON, Step
from teamroom.workspace.text.wording import listed, one_line

LISTED = 12
"""The most finished steps, and the most unfinished ones, in a list."""
EARLIER_MESSAGES = 6
STATES = {"running": "is working on", "pending": "will work on"}


def overview(job: Job) -> str:
    """Who else is in the team, and a line for each of their steps."""
    steps = job.state.steps
    others = [step for step in steps.under(None) if _is_a_colleagues(job, step)]
    done = [step for step in others if step.state == "done"]
    busy = sorted((step for step in others if step.state in STATES), key=lambda step: step.state != "running")
    lines = [_found(job, step) for step in done[-LISTED:]]
    lines += [f"- {steps.names.of(step.id)} {STATES[step.state]}: {one_line(step.task, 140)}" for step in busy[:LISTED]]
    if left_out := len(done) + len(busy) - len(lines):
        lines.append(f"- There are {left_out} more steps.")
    agents = job.run.roster.agents_in(job.run.roster.start).items()
    about = [f"{name} ({one_line(each.role, 70)})" if each.role else name for name, each in agents if name != job.name]
    team = f"You work as {steps.names.of(str(job.step))}. Your colleagues: {listed([addressing.LEAD, *about], LISTED)}."
    return "\n".join([team, passages.quoted("\n".join(lines))]) if lines else team


def news(job: Job) -> str:
    """A line for each finding that has come in since the job was last told."""
    recent = takewhile(lambda end: end.seq > job.chat.shown_findings, reversed(job.state.finished))
    ended = (job.state.steps.get(end.step) for end in recent if end.step)
    found = [step for step in ended if step and step.deliverable == "finding" and _is_a_colleagues(job, step)]
    lines = [_found(job, step) for step in reversed(found[:LISTED]) if job.state.steps.result_of(step)]
    return "\n".join(["Meanwhile, for your information:", passages.quoted("\n".join(lines))]) if lines else ""


def earlier_messages(job: Job) -> str:
    """What the job's member was asked or told while it had no step in hand, and what it replied."""
    mail, lines = job.state.mail, list[str]()
    for message in mail.sent.values():
        is_for_it = message.to in job.path[1:] and is_within(job.step, message.to_step) and message.sender != PERSON
        if is_for_it and not (message.readers or message.reply_to):
            said = [message, *filter(None, [mail.replies.get(message.id)])]
            lines.append("\n".join(f"{job.state.speaker_of(each)}: {one_line(each.text, 600)}" for each in said))
    shown = "\n".join(lines[-EARLIER_MESSAGES:])
    return shown and f"Messages before you began:\n{passages.quoted(shown)}"


def read(job: Job, context: ToolContext, name: str) -> str:
    """The results of a colleague's finished steps, with the passages that they rest on."""
    steps, who = job.state.steps, addressing.find(job.run.roster, job.state, name)
    own = [each for each in steps.under(None) if each.id == who.step or (not who.step and each.owner == who.name)]
    results = {step: result for step in own if step.state == "done" and (result := steps.result_of(step))}
    if not results:
        raise Problem(f"{name} has finished nothing yet. Ask with send_message, or go on without it.")
    share = context.budget // (3 * len(results))
    parts = [
        f"{steps.names.of(step.id)}, on “{one_line(step.task, 140)}”{_files(result)}:\n"
        + passages.quoted(window.clip(result.text, share))
        for step, result in results.items()
    ]
    context.budget -= context.budget // 3
    found = [id for result in results.values() if not result.files for id in result.sources]
    return "\n\n".join([*parts, *passages.cited_in(context, " ".join(each.text for each in results.values()), found)])


def _is_a_colleagues(job: Job, step: Step) -> bool:
    """Whether one other worker does this step, and its result is not among the job's own inputs."""
    result = job.state.steps.result_of(step)
    is_given = result and any(result.text == each.result.text for each in job.assignment.inputs)
    is_a_turn = (log := job.state.steps.log_of(step)) and log.is_turn
    return not (is_within(job.step, step.id) or job.state.steps.is_handed_on(step) or is_given or is_a_turn)


def _found(job: Job, step: Step) -> str:
    log = job.state.logs[step.id]
    assert log.result
    queries = [f"“{one_line(query, 60)}”" for query in log.work.queries]
    searched = f" (searched for {listed(queries, 4)})" if queries else ""
    name, task = job.state.steps.names.of(step.id), one_line(step.task, 100)
    return f"- {name} has done “{task}”{searched}{_files(log.result)}: {one_line(log.result.text, 240)}"


def _files(result: JobResult) -> str:
    return f" (files: {listed(list(result.files))})" if result.files else ""

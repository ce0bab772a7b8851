"""Sending a message to a colleague, and waiting for the reply."""

from teamroom.agents.run.job import Job
from teamroom.agents.run.run import Run
from teamroom.agents.run.teamwork import addressing
from teamroom.agents.run.teamwork.addressing import Addressee
from teamroom.agents.teams.roster import Team
from teamroom.agents.tools import passages
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.result import ToolError
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import events as ev

MOST_CHATTER = 12
"""The turns in a row that a job may spend on messages alone."""
LONGEST = 8000
"""Characters in a message."""
NO_WORDS = "Go on as you think best."
STEERED = (
    "Sent, but the person has spoken before the reply came. See to that first. "
    "The reply will reach you as a message. To wait for it, make the same call again."
)
REPLY_FOLLOWS = "The reply has come, as a message."


async def send(job: Job, context: ToolContext, to: str, text: str, wait: bool) -> str:
    """Send a message, unless this call did so before a resume, and return what its sender is told."""
    message = job.state.mail.by_call.get(context.call) or _post(job, context.call, to, text.strip(), wait)
    if not message.wait:
        why = " They are waiting for you, so you cannot wait for them. Reply to them first." if wait else ""
        return f"Sent to {message.to}.{why}"
    mail = job.state.mail
    await job.wait_until(lambda: message.id in mail.replies or bool(job.inbox.unread_steers()))
    if message.id not in mail.replies and message.id not in mail.interrupted:
        job.emit(ev.StoppedWaiting(message=message.id))
    if message.id in mail.interrupted:
        return REPLY_FOLLOWS if message.id in mail.replies else STEERED
    reply = mail.replies[message.id]
    name = job.state.speaker_of(reply)
    lines = [f"{name} replies:\n{passages.quoted(reply.text)}", *passages.cited_in(context, reply.text)]
    if reply.wait:
        lines.append(f"{name} is now waiting for your reply.")
    return "\n\n".join(lines)


def release(job: Job) -> None:
    """Answer the workers who are waiting for a lead that is about to wait for them, or neither would go on.

    A message that the lead has read gets its last words. An unread one waits for its next turn, if it has one.
    """
    words = next((turn.text for turn in reversed(job.chat.turns) if turn.role == "assistant"), "")
    for asked in job.state.mail.owed_by(job.step):
        job.reply(asked, words or NO_WORDS)
    for asked in job.inbox.messages():
        if asked.wait and job.exhausted():
            job.reply(asked, NO_WORDS)


def put_question(run: Run, to: Addressee, text: str) -> ev.Message:
    """Journal the person's question. It goes to no inbox, as a copy of its addressee answers it."""
    name = run.roster.start if to.name == ev.EVERYONE else to.name
    path = run.roster.path_of(name)
    channel = ev.channel_of(path, isinstance(run.roster.members[name], Team))
    question = ev.Message(sender=ev.PERSON, to=name, to_step=to.step, channel=channel, text=text, wait=True)
    question.id, question.path = run.next_message_id(), path
    return run.emit(question)


def _post(job: Job, call: str, typed: str, text: str, wait: bool) -> ev.Message:
    if not text:
        raise Problem("The message is empty.")
    if len(text) > LONGEST:
        raise Problem(f"A message may have up to {LONGEST:,} characters. Save the rest in a file, and name that.")
    if job.retries.chatter >= MOST_CHATTER:
        raise Problem("You have sent many messages and done nothing else. Get on with your task, or give your answer.")
    to, readers = addressing.for_message(job, typed, wait=wait)
    owed = job.state.mail.owed_by(job.step)
    if asked := next((each for each in owed if each.sender == to.name and to.step in (None, each.step)), None):
        return job.reply(asked, text, wait=wait and not _waits_for(job, (asked.step,), but=asked), call=call)
    if sent := _sent_before(job, to, text):
        if wait and sent.id in job.state.mail.interrupted:
            return sent
        raise ToolError(f"You have already sent that to {to.name}. Get on with your task.", ev.Outcome.REPEAT)
    message = ev.Message(sender=job.name, to=to.name, to_step=to.step, channel=job.channel, text=text, call=call)
    message.id, message.readers = job.run.next_message_id(), readers
    message.wait = wait and not _waits_for(job, readers)
    return job.emit(message)


def _sent_before(job: Job, to: Addressee, text: str) -> ev.Message | None:
    mail = job.state.mail
    own = (mail.by_call.get(call.id) for turn in job.chat.turns for call in turn.calls)
    same = (each for each in own if each and (each.to, each.to_step, each.text, each.reply_to) == (*to, text, ""))
    return next(same, None)


def _waits_for(job: Job, steps: tuple[str | None, ...], but: ev.Message | None = None) -> bool:
    """Whether any of these steps is waiting for the job, directly or through others, leaving one message aside."""
    waiting = [each for each in job.state.mail.open.values() if each.wait and each.sender != ev.PERSON]
    reached, next_steps = set[str | None](), set(steps)
    while next_steps:
        reached |= next_steps
        theirs = [each for each in waiting if each.step in next_steps and each is not but]
        next_steps = {reader for each in theirs for reader in each.readers} - reached
    return job.step in reached

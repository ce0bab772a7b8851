"""Waking a member for a message that nobody at work will hear or answer."""

from teamroom.agents.assignments import answer
from teamroom.agents.graphs.scheduler import perform
from teamroom.agents.run.run import Run
from teamroom.workspace.journal.events import Message


async def keep(run: Run) -> None:
    """For as long as the run lasts, start a job to reply to each such message."""
    started = set[str]()
    while True:
        for message in list(run.state.mail.open.values()):
            if message.id not in started and _is_unattended(run, message):
                started.add(message.id)
                run.spawn(perform(answer.job_for(run, message)))
        await run.activity.sleep()


async def until_all_are_answered(run: Run) -> None:
    run.activity.wake()  # the goal's job may have ended with a message unread
    while run.state.mail.open:
        await run.activity.sleep()


def _is_unattended(run: Run, message: Message) -> bool:
    return not any(map(run.state.steps.is_at_work, message.readers))

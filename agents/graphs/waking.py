"""Waking a member for a message that nobody at work will hear or answer."""

from teamroom.agents.assignments import answer
from teamroom.agents.graphs.scheduler import perform
from teamroom.agents.run.run import Run
from teamroom.workspace.journal.events import PERSON, Message


async def keep(run: Run) -> None:
    """For as long as the run lasts, start a job to reply to each such message."""
    started = set[str]()
    while True:
        for message in list(run.state.mail.open.values()):
            is_too_late = run.is_ending and message.sender != PERSON
            if message.id not in started and not is_too_late and _is_unattended(run, message):
                started.add(message.id)
                run.spawn(perform(answer.job_for(run, message)))
        await run.activity.sleep()


async def until_questions_are_answered(run: Run) -> None:
    while run.state.mail.questions:
        await run.activity.sleep()


def _is_unattended(run: Run, message: Message) -> bool:
    return not any(map(run.state.steps.is_at_work, message.readers))

"""The person's side questions: one to a run that is not live, and saying what was meant by something typed."""

import asyncio

from msgspec.structs import replace

from teamroom.agents.assignments import answer, intent
from teamroom.agents.engine import ending, lifecycle
from teamroom.agents.engine.live import LiveRuns
from teamroom.agents.graphs.scheduler import perform
from teamroom.agents.planning import steering
from teamroom.agents.run.activity import STOPPED
from teamroom.agents.run.run import Run
from teamroom.agents.run.teamwork import addressing, messages
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import signals


def put(run: Run, command: cmd.Question) -> ev.Message:
    """Journal a question. A live run answers it by itself."""
    if not (text := command.text.strip()):
        raise Problem("There is nothing to ask. Give some text.")
    return messages.put_question(run, addressing.find(run.roster, run.state, command.to), text)


async def answer_alone(run: Run, question: ev.Message) -> None:
    """Answer a question to a run that is not live. Nothing else of it goes on, and its status stays as it is.

    If this is cancelled the question stays open, and is answered when the run is resumed.
    """

    async def reply() -> None:
        run.instructions.load()
        await perform(answer.job_for(run, question))
        run.end(STOPPED)

    run.spawn(reply())
    halt = await lifecycle.halt_of(run)
    if question.id in run.state.mail.open and not _is_cancelled():
        ending.leave_unanswered(run, question, halt)


async def clarify(run: Run, command: cmd.Clarify, live: LiveRuns) -> signals.Accepted:
    """Take what was typed as the person now says, and undo what was made of it before."""
    state = run.state
    if not (said := state.said.get(command.steer.lower())):
        raise Problem(f"Nothing that you said to run {run.id} has the id {command.steer}.")
    before, meant = state.understood.get(said.id), ev.Understood(steer=said.id, intent=command.intent, by_person=True)
    if (before.intent if before else "steer") == command.intent and said.id not in state.typed:
        return signals.Accepted(run=run.id)
    if said.comments:  # it quotes their files, and so may not pass for the person's own words
        raise Problem(f"{said.id} is made of your comments, so it stays a steer. Type the question or the job itself.")
    if before and before.intent == "new_job" and (other := live.find(before.became)):
        other.run.stop()
    if command.intent != "steer":
        await intent.act_on(run, meant)
    elif said.id in state.typed:
        run.emit(meant)
    else:
        to = state.steps.names.of(said.to_step) if said.to_step else said.to
        again = steering.new_steer(run.roster, state, run.id, said.text, to)
        with run.services.journal.transaction():
            run.emit(replace(meant, became=run.emit(again).id))
    return signals.Accepted(run=run.id)


def _is_cancelled() -> bool:
    return bool((task := asyncio.current_task()) and task.cancelling())

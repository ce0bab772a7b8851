"""Replying to one message. It is no part of the work, so it owes nothing under the contract and is not sent back."""

from dataclasses import replace
from typing import Literal

from teamroom.agents.assignments import briefing
from teamroom.agents.assignments.answer import Answer
from teamroom.agents.graphs import finishing
from teamroom.agents.graphs.graph import END, End, build
from teamroom.agents.graphs.loops.tools import act
from teamroom.agents.models.messages import ModelError
from teamroom.agents.run import tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_model
from teamroom.workspace.journal.events import Briefed


async def think(job: Job) -> Literal["act"] | End:
    """Ask the model until it replies in words, or has used its rounds."""
    try:
        while not (reply := job.chat.reply) and not job.exhausted():
            await _call_model(job)
        if reply and reply.calls:
            return "act"
        await finishing.finish_reply(job)
    except ModelError as error:
        job.end(False, f"{job.name} could not answer. {error}")
    return END


graph = build("answer", think, act)


async def _call_model(job: Job) -> None:
    assert isinstance(job.assignment, Answer)
    is_small = (await job.model()).profile.is_small
    if not job.chat.briefed:
        job.emit(Briefed(text=job.assignment.opening(job), pinned=True))
    tools = [] if is_small else tool_calls.specs(job)
    await call_model(job, lambda: replace(briefing.request(job, "agent"), tools=tools))

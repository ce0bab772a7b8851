"""AutoGPT: the tool loop with one JSON object of thoughts and a command a turn, and memory for what no longer fits."""

from typing import Literal

from teamroom.agents.assignments import autogpt, briefing
from teamroom.agents.graphs.graph import End, build
from teamroom.agents.graphs.loops import tools as tool_loop
from teamroom.agents.graphs.loops.tools import AfterThinking, give_up, until_reply
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_model
from teamroom.agents.small.strategy import strategy_for


async def think(job: Job) -> AfterThinking:
    """Ask the model for its thoughts and next command, with related memories in the prompt."""
    return await until_reply(job, _call_model)


async def act(job: Job) -> Literal["think"]:
    """Carry out the command, and store its result as a memory."""
    calls = job.chat.reply.calls if job.chat.reply else []
    await tool_loop.act(job)
    for call in calls:
        autogpt.remember_result(job, call)
    return "think"


async def check(job: Job) -> Literal["think"] | End:
    """Check the answer as the tool loop does, and store an accepted one as a memory if tools were used."""
    reply = job.chat.reply
    if reply and not job.assignment.is_turn:
        is_new = all(each.seq < reply.seq for each in job.retries.reviews)  # or else it has been here before
        if is_new and (speak := reply.thoughts.get("speak", "")) not in ("", reply.text):
            job.say(speak)
    following = await tool_loop.check(job)
    autogpt.remember_answer(job)
    return following


graph = build("autogpt", think, act, check, give_up)


async def _call_model(job: Job) -> None:
    model = await job.model()
    briefing.brief(job, model.window // 4)
    await call_model(job, await autogpt.composer(job, model, strategy_for(model)), autogpt.read)

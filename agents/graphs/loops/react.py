"""ReAct: the tool loop in plain text, for a model with no tool calls."""

from dataclasses import replace

from teamroom.agents.assignments import briefing
from teamroom.agents.graphs.graph import build
from teamroom.agents.graphs.loops.tools import AfterThinking, act, check, give_up, until_reply
from teamroom.agents.models.messages import Request
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_model
from teamroom.agents.small.strategy import strategy_for


async def think(job: Job) -> AfterThinking:
    """Ask the model for its next action or its answer, in plain text."""
    return await until_reply(job, _call_model)


graph = build("react", think, act, check, give_up)


async def _call_model(job: Job) -> None:
    model = await job.model()
    filtered = await strategy_for(model).tool_filter(job)

    def compose() -> Request:
        briefing.report_changes(job)
        return filtered(replace(briefing.request(job, "react"), tool_mode="text"))

    briefing.brief(job, model.window // 4)
    await call_model(job, compose)

"""An agent at work: think, act, and have its answer checked. The other loops differ only in how they think."""

from collections.abc import Awaitable, Callable
from typing import Literal

from teamroom.agents import deliverables, prompts
from teamroom.agents.assignments import briefing
from teamroom.agents.graphs import finishing
from teamroom.agents.graphs.graph import END, End, build
from teamroom.agents.models.messages import Request
from teamroom.agents.run import tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.small.strategy import strategy_for
from teamroom.workspace.journal.events import Call

AfterThinking = Literal["act", "check", "give_up"] | End


async def think(job: Job) -> AfterThinking:
    """Ask the model for its next reply, which is either tool calls or an answer."""
    return await until_reply(job, _call_model)


async def act(job: Job) -> Literal["think"]:
    """Carry out the reply's tool calls."""
    assert job.chat.reply
    await run_calls(job, job.chat.reply.calls)
    return "think"


async def check(job: Job) -> Literal["think"] | End:
    """Accept the answer, or send it back."""
    while job.chat.reply and not job.inbox.unread():
        await finishing.finish(job, job.chat.reply.text, advice=_advice(job))
    return END if job.log.result else "think"


async def give_up(job: Job) -> Literal["think"] | End:
    """End a job that is out of tries, unless a steer gives it more."""
    await job.current_contract()
    if not job.inbox.unread_steers():
        await finishing.give_up(job)
    return END if job.log.result else "think"


graph = build("tools", think, act, check, give_up)


async def until_reply(job: Job, call_model: Callable[[Job], Awaitable[None]]) -> AfterThinking:
    """Call the model until there is a reply to act on, and return the next node.

    An answer is asked for again if the inbox has anything that it did not take into account.
    """
    while not job.log.result:
        reply = job.chat.reply
        if reply and reply.calls:
            return "act"
        if reply and not job.inbox.unread():
            return "check"
        if not reply and job.exhausted() and not job.inbox.unread_steers():
            return "give_up"
        await call_model(job)
    return END


async def run_calls(job: Job, calls: list[Call]) -> None:
    """Carry out tool calls, which share the strategy's token budget for results."""
    model = await job.model()
    budget = strategy_for(model).budget(model, calls[0].name) // len(calls)
    await tool_calls.run(job, calls, tool_calls.offered(job), max(budget, 200))


async def _call_model(job: Job) -> None:
    model = await job.model()

    def compose() -> Request:
        briefing.report_changes(job)
        return briefing.request(job, "agent")

    briefing.brief(job, model.window // 4)
    await strategy_for(model).think(job, model, tool_calls.specs(job), compose)


def _advice(job: Job) -> str:
    """How the agent is to deliver what its answer lacks."""
    needs_tools = job.agent.tools and deliverables.missing(job, None)
    advice = prompts.render("retry.do_it_with_tools" if needs_tools else "retry.do_it")
    has_earlier_files = job.log.previous and job.log.previous.files
    return f"{advice} {prompts.render('retry.or_say_why')}" if has_earlier_files else advice

"""AutoGPT: the tool loop with one JSON object of thoughts and a command a turn, and memory for what no longer fits."""

from dataclasses import replace
from typing import Literal

from teamroom.agents import prompts
from teamroom.agents.assignments import briefing
from teamroom.agents.graphs.graph import End, build
from teamroom.agents.graphs.loops import autogpt_format
from teamroom.agents.graphs.loops import tools as tool_loop
from teamroom.agents.graphs.loops.tools import AfterThinking, give_up, until_reply
from teamroom.agents.models import window
from teamroom.agents.models.messages import Request, Turn, tokens
from teamroom.agents.models.wire.json_text import parse_json
from teamroom.agents.run import tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_model
from teamroom.agents.run.state.log import seq_of_call
from teamroom.agents.small.strategy import strategy_for
from teamroom.agents.tools.builtin.memory import related
from teamroom.workspace.journal.events import Recalled, Remembered
from teamroom.workspace.text.wording import one_line

RESULT = 1200
"""Characters of a result that are remembered."""


async def think(job: Job) -> AfterThinking:
    """Ask the model for its thoughts and next command, with related memories in the prompt."""
    return await until_reply(job, _call_model)


async def act(job: Job) -> Literal["think"]:
    """Carry out the command, and store its result as a memory."""
    calls = job.chat.reply.calls if job.chat.reply else []
    await tool_loop.act(job)
    for call in calls:
        result = job.log.calls.results[call.id]
        if result.ok and call.name not in ("recall", "remember"):
            arguments = one_line(" ".join(map(str, parse_json(call.arguments).values())), 600)
            _remember(job, f"{call.name} {arguments}\n{result.result[:RESULT]}", result.sources)
    return "think"


async def check(job: Job) -> Literal["think"] | End:
    """Check the answer as the tool loop does, and store an accepted one as a memory if tools were used."""
    reply = job.chat.reply
    if reply and not job.assignment.is_turn:
        is_new = all(each.seq < reply.seq for each in job.retries.reviews)
        if is_new and (speak := reply.thoughts.get("speak", "")) not in ("", reply.text):
            job.say(speak)
    following = await tool_loop.check(job)
    if (result := job.log.result) and result.ok and job.log.work.tools - {"recall", "remember"}:
        _remember(job, f"{one_line(job.task, 300)}\n{result.text}", job.log.work.sources)
    return following


graph = build("autogpt", think, act, check, give_up)


async def _call_model(job: Job) -> None:
    model = await job.model()
    strategy = strategy_for(model)
    filtered, budget = await strategy.tool_filter(job), min(model.window // 8, strategy.budget(model) // 2, 2000)
    briefing.brief(job, model.window // 4)
    recent = job.run.services.memory.since(_in_view(job, model.window - budget))
    in_view = {each.seq for each in recent if each.step == job.step}
    memories = await related(tool_calls.context_of(job), _queries(job), in_view)

    def compose() -> Request:
        briefing.report_changes(job)
        texts = _fitting(memories, budget)
        if texts != job.log.recalled:
            job.emit(Recalled(texts=texts))
        request = _request(job)
        request = window.fit(filtered(request), model.window - budget)
        reminder = "".join(f"You remember: {text}\n" for text in texts) + "Give your next command."
        request = replace(request, turns=[*request.turns, Turn("user", reminder)])
        return autogpt_format.as_json(request, strategy.longest_thought)

    await call_model(job, compose, autogpt_format.read)


def _remember(job: Job, text: str, sources: list[str]) -> None:
    if memory := job.run.services.memory.new(text, "turn", job.state.sources, sources):
        job.emit(memory)


def _request(job: Job) -> Request:
    goals = "".join(f"\nStanding goal: {goal}" for goal in job.agent.goals)
    tools = tool_calls.specs(job)
    system = prompts.render(
        "autogpt",
        name=job.name,
        role=briefing.role(job) + goals,
        commands=autogpt_format.listing(tools),
        language=briefing.language(job),
    )
    return Request(system, briefing.conversation(job), tools)


def _queries(job: Job) -> list[str]:
    latest = next((turn.thoughts.get("text", "") for turn in reversed(job.chat.turns) if turn.thoughts), "")
    return [job.task, *job.agent.goals, *(steer.text for steer in job.inbox.steers()[-1:]), latest]


def _in_view(job: Job, size: int) -> int:
    """The seq from which the job's own memories need no recalling, as the prompt still holds their turns."""
    kept = window.fit(_request(job), size).turns
    whole = {id(turn) for turn in job.chat.turns}
    first = next((turn.call_id for turn in kept if turn.role == "tool" and id(turn) in whole), None)
    return seq_of_call(first) if first else job.run.services.journal.last_seq() + 1


def _fitting(memories: list[Remembered], budget: int) -> list[str]:
    texts: list[str] = []
    for memory in memories:
        if tokens(memory.text) <= budget or not texts:
            texts.append(window.clip(memory.text, budget))
            budget -= tokens(texts[-1])
    return texts

"""AutoGPT: the tool loop with one JSON object of thoughts and a command a turn, and memory for what no longer fits."""

from dataclasses import replace

from teamroom.agents import prompts
from teamroom.agents.graphs import briefs, commands, graph, strategies, tool_loop
from teamroom.agents.graphs.tool_loop import give_up
from teamroom.agents.models import window
from teamroom.agents.models.json_text import parse_json
from teamroom.agents.models.messages import Request, Turn, tokens
from teamroom.agents.run.consult import consult, seq_of_call
from teamroom.agents.run.job import Job
from teamroom.agents.tools.memory import related
from teamroom.workspace.journal.events import Recalled, Remembered
from teamroom.workspace.text.wording import one_line

RESULT = 1200
"""Characters of a result that are remembered."""


async def think(job: Job) -> None:
    model = await job.model()
    strategy = strategies.of(model)
    narrowed, room = await strategy.narrowing(job), min(model.window // 8, strategy.room(model) // 2, 2000)
    briefs.brief(job, model.window // 4)
    memories = await related(job, _on_its_mind(job), skip=_in_view(job, model.window - room))

    def compose() -> Request:
        briefs.report_changes(job)
        texts = _fitting(memories, room)
        if texts != job.log.recalled:
            job.emit(Recalled(texts=texts))
        request = _request(job)
        request = window.fit(narrowed(request), model.window - room)
        reminder = "".join(f"You remember: {text}\n" for text in texts) + "Give your next command."
        request = replace(request, turns=[*request.turns, Turn("user", reminder)])
        return commands.as_json(request, strategy.longest_thought)

    await consult(job, compose, commands.read)


async def act(job: Job) -> None:
    calls = job.log.reply.calls if job.log.reply else []
    await tool_loop.act(job)
    for call in calls:
        result = job.log.results[call.id]
        if result.ok and call.name not in ("recall", "remember"):
            arguments = one_line(" ".join(map(str, parse_json(call.arguments).values())), 600)
            job.remember(f"{call.name} {arguments}\n{result.result[:RESULT]}", "turn", result.sources)


async def check(job: Job) -> None:
    reply = job.log.reply
    is_new = reply and all(each.seq < reply.seq for each in job.log.reviews)
    if reply and is_new and not job.seat and (speak := reply.thoughts.get("speak", reply.text)) != reply.text:
        job.say(speak)
    await tool_loop.check(job)
    if (outcome := job.log.outcome) and outcome.ok and job.log.evidence.tools - {"recall", "remember"}:
        job.remember(f"{one_line(job.task, 300)}\n{outcome.text}", "turn", job.log.evidence.sources)


def _request(job: Job) -> Request:
    goals = "".join(f"\nStanding goal: {goal}" for goal in job.agent.goals)
    tools = tool_loop.offered(job)
    system = prompts.render(
        "autogpt",
        name=job.name,
        role=briefs.role(job) + goals,
        commands=commands.listing(tools),
        language=briefs.language(job),
    )
    return Request(system, briefs.conversation(job), tools)


def _on_its_mind(job: Job) -> list[str]:
    latest = next((turn.thoughts.get("text", "") for turn in reversed(job.log.turns) if turn.thoughts), "")
    return [job.task, *job.agent.goals, *(steer.text for steer in job.steers()[-1:]), latest]


def _in_view(job: Job, size: int) -> int:
    """Its own memories from this seq on are of turns that the prompt still holds."""
    kept = window.fit(_request(job), size).turns
    whole = {id(turn) for turn in job.log.turns}
    first = next((turn.call_id for turn in kept if turn.role == "tool" and id(turn) in whole), None)
    return seq_of_call(first) if first else job.run.host.journal.last_seq() + 1


def _fitting(memories: list[Remembered], room: int) -> list[str]:
    texts: list[str] = []
    for memory in memories:
        if tokens(memory.text) <= room or not texts:
            texts.append(window.clip(memory.text, room))
            room -= tokens(texts[-1])
    return texts


work = graph.build("autogpt", [think, act, check, give_up], tool_loop.choose)

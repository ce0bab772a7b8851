"""What an AutoGPT agent is sent, in its JSON form and with its memories, and how its reply is read."""

import json
from collections.abc import Callable
from dataclasses import replace

from teamroom.agents import prompts
from teamroom.agents.assignments import briefing
from teamroom.agents.models import window
from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import Reply, Request, Schema, ToolSpec, Turn, record, tokens
from teamroom.agents.models.wire import tool_modes
from teamroom.agents.models.wire.json_text import parse_json, repaired_json
from teamroom.agents.run import tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.run.state.log import seq_of_call
from teamroom.agents.run.strategy import Strategy
from teamroom.agents.tools.builtin.memory import related
from teamroom.workspace.journal.events import Call, Recalled, Remembered
from teamroom.workspace.text.wording import one_line

THOUGHTS = ("text", "reasoning", "plan", "criticism", "speak")
FINISH = ToolSpec("finish", "End with your answer, once every goal is met.", record(response={"type": "string"}))
MEMORY_TOOLS = {"recall", "remember"}
RESULT = 1200
"""Characters of a result that are remembered."""


async def composer(job: Job, model: Model, strategy: Strategy) -> Callable[[], Request]:
    """Recall what bears on the job's next turn, and return the function that builds the request for it."""
    filtered, budget = await strategy.tool_filter(job), min(model.window // 8, strategy.budget(model) // 2, 2000)
    latest_thought = next((turn.thoughts.get("text", "") for turn in reversed(job.chat.turns) if turn.thoughts), "")
    queries = [job.task, *job.agent.goals, *(steer.text for steer in job.inbox.steers()[-1:]), latest_thought]
    memories = await related(tool_calls.context_of(job), queries, _in_view(job, model.window - budget))

    def compose() -> Request:
        briefing.report_changes(job)
        texts = _fitting(memories, budget)
        if texts != job.log.recalled:
            job.emit(Recalled(texts=texts))
        request = window.fit(filtered(_request(job)), model.window - budget)
        reminder = "".join(f"You remember: {text}\n" for text in texts) + prompts.render("briefing.next_command")
        return _as_json(replace(request, turns=[*request.turns, Turn("user", reminder)]), strategy.longest_thought)

    return compose


def read(reply: Reply) -> None:
    """Turn the reply's JSON, in place, into a tool call with `speak` as its text, an answer, or else a fault."""
    found = repaired_json(reply.text)
    if isinstance(found, list):
        found = next((each for each in found if isinstance(each, dict) and "command" in each), None)
    if reply.calls:
        return
    broke_off = "}" not in reply.text.rpartition('":')[2]  # nothing is closed after its last field
    if not isinstance(found, dict) or broke_off:
        reply.fault = prompts.render("retry.autogpt", fault="That was not JSON, or not all of it.")
        return
    thoughts = found["thoughts"] if isinstance(found.get("thoughts"), dict) else {}
    command = found.get("command", thoughts.get("command"))  # a lost brace puts it among the thoughts
    if not isinstance(command, dict) or not isinstance(name := command.get("name"), str) or not name:
        reply.fault = prompts.render("retry.autogpt", fault="That has no command with a name.")
        return
    arguments = command.get("args", command.get("arguments")) or {}
    reply.thoughts = {key: text for key in THOUGHTS if (text := _prose(thoughts.get(key)))}
    if name == FINISH.name:
        reply.text = _prose(arguments.get("response") if isinstance(arguments, dict) else arguments)
    else:
        written = arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
        reply.text, reply.calls = reply.thoughts.get("speak", ""), [Call("", name, written)]


def remember_result(job: Job, call: Call) -> None:
    result = job.log.calls.results[call.id]
    if result.ok and call.name not in MEMORY_TOOLS:
        arguments = one_line(" ".join(map(str, parse_json(call.arguments).values())), 600)
        _remember(job, f"{call.name} {arguments}\n{result.result[:RESULT]}", result.sources)


def remember_answer(job: Job) -> None:
    """Store the job's answer as a memory, if it was accepted and tools were used for it."""
    if (result := job.log.result) and result.ok and job.log.work.tools - MEMORY_TOOLS:
        _remember(job, f"{one_line(job.task, 300)}\n{result.text}", job.log.work.sources)


def _remember(job: Job, text: str, sources: list[str]) -> None:
    if memory := job.run.services.memory.new(text, "turn", job.state.sources, sources):
        job.emit(memory)


def _request(job: Job) -> Request:
    goals = "".join(f"\nStanding goal: {goal}" for goal in job.agent.goals)
    commands = "\n".join(map(tool_modes.signature, [*tool_calls.specs(job), FINISH]))
    return briefing.request(job, "autogpt", goals=goals, commands=commands)


def _in_view(job: Job, size: int) -> set[int]:
    """The seqs of the job's own memories that need no recalling, as a prompt of this size still holds their turns."""
    uncut = {id(turn) for turn in job.chat.turns}
    results = [turn for turn in window.fit(_request(job), size).turns if turn.role == "tool" and id(turn) in uncut]
    recent = job.run.services.memory.since(seq_of_call(results[0].call_id)) if results else []
    return {each.seq for each in recent if each.step == job.step}


def _fitting(memories: list[Remembered], budget: int) -> list[str]:
    """The texts of the memories that fit a budget of tokens. The first is cut to fit, if need be."""
    texts: list[str] = []
    for memory in memories:
        if tokens(memory.text) <= budget or not texts:
            texts.append(window.clip(memory.text, budget))
            budget -= tokens(texts[-1])
    return texts


def _as_json(request: Request, longest_thought: int | None) -> Request:
    """The request with a JSON schema in place of its tools, and its earlier turns rewritten in that form."""
    tools = request.tools if request.must_call else [*request.tools, FINISH]
    text: Schema = {"type": "string", "maxLength": longest_thought} if longest_thought else {"type": "string"}
    command = {"anyOf": [record(name={"const": tool.name}, args=tool.parameters) for tool in tools]}
    schema = record(thoughts=record(**dict.fromkeys(THOUGHTS, text)), command=command)
    return replace(request, turns=[_written(turn) for turn in request.turns], tools=[], schema=schema)


def _prose(value: object) -> str:
    if isinstance(value, list):
        return "\n".join(map(str, value))
    return "" if value is None else str(value).strip()


def _written(turn: Turn) -> Turn:
    """An earlier turn as the model sees it: its own call or answer as a JSON command, and a result as plain text."""
    if turn.role == "tool":
        return Turn("user", f"The command returned: {turn.text}")
    if turn.role == "user":
        return turn
    commands = [{"name": call.name, "args": parse_json(call.arguments) or {}} for call in turn.calls]
    if not (commands or turn.thoughts):
        return turn
    command = commands[0] if commands else {"name": FINISH.name, "args": {"response": turn.text}}
    thoughts = {"thoughts": turn.thoughts} if turn.thoughts else {}
    return Turn("assistant", json.dumps(thoughts | {"command": command}, ensure_ascii=False))

"""How a small model is called: a short prompt, and a reply that is a few fields or plain text."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from teamroom.agents import prompts
from teamroom.agents.graphs import briefing
from teamroom.agents.graphs.strategies import small_moves
from teamroom.agents.models import window
from teamroom.agents.models.messages import Reply, Request, Schema, Turn, tokens
from teamroom.agents.models.wire import tool_modes
from teamroom.agents.run import attachments, structured
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_model, with_instructions
from teamroom.agents.teams.roster import Agent
from teamroom.workspace.citations.lengths import Range
from teamroom.workspace.journal import events as ev

BUDGET = 600
"""The token budget for most tools' results. It is small, as a CPU reads some 20 tokens a second."""
LONGEST = 1200
"""The most tokens in a reply, unless a length in the contract needs more."""
ALIKE = 0.7


async def ask(
    job: Job, instruction: str, schema: Schema, files: dict[str, str] | None = None
) -> structured.Fields | None:
    """Ask the model for fields under a schema. None means that it must be asked again, as after a steer."""
    asked, found = request(job, instruction, files=files), list[structured.Fields]()
    asked = with_instructions(job, replace(asked, schema=schema, temperature=temperature(job)))
    await structured.ask(job, asked, "deciding", found.append)
    return found[0] if found and not job.unheard() else None


def temperature(job: Job) -> float:
    """The sampling temperature: 0, or higher after a failed try so that the next one differs."""
    return 0.7 if job.retries.strikes else 0


async def write_out(job: Job, request: Request, as_call: Callable[[str], ev.Call] | None) -> None:
    """Ask for plain text, and journal it as the reply, or as the tool call that `as_call` makes of it."""
    heard = set(job.chat.heard)

    def shape(reply: Reply) -> None:
        if job.chat.heard != heard:  # a steer came while the call was held, and is not in this prompt
            reply.text, reply.fault = "", "The person has said more."
        elif as_call:
            reply.text, reply.calls, reply.fault = "", [as_call(reply.text)], ""
        else:
            tool_modes.find_calls(reply, replace(request, tools=[job.run.toolbox[t].spec for t in job.tools]), "native")
            reply.fault = "" if reply.looped else reply.fault
            if job.seat and job.seat.word_limit and not job.retries.strikes and _was_said(reply.text, job.seat.talk):
                reply.fault = "That has been said. Make a new point of your own."

    await call_model(job, lambda: request, shape)


def _was_said(text: str, talk: Sequence[Turn]) -> bool:
    words = text.split()
    return any(SequenceMatcher(None, words, turn.text.split()[:200], autojunk=False).ratio() > ALIKE for turn in talk)


def request(job: Job, last: str, draft: str | None = None, files: dict[str, str] | None = None) -> Request:
    """Build a short prompt: the material, the request in the person's own words, and then the instruction `last`.

    It adds no more than a bare model would be given.
    """
    log, member, budget = job.log, job.member, job.window // 2
    role = briefing.role(job) if isinstance(member, Agent) else ""
    system = instruction(job, "system", name=job.name, role=role) if role or job.seat else instruction(job, "lead")
    steers = [steer for steer in job.state.steers.values() if steer.id in log.chat.heard]
    material = [] if job.seat else briefing.background(job, min(budget // 2, BUDGET * 2))
    material += [text for steer in steers for text in attachments.of(job.run, steer.text, budget // 2)]
    shown = list(dict.fromkeys(small_moves.results(job, files)))
    material += [
        window.clip(text, max(budget - sum(map(tokens, shown[at + 1 :])), 50)) for at, text in enumerate(shown)
    ]
    asked = [] if job.seat else [job.task]
    feedback = [
        *(steer.text for steer in steers),
        log.retries.complaint if log.retries.set_back > log.chat.steered else "",
    ]
    said = [[*material, *asked], [draft], [*feedback, last]] if draft else [[*material, *asked, *feedback, last]]
    turns = [Turn("assistant" if at == 1 else "user", "\n\n".join(filter(None, each))) for at, each in enumerate(said)]
    needed = [Range.of(each).aim * 2 for each in job.contract.lengths if each.unit in ("words", "pages")]
    longest = min(max([LONGEST, *needed]), budget)
    return Request(system, [*(job.seat.talk if job.seat else ()), *(t for t in turns if t.text)], max_tokens=longest)


def instruction(job: Job, key: str, /, **values: str) -> str:
    """Render a prompt from small.toml. It names the language, or the model drifts into that of the prompt."""
    language = job.contract.language
    values["language"] = "" if language in ("", "English") else f"Unless asked otherwise, write in {language}."
    return prompts.render(f"small.{key}", **values) if key else ""

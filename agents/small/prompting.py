"""Calling a small model: a short prompt, and a reply that is a few fields or plain text."""

from collections.abc import Callable
from dataclasses import replace

from teamroom.agents import prompts
from teamroom.agents.assignments import briefing
from teamroom.agents.deliverables import file
from teamroom.agents.models import window
from teamroom.agents.models.messages import Reply, Request, Schema, Turn, examples, record, tokens
from teamroom.agents.models.wire import tool_modes
from teamroom.agents.models.wire.json_text import parse_json
from teamroom.agents.run import attachments, structured, tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_model, call_of, journal_reply, with_instructions
from teamroom.agents.teams.roster import Agent
from teamroom.agents.tools.builtin.reading import ID_LINE
from teamroom.workspace import documents
from teamroom.workspace.citations.lengths import Range
from teamroom.workspace.journal.events import Call, Outcome
from teamroom.workspace.text.wording import fenced

BUDGET = 600
"""Tokens for most tools' results. It is small, as a CPU reads some 20 tokens a second."""
LONGEST = 1200
"""The most tokens in a reply, unless a length in the contract needs more."""
NEW_NAME: Schema = {"type": "string", "pattern": "^[a-z0-9_-]{1,30}[.](md|txt|csv|json|html|py)$"}


class Interrupted(Exception):
    """The job must think afresh, as the person has said more or a call did not come back."""


def task_and_steers(job: Job) -> str:
    return "\n".join([job.task, *(steer.text for steer in job.inbox.steers())])


def has_computed(job: Job) -> bool:
    return any(call.outcome is Outcome.OK for call in job.chat.calls("query_table", "run_python"))


def call(job: Job, tool: str, **arguments: object) -> None:
    """Journal a tool call as the job's next reply."""
    journal_reply(job, Reply(calls=[call_of(tool, **arguments)]))


async def ask(job: Job, instruction: str, schema: Schema) -> structured.Fields:
    """Ask for fields, with all of the job's material in view."""
    return await _fields(job, replace(request(job, instruction), schema=schema))


async def question(job: Job, name: str, shown: str, **fields: Schema) -> structured.Fields:
    """Ask for fields about `shown` alone, after the prompt and the worked examples that have this name."""
    turns = [*examples(name), Turn("user", shown)]
    return await _fields(job, Request(render(job, name), turns, schema=record(**fields), schema_name=name))


async def _fields(job: Job, asked: Request) -> structured.Fields:
    """The reply's fields. Broken JSON gives none, as a repair could pass off half a text as the whole."""
    replies, temperature = list[Reply](), 0.7 if job.retries.strikes else 0  # a second try must differ
    asked = with_instructions(job, replace(asked, temperature=temperature))
    await structured.call(job, asked, "deciding", replies.append)
    if not replies or job.inbox.unread():
        raise Interrupted
    return {} if replies[0].text and parse_json(replies[0].text) is None else structured.fields(replies[0], asked)


async def write_out(job: Job, asked: Request, as_call: Callable[[str], Call] | None = None) -> None:
    """Ask for plain text, and journal it as the answer, or as the tool call that `as_call` makes of it."""
    steered = job.chat.steered

    def shape(reply: Reply) -> None:
        if job.chat.steered != steered:  # a steer came while the call was held, and is not in this prompt
            reply.text, reply.fault = "", "The person has said more."
        elif as_call:
            reply.text, reply.calls, reply.fault = "", [as_call(reply.text)], ""
        else:
            tool_modes.find_calls(reply, replace(asked, tools=tool_calls.specs(job)), "native")
            reply.fault = "" if reply.looped else reply.fault

    await call_model(job, lambda: asked, shape)


def request(
    job: Job, instruction: str, draft: str = "", files: dict[str, str] | None = None, label: str = ""
) -> Request:
    """A prompt with little more than a bare model would get: the material, the person's own words, an instruction."""
    budget, is_turn = job.window // 2, job.assignment.is_turn
    role = briefing.role(job) if isinstance(job.member, Agent) else ""
    steers = [steer.text for steer in job.state.steers.values() if steer.id in job.chat.delivered]
    given = [] if is_turn else briefing.background(job, min(budget // 2, BUDGET * 2))
    given += [text for steer in steers for text in attachments.of(job.run, steer, budget // 2)]
    shown = material(job, files)
    given += [window.clip(text, max(budget - sum(map(tokens, shown[at + 1 :])), 50)) for at, text in enumerate(shown)]
    since = [*steers, job.retries.feedback if job.retries.retried_at > job.chat.steered else "", instruction]
    task = "" if is_turn else f"{label} {job.task}" if label else job.task
    first, last = ("\n\n".join(filter(None, each)) for each in ([*given, task], since))
    turns = [Turn("user", first), Turn("assistant", draft), Turn("user", last)]  # turns of one role are joined
    needed = [Range.of(each).aim * 2 for each in job.contract.lengths if each.unit in ("words", "pages")]
    system = render(job, "system" if role else "lead", name=job.name, role=role)
    turns = [*job.assignment.history(), *(turn for turn in turns if turn.text)]
    return Request(system, turns, max_tokens=min(max([LONGEST, *needed]), budget))


def material(job: Job, files: dict[str, str] | None = None) -> list[str]:
    """The results of the job's calls. A file appears once, as it now is or as `files` has it."""
    shown: dict[str, str] = {}
    for at, (tool, arguments, result, outcome) in enumerate(job.chat.calls()):
        name = str(arguments.get("file_name"))
        if tool == "read_document":
            now = file.text_of(job, name) if name in job.log.work.files else ID_LINE.sub("", result)
            is_summed_up = name.lower().endswith(documents.TABLES) and has_computed(job)  # or it redoes the sums
            shown[name] = f"{name}:\n{fenced(now)}" if now and not is_summed_up else ""
        elif tool in ("run_python", "query_table"):  # a query's notes are cut, as it takes their figures for the answer
            rows = "".join(result.partition("</data>")[:2])
            shown[tool] = f"This was worked out:\n{rows}" if outcome is Outcome.OK or tool == "run_python" else ""
        elif tool != "make_plan" and (outcome is not Outcome.SAVED or (tool == "fill_table" and job.contract.files)):
            shown[f"/{at}"] = result
    shown |= {name: f"{name}:\n{fenced(text)}" for name, text in (files or {}).items()}
    return [*filter(None, shown.values()), *(() if job.step else file.absent_inputs(job))]


def render(job: Job, key: str, /, **values: str) -> str:
    """A prompt from small.toml. It names the language, or the model drifts into that of the prompt."""
    language = job.contract.language
    told = "" if language in ("", "English") else f"Unless asked otherwise, write in {language}."
    return prompts.render(f"small.{key}", language=told, **values)

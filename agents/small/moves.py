"""The tools that apply to a small model's next move, with their arguments narrowed, and its choice among them."""

from dataclasses import replace
from typing import Any

from teamroom.agents import deliverables
from teamroom.agents.assignments import feedback
from teamroom.agents.assignments.speaking_turn import SpeakingTurn
from teamroom.agents.deliverables import file
from teamroom.agents.models.messages import Schema, ToolSpec, record
from teamroom.agents.models.wire import faults, tool_modes
from teamroom.agents.run.job import Job
from teamroom.agents.small import lookups, planning, tables
from teamroom.agents.small.prompting import Interrupted, ask, has_computed, render
from teamroom.agents.tools import builtin
from teamroom.workspace import documents
from teamroom.workspace.journal.events import Contract, Outcome, Owed, RetryPrompt

OWN = {"reply": "Give your answer.", "end_chat": "End the chat, as the request has been answered."}
"""The moves that are no tools."""
FEW_TOOLS = 5
"""An agent with fewer than this is taken to have `ask_human` for a purpose."""
CHANGES = ("write_document", "edit_document", "create_outline", "move_document", "delete_document")
ASKED_LATER = ("content", "code", "sql", "steps", "columns", "file_name", "label_column", "value_column")
"""The arguments that are asked for once the tool is chosen, in a call of their own."""
FILE_OR_FOLDER: Schema = {"type": "string", "pattern": r'^[^."\\\n]{1,60}([.][a-z0-9]{1,5}|/)$'}
Moves = dict[str, dict[str, Schema]]
"""Tools by name, each with schemas for some of its arguments."""


async def choose(job: Job, tools: list[ToolSpec]) -> tuple[str, dict[str, Any]]:
    """The tool that the model chooses, and its arguments. No call is made if there is nothing to choose."""
    have = {tool.name: tool for tool in tools} | {name: ToolSpec(name, about, record()) for name, about in OWN.items()}
    options = [_narrowed(have[name], fixed) for name, fixed in _applicable(job, [*have]).items()]
    values = {key: each.get("enum", []) for key, each in options[0].parameters["properties"].items()}
    if len(options) == 1 and all(len(each) == 1 for each in values.values()):
        return options[0].name, {key: each[0] for key, each in values.items()}
    schema = {"anyOf": [record(tool={"const": each.name}, arguments=each.parameters) for each in options]}
    said = await ask(job, render(job, "choose", tools="\n".join(map(tool_modes.signature, options))), schema)
    if said.get("tool") in [each.name for each in options] and isinstance(said.get("arguments") or {}, dict):
        return said["tool"], said.get("arguments") or {}
    job.emit(RetryPrompt(text=faults.UNPARSED, why=faults.cause(faults.UNPARSED)))
    raise Interrupted


def _narrowed(tool: ToolSpec, fixed: dict[str, Schema]) -> ToolSpec:
    """One of our tools with only its required, short arguments. The person's own tools are left as they are."""
    if tool.name not in builtin.by_name() and tool.name != "make_plan":
        return tool
    free = [key for key in tool.parameters.get("required", []) if key not in (*ASKED_LATER, *fixed)]
    return replace(tool, parameters=record(**fixed, **{key: tool.parameters["properties"][key] for key in free}))


def _applicable(job: Job, have: list[str]) -> Moves:
    """A plan or a look-up if one is due, or else what makes the next thing that is owed, or else the reply."""
    if "make_plan" in have and planning.is_needed(job):
        return {"make_plan" if planning.is_due(job) else "reply": {}}
    if due := lookups.due(job):
        return due

    def possible(moves: Moves) -> list[tuple[str, dict[str, Schema]]]:
        return [(name, fixed) for name, fixed in moves.items() if name in have]

    if owed := possible(_for_calculation(job))[:1] or possible(_for_file(job))[:1] or possible(_for_chart(job)):
        return dict(owed) | _optional(job, have)
    may_end = isinstance(job.assignment, SpeakingTurn) and job.assignment.may_end and not job.chat.replies
    return {"reply": {}} | _optional(job, have) | ({"end_chat": {}} if may_end else {})


def _optional(job: Job, have: list[str]) -> Moves:
    """The tools that nothing calls for: the person's own, and some of ours, which the model may use once."""
    is_unprompted = not (job.log.calls.seen or job.log.work.sources or job.contract.creative)
    helps = {"read_skill": True, "remember": True, "recall": job.run.services.memory.since(0)}
    helps |= {"ask_human": len(have) - len(OWN) < FEW_TOOLS, "search_sources": is_unprompted and job.run.sources.given}
    used = [call.tool for call in job.chat.calls(since=job.chat.steered)]
    foreign = [name for name in have if name not in (*builtin.by_name(), *OWN, "make_plan")]
    return {name: {} for name in [*foreign, *(e for e in helps if helps[e] and e in have and e not in used)]}


def _for_calculation(job: Job) -> Moves:
    """A table of the documents if one is needed; then a query, or else a program. Each has two tries."""
    names = [name for name in dict.fromkeys([*job.log.calls.seen, *lookups.named_files(job)]) if _is_table(name)]
    is_owed = job.contract.needs == "calculation" and not job.contract.chart
    if lookups.is_over_the_pile(job):
        tries = job.chat.calls("fill_table", since=job.chat.steered)
        if len(tries) < 2 and all(call.outcome is Outcome.ERROR for call in tries):
            return {"fill_table": {}}
        names, is_owed = list(job.state.tables), not (job.contract.files or job.contract.chart)
    is_due = is_owed and names and not has_computed(job) and len(job.chat.calls("query_table", "run_python")) < 2
    return {"query_table": {"file_name": {"enum": names}}, "run_python": {}} if is_due else {}


def _for_file(job: Job) -> Moves:
    """The tool that does what is owed to the next file. The person's own text is edited, and never written afresh."""
    if not (owed := _next_file(job)):
        return {}
    name = owed.file_name
    fixed: dict[str, Schema] = {"file_name": {"enum": [name]}} if name else {}
    if owed.action in ("move", "delete"):
        more = {"to": FILE_OR_FOLDER} if owed.action == "move" else {}  # or a folder's name becomes the file's
        return {f"{owed.action}_document": fixed | more} if name and job.run.folder.has(name) else {}
    if name and not file.is_draft(job, name) and (file.text_of(job, name) or "").strip():
        return {"edit_document": fixed}
    is_outline = name and deliverables.OUTLINE in deliverables.of(job)
    return {"create_outline": fixed, "write_document": fixed} if is_outline else {"write_document": fixed}


def _next_file(job: Job) -> Owed | None:
    """The next owed file that the job has not tried since it was last steered, or told that its work falls short."""
    if feedback.refusal(job) or (not job.step and file.absent_inputs(job)):
        return None
    work, files, retries, lacking = job.log.work, _owed(job).files, job.retries, file.undelivered(job)
    named, earlier = [each.file_name for each in files], job.log.previous.files if job.log.previous else ()
    unnamed = (name for name in [*work.files, *earlier] if name not in named)
    for each in sorted(files, key=lambda each: each.action != "move"):
        name = each.file_name or next(unnamed, None)
        is_sent_back = each in lacking or retries.retried_at == retries.revised_at or str(name) in retries.feedback
        tried = job.chat.calls(*CHANGES, since=max(job.chat.steered, retries.retried_at if is_sent_back else 0))
        is_tried = any(name in call.arguments.values() for call in tried) if name else len(tried) >= named.count(None)
        change = work.files.get(name or "")
        is_final = change and (each.action in ("move", "delete") or change.moved_from or name in job.state.tables)
        if not (is_tried or is_final):
            return Owed(name, each.action)
    return None


def _for_chart(job: Job) -> Moves:
    """The ways to draw the chart. Verse that is to be counted may have to be written first."""
    tries = job.chat.calls(*deliverables.CHART.tools(), since=job.chat.steered)
    if not _owed(job).chart or job.log.work.charts or len(tries) > 2:
        return {}
    made = [*file.written(job), *(name for each in job.assignment.inputs for name in each.result.files)]
    made += [each.file_name for each in job.contract.files if each.file_name and job.run.folder.has(each.file_name)]
    names = list(dict.fromkeys([*made, *lookups.named_files(job), *job.log.calls.seen]))
    kind, texts = {"kind": {"enum": ["bar", "line"]}}, [name for name in names if not _is_table(name)]
    moves: Moves = {"write_document": {}} if job.contract.creative and not made else {}
    if with_figures := [name for name in names if _is_table(name) and tables.axes(job, name)[1]]:
        moves["chart_table"] = {"file_name": {"enum": with_figures}}
    moves |= {"chart_text": {"file_name": {"enum": texts}}} if texts else {}
    return moves if moves and (job.contract.creative or not texts) else moves | {"generate_bar_chart": kind}


def _owed(job: Job) -> Contract:
    """What the job owes. A speaker owes the run's files and chart once its talk has been reminded of them."""
    talk = job.assignment.is_turn and job.state.logs[None].talk
    return job.contract if talk and talk.entries and talk.entries[-1].kind == "reminder" else job.assignment.owed(job)


def _is_table(name: str) -> bool:
    return name.lower().endswith(documents.TABLES)

"""The tools that apply to a small model's next move, each with its arguments narrowed to what makes sense."""

from contextlib import suppress
from dataclasses import replace

from teamroom.agents import deliverables
from teamroom.agents.assignments import feedback
from teamroom.agents.assignments.speaking_turn import SpeakingTurn
from teamroom.agents.deliverables import file, lengths
from teamroom.agents.models.messages import Schema, ToolSpec, record
from teamroom.agents.run.job import Job
from teamroom.agents.small import lookups
from teamroom.agents.small.prompting import has_computed
from teamroom.agents.tools import builtin
from teamroom.workspace import documents
from teamroom.workspace.documents.tables import bars, columns
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Contract, Outcome, Owed

REPLY = ToolSpec("reply", "Give your answer.", record())
END = ToolSpec("end_chat", "End the chat, as the request has been answered.", record())
CHANGES = ("write_document", "edit_document", "create_outline", "move_document", "delete_document")
LONG_ARGUMENTS = ("content", "code", "sql", "steps", "columns")
"""These are written afterwards, in a call of their own."""
FILE_OR_FOLDER: Schema = {"type": "string", "pattern": r'^[^."\\\n]{1,60}([.][a-z0-9]{1,5}|/)$'}
Wanted = list[tuple[str, dict[str, Schema]]]
"""Tools by name, each with schemas for some of its arguments."""


def applicable(job: Job, tools: list[ToolSpec]) -> list[ToolSpec]:
    """A plan or a look-up if one is due, or else what makes the next thing that is owed, or else the reply."""
    have = {tool.name: tool for tool in tools}

    def offer(wanted: Wanted) -> list[ToolSpec]:
        found = []
        for tool, fixed in ((have[name], fixed) for name, fixed in wanted if name in have):
            required = [key for key in tool.parameters.get("required", []) if key not in LONG_ARGUMENTS]
            kept = {key: tool.parameters["properties"][key] for key in required if key != "file_name"}
            found.append(replace(tool, parameters=record(**fixed, **{k: v for k, v in kept.items() if k not in fixed})))
        return found

    if "make_plan" in have and (
        job.plan.steps or len(have) == 1 or (is_long(job) and not lookups.is_over_the_pile(job))
    ):
        return offer([("make_plan", {})]) if _needs_a_plan(job) else [REPLY]
    if (due := lookups.due(job)) is not None:
        return offer([due])
    if lookups.is_over_the_pile(job) and (owed := offer(_for_calculation(job))[:1]):
        return owed
    foreign = [tool for tool in tools if tool.name not in builtin.by_name() and tool.name != "make_plan"]
    optional = [*foreign, *offer(_optional(job, len(have)))]
    if owed := offer(_for_calculation(job))[:1] or offer(_for_file(job))[:1] or offer(_for_chart(job)):
        return [*owed, *optional]
    may_end = isinstance(job.assignment, SpeakingTurn) and job.assignment.may_end and not job.chat.replies
    return [REPLY, *optional, END] if may_end else [REPLY, *optional]


def is_long(job: Job) -> bool:
    """Whether the job owes one new document that is too long for one reply, and is to be written section by section."""
    length, actions = lengths.asked(job), [each.action for each in job.assignment.owed(job).files]
    return bool(length and length.unit == "words" and length.least > 375 and actions in ([None], ["write"]))


def next_file(job: Job) -> Owed | None:
    """The next owed file that the job has not tried since it was last steered, or told that its work falls short."""
    work, files, retries = job.log.work, _owed(job).files, job.retries
    if feedback.refusal(job) or (not job.step and file.absent_inputs(job)):
        return None
    named = [each.file_name for each in files]
    unnamed = (
        name for name in [*work.files, *(job.log.previous.files if job.log.previous else ())] if name not in named
    )
    lacking = file.undelivered(job)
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


def _owed(job: Job) -> Contract:
    """What the job owes. A speaker owes the run's files and chart once its talk has been reminded of them."""
    talk = job.assignment.is_turn and job.state.logs[None].talk
    return job.contract if talk and talk.entries and talk.entries[-1].kind == "reminder" else job.assignment.owed(job)


def _needs_a_plan(job: Job) -> bool:
    if not job.plan.steps:
        return job.retries.strikes < 2 or not job.retries.feedback
    is_current = (
        job.chat.delivered <= job.plan.steers and job.plan.latest and job.retries.retried_at < job.plan.latest.seq
    )
    return not is_current and job.plan.count < 3


def _optional(job: Job, tool_count: int) -> Wanted:
    """The tools that the model may use once, though nothing calls for them."""
    contract, log, sources = job.contract, job.log, job.run.sources
    is_unprompted = not (log.calls.seen or log.work.sources or contract.creative)
    unread = [] if contract.reads or contract.files else sources.in_workspace()[:30]
    helps = {
        "read_skill": True,
        "remember": True,
        "recall": job.run.services.memory.since(0),
        "ask_human": tool_count < 5,
    }
    helps |= {"read_document": is_unprompted and unread, "search_sources": is_unprompted and sources.given}
    used = [call.tool for call in job.chat.calls(since=job.chat.steered)]
    fixed = {"read_document": {"file_name": {"enum": unread}}}
    return [(name, fixed.get(name, {})) for name in helps if helps[name] and name not in used]


def _for_calculation(job: Job) -> Wanted:
    """A table of the documents if one is needed; then a query, or else a program. Each has two tries."""
    tables = [name for name in job.log.calls.seen | dict.fromkeys(lookups.named_files(job)) if _is_table(name)]
    is_owed = job.contract.needs == "calculation" and not job.contract.chart
    if lookups.is_over_the_pile(job):
        tries = job.chat.calls("fill_table", since=job.chat.steered)
        if len(tries) < 2 and all(call.outcome is Outcome.ERROR for call in tries):
            return [("fill_table", {})]
        tables, is_owed = list(job.state.tables), not (job.contract.files or job.contract.chart)
    is_due = is_owed and tables and not has_computed(job) and len(job.chat.calls("query_table", "run_python")) < 2
    return [("query_table", {"file_name": {"enum": tables}}), ("run_python", {})] if is_due else []


def _for_file(job: Job) -> Wanted:
    if not (owed := next_file(job)):
        return []
    name = owed.file_name
    fixed: dict[str, Schema] = {"file_name": {"enum": [name]}} if name else {}
    if owed.action in ("move", "delete"):
        more = {"to": FILE_OR_FOLDER} if owed.action == "move" else {}  # or a folder's name becomes the file's
        return [(f"{owed.action}_document", fixed | more)] if name and job.run.folder.has(name) else []
    if name and not file.is_draft(job, name) and (file.text_of(job, name) or "").strip():
        return [("edit_document", fixed)]
    is_outline = name and deliverables.OUTLINE in deliverables.of(job)
    return [("create_outline", fixed), ("write_document", fixed)] if is_outline else [("write_document", fixed)]


def _for_chart(job: Job) -> Wanted:
    """The ways to draw the chart. Verse that is to be counted may have to be written first."""
    tries = job.chat.calls(*deliverables.CHART.tools(), since=job.chat.steered)
    if not _owed(job).chart or job.log.work.charts or len(tries) > 2:
        return []
    made = [*file.written(job), *(name for each in job.assignment.inputs for name in each.result.files)]
    kept = [each.file_name for each in job.contract.files if each.file_name and job.run.folder.has(each.file_name)]
    names = list(dict.fromkeys([*made, *lookups.named_files(job), *kept, *job.log.calls.seen]))
    kind, texts = {"kind": {"enum": ["bar", "line"]}}, [name for name in names if not _is_table(name)]
    wanted: Wanted = [("write_document", {})] if job.contract.creative and not (made or kept) else []
    for name in filter(_is_table, names):
        with suppress(Problem):
            labels, values = bars.kinds(columns.tables_of(job.run.sources.find(name)[1], name)[0])
            fixed = {"file_name": [name], "label_column": [*labels, *values], "value_column": values}
            wanted += [("chart_table", {key: {"enum": each} for key, each in fixed.items()} | kind)] if values else []
    wanted += [("chart_text", {"file_name": {"enum": texts}})] if texts else []
    return wanted if wanted and (job.contract.creative or not texts) else [*wanted, ("generate_bar_chart", kind)]


def _is_table(name: str) -> bool:
    return name.lower().endswith(documents.TABLES)

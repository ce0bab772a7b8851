"""Which moves (tool calls, or the reply) a small model may make next, given the contract and the journal."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from teamroom.agents.graphs.checks import deliverables, feedback
from teamroom.agents.graphs.planning import planner, plans
from teamroom.agents.models.messages import Schema, ToolSpec, record
from teamroom.agents.models.wire.json_text import parse_json
from teamroom.agents.run import attachments
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_of, seq_of_call
from teamroom.agents.tools import approval, builtin
from teamroom.agents.tools.builtin.reading import ID_LINE, READ_ON
from teamroom.agents.tools.records import SEARCHES
from teamroom.workspace import documents
from teamroom.workspace.citations.sentences import URL
from teamroom.workspace.documents.tables import bars, columns
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text import file_names

REPLY = ToolSpec("reply", "Give your answer.", record())
END = ToolSpec("end_chat", "End the chat, as the request has been answered.", record())
LOOKS = (*SEARCHES, "scrape_webpage")
CHARTS = ("chart_text", "chart_table", "generate_bar_chart")
CHANGES = ("write_document", "edit_document", "create_outline", "move_document", "delete_document")
LONG = 500
"""Words, beyond which one reply of a small model wanders."""
MOST_FILES = 4
FILE_OR_FOLDER: Schema = {"type": "string", "pattern": r'^[^."\\\n]{1,60}([.][a-z0-9]{1,5}|/)$'}
"""Where a file may be moved to. Left free, the model gives a folder's name as the file's new one."""
KIND: Schema = {"enum": ["bar", "line"]}
Offer = Callable[..., list[ToolSpec]]
"""Takes a tool's name and schemas for some arguments, and returns that tool in a list, empty if the job lacks it."""


class Made(NamedTuple):
    """A tool call that the job has made, with its result."""

    tool: str
    arguments: dict[str, Any]
    result: str

    @property
    def ok(self) -> bool:
        """For a change to a file, whether it was made."""
        return self.result.startswith("Saved ")


def reads(job: Job, tools: list[ToolSpec]) -> list[ev.Call]:
    """Calls that read the files the work is about, if unread or changed by someone else. The model is not asked."""
    if job.seat or job.gathers or not any(tool.name == "read_document" for tool in tools):
        return []
    made = [name for each in job.inputs for name in each.outcome.files if job.deliverable != "chart"]
    changed = [each.file_name for each in deliverables.owed(job).files if each.file_name and each.action != "delete"]
    attached = attachments.names(job.run, job.run.goal)
    inputs = [name for name in [*_named(job), *made] if name not in attached]
    names = [name for name in [*inputs, *changed] if name in inputs or not is_own(job, name)]
    tried = [call.arguments.get("file_name") for call in calls(job, "read_document")]
    is_current = {name: digest(job.files.peek(name)) == hash for name, hash in job.log.calls.seen.items()}
    wanted = [name for name in names if deliverables.exists(job, name) and not is_current.get(name, name in tried)]
    return [call_of("read_document", file_name=name) for name in list(dict.fromkeys(wanted))[:MOST_FILES]]


def applicable(job: Job, tools: list[ToolSpec], *, whole: bool = False) -> list[ToolSpec]:
    """The moves to offer next: research first, then each thing that is owed, and then the reply.

    Without `whole`, arguments that hold long text are left out.
    """
    have, contract, log = {tool.name: tool for tool in tools}, job.contract, job.log
    if planner.MAKE_PLAN in have and (log.plan.steps or len(have) == 1 or spread(job)):
        plan = have[planner.MAKE_PLAN]
        return [plan if whole else replace(plan, parameters=record())] if _wants_a_plan(job) else [REPLY]
    used = [call.tool for call in calls(job, since=log.chat.steered)]

    def offer(name: str, **fixed: Schema) -> list[ToolSpec]:
        if name not in have:
            return []
        schema = have[name].parameters
        kept = {key: schema["properties"][key] for key in schema.get("required", [])} | fixed
        if not whole and name in ("write_document", "edit_document", "run_python", "query_table"):
            kept = fixed
        elif name == "edit_document":
            kept |= {key: schema["properties"][key] for key in ("old", "new")}
        return [replace(have[name], parameters=record(**kept))]

    if (look := _next_look(job, have)) is not None:
        return offer(look[0], **look[1])
    unread = (
        [name for name in _named(job) if name not in log.calls.seen] if whole and "read_document" not in used else []
    )
    if unread and (move := offer("read_document", file_name={"enum": unread})):
        return move
    if (tables := _to_compute(job)) and (
        move := offer("query_table", file_name={"enum": tables}) or offer("run_python")
    ):
        return move
    optional = [tool for tool in tools if tool.name not in builtin.by_name() and tool.name != planner.MAKE_PLAN]
    helps = {
        "read_skill": True,
        "remember": True,
        "recall": job.run.services.memory.since(0),
        "ask_human": len(have) < 5,
    }
    optional += [move for name in helps if helps[name] and name not in used for move in offer(name)]
    others = [
        name
        for name in job.sources.in_workspace()[:30]
        if name not in log.calls.seen and name not in log.evidence.files
    ]
    if others and not (
        log.calls.seen or contract.reads or contract.files or contract.creative or "read_document" in used
    ):
        optional += offer("read_document", file_name={"enum": others})
    if job.sources.given and not (
        set(LOOKS) & set(used) or log.evidence.sources or log.calls.seen or contract.creative
    ):
        optional += offer("search_sources")
    may_search_again = 0 < len(log.calls.searched) < (job.options.depth or 1) and not (job.gathers or is_question(job))
    if has_passages(job) and may_search_again:
        optional += offer(calls(job, *SEARCHES)[-1].tool)
    if (file := _next_file(job)) and (move := _for_file(job, file, offer)):
        return [*move, *optional]
    is_unread = contract.made_by == "nobody" and job.step is None and not log.evidence.files
    if _owed(job).chart and not log.evidence.charts and len([each for each in used if each in CHARTS]) < 3:
        return [*_for_chart(job, offer), *optional] or [REPLY]
    optional += [*offer("write_document"), *_for_chart(job, offer)] if is_unread and not used else []
    return [REPLY, *optional, *[END] * bool(job.seat and job.seat.may_end and not log.chat.replies)]


def settled(move: ToolSpec) -> dict[str, object] | None:
    """A move's arguments if each has only one possible value, or else None."""
    options = {key: each.get("enum", []) for key, each in move.parameters["properties"].items()}
    return {key: each[0] for key, each in options.items()} if all(len(each) == 1 for each in options.values()) else None


def results(job: Job, files: dict[str, str] | None = None) -> list[str]:
    """The results of the job's tool calls, for the prompt. A file appears once, as it now is or as `files` has it."""
    shown: dict[str, str] = {}
    for at, (tool, arguments, result) in enumerate(calls(job)):
        name = str(arguments.get("file_name"))
        is_table = tool == "read_document" and name.lower().endswith(documents.TABLES)
        if is_table and files is None and (has_computed(job) or (READ_ON in result[-80:] and _to_compute(job))):
            continue  # shown the table again, it redoes the sums in its head and gets them wrong
        if tool == "read_document":
            now = name in job.log.evidence.files and deliverables.text_of(job, name)
            shown[name] = as_data(name, now or ID_LINE.sub("", result))
            if READ_ON in result[-80:]:
                job.warn(f"Only the start of {name} fits this model; {job.name} sees no more.")
        elif tool == "run_python":
            shown[tool] = f"A program that worked this out printed:\n{result}"
        elif tool == "query_table":
            rows = "".join(result.partition("</data>")[:2])  # it takes a figure in the notes for the answer
            shown[tool] = f"A query worked this out:\n{rows}" if has_computed(job) else ""
        elif tool != planner.MAKE_PLAN and not (tool in CHANGES and name in job.log.evidence.files):
            shown[f"/{at}"] = result if tool in (*LOOKS, "read_source") else f"{tool} gave: {result}"
    shown |= {name: as_data(name, text) for name, text in (files or {}).items()}
    return [*filter(None, shown.values()), *(deliverables.absent_inputs(job) if job.step is None else ())]


def is_question(job: Job) -> bool:
    """Whether all that the job owes is an answer from the person's sources, and it is on its first try."""
    contract, log = job.contract, job.log
    is_plain = contract.needs == "search" and not (deliverables.owed(job).files or contract.chart or contract.creative)
    is_fresh = not (job.step or job.seat or job.steers() or log.retries.set_back or log.calls.seen or log.plan.steps)
    return is_plain and is_fresh and bool(job.sources.given) and "search_sources" in job.tools


def has_passages(job: Job) -> bool:
    """Whether a search, a page or a query has given the job passages. A file that it has read does not count."""
    return bool(job.log.evidence.sources and job.log.evidence.tools & {*LOOKS, "read_source", "query_table"})


def has_computed(job: Job) -> bool:
    """Whether a program has run, or a query has given rows."""
    return "run_python" in job.log.evidence.tools or any("<data>" in call.result for call in calls(job, "query_table"))


def failed_query(job: Job) -> tuple[str, str]:
    """The SQL of the job's last query and what was wrong with it, or two empty strings."""
    last = calls(job, "query_table")[-1:]
    return next(((str(call.arguments.get("sql")), call.result.partition("\n\n")[0]) for call in last), ("", ""))


def _to_compute(job: Job) -> list[str]:
    """The tables that the job is to compute from next. It has two tries."""
    is_owed = job.contract.needs == "calculation" and not job.contract.chart and job.deliverable != "chart"
    if not is_owed or has_computed(job) or len(calls(job, "query_table", "run_python")) > 1:
        return []
    return [
        name for name in dict.fromkeys([*job.log.calls.seen, *_named(job)]) if name.lower().endswith(documents.TABLES)
    ]


def as_data(name: str, text: str) -> str:
    return "\n".join([f"{name}:", fence(text), text.strip("\n"), fence(text)])


def fence(text: str) -> str:
    """A code fence that the text cannot close."""
    return max(["``", *re.findall("`+", text)], key=len) + "`"


def refusal(job: Job) -> str:
    """A sentence saying that the person has refused a change since the last steer, or ""."""
    refused = [call for call in calls(job, since=job.chat.steered) if call.result.startswith(approval.REFUSED)]
    return f"You refused the change to {refused[0].arguments.get('file_name') or 'your files'}." if refused else ""


def has_nothing_to_add(job: Job) -> bool:
    """Whether code writes the answer, as the work speaks for itself or is missing, and a model might misreport it."""
    owed = deliverables.owed(job)
    is_asked = job.step is None and job.contract.needs == "calculation" and not owed.chart
    is_missing = bool(deliverables.missing(job, None)) and not deliverables.absent_inputs(job)
    was_made = bool(job.log.evidence.files or job.log.evidence.charts) and not is_asked
    return not job.seat and bool(job.plan.steps or was_made or (is_missing and (owed.files or owed.chart)))


def is_own(job: Job, name: str) -> bool:
    """Whether the file is an agent's draft, which may be written afresh."""
    with suppress(Problem):
        name = job.folder.locate(name)[0]
        return (content := job.files.peek(name)) is not None and not job.files.is_personal(name, content)
    return False


def parts(job: Job) -> list[tuple[ev.Deliverable, str | None]]:
    """The deliverable and file name of each step of a plan, one step for each thing that is owed."""
    owed = deliverables.owed(job)
    finds = job.deliverable == "finding" or (job.step is None and job.contract.needs in ("search", "each_source"))
    finds &= spread(job) != "sections" and bool(plans.able(job, "finding"))
    found: list[tuple[ev.Deliverable, str | None]] = [("finding", None)] * finds
    kind: ev.Deliverable = "outline" if job.deliverable == "outline" else "file"
    found += [(kind, each.file_name or next(iter(job.log.evidence.files), None)) for each in owed.files]
    commented = dict.fromkeys(each.file_name for each, _ in feedback.open_comments(job))
    found += [("file", name) for name in commented if ("file", name) not in found]
    found += [("chart", None)] * owed.chart
    return found or [("reply", None)]


def _wants_a_plan(job: Job) -> bool:
    log = job.log
    if not log.plan.steps:
        return log.retries.strikes < 2 or not log.retries.complaint
    return (
        not (
            log.chat.heard <= log.plan.heard and log.retries.set_back < (log.plan.latest.seq if log.plan.latest else 0)
        )
        and log.plan.count < 3
    )


def spread(job: Job) -> ev.Spread | None:
    """Whether the work is to be done source by source, section by section, or neither."""
    contract, length = job.contract, deliverables.length_asked(job)
    if job.step is None and contract.needs == "each_source" and len(job.sources.given or job.sources.own) > 1:
        return "sources"
    is_long = length and length.unit == "words" and length.least > LONG * 0.75
    files = deliverables.owed(job).files
    return "sections" if is_long and len(files) == 1 and files[0].action in (None, "write") else None


def _next_look(job: Job, have: dict[str, ToolSpec]) -> tuple[str, dict[str, Schema]] | None:
    """The next research tool and its fixed arguments, or None if none is due.

    A link that was given comes first, then the sources, and then the web, whose best result is read.
    """
    contract, log = job.contract, job.log
    amended = contract.needs != (job.state.first_contract or contract).needs
    done = calls(job, *LOOKS, since=log.chat.steered if amended else 0)
    used, argues = [call.tool for call in done], bool(job.seat and job.seat.word_limit)
    wanted = job.deliverable == "finding" or argues or (contract.needs in ("search", "each_source") and not job.step)
    if not wanted or job.source or (log.calls.seen and not job.step and not job.sources.given and not amended):
        return None
    links, has_found = URL.findall(job.task)[:3], any("<data>" in call.result for call in calls(job))
    if used[-1:] == ["web_search"] and "<data>" in done[-1].result and not argues:
        links = [job.state.sources[job.state.retrievals[-1][0]].origin]
    unread = [url for url in links if all(call.arguments.get("url") != url for call in done)]
    if unread and "scrape_webpage" in have:
        return "scrape_webpage", {"url": {"enum": unread[:1]}}
    able = [name for name in SEARCHES if name in have and deliverables.can_search(job, name)]
    searches = [*(name for name in able if name == "search_sources"), *[n for n in able if n != "search_sources"][:1]]
    name = next((name for name in searches if name not in used), None)
    if name is None or (used and has_found):
        return None
    is_as_asked = job.gathers or (
        name == "search_sources" and is_question(job) and not (job.run.earlier or job.run.history)
    )
    return name, {"query": {"enum": [job.task]}} if is_as_asked else {}


def _owed(job: Job) -> ev.Contract:
    """What the job owes. A speaker owes the run's files and chart once its talk has been reminded of them."""
    talk = job.seat and job.state.logs[None].talk
    if talk and talk.entries and talk.entries[-1].kind == "reminder":
        return ev.Contract(files=job.contract.files, chart=job.contract.chart)
    return deliverables.owed(job)


def _next_file(job: Job) -> ev.Owed | None:
    """The next owed file that the job has not tried since it was last steered or told of a fault in it."""
    log, files = job.log, _owed(job).files
    if refusal(job) or (job.step is None and deliverables.absent_inputs(job)):
        return None
    named = [each.file_name for each in files]
    spare = (name for name in [*log.evidence.files, *(log.previous.files if log.previous else ())] if name not in named)
    lacking = files if job.seat else deliverables.undelivered(job)
    for each in sorted(files, key=lambda each: each.action != "move"):
        name = each.file_name or next(spare, None)
        is_faulted = (
            each in lacking or log.retries.set_back == log.retries.revised or (name and name in log.retries.complaint)
        )
        tried = calls(job, *CHANGES, since=max(log.chat.steered, log.retries.set_back if is_faulted else 0))
        is_tried = any(name in call.arguments.values() for call in tried) if name else len(tried) >= named.count(None)
        change = log.evidence.files.get(name or "")
        if not (is_tried or (change and (each.action in ("move", "delete") or change.moved_from))):
            return ev.Owed(name, each.action)
    return None


def _for_file(job: Job, file: ev.Owed, offer: Offer) -> list[ToolSpec]:
    name = file.file_name
    fixed: dict[str, Schema] = {"file_name": {"enum": [name]}} if name else {}
    if file.action in ("move", "delete") and (names := [name] if name else job.sources.in_workspace()[:30]):
        present = [each for each in names if job.folder.has(each)] or _named(job)
        more = {"to": FILE_OR_FOLDER} if file.action == "move" else {}
        return offer(f"{file.action}_document", file_name={"enum": present}, **more) if present else []
    if job.deliverable == "outline" and (move := offer("create_outline", **fixed)):
        return move
    if name and not is_own(job, name) and (deliverables.text_of(job, name) or "").strip():
        return offer("edit_document", **fixed)
    return offer("write_document", **fixed)


def _for_chart(job: Job, offer: Offer) -> list[ToolSpec]:
    """The moves that can draw the chart. If a text was written for the purpose, that is what is counted."""
    made = [*deliverables.written(job), *(name for each in job.inputs for name in each.outcome.files)]
    kept = [each.file_name for each in job.contract.files if each.file_name and job.folder.has(each.file_name)]
    names = list(dict.fromkeys([*made, *_named(job), *kept, *job.log.calls.seen]))
    moves, texts = [], [name for name in names if not name.lower().endswith(documents.TABLES)]
    for name in (name for name in names if name not in texts):
        with suppress(Problem):
            labels, values = bars.kinds(columns.tables_of(job.sources.find(name)[1], name)[0])
            fixed = {"label_column": {"enum": [*labels, *values]}, "value_column": {"enum": values}, "kind": KIND}
            moves += offer("chart_table", file_name={"enum": [name]}, **fixed) if values else []
    moves += offer("chart_text", file_name={"enum": texts}) if texts else []
    if job.contract.creative and not names:
        return offer("write_document") or offer("generate_bar_chart", kind=KIND)
    return (
        moves if moves and (job.contract.creative or not texts) else [*moves, *offer("generate_bar_chart", kind=KIND)]
    )


def _named(job: Job) -> list[str]:
    """The existing files that the contract, the task or a steer names."""
    words = "\n".join([job.task, *(steer.text for steer in job.steers())])
    return file_names.named("\n".join([*job.contract.reads, words]), job.sources.file_names())


def calls(job: Job, *tools: str, since: int = 0) -> list[Made]:
    """The job's calls to these tools, or to any if none is given, after the seq `since`."""
    told = {turn.call_id: turn.text for turn in job.chat.turns if turn.role == "tool"}
    made = (call for turn in job.chat.turns for call in turn.calls if call.name in tools or not tools)
    parsed = ((call, parse_json(call.arguments)) for call in made if seq_of_call(call.id) > since)
    return [Made(call.name, given if isinstance(given, dict) else {}, told.get(call.id, "")) for call, given in parsed]

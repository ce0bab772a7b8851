"""The model sees the person's files and chooses the tools for them. The contract, read from names alone, checks that.

Either reading is often wrong about which file is meant, and they are seldom wrong together.
"""

from itertools import starmap
from pathlib import PurePath

from msgspec.structs import replace

from teamroom.agents import prompts
from teamroom.agents.assignments import feedback
from teamroom.agents.deliverables import file
from teamroom.agents.models.messages import Request, Turn, record
from teamroom.agents.run import structured, tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.small import prompting
from teamroom.agents.tools import word_files
from teamroom.workspace.citations import quotes
from teamroom.workspace.journal.events import FileAction, Owed
from teamroom.workspace.review import editable
from teamroom.workspace.text import file_names
from teamroom.workspace.text.wording import fenced, listed, one_line, shorten

CHANGES: dict[str, FileAction] = {"edit_document": "edit", "move_document": "move", "delete_document": "delete"}
MOST_SHOWN = 6
Calls = list[tuple[str, str]]
"""Tools, each with the name of its file."""


async def settle(job: Job) -> bool:
    """Journal the model's choice as the contract's terms on these files. False means that the job must think again."""
    contract, shown = job.contract, _to_show(job)
    if not shown or (said := await _choose(job, shown)) is None:
        return not shown
    expected = [each for each in _still_owed(job) if each.file_name in shown]
    calls = _calls(job, said, shown)
    others = _other_files(job, calls, expected)
    chosen = [Owed(name, CHANGES[tool]) for tool, name in calls if tool in CHANGES and name in shown]
    about = str(said.get("about") or "")
    doubts = {each: _doubt(job, each, chosen, others) or await _mismatch(job, each, about) for each in chosen}
    if job.inbox.unread():
        return False
    agreed = [each for each in chosen if not doubts[each]]
    has_work = agreed or contract.chart or any(each.action != "keep" for each in others)
    if chosen and not has_work:  # --yes does not answer this
        question = " ".join(f"{doubts[each]} Shall I {each.action} {each.file_name}?" for each in chosen)
        agreed = chosen if (await job.ask(question, kind="approval", text=question)).verdict != "deny" else []
    if not (has_work or agreed) and (chosen or (expected and not calls)):
        job.end(
            False, f"No file was changed. {feedback.refusal(job) or one_line(str(said.get('found') or ''))}".strip()
        )
    elif job.contract is contract:
        for each in (each for each in chosen if each not in agreed):
            job.warn(f"{each.file_name} is left as it is. {doubts[each]}")
        _amend(job, [*agreed, *others], calls, shown)
    return not (job.log.result or job.inbox.unread())


def _still_owed(job: Job) -> list[Owed]:
    return [each for each in file.undelivered(job) if each.file_name and each.action != "keep"]


def _to_show(job: Job) -> list[str]:
    """The files to choose among, if it is time to: those in the contract, and others unless the person named these."""
    contract, steered, owed = job.contract, job.chat.steered, _still_owed(job)
    has_begun = job.retries.retried_at > steered or job.chat.calls(since=steered)
    may_read = {"read_document", "make_plan"} & {each.name for each in tool_calls.specs(job)}
    if job.step or job.assignment.is_turn or has_begun or not may_read or contract.made_by == "person":
        return []
    names = [*(str(each.file_name) for each in owed), *(() if steered else contract.reads)]
    names = [name for name in names if job.run.folder.has(name)]
    if contract.needs == "each_source" or all(file.is_draft(job, name) for name in names):
        return []
    if not all(file_names.named(job.task, [name]) for name in names):
        settled = [each.file_name for each in contract.files if each not in owed]
        names += [name for name in job.run.sources.own if name not in settled]
    return sorted(list(dict.fromkeys(names))[:MOST_SHOWN])


async def _choose(job: Job, names: list[str]) -> structured.Fields | None:
    """Ask for the calls. The model chooses far better once it has said what is wanted, and what it has found."""
    job.run.sources.expose(names[0])
    lines = [_preview(job, name) for name in names]
    lines += [f"Earlier request: {shorten(each.started.goal, 300)}" for each in job.run.earlier[-1:]]
    lines += [f"Request: {job.task}", *(steer.text for steer in job.inbox.steers())]
    turns = [*starmap(Turn, prompts.examples("choice")), Turn("user", "\n".join(lines))]
    on_a_file = record(
        tool={"enum": ["read_document", "query_table", "chart_table", *CHANGES]}, file_name={"enum": names}
    )
    call = {"anyOf": [on_a_file, record(tool={"const": "write_document"}, file_name=prompting.NEW_NAME)]}
    gist = {"type": "string", "maxLength": 160}
    schema = record(about=gist, wants=gist, found=gist, calls={"type": "array", "items": call, "maxItems": MOST_SHOWN})
    return await prompting.ask(job, Request(prompting.render(job, "choice"), turns, schema_name="choice"), schema)


def _preview(job: Job, name: str) -> str:
    has_comments = editable.is_word(name) and word_files.has_comments(job.run.files.peek(name) or b"", name)
    note = " (it has comments, each asking for an edit)" if has_comments else ""
    return f"{name}{note}:\n{fenced(shorten(file.text_of(job, name) or '', 400))}"


def _calls(job: Job, said: structured.Fields, shown: list[str]) -> Calls:
    """The calls in a reply. To write a file that was shown is to edit it, unless the contract expects a new one."""
    owed = file.undelivered(job)
    given = [(str(e.get("tool")), str(e.get("file_name"))) for e in said.get("calls") or [] if isinstance(e, dict)]
    if not given and job.contract.needs == "search" and job.run.sources.given:  # it has yet to see what is to go in
        return [("edit_document", str(each.file_name)) for each in owed if each.action == "edit"]
    expects_a_new_file = any(each.action == "write" for each in owed)
    as_edits = {} if expects_a_new_file else {("write_document", name): ("edit_document", name) for name in shown}
    return list(dict.fromkeys(as_edits.get(each, each) for each in given))


def _other_files(job: Job, calls: Calls, expected: list[Owed]) -> list[Owed]:
    """What is owed besides changes to the files that were shown. Whether a text is saved is part of the choice."""
    is_open = calls and not job.chat.steered
    files = [each for each in job.contract.files if each not in expected and (each.file_name or not is_open)]
    names = [name for name in file_names.candidates(job.task) if not file.exists(job, name)]
    new = [name for tool, name in calls if tool == "write_document"]
    if any(tool == "move_document" for tool, _ in calls) and all(each.file_name for each in job.contract.files):
        new = []  # it writes a file in order to make the folder
    if new and all(each.action == "keep" for each in files):
        files += [Owed(name, "write") for name in names[:1] or [file.free_name(job, name) for name in new]]
    return files


def _doubt(job: Job, change: Owed, chosen: list[Owed], others: list[Owed]) -> str:
    """Why the person may not mean this change, or "" if the contract agrees with it."""
    name, owed = str(change.file_name), _still_owed(job)
    unnamed = [each for each in chosen if not file_names.named(job.task, [str(each.file_name)])]
    if change.action != "edit":
        is_meant = change in owed
    elif any(each.action == "write" for each in others):  # what a new file is made from is easily taken for its target
        is_meant = change in owed and change not in unnamed
    else:  # without its text, the contract often has the right file and the wrong action
        edits = [each.file_name for each in owed if each.action == "edit"]
        likely = edits or [each.file_name for each in owed] or job.contract.reads
        guesses = [each for each in unnamed if each.action == "edit" and each.file_name in likely]
        is_meant = name in likely and change not in guesses[1:]
    return "" if is_meant else "The request can be read in more than one way."


async def _mismatch(job: Job, change: Owed, about: str) -> str:
    """Why the request may be for another file, or "". When that one is missing, both readings take the nearest."""
    name = str(change.file_name)
    request, text = prompting.task_and_steers(job), file.text_of(job, name) or ""
    lacking = quotes.absent(about, f"{name.replace('_', ' ')} {text}")
    if file_names.named(request, [name]) or not (lacking or change.action == "edit"):
        return ""
    if change.action == "delete":
        return f"I found no “{about}”: {name} has nothing on {listed([f'“{each}”' for each in lacking])}."
    if not quotes.absent(PurePath(name).stem.replace("_", " "), request):
        return ""
    turns = [
        *starmap(Turn, prompts.examples("meant")),
        Turn("user", f"{name}:\n{text[:200].strip()}\nRequest: {request}"),
    ]
    gist = {"type": "string", "maxLength": 60}
    schema = record(file_is=gist, request_is_for=gist, file={"enum": ["right", "missing"]})
    said = await prompting.ask(job, Request(prompting.render(job, "meant"), turns, schema_name="meant"), schema) or {}
    if said.get("file") == "right":
        return ""
    return f"I did not find {one_line(str(said.get('request_is_for') or 'the file'))}. The nearest is {name}."


def _amend(job: Job, files: list[Owed], calls: Calls, shown: list[str]) -> None:
    """Journal the contract with these files owed, and with what the calls draw on and need."""
    old, tools, changed = job.contract, {tool for tool, _ in calls}, [each.file_name for each in files]
    used = [name for _, name in calls if name in shown] if calls else old.reads
    reads = [name for name in dict.fromkeys([*used, *(e for e in old.reads if e not in shown)]) if name not in changed]
    new = replace(old, files=files, reads=reads, chart=old.chart or "chart_table" in tools)
    if any(each.file_name in shown and each not in old.files for each in files):
        new.lengths = []  # they were read for some other work, and would have the person's file cut down
    elif any(each.file_name in shown for each in files):  # it takes a number of things to add for one of lines
        new.lengths = [each for each in old.lengths if each.unit == "words" or each.bound in ("at_most", "under")]
    if "query_table" in tools:
        new.needs = "calculation"
    elif old.needs == "calculation" and any(name in shown for name in changed):
        new.needs = "nothing"
    if new != old:
        job.emit(new)

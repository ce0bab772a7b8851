"""The model sees the person's files and chooses the tools for them. The contract, read from names alone, checks that.

Either reading is often wrong about which file is meant, and they are seldom wrong together.
"""

from msgspec.structs import replace

from teamroom.agents.assignments import feedback
from teamroom.agents.deliverables import file
from teamroom.agents.models.messages import record
from teamroom.agents.run import tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.small.prompting import NEW_NAME, Interrupted, question, task_and_steers
from teamroom.agents.small.writing import typed_names
from teamroom.agents.tools import word_files
from teamroom.workspace.citations import quotes
from teamroom.workspace.journal.events import FileAction, Owed
from teamroom.workspace.review import editable
from teamroom.workspace.text import file_names
from teamroom.workspace.text.wording import fenced, one_line, shorten

CHANGES: dict[str, FileAction] = {"edit_document": "edit", "move_document": "move", "delete_document": "delete"}
MOST_SHOWN = 6
AMBIGUOUS = "The request can be read in more than one way."
Calls = list[tuple[str, str]]
"""Tools, each with the name of its file."""


async def settle(job: Job) -> None:
    """Journal the model's choice as the contract's terms on the person's files, less any change that is in doubt."""
    contract, owed = job.contract, [each for each in file.undelivered(job) if each.file_name and each.action != "keep"]
    if not (shown := _to_show(job, owed)):
        return
    calls, about, found = await _choose(job, shown)
    expected = [each for each in owed if each.file_name in shown]
    if not calls and contract.needs == "search" and job.run.sources.given:  # it has yet to see what is to go in
        calls = [("edit_document", str(each.file_name)) for each in expected if each.action == "edit"]
    others = _other_files(job, calls, expected)
    chosen = [Owed(name, CHANGES[tool]) for tool, name in calls if tool in CHANGES and name in shown]
    doubts = {each: AMBIGUOUS for each in chosen if not _is_agreed(job, each, [*chosen, *others], owed, found)}
    doubts |= {each: why for each in chosen if each not in doubts and (why := await _mismatch(job, each, about))}
    has_work = len(chosen) > len(doubts) or contract.chart or any(each.action != "keep" for each in others)
    if doubts and not has_work and await _is_approved(job, doubts):
        doubts = {}
    if not has_work and (doubts or (expected and not calls)):
        job.end(False, f"No file was changed. {feedback.refusal(job) or found}".strip())
    if job.log.result or job.contract is not contract or job.inbox.unread():
        raise Interrupted
    for each, why in doubts.items():
        job.warn(f"{each.file_name} is left as it is. {why}")
    used = [name for _, name in calls if name in shown] or file_names.named(found, contract.reads)
    reads = [*used, *(name for name in contract.reads if name not in shown or not calls)]
    _amend(job, [each for each in chosen if each not in doubts], others, reads, {tool for tool, _ in calls})


async def _is_approved(job: Job, doubts: dict[Owed, str]) -> bool:
    """Ask the person whether to make these changes all the same. --yes does not answer this."""
    asked = " ".join(
        [*dict.fromkeys(doubts.values()), *(f"Shall I {each.action} {each.file_name}?" for each in doubts)]
    )
    return (await job.ask(asked, kind="approval", text=asked)).verdict != "deny"


def _other_files(job: Job, calls: Calls, expected: list[Owed]) -> list[Owed]:
    """What is owed besides changes to the files that were shown. Whether a text is saved is part of the choice."""
    is_open = calls and not job.chat.steered
    files = [each for each in job.contract.files if each not in expected and (each.file_name or not is_open)]
    new = [file.free_name(job, name) for tool, name in calls if tool == "write_document"]
    is_for_a_folder = any(tool == "move_document" for tool, _ in calls)  # it writes a file in order to make one
    if new and not is_for_a_folder and all(each.action == "keep" for each in files):
        files += [Owed(name, "write") for name in typed_names(job)[:1] or new]
    return files


def _amend(job: Job, changes: list[Owed], others: list[Owed], reads: list[str], tools: set[str]) -> None:
    """Journal the contract with these files owed and read, and with what these tools imply."""
    new = replace(job.contract, files=[*changes, *others], chart=job.contract.chart or "chart_table" in tools)
    new.reads = [name for name in dict.fromkeys(reads) if all(name != each.file_name for each in new.files)]
    if changes:  # it takes a number of things to add for a length
        new.lengths = [each for each in new.lengths if each.unit == "words" or each.bound in ("at_most", "under")]
    if "query_table" in tools:
        new.needs = "calculation"
    if new != job.contract:
        job.emit(new)


def _to_show(job: Job, owed: list[Owed]) -> list[str]:
    """The files to choose among, if it is time to: those in the contract, and others unless the person named these."""
    contract, steered = job.contract, job.chat.steered
    has_begun = job.retries.retried_at > steered or job.chat.calls(since=steered)
    may_read = "read_document" in tool_calls.offered(job)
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


async def _choose(job: Job, names: list[str]) -> tuple[Calls, str, str]:
    """The model's calls, what the request is about, and what it found. It chooses far better once it has said those."""
    job.run.sources.expose(names[0])
    lines = [_preview(job, name) for name in names]
    lines += [f"Earlier request: {shorten(each.started.goal, 300)}" for each in job.run.earlier[-1:]]
    lines.append(f"Request: {task_and_steers(job)}")
    tools, gist = ["read_document", "query_table", "chart_table", *CHANGES], {"type": "string", "maxLength": 160}
    on_a_file = record(tool={"enum": tools}, file_name={"enum": names})
    call = {"anyOf": [on_a_file, record(tool={"const": "write_document"}, file_name=NEW_NAME)]}
    several = {"type": "array", "items": call, "maxItems": MOST_SHOWN}
    said = await question(job, "choice", "\n".join(lines), about=gist, wants=gist, found=gist, calls=several)
    calls = [(str(e.get("tool")), str(e.get("file_name"))) for e in said.get("calls") or [] if isinstance(e, dict)]
    if all(each.action != "write" for each in file.undelivered(job)):  # it says "write" for adding to a file
        as_edits = {("write_document", name): ("edit_document", name) for name in names}
        calls = [as_edits.get(each, each) for each in calls]
    return list(dict.fromkeys(calls)), one_line(str(said.get("about") or "")), one_line(str(said.get("found") or ""))


def _preview(job: Job, name: str) -> str:
    has_comments = editable.is_word(name) and word_files.has_comments(job.run.files.peek(name) or b"", name)
    note = " (it has comments, each asking for an edit)" if has_comments else ""
    return f"{name}{note}:\n{fenced(shorten(file.text_of(job, name) or '', 400))}"


def _is_agreed(job: Job, change: Owed, chosen: list[Owed], owed: list[Owed], found: str) -> bool:
    """Whether `owed`, the contract's files, bears out this one of the chosen changes. Only one edit may be a guess."""
    unnamed = [each for each in chosen if not file_names.named(task_and_steers(job), [str(each.file_name)])]
    singled_out = file_names.named(found, job.run.sources.own)
    if change in unnamed and singled_out and change.file_name not in singled_out:  # the model's own words go against it
        return False
    if change.action != "edit":
        return change in owed
    expects_a_new_file = Owed(None, "write") in job.contract.files or any(each.action == "write" for each in chosen)
    if expects_a_new_file:  # what that is made from is easily taken for the file to change
        return change in owed and change not in unnamed
    edits = [each.file_name for each in owed if each.action == "edit"]
    likely = edits or [each.file_name for each in owed] or job.contract.reads  # it often has only the action wrong
    guesses = [each for each in unnamed if each.action == "edit" and each.file_name in likely]
    return change.file_name in likely and change not in guesses[1:]


async def _mismatch(job: Job, change: Owed, about: str) -> str:
    """Why the request may be for another file, or "". When that one is missing, both readings take the nearest."""
    name, request = str(change.file_name), task_and_steers(job)
    if file_names.named(request, [name]):
        return ""
    text, gist = file.text_of(job, name) or "", {"type": "string", "maxLength": 60}
    if change.action == "delete" and quotes.absent(about, f"{name.replace('_', ' ')} {text}"):
        return f"I found no “{about}”. The nearest is {name}."
    shown = f"{name}:\n{text[:200].strip()}\nRequest: {request}"
    said = await question(job, "meant", shown, file_is=gist, request_is_for=gist, file={"enum": ["right", "missing"]})
    wanted = one_line(str(said.get("request_is_for") or "the file"))
    return "" if said.get("file") == "right" else f"I did not find {wanted}. The nearest is {name}."

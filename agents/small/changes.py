"""A second reading of each change to a file, now that the model has seen it. The contract had only its name."""

from itertools import starmap
from pathlib import PurePath

from msgspec.structs import replace

from teamroom.agents import prompts
from teamroom.agents.deliverables import file
from teamroom.agents.models.messages import Request, Turn, record
from teamroom.agents.run.job import Job
from teamroom.agents.small import prompting
from teamroom.workspace.journal.events import FileAction, Owed
from teamroom.workspace.text import file_names
from teamroom.workspace.text.wording import fenced, listed, shorten

ACTIONS: dict[str, FileAction] = {
    "edit": "edit",
    "use_for_new_text": "write",
    "rename_or_move": "move",
    "delete": "delete",
    "leave": "keep",
}
MOST_RIVALS = 5
_GIST = {"type": "string", "maxLength": 50}
_SCHEMA = record(file_holds=_GIST, request_is_about=_GIST, action={"enum": list(ACTIONS)})


async def settle(job: Job) -> bool:
    """Keep the changes on which both readings agree, or else a milder one. False means that it must think again."""
    contract, seen = job.contract, job.log.calls.seen
    first = [each for each in contract.files if each.file_name in seen and each.action != "keep"]
    first = [each for each in first if not file.is_draft(job, str(each.file_name))]
    has_begun = job.retries.retried_at or any(call.tool != "read_document" for call in job.chat.calls())
    if job.step or job.inbox.steers() or has_begun or not first:
        return True
    second = [await _read_again(job, str(each.file_name)) for each in first]
    if None in second:
        return False
    others = [each for each in contract.files if each not in first]
    owes_more = any(each.action != "keep" for each in others)
    kept = [each for each in first if each in second and each.action != "write"] or (
        [] if owes_more else _milder(job, second)
    )
    guesses = [each for each in kept if each.action == "edit" and not file_names.named(job.task, [str(each.file_name)])]
    if guesses:
        if not (name := await _which_file(job, str(guesses[0].file_name))):
            return False
        kept = [Owed(name, "edit"), *(each for each in kept if each not in guesses)]
    if not (kept or owes_more):
        job.end(False, f"No file was changed, as you do not seem to mean {listed([str(e.file_name) for e in first])}.")
    elif kept != first and job.contract is contract:
        job.emit(replace(contract, files=list(dict.fromkeys([*kept, *others]))))
    return not job.log.result


def _milder(job: Job, second: list[Owed | None]) -> list[Owed]:
    """What to do where the readings agree on nothing: write a new file if one is named or wanted, or else edit."""
    new = [Owed(name, "write") for name in file_names.candidates(job.task) if not file.exists(job, name)]
    if new or any(each and each.action == "write" for each in second):
        return new[:1] or [Owed(None, "write")]
    return [Owed(each.file_name, "edit") for each in second if each and each.action != "keep"][:1]


def _start(job: Job, name: str) -> str:
    return shorten(file.text_of(job, name) or "", 240)


async def _read_again(job: Job, name: str) -> Owed | None:
    asked = f"File: {name}\n{fenced(_start(job, name))}\nRequest: {job.task}"
    turns = [*starmap(Turn, prompts.examples("change")), Turn("user", asked)]
    said = await prompting.ask(job, Request(prompting.render(job, "change"), turns), _SCHEMA)
    return None if said is None else Owed(name, ACTIONS.get(str(said.get("action")), "keep"))


async def _which_file(job: Job, guess: str) -> str:
    """The one file to edit, where the request names none. If the model now picks another, the person is asked."""
    rivals = [name for name in job.run.sources.own if name != guess and not file_names.named(job.task, [name])]
    names = [guess, *rivals[:MOST_RIVALS]]
    asked = prompting.request(job, prompting.render(job, "which"), files={name: _start(job, name) for name in names})
    schema = record(holds=record(**dict.fromkeys(names, _GIST | {"maxLength": 30})), file_name={"enum": names})
    said = await prompting.ask(job, asked, schema) if rivals else {}
    if said is None or (other := str(said.get("file_name"))) not in names or other == guess:
        return "" if said is None else guess
    ask = await job.ask("which-file", kind="question", text=f"Which file should change: {guess} or {other}?")
    meant = [
        name for name in (guess, other) if ask.answer.casefold() in (name.casefold(), PurePath(name).stem.casefold())
    ]
    if not meant:  # more than a name is for the model to read
        job.run.emit(job.state.new_steer(job.run.id, ask.answer or "Change no file.", job.name))
    return meant[0] if meant else ""

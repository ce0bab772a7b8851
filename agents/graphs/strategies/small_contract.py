"""Correcting a small model's contract, where a wrong term would cost the person a good answer or a file."""

from pathlib import PurePath

from msgspec.structs import replace

from teamroom.agents.graphs.strategies import small_moves
from teamroom.agents.run.job import Job
from teamroom.workspace import documents
from teamroom.workspace.citations import figures
from teamroom.workspace.journal.events import EVERYONE, Contract, Length, Owed
from teamroom.workspace.text import counting, file_names

DELETE = "delete_whole_file"
ACTIONS = ["edit_text", "rename_or_move_file", DELETE]
MOST_SHOWN = 6
SPELT_OUT = 20


def checked(job: Job, contract: Contract) -> Contract:
    """Drop the terms that a small model makes up.

    It takes figures to be worked on for lengths, saves a copy of a table that it was only to read, and owes edits
    to every file that the request might mean. It also writes from memory though the person has given it sources.
    """
    files = list(dict.fromkeys(contract.files))
    if job.state.contract:  # nothing may leave an amended one
        return replace(contract, files=files, citations=_takes_citations(job, contract.needs))
    if contract.creative and contract.chart and contract.reads and not any(_is_hinted(job, n) for n in contract.reads):
        contract, files = replace(contract, reads=[]), files or [Owed(None, "write")]  # or it charts what is at hand
    reads = contract.reads or file_names.named(job.task, job.sources.file_names())
    is_on_tables = reads and all(name.lower().endswith(documents.TABLES) for name in reads)
    if is_on_tables and contract.needs == "search" and not (contract.chart or files):  # a table is searched by a query
        contract = replace(contract, needs="calculation")
    computes = contract.needs == "calculation"
    if computes or (contract.chart and contract.reads and not contract.creative):
        files = [each for each in files if each.file_name]
    if any(each.file_name and each.action == "write" for each in files):
        files = [each for each in files if each.file_name]
    guessed = _guessed(job, files, "edit")
    files = [each for each in files if each.file_name not in guessed[1:]]
    only_writes = files and all(each.action == "write" for each in files) and not (reads or contract.creative)
    needs = "search" if only_writes and job.sources.given and contract.needs == "nothing" else contract.needs
    lengths = [each for each in contract.lengths if not computes and (job.run.earlier or _may_be_given(job, each))]
    return replace(contract, files=files, needs=needs, lengths=lengths, citations=_takes_citations(job, needs))


def _takes_citations(job: Job, needs: str) -> bool:
    """The model is not asked. Research gets citations, and everyday writing from a file does not."""
    return needs != "nothing" or bool(job.sources.given or (job.run.earlier and job.state.sources))


def _is_hinted(job: Job, name: str) -> bool:
    """Whether the request has any word of the file's name."""
    return not set(counting.words(PurePath(name).stem)).isdisjoint(counting.words(job.task))


def _may_be_given(job: Job, length: Length) -> bool:
    """Whether the request has this many words as a figure. A small number may be spelt out, in any language."""
    return length.unit != "words" or length.amount < SPELT_OUT or length.amount in figures.known(job.task)


def in_doubt(job: Job) -> list[str]:
    """The files to look at before one that the request does not name is changed. The contract saw only their names."""
    contract = job.contract
    if job.step or job.seat or job.chat.replies or job.state.contract is not job.state.first_contract:
        return []
    if deleted := _guessed(job, contract.files, "delete"):
        return deleted[:MOST_SHOWN]
    edited, taken = _guessed(job, contract.files, "edit"), [each.file_name for each in contract.files]
    others = [name for name in job.sources.own if name not in taken and name not in contract.reads]
    return [*edited, *others][:MOST_SHOWN] if edited and others else []


async def settle(job: Job, name: str, action: object) -> bool:
    """Correct the contract by a second reading, that this file is to have this done to it.

    If the two would edit different files, the person is asked. False means that the job must think again.
    """
    contract, first = job.contract, _guessed(job, job.contract.files, "edit")[:1]
    if first not in ([], [name]) and not _guessed(job, contract.files, "delete"):
        ask = await job.ask("which-file", kind="question", text=f"Which file should change: {first[0]} or {name}?")
        said = ask.answer.strip().casefold()  # more than a bare name is for the model to read, as a steer
        meant = [each for each in (*first, name) if said in (each.casefold(), PurePath(each).stem.casefold())]
        if job.contract is not contract:
            return False
        if not said:
            job.finish(False, "No file was changed, as it is not clear which you meant.")
            return False
        if len(meant) != 1:
            job.run.emit(job.state.new_steer(job.run.id, ask.answer, EVERYONE))
            return False
        name = meant[0]
    if (corrected := _corrected(job, name, action)) is not contract:
        job.emit(corrected)
    return True


def _corrected(job: Job, name: str, action: object) -> Contract:
    """The contract with this file as the one to change. A deletion needs both readings to agree."""
    files = job.contract.files
    deleted, edited = (_guessed(job, files, each) for each in ("delete", "edit"))
    if deleted and action == DELETE:
        return job.contract
    if deleted and any(each.action == "move" for each in files):
        return replace(job.contract, files=[Owed(e.file_name, "move") if e.file_name in deleted else e for e in files])
    if edited == [name] and not deleted:
        return job.contract
    kept = [each for each in files if each.file_name not in (*deleted, *edited)]
    return replace(job.contract, files=[Owed(name, "edit"), *kept])


def _guessed(job: Job, files: list[Owed], action: str) -> list[str]:
    """The person's files that are owed this action, though the request does not name them."""
    names = [each.file_name for each in files if each.action == action and each.file_name]
    return [name for name in names if not (file_names.named(job.task, [name]) or small_moves.is_own(job, name))]

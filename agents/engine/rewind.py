"""Taking the files back to an earlier moment, for a run that branches from it."""

from datetime import datetime
from typing import Literal

from msgspec.structs import replace

from teamroom.workspace.errors import Problem
from teamroom.workspace.files import locks
from teamroom.workspace.files.files import Files
from teamroom.workspace.files.versions import Version, digest
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.database import StorageError
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.text.wording import listed


def point(journal: Journal, run: str, seq: int) -> ev.Event:
    """The event to branch after. It may belong to a run that this one was itself rewound from."""
    found = next((event for event in journal.history(run) if event.seq == seq), None)
    if found is None:
        raise Problem(f"Run {run} has no event {seq} to rewind to.")
    return found


def refuse_if_a_file_is_open(journal: Journal, moment: int) -> None:
    """Refuse to branch while a file that has changed since is open in Word, as it could not be put back."""
    files = Files(journal)
    for name in filter(files.folder.has, files.versions.changed_since(moment)):
        locks.refuse_if_open(files.place(name))


def restore_files(journal: Journal, started: ev.RunStarted) -> None:
    """Put the files back as they were at the branch.

    One stays if the person has edited it since, or a run that was live beside this one. The person is told.
    """
    files, moment = Files(journal), started.parent_seq or 0
    spared = runs.beside(journal, started.run)

    def emit(event: ev.FileChanged) -> ev.FileChanged:
        return journal.append(replace(event, run=started.run))

    def tell(text: str, level: Literal["info", "warning"] = "warning") -> None:
        journal.append(ev.Notice(run=started.run, level=level, text=text))

    for name in files.versions.changed_since(moment):
        try:
            content = files.observe(name, emit)
            history = files.versions.of(name)
            later = [each for each in history if each.seq > moment]
            # The person's edit is noticed only when an agent comes to the file, which may be long after it was made.
            then = later.pop(0) if _made_before(journal, later[0], moment) else files.versions.latest(name, moment)
            if digest(content) == (then.hash if then else ""):
                continue
            if any(each.author == ev.PERSON for each in later):
                tell(f"{name} was not rewound, as you have edited it since. Its history has the earlier versions.")
                continue
            if others := spared & {files.versions.run_of(each) for each in later if each.author != ev.CHECKER}:
                tell(
                    f"{name} was not rewound, as it holds the work of {listed(sorted(others))}, which ran beside "
                    "this run. Its history has the earlier versions."
                )
                continue
            if then:
                files.restore(then, ev.REWIND, emit, personal=then.personal)
            else:
                files.write(name, None, ev.REWIND, emit, personal=False)
            now = f"is back at version {then.version}" if then and then.hash else "is removed"
            tell(f"{name} {now}. Its history keeps the later text.", "info")
        except StorageError:
            raise
        except Problem as problem:
            tell(f"{name} was not rewound: {problem}")


def _made_before(journal: Journal, version: Version, moment: int) -> bool:
    then, change = journal.select("seq IN (?, ?)", moment, version.seq)
    modified = change.modified if isinstance(change, ev.FileChanged) else None
    return modified is not None and modified <= datetime.fromisoformat(then.time).timestamp() + 0.001

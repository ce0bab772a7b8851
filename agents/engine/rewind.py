"""Taking the files back to an earlier moment, for a run that branches from it."""

from typing import Literal

from msgspec.structs import replace

from teamroom.workspace import events as ev
from teamroom.workspace.database import StorageError
from teamroom.workspace.errors import Problem
from teamroom.workspace.files import Files
from teamroom.workspace.journal import Journal
from teamroom.workspace.versions import digest

AUTHOR = "rewind"


def point(journal: Journal, run: str, seq: int) -> ev.Event:
    """The event to branch after. It may belong to a run that this one was itself rewound from."""
    found = next((event for event in journal.history(run) if event.seq == seq), None)
    if found is None:
        raise Problem(f"Run {run} has no event {seq} to rewind to.")
    return found


def restore_files(journal: Journal, started: ev.RunStarted) -> None:
    """A file with later writing by the person stays as it is, and they are told."""
    files, moment = Files(journal), started.parent_seq or 0

    def emit(event: ev.FileChanged) -> ev.FileChanged:
        return journal.append(replace(event, run=started.run))

    def tell(text: str, level: Literal["info", "warning"] = "warning") -> None:
        journal.append(ev.Notice(run=started.run, level=level, text=text))

    for name in files.versions.changed_since(moment):
        try:
            content = files.observe(name, emit)
            history = files.versions.of(name)
            # A file of the person's is first seen when an agent is about to change it.
            found = history[0] if history[0].author == ev.PERSON else None
            then = files.versions.latest(name, moment) or found
            if digest(content) == (then.hash if then else ""):
                continue
            if any(each.author == ev.PERSON and each.seq > moment and each != then for each in history):
                tell(f"{name} was not rewound, as you have edited it since. Its history has the earlier versions.")
                continue
            earlier = files.versions.content(then.hash) if then else None
            files.write(name, earlier, AUTHOR, emit, personal=bool(then and then.personal))
            now = f"is back at version {then.version}" if then and then.hash else "is removed"
            tell(f"{name} {now}. Its history keeps the later text.", "info")
        except StorageError:
            raise
        except Problem as problem:
            tell(f"{name} was not rewound: {problem}")

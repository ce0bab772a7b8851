"""How a run stands when it has halted, and how a workspace stands against its sources."""

from dataclasses import dataclass

from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.status import status, wording


@dataclass(frozen=True)
class Result:
    run: str
    status: ev.Status
    answer: str
    messages: list[ev.Message]
    files: list[str]
    ask: ev.Ask | None
    """What the run is waiting for."""


@dataclass(frozen=True)
class Status:
    is_current: bool
    stale: list[str]
    """The names of the files, and the titles of the charts, that a refresh would bring up to date."""
    text: str
    """What `teamroom status` prints."""


def status_of(folder: Folder) -> Status:
    with Journal(folder) as journal:
        found = status.of(journal)
        return Status(found.is_current, [each.name for each in found.stale], "\n".join(wording.lines(found)))


def read(journal: Journal, run: str) -> Result:
    """A halted run's result. It is `failed` if there is no final `run_finished`, as the journal was unwritable."""
    events = journal.history(run)
    marks = [each for each in events if isinstance(each, ev.RunStarted | ev.RunResumed | ev.RunFinished)]
    end = marks[-1]
    if not isinstance(end, ev.RunFinished):
        end = ev.RunFinished(
            status="failed", answer="The journal could not be written. The disk may be full.", files=[]
        )
    asks = {each.id: each for each in events if isinstance(each, ev.Ask)}
    ask = next((each for each in asks.values() if each.state == "open"), None)
    messages = [each for each in events if isinstance(each, ev.Message)]
    return Result(
        run, end.status, end.answer, messages, end.files, None if end.status in ("done", "incomplete") else ask
    )

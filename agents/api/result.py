"""How a run stands when it has halted."""

from dataclasses import dataclass

from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal


@dataclass(frozen=True)
class Result:
    run: str
    status: ev.Status
    answer: str
    messages: list[ev.Message]
    files: list[str]
    ask: ev.Ask | None
    """What the run is waiting for."""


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

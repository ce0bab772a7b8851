"""Filling in the fields that released journals lack. The wording here is theirs, and never changes."""

from teamroom.workspace.journal.events.base import Event
from teamroom.workspace.journal.events.charts import Chart
from teamroom.workspace.journal.events.claims import Judged, JudgeFailure

_FAILURES: dict[str, JudgeFailure] = {
    "the judge could not be asked": "unasked",
    "the judge's reply could not be read": "unreadable",
    "the judge passed it on words that are not in the source": "misquoted",
}


def completed(event: Event) -> Event:
    if isinstance(event, Judged) and event.verdict == "unchecked" and not event.failure:
        event.failure = _FAILURES.get(event.reason)
    elif isinstance(event, Chart) and not event.doubts:
        event.doubts = tuple(each for each in event.notes if each.startswith("No source was found for "))
    return event

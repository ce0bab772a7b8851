"""The sources that a run may cite, their claims' verdicts, and what the person has rejected or dismissed."""

from collections.abc import Container

from teamroom.workspace.folder import moved
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.journal import Journal


def rejected(journal: Journal) -> dict[str, int]:
    """The origin of each source that the person has rejected, with the seq of its rejection.

    A file inside a workspace that has moved is there under its origin in each of the workspace's places.
    """
    events = [each for each in journal.select("run = '' AND type = 'rejected'") if isinstance(each, ev.Rejected)]
    marks = runs.marks(journal) if events else []
    places = {each.folder for each in marks if isinstance(each, ev.RunStarted | ev.RunResumed) and each.folder}
    places.add(str(journal.folder.root))
    latest = {
        moved(event.origin, one, other): event for event in events for one in sorted(places) for other in sorted(places)
    }
    return {origin: event.seq for origin, event in latest.items() if not event.undone}


def dismissed(journal: Journal) -> set[str]:
    """The words of each claim whose flag the person has dismissed."""
    events = journal.select("run = '' AND type = 'dismissed'")
    latest = {event.words: event for event in events if isinstance(event, ev.Dismissed)}
    return {words for words, event in latest.items() if not event.undone}


def origin(source: ev.Source) -> str:
    """What identifies the source's whole file or page: its real path or URL, or else its title."""
    return source.origins[0]


def is_from(source: ev.Source, origins: Container[str]) -> bool:
    """Whether a source rests on any of these files or pages. A query's result may rest on several."""
    return any(each in origins for each in source.origins)


def is_trusted(source: ev.Source, rejected: Container[str]) -> bool:
    """Whether a source may still be shown and cited: it is not withdrawn, and the person has not rejected it."""
    return not source.withdrawn and not is_from(source, rejected)


def latest_reports(journal: Journal) -> dict[str, ev.Citations]:
    """The latest citation report of each checked file that still exists, by file name."""
    reports = (event for event in journal.select("type = 'citations'") if isinstance(event, ev.Citations))
    latest = {
        report.file_name: report for report in reports if report.file_name and not (report.read_only or report.restated)
    }
    return {name: report for name, report in latest.items() if journal.folder.has(name)}


def to_inherit(journal: Journal, follows: ev.RunStarted | None) -> ev.Names:
    """The earlier runs whose source ids a new run must keep.

    A file outlives its run, and the ids that it cites must not come to mean something else.
    """
    citing = [report.run for report in latest_reports(journal).values()]
    return tuple(dict.fromkeys([*citing, *((*follows.inherits, follows.run) if follows else ())]))


def highest_id(journal: Journal) -> int:
    """The highest number in any source id of the workspace."""
    sql = "SELECT max(CAST(substr(json_extract(body, '$.id'), 2) AS INTEGER)) FROM events WHERE type = 'source'"
    return int(journal.query(sql)[0][0] or 0)


def inherited_verdicts(journal: Journal, started: ev.RunStarted) -> list[ev.Event]:
    """The verdicts that were reached in the runs that this run inherits. A check judges afresh, with its own model."""
    earlier = () if started.checks else started.inherits
    events = (event for run in earlier for event in journal.select("run = ? AND type = 'judged'", run))
    return [event for event in events if isinstance(event, ev.Judged) and event.verdict != "unchecked"]


def inherited(journal: Journal, started: ev.RunStarted) -> dict[str, ev.Source]:
    """The sources of the runs that this run inherits, by id."""
    events = (event for run in started.inherits for event in journal.history(run))
    found = sorted((event for event in events if isinstance(event, ev.Source)), key=lambda event: event.seq)
    return {event.id: event for event in found}


def known_to(journal: Journal, started: ev.RunStarted) -> dict[str, ev.Source]:
    """The sources that a run has found or inherited, by id."""
    own = (event for event in journal.replay(started.run) if isinstance(event, ev.Source))
    return inherited(journal, started) | {event.id: event for event in own}

"""Whether the content of the person's files may have reached a run's models. It is worked out from the journal."""

from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal

_TELLING = """seq IN (
    SELECT seq FROM events WHERE run = ? AND type IN ('run_started', 'exposed', 'source', 'steer', 'retry_prompt')
)"""
"""Without the subquery, SQLite reads all of the run's events, as that index has them in order."""


def is_exposed(journal: Journal, run: str) -> bool:
    """Whether the run has read any of the person's files, or been given what an earlier run drew from them."""
    events = journal.select(_TELLING, run)
    if any(map(_exposes, events)):
        return True
    # A claim may cite an earlier run's passage, and the reason for sending it back may quote that.
    was_corrected = any(isinstance(event, ev.RetryPrompt) and event.reason == "flaws" for event in events)
    inherited = [id for event in events if isinstance(event, ev.RunStarted) for id in event.inherits]
    return was_corrected and any(_exposes(event) for id in inherited for event in journal.select(_TELLING, id))


def wrote_while_exposed(journal: Journal, file_name: str) -> bool:
    """Whether an exposed run made a version of this file, which may therefore repeat the person's files."""
    sql = "SELECT DISTINCT run FROM events WHERE seq IN (SELECT seq FROM versions WHERE name = ?)"
    return any(is_exposed(journal, run) for (run,) in journal.query(sql, file_name))


def is_from_web(source: ev.Source) -> bool:
    return source.origin.startswith(("http://", "https://"))


def _exposes(event: ev.Event) -> bool:
    match event:
        case ev.RunStarted():
            return not event.starts_unexposed or bool(event.comments)  # a comment quotes its file
        case ev.Steer():
            return bool(event.comments)
        case ev.Source():
            return not is_from_web(event)
    return isinstance(event, ev.Exposed)

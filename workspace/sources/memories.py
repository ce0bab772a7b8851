"""Which memories a workspace has. They are events, less those deleted, discredited or undone by a rewind."""

from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.sources.evidence import rejected


def read(journal: Journal) -> list[ev.Remembered]:
    """The workspace's current memories, oldest first."""
    events = journal.select("type IN ('remembered', 'forgot', 'run_started')")
    forgotten = {seq for event in events if isinstance(event, ev.Forgot) for seq in event.memories}
    kept, distrusted = [], rejected(journal)
    rewinds: list[tuple[int, set[str]]] = []
    withdrawn = journal.select("type = 'source' AND json_extract(body, '$.withdrawn') = 'changed'")
    sources = (event for event in withdrawn if isinstance(event, ev.Source))
    changed = {origin: each.seq for each in sources for origin in each.outdated or [each.origin]}
    for event in reversed(events):
        if any(event.seq > moment and event.run not in spared for moment, spared in rewinds):
            continue
        if isinstance(event, ev.RunStarted) and event.rewound:
            rewinds.append((event.parent_seq or 0, runs.beside(journal, event.run, event.seq)))
        elif (
            isinstance(event, ev.Remembered)
            and event.seq not in forgotten
            and distrusted.keys().isdisjoint(event.origins)
            and all(changed.get(origin, 0) < event.seq for origin in event.origins)
        ):
            kept.append(event)
    return kept[::-1]

"""Which runs there are, in one workspace and in all of the user's."""

import os
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder, moved
from teamroom.workspace.journal.events import Event, Held, RunFinished, RunResumed, RunStarted
from teamroom.workspace.journal.journal import LAST, Journal
from teamroom.workspace.settings import home
from teamroom.workspace.text.wording import one_line

RESUMABLE = ("waiting", "limit", "stopped", "failed", "interrupted")


@dataclass
class Summary:
    """How a run started, its latest settings, and how it ended if it has."""

    started: RunStarted
    settings: RunStarted | RunResumed
    """The latest event that set the run's options."""
    finished: RunFinished | None = None

    @property
    def id(self) -> str:
        return self.started.run

    def options_in(self, folder: Folder) -> dict[str, Any]:
        """Its latest options, with the sources that were inside its workspace at their place in `folder`."""
        options, former = self.settings.options, self.settings.folder
        return options | {"sources": [moved(path, former, str(folder.root)) for path in options.get("sources", [])]}

    def status(self, live: list[str] | None) -> str:
        """The run's status, given the ids of the workspace's `live` runs."""
        if self.finished:
            return self.finished.status
        return "running" if live and self.id in live else "interrupted"


def marks(journal: Journal) -> list[Event]:
    """Each start, resumption and end of a run. The condition is that of an index."""
    return journal.select("type IN ('run_started', 'run_resumed', 'run_finished')")


def summaries(journal: Journal) -> dict[str, Summary]:
    """A summary of each run by id, in the order that they were last started or resumed."""
    found: dict[str, Summary] = {}
    for event in marks(journal):
        if isinstance(event, RunStarted):
            found[event.run] = Summary(event, event)
        elif isinstance(event, RunResumed) and event.run in found:
            found[event.run] = Summary(found.pop(event.run).started, event)
        elif isinstance(event, RunFinished) and event.run in found:
            found[event.run].finished = event
    return found


def next_id(journal: Journal) -> str:
    """An id that no run has had, nor one whose start was lost from a damaged journal."""
    ((highest,),) = journal.query("SELECT max(CAST(substr(run, 2) AS INTEGER)) FROM (SELECT DISTINCT run FROM events)")
    return f"r{(highest or 0) + 1}"


def shown_status(journal: Journal, run: Summary, live: list[str] | None) -> str:
    """The run's status for a list, in which a live one that is on hold is "paused"."""
    if (status := run.status(live)) != "running":
        return status
    holds = journal.select("run = ? AND type = 'held' AND seq > ?", run.id, run.settings.seq)
    return "paused" if holds and isinstance(holds[-1], Held) and holds[-1].paused else status


def find(journal: Journal, run: str | None) -> Summary:
    """The named run, or else the one that was last started or resumed."""
    known = summaries(journal)
    if not known:
        raise Problem(f"There are no runs in {journal.folder.root}. Start one, or name another --workspace.")
    if run is None:
        return next(reversed(known.values()))
    if found := known.get(run.lower()) or known.get(f"r{run}"):
        return found
    raise Problem(f"There is no run {run} in {journal.folder.root}. `teamroom runs` lists them.")


def earlier(journal: Journal, started: RunStarted) -> list[Summary]:
    """The runs that this one follows up, oldest first. A rewound run follows up the same runs as its parent."""
    known, found = summaries(journal), []
    while parent := known.pop(started.parent or "", None):
        if not started.rewound:
            found.append(parent)
        started = parent.started
    return found[::-1]


def beside(journal: Journal, run: str, until: int = LAST) -> set[str]:
    """The other runs that were ever live together with this one, or with one that it was rewound from."""
    launches = [each for each in marks(journal) if isinstance(each, RunStarted | RunResumed) and each.seq <= until]
    own = {run}
    for each in reversed(launches):
        if isinstance(each, RunStarted) and each.rewound and each.parent and each.run in own:
            own.add(each.parent)
    before = {other for each in launches if each.run in own for other in each.beside}
    after = {each.run for each in launches if not own.isdisjoint(each.beside)}
    as_it_began = {other for each in launches if each.run == run for other in each.beside}
    return ((before | after) - own) | as_it_began


def is_undone(known: dict[str, Summary], event: Event) -> bool:
    """Whether a rewind has gone back to before this event."""
    rewinds = (each.started for each in known.values() if each.started.rewound)
    return any((each.parent_seq or 0) < event.seq < each.seq and event.run not in each.beside for each in rewinds)


def only_live(journal: Journal, live: list[str]) -> str | None:
    """The id of the only live run, if any. Several are a Problem that lists them."""
    if len(live) <= 1:
        return live[0] if live else None
    known = summaries(journal)
    rows = [
        f"  {id}  {shown_status(journal, known[id], live):7}  {one_line(known[id].started.goal, 70)}" for id in live
    ]
    raise Problem("\n".join([f"Several runs are live. Name one, as in --run {live[0]}.", *rows]))


def remember(folder: Folder) -> None:
    """Add the workspace to the user's list of workspaces, which `known_folders` reads."""
    with suppress(OSError):  # a run matters more than its place in `runs --all`
        registry = home.state_dir() / "workspaces"
        registry.mkdir(parents=True, exist_ok=True)
        (registry / folder.key).write_bytes(os.fsencode(folder.root))


def forget(folder: Folder) -> None:
    with suppress(OSError):
        (home.state_dir() / "workspaces" / folder.key).unlink()


def known_folders() -> list[Folder]:
    found = []
    for entry in sorted((home.state_dir() / "workspaces").glob("*")):
        with suppress(OSError, ValueError):
            folder = Folder(os.fsdecode(entry.read_bytes()))
            if folder.journal.exists():
                found.append(folder)
    return found

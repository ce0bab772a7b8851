"""Copying what can be read of a damaged journal into a new one."""

import itertools
import tempfile
import zlib
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path

import msgspec

from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import database, remains
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.remains import Row

STANDALONE = (ev.RunResumed, ev.RunFinished, ev.Message, ev.Source, ev.Citations, ev.Chart, ev.Notice, ev.Usage)
"""The events that make sense although earlier ones of their run are lost."""
GAP = "Part of this run's history was lost to damage. If you resume it, work that it did after this may be done again."


@dataclass(frozen=True)
class Salvaged:
    old: Path
    """Where the damaged journal is kept."""
    events: int
    versions: int
    whole_runs: list[str]
    cut_runs: list[str]


def is_sound(path: Path) -> bool:
    try:
        with closing(database.open_to_read(path)) as db, database.explained(path):
            for kind, body in db.execute("SELECT type, body FROM events"):
                _decoded(kind, body)
            hashes = {hash for (hash,) in db.execute("SELECT hash FROM versions WHERE hash != ''")}
            is_whole = db.execute("PRAGMA integrity_check(1)").fetchone()[0] == "ok"
            return is_whole and hashes <= _contents(db.execute("SELECT rowid, * FROM contents")).keys()
    except (database.Damaged, msgspec.MsgspecError, UnicodeError):
        return False


def salvage(folder: Folder) -> Salvaged:
    """Put a new journal in the damaged one's place, and keep that beside it. The caller holds the workspace's lock."""
    with tempfile.TemporaryDirectory(dir=folder.state) as scratch:
        new, left = Path(scratch, "new.db"), remains.read(folder.journal, Path(scratch))
        events, contents = _events(left.rows), _contents(sorted(left.rows, key=itemgetter(0)))
        versions = [row for row in _versions(left.versions, events) if not row[2] or row[2] in contents]
        kept, cut = _consistent(events)
        with closing(database.open_to_write(new)) as db, database.explained(new):
            db.execute("BEGIN")
            rows = ((each.seq, each.run, each.type, ev.encode(each).decode()) for each in kept)
            db.executemany("INSERT INTO events VALUES (?, ?, ?, ?)", rows)
            db.executemany("INSERT OR IGNORE INTO versions VALUES (?, ?, ?, ?, ?, ?, ?)", versions)
            db.executemany("INSERT INTO contents VALUES (?, ?, ?)", contents.values())
            db.execute("COMMIT")
        names = (folder.state / f"journal-damaged-{number}.db" for number in itertools.count(1))
        remains.copy(folder.journal, aside := next(name for name in names if not name.exists()))
        for companion in database.with_companions(folder.journal)[1:]:
            companion.unlink(missing_ok=True)
        new.replace(folder.journal)
    started = [each.run for each in kept if isinstance(each, ev.RunStarted)]
    whole_runs, cut_runs = [run for run in started if run not in cut], [run for run in started if run in cut]
    return Salvaged(aside, len(kept), len(versions), whole_runs, cut_runs)


def _decoded(kind: str, body: str) -> ev.Event | None:
    return ev.decode(kind, body) if kind in ev.TYPES else None


def _events(rows: list[Row]) -> list[ev.Event]:
    """The readable events in order, in today's format. A damaged journal does not tell which format it has."""
    stored = {}
    for seq, _, _, kind, body in rows:
        with suppress(msgspec.MsgspecError, TypeError, UnicodeError, KeyError):
            if msgspec.json.decode(body)["seq"] == seq:
                stored[seq] = kind, body
    for rewrite in database.REWRITES.values():
        changed = rewrite.changed(stored[seq][1] for seq in sorted(stored))
        stored |= {each["seq"]: (each["type"], ev.encode(each)) for each in changed}
    found = []
    for seq in sorted(stored):
        with suppress(msgspec.MsgspecError, TypeError, UnicodeError):
            if event := _decoded(*stored[seq]):
                found.append(event)
    return found


def _contents(rows: Iterable[Row]) -> dict[str, Row]:
    """The contents that are whole, by hash, of rows in their order. One that extends a lost one is not."""
    found: dict[str, Row] = {}
    for _, hash, extends, data, *_ in rows:
        with suppress(zlib.error, TypeError):
            zlib.decompress(data)
            if isinstance(hash, str) and (extends is None or extends in found):
                found[hash] = hash, extends, data
    return found


def _versions(readable: list[Row], events: list[ev.Event]) -> list[Row]:
    """The readable versions, and the others that events tell of, which to be safe count as the person's."""
    found = list(readable)
    changes = [each for each in events if isinstance(each, ev.FileChanged)]
    found += [(each.file_name, each.version, each.hash, each.author, True, each.seq, each.time) for each in changes]
    return list({row[:2]: row for row in reversed(found)}.values())


def _consistent(events: list[ev.Event]) -> tuple[list[ev.Event], set[str]]:
    """The events that can be replayed, with a notice at each gap, and the runs that have a gap."""
    kept, cut, started = list[ev.Event](), dict[str, int](), set[str]()
    last, unfinished = 0, ""
    for event in events:
        if event.seq > last + 1:  # one run is live at a time, so what is lost is that run's, or the next event's
            going_on = "" if isinstance(event, ev.RunStarted) else event.run
            runs = [run for run in dict.fromkeys([unfinished, going_on]) if run in started and run not in cut]
            cut |= dict.fromkeys(runs, last)
            for seq, run in zip(range(last + 1, event.seq), runs, strict=False):
                kept.append(ev.Notice(seq=seq, run=run, time=event.time, level="warning", text=GAP))
        if isinstance(event, ev.RunStarted):
            started.add(event.run)
            parent = event.parent or ""
            if event.rewound and (parent not in started or cut.get(parent, event.seq) < (event.parent_seq or 0)):
                cut[event.run], event.rewound = event.seq, False
            kept.append(event)
        elif not event.run or (event.run in started and event.run not in cut) or isinstance(event, STANDALONE):
            kept.append(event)
        last, unfinished = event.seq, "" if isinstance(event, ev.RunFinished) else event.run or unfinished
    return kept, {*cut, unfinished}

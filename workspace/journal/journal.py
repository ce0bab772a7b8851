"""The one record of all that happens in a workspace: events, appended to SQLite."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any, Self, TypeVar, cast

import msgspec

from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import database, events
from teamroom.workspace.journal.events import Event, RunStarted
from teamroom.workspace.settings import secrets

E = TypeVar("E", bound=Event)
LAST = 2**62
PAGE = 500


class Journal:
    """A workspace's event log. Anyone may read it; only the engine, which holds the workspace's lock, writes."""

    def __init__(self, folder: Folder, *, write: bool = False) -> None:
        self.folder = folder
        self.listeners: list[Callable[[Event], None]] = []
        self._unannounced: list[Event] = []
        if folder.journal.exists():
            folder.refuse_links()
        self._db = (database.open_to_write if write else database.open_to_read)(folder.journal)
        self._identity = _identity(folder) if write else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    @property
    def has_moved(self) -> bool:
        """Whether the journal that is being written is no longer at its path."""
        return self._identity is not None and _identity(self.folder) != self._identity

    def refuse_if_moved(self) -> None:
        if self.has_moved:
            raise database.moved(self.folder.root)

    def query(self, sql: str, *values: object) -> list[Any]:
        try:
            return self._db.execute(sql, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise database.storage_error(self.folder.journal, error) from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Store all that is written inside the block, or none of it. Listeners are called after the commit."""
        if self._db.in_transaction:
            yield
            return
        self.refuse_if_moved()
        self.query("BEGIN IMMEDIATE")
        try:
            yield
            self.query("COMMIT")
        except BaseException:
            self._unannounced.clear()
            with suppress(sqlite3.Error):
                self._db.rollback()
            raise
        stored, self._unannounced = self._unannounced, []
        for event in stored:
            for listener in list(self.listeners):
                listener(event)

    def append(self, event: E) -> E:
        """Store an event, and return it as any later reader will see it."""
        with self.transaction():
            event.seq = self.last_seq() + 1
            event.time = datetime.now(UTC).isoformat(timespec="milliseconds")
            kind, body = event.type, secrets.redact(events.encode(event).decode())
            stored = cast(E, events.decode(kind, body))
            self.query("INSERT INTO events VALUES (?, ?, ?, ?)", event.seq, event.run, kind, body)
            self._unannounced.append(stored)
        return stored

    def last_seq(self, run: str | None = None) -> int:
        rows = (
            self.query("SELECT max(seq) FROM events WHERE run = ?", run)
            if run
            else self.query("SELECT max(seq) FROM events")
        )
        return int(rows[0][0] or 0)

    def select(self, where: str, *values: object) -> list[Event]:
        """The events that match an SQL condition, in order."""
        return self._decoded(self._rows(where, values))

    def read(self, run: str, until: int = LAST) -> list[Event]:
        """A run's own events up to the seq `until`, without any that it inherits."""
        return self.select("run = ? AND seq <= ?", run, until)

    def history(self, run: str, until: int = LAST) -> list[Event]:
        """A run's events, after those that it inherits if it began with a rewind."""
        return list(self.replay(run, until))

    def replay(self, run: str, until: int = LAST, without: tuple[str, ...] = ()) -> Iterator[Event]:
        """Yield a run's `history` a page at a time, so it is never in memory whole. `without` names types to skip."""
        spans = [(run, until)]
        while isinstance(first := self._first(*spans[0]), RunStarted) and first.rewound:
            spans.insert(0, (first.parent or "", min(first.parent_seq or 0, first.seq - 1)))
        where = f"run = ? AND seq > ? AND seq <= ? AND type NOT IN ({', '.join('?' * len(without))})"
        for id, end in spans:
            after = 0
            while rows := self._rows(where, (id, after, end, *without), PAGE):
                yield from self._decoded(rows)
                after = rows[-1][0]

    def _first(self, run: str, until: int) -> Event | None:
        return next(iter(self._decoded(self._rows("run = ? AND seq <= ?", (run, until), 1))), None)

    def _rows(self, where: str, values: tuple[object, ...], limit: int = -1) -> list[Any]:
        return self.query(f"SELECT seq, type, body FROM events WHERE {where} ORDER BY seq LIMIT ?", *values, limit)

    def _decoded(self, rows: list[Any]) -> list[Event]:
        try:
            return [events.decode(kind, body) for _, kind, body in rows if kind in events.TYPES]
        except msgspec.MsgspecError as error:
            raise database.damaged(self.folder.journal, f"an event is unreadable: {error}") from error


def _identity(folder: Folder) -> tuple[int, ...]:
    try:
        status = folder.journal.stat()
    except (FileNotFoundError, NotADirectoryError):
        return ()
    except OSError as error:
        raise database.StorageError(str(folder.unwritable(error))) from None
    return status.st_dev, status.st_ino

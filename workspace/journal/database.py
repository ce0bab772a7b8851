"""The journal's SQLite file: opening it safely, and its numbered formats."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import lru_cache
from pathlib import Path

import msgspec

from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import format_2

MIGRATIONS = [
    """
    CREATE TABLE events (seq INTEGER PRIMARY KEY, run TEXT NOT NULL, type TEXT NOT NULL, body TEXT NOT NULL);
    CREATE INDEX events_by_run ON events (run, seq);
    CREATE INDEX run_marks ON events (seq) WHERE type IN ('run_started', 'run_resumed', 'run_finished');
    CREATE TABLE versions (
        name TEXT NOT NULL, version INTEGER NOT NULL, hash TEXT NOT NULL, author TEXT NOT NULL,
        personal INTEGER NOT NULL, seq INTEGER NOT NULL, time TEXT NOT NULL, PRIMARY KEY (name, version)
    ) WITHOUT ROWID;
    CREATE TABLE contents (hash TEXT PRIMARY KEY, extends TEXT, data BLOB NOT NULL);
    """,
    "CREATE INDEX events_by_type ON events (run, type)",
]
"""Entry N takes the tables of format N to N + 1. A released entry is never changed."""
REWRITES = {2: format_2}
"""By format, the module that rewrites the events of the format before."""

LAST_EVENT = "SELECT seq, body FROM events ORDER BY seq DESC LIMIT 1"
NETWORK_SYSTEMS = ("nfs", "cifs", "smb", "9p", "afs", "afp", "ceph", "lustre", "gpfs", "fuse", "drvfs", "virtiofs")


class StorageError(Problem):
    """The journal cannot be read or written."""


class Damaged(StorageError):
    pass


def open_to_write(path: Path) -> sqlite3.Connection:
    with explained(path), ExitStack() as on_failure:
        if not path.exists():
            _create(path)
        _refuse_empty(path)
        db = sqlite3.connect(path, isolation_level=None, timeout=10, check_same_thread=False)
        on_failure.callback(db.close)
        version = _format(db, path)
        if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise damaged(path, "its pages do not add up")
        if on_network(path.parent):
            db.execute("PRAGMA journal_mode = DELETE")
        else:
            db.execute("PRAGMA journal_mode = WAL")
            db.execute("PRAGMA synchronous = NORMAL")
        _migrate(db, version)
        on_failure.pop_all()
        return db


def _create(path: Path) -> None:
    """Make a new journal in one step, so that an empty file is never a new one."""
    draft = path.with_suffix(".new")
    for stale in (*with_companions(draft), *with_companions(path)):
        stale.unlink(missing_ok=True)
    with closing(sqlite3.connect(draft, isolation_level=None)) as db:
        _migrate(db, 0)
    draft.replace(path)


def with_companions(path: Path) -> list[Path]:
    """A database's file, and those that SQLite may keep beside it."""
    return [path.with_name(path.name + ending) for ending in ("", "-wal", "-shm", "-journal")]


def _migrate(db: sqlite3.Connection, version: int) -> None:
    for number, script in enumerate(MIGRATIONS[version:], version + 1):
        db.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}")
        if rewrite := REWRITES.get(number):
            sql = f"SELECT CAST(body AS BLOB) FROM events WHERE type IN {rewrite.TYPES} ORDER BY seq"
            events = rewrite.changed(body for (body,) in db.execute(sql))
            rows = ((each["type"], msgspec.json.encode(each).decode(), each["seq"]) for each in events)
            db.executemany("UPDATE events SET type = ?, body = ? WHERE seq = ?", rows)
        db.execute("COMMIT")


def _refuse_empty(path: Path) -> None:
    """SQLite would take an emptied file for a new database, and delete the log of latest changes beside it."""
    if not path.stat().st_size:
        raise damaged(path, "it is empty")


def open_to_read(path: Path) -> sqlite3.Connection:
    """Open the journal read-only. A workspace with no journal yet reads as an empty one.

    Only the engine migrates the file. Until it has, a reader gets a migrated copy, which does not follow later changes.
    """
    with explained(path):
        if path.exists():
            _refuse_empty(path)
            db = _connect_to_read(path)
            if (version := _format(db, path)) == len(MIGRATIONS):
                return db
            with closing(db):
                if version:
                    return _copy(_migrated(path, db.execute(LAST_EVENT).fetchone()))
        db = sqlite3.connect(":memory:", check_same_thread=False)
        db.executescript(";".join(MIGRATIONS))
        return db


@lru_cache(1)
def _migrated(path: Path, last_event: object) -> sqlite3.Connection:
    """A migrated copy of an older journal. It is kept for the next reader, unless there is a new `last_event`."""
    with closing(_connect_to_read(path)) as db:
        copy = _copy(db)
    _migrate(copy, _format(copy, path))
    return copy


def _copy(db: sqlite3.Connection) -> sqlite3.Connection:
    """A copy in a temporary file, which SQLite deletes."""
    copy = sqlite3.connect("", isolation_level=None, check_same_thread=False)
    db.backup(copy)
    return copy


def _connect_to_read(path: Path) -> sqlite3.Connection:
    try:
        db = sqlite3.connect(f"{path.as_uri()}?mode=rw", uri=True, timeout=10, check_same_thread=False)
        db.execute("PRAGMA query_only = ON")
        db.execute("PRAGMA user_version")
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN")):
            raise
        # WAL needs a file beside the journal. Where none can be made, nobody is writing either.
        db = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True, check_same_thread=False)
    return db


def _format(db: sqlite3.Connection, path: Path) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > len(MIGRATIONS):
        raise StorageError(
            f"{path} has format {version}, from a newer teamroom; this one reads up to {len(MIGRATIONS)}. "
            "Upgrade teamroom. Nothing was changed."
        )
    if version < 1 and db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
        raise damaged(path, "its format's number is lost")
    return version


def on_network(folder: Path) -> bool:
    """Whether the folder is on a network file system, which cannot give WAL the shared memory that it needs."""
    import psutil

    mounts = [mount for mount in psutil.disk_partitions(all=True) if folder.is_relative_to(mount.mountpoint)]
    nearest = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return nearest is not None and nearest.fstype.lower().startswith(NETWORK_SYSTEMS)


def damaged(path: Path, why: str) -> Damaged:
    return Damaged(
        f"The journal {path} is damaged ({why}). It and your files are untouched. Put back a copy of it, "
        "or run `teamroom salvage` to keep what can be read."
    )


def moved(root: Path) -> StorageError:
    return StorageError(
        f"The workspace {root} was moved or removed, so work in it has stopped. If it was moved, nothing is lost: "
        "run `teamroom resume --workspace` with its new place."
    )


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn an SQLite error inside the block into a StorageError that says how to fix it."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise storage_error(path, error) from error


def storage_error(path: Path, error: sqlite3.DatabaseError) -> StorageError:
    code = getattr(error, "sqlite_errorname", "")
    if code.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
        fix = "The disk may be full. Free some space, then run `teamroom resume`"
    elif code.startswith(("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_PERM")):
        fix = "Make the workspace writable, or choose another with --workspace"
    elif code.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
        fix = "Close the program that has it open, then run `teamroom resume`"
    else:
        return damaged(path, str(error))
    return StorageError(f"The journal {path} cannot be used: {error}. {fix}.")

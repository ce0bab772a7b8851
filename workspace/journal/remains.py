"""Reading the rows that are left in a damaged journal, with no trust in its header or in the way to its pages."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

from teamroom.workspace.journal import database

PAGE, HEADER = 4096, 100
"""Bytes, in SQLite's file format."""
PAGE_COUNT = slice(28, 32)
"""The header's field for it. Where it is zero, SQLite goes by the file's size."""
TABLE_LEAF = b"\x0d"
"""The first byte of a page that holds a table's rows."""
Row = tuple[Any, ...]


class Remains(NamedTuple):
    rows: list[Row]
    """The rows of `events` and of `contents`, mixed. Each is its rowid and four columns, which may be nonsense."""
    versions: list[Row]


def read(journal: Path, scratch: Path) -> Remains:
    """What can be read. The work is done on a copy in `scratch`, as opening a database can change it."""
    copy(journal, path := scratch / "old.db")
    first_page = _first_page(scratch / "journal.db", ";".join(database.MIGRATIONS))
    _overwrite_start(path, first_page[:HEADER])
    if not _has_schema(path):
        _overwrite_start(path, first_page)
    with closing(_connect(path)) as db:
        versions = list(_versions(db))
        with suppress(sqlite3.DatabaseError):
            db.execute("PRAGMA journal_mode = DELETE")  # which brings the log's pages into the file
    for companion in database.with_companions(path)[1:]:
        companion.unlink(missing_ok=True)
    _overwrite_start(path, _first_page(scratch / "leaf.db", "CREATE TABLE leaf (a, b, c, d)"))
    return Remains([row for page in _leaves(path) for row in _rows_on(path, page)], versions)


def copy(path: Path, to: Path) -> None:
    """Copy a database with its companions."""
    for one, other in zip(database.with_companions(path), database.with_companions(to), strict=True):
        if one.exists():
            shutil.copy(one, other)


def _first_page(path: Path, schema: str) -> bytes:
    """The header and schema of a new database."""
    with closing(sqlite3.connect(path)) as db:
        db.executescript(f"PRAGMA page_size = {PAGE}; {schema}")
    page = bytearray(path.read_bytes()[:PAGE])
    page[PAGE_COUNT] = bytes(4)
    return bytes(page)


def _overwrite_start(path: Path, data: bytes) -> None:
    with path.open("r+b") as file:
        file.write(data)


def _connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, isolation_level=None)
    db.text_factory = lambda data: data.decode(errors="replace")
    db.execute("PRAGMA writable_schema = ON")  # so that a file which was cut short opens
    return db


def _has_schema(path: Path) -> bool:
    """It is asked of the file alone, as SQLite may delete the log of a file that it cannot read."""
    with (
        suppress(sqlite3.DatabaseError, UnicodeError),
        closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as db,
    ):
        db.execute("PRAGMA writable_schema = ON")
        db.execute("SELECT name, version, hash, author, personal, seq, time FROM versions LIMIT 0")
        return True
    return False


def _versions(db: sqlite3.Connection) -> Iterator[Row]:
    """The rows on each side of any bad page."""
    for order in ("ASC", "DESC"):
        with suppress(sqlite3.DatabaseError, UnicodeError):
            for row in db.execute(f"SELECT * FROM versions ORDER BY name {order}, version {order}"):
                if tuple(map(type, row)) == (str, int, str, str, int, int, str):
                    yield row


def _leaves(path: Path) -> list[int]:
    with path.open("rb") as file:
        pages = enumerate(iter(lambda: file.read(PAGE), b""), 1)
        return [number for number, page in pages if page.startswith(TABLE_LEAF)]


def _rows_on(path: Path, page: int) -> Iterator[Row]:
    """The rows of one page, which SQLite reads as if it were a whole table."""
    with closing(_connect(path)) as db:
        db.executescript(
            f"PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; UPDATE sqlite_master SET rootpage = {page}"
        )
    with closing(_connect(path)) as db, suppress(sqlite3.DatabaseError):
        for (rowid,) in db.execute("SELECT rowid FROM leaf").fetchall():
            with suppress(sqlite3.DatabaseError, MemoryError):  # a long row goes on in other pages, which may be bad
                yield from db.execute("SELECT rowid, * FROM leaf WHERE rowid = ?", (rowid,))

"""A key-value cache in SQLite, whose entries expire. A damaged cache is begun afresh, and a busy one skipped."""

import hashlib
import sqlite3
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

BATCH = 500
DAY = 86400
SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, expires REAL NOT NULL, data BLOB NOT NULL);
CREATE INDEX IF NOT EXISTS by_expiry ON entries (expires);
"""


class Cache:
    def __init__(self, path: Path, lifetime: float = 90 * DAY) -> None:
        self._lock, self._lifetime = threading.Lock(), lifetime
        self._db = _opened(path) or _opened(path, afresh=True) or sqlite3.connect(":memory:", check_same_thread=False)
        with suppress(sqlite3.Error), self._db:
            self._db.executescript(SCHEMA)
            self._db.execute("DELETE FROM entries WHERE expires < ?", (time.time(),))

    def get(self, keys: Iterable[str]) -> list[bytes | None]:
        hashes, found = list(map(_hashed, keys)), dict[bytes, object]()
        with self._lock, suppress(sqlite3.Error):
            for start in range(0, len(hashes), BATCH):
                some = hashes[start : start + BATCH]
                query = f"SELECT key, data FROM entries WHERE +expires > ? AND key IN ({','.join('?' * len(some))})"
                found.update(self._db.execute(query, [time.time(), *some]))
        return [data if isinstance(data := found.get(key), bytes) else None for key in hashes]

    def put(self, pairs: Iterable[tuple[str, bytes]]) -> None:
        rows = [(_hashed(key), time.time() + self._lifetime, data) for key, data in pairs]
        with self._lock, suppress(sqlite3.Error), self._db:
            self._db.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)

    def close(self) -> None:
        with self._lock:
            self._db.close()


def _hashed(key: str) -> bytes:
    return hashlib.blake2b(key.encode("utf-8", "replace"), digest_size=16).digest()


def _opened(path: Path, *, afresh: bool = False) -> sqlite3.Connection | None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if afresh:
            path.unlink(missing_ok=True)
        path.touch(0o600)
        db = sqlite3.connect(path, timeout=2, check_same_thread=False)
    except (OSError, sqlite3.Error):
        return None
    try:
        db.executescript(SCHEMA)
    except sqlite3.OperationalError:  # busy, which is no reason to throw it away
        pass
    except sqlite3.Error:
        db.close()
        return None
    return db

"""Every version of every file, kept in the journal."""

import difflib
import hashlib
import zlib
from typing import NamedTuple

from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import database
from teamroom.workspace.journal.events import CHECKER, PERSON, REWIND
from teamroom.workspace.journal.journal import LAST, Journal
from teamroom.workspace.text import reading

QUICKLY = 500_000
"""The size from which content is packed for speed, as the engine waits for it."""


class Version(NamedTuple):
    name: str
    version: int
    hash: str
    """Empty where the file was removed."""
    author: str
    personal: bool
    """Whether this version holds the person's writing, which an agent may not replace without asking."""
    seq: int
    time: str

    @property
    def is_by_agent(self) -> bool:
        return self.author not in (PERSON, CHECKER, REWIND)


def digest(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()[:32]


def diff(before: str, after: str, name: str) -> str:
    return "\n".join(difflib.unified_diff(before.splitlines(), after.splitlines(), name, name, lineterm=""))


class Versions:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal

    def of(self, name: str) -> list[Version]:
        rows = self._journal.query("SELECT * FROM versions WHERE name = ? ORDER BY version", name)
        return [Version(*row) for row in rows]

    def latest(self, name: str, until: int = LAST) -> Version | None:
        sql = "SELECT * FROM versions WHERE name = ? AND seq <= ? ORDER BY version DESC LIMIT 1"
        rows = self._journal.query(sql, name, until)
        return Version(*rows[0]) if rows else None

    def run_of(self, version: Version) -> str:
        """The id of the run that made a version. It is empty for one of the person's."""
        rows = self._journal.query("SELECT run FROM events WHERE seq = ?", version.seq)
        return str(rows[0][0]) if rows and version.author != PERSON else ""

    def agents_of(self, name: str) -> set[str]:
        """The names of the agents that have written a file."""
        return {each.author for each in self.of(name) if each.is_by_agent}

    def changed_since(self, seq: int) -> list[str]:
        return [name for (name,) in self._journal.query("SELECT DISTINCT name FROM versions WHERE seq > ?", seq)]

    def written_by_agents(self) -> set[str]:
        sql = "SELECT DISTINCT name FROM versions WHERE author NOT IN (?, ?, ?)"
        return {name for (name,) in self._journal.query(sql, PERSON, CHECKER, REWIND)}

    def content(self, hash: str) -> bytes | None:
        if not hash:
            return None
        parts: dict[str, bytes] = {}
        link = hash
        try:
            while link and link not in parts:
                earlier, data = self._journal.query("SELECT extends, data FROM contents WHERE hash = ?", link)[0]
                parts[link], link = zlib.decompress(data), earlier
        except (IndexError, zlib.error):
            parts.clear()
        content = b"".join(reversed(parts.values()))
        if digest(content) != hash:
            raise database.damaged(self._journal.folder.journal, "a file's version is missing")
        return content

    def text(self, version: Version) -> str:
        try:
            return reading.decode(self.content(version.hash) or b"", version.name)
        except database.StorageError:
            raise
        except Problem:
            return "(not text)"

    def add(self, version: Version, content: bytes | None, before: bytes | None = None) -> None:
        """Store a version. If its content only appends to the stored content `before`, only the addition is stored."""
        self._journal.query("INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?, ?)", *version)
        if content is None:
            return
        extends = None
        if before and len(content) > len(before) and content.startswith(before):
            extends, content = digest(before), content[len(before) :]
        sql = "INSERT OR IGNORE INTO contents VALUES (?, ?, ?)"
        self._journal.query(sql, version.hash, extends, zlib.compress(content, 6 if len(content) < QUICKLY else 1))

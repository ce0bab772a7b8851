"""A file's versions, as the history dialog lists them."""

from contextlib import suppress
from datetime import datetime

from teamroom.workspace.errors import Problem
from teamroom.workspace.files import versions
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.review import editable
from teamroom.workspace.text import reading
from teamroom.workspace.text.wording import shorten

LISTED = 100
LONGEST_DIFF = 50_000
MOST_LINES = 10_000


def read(folder: Folder, name: str) -> list[tuple[int, str, str]]:
    """Each version's number, label and diff from the one before, newest first. An edit not yet stored has number 0."""
    name, path = folder.locate(name)
    with Journal(folder) as journal:
        store = versions.Versions(journal)
        kept = store.of(name)[-LISTED - 1 :]
        texts = ["", *(editable.of_version(store, each) for each in kept)]
    if not kept:
        raise Problem(f"{name} has no history: no agent has changed it.")
    rows = []
    for version, before, after in zip(kept, texts, texts[1:], strict=False):
        when = datetime.fromisoformat(version.time).astimezone().strftime("%Y-%m-%d %H:%M:%S")
        label = f"v{version.version}  {when}  {version.author}" + ("" if version.hash else "  (removed)")
        rows.append((version.version, label, difference(before, after, name)))
    with suppress(Problem):
        if versions.digest(now := reading.read_bytes(path)) != kept[-1].hash:
            rows.append((0, "now, after an edit from outside", difference(texts[-1], editable.decode(now, name), name)))
    return rows[::-1][:LISTED]


def difference(before: str, after: str, name: str) -> str:
    if before.count("\n") + after.count("\n") > MOST_LINES:
        return f"{name} is too long to compare here."
    return shorten(versions.diff(before, after, name).split("\n", 2)[-1], LONGEST_DIFF)

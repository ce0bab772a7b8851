"""A file's versions, as the history dialog lists them."""

from datetime import datetime

from teamroom.workspace import versions
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import Journal
from teamroom.workspace.wording import shorten

LISTED = 100
LONGEST_DIFF = 50_000


def read(folder: Folder, name: str) -> list[tuple[int, str, str]]:
    """Each version's number, label and diff from the one before, newest first."""
    with Journal(folder) as journal:
        store = versions.Versions(journal)
        kept = store.of(folder.locate(name)[0])[-LISTED - 1 :]
        texts = ["", *map(store.text, kept)]
    if not kept:
        raise Problem(f"{name} has no history: no agent has changed it.")
    rows = []
    for version, before, after in zip(kept, texts, texts[1:], strict=False):
        when = datetime.fromisoformat(version.time).astimezone().strftime("%Y-%m-%d %H:%M:%S")
        label = f"v{version.version}  {when}  {version.author}" + "  (removed)" * (not version.hash)
        rows.append((version.version, label, shorten(versions.diff(before, after, name), LONGEST_DIFF)))
    return rows[::-1][:LISTED]

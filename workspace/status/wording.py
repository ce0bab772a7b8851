"""A workspace's status in words."""

from typing import Any

from teamroom.workspace.citations import checking, sentences
from teamroom.workspace.status import status as statuses
from teamroom.workspace.status.documents import Document, Doubt
from teamroom.workspace.status.folders import Change
from teamroom.workspace.status.records import Item
from teamroom.workspace.status.results import Chart, Result
from teamroom.workspace.status.status import Status
from teamroom.workspace.status.tables import Table
from teamroom.workspace.status.unfollowed import Unfollowed
from teamroom.workspace.text.wording import listed, one_line, plural

LISTED = 20
"""The most lines for the sources, and for each file."""
NAMED = 5
CURRENT = "Everything is up to date."
OUT_OF_REACH = (
    "If a folder has moved, or is gone for good, give the sources as they are now: teamroom refresh --sources PATH"
)
ORDER = ("unreachable", "changed", "new", "gone", "moved")


def lines(status: Status, command: str = "`teamroom refresh`") -> list[str]:
    """The sources that are not as they were, and then what rests on them."""
    found, changes = list[str](), _changes(status, status.items)
    if changes:
        found += ["Sources", *_indented([_source_line(status, each) for each in changes]), ""]
    for item in status.items:
        if details := _details(item):
            found += [_title(item), *_indented(details), ""]
    for file in status.unfollowed:
        found += [file.name, *_indented([_why_unfollowed(file)]), ""]
    if any(each.obstacles for each in status.items):
        found.append(OUT_OF_REACH)
    if status.stale:
        found.append(f"Out of date: {_names(status.stale)}. {command} brings that up to date.")
    elif status.is_current and status.unfollowed:
        found.append("Nothing else is out of date.")
    elif status.is_current:
        found.append(CURRENT if status.items else "Nothing here rests on a source.")
    if status.is_current and any(each.is_misplaced for each in status.items):
        found.append(f"{command} has the references follow what has moved, with no model.")
    return [_unbroken(each) for each in (found[:-1] if found[-1] == "" else found)]


def notice(status: Status) -> str:
    """One sentence on what is out of date, or ""."""
    if status.stale:
        return f"Out of date: {_names(status.stale, 3)}. {why(status, status.stale, 3, only_causes=True)}".strip()
    held = [each for each in status.items if each.obstacles]
    return f"The sources of {_names(held, 3)} cannot be reached." if held else ""


def why(status: Status, items: list[Item], most: int = NAMED, *, only_causes: bool = False) -> str:
    """What has become of these items' sources, in a sentence."""
    groups: dict[str, list[str]] = {}
    for change in _changes(status, items):
        if only_causes and (change.kind == "moved" or not _matters(status, change)):
            continue
        kind = "changed elsewhere" if change.kind == "changed" and not _matters(status, change) else change.kind
        groups.setdefault(kind, []).append(_named(change))
    return _unbroken(" ".join(f"{kind.capitalize()}: {listed(names, most)}." for kind, names in groups.items()))


def as_objects(status: Status) -> list[dict[str, Any]]:
    """An object for each source that is not as it was, and for each file or chart that is out of date."""
    found: list[dict[str, Any]] = [
        {"type": "source", "name": each.name, "state": each.kind, "now": each.file and each.file.name}
        for each in _changes(status, status.items)
    ]
    for item in status.items:
        if details := _details(item):
            kind = "file" if statuses.is_a_file(item) else "chart"
            found.append({"type": kind, "name": item.name, "is_stale": item.is_stale, "details": details})
    for file in status.unfollowed:
        found.append({"type": "file", "name": file.name, "is_stale": None, "details": [_why_unfollowed(file)]})
    return found


def quoted(sentence: str) -> str:
    return f"“{one_line(sentences.strip_citations(sentence), 160)}”"


def _changes(status: Status, items: list[Item]) -> list[Change]:
    return sorted(statuses.changes(items), key=lambda each: (ORDER.index(each.kind), each.name))


def _source_line(status: Status, change: Change) -> str:
    if change.kind == "unreachable":
        return f"cannot be reached  {change.name}: {change.why}"
    is_harmless = change.kind in ("changed", "gone") and not _matters(status, change)
    remark = {"changed": " (nothing rests on what changed)", "gone": " (nothing rests on it)"}
    return f"{change.kind:8} {_named(change)}{remark[change.kind] if is_harmless else ''}"


def _named(change: Change) -> str:
    has_a_new_name = change.kind == "moved" and change.file and change.file.name != change.name
    return f"{change.name} → {change.file.name}" if has_a_new_name and change.file else change.name


def _matters(status: Status, change: Change) -> bool:
    return change.origin in status.causes


def _title(item: Item) -> str:
    return item.name if statuses.is_a_file(item) else f"The chart “{one_line(item.name, 80)}”"


def _names(items: list[Item], most: int = NAMED) -> str:
    files = [each.name for each in items if statuses.is_a_file(each)]
    charts = (
        len(items) - len(files) + sum(len(e.stale_charts) for e in items if isinstance(e, Document) and e.is_a_file)
    )
    return " and ".join(filter(None, [listed(files, most), plural(charts, "chart") if charts else ""]))


def _details(item: Item) -> list[str]:
    if item.obstacles:
        return [f"is left alone, as {listed([each.name for each in item.obstacles], NAMED)} cannot be reached"]
    if isinstance(item, Table):
        return _of_table(item)
    if isinstance(item, Document):
        return _of_document(item)
    inputs = [each.name for each in item.changes if each.kind in ("changed", "gone")]
    names = listed(list(dict.fromkeys([*inputs, *sorted(item.waits_for)])), NAMED)
    if isinstance(item, Result) and item.is_edited and inputs:
        return [f"was computed from {names}, and is left alone, as you have edited it"]
    return [f"was {'drawn' if isinstance(item, Chart) else 'computed'} from {names}"] if item.is_stale else []


def _of_table(table: Table) -> list[str]:
    return [
        *(f"{name} has changed: {listed(columns, NAMED)}" for name, columns in table.changed.items()),
        *(f"{name} got no usable reply: {listed(columns, NAMED)}" for name, columns in table.unanswered.items()),
        *(f"{each.name} has no row yet" for each in table.new),
        *(f"{name} is gone, and still has a row" for name in table.gone),
        *(["its last refresh was not saved"] if table.is_unsaved else []),
    ]


def _of_document(document: Document) -> list[str]:
    found = [f"{quoted(each.text)} {_why_in_doubt(each)}" for each in document.doubts]
    if document.is_a_file:
        found += [
            f"its chart “{one_line(title, 80)}” has values that may have changed" for title in document.stale_charts
        ]
    elif document.stale_charts:
        found.append(f"has values from {listed(list({each.name: None for each in document.changes}), NAMED)}")
    if document.news:
        found.insert(0, f"has not been weighed against {listed([each.name for each in document.news], NAMED)}")
    if document.is_unfinished:
        found.insert(0, "its last refresh was cut short")
    for each in document.for_the_person:
        found.append(
            f"{quoted(each.text)} is for you to mend or dismiss: {one_line(each.fault.reason if each.fault else '')}"
        )
    return found


def _why_in_doubt(doubt: Doubt) -> str:
    if not doubt.fates:
        return "has been put back, and not checked since"
    names = (
        each.source.title if each.source.is_computed else checking.document_of(each.source) for each in doubt.fates
    )
    return f"rests on {listed([one_line(name, 80) for name in dict.fromkeys(names)], NAMED)}"


def _why_unfollowed(file: Unfollowed) -> str:
    if file.problem:
        return f"cannot be followed: {file.problem}"
    return (
        "is out of date if you still have it. No file here is known for it: give it its name back to have it followed"
    )


def _unbroken(text: str) -> str:
    """A file's name can have a line break in it."""
    return " ".join(text.splitlines())


def _indented(lines: list[str]) -> list[str]:
    more = [f"and {len(lines) - LISTED:,} more"] if len(lines) > LISTED else []
    return [f"  {line}" for line in (*lines[:LISTED], *more)]

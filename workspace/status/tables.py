"""Which rows of a filled table are out of date."""

import os
from collections.abc import Container
from dataclasses import dataclass, field

from msgspec.structs import replace

from teamroom.workspace.grid import grid as grids
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs
from teamroom.workspace.sources.inventory import File, is_under
from teamroom.workspace.status.folders import Change
from teamroom.workspace.status.records import Item, Records
from teamroom.workspace.text import file_names


@dataclass
class Table(Item):
    new: list[File] = field(default_factory=list)
    changed: dict[str, list[str]] = field(default_factory=dict)
    """The columns that are to be asked again, by document."""
    unanswered: dict[str, list[str]] = field(default_factory=dict)
    """The columns for which the model's reply could not be used, by document."""
    gone: list[str] = field(default_factory=list)
    renamed: list[File] = field(default_factory=list)
    carried: list[ev.Cell] = field(default_factory=list)
    """The cells whose documents have moved, or have changed and still say the same, as they are to be journaled."""
    is_unsaved: bool = False
    """Whether a refresh of it was cut short, or has been rewound."""

    @property
    def is_stale(self) -> bool:
        return bool(self.new or self.changed or self.unanswered or self.gone or self.is_unsaved)

    @property
    def causes(self) -> set[str]:
        return {each.origin for each in self.changes if each.kind != "changed" or each.name in self.changed}

    @property
    def needs_model(self) -> bool:
        return bool(self.new or self.changed or self.unanswered or self.is_unsaved)


def every(records: Records) -> list[Table]:
    journal = records.journal
    return [of(records, Grid.load(journal, name)) for name in grids.names(journal) if _is_in_its_file(records, name)]


def _is_in_its_file(records: Records, name: str) -> bool:
    """Whether the file is there, and the last agent to write it did so by filling the table."""
    written = [each for each in records.files.versions.of(name) if each.is_by_agent]
    sql = "SELECT 1 FROM events WHERE type = 'table' AND json_extract(body, '$.saved') = ? LIMIT 1"
    return bool(written and records.journal.folder.has(name) and records.journal.query(sql, written[-1].hash))


def of(records: Records, grid: Grid) -> Table:
    # A document that gave no rows has only the events which record that it was asked.
    cells = {name: grid.cells_of(name) or grid.events_of(name) for name in grid.table.sources}
    origins = {records.editions.origin_now(cell.origin) for own in cells.values() for cell in own if cell.origin}
    made_by, roots = _fillings(records, grid.file_name, origins)
    table = Table(grid.file_name, made_by, records.folders(roots))
    is_saved = grid.table.is_complete and not runs.is_undone(records.runs, grid.table)
    table.is_unsaved = records.is_refresh(grid.table.run) and not is_saved
    for name, own in cells.items():
        if read := [cell for cell in own if cell.edition and not cell.by_person]:
            _add_document(table, grid, name, read, cells.keys())
    _add_unread(records, table, grid, cells, origins)
    _add_unanswered(table, grid)
    return table


def _fillings(records: Records, name: str, origins: set[str]) -> tuple[list[str], list[str]]:
    """The runs that filled a table, and their sources: the latest run's, and any others that it has rows from."""
    sql = "SELECT run FROM events WHERE type = 'table' AND json_extract(body, '$.file_name') = ? ORDER BY seq"
    made_by = list(dict.fromkeys(run for (run,) in reversed(records.journal.query(sql, name)) if run in records.runs))
    roots = list(records.roots_of(made_by[0])) if made_by else []
    for root in (root for run in made_by[1:] for root in records.roots_of(run) if root not in roots):
        held, real = [os.path.realpath(each) for each in roots], os.path.realpath(root)
        if any(is_under(origin, [real]) and not is_under(origin, held) for origin in origins):
            roots.append(root)
    return made_by[::-1], roots


def _add_document(table: Table, grid: Grid, name: str, read: list[ev.Cell], rows: Container[str]) -> None:
    """Note what has become of a document, given the cells that were read from it, and the names that have rows."""
    oldest = min(read, key=lambda cell: cell.seq)
    if not (change := table.folders.change_of(oldest.origin, oldest.edition)):
        return
    if not grid.rows_of(name) and grid.all_rows_of(name):  # the person has deleted its rows
        return
    file = change.file
    if file and change.kind == "moved" and file.name != name and file.name in rows:
        change, file = Change("gone", name, change.origin), None  # it was a copy of one that has a row of its own
    table.changes.append(change)
    if change.kind == "gone" and not any(cell.by_person for cell in grid.cells_of(name)):
        table.gone.append(name)
    elif file and change.kind == "moved":
        table.is_misplaced = True
        if file.name == name:
            table.carried += [replace(cell, origin=file.origin) for cell in grid.events_of(name) if cell.origin]
        else:
            table.renamed.append(file)
    elif file and file.origin not in table.folders.files:
        table.changes[-1] = change._replace(kind="unreachable", why="it has changed, and is not among the sources")
    elif file and isinstance(why := table.folders.read(file), str):  # it may be half saved, so its row stays
        table.changes[-1] = change._replace(kind="unreachable", why=why.rstrip("."))
    elif file and (carried := _carried(table, grid, file, read)):
        table.carried += carried
        places = [[(cell.origin, cell.location) for cell in cells] for cells in (read, carried)]
        table.is_misplaced |= places[0] != places[1]
    elif file:
        table.changed[name] = list(dict.fromkeys(cell.column for cell in read))


def _carried(table: Table, grid: Grid, file: File, read: list[ev.Cell]) -> list[ev.Cell]:
    """The cells for a document's new edition, if each rests on words that are as they were. Otherwise none.

    What a document did not state, or a further row, could be anywhere in it.
    """
    if grid.table.rows or not all(cell.passage and cell.quote for cell in read):
        return []
    if isinstance(edition := table.folders.read(file), str):
        return []
    doc, carried = edition.doc, []
    for cell in read:
        if not (passage := edition.of_excerpt(cell.passage, cell.quote)):
            return []
        carried.append(replace(cell, origin=doc.origin, edition=doc.edition, location=doc.place(passage)))
    return carried


def _add_unread(records: Records, table: Table, grid: Grid, cells: dict[str, list[ev.Cell]], origins: set[str]) -> None:
    """Note the documents that have no row and are no copies, and the unreadable ones that have changed or gone."""
    files, rows = table.folders.files, set(grid.table.sources)
    taken = {*origins, *records.rejected, *records.by_agents, *(each.origin for each in table.renamed)}
    if others := [each for each in files.values() if each.name not in rows and each.origin not in taken]:
        scope = _scope(records, table, grid)
        in_scope = (file for file in others if not scope or any(file_names.fits(each, file.name) for each in scope))
        changed = {each.name for each in table.changes if each.kind == "changed"}
        editions = {cell.edition for name, own in cells.items() if name not in changed for cell in own} - {""}
        table.new = [file for file in in_scope if table.folders.edition(file) not in editions]
        table.changes += [Change("new", each.name, each.origin, each) for each in table.new]
    by_name, known = {each.name: each for each in files.values()}, records.inventory.at(grid.table.seq)
    for name, own in cells.items():
        if not own or not all(cell.is_unreadable and not cell.edition for cell in own):
            continue
        if not (file := by_name.get(name)):
            table.gone.append(name)
            table.changes.append(Change("gone", name, name))
        elif file.origin in known and known[file.origin].stamp != file.stamp:
            table.changed[name] = [cell.column for cell in own]
            table.changes.append(Change("changed", name, file.origin, file))


def _add_unanswered(table: Table, grid: Grid) -> None:
    """Note the cells that are to be asked again, though their document can be read and has not changed."""
    unchanged = set(grid.table.sources) - table.changed.keys()
    for file in (each for each in table.folders.files.values() if each.name in unchanged):
        rows = grid.rows_of(file.name)
        due = [cell.column for row in rows for cell in row.cells if cell and cell.is_to_retry and not cell.by_person]
        if due and not isinstance(table.folders.read(file), str):
            table.unanswered[file.name] = list(dict.fromkeys(due))


def _scope(records: Records, table: Table, grid: Grid) -> list[str]:
    """The documents or folders that an agent kept the table to, unless those were all that there were."""
    calls = (each for each in records.calls if each.called.name == "fill_table" and table.name in each.finished.saw)
    scopes = [each.arguments.get("sources") or [] for each in calls]
    was_for_all = any((order := records.runs[run].started.table) and order.adds_documents for run in table.made_by)
    known, rows = records.inventory.at(grid.table.seq), set(grid.table.sources)
    were = [each.name for each in table.folders.files.values() if each.origin in known]
    if was_for_all or not all(scopes) or (were and rows.issuperset(were)):
        return []
    return [str(each) for scope in scopes for each in scope]

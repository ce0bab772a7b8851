"""The person's corrections to a grid: typed on the screen, or made to its file in another program."""

import math
from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from teamroom.workspace.errors import Problem
from teamroom.workspace.files.files import Files
from teamroom.workspace.files.versions import digest
from teamroom.workspace.grid import columns, edited_file, values
from teamroom.workspace.grid.edited_file import Edited, Record
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import listed, one_line


class WouldBeLost(Problem):
    """The file has more than a table's cells, which saving the table again would lose."""


def typed(grid: Grid, source: str, row: int, name: str, text: str) -> ev.Cell:
    """The event for a value that the person has typed. An empty one means that the document does not say."""
    column = next((each for each in grid.columns if each.name == name), None)
    has_row = source in grid.table.sources and any(each.number == row for each in grid.rows_of(source))
    if column is None or not has_row:
        raise Problem(f"{grid.file_name} has no cell for {one_line(name, 80)} of {one_line(source, 80)}.")
    if not text.strip():
        return _corrected(grid, source, row, column, None)
    if column.type == "date" and len(values.dates(text)) > 1:
        raise Problem(f"{one_line(text, 40)} could be two dates. Write it as YYYY-MM-DD.")
    if not (read := values.read(column, text)):
        raise Problem(f"“{one_line(text, 40)}” does not fit the column {columns.written(column)}")
    return replace(_corrected(grid, source, row, column, read.value), unit=read.unit)


def made_in_file(grid: Grid, files: Files, content: bytes, *, may_lose: bool = False) -> list[ev.Event]:
    """The events for what the person has changed in the grid's file, and a last one by which that is done only once.

    A column or a row that they have added is kept as theirs, and a row that they have deleted stays out.
    Raises a Problem if the file is no longer such a table or, without `may_lose`, has more than that.
    """
    base = _started_from(grid, files)
    if not files.is_personal(grid.file_name, content) or digest(content) == base == grid.table.saved:
        return []
    now = edited_file.read(content, grid)
    before = edited_file.read(files.versions.content(base) or content, grid)
    if not base or set(now.names).isdisjoint(before.names):
        raise Problem(f"{grid.file_name} has none of the table's columns.")
    if now.extras and not may_lose:
        raise WouldBeLost(f"Saving {grid.file_name} would lose {listed(now.extras)}. Move that to another file first.")
    known = {each.name for each in grid.columns}
    added = [ev.Column(name, "") for name in now.names if name not in known and _has_changed(name, before, now)]
    sources = [each for each in now.records if each not in before.records]
    if now.has_formulas:  # a row of totals or a computed column would go stale, and be counted twice
        added, sources = [], []
    table = replace(grid.table, columns=[*grid.columns, *added], saved=digest(content), allowance=0)
    table.sources = list(dict.fromkeys([*table.sources, *sources]))
    shown = [each for each in table.columns if each.name in now.names]
    changes = (
        _changes(grid, source, shown, before.records.get(source, []), now.records.get(source, []))
        for source in [*before.records, *sources]
    )
    return [*(event for events in changes for event in events), table]


def _started_from(grid: Grid, files: Files) -> str:
    """The hash of the version that the person edited. After a rewind, that is not the last that the grid saved."""
    own = [each for each in files.versions.of(grid.file_name) if each.hash in grid.saves]
    if not own:
        return ""
    return grid.table.saved if own[-1].personal else own[-1].hash  # restoring an old version is an edit too


def _has_changed(name: str, before: Edited, now: Edited) -> bool:
    """Whether a column is new, or has an edit. One that the grid has dropped is otherwise not brought back."""
    old, new = (
        Counter((source, row.get(name)) for source, rows in each.records.items() for row in rows)
        for each in (before, now)
    )
    return name not in before.names or bool(new - old)


def _changes(
    grid: Grid, source: str, shown: list[ev.Column], before: list[Record], now: list[Record]
) -> Iterator[ev.Cell]:
    """The events that turn one source's rows as they were into those that the file has now."""
    if before == now:
        return
    names, rows = [each.name for each in grid.columns], grid.all_rows_of(source)
    filled = {row.number: dict(zip(names, row.values, strict=True)) for row in rows}
    present = {row.number for row in grid.rows_of(source)}
    was = _numbered(before, {number: filled[number] for number in present}, after=len(rows))
    edited = _numbered(now, was, {n: each for n, each in filled.items() if n not in was}, after=max([len(rows), *was]))
    for number in was.keys() - edited.keys():
        yield _row_event(grid, source, number, is_kept=False)
    for number, record in edited.items():
        old = was.get(number) or filled.get(number, {})
        if number in filled and number not in present:  # it is put back, perhaps by its source alone
            yield _row_event(grid, source, number, is_kept=True)
            old = {name: value for name, value in old.items() if record.get(name) is not None}
        for column in shown:
            if not _is_same(old.get(column.name), record[column.name]):
                yield _corrected(grid, source, number, column, record[column.name])


def _numbered(records: list[Record], *candidates: dict[int, Record], after: int) -> dict[int, Record]:
    """Each record under the number of the row that it is most like, as rows may have been sorted.

    The candidates are tried in turn. A record that is left over is a new row, and is numbered from `after`.
    """
    found, left = dict[int, Record](), dict(enumerate(records))
    for rows in candidates:
        likeness = {(at, n): len(left[at].items() & rows[n].items()) for at in left for n in sorted(rows)}
        for at, number in sorted(likeness, key=likeness.__getitem__, reverse=True):
            if at in left and number not in found:
                found[number] = left.pop(at)
    return found | dict(enumerate(left.values(), after + 1))


def _is_same(old: ev.CellValue, new: ev.CellValue) -> bool:
    """A spreadsheet keeps 15 digits of a number, and makes numbers of text such as 00123 or a long id."""
    if old is None or new is None or old == new:
        return old == new
    try:
        one, other = float(old), float(new)
    except ValueError:
        return False
    if isinstance(old, str) and isinstance(new, str):
        return math.isclose(one, other, rel_tol=0.01) if "E+" in new else one == other and len(new) < len(old)
    return math.isclose(one, other, rel_tol=1e-14)


def _row_event(grid: Grid, source: str, row: int, *, is_kept: bool) -> ev.Cell:
    value = source if is_kept else None
    return ev.Cell(file_name=grid.file_name, source=source, row=row, column=columns.SOURCE, value=value, by_person=True)


def _corrected(grid: Grid, source: str, row: int, column: ev.Column, value: ev.CellValue) -> ev.Cell:
    old = grid.cell(source, row, column)
    cell = old or ev.Cell(file_name=grid.file_name, source=source, row=row, column=column.name)
    was = f"the document was read as {values.written(cell.value) or 'not saying'}" if old else ""
    editions = [each.edition for each in grid.cells_of(source) if not each.by_person]
    return replace(
        cell,
        value=value,
        unit="",
        verdict="unchecked",
        reason=cell.reason if cell.by_person else was,
        doubt="",
        edition=editions[0] if editions else cell.edition,
        by_person=True,
        awaits_judge=False,
    )

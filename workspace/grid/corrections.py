"""The person's corrections to a grid: typed on the screen, or made to its file in another program."""

import io
from collections import Counter
from datetime import date

from msgspec.structs import replace

from teamroom.workspace.documents.tables import delimited
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.files import Files
from teamroom.workspace.grid import columns, saving, values
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import one_line

Texts = dict[tuple[str, int], dict[str, str]]
"""The text of a file's cells, by each row's source and number, and then by column."""


def typed(grid: Grid, source: str, row: int, name: str, text: str) -> ev.Cell:
    """The event for a value that the person has typed. An empty one means that the document does not say."""
    column = next((each for each in grid.columns if each.name == name), None)
    if column is None or source not in grid.table.sources or not 0 < row <= len(grid.rows_of(source)):
        raise Problem(f"{grid.file_name} has no cell for {one_line(name, 80)} of {one_line(source, 80)}.")
    if column.type == "date" and len(values.dates(text)) > 1:
        raise Problem(f"{one_line(text, 40)} could be two dates. Write it as YYYY-MM-DD.")
    if text.strip() and not values.read(column, text):
        raise Problem(f"“{one_line(text, 40)}” does not fit the column {columns.written(column)}")
    return _corrected(grid, source, row, column, text)


def made_in_file(grid: Grid, files: Files, content: bytes) -> list[ev.Event]:
    """The events for what the person has changed in the grid's file since it was last saved.

    A column or a row that they have added is kept as theirs. Raises a Problem if the file is no longer such a table.
    """
    if not files.is_personal(grid.file_name, content):
        return []
    before = _texts(files.versions.content(grid.table.saved) or b"", grid.file_name)
    now = _texts(content, grid.file_name)
    known = {column.name: column for column in grid.columns}
    was_saved = {name for row in before.values() for name in row}
    added = {name: ev.Column(name, "") for row in now.values() for name in row if name not in (*known, *was_saved)}
    sources = list(dict.fromkeys([*grid.table.sources, *(source for source, _ in now.keys() - before.keys())]))
    events: list[ev.Event] = []
    if added or sources != grid.table.sources:
        events.append(replace(grid.table, columns=[*grid.columns, *added.values()], sources=sources, allowance=0))
    for (source, number), row in _matched(before, now).items():
        for name, text in row.items():
            column, old = known.get(name) or added.get(name), before.get((source, number), {}).get(name, "")
            if column and not _is_same(column, old, text):
                events.append(_corrected(grid, source, number, column, text))
    return events


def _corrected(grid: Grid, source: str, row: int, column: ev.Column, text: str) -> ev.Cell:
    """Words that do not fit the column's type are kept as they are."""
    value = (values.read(column, text) or values.Value(text)).value if text.strip() else None
    old = grid.cell(source, row, column)
    cell = old or ev.Cell(file_name=grid.file_name, source=source, row=row, column=column.name)
    was = f"the document was read as {values.written(cell.value) or 'not saying'}" if old else ""
    reason = cell.reason if cell.by_person else was
    return replace(cell, value=value, verdict="unchecked", reason=reason, by_person=True, awaits_judge=False)


def _matched(before: Texts, now: Texts) -> Texts:
    """The file's rows under the numbers that they were saved with, though a document's rows have been sorted."""
    counts, matched = Counter(source for source, _ in before), Texts()

    def likeness(key: tuple[str, int], number: int) -> int:
        return len(now[key].items() & before[key[0], number].items())

    pairs = [(key, number) for key in now for number in range(1, counts[key[0]] + 1)]
    left = dict(now)
    for key, number in sorted(pairs, key=lambda pair: -likeness(*pair)):
        if key in left and (key[0], number) not in matched:
            matched[key[0], number] = left.pop(key)
    for (source, _), row in left.items():
        counts[source] += 1
        matched[source, counts[source]] = row
    return matched


def _is_same(column: ev.Column, old: str, new: str) -> bool:
    """Whether a cell has its value still. A spreadsheet program writes numbers and dates its own way as it saves."""
    if old == new or not (old and new):
        return old == new
    if column.type == "date":
        return old in values.dates(new)
    was, readings = values.read(column, old), [values.read(column, new, mark) for mark in ".,"]
    return was is not None and any(each and each.value == was.value for each in readings)


def _texts(content: bytes, name: str) -> Texts:
    header, *rows = _rows(content, name) or [[]]
    header = [each.removeprefix("'").strip() for each in header]
    if columns.SOURCE not in header:
        raise Problem(f"{name} has no column called {columns.SOURCE} in its first row.")
    found, counts = Texts(), Counter[str]()
    for row in rows:
        cells = {title: _unguarded(text) for title, text in zip(header, row, strict=False) if title}
        if source := cells.pop(columns.SOURCE, ""):
            counts[source] += 1
            found[source, counts[source]] = cells
    return found


def _rows(content: bytes, name: str) -> list[list[str]]:
    if not name.lower().endswith(".xlsx"):
        return delimited.read(content, name).rows
    import python_calamine as calamine

    try:
        rows = calamine.load_workbook(io.BytesIO(content)).get_sheet_by_index(0).to_python()
    except calamine.CalamineError as error:
        raise Problem(f"{name} cannot be read as a workbook: {error}.") from None
    return [[_text(each) for each in row] for row in rows]


def _text(value: object) -> str:
    if isinstance(value, date):
        return value.isoformat()[:10]
    return values.written(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _unguarded(text: str) -> str:
    return text[1:] if text.startswith("'") and text[1:].startswith(saving.FORMULA_STARTS) else text.strip()

"""Finding the tables in a grid as people and offices save it. Each says what was left out of it, or assumed."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress, pairwise

from teamroom.workspace.documents.document import Rows, Table
from teamroom.workspace.documents.tables import boundaries, grid, groups, headers, merged, outside, shapes
from teamroom.workspace.documents.tables.grid import SAMPLE, Grid
from teamroom.workspace.text.wording import listed

FEW = 2
"""So few rows may be notes, though they have figures."""


@dataclass
class Found:
    table: Table
    rows: Rows
    """Its part of the grid, with the title, the footnotes and the empty rows."""
    header: headers.Header
    sections: dict[int, str]
    """The headings that each of the table's rows is under, by its index in `rows`, if there are any."""
    asides: set[int]
    """The indexes of the headings and footnotes."""

    @property
    def text(self) -> str:
        """A line for each row. Each value has its header, so a passage stands alone."""
        header, below = self.header, self.rows[self.header.end :]
        above = [_line(row) for row in self.rows[: header.top]]
        values = [row[1] for row in self.table.rows[1:SAMPLE]] if len(header.names) == 2 else []
        words = sum(len(each) > 3 and not grid.is_figure(each) for each in values)
        if any(map(grid.is_figure, values)) and words >= max(2, len(values) / 3):  # labels and values, with no header
            return "\n".join([*above, *(": ".join(filter(None, row)) for row in self.rows[header.top :])])
        keys = [
            name if unit in name else f"{name} ({unit})" for name, unit in zip(header.names, header.units, strict=True)
        ]
        heading = [" ".join(filter(None, keys))] if any(keys) else []
        metadata = [grid.keyed(keys, row) for row in header.metadata]
        return "\n".join([*above, *heading, *metadata, *self._lines(keys, below)])

    def _lines(self, keys: list[str], below: Rows) -> Iterator[str]:
        for at, row in enumerate(below, self.header.end):
            if at in self.asides:
                yield _line(row)
            elif section := self.sections.get(at):
                yield f"{section}; {grid.keyed(keys, row)}"
            else:
                yield grid.keyed(keys, row)


def tables_in(sheet: Grid) -> list[Found]:
    """The tables in a grid. Only a workbook's sheet has tables side by side."""
    found, parts = list[Found](), list[outside.Part]()
    for columns in boundaries.side_by_side(sheet.rows) if sheet.exact else [slice(None)]:
        part = sheet.columns(columns)
        for start, end in pairwise([*boundaries.starts(part.rows), len(part.rows)]):
            if any(map(any, part.rows[start:end])):
                found.append(_table(part, start, end))
                parts.append(_account(found[-1], part, start))
                if end < len(part.rows) and any(part.rows[end - 1]):
                    row = shapes.quote(part.rows[end])
                    found[-1].table.notes.append(f"Row {end + 1}, {row}, was taken for the start of another table.")
    for at, (each, notes) in enumerate(zip(found, outside.notes(parts), strict=True), 1):
        each.table.notes[:0] = notes
        each.table.name = f"{sheet.name or 'Table'} {at}" if len(found) > 1 else sheet.name
    return found


def _table(sheet: Grid, start: int, end: int) -> Found:
    rows = sheet.rows[start:end]
    header = headers.find(rows, start + 1)
    table = Table("", [], sheet=sheet.name, notes=[*sheet.notes, *header.notes], delimiter=sheet.delimiter)
    found, head = Found(table, rows, header, {}, set()), rows[header.top : header.end]
    kept = list(compress(range(header.end, len(rows)), map(any, rows[header.end :])))
    if any(rows.count(row) > 1 for row in head):  # as on each page of a printout
        kept = [at for at in kept if rows[at] not in head]
    if foot := groups.footnotes(rows, kept, header.values):
        found.asides, kept = set(foot), kept[: -len(foot)]
    kept = merged.apply(sheet, start, rows, kept, table.notes)
    labels = _label_columns(header.values)
    indents = _indents(sheet, start, kept, labels)
    if labels and (sheet.exact or not all(map(all, rows))):  # a CSV file with no empty cell has no groups
        kept = _apply_groups(found, kept, labels, indents)
        table.apart = [start + at + 1 for at in groups.set_apart(rows, kept, labels)]
    table.apart += sorted({at + 1 for at, _ in sheet.derived if start <= at < end})
    _drop_spacers(header, rows, kept)
    table.rows = [header.names, *map(rows.__getitem__, kept)]
    table.exact = [[""] * len(header.names), *(sheet.exact[start + at] for at in kept)] if sheet.exact else []
    table.row_numbers = [start + at + 1 for at in kept]
    table.indents = {start + at + 1: depth for at, depth in indents.items()}
    summing = {at for (at, _), (first, last) in sheet.sums.items() if start <= min(at, first) <= max(at, last) < end}
    table.sums = sorted(at + 1 for at in summing)
    table.remarks = [_remark(header, at) for at in range(len(header.names))]
    table.notes += _doubts(table, header)
    if any(found.sections.values()):
        table.sections = [found.sections[at] for at in kept]
    return found


def _account(found: Found, sheet: Grid, start: int) -> outside.Part:
    """Sort each cell of a table's part of the sheet: into its rows, its headings, or neither."""
    header, table = found.header, found.table
    numbers = [number - 1 for number in table.row_numbers]
    head = range(start + header.top, start + header.end)
    body = range(head.stop, numbers[-1] + 1 if numbers else head.stop)
    has_figures = header.values not in ([], [0]) and len(numbers) > FEW  # a first column may number some notes
    part = outside.Part(head, body, list(map(sheet.rows.__getitem__, numbers)), numbers, sheet.left, has_figures)
    used = {at for at in range(len(header.names)) if not numbers or any(row[at] for row in part.rows)}
    sections = {name for each in set(table.sections) for name in (each, *each.split(groups.SEPARATOR))}
    bounds = pairwise([start - 1, *numbers, start + len(found.rows)])
    for at in (at for one, other in bounds if other > one + 1 for at in range(one + 1, other)):
        row = sheet.rows[at]
        is_partial = len(head) > 1 and not all(row[column] for column in header.values)
        for text in outside.texts(row, at, sheet.left):
            if at in head:
                columns = used.intersection(range(text.first - sheet.left, text.last - sheet.left + 1))
                is_held = not is_partial and any(_heads(found, column, row) for column in columns)
            else:
                is_held = at - start in found.asides and at < body.stop and text.text in sections
            (part.headings if is_held else part.loose).append(text)
    if header.values and len(numbers) < boundaries.LONG:
        for row, at in zip(part.rows, numbers, strict=True):
            part.overlooked += outside.texts(_beside_the_figures(row, header), at, sheet.left)
    return part


def _heads(found: Found, column: int, row: list[str]) -> bool:
    """Whether the cell of a header's row is in its column's name, or whole in a note on that column."""
    header, remarks = found.header, found.table.remarks
    if header.names[column] and any(labels[column] == row[column] for labels in header.labels):
        return True
    if column == 0 and row in header.metadata:  # it is the label of the others
        return any(_heads(found, at, row) for at in header.values if at and row[at] and row[0] in remarks[at])
    return row[column] in remarks[column] and len(remarks[column]) <= outside.LONGEST


def _beside_the_figures(row: list[str], header: headers.Header) -> list[str]:
    """The whole of a row that has words in place of figures, and of any other the words in a margin with no name."""
    over = [row[at] for at in header.values if row[at]]
    if not any(map(shapes.is_value, over)):
        has_words = any(shapes.is_word(cell) or shapes.is_unit(cell) for cell in over)
        is_in_column_note = len(header.values) == 1  # which names the cells that are no number
        if (has_words and not is_in_column_note) or (not over and shapes.is_line(row) and len(row) > 1):
            return row
    if header.names[-1] or not any(header.names):
        return []
    return [cell if at > header.values[-1] and not header.names[at] else "" for at, cell in enumerate(row)]


def _label_columns(values: list[int]) -> int:
    """How many columns come before the values. A column of codes that is followed by one of names is no value."""
    if len(values) > 1 and values[0] == 0 and values[1] > 1:
        return values[1]
    return values[0] if values else 0


def _indents(sheet: Grid, start: int, kept: list[int], labels: int) -> dict[int, int]:
    """How far each row's label is set in: within its cell, or by standing alone in a later column than others."""
    found: dict[int, int] = {}
    for (at, column), depth in sorted(sheet.indents.items(), reverse=True):
        if column < labels and kept and kept[0] <= at - start <= kept[-1]:
            found[at - start] = depth
    names = (sheet.rows[start + at][:labels] for at in kept)
    if labels > 1 and all(len(set(name) - {""}) < 2 for name in names):
        for at in kept:
            column = next((column for column, cell in enumerate(sheet.rows[start + at]) if cell), 0)
            found[at] = found.get(at, 0) + column * 100 if column < labels else 0
    return found if len({found.get(at, 0) for at in kept if found}) > 1 else {}


def _apply_groups(found: Found, kept: list[int], labels: int, indents: dict[int, int]) -> list[int]:
    """Give each row the labels that are written once for its group. Return the rows that are no headings."""
    rows, notes, last = found.rows, found.table.notes, found.header.values[-1]
    lines = [at for at in kept if rows[at][last] in ("", rows[at][last - 1]) or not rows[at][0]]
    lines = [at for at in lines if shapes.is_line(rows[at])]
    if heads := groups.headings(rows, kept, lines, labels, indents):
        found.sections = groups.sections(rows, kept, heads, labels, indents)
        names = shapes.quote_all([[text] for text in dict.fromkeys(max(rows[at]) for at in sorted(heads))], 10)
        notes.append(f"Read as headings of the rows beneath them, and put in the column {groups.SECTION}: {names}.")
        found.asides |= heads
        kept = [at for at in kept if at not in heads]
    sure_labels = min(labels, found.header.values[0])
    for column in groups.fill_down(rows, kept, sure_labels, found.sections):
        name = found.header.names[column] or f"column {column + 1}"
        notes.append(f"Each empty cell of “{name}” was given the label above it.")
    return kept


def _drop_spacers(header: headers.Header, rows: Rows, kept: list[int]) -> None:
    """Take the name from each empty column that has only a merged heading, or a neighbour's name."""
    head = rows[header.top : header.end]
    for at, name in enumerate(header.names):
        is_own = any(row[at] and row[at] not in (*row[:at][-1:], *row[at + 1 : at + 2]) for row in head)
        if name and kept and not is_own and not any(rows[each][at] for each in kept):
            header.names[at] = ""


def _remark(header: headers.Header, at: int) -> str:
    """What stands in a column between its name and its values, in the sheet's words."""
    remarks = [f"Under its heading is “{header.units[at]}”."] if header.units[at] else []
    if at and (facts := [f"{row[0]}: {row[at]}" for row in header.metadata if row[at]]):
        remarks.append(f"{'; '.join(facts)}.")
    return " ".join(remarks)


def _doubts(table: Table, header: headers.Header) -> Iterator[str]:
    if shared := [name for name, count in Counter(filter(None, header.names)).items() if count > 1]:
        yield f"Several columns are called {shapes.quote_all([[name] for name in shared])}, so they are numbered."
    if not any(header.names):
        return
    if table.delimiter and not header.names[-1]:
        named = max(at for at, name in enumerate(header.names) if name) + 1
        if long := [str(at) for at, row in zip(table.row_numbers, table.rows[1:], strict=True) if any(row[named:])]:
            yield f"These rows have more cells than the header, so a value may be split or shifted: {listed(long, 5)}."
    elif unnamed := [f"column {at + 1}" for at in header.values if at and not header.names[at]]:
        yield f"No heading was found for {listed(unnamed, 5)}."


def _line(row: list[str]) -> str:
    return " ".join(dict.fromkeys(filter(None, row)))

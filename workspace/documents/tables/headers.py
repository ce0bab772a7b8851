"""A table's header: which rows it takes, and each column's name and unit."""

import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import pairwise

from teamroom.workspace.documents.document import Rows
from teamroom.workspace.documents.tables import grid, shapes
from teamroom.workspace.documents.tables.grid import SAMPLE
from teamroom.workspace.documents.tables.shapes import has_values, is_line, is_period, is_unit, is_value, is_word

DEEPEST = 16
"""The most rows from the top of a header to the first values."""


@dataclass
class Header:
    top: int
    end: int
    """The index of the first row after it."""
    names: list[str]
    units: list[str]
    values: list[int]
    """The columns that hold values."""
    labels: Rows = field(default_factory=list)
    """The rows that the names are made of."""
    metadata: Rows = field(default_factory=list)
    """Rows that describe each column, such as its frequency or its code."""
    notes: list[str] = field(default_factory=list)


def find(rows: Rows, first_number: int) -> Header:
    """The header of the table in these rows, of which the first has this number on its sheet."""
    top = fullest(rows)
    width, values = len(rows[top]), shapes.value_columns(rows[top + 1 : top + SAMPLE])
    if _is_headless(rows[top : top + 2]):
        values = shapes.value_columns(rows[top : top + SAMPLE])
        if (above := _labels_above(rows, top, values)) is None:
            return Header(top, top, [""] * width, [""] * width, values)
        top = above
    elif not _metadata(rows[: top + SAMPLE], top + 1, values):
        top = _after_remarks(rows, top, values)
    end = top + 1
    if values:
        while top and _is_upper(rows[top - 1], rows[top], values):
            top -= 1
        end = _end(rows[: end + SAMPLE], end, values)
    else:
        top -= bool(top) and grid.has_groups(rows[top - 1]) and not is_line(rows[top - 1])
        end = top + grid.joined_header(rows[top : top + 4])[1]
    described = _metadata(rows[: end + SAMPLE], top + 1, values) or range(end, end)
    header = Header(top, max(end, described.stop), [], [""] * width, values)
    header.metadata = [row for row in rows[described.start : header.end] if any(row)]
    _name(header, [list(row) for row in rows[top : described.start] if any(row)])
    if header.end - top > 1:
        span = f"Rows {first_number + top} to {first_number + header.end - 1}"
        header.notes.insert(0, f"{span} were read as the header.")
    elif _might_be_values(rows[top : top + SAMPLE], values):
        header.notes.append(f"Row {first_number + top}, {shapes.quote(rows[top])}, was taken for the header.")
    return header


def fullest(rows: Rows) -> int:
    """The index of the first row that is about as full as the rest, and is not a note above them."""
    filled = [
        1 if (is_line(row) and len(row) > 2) or shapes.is_remark(row) else sum(map(bool, row)) for row in rows[:SAMPLE]
    ]
    counts = Counter(count for count in filled if count > 1)
    usual = max(counts, key=lambda count: (counts[count], count), default=1)
    for at, count in enumerate(filled):
        apart = filled[at + 1 : at + 2] == [0]
        corner = count == usual - 1 and not any(rows[at][:1]) and not apart
        labels: list[str] = next((row for row in rows[at + 1 : at + SAMPLE] if any(row)), [])
        is_note = (
            (apart or bool(re.search(r"(?<!\S)\d{4}$", " ".join(rows[at]).strip())))
            and len(rows) > at + 2
            and sum(map(bool, labels)) >= count > 0
            and not any(re.search(r"\d", cell) for cell in labels)
            and not grid.has_groups(rows[at])
            and sum(map(is_period, rows[at])) < 2
        )
        is_full = count >= usual or corner or count >= max(usual * 0.75, 3)
        if count and (is_full or (count > 1 and not apart and has_values(labels))) and not is_note:
            return at
    return 0


def _is_headless(rows: Rows) -> bool:
    """Whether the first row has values above values, and they do not count off the columns, as 1, 2, 3 would."""
    pairs = list(zip(rows[0], rows[-1], strict=True))
    figures = [(cell, below) for cell, below in pairs if is_value(cell)]
    counts = [int(cell) for cell, _ in figures if cell.isdecimal() and len(cell) < 10]
    steps = {later - earlier for earlier, later in pairwise(counts)}
    are_labels = len(counts) == len(figures) and (
        steps == {1} or (len(steps) == 1 and len(counts) > 2 and min(steps) > 0)
    )
    has_labels = any(is_value(below) and cell[:1].isalpha() and not re.search(r"\d", cell) for cell, below in pairs)
    return bool(figures) and not any(is_word(below) for _, below in figures) and not (are_labels or has_labels)


def _might_be_values(rows: Rows, values: list[int]) -> bool:
    """Whether a header has only numbers above the values. Several years are a header, as is one unlike its values."""
    labels = [rows[0][at] for at in values]
    if not labels or not all(re.fullmatch(r"[\W\d]+", label) for label in labels):
        return False
    if all(map(is_period, labels)):
        return len(labels) == 1 and any(len(row[values[0]]) == len(labels[0]) for row in rows[1:])
    return any(map(is_value, labels))


def _labels_above(rows: Rows, first: int, values: list[int]) -> int | None:
    """The row that names the values, if one stands a little above the first of them."""
    for at in reversed(range(max(first - 4, 0), first)):
        row = rows[at]
        is_over_most = sum(bool(row[each]) for each in values) * 2 >= len(values) > 0
        if is_over_most and not has_values(row) and not (is_line(row) and row[0]):
            return at
    return None


def _after_remarks(rows: Rows, top: int, values: list[int]) -> int:
    """The header of two columns, if it follows lines that are as wide, of which one gives a date."""
    first = next((at for at in range(top, min(top + DEEPEST, len(rows))) if has_values(rows[at])), top)
    if len(rows[top]) != 2 or values != [1] or first - top < 3 or not all(map(is_word, rows[first - 1])):
        return top
    return first - 1 if any(is_period(row[1]) for row in rows[top : first - 1]) else top


def _is_upper(row: list[str], below: list[str], values: list[int]) -> bool:
    """Whether a row names groups of the columns beneath it, and is no title."""
    over = [cell for cell in row[max(values[0], 1) :] if cell]
    if not over or has_values(row):
        return False
    names = [below[at] for at in values]
    repeats = len(set(names)) < len(names)
    if is_line(row):
        return not any(row[: max(values[0], 1)]) and (len(over) > 1 or (repeats and not is_unit(over[0])))
    return row[0] in ("", below[0]) or grid.has_groups(row) or (repeats and len(over) > 1)


def _end(rows: Rows, end: int, values: list[int]) -> int:
    """The index after the last row that goes on with the header."""
    for at in range(end, min(end + DEEPEST, len(rows) - 1)):
        row, above = rows[at], rows[end - 1]
        if not any(row):
            continue
        over = [row[each] for each in values if row[each]]
        if not over:
            if not _names_the_labels(row[: values[0]], above[: values[0]], rows[at + 1][: values[0]]):
                break
        elif not _is_lower(row, above, values) or _is_a_section(row, rows[at + 1 :], values):
            break
        end = at + 1
    return end


def _names_the_labels(row: list[str], above: list[str], below: list[str]) -> bool:
    """Whether a row with nothing over the values names the columns of labels, which the row above does not."""
    lacks_names = "" in above or grid.has_groups(above)
    is_aligned = list(map(bool, row)) == list(map(bool, below)) and sum(map(bool, row)) > 1
    return lacks_names and is_aligned and all(cell != lower for cell, lower in zip(row, below, strict=True) if cell)


def _is_lower(row: list[str], above: list[str], values: list[int]) -> bool:
    over, names = [row[at] for at in values if row[at]], [above[at] for at in values]
    is_unlabelled = all(row[at] in ("", above[at]) for at in range(values[0]))
    is_incomplete = "" in names or len(set(names)) < len(names)
    if has_values(row) and (is_unlabelled or not above[0]) and values[0] > 0 and _count_off(row, above, values):
        return True
    if values[0] > 0 and _numbers_the_columns(over if is_unlabelled else row):
        return True
    if has_values(row):
        are_labels = sum(map(is_value, over)) * 2 < len(over)
        return is_incomplete and are_labels and values[0] > 0 and is_unlabelled
    if _are_units(row, values):
        return is_unlabelled or not all(len(cell) == 1 and cell.isalpha() for cell in over)
    if is_incomplete:
        are_distinct = len(set(over)) > 1 and all(cell.isalpha() or is_period(cell) for cell in over)
        return is_unlabelled or are_distinct or any(map(is_word, over))
    return is_unlabelled and values[0] > 0 and (any(map(is_word, over)) or all(map(is_period, over)))


def _numbers_the_columns(cells: list[str]) -> bool:
    numbers = [cell.strip("()") for cell in cells if cell]
    return len(numbers) > 2 and numbers == [str(at) for at in range(1, len(numbers) + 1)]


def _are_units(row: list[str], values: list[int]) -> bool:
    over = [row[at] for at in values if row[at].strip("-–—")]
    return bool(over) and (all(map(is_unit, over)) or row[0].casefold().rstrip("s:") == "unit")


def _count_off(row: list[str], above: list[str], values: list[int]) -> bool:
    """Whether small whole numbers rise beneath each merged heading, as ages or sizes would."""
    if not all(row[at].isdecimal() and len(row[at]) < 4 for at in values):
        return False
    steps = [int(row[right]) - int(row[left]) for left, right in pairwise(values) if above[left] == above[right] != ""]
    return len(steps) > 1 and min(steps) > 0


def _is_a_section(row: list[str], later: Rows, values: list[int]) -> bool:
    """Whether a line above the values is the first of several such, each of which heads some rows."""
    return is_line(row) and len(values) > 1 and any(is_line(each) and not any(each[: values[0]]) for each in later)


def _metadata(rows: Rows, start: int, values: list[int]) -> range:
    """The rows that describe a time series: each has a label in words where the rest have a date."""
    dated = next((at for at in range(start, len(rows)) if is_period(rows[at][0])), start)
    series = [row for row in rows[dated:] if has_values(row)]
    is_series = len(series) > 1 and sum(bool(re.search(r"\d", row[0])) for row in series) >= len(series) * 0.9
    if not (is_series and values and values[0] and dated - start <= DEEPEST):
        return range(0)
    labelled = [
        at for at in range(start, dated) if rows[at][0] not in ("", rows[at - 1][0]) and any(rows[at][values[0] :])
    ]
    labelled = [at for at in labelled if not is_line(rows[at])]
    in_words = any(is_word(rows[at][each]) or is_unit(rows[at][each]) for at in labelled for each in values)
    return range(labelled[0], labelled[-1] + 1) if len(labelled) > 1 and in_words else range(0)


def _name(header: Header, labels: Rows) -> None:
    """Join each column's labels from the top down. Units and metadata join a name only to tell it from another."""
    rows, labels = labels[1:], labels[:1]
    for row in rows:
        if _are_units(row, header.values):
            for at in header.values:
                header.units[at], row[at] = f"{header.units[at]} {row[at]}".strip(" -–—"), ""
            labels[-1] = [upper or lower for upper, lower in zip(labels[-1], row, strict=True)]
        else:
            labels.append(row)
    if spread := _spread(labels, header.values):
        names = shapes.quote_all([[each] for each in spread])
        header.notes.append(f"A heading above one column was taken to cover those to its right too: {names}.")
    header.labels = labels
    header.names = [" ".join(dict.fromkeys(filter(None, column))) for column in zip(*labels, strict=True)]
    for row in (header.units, *header.metadata):
        kinds: dict[str, set[str]] = {}
        for at in header.values:
            kinds.setdefault(header.names[at], set()).add(row[at])
        for at in header.values:
            if row[at] and (len(kinds[header.names[at]]) > 1 or not header.names[at]):
                header.names[at] = f"{header.names[at]} ({row[at]})" if header.names[at] else row[at]


def _spread(labels: Rows, values: list[int]) -> list[str]:
    """Give a heading that is not merged to the columns on its right, if their own labels repeat. Return those given."""
    spread = []
    for level, row in enumerate(labels[:-1]):
        below = {at: tuple(lower[at] for lower in labels[level + 1 :]) for at in values}
        counts = Counter(filter(any, below.values()))
        repeated = [at for at in values if counts[below[at]] > 1]
        if not repeated or grid.has_groups(row) or not any(row[values[0] : repeated[0] + 1]):
            continue
        for left, at in pairwise(values):
            in_one_group = all(upper[left] == upper[at] for upper in labels[:level])
            if row[left] and not row[at] and any(below[at]) and in_one_group:
                row[at] = row[left]
                spread.append(row[at])
    return list(dict.fromkeys(spread))

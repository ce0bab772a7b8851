"""Where one table on a sheet ends and the next begins, beside it or beneath it."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from teamroom.workspace.documents.document import Rows
from teamroom.workspace.documents.tables import headers
from teamroom.workspace.documents.tables.grid import SAMPLE
from teamroom.workspace.documents.tables.shapes import (
    has_values,
    is_line,
    is_period,
    is_remark,
    is_unit,
    is_value,
    is_word,
)

LONG = 20_000
"""Rows, beyond which only an empty row can come before another table."""


def side_by_side(rows: Rows) -> list[slice]:
    """The columns of each table. One begins after an empty column, if it has labels or rows of its own."""
    filled = [any(row[at] for row in rows) for at in range(len(rows[0]) if rows else 0)]
    groups = [list(group) for is_filled, group in groupby(range(len(filled)), filled.__getitem__) if is_filled]
    parts: list[slice] = []
    for group in groups:
        own = slice(group[0], group[-1] + 1)
        if parts and not _are_apart(rows[:LONG], parts[-1], own):
            own = slice(parts.pop().start, own.stop)
        parts.append(own)
    return parts


def _are_apart(rows: Rows, left: slice, right: slice) -> bool:
    if min(left.stop - left.start, right.stop - right.start) < 2:
        return False
    used = [[at for at, row in enumerate(rows) if sum(map(bool, row[side])) > 1] for side in (left, right)]
    if not all(used):
        return False
    with_values = [row for row in rows[:SAMPLE] if has_values(row[right])]
    if any(is_value(row[right.start]) for row in with_values):
        return sum(not any(row[left]) for row in with_values) * 3 > len(with_values)
    if with_values and not any(is_word(row[right.start]) or is_period(row[right.start]) for row in with_values):
        return not all(any(row[left]) for row in with_values)
    if with_values:
        return any(has_values(row[left]) for row in rows[:SAMPLE]) or used[0][-1] != used[1][-1]
    return used[0] != used[1]


def starts(rows: Rows) -> Iterator[int]:
    """The row at which each table begins, with its title."""
    start = passed = 0
    yield start
    gaps = [at for at, is_filled in enumerate(map(any, rows[:-1]), 1) if not is_filled]
    for at in range(1, len(rows)) if len(rows) < LONG else gaps:
        after_gap = not any(rows[at - 1])
        if at < passed or not any(rows[at]):
            continue
        while after_gap and at < len(rows) - 1 and is_line(rows[at]) and any(rows[at + 1]):
            at += 1
        if has_values(rows[at]) or is_line(rows[at]):
            continue
        title = _title_at(rows, at, start)
        earlier = [row for row in rows[start : min(title, start + SAMPLE)] if not is_remark(row)]
        below = [row for row in rows[at : at + SAMPLE] if any(row)]
        if any(map(has_values, earlier)):
            begins = _follows_values(below, earlier, is_apart=after_gap or title < at, is_titled=title < at)
        else:
            begins = after_gap and _follows_text(below, earlier, is_titled=title < at)
        if begins:
            yield (start := title)
        passed = at + 1


def _title_at(rows: Rows, header: int, start: int) -> int:
    """Where the lines above a header begin. Those that follow on from the table above are that table's footnotes."""
    at = header
    while at > start and is_line(rows[at - 1]):
        at -= 1
    if at < header:
        return at
    while at > start and not any(rows[at - 1]):
        at -= 1
    end = at
    while at > start and is_line(rows[at - 1]):
        at -= 1
    return at if at < end and not any(rows[at - 1]) else header


def _follows_values(rows: Rows, earlier: Rows, *, is_apart: bool, is_titled: bool) -> bool:
    """Whether rows begin with a header, below a table of values."""
    first = next(at for at, row in enumerate(earlier) if has_values(row))
    head, body = [row for row in earlier[:first] if any(row)], earlier[first:]
    if rows[0] in head:  # with no title, it is the header repeated on a new page
        return is_titled
    depth = next((at for at, row in enumerate(rows[: headers.DEEPEST]) if has_values(row)), None)
    if depth is None:
        is_text_table = len(rows) > 2 and not any(map(has_values, rows)) and not any(map(is_line, rows[:3]))
        over_values = [label for label, cell in zip(rows[0], body[0], strict=True) if is_value(cell)]
        return is_apart and is_text_table and any(map(is_word, over_values))
    columns = [at for at, cell in enumerate(rows[depth]) if is_value(cell)]
    labels = [next((row[at] for row in reversed(rows[:depth]) if row[at]), "") for at in columns]
    own = [rows[0][at] for at in columns if rows[0][at]]
    seen = {row[at] for row in body if has_values(row) for at in columns}
    if not own or seen.intersection(own) or (depth == 1 and not rows[0][0] and all(map(is_unit, own))):
        return False
    is_known = len(own) > 1 and any(own == [row[at] for at in columns if row[at]] for row in head)
    are_periods = len(set(own)) > 1 and all(map(is_period, own))
    if is_apart:
        return sum(map(bool, labels)) * 2 >= len(labels) and (is_known or are_periods or any(map(is_word, own)))
    return bool(head) and (is_known or _is_like_a_header(rows, head[-1], body, columns))


def _is_like_a_header(rows: Rows, header: list[str], body: Rows, columns: list[int]) -> bool:
    """Whether a row amid values is more like the header above than like a row whose values are missing."""
    labels = list(filter(None, rows[0]))
    is_once = not any(row[at] == rows[0][at] for row in [*body, *rows[1:]] for at in columns)
    same_case = all(
        (label[0].isupper(), label.isupper()) == (above[0].isupper(), above.isupper())
        for label, above in zip(rows[0], header, strict=True)
        if label and above
    )
    stands_alone = has_values(rows[1]) and all(rows[0][at] for at in columns) and len(set(labels)) == len(labels)
    is_short = 1 < len(body) < SAMPLE // 4
    return stands_alone and is_once and all(map(is_word, labels)) and (len(columns) > 1 or (same_case and is_short))


def _follows_text(rows: Rows, earlier: Rows, *, is_titled: bool) -> bool:
    """Whether rows begin with a header, below a table with no values."""
    table = [row for row in earlier[headers.fullest(earlier) :] if any(row) and not is_line(row)]
    if len(table) < 2 or len(rows) < 2:
        return False
    if rows[0] == table[0]:
        return is_titled
    if any(map(has_values, rows[1 : headers.DEEPEST])):
        is_more_header = len(table) < 4 and not rows[0][0] and any(one == other for one, other in pairwise(table[0]))
        return not is_more_header and sum(map(bool, rows[0])) > 1
    shapes = [[any(column) for column in zip(*each, strict=True)] for each in (rows, table)]
    return shapes[0] != shapes[1] and len(rows) > 2

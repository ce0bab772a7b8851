"""Which columns of a PDF's table each heading stands for. Where the page does not tell, no column is named."""

import re
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from teamroom.workspace.documents.readers.pdf_columns import Column
from teamroom.workspace.documents.readers.pdf_lines import Line, Piece
from teamroom.workspace.documents.readers.pdf_ruled import Rule

MOST_LINES = 9
Reach = list[range]
"""The columns that each heading of a line stands for."""


class Heading(NamedTuple):
    lines: list[Line]
    names: list[str]
    """The name of the labels and of each column, or nothing if any is in doubt."""


def lines_above(above: list[Line], first: Line, columns: list[Column]) -> list[Line]:
    """The lines that may be the headings of a table, from the bottom up. `first` is its first line."""
    found: list[Line] = []
    for line in reversed(above[-MOST_LINES:]):
        below = found[-1] if found else first
        lead = line.pieces[0]
        is_prose = lead.left < columns[0].start - 6 * line.height and lead.right > columns[0].right
        if below.top - line.bottom > (2.2 if found else 3) * line.height or is_prose:
            break
        if not over_columns(line, columns) and below.top - line.bottom > 0.6 * line.height and found:
            break
        found.append(line)
    while found and not over_columns(found[-1], columns):
        found.pop()
    return found


def over_columns(line: Line, columns: list[Column]) -> list[Piece]:
    """The pieces of a line that are not above the labels."""
    if len(line.pieces) == len(columns) + 1 and line.pieces[0].right < columns[0].start:
        return line.pieces[1:]
    edge = columns[0].start
    return [
        each for each in line.pieces if each.right > edge - 2 * line.height and each.middle > edge - 4 * line.height
    ]


def read(lines: list[Line], columns: list[Column], rules: list[Rule]) -> Heading:
    """The heading that these lines make. They are given from the bottom up, and the last may be a title."""
    names, spans = [""] * len(columns), Reach()
    boxes = [(column.start, column.right) for column in columns]
    placed: list[Piece] = []
    depth = 0
    for at, line in enumerate(lines):
        pieces = over_columns(line, columns)
        if not pieces or (not at and len(lines) > 1 and _is_remark(pieces, boxes)):
            continue
        reach = _reach(line, pieces, lines, names, boxes, rules)
        # Several headings may stand above one that all the columns share.
        groups = [lower for lower in spans if len(pieces) == 1 or len(lower) < len(columns)]
        if reach is None or any(_cuts(upper, lower) for upper in reach for lower in groups):
            if len(pieces) == 1 and _are_distinct(names):  # a title
                break
            return Heading(lines[::-1], [])
        for piece, some in zip(pieces, reach, strict=True):
            for column in some:
                names[column] = f"{piece.shown} {names[column]}".strip()
            if len(some) == 2 and names[some[1]] == piece.shown and _has_share(columns, some):
                names[some[1]] += " %"
            if len(some) == 1:
                left, right = boxes[some[0]]
                boxes[some[0]] = min(left, piece.left), max(right, piece.right)
        spans, placed, depth = [*spans, *reach], [*placed, *pieces], at + 1
    used = lines[:depth][::-1]
    corner = " ".join(piece.shown for line in used for piece in line.pieces if piece not in placed)
    return Heading(used, [corner, *names]) if _are_distinct(names) else Heading(lines[::-1], [])


def _has_share(columns: list[Column], pair: range) -> bool:
    """Whether two columns are an amount and then a percentage."""
    return [any("%" in piece.text for piece in columns[at].pieces) for at in pair] == [False, True]


def _is_remark(pieces: list[Piece], boxes: list[tuple[float, float]]) -> bool:
    """Whether a line is one remark in brackets for all the columns, such as "(In millions)"."""
    off_centre = abs(pieces[0].middle - (boxes[0][0] + boxes[-1][1]) / 2) / (boxes[-1][1] - boxes[0][0])
    return len(pieces) == 1 and pieces[0].text.startswith("(") and off_centre < 0.3 / len(boxes) and len(boxes) > 1


def _cuts(upper: range, lower: range) -> bool:
    """Whether a heading stands for some of the columns of one below it, and not for all."""
    return 0 < len(set(upper) & set(lower)) < len(lower)


def _are_distinct(names: list[str]) -> bool:
    return all(names) and len(set(names)) == len(names)


def _reach(
    line: Line,
    pieces: list[Piece],
    lines: list[Line],
    names: list[str],
    boxes: list[tuple[float, float]],
    rules: list[Rule],
) -> Reach | None:
    """The columns of each heading on a line, given the `names` that the lines below it make. None if in doubt."""
    ruled = [_by_rule(piece, line, lines, boxes, rules) for piece in pieces]
    own = [_own_column(piece, names, boxes) for piece in pieces]
    if all(ruled):
        return _without_overlap(ruled)
    if len(pieces) == len(boxes) and _are_in_step(pieces, boxes):
        return [range(at, at + 1) for at in range(len(boxes))]
    repeated = _by_repeats(pieces, names, boxes)
    if repeated and all(by_rule == run for by_rule, run in zip(ruled, repeated, strict=True) if by_rule):
        return repeated
    if any(ruled):
        return _without_overlap([by_rule or alone for by_rule, alone in zip(ruled, own, strict=True)])
    centred = _by_centres(pieces, boxes)
    if not all(own):
        return centred
    if len(pieces) == 1 and len(boxes) % 2 == 0 and _is_flush(pieces[0], boxes[own[0][0]]):
        return own
    are_periods = all(re.search(r"(?:19|20)\d\d", name) for name in names)
    if centred and are_periods and len(pieces) == 1:
        lengths = [len(name.split()) for name in names]
        is_missing_above = lengths[own[0][0]] < median(lengths)  # as "December" is from "31, 2022"
        return own if is_missing_above else centred
    if all(piece.is_year for piece in pieces) and any(one.stop < other.start for one, other in pairwise(own)):
        return None  # the columns between two years are of one or the other
    if all(names[column[0]][:1].islower() for column in own):  # the words below go on from these
        return _without_overlap(own)
    below = (each for each in lines if each.top > line.top and each.pieces[-1].right > boxes[own[0][0]][0])
    gap = min((each.top - line.bottom for each in below), default=0) / line.height
    if centred and _are_distinct(names) and (len(pieces) > 1 or gap > 0.2):
        return None  # each may head the column under it, or that one and its neighbours
    is_far = gap > 0.7
    return None if is_far and _are_distinct(names) else _without_overlap(own)


def _without_overlap(reach: Reach) -> Reach | None:
    return reach if all(reach) and all(one.stop <= other.start for one, other in pairwise(reach)) else None


def _own_column(piece: Piece, names: list[str], boxes: list[tuple[float, float]]) -> range:
    """The column that a heading stands over, if it stands over just one."""
    over = [at for at, box in enumerate(boxes) if piece.overlaps(*box)]
    if len(over) != 1:
        return range(0)
    left, right = boxes[over[0]]
    shared = min(right, piece.right) - max(left, piece.left)
    is_over = shared > 0.5 * min(right - left, piece.right - piece.left) or not names[over[0]]
    return range(over[0], over[0] + 1) if is_over else range(0)


def _is_flush(piece: Piece, box: tuple[float, float]) -> bool:
    return min(abs(piece.left - box[0]), abs(piece.right - box[1])) < 2


def _are_in_step(pieces: list[Piece], boxes: list[tuple[float, float]]) -> bool:
    """Whether each heading lies between the columns on either side of its own."""
    after = [float("-inf"), *(right for _, right in boxes[:-1])]
    before = [*(left for left, _ in boxes[1:]), float("inf")]
    return all(start < piece.middle < end for start, piece, end in zip(after, pieces, before, strict=True))


def _by_rule(piece: Piece, line: Line, lines: list[Line], boxes: list[tuple[float, float]], rules: list[Rule]) -> range:
    """The columns along the rule that is drawn under this heading and under no other."""
    beneath = (rule for rule in rules if -0.3 * line.height < rule.at - line.bottom < 0.9 * line.height)
    rule = min((each for each in beneath if each.covers(piece.middle)), default=None)
    if rule is None or rule.start < boxes[0][0] - 12 * line.height:
        return range(0)
    level = (each for each in lines if line.top - 0.7 * line.height < each.top < rule.at - each.height / 2)
    if any(other is not piece and rule.covers(other.middle) for each in level for other in each.pieces):
        return range(0)
    is_underline = abs(rule.start - piece.left) + abs(rule.end - piece.right) < 3
    along = [at for at, (left, right) in enumerate(boxes) if rule.covers((left + right) / 2)]
    return range(along[0], along[-1] + 1) if along and not is_underline else range(0)


def _by_repeats(pieces: list[Piece], names: list[str], boxes: list[tuple[float, float]]) -> Reach | None:
    """A run of columns for each heading, if the names below repeat once for each, as H1 H2 H1 H2 does for two."""
    repeated = [at for at, name in enumerate(names) if name and names.count(name) > 1]
    if not repeated or len({piece.text for piece in pieces}) != len(pieces) or len(pieces) < 2:
        return None
    size, rest = divmod(repeated[-1] + 1 - repeated[0], len(pieces))
    runs = [range(repeated[0] + size * at, repeated[0] + size * (at + 1)) for at in range(len(pieces))]
    if rest or len({tuple(names[run.start : run.stop]) for run in runs}) > 1:
        return None
    return runs if _are_in_step(pieces, [(boxes[run[0]][0], boxes[run[-1]][1]) for run in runs]) else None


def _by_centres(pieces: list[Piece], boxes: list[tuple[float, float]]) -> Reach | None:
    """A run of columns for each heading, if all the columns can be shared out so that each is centred on its run."""
    if len(boxes) < 2:
        return None
    leeway = 0.22 * min(other[1] - one[1] for one, other in pairwise(boxes))
    runs, start = [], 0
    for piece in pieces:
        ends = (
            at for at in range(start, len(boxes)) if abs((boxes[start][0] + boxes[at][1]) / 2 - piece.middle) < leeway
        )
        if (end := next(ends, None)) is None:
            return None
        runs.append(range(start, start := end + 1))
    return runs if start == len(boxes) else None

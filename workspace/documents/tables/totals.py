"""The rows that only add up others.

A row is a total on evidence that chance would not give: a formula, or arithmetic that agrees with its indent or its
label. With only one of those two, it might be a total.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from teamroom.workspace.documents.document import Rows, Table
from teamroom.workspace.documents.tables import outside
from teamroom.workspace.documents.tables.shapes import quote
from teamroom.workspace.documents.tables.sums import LONGEST_RUN, Sums
from teamroom.workspace.text.wording import listed

_TOTALS = (
    "total totals totale totales totali totaux totaal totalt subtotal subtotals sum summe suma somme summa gesamt "
    "insgesamt gesamtsumme zwischensumme zusammen ensemble overall combined yhteensä razem ogółem celkem összesen "
    "toplam итого всего σύνολο المجموع 합계 총계 소계 合计 总计 小计 合計 總計 総計 小計"
)
TOTALS = frozenset(_TOTALS.split())
"""A label with one of these words is like a total's."""
WHOLES = frozenset(["all", "alle", "tous", "toutes", "todos", "todas", "both"])
"""So is one that begins with one of these."""
STATISTICS = frozenset(
    ["average", "avg", "mean", "median", "minimum", "maximum", "durchschnitt", "moyenne", "promedio"]
)
_WORD = re.compile(r"[^\W\d_⁰¹²³⁴⁵⁶⁷⁸⁹]+")
LONGEST_LABEL = 12
"""Words."""
MOST_WORK = 5_000_000
"""Rows that are looked at for all labelled rows together. It bounds the time, and never lets a row go unnamed."""
MOST_NAMED = 6


class Totals(NamedTuple):
    """Indexes of rows, from 0 for the first below the header."""

    sure: list[int]
    labelled: list[int]
    """Labelled as totals, but no sum of other rows."""
    adding_up: list[int]
    """Sums of other rows, with nothing else to mark them."""
    outer: list[int]
    """With rows indented beneath them that do not add up to them."""
    statistics: list[int]
    """Labelled as an average or the like, or standing apart at the foot."""
    parents: dict[int, list[int]]
    """For a row in an outline or a group, the totals that it is under, the outermost first."""
    repeated: int | None
    """A total that the remaining rows add up to several times over."""


class _Labels:
    """A column of labels, and the rows in which it reads as a total's or a statistic's does."""

    def __init__(self, cells: list[str]) -> None:
        self.cells, distinct = cells, set(cells) - {""}
        text = "\n".join(distinct).lower()
        likely = [word for word in TOTALS | WHOLES | STATISTICS if word in text]
        found = {cell for word in likely for cell in distinct if word in cell.lower()}
        words = {cell: each for cell in found if len(each := _WORD.findall(cell.lower())) <= LONGEST_LABEL}
        totals = {cell for cell, each in words.items() if each and (each[0] in WHOLES or TOTALS.intersection(each))}
        statistics = {cell for cell, each in words.items() if STATISTICS.intersection(each[:2])}
        self.totals, self.statistics = self._rows(totals, distinct), self._rows(statistics, distinct)

    def _rows(self, labels: set[str], distinct: set[str]) -> set[int]:
        """The rows with these labels. What nearly every row has sets none apart."""
        if not labels or (labels == distinct and self.cells.count("") * 2 <= len(self.cells)):
            return set()
        return {at for at, cell in enumerate(self.cells) if cell in labels}


def find(table: Table, labels: list[list[str]], mixed: list[list[str]], values: list[list[float]]) -> Totals:
    """The totals, given the table's columns of labels, of numbers with some words, and of values."""
    sums, named = Sums(np.column_stack(values)), list(map(_Labels, labels))
    keys = [_Labels(table.sections), *named] if table.sections else named
    worded = [*named, *map(_Labels, mixed)]
    marked = {at: each.cells[at] for each in worded for at in each.totals}
    if table.sums:
        sums.is_total |= np.isin(table.row_numbers, table.sums)
    indents = [table.indents.get(number, 0) for number in table.row_numbers] if table.indents else []
    outer, parents = _outline(sums, indents, set(marked))
    by_structure = sums.is_total.copy()
    _by_label(sums, marked | dict.fromkeys(_unnamed_last(labels, mixed), ""), table.sections, labels)
    _by_key(sums, keys)
    _keep_alike(sums, named, by_structure)

    sure = set(np.flatnonzero(sums.is_total).tolist())
    labelled = {at for at in set(marked).union(*(each.totals for each in keys)) - sure if sums.values[at].any()}
    parents = _headed(sums, sure, sure | labelled) | parents
    adding_up = {*sums.coincidences(), *sums.covering([each.cells for each in keys])} - labelled
    apart = np.flatnonzero(np.isin(table.row_numbers, table.apart)).tolist() if table.apart else []
    statistics = set(apart).union(*(each.statistics for each in worded)) - sure - labelled - adding_up
    including = set(outer) - sure - labelled - adding_up
    return Totals(
        sorted(sure),
        sorted(labelled),
        sorted(adding_up),
        sorted(including),
        sorted(statistics),
        parents,
        sums.repeated(),
    )


def _headed(sums: Sums, sure: set[int], ends: set[int]) -> dict[int, list[int]]:
    """For each row in a group that stands under its total, that total. Its label is all that names the group."""
    found, size = dict[int, list[int]](), len(sums.values)
    if not sure:
        return found
    bounds = sorted(ends)
    runs_above = [(at, list(range(before + 1, at))) for before, at in pairwise([-1, *bounds])]
    if any(parts and at in (bounds[0], size - 1) and sums.is_sum(at, parts) for at, parts in runs_above):
        return found  # the totals stand below their groups, and may be equal, as 100% is
    for at, end in pairwise([*bounds, size]):
        parts = list(range(at + 1, end))
        if at in sure and 0 < len(parts) < size - 1 and sums.is_sum(at, parts):
            found |= {each: [at] for each in parts}
    return found


def _unnamed_last(labels: list[list[str]], mixed: list[list[str]]) -> set[int]:
    """The last row, if it alone has no label. That marks it as a label would."""
    if not labels or mixed or (last := len(labels[0]) - 1) < 2 or any(cells[last] for cells in labels):
        return set()
    return {last} if all(labels[0][:last]) else set()


def sentences(totals: Totals, rows: Rows, numbers: list[int]) -> Iterator[str]:
    """What was left out and what is doubted, given the rows below the header and any numbers that they have."""

    def named(places: list[int]) -> str:
        shown = places[:MOST_NAMED]
        texts = [f"row {numbers[at]} {quote(rows[at], 60)}" if numbers else quote(rows[at], 60) for at in shown]
        return listed(texts + [""] * (len(places) - len(shown)), MOST_NAMED)

    if totals.sure:
        yield outside.totals_note([rows[at] for at in totals.sure], [numbers[at] for at in totals.sure if numbers])
    for places, why in (
        (totals.labelled, "Labelled like a total, but kept, as the figures do not bear that out"),
        (totals.adding_up, "Kept, though it equals the sum of other rows and might be a total"),
        (totals.outer, "Kept, though it might include the rows that are indented beneath it"),
        (totals.statistics, "Kept, though it might be worked out from other rows"),
    ):
        if places:
            yield f"{why}: {named(places)}."
    if totals.repeated is not None:
        yield f"The rows add up to a multiple of {named([totals.repeated])}, so they might count the same thing again."


def _outline(sums: Sums, indents: list[int], marked: set[int]) -> tuple[list[int], dict[int, list[int]]]:
    """Mark each row that is the sum of those indented next to it. Return the other outer rows, and `Totals.parents`."""
    outer, parents = list[int](), dict[int, list[int]]()
    for at in range(len(indents)):
        for way in (1, -1):
            inner, parts, depth = [], [], 10**6
            for each in range(at + way, len(indents) if way > 0 else -1, way):
                if indents[each] <= indents[at]:
                    break
                inner.append(each)
                if indents[each] <= depth:
                    parts.append(each)
                    depth = indents[each]
            choices = (parts, [each for each in parts if each not in marked], [x for x in parts if indents[x] == depth])
            if any(some and sums.is_sum(at, some) for some in choices):
                sums.is_total[at] = True
                for each in inner if way > 0 else ():
                    parents.setdefault(each, []).append(at)
                break
            if way > 0 and inner and sums.values[at].any():
                outer.append(at)
    return outer, parents


def _by_label(sums: Sums, names: dict[int, str], sections: list[str], labels: list[list[str]]) -> None:
    """Mark each labelled row that is the sum of a run of rows, just above it or just below."""
    marked = sorted(names)
    if not marked or len(marked) * LONGEST_RUN > MOST_WORK:
        return
    size = len(sums.values)
    codes, kinds = np.zeros(size, dtype=int), {name: at for at, name in enumerate(names.values(), 1)}
    codes[marked] = [kinds[names[at]] for at in marked]
    begins = np.zeros(size + 1, dtype=bool)
    begins[[0, size, *marked, *(at + 1 for at in marked)]] = True
    for cells in filter(None, [sections, *labels[:-1]]):
        begins[1:size] |= np.array(cells[1:], dtype=object) != np.array(cells[:-1], dtype=object)
    for _ in range(3):  # a total of totals adds up once they are known
        before = sums.is_total.sum()
        for way in (-1, 1):
            for at in marked[::-way]:
                reach = size if at in (marked[0], marked[-1]) else MOST_WORK // len(marked) // 10
                run = np.arange(at + way, min(max(at + way * reach, -1), size), way)
                unsure_alike = np.flatnonzero((codes[run] == codes[at]) & ~sums.is_total[run])
                run = run[: unsure_alike[0]] if len(unsure_alike) else run  # one with its own label is no part of it
                if not sums.is_total[at] and len(run):
                    sums.is_total[at] = _ends_a_run(sums, at, run, begins[run + (way > 0)])
        if sums.is_total.sum() == before:
            break


def _ends_a_run(sums: Sums, at: int, run: NDArray[np.int_], is_end: NDArray[np.bool_]) -> bool:
    """Whether a row is the sum of the first rows of `run`: up to the end of a group, or else to its last digit."""
    values = sums.values[run] * ~sums.is_total[run, None]
    running, counts = values.cumsum(axis=0), (values != 0).cumsum(axis=0) * 1.0
    if sums.agree(at, running[is_end], counts[is_end]).any():
        return True
    is_alone = len(sums.values) == 2
    if is_end[0] and (is_alone or sums.is_total.any()) and not sums.is_total[run[0]] and sums.is_sum(at, [run[0]]):
        return True
    is_telling = (np.abs(sums.values[at]) >= 100 * sums.steps).any()
    return bool(is_telling and sums.agree(at, running[:LONGEST_RUN], counts[:LONGEST_RUN], exactly=True).any())


def _by_key(sums: Sums, keys: list[_Labels]) -> None:
    """Mark each labelled row that is the sum of the rows with the same other labels, wherever they stand."""
    for column in keys:
        marked = column.totals
        if all(sums.is_total[at] for at in marked):
            continue
        alike: dict[tuple[str, ...], list[int]] = {}
        for at, key in enumerate(zip(*(each.cells for each in keys if each is not column), strict=True)):
            alike.setdefault(key, []).append(at)
        for rows in alike.values():
            totals, parts = [at for at in rows if at in marked], [at for at in rows if at not in marked]
            if len(totals) == 1 and len(parts) > 1 and sums.is_sum(totals[0], parts):
                sums.is_total[totals[0]] = True


def _keep_alike(sums: Sums, labels: list[_Labels], by_structure: NDArray[np.bool_]) -> None:
    """Keep all the rows with a label if most of them stay, or a query for that label would get only some."""
    for column in labels:
        rows: dict[str, list[int]] = {}
        for at in column.totals:
            rows.setdefault(column.cells[at], []).append(at)
        for alike in rows.values():
            if sums.is_total[alike].mean() < 0.5:
                sums.is_total[alike] = by_structure[alike]

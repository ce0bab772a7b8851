"""The rows that only add up others.

A row is a total on evidence that chance would not give: a formula, or arithmetic that agrees with its indent or its
label. With only one of those two, it might be a total.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from teamroom.workspace.documents.document import Rows, Table
from teamroom.workspace.documents.tables.shapes import quote
from teamroom.workspace.text.wording import listed

_WORDS = (
    r"(?:sub|sous|zwischen|gesamt|end)?-?(?:totals?|totale?s?|totali|totaux|totaal|totalt|sum|summe|suma|somme|summa)"
    r"|gesamt\w*|insgesamt|zusammen|ensemble|overall|combined|yhteensä|i alt|razem|ogółem|celkem|összesen|toplam"
    r"|итого|всего|σύνολο|المجموع|합계|총계|소계"
)
_LABEL = re.compile(
    rf"(?i)^\W*(?:{_WORDS}|all|alle|tous|toutes|todos|todas|both)(?![a-z])|\b(?:{_WORDS})(?![a-z])\W*(?:\w{{1,4}}\W*)*$"
    r"|[合总總小総][计計]"
)
_STATISTIC = re.compile(r"(?i)^\W*(?:\w+ )?(?:average|avg|mean|median|minimum|maximum|durchschnitt|moyenne|promedio)\b")
LONGEST_LABEL = 100
MOST_WORK = 5_000_000
"""Rows that are looked at for all labelled rows together. It bounds the time, and never lets a row go unnamed."""
MOST_SEARCHED = 5000
"""Rows, beyond which only the first and the last are tried as totals with no label."""
LONGEST_RUN = 60
MOST_NAMED = 6
Floats = NDArray[np.float64]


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
    """Labelled as an average or the like."""
    parents: dict[int, list[int]]
    """For a row in an outline, the totals that it is under, the outermost first."""
    repeated: int | None
    """A total that the remaining rows add up to several times over."""


def labelled(columns: list[list[str]], pattern: re.Pattern[str] = _LABEL) -> dict[int, int]:
    """The rows with a label such as totals have, and which of these columns has it."""
    found: dict[int, int] = {}
    for place, cells in enumerate(columns):
        distinct = set(cells) - {""}
        labels = {cell for cell in distinct if len(cell) < LONGEST_LABEL and pattern.search(cell)}
        if labels and (labels != distinct or (len(labels) == 1 and cells.count("") * 2 > len(cells))):
            found |= {at: place for at, cell in enumerate(cells) if cell in labels}
    return found


def find(table: Table, labels: list[list[str]], mixed: list[list[str]], values: list[list[float]]) -> Totals:
    """The totals, given the table's columns of labels, of numbers with some words, and of values."""
    sums, named = _Sums(np.column_stack(values)), labelled(labels)
    marked = labelled(mixed) | named
    sums.is_total |= np.isin(table.row_numbers, table.sums) if table.sums else False
    indents = [table.indents.get(number, 0) for number in table.row_numbers] if table.indents else []
    outer, parents = _outline(sums, indents, marked)
    last = len(sums.values) - 1
    is_unnamed = last > 1 and not mixed and not any(cells[last] for cells in labels)
    is_bare = is_unnamed and bool(labels) and all(labels[0][:last])
    _by_label(sums, sorted({*marked, *([last] if is_bare else [])}), table.sections, labels)
    _by_key(sums, named, labels, table.sections)
    unsure = [at for at in marked if not sums.is_total[at] and sums.values[at].any()]
    outer = [at for at in outer if not sums.is_total[at] and at not in marked]
    adding_up = [at for at in sums.coincidences() if at not in marked and at not in outer]
    sure = np.flatnonzero(sums.is_total).tolist()
    statistics = sorted(at for at in labelled([*labels, *mixed], _STATISTIC) if not sums.is_total[at])
    return Totals(sure, sorted(unsure), adding_up, outer, statistics, parents, sums.repeated())


def sentences(totals: Totals, rows: Rows, numbers: list[int]) -> Iterator[str]:
    """What was left out and what is doubted, given the rows below the header and any numbers that they have."""

    def named(places: list[int]) -> str:
        shown = places[:MOST_NAMED]
        texts = [f"row {numbers[at]} {quote(rows[at], 60)}" if numbers else quote(rows[at], 60) for at in shown]
        return listed(texts + [""] * (len(places) - len(shown)), MOST_NAMED)

    if totals.sure:
        yield f"Left out as totals: {named(totals.sure)}."
    for places, why in (
        (totals.labelled, "Labelled like a total, but kept, as no rows were found that add up to it"),
        (totals.adding_up, "Kept, though it equals the sum of other rows and might be a total"),
        (totals.outer, "Kept, though it might include the rows that are indented beneath it"),
        (totals.statistics, "Kept, though it might be worked out from other rows"),
    ):
        if places:
            yield f"{why}: {named(places)}."
    if totals.repeated is not None:
        yield f"The rows add up to a multiple of {named([totals.repeated])}, so they might count the same thing again."


class _Sums:
    """Whether rows add up, allowing for each value's rounding."""

    def __init__(self, values: Floats) -> None:
        self.values = np.nan_to_num(values, posinf=0, neginf=0)
        self.is_total = np.zeros(len(values), dtype=bool)
        self.steps = np.array([_step(column[:MOST_SEARCHED]) for column in self.values.T])

    def agree(self, at: int, sums: Floats, counts: Floats, *, exactly: bool = False) -> NDArray[np.bool_]:
        """For each row of sums, whether it is the row `at`. Rates and means do not add up, so some columns will do."""
        total = self.values[at]
        rounding = 0 if exactly else np.minimum(np.minimum(self.steps, 1) * (counts + 1) / 2, np.abs(total) / 100)
        same = (np.abs(sums - total) <= rounding + np.abs(total) * 1e-12) & (total != 0)
        telling = (same & (counts > 1)).sum(axis=1)
        tried = np.count_nonzero(total)
        return np.asarray((telling * 4 >= tried) & (telling > 0))

    def is_sum(self, at: int, parts: list[int]) -> bool:
        values = self.values[parts]
        if len(parts) == 1:
            return bool(values.any() and (values[0] == self.values[at]).all())
        return bool(self.agree(at, values.sum(axis=0)[None], np.count_nonzero(values, axis=0)[None] * 1.0)[0])

    def coincidences(self) -> list[int]:
        """The remaining rows that are the sum of all the others, or of a run that chance would hardly give."""
        rows = np.flatnonzero(~self.is_total)
        values, found = self.values[rows], set[int]()
        totals = np.flatnonzero(self.is_total).tolist()
        if len(rows) < 3 or any(self.is_sum(at, rows.tolist()) for at in totals[:1] + totals[-1:]):
            return []  # a grand total shows that each row counts once
        for end, others in ((0, values[1:]), (-1, values[:-1])):
            is_large = np.abs(values[end]).max() >= 10  # small numbers add up all the time
            counts = np.count_nonzero(others, axis=0)[None] * 1.0
            if is_large and self.agree(rows[end], others.sum(axis=0)[None], counts)[0]:
                found.add(int(rows[end]))
        if len(rows) < MOST_SEARCHED:
            chances = dict(self._runs(values))
            unlikely = [at for at, chance in chances.items() if chance < 0.05]
            found.update(int(rows[at]) for at in unlikely if len(unlikely) > 1 or chances[at] < 0.002)
        return sorted(found)

    def _runs(self, values: Floats) -> Iterator[tuple[int, float]]:
        """Each row that is the sum of some next to it, with the odds that the table has such a row by chance."""
        values, first = np.unique(values, axis=1, return_index=True)
        steps, usual = self.steps[first], np.maximum(np.median(np.abs(values), axis=0), self.steps[first])
        running = np.vstack([np.zeros(values.shape[1]), values.cumsum(axis=0)])
        filled = np.vstack([np.zeros(values.shape[1]), (values != 0).cumsum(axis=0)])
        tries = 2 * len(values) * (min(LONGEST_RUN, len(values)) if (values < 0).any() else 1)
        for length in range(2, min(LONGEST_RUN, len(values))):
            sums, counts = running[length:] - running[:-length], filled[length:] - filled[:-length]
            for offset, part in ((0, slice(1, None)), (length, slice(None, -1))):
                totals = values[offset : offset + len(sums) - 1]
                miss = np.abs(sums[part] - totals)
                same = (miss <= steps * length / 2) & (totals != 0) & (counts[part] > 1)
                odds = np.where(same, np.minimum((2 * miss + steps) / usual, 1), 1).prod(axis=1) * tries
                mostly = same.sum(axis=1) * 2 >= np.maximum(np.count_nonzero(totals, axis=1), 1)
                yield from ((at + offset, odds[at]) for at in np.flatnonzero(mostly & (odds < 0.05)).tolist())

    def repeated(self) -> int | None:
        if not len(totals := np.flatnonzero(self.is_total)):
            return None
        column = np.abs(self.values[totals]).max(axis=0).argmax()
        largest = totals[np.abs(self.values[totals, column]).argmax()]
        if not (total := self.values[largest, column]):
            return None
        times = self.values[~self.is_total, column].sum() / total
        return int(largest) if times > 1.5 and abs(times - round(times)) < 0.005 else None


def _step(column: Floats) -> float:
    """The largest number of which each value is a multiple, down to a millionth."""
    if np.abs(column).max() > 1e12:
        return 1.0
    return max(int(np.gcd.reduce(np.rint(column * 1e6).astype(np.int64))), 1) / 1e6


def _outline(sums: _Sums, indents: list[int], marked: dict[int, int]) -> tuple[list[int], dict[int, list[int]]]:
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


def _by_label(sums: _Sums, marked: list[int], sections: list[str], labels: list[list[str]]) -> None:
    """Mark each labelled row that is the sum of a run of rows, just above it or just below."""
    if not marked or len(marked) * LONGEST_RUN > MOST_WORK:
        return
    size = len(sums.values)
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
                if not sums.is_total[at] and len(run):
                    sums.is_total[at] = _ends_a_run(sums, at, run, begins[run + (way > 0)])
        if sums.is_total.sum() == before:
            break


def _ends_a_run(sums: _Sums, at: int, run: NDArray[np.int_], is_end: NDArray[np.bool_]) -> bool:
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


def _by_key(sums: _Sums, marked: dict[int, int], labels: list[list[str]], sections: list[str]) -> None:
    """Mark each labelled row that is the sum of the rows with the same other labels, wherever they stand."""
    for place in {place for at, place in marked.items() if not sums.is_total[at]}:
        others = [cells for cells in (*labels[:place], *labels[place + 1 :], sections) if cells]
        alike: dict[tuple[str, ...], list[int]] = {}
        for at, key in enumerate(zip(*others, strict=True)):
            alike.setdefault(key, []).append(at)
        names = {labels[place][at] for at, each in marked.items() if each == place}
        for rows in alike.values():
            totals = [at for at in rows if labels[place][at] in names]
            parts = [at for at in rows if labels[place][at] not in names]
            if len(totals) == 1 and len(parts) > 1 and sums.is_sum(totals[0], parts):
                sums.is_total[totals[0]] = True

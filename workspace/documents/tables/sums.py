"""The arithmetic of totals: whether rows add up, and how likely that is to be chance."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

MOST_SEARCHED = 5000
"""Rows, beyond which only the first and the last are tried as totals with no label."""
LONGEST_RUN = 60
MOST_LABELS = 1000
DEEPEST = 3
"""Levels of totals."""
Floats = NDArray[np.float64]


class Sums:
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
        """The remaining rows that are the sum of all the others, or of a run that chance would hardly give.

        A total of such totals adds up once they are set aside.
        """
        rows, found = np.flatnonzero(~self.is_total), list[int]()
        for _ in range(DEEPEST):
            if not (more := self._adding_up(rows)):
                break
            found += more
            rows = np.setdiff1d(rows, more)
        return sorted(found)

    def _adding_up(self, rows: NDArray[np.intp]) -> list[int]:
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

    def covering(self, keys: list[list[str]]) -> list[int]:
        """The rows of a label, such as `Persons`, that together come to as much as those of all the other labels."""
        rows = np.flatnonzero(~self.is_total)
        values, found = self.values[rows], list[int]()
        for cells in keys:
            if not 2 < len(names := dict.fromkeys(cells)) <= min(len(rows) / 2, MOST_LABELS):
                continue
            codes = np.fromiter(map({name: at for at, name in enumerate(names)}.__getitem__, cells), int)[rows]
            each = np.column_stack([np.bincount(codes, column) for column in values.T])
            rounding = np.minimum(self.steps * np.sqrt(len(rows)), np.abs(each) / 2000)
            same = (np.abs(each * 2 - each.sum(axis=0)) <= rounding) & (np.abs(each) >= 20 * self.steps)
            covers = np.flatnonzero(same.sum(axis=1) * 3 >= values.shape[1])
            if len(covers) == 1:
                found += rows[codes == covers[0]].tolist()
        return found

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

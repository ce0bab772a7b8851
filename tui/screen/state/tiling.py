"""Which channels are in view, and how they share the room."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

NARROWEST, LOWEST = 44, 7
"""The least that a tile is given."""
AT_EASE = 14
"""The rows that each busy channel has before an idle one gets any."""


class Tiles(NamedTuple):
    rows: tuple[tuple[str, ...], ...] = ()
    """The channels in each row."""
    shares: tuple[int, ...] = ()
    """Each row's share of the height."""

    @property
    def names(self) -> list[str]:
        return [name for row in self.rows for name in row]


def arrange(
    names: Sequence[str],
    width: int,
    height: int,
    *,
    held: Collection[str],
    busy: Collection[str],
    shown: Collection[str],
    heard: Mapping[str, int],
) -> Tiles:
    """Lay out the channels, of which the top team's is named first.

    The room goes to those that the person is reading (`held`) and to the busy ones. What they can spare goes to idle
    ones that have been heard, the top team's first. So that tiles do not trade places, one that is `shown` keeps its
    claim over one that is not, and they are always in the order of `names`.
    """

    def claim(name: str) -> tuple[bool, bool, bool, bool, int]:
        return name in held, name in busy, name == names[0], name in shown, heard.get(name, 0)

    columns, rows = max(width // NARROWEST, 1), max(height // LOWEST, 1)
    ranked = sorted(names, key=claim, reverse=True)
    main = [name for name in ranked if name in held or name in busy][: columns * rows] or [names[0]]
    across = -(-len(main) // rows)
    spare = max(height - AT_EASE * -(-len(main) // across), 0) // LOWEST
    idle = [name for name in ranked if name not in main and name in heard][: min(spare, 2)]
    found: list[list[str]] = []
    for name in (each for each in names if each in main or each in idle):
        if name in main and found and found[-1][0] in main and len(found[-1]) < across:
            found[-1].append(name)
        else:
            found.append([name])
    return Tiles(tuple(map(tuple, found)), tuple(4 if row[0] in main else 1 for row in found))

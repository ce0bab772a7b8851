"""Which channels are in view, when they do not all fit."""

from collections.abc import Collection, Mapping, Sequence

NARROWEST, LOWEST = 44, 7


def room(width: int, height: int) -> tuple[int, int]:
    """How many columns, and how many tiles in all, fit this size. The top team has the first row to itself."""
    columns, rows = max(width // NARROWEST, 1), max(height // LOWEST, 1)
    return columns, 1 + columns * (rows - 1)


def choose(
    names: Sequence[str],
    tiles: int,
    *,
    held: Collection[str],
    busy: Collection[str],
    shown: Collection[str],
    heard: Mapping[str, int],
) -> list[str]:
    """The channels to show in `tiles` tiles.

    First come those that the person is reading (`held`), then the top team's, then the busy ones, then the latest to
    speak (`heard`). A busy channel that is `shown` stays, so that tiles do not trade places with each message.
    """

    def claim(name: str) -> tuple[bool, bool, bool, bool, int]:
        leads = name == names[0] and (tiles > 1 or not busy)
        return name in held, leads, name in busy, name in busy and name in shown, heard.get(name, 0)

    wanted = [name for name in names if name in heard or name in held or name == names[0]]
    chosen = set(sorted(wanted, key=claim, reverse=True)[:tiles])
    return [name for name in names if name in chosen]

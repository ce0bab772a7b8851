"""When to draw: at once when idle, and under load as often as a slow link can carry."""

import asyncio
from collections.abc import Callable

FRAME = 1 / 20
ROW = 1 / 110
"""Seconds that each repainted row puts off the next draw. A row is some 200 bytes."""
LONGEST_WAIT = 0.35
TICK = 1


class Pacer:
    def __init__(self, draw: Callable[[], object]) -> None:
        self._draw = draw
        self._due: asyncio.TimerHandle | None = None
        self._earliest = self._ticked = 0.0

    def request_draw(self, *, urgent: bool = False) -> None:
        """Schedule a draw. An `urgent` one, for what the person has just done, does not wait."""
        self._at(0 if urgent else self._earliest)

    def is_tick(self) -> bool:
        """True about once a second, when the clocks are to move."""
        now = asyncio.get_running_loop().time()
        if is_due := now >= self._ticked + TICK * 0.99:
            self._ticked = now
        return is_due

    def drawn(self, rows: int, *, ticking: bool) -> None:
        """Note a draw that repainted `rows` rows, which puts off the next.

        While `ticking`, schedule one for the clocks.
        """
        self.cancel()
        self._earliest = asyncio.get_running_loop().time() + min(max(FRAME, rows * ROW), LONGEST_WAIT)
        if ticking:
            self._at(max(self._ticked + TICK, self._earliest))

    def cancel(self) -> None:
        if self._due:
            self._due.cancel()
        self._due = None

    def _at(self, when: float) -> None:
        if self._due is None or when < self._due.when():
            self.cancel()
            self._due = asyncio.get_running_loop().call_at(when, self._draw)

"""When to draw: at once when idle, under load as often as a slow link can carry, and never in the way of a key."""

import asyncio
from collections.abc import Callable

FRAME = 1 / 20
ROW = 1 / 110
"""Seconds that each repainted row puts off the next draw. A row is some 200 bytes."""
LONGEST_WAIT = 0.35
TICK = 1
LULL = 0.25
"""Seconds without a key, after which the person is no longer typing."""
SENDING = 0.005
"""Seconds that are left to the thread which writes to the terminal, so that a draw does not hold up an echo."""


class Pacer:
    """A draw cannot be broken off for a key. So during typing it comes just after an echo, furthest from the next."""

    def __init__(self, draw: Callable[[], object]) -> None:
        self._draw = draw
        self._timer: asyncio.TimerHandle | None = None
        self._wanted: float | None = None
        """When the next draw is due, were nobody typing."""
        self._earliest = self._ticked = self._lull = 0.0

    def request_draw(self, *, urgent: bool = False) -> None:
        """Schedule a draw. An `urgent` one, for what the person has just done, does not wait."""
        if urgent:
            self._wanted = 0
            self._set_timer(0)
        else:
            self._want(self._earliest)

    def typed(self) -> None:
        """Hold back draws until this key's echo, or else until a lull."""
        self._lull = _now() + LULL
        if self._wanted:  # an urgent draw keeps its time
            self._set_timer(max(self._wanted, self._lull))

    def echoed(self) -> None:
        if self._wanted and self._wanted <= _now():
            self._set_timer(_now() + SENDING)

    def is_tick(self) -> bool:
        """True about once a second, when the clocks are to move."""
        if is_due := _now() >= self._ticked + TICK * 0.99:
            self._ticked = _now()
        return is_due

    def drawn(self, rows: int, *, ticking: bool) -> None:
        """Note a draw that repainted `rows` rows, which puts off the next.

        While `ticking`, schedule one for the clocks.
        """
        self.cancel()
        self._earliest = _now() + min(max(FRAME, rows * ROW), LONGEST_WAIT)
        if ticking:
            self._want(max(self._ticked + TICK, self._earliest))

    def cancel(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = self._wanted = None

    def _want(self, when: float) -> None:
        if self._wanted is None or when < self._wanted:
            self._wanted = when
            self._set_timer(max(when, self._lull))

    def _set_timer(self, when: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_at(when, self._draw)


def _now() -> float:
    return asyncio.get_running_loop().time()

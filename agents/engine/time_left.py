"""Working out how long a wait has to go, from how fast it has got on."""

from typing import NamedTuple

from msgspec.structs import replace

from teamroom.workspace.journal.signals import Waiting

SETTLED = 3
"""Seconds of progress before a rate is believed."""


class _Start(NamedTuple):
    text: str
    fraction: float
    time: float


class TimeLeft:
    def __init__(self) -> None:
        self._starts: dict[object, _Start] = {}

    def added_to(self, wait: Waiting, now: float) -> Waiting:
        """The signal with its `seconds_left`. What was done at the start, such as a cached prompt, is no speed."""
        whose = (wait.run, wait.path, wait.step)
        if wait.fraction is None:
            self._starts.pop(whose, None)
            return wait
        start = self._starts.get(whose)
        if start is None or start.text != wait.text or wait.fraction <= start.fraction:
            self._starts[whose] = _Start(wait.text, wait.fraction, now)
            return wait
        if (elapsed := now - start.time) < SETTLED:
            return wait
        return replace(wait, seconds_left=round(elapsed * (1 - wait.fraction) / (wait.fraction - start.fraction)))

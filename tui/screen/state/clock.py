"""Time spent at work."""

from datetime import datetime

from msgspec import Struct


class Clock(Struct):
    spent: float = 0
    since: float | None = None

    def read(self, now: float) -> float:
        return self.spent + (0 if self.since is None else max(now - self.since, 0))

    def set(self, time: str, *, running: bool) -> None:
        """Add up the seconds until an event's `time`, and from then on let the clock run or stand."""
        now = seconds(time)
        self.spent, self.since = self.read(now), now if running else None


def seconds(time: str) -> float:
    return datetime.fromisoformat(time).timestamp()

"""The entries of each channel, in the order in which they are shown."""

from teamroom.tui.screen.state.entry import Entry
from teamroom.tui.screen.state.workers import Worker


class Log:
    def __init__(self) -> None:
        self.channels: dict[str, list[Entry]] = {}
        self.typing: dict[str, list[Entry]] = {}
        """The replies that parallel workers are writing in each channel. They stay at its end until they are whole."""
        self.heard: dict[str, int] = {}
        """When each channel last had a new entry, as a rising number."""
        self._count = 0
        self._last_added: Entry | None = None
        self._seq, self._time = 0, ""
        """Those of the event or the delta that is being applied."""

    def of(self, worker: Worker) -> list[Entry]:
        """All that a worker has said and done, and what was said to it, in every channel."""
        found = (each for entries in self.channels.values() for each in entries if worker in (each.by, each.to_worker))
        return sorted(found, key=lambda each: each.seq)

    def add(self, entry: Entry, channel: str) -> Entry:
        entry.channel, entry.seq, entry.time = channel, self._seq, self._time
        self._place(entry)
        self._count, self._last_added = self._count + 1, entry
        self.heard[channel] = self._count
        return entry

    def move_before(self, entry: Entry, later: Entry) -> None:
        self.remove(entry)
        entries, entry.seq = self.channels[later.channel], later.seq
        entries.insert(_index(entries, later), entry)

    def keep_at_end(self, entry: Entry) -> None:
        """Keep a reply that is being typed below all else, until it is settled."""
        self.remove(entry)
        self.channels[entry.channel].append(entry)
        self.typing.setdefault(entry.channel, []).append(entry)

    def settle(self, entry: Entry) -> None:
        """Give a reply that is no longer being typed its place among what has been said."""
        if entry in (typing := self.typing.get(entry.channel, [])):
            typing.remove(entry)
            self.remove(entry)
            entry.seq, entry.time = self._seq, self._time
            self._place(entry)

    def remove(self, entry: Entry) -> None:
        del self.channels[entry.channel][_index(self.channels[entry.channel], entry)]

    def _place(self, entry: Entry) -> None:
        """Put an entry at the end of its channel, but before what is still being typed there."""
        entries, typing = self.channels.setdefault(entry.channel, []), self.typing.get(entry.channel, ())
        entries.insert(len(entries) - len(typing), entry)
        for each in typing:
            each.seq = entry.seq


def _index(entries: list[Entry], entry: Entry) -> int:
    """The index of an entry, sought from the end, where it is likely to be."""
    return next(at for at in reversed(range(len(entries))) if entries[at] is entry)

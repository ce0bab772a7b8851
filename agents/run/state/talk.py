"""The state of a channel or a debate, built from the journal."""

from dataclasses import dataclass, field

from teamroom.workspace.journal import events as ev


@dataclass
class Talk:
    """What has been said in a channel or a debate. A steer joins it when it is first delivered."""

    entries: list[ev.Spoke] = field(default_factory=list)
    readers: dict[str, set[str]] = field(default_factory=dict)
    """The members to whom each steer has been delivered, by the steer's id."""
    spent: int = 0
    """How many turns agents have taken since the talk was last granted its `max_rounds`."""
    capped: bool = False
    """Whether the run has halted at those rounds."""
    chosen: ev.Chose | None = None
    """The model's choice of the message that is the answer."""

    def add(self, entry: ev.Spoke) -> None:
        self.entries.append(entry)
        if entry.turn and not entry.typed:
            self.spent += 1

    def add_steer(self, steer: ev.Steer) -> None:
        if steer.id not in self.readers:
            entry = ev.Spoke(speaker=ev.PERSON, text=steer.text, kind="steer", to=steer.to, typed=True, turn=steer.id)
            entry.seq = steer.seq
            self.entries.append(entry)
        self.readers.setdefault(steer.id, set()).add(steer.path[-1])

    def had(self, steer: str, before: int) -> bool:
        """Whether this steer joined the talk before the seq `before`."""
        return any((each.kind, each.turn) == ("steer", steer) and each.seq < before for each in self.entries)

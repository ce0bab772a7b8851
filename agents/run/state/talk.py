"""The state of a channel or a debate, folded from the journal."""

from dataclasses import dataclass, field

from teamroom.workspace.journal import events as ev


@dataclass
class Talk:
    """What has been said in a channel or a debate. A steer joins it when it is first heard."""

    entries: list[ev.Spoke] = field(default_factory=list)
    readers: dict[str, set[str]] = field(default_factory=dict)
    """Who has heard each steer."""
    spent: int = 0
    """Agents' turns since rounds were last granted."""
    capped: bool = False
    chosen: ev.Chose | None = None

    def apply(self, event: ev.Spoke | ev.Chose | ev.Capped) -> None:
        match event:
            case ev.Spoke():
                self.entries.append(event)
                self.spent += bool(event.turn) and not event.typed
            case ev.Chose():
                self.chosen = event
            case ev.Capped():
                self.capped = True

    def add_steer(self, steer: ev.Steer) -> None:
        if steer.id not in self.readers:
            self.entries.append(
                ev.Spoke(
                    seq=steer.seq,
                    speaker=ev.PERSON,
                    text=steer.text,
                    kind="steer",
                    to=steer.to,
                    typed=True,
                    turn=steer.id,
                )
            )
        self.readers.setdefault(steer.id, set()).add(steer.path[-1])

    def had(self, steer: str, before: int) -> bool:
        return any((each.kind, each.turn) == ("steer", steer) and each.seq < before for each in self.entries)

"""What has been said in each channel, built up from events."""

import zlib
from collections import defaultdict
from dataclasses import dataclass
from typing import Literal

from teamroom.tui import describe
from teamroom.tui.screen.state.nodes import NodeView
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.commands import Delta
from teamroom.workspace.text.wording import one_line

Tone = Literal["plain", "good", "warning", "error"]
TONES: dict[str, Tone] = {"info": "plain", "warning": "warning", "error": "error", "done": "good", "failed": "error"}
COLOURS = 10


@dataclass(eq=False, slots=True)
class Entry:
    """One item in a channel."""

    kind: Literal["message", "aside", "deed", "notice"]
    """An aside, such as a hand-off or a draft, is a message folded to a line.

    A deed is a line about something done, such as a tool call, which opens to show the events of `more`.
    """
    who: str = ""
    to: str = ""
    text: str = ""
    note: str = ""
    tone: Tone = "plain"
    streaming: bool = False
    more: tuple[int, ...] = ()
    """The seqs of the events in the fold. They are read from the journal only when it is opened."""
    step: str = ""
    """The step that it belongs to, if its agent is doing several at once."""
    report: ev.Citations | None = None
    """The verdicts on its claims, if it is the run's answer."""


class Transcript:
    def __init__(self) -> None:
        self.channels: dict[str, list[Entry]] = {}
        self.heard: dict[str, int] = {}
        """When each channel last had a new entry, as a rising number."""
        self.colours: dict[str, int] = {}
        self.openings: dict[ev.Names, Entry] = {}
        """The first entry of each member's latest job, in its own channel."""
        self.steers: dict[str, tuple[Entry, list[str]]] = {}
        self._homes: dict[ev.Names, str] = {}
        self._top = ""
        self._count = 0
        self._drafts: dict[str | None, tuple[str, Entry]] = {}
        """Replies that may yet become messages, by step. They change in place, so a reader keeps their position."""
        self._calls: dict[str, Entry] = {}
        self._jobs: dict[ev.Names, tuple[str | None, int]] = {}
        self._open = defaultdict[ev.Names, set[str]](set)
        """The steps that each member has in hand."""
        self._step: str | None = None
        """The step of the event or the delta that is being applied."""
        self._unopened: set[ev.Names] = set()
        self._found: Entry | None = None
        self._filling = ""
        self._notices: dict[str, tuple[Entry, int]] = {}
        """The notices since anything else was said, by their text, each with how often it came."""

    def begin(self, nodes: list[NodeView]) -> None:
        """Make a channel for each team, keeping what earlier runs said in those of the same name."""
        self._top, self._homes = nodes[0].path[0], {node.path: node.channel for node in nodes}
        self.channels = {name: self.channels.get(name, []) for name in self._homes.values()}
        self.openings, self._jobs, self._filling = {}, {}, ""
        self._open.clear()
        for node in sorted(nodes, key=lambda node: node.is_team):
            self._colour(node.path[-1])

    def stream(self, delta: Delta) -> None:
        self._step = delta.step
        entry = self._drafts[delta.step][1] if delta.step in self._drafts else None
        if entry is None or not entry.streaming:
            entry = self._draft(delta.path, delta.step)
        entry.text, entry.streaming = entry.text + delta.text, True

    def drop_drafts(self) -> None:
        """Fold every reply that has not become a message into an aside."""
        for step in list(self._drafts):
            self._set_aside(step)

    def apply(self, event: ev.Event) -> None:
        path, seq = event.path, (event.seq,)
        who, self._step = path[-1] if path else "", event.step
        if isinstance(event, ev.Node) and event.step:
            (self._open[path].add if event.state in ("running", "waiting") else self._open[path].discard)(event.step)
        match event:
            case ev.Usage() | ev.Cell():
                pass
            case ev.Table(is_complete=False) if not self._calls and self._filling != describe.filling(event):
                self._filling = describe.filling(event)  # a lead's table has the line of its tool call
                self._tell(self._filling, "plain")
            case ev.Replied():
                self._reply(event)
            case ev.ToolCalled():
                self._set_aside(event.step)
                self._calls[event.call] = self._add(path, Entry("deed", who, text=describe.call(event), more=seq))
            case ev.ToolFinished() if entry := self._calls.pop(event.call, None):
                entry.note, entry.tone = ("✓", "good") if event.ok else ("✗", "warning")
                entry.text += "" if event.ok else f": {one_line(event.result, 160)}"
                entry.more += seq
            case ev.Message():
                self._message(event)
            case ev.FileChanged():
                if call := self._calls.get(event.call or ""):
                    call.more += seq
                else:
                    did = "marked" if event.author == ev.CHECKER else "changed" if event.hash else "removed"
                    self._add(path, Entry("deed", event.author, text=f"{did} {event.file_name}", more=seq))
            case ev.Node(state="running") if self._jobs.get(path) != (event.step, event.round):
                self._jobs[path] = (event.step, event.round)
                self._unopened.add(path)
            case ev.Node(state="done" | "failed") if event.step in self._drafts:
                draft = self._drafts[event.step][1]  # a talk may still post it
                draft.kind, draft.note = "aside", "draft"
            case ev.Source(withdrawn=None):
                self._source(event)
            case ev.Recalled() if event.texts:
                self._add(path, Entry("deed", who, text=f"remembers ({len(event.texts)})", more=seq))
            case ev.Interrupted():
                self._conclude(event, event.text, "cut short")
            case ev.RetryPrompt():
                self._set_aside(event.step, "sent back")
                self._add(path, Entry("aside", who, text=event.why or event.text, note="↻ tries again", tone="warning"))
            case ev.Citations():
                said = (each for each in reversed(self.channels.get(self._top, [])) if each.kind == "message")
                if event.file_name is None and (last := next((each for each in said if each.who != ev.PERSON), None)):
                    last.report = event
                sound = all(claim.verdict == "supported" or claim.dismissed for claim in event.claims)
                self._tell(describe.citations(event), "good" if sound else "warning")
            case ev.Notice():
                self._notice(event)
            case ev.Steer():
                self._steer(event, who)
            case ev.Ask() if event.seat:  # what the person says there is a message
                pass
            case ev.Ask(state="open"):
                self._add(path, Entry("message", who, ev.PERSON, event.text, f"ask {event.id}", "warning"))
            case ev.Ask(state="answered"):
                answer = ": ".join(filter(None, [describe.decision(event), event.answer]))
                self._add(path, Entry("message", ev.PERSON, who, answer))
            case ev.RunStarted(rewound=True):
                self._tell(f"↶ Rewound from {event.parent} as {event.run}", "plain")
            case ev.RunFinished():
                self.drop_drafts()
                why = "" if event.status in ("done", "incomplete") else f": {event.answer}"
                self._tell(f"{describe.MARKS[event.status]} {event.status}{why}", TONES.get(event.status, "warning"))
                if event.made:
                    self._tell(event.made, "plain")

    def _notice(self, event: ev.Notice) -> None:
        """Count a notice that comes again, as when a busy server turns away many workers."""
        entry, count = self._notices.get(event.text, (None, 0))
        if entry:
            entry.text = f"{event.text} ({count + 1:,} times)"
        else:
            earlier, entry = self._notices, self._add((), Entry("notice", text=event.text, tone=TONES[event.level]))
            self._notices = earlier
        self._notices[event.text] = entry, count + 1

    def _reply(self, event: ev.Replied) -> None:
        draft = self._conclude(event, "" if event.as_json else event.text, "")
        if event.reasoning or describe.thoughts(event):
            thinks = Entry("deed", event.path[-1], text="thinks", more=(event.seq,))
            entries = self.channels[self._homes.get(event.path, self._top)]
            if draft:
                entries.insert(_index(entries, draft), thinks)
            else:
                self._add(event.path, thinks)

    def _conclude(self, event: ev.Event, text: str, note: str) -> Entry | None:
        """End a reply with its whole text. With a note, it will not be a message."""
        channel, entry = self._drafts.get(event.step, ("", None))
        if entry and not entry.streaming:
            self._set_aside(event.step)
            entry = None
        if text.strip():
            entry = entry or self._draft(event.path, event.step)
            entry.kind, entry.text, entry.note, entry.streaming = "message", text, note, False
        elif entry:
            del self.channels[channel][_index(self.channels[channel], entry)]
        if note or not text.strip():
            self._drafts.pop(event.step, None)
        return entry if text.strip() else None

    def _message(self, event: ev.Message) -> None:
        is_hand_off = event.to == event.path[-1] and event.sender not in (ev.PERSON, event.to)
        addressed = is_hand_off or event.sender == ev.PERSON or event.path[-1] == event.channel
        channel, draft = self._drafts.get(event.step, ("", None))
        if draft and (channel, draft.who) == (event.channel, event.sender):
            del self._drafts[event.step]
            draft.kind, draft.to, draft.text, draft.note = "message", event.to * addressed, event.text, ""
        else:
            kind: Literal["aside", "message"] = "aside" if is_hand_off else "message"
            self._add(event.path, Entry(kind, event.sender, event.to * addressed, event.text), event.channel)

    def _source(self, event: ev.Source) -> None:
        """Show a source that was found. Sources that come together share a line."""
        entries, named = self.channels[self._homes.get(event.path, self._top)], f"[{event.id}] {event.title}"
        if self._found and entries and entries[-1] is self._found and self._found.step in ("", event.step):
            self._found.text, self._found.more = f"{self._found.text}, {named}", (*self._found.more, event.seq)
        else:
            who = event.path[-1] if event.path else ""
            self._found = self._add(event.path, Entry("deed", who, text=f"found {named}", more=(event.seq,)))

    def _steer(self, event: ev.Steer, reader: str) -> None:
        if event.state == "queued":
            path = next((path for path in self._homes if path[-1] == event.to), ())
            entry = Entry("message", ev.PERSON, describe.addressee(event.to), event.text, "queued")
            self.steers[event.id] = self._add(path, entry), []
        elif event.id in self.steers:
            entry, readers = self.steers[event.id]
            readers += [reader] if reader not in readers else []
            entry.note = f"✓ read by {', '.join(readers)}" if event.state == "delivered" else "withdrawn"

    def _draft(self, path: ev.Names, step: str | None) -> Entry:
        self._set_aside(step)
        self._drafts[step] = self._homes.get(path, self._top), self._add(path, Entry("message", path[-1]))
        return self._drafts[step][1]

    def _set_aside(self, step: str | None, note: str = "draft") -> None:
        if step in self._drafts:
            entry = self._drafts.pop(step)[1]
            entry.kind, entry.note, entry.streaming = "aside", note, False

    def _tell(self, text: str, tone: Tone) -> None:
        self._add((), Entry("notice", text=text, tone=tone))

    def _add(self, path: ev.Names, entry: Entry, channel: str | None = None) -> Entry:
        home = self._homes.get(path, self._top)
        self.channels.setdefault(channel or home, []).append(entry)
        if self._step and len(self._open[path]) > 1 and path[-1] in (entry.who, entry.to):
            entry.step = self._step
        self._count, self._notices = self._count + 1, {}
        self.heard[channel or home] = self._count
        if path in self._unopened and channel in (None, home):
            self._unopened.remove(path)
            self.openings[path] = entry
        return entry

    def _colour(self, name: str) -> None:
        """Give a member a colour by its name, so that it is the same in every run, unless a teammate has that one."""
        if name not in self.colours:
            wanted, taken = zlib.crc32(name.encode()), set(self.colours.values())
            near = ((wanted + further) % COLOURS for further in range(COLOURS))
            self.colours[name] = next((colour for colour in near if colour not in taken), wanted % COLOURS)


def _index(entries: list[Entry], entry: Entry) -> int:
    """The index of an entry, sought from the end, where it is likely to be."""
    return next(at for at in reversed(range(len(entries))) if entries[at] is entry)

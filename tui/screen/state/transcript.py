"""What has been said in each channel, built up from events."""

import zlib
from collections.abc import Mapping
from datetime import UTC, datetime

from teamroom.tui import describe
from teamroom.tui.screen.state import deeds
from teamroom.tui.screen.state.entry import Entry, Tone
from teamroom.tui.screen.state.log import Log
from teamroom.tui.screen.state.nodes import NodeView
from teamroom.tui.screen.state.said import Said
from teamroom.tui.screen.state.threads import Threads
from teamroom.tui.screen.state.workers import Worker, Workers
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.signals import Delta
from teamroom.workspace.text.wording import one_line

TONES: dict[str, Tone] = {"info": "plain", "warning": "warning", "error": "error", "done": "good", "failed": "error"}
COLOURS = 10
ENGINE_LOST = "the engine stopped"
SHOWN_OTHERWISE = ("send_message", "add_teammate", "ask_human")
"""The tools whose calls get a line only if they fail, as what they do is an entry of its own."""


class Transcript(Log):
    def __init__(self) -> None:
        super().__init__()
        self.threads = Threads(self)
        self.colours: dict[str, int] = {}
        self._workers = Workers()
        self._in_hand: Mapping[str | None, Worker] = {}
        self._homes: dict[ev.Names, str] = {}
        self._top = ""
        self._drafts: dict[str | None, Entry] = {}
        """Replies that may yet become messages, by step. They change in place, so a reader keeps their position."""
        self._calls: dict[str, Entry] = {}
        self._hand_offs: dict[str | None, Entry] = {}
        self._step: str | None = None
        """The step of the event or the delta that is being applied."""
        self._found: Entry | None = None
        self._filling = ""
        self._notices: dict[str, tuple[Entry, int]] = {}
        """The notices since anything else was said, by their text, each with how often it came."""

    def begin(self, nodes: list[NodeView], workers: Workers, in_hand: Mapping[str | None, Worker]) -> None:
        """Make a channel for each team, keeping what earlier runs said in those of the same name."""
        self._top, self._homes = nodes[0].path[0], {}
        self.channels = {node.channel: self.channels.get(node.channel, []) for node in nodes}
        self._workers, self._in_hand, self._filling = workers, in_hand, ""
        self.threads.sent, self.threads.answering, self._hand_offs = {}, {}, {}
        for node in sorted(nodes, key=lambda node: node.is_team):
            self.welcome(node)

    def welcome(self, node: NodeView) -> None:
        """Give a member its channel, and a colour by its name: the same in every run, unless a teammate has that."""
        self._homes[node.path] = node.channel
        if (name := node.path[-1]) not in self.colours:
            wanted, taken = zlib.crc32(name.encode()), set(self.colours.values())
            near = ((wanted + further) % COLOURS for further in range(COLOURS))
            self.colours[name] = next((colour for colour in near if colour not in taken), wanted % COLOURS)

    def stream(self, delta: Delta) -> None:
        entry = self._drafts.get(delta.step)
        if entry is None or not entry.streaming:
            self._step, self._time = delta.step, datetime.now(UTC).isoformat()
            entry = self._draft(delta.path, delta.step)
            if entry.is_one_of_many:
                self.keep_at_end(entry)
        entry.text, entry.streaming = entry.text + delta.text, True

    def leave_unanswered(self, why: str) -> None:
        """Mark the person's open questions, as nothing is at work on them any more."""
        for step in list(self._drafts):
            self._set_aside(step)
        self.threads.leave_unanswered(why)

    def apply(self, event: ev.Event) -> None:
        path, seq = event.path, (event.seq,)
        who, self._step, self._seq, self._time = path[-1] if path else "", event.step, event.seq, event.time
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
                self._calls[event.call] = entry = Entry("deed", who, text=deeds.does(event), more=seq)
                if event.name not in SHOWN_OTHERWISE:
                    self._add(path, entry)
            case ev.ToolFinished() if event.call in self._calls:
                self._finish_call(event)
            case ev.Message():
                self._message(event)
            case ev.FileChanged() if not event.is_first_sight:
                self._change(event)
            case ev.Node():
                self._node(event)
            case ev.TeammateAdded():
                self._add(
                    path, Entry("aside", who, text=event.role, note=f"adds {event.name} to the team", tone="good")
                )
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
                self._verdicts(event)
            case ev.Notice():
                self._notice(event)
            case ev.Steer():
                self._steer(event)
            case ev.Understood() if event.steer in self.threads.said:
                self.threads.understand(event)
            case ev.Ask() if event.seat:  # what the person says there is a message
                pass
            case ev.Ask(state="open"):
                self._add(path, Entry("message", who, ev.PERSON, event.text, "asks", "warning"))
            case ev.Ask(state="answered"):
                answer = ": ".join(filter(None, [describe.decision(event), event.answer]))
                self._add(path, Entry("message", ev.PERSON, who, answer))
            case ev.RunStarted(rewound=True):
                self._tell(f"↶ Rewound from {event.parent} as {event.run}", "plain")
            case ev.RunFinished():
                self.leave_unanswered("the run ended first")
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

    def _finish_call(self, event: ev.ToolFinished) -> None:
        entry = self._calls.pop(event.call)
        entry.note, entry.tone = ("✓", "good") if event.ok else ("✗", "warning")
        entry.more += (event.seq,)
        if not event.ok:
            entry.text += f": {one_line(event.result, 160)}"
            if not entry.channel:
                self._add(event.path, entry)

    def _change(self, event: ev.FileChanged) -> None:
        if call := self._calls.get(event.call or ""):
            call.more += (event.seq,)
        elif event.author == ev.CHECKER:
            self._add(event.path, Entry("deed", text=f"{event.file_name} has its citations checked", more=(event.seq,)))
        else:
            did = "changed" if event.hash else "removed"
            self._add(event.path, Entry("deed", event.author, text=f"{did} {event.file_name}", more=(event.seq,)))

    def _node(self, event: ev.Node) -> None:
        if event.state in ("running", "waiting"):
            self.threads.begin_reply(event)
            return
        if self.threads.end_reply(event):
            self._set_aside(event.step)
        if draft := self._drafts.get(event.step):  # a talk may still post it
            draft.kind, draft.note = "aside", "draft"
        if hand_off := self._hand_offs.pop(event.step, None):
            result = Entry("message", hand_off.to, text=event.result, by=hand_off.to_worker, time=event.time)
            hand_off.replies.append(result)
            hand_off.note, hand_off.tone = describe.MARKS[event.state], TONES[event.state]

    def _verdicts(self, event: ev.Citations) -> None:
        if event.question:
            self.threads.attach_verdicts(event)
            return
        latest_first = reversed(self.channels.get(self._top, []))
        answers = (each for each in latest_first if each.kind == "message" and each.who != ev.PERSON)
        if event.file_name is None and (last := next((each for each in answers if not each.question), None)):
            last.report = event
        sound = all(claim.verdict == "supported" or claim.dismissed for claim in event.claims)
        self._tell(describe.citations(event), "good" if sound else "warning")

    def _reply(self, event: ev.Replied) -> None:
        draft = self._conclude(event, "" if event.as_json else event.text, "")
        if event.reasoning or describe.thoughts(event):
            thinks = self._add(event.path, Entry("deed", event.path[-1], text="thinks", more=(event.seq,)))
            if draft:
                self.move_before(thinks, draft)

    def _conclude(self, event: ev.Event, text: str, note: str) -> Entry | None:
        """End a reply with its whole text. With a note, it will not be a message."""
        if entry := self._drafts.get(event.step):
            self.settle(entry)
        if entry and not entry.streaming:
            self._set_aside(event.step)
            entry = None
        if text.strip():
            entry = entry or self._draft(event.path, event.step)
            entry.kind, entry.text, entry.note, entry.streaming = "message", text, note, False
        elif entry:
            self.remove(entry)
        if note or not text.strip():
            self._drafts.pop(event.step, None)
        return entry if text.strip() else None

    def _message(self, event: ev.Message) -> None:
        question, draft = self.threads.sent.get(event.reply_to), self._drafts.get(event.step)
        if self.threads.adopt(event):
            return
        if not event.id and event.path[-1:] == (event.to,) and event.sender not in (ev.PERSON, event.to):
            hand_off = Entry("hand-off", event.sender, event.to, event.text, to_worker=self._workers.get(event.step))
            self._hand_offs[event.step] = self._add(event.path, hand_off, event.channel)
            return
        if draft and (draft.question or (draft.channel, draft.who) == (event.channel, event.sender)):
            entry = self._drafts.pop(event.step)
            entry.kind, entry.text, entry.note = "message", event.text, ""
        else:
            if draft and question and draft.text == event.text:  # a lead's words, which go where it was asked
                self.remove(self._drafts.pop(event.step))
            entry = Entry("message", event.sender, text=event.text)
            self._add(event.path, entry, question.channel if question else event.channel)
        if event.id or event.sender == ev.PERSON or event.path[-1] == event.channel:
            entry.to = describe.addressee(event.to)
        if event.id:
            self.threads.tie(event, entry, self._workers.addressed_by(event))

    def _source(self, event: ev.Source) -> None:
        """Show a source that was found. Sources that come together share a line."""
        named = f"[{event.id}] {event.title}"
        if self._found and self._found is self._last_added and self._found.by is self._worker(event.path):
            self._found.text, self._found.more = f"{self._found.text}, {named}", (*self._found.more, event.seq)
        else:
            who = event.path[-1] if event.path else ""
            self._found = self._add(event.path, Entry("deed", who, text=f"found {named}", more=(event.seq,)))

    def _steer(self, event: ev.Steer) -> None:
        said = self.threads.said.get(event.id)
        if event.state == "queued":
            worker = self._workers.get(event.to_step) if event.to_step else None
            path = worker.path if worker else next((path for path in self._homes if path[-1] == event.to), ())
            entry = Entry("message", ev.PERSON, describe.addressee(event.to), event.text, to_worker=worker)
            said = self.threads.said[event.id] = Said(event.id, self._add(path, entry), event.is_unread)
        if said:
            said.is_withdrawn = event.state == "withdrawn"
            if event.state == "delivered":
                reader = worker.name if (worker := self._worker(event.path)) else event.path[-1]
                said.readers = list(dict.fromkeys([*said.readers, reader]))
            said.entry.note = said.note

    def _draft(self, path: ev.Names, step: str | None) -> Entry:
        self._set_aside(step)
        question = self.threads.answering.get(step)
        entry = Entry("message", path[-1], question.who if question else "", question=question)
        self._drafts[step] = self._add(path, entry)
        if entry.by and not entry.by.is_turn and not question:
            beside = (each for each in self._in_hand.values() if each is not entry.by)
            entry.is_one_of_many = step is not None and any(each.path[:-1] == path[:-1] for each in beside)
        return entry

    def draft_for(self, question: Entry) -> Entry | None:
        """The reply to a message, while that is being written."""
        return next((each for each in self._drafts.values() if each.question is question), None)

    def _set_aside(self, step: str | None, note: str = "draft") -> None:
        if entry := self._drafts.pop(step, None):
            self.settle(entry)
            entry.kind, entry.note, entry.streaming, entry.question = "aside", note, False, None

    def _tell(self, text: str, tone: Tone) -> None:
        self._add((), Entry("notice", text=text, tone=tone))

    def _home(self, path: ev.Names) -> str:
        """The channel where the member speaks now: that of the message which it is replying to, or else its own."""
        question = self.threads.answering.get(self._step)
        return question.channel if question else self._homes.get(path, self._top)

    def _worker(self, path: ev.Names) -> Worker | None:
        """The worker that is speaking or acting. A job that only replies speaks for the one that was asked."""
        question = self.threads.answering.get(self._step)
        worker = question.to_worker if question else self._workers.get(self._step)
        return worker if worker and worker.path == path else None

    def _add(self, path: ev.Names, entry: Entry, channel: str = "") -> Entry:
        if (worker := self._worker(path)) and entry.who in (path[-1], worker.name):
            entry.by = worker
        self._notices = {}
        return self.add(entry, channel or self._home(path))

"""What has been said in each channel, built up from events."""

import zlib
from collections.abc import Mapping
from datetime import UTC, datetime

from teamroom.tui import describe
from teamroom.tui.screen.state import deeds
from teamroom.tui.screen.state.entry import Entry, Tone
from teamroom.tui.screen.state.nodes import NodeView
from teamroom.tui.screen.state.said import Said
from teamroom.tui.screen.state.workers import Worker, Workers
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.commands import Delta
from teamroom.workspace.text.wording import one_line

TONES: dict[str, Tone] = {"info": "plain", "warning": "warning", "error": "error", "done": "good", "failed": "error"}
COLOURS = 10
ENGINE_LOST = "the engine stopped"
SHOWN_OTHERWISE = ("send_message", "add_teammate", "ask_human")
"""The tools whose calls get a line only if they fail, as what they do is an entry of its own."""


class Transcript:
    def __init__(self) -> None:
        self.channels: dict[str, list[Entry]] = {}
        self.typing: dict[str, list[Entry]] = {}
        """The replies that parallel workers are writing in each channel. They stay at its end until they are whole."""
        self.heard: dict[str, int] = {}
        """When each channel last had a new entry, as a rising number."""
        self.colours: dict[str, int] = {}
        self.said: dict[str, Said] = {}
        """What the person has said to the run, by the id of its steer."""
        self.sent: dict[str, Entry] = {}
        """The messages that can be replied to, by id."""
        self.answering: dict[str | None, Entry] = {}
        """The message that each job which only replies is at work on, by that job's step."""
        self._workers = Workers()
        self._in_hand: Mapping[str | None, Worker] = {}
        self._homes: dict[ev.Names, str] = {}
        self._top = ""
        self._count = 0
        self._drafts: dict[str | None, Entry] = {}
        """Replies that may yet become messages, by step. They change in place, so a reader keeps their position."""
        self._calls: dict[str, Entry] = {}
        self._hand_offs: dict[str | None, Entry] = {}
        self._reports: dict[str, ev.Citations] = {}
        """The verdicts on the reply to each of the person's questions. They may come before it."""
        self._step: str | None = None
        """The step of the event or the delta that is being applied."""
        self._seq, self._time = 0, ""
        self._found: Entry | None = None
        self._last_added: Entry | None = None
        self._filling = ""
        self._notices: dict[str, tuple[Entry, int]] = {}
        """The notices since anything else was said, by their text, each with how often it came."""

    def begin(self, nodes: list[NodeView], workers: Workers, in_hand: Mapping[str | None, Worker]) -> None:
        """Make a channel for each team, keeping what earlier runs said in those of the same name."""
        self._top, self._homes = nodes[0].path[0], {}
        self.channels = {node.channel: self.channels.get(node.channel, []) for node in nodes}
        self._workers, self._in_hand, self._filling = workers, in_hand, ""
        self.sent, self.answering, self._hand_offs = {}, {}, {}
        for node in sorted(nodes, key=lambda node: node.is_team):
            self.welcome(node)

    def welcome(self, node: NodeView) -> None:
        """Give a member its channel, and a colour by its name: the same in every run, unless a teammate has that."""
        self._homes[node.path] = node.channel
        if (name := node.path[-1]) not in self.colours:
            wanted, taken = zlib.crc32(name.encode()), set(self.colours.values())
            near = ((wanted + further) % COLOURS for further in range(COLOURS))
            self.colours[name] = next((colour for colour in near if colour not in taken), wanted % COLOURS)

    def of(self, worker: Worker) -> list[Entry]:
        """All that a worker has said and done, and what was said to it, in every channel."""
        found = (each for entries in self.channels.values() for each in entries if worker in (each.by, each.to_worker))
        return sorted(found, key=lambda each: each.seq)

    def stream(self, delta: Delta) -> None:
        entry = self._drafts.get(delta.step)
        if entry is None or not entry.streaming:
            self._step, self._time = delta.step, datetime.now(UTC).isoformat()
            entry = self._draft(delta.path, delta.step)
            if entry.is_one_of_many:
                self._remove(entry)
                self.channels[entry.channel].append(entry)
                self.typing.setdefault(entry.channel, []).append(entry)
        entry.text, entry.streaming = entry.text + delta.text, True

    def drop_drafts(self) -> None:
        """Fold every reply that has not become a message into an aside."""
        for step in list(self._drafts):
            self._set_aside(step)

    def leave_unanswered(self, why: str) -> None:
        """Mark the person's open questions, as nothing is at work on them any more."""
        self.drop_drafts()
        for entry in self.sent.values():
            if entry.who == ev.PERSON and not entry.replies and entry.tone != "warning":
                entry.note, entry.tone = f"not answered: {why}", "warning"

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
            case ev.Understood() if event.steer in self.said:
                self._understand(event)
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
            if question := self.sent.get(event.answers):
                self.answering[event.step] = question
                if question.who == ev.PERSON:
                    question.note, question.tone = "a question", "plain"
            return
        if (question := self.answering.pop(event.step, None)) and not question.replies:
            self._set_aside(event.step)
            question.note, question.tone = f"not answered: {one_line(event.result, 160)}".rstrip(": "), "warning"
        if draft := self._drafts.get(event.step):  # a talk may still post it
            draft.kind, draft.note = "aside", "draft"
        if hand_off := self._hand_offs.pop(event.step, None):
            result = Entry("message", hand_off.to, text=event.result, by=hand_off.to_worker, time=event.time)
            hand_off.replies.append(result)
            hand_off.note, hand_off.tone = describe.MARKS[event.state], TONES[event.state]

    def _verdicts(self, event: ev.Citations) -> None:
        if event.question:
            self._reports[event.question] = event
            if (question := self.sent.get(event.question)) and question.replies:
                question.replies[-1].report = event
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
                self._remove(thinks)
                entries, thinks.seq = self.channels[draft.channel], draft.seq
                entries.insert(_index(entries, draft), thinks)

    def _conclude(self, event: ev.Event, text: str, note: str) -> Entry | None:
        """End a reply with its whole text. With a note, it will not be a message."""
        if entry := self._drafts.get(event.step):
            self._settle(entry)
        if entry and not entry.streaming:
            self._set_aside(event.step)
            entry = None
        if text.strip():
            entry = entry or self._draft(event.path, event.step)
            entry.kind, entry.text, entry.note, entry.streaming = "message", text, note, False
        elif entry:
            self._remove(entry)
        if note or not text.strip():
            self._drafts.pop(event.step, None)
        return entry if text.strip() else None

    def _message(self, event: ev.Message) -> None:
        question, draft = self.sent.get(event.reply_to), self._drafts.get(event.step)
        if said := next((each for each in self.said.values() if event.id and each.became == event.id), None):
            self.sent[event.id], said.entry.to = said.entry, event.to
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
                self._remove(self._drafts.pop(event.step))
            entry = Entry("message", event.sender, text=event.text)
            self._add(event.path, entry, question.channel if question else event.channel)
        if event.id or event.sender == ev.PERSON or event.path[-1] == event.channel:
            entry.to = describe.addressee(event.to)
        if event.id:
            self._thread(event, entry, question)

    def _thread(self, event: ev.Message, entry: Entry, question: Entry | None) -> None:
        """Tie a message that was sent to someone to the one that it answers, and let it be answered in turn."""
        self.sent[event.id], entry.is_one_of_many = entry, False
        entry.to_worker = self._workers.addressed_by(event)
        if question:
            entry.question, entry.to_worker = question, question.by
            entry.report = self._reports.get(event.reply_to)
            question.replies.append(entry)
            if question.who != ev.PERSON:
                question.note, question.tone = "✓ answered", "good"
        if event.sender == ev.PERSON:
            entry.note = "a question"
        elif event.wait:
            entry.note, entry.tone = "waits for a reply", "warning"

    def _source(self, event: ev.Source) -> None:
        """Show a source that was found. Sources that come together share a line."""
        named = f"[{event.id}] {event.title}"
        if self._found and self._found is self._last_added and self._found.by is self._worker(event.path):
            self._found.text, self._found.more = f"{self._found.text}, {named}", (*self._found.more, event.seq)
        else:
            who = event.path[-1] if event.path else ""
            self._found = self._add(event.path, Entry("deed", who, text=f"found {named}", more=(event.seq,)))

    def _steer(self, event: ev.Steer) -> None:
        said = self.said.get(event.id)
        if event.state == "queued":
            worker = self._workers.get(event.to_step) if event.to_step else None
            path = worker.path if worker else next((path for path in self._homes if path[-1] == event.to), ())
            entry = Entry("message", ev.PERSON, describe.addressee(event.to), event.text, to_worker=worker)
            said = self.said[event.id] = Said(event.id, self._add(path, entry), event.is_unread)
        if said:
            said.is_withdrawn = event.state == "withdrawn"
            if event.state == "delivered":
                reader = worker.name if (worker := self._worker(event.path)) else event.path[-1]
                said.readers = list(dict.fromkeys([*said.readers, reader]))
            said.entry.note = said.note

    def _understand(self, event: ev.Understood) -> None:
        said = self.said[event.steer]
        said.intent, said.became = event.intent, event.became
        said.is_withdrawn &= event.intent != "steer"
        said.entry.note = said.note
        # What it became may have been journaled first. The two are one message to the person.
        if event.intent == "steer" and (again := self.said.get(event.became)) and again is not said:
            self._remove(again.entry)
            self.said[event.became], said.readers = said, []
        elif (twin := self.sent.get(event.became)) and twin is not said.entry:
            self._remove(twin)
            self.sent[event.became], said.entry.to, said.entry.replies = said.entry, twin.to, []
            self.answering = {step: said.entry if each is twin else each for step, each in self.answering.items()}

    def _draft(self, path: ev.Names, step: str | None) -> Entry:
        self._set_aside(step)
        question = self.answering.get(step)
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
            self._settle(entry)
            entry.kind, entry.note, entry.streaming, entry.question = "aside", note, False, None

    def _tell(self, text: str, tone: Tone) -> None:
        self._add((), Entry("notice", text=text, tone=tone))

    def _home(self, path: ev.Names) -> str:
        """The channel where the member speaks now: that of the message which it is replying to, or else its own."""
        question = self.answering.get(self._step)
        return question.channel if question else self._homes.get(path, self._top)

    def _worker(self, path: ev.Names) -> Worker | None:
        """The worker that is speaking or acting. A job that only replies speaks for the one that was asked."""
        question = self.answering.get(self._step)
        worker = question.to_worker if question else self._workers.get(self._step)
        return worker if worker and worker.path == path else None

    def _add(self, path: ev.Names, entry: Entry, channel: str = "") -> Entry:
        entry.channel, entry.seq, entry.time = channel or self._home(path), self._seq, self._time
        if (worker := self._worker(path)) and entry.who in (path[-1], worker.name):
            entry.by = worker
        self._place(entry)
        self._count, self._notices, self._last_added = self._count + 1, {}, entry
        self.heard[entry.channel] = self._count
        return entry

    def _place(self, entry: Entry) -> None:
        """Put an entry at the end of its channel, but before what is still being typed there."""
        entries, typing = self.channels.setdefault(entry.channel, []), self.typing.get(entry.channel, ())
        entries.insert(len(entries) - len(typing), entry)
        for each in typing:
            each.seq = entry.seq

    def _settle(self, entry: Entry) -> None:
        """Give a reply that is no longer being typed its place among what has been said."""
        if entry in (typing := self.typing.get(entry.channel, [])):
            typing.remove(entry)
            self._remove(entry)
            entry.seq, entry.time = self._seq, self._time
            self._place(entry)

    def _remove(self, entry: Entry) -> None:
        del self.channels[entry.channel][_index(self.channels[entry.channel], entry)]


def _index(entries: list[Entry], entry: Entry) -> int:
    """The index of an entry, sought from the end, where it is likely to be."""
    return next(at for at in reversed(range(len(entries))) if entries[at] is entry)

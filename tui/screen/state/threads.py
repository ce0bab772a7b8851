"""Messages with their replies, and what became of each thing that the person said."""

from teamroom.tui.screen.state.entry import Entry
from teamroom.tui.screen.state.log import Log
from teamroom.tui.screen.state.said import Said
from teamroom.tui.screen.state.workers import Worker
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import one_line


class Threads:
    def __init__(self, log: Log) -> None:
        self._log = log
        self.said: dict[str, Said] = {}
        """What the person has said to the run, by the id of its steer."""
        self.sent: dict[str, Entry] = {}
        """The messages that can be replied to, by id."""
        self.answering: dict[str | None, Entry] = {}
        """The message that each job which only replies is at work on, by that job's step."""
        self._reports: dict[str, ev.Citations] = {}
        """The verdicts on the reply to each of the person's questions. They may come before it."""

    def tie(self, event: ev.Message, entry: Entry, to_worker: Worker | None) -> None:
        """Tie a message that was sent to someone to the one that it answers, and let it be answered in turn."""
        self.sent[event.id], entry.is_one_of_many = entry, False
        entry.to_worker = to_worker
        if question := self.sent.get(event.reply_to):
            entry.question, entry.to_worker = question, question.by
            entry.report = self._reports.get(event.reply_to)
            question.replies.append(entry)
            if question.who != ev.PERSON:
                question.note, question.tone = "✓ answered", "good"
        if event.sender == ev.PERSON:
            entry.note = "a question"
        elif event.wait:
            entry.note, entry.tone = "waits for a reply", "warning"

    def adopt(self, event: ev.Message) -> bool:
        """If a message is what a steer became, let the steer's entry stand for it, and return True."""
        said = next((each for each in self.said.values() if event.id and each.became == event.id), None)
        if said:
            self.sent[event.id], said.entry.to = said.entry, event.to
        return said is not None

    def begin_reply(self, event: ev.Node) -> None:
        if question := self.sent.get(event.answers):
            self.answering[event.step] = question
            if question.who == ev.PERSON:
                question.note, question.tone = "a question", "plain"

    def end_reply(self, event: ev.Node) -> bool:
        """Note that a job has ended. True if it was to reply to a message, and has not."""
        question = self.answering.pop(event.step, None)
        if question is None or question.replies:
            return False
        question.note, question.tone = f"not answered: {one_line(event.result, 160)}".rstrip(": "), "warning"
        return True

    def leave_unanswered(self, why: str) -> None:
        for entry in self.sent.values():
            if entry.who == ev.PERSON and not entry.replies and entry.tone != "warning":
                entry.note, entry.tone = f"not answered: {why}", "warning"

    def attach_verdicts(self, event: ev.Citations) -> None:
        self._reports[event.question] = event
        if (question := self.sent.get(event.question)) and question.replies:
            question.replies[-1].report = event

    def understand(self, event: ev.Understood) -> None:
        said = self.said[event.steer]
        said.intent, said.became = event.intent, event.became
        said.is_withdrawn &= event.intent != "steer"
        said.entry.note = said.note
        # What it became may have been journaled first. The two are one message to the person.
        if event.intent == "steer" and (again := self.said.get(event.became)) and again is not said:
            self._log.remove(again.entry)
            self.said[event.became], said.readers = said, []
        elif (twin := self.sent.get(event.became)) and twin is not said.entry:
            self._log.remove(twin)
            self.sent[event.became], said.entry.to, said.entry.replies = said.entry, twin.to, []
            self.answering = {step: said.entry if each is twin else each for step, each in self.answering.items()}

"""The messages of a run: who has yet to hear each, and which are still owed a reply."""

from collections import defaultdict

from teamroom.workspace.journal import events as ev


class Mail:
    def __init__(self) -> None:
        self.sent: dict[str, ev.Message] = {}
        """Every message, by id."""
        self.by_call: dict[str, ev.Message] = {}
        self.replies: dict[str, ev.Message] = {}
        """The first reply to a message, by that message's id."""
        self.open: dict[str, ev.Message] = {}
        """The messages that nobody has heard, or whose senders wait for a reply, by id."""
        self.unread: defaultdict[str | None, dict[str, ev.Message]] = defaultdict(dict)
        """The messages that each step's job has yet to hear."""
        self.interrupted: set[str] = set()
        """The ids of the messages whose senders stopped waiting, to hear a steer."""

    @property
    def questions(self) -> list[ev.Message]:
        """The person's questions that have no reply yet."""
        return [each for each in self.open.values() if each.sender == ev.PERSON]

    def add(self, message: ev.Message) -> None:
        self.sent[message.id] = message
        if message.call:
            self.by_call[message.call] = message
        if message.wait or not message.reply_to:
            self.open[message.id] = message
        if asked := self.sent.get(message.reply_to):
            self.replies.setdefault(asked.id, message)
            self._close(asked)
        is_a_calls_result = asked and asked.wait and asked.id not in self.interrupted
        if not is_a_calls_result:
            for step in message.readers:
                self.unread[step][message.id] = message

    def deliver(self, id: str, step: str | None) -> ev.Message:
        message = self.unread[step].pop(id)
        if not message.wait:
            self.open.pop(id, None)
        return message

    def owed_by(self, step: str | None) -> list[ev.Message]:
        """The messages that this step's job has heard, and whose senders wait for its reply, oldest first."""
        return [each for each in self.open.values() if step in each.readers and each.id not in self.unread[step]]

    def is_busy_elsewhere(self) -> bool:
        """Whether an agent's message is open, other than one to the goal's job."""
        return any(each.sender != ev.PERSON and None not in each.readers for each in self.open.values())

    def end_waits_of(self, step: str | None) -> None:
        """Forget what a step was waiting for, now that it begins afresh. A reply would reach nobody."""
        for each in list(self.open.values()):
            if each.wait and each.step == step and each.sender != ev.PERSON:
                self._close(each)

    def _close(self, message: ev.Message) -> None:
        self.open.pop(message.id, None)
        for step in message.readers:
            self.unread[step].pop(message.id, None)

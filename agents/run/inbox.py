"""A job's inbox: the person's steers, and messages from other agents.

Only a steer carries authority. It can amend the contract, reopen finished work and give a job its tries afresh. An
agent's message is only shown to the model, as data.
"""

from collections.abc import Callable
from dataclasses import dataclass

from teamroom.agents.run import attachments
from teamroom.agents.run.run import Run
from teamroom.workspace.citations.sentences import ids_in
from teamroom.workspace.journal import events as ev


@dataclass(frozen=True)
class Inbox:
    run: Run
    path: ev.Names
    step: str | None
    emit: Callable[[ev.Event], object]
    budget: int
    """Tokens for the files that a steer attaches, or the passages that a message cites."""

    def steers(self) -> list[ev.Steer]:
        """The steers addressed to the job's member, to a team above it or to everyone, that bear on its step."""
        state = self.run.state
        if (log := state.logs.get(self.step)) and log.answers:
            return []
        addressed = (steer for steer in state.steers.values() if steer.to in (ev.EVERYONE, *self.path))
        return [steer for steer in addressed if state.bears_on(steer, self.step)]

    def unread_steers(self) -> list[ev.Steer]:
        return [steer for steer in self.steers() if steer.id not in self.run.state.logs[self.step].chat.delivered]

    def messages(self) -> list[ev.Message]:
        """The messages that the job has yet to hear."""
        return list(self.run.state.mail.unread[self.step].values())

    def unread(self) -> list[ev.Steer | ev.Message]:
        """What the job must hear before its answer is taken. A colleague's question can be answered afterwards."""
        return [*self.unread_steers(), *(each for each in self.messages() if not each.wait)]

    def deliver_all(self) -> None:
        waiting: list[ev.Steer | ev.Message] = [*self.unread_steers(), *self.messages()]
        for each in sorted(waiting, key=lambda each: each.seq):
            self.deliver(each)

    def deliver(self, item: ev.Steer | ev.Message) -> None:
        """Add a steer to the job's conversation after any files that it attaches, or a message and its passages."""
        log = self.run.state.logs[self.step]
        with self.run.services.journal.transaction():
            if isinstance(item, ev.Message):
                self.emit(ev.Delivered(message=item.id))
                unseen = [id for id in ids_in(item.text) if id not in log.calls.given]
                for passage in attachments.passages(self.run, unseen, self.budget):
                    self.emit(ev.Briefed(text=passage))
            else:
                is_in_transcript = log.is_turn and item.to != self.path[-1]
                for file in [] if is_in_transcript else attachments.of(self.run, item.text, self.budget):
                    self.emit(ev.Briefed(text=file))
                self.emit(ev.Steer(id=item.id, text=item.text, to=item.to, to_step=item.to_step, state="delivered"))

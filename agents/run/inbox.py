"""A job's inbox: the person's steers, and messages from other agents.

Only a steer carries authority. It can amend the contract, reopen finished work and give a job its tries afresh. An
agent's message is only shown to the model, as data.
"""

from dataclasses import dataclass

from teamroom.agents.run import attachments
from teamroom.agents.run.run import Run
from teamroom.workspace.journal import events as ev


@dataclass(frozen=True)
class Inbox:
    run: Run
    path: ev.Names
    step: str | None
    budget: int
    """Tokens for the files that a steer attaches."""

    def steers(self) -> list[ev.Steer]:
        """The steers addressed to the job's member, to a team above it or to everyone."""
        return [steer for steer in self.run.state.steers.values() if steer.to in (ev.EVERYONE, *self.path)]

    def unread_steers(self) -> list[ev.Steer]:
        return [steer for steer in self.steers() if steer.id not in self.run.state.logs[self.step].chat.delivered]

    def unread(self) -> list[ev.Steer | ev.Message]:
        """All that has yet to be delivered to the job, oldest first."""
        messages = [each for each in self.run.state.undelivered.values() if each.to == self.path[-1]]
        waiting: list[ev.Steer | ev.Message] = [*self.unread_steers(), *messages]
        return sorted(waiting, key=lambda each: each.seq)

    def deliver_all(self) -> None:
        for each in self.unread():
            self.deliver(each)

    def deliver(self, item: ev.Steer | ev.Message) -> None:
        """Add a message to the job's conversation, or a steer and any files that it attaches."""
        if isinstance(item, ev.Message):
            self.run.emit(ev.Delivered(path=self.path, step=self.step, message=item.id))
            return
        is_in_transcript = self.run.state.logs[self.step].is_turn and item.to != self.path[-1]
        attached = [] if is_in_transcript else attachments.of(self.run, item.text, self.budget)
        with self.run.services.journal.transaction():
            for text in attached:
                self.run.emit(ev.Briefed(path=self.path, step=self.step, text=text))
            delivered = ev.Steer(id=item.id, text=item.text, to=item.to, state="delivered")
            delivered.path, delivered.step = self.path, self.step
            self.run.emit(delivered)

"""The steps of all of a run's plans, as one tree."""

from collections.abc import Iterator

from teamroom.agents.run.state.log import JobResult, Log, step_above
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.step_names import StepNames


class Steps:
    def __init__(self, logs: dict[str | None, Log]) -> None:
        self._logs = logs
        self.names = StepNames()

    def get(self, id: str) -> ev.Step | None:
        """The step as its plan now has it, or None if that has dropped it."""
        above = self._logs.get(step_above(id))
        return above.plan.by_id.get(id) if above else None

    def log_of(self, step: ev.Step) -> Log | None:
        """The step's log, unless it has not begun since it was last planned or reopened."""
        log = self._logs.get(step.id)
        return log if log and log.round == step.round else None

    def result_of(self, step: ev.Step) -> JobResult | None:
        return log.result if (log := self.log_of(step)) else None

    def under(self, id: str | None) -> Iterator[ev.Step]:
        """The steps of this one's plan, or with None of the goal's, each followed by those under it."""
        for step in self._logs[id].plan.steps if id in self._logs else ():
            yield step
            if self.log_of(step):
                yield from self.under(step.id)

    def is_handed_on(self, step: ev.Step) -> bool:
        """Whether the step has a plan of its own."""
        return bool((log := self.log_of(step)) and log.plan.steps)

    def is_at_work(self, id: str | None) -> bool:
        """Whether the step, or with None the goal, has been started and has not ended."""
        if id is None:
            return None in self._logs and not self._logs[None].result
        step = self.get(id)
        return bool(step and step.state == "running" and not self.result_of(step) and self.is_at_work(step_above(id)))


def is_within(step: str | None, outer: str | None) -> bool:
    """Whether a step is `outer`, or is anywhere under it."""
    return outer is None or f"{step}.".startswith(f"{outer}.")

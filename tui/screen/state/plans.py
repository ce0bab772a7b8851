"""The run's plans and talks, and the points in them that it can be rewound to."""

from typing import NamedTuple

from teamroom.tui.screen.state.labels import Labels
from teamroom.workspace.journal import events as ev


class RewindPoint(NamedTuple):
    seq: int
    """The event to branch after, so that what `label` names is done again."""
    path: ev.Names
    label: str


class Plans:
    def __init__(self) -> None:
        self.by_step: dict[str | None, list[ev.Step]] = {}
        """The plans that a model made, by the step that they serve."""
        self.turns: dict[str | None, dict[str, ev.Step]] = {}
        """The turns of each talk, by the step that it serves."""
        self.steps: dict[str, ev.Step] = {}
        self.rewind_points: list[RewindPoint] = []
        self._numbers: dict[str | None, str] = {}

    @property
    def top(self) -> list[ev.Step]:
        """The steps of the plan for the goal itself."""
        return self.by_step.get(None, [])

    @property
    def done(self) -> int:
        return sum(step.state == "done" for step in self.top)

    def __bool__(self) -> bool:
        return bool(self.by_step or self.turns)

    def is_talk(self, event: ev.Plan) -> bool:
        return event.made_by == "talk" or event.step in self.turns

    def apply(self, event: ev.Plan, labels: Labels) -> set[str]:
        """Take in a plan, and return the ids of the steps that it has ended."""

        def note(step: ev.Step, label: str) -> None:
            self.rewind_points.append(RewindPoint(event.seq, (*event.path, step.owner), label))

        is_talk = self.is_talk(event)
        above = f"{self._numbers[event.step]}." if event.step in self._numbers else ""
        for number, step in enumerate(event.steps, 1):
            self.steps[step.id] = step
            self._numbers[step.id] = step.id if is_talk else f"{above}{number}"
        before = {(step.id, step.round) for step in self.by_step.get(event.step, []) if step.state == "running"}
        if is_talk:
            before = {(step.id, step.round) for step in event.steps if step.state == "cancelled"}
            self.turns.setdefault(event.step, {}).update({step.id: step for step in event.steps})
            for step in event.steps if event.made_by else ():
                note(step, f"Turn {step.id}, {step.owner}")
        elif event.made_by in ("model", "outline") or event.step in self.by_step:
            self.by_step[event.step] = event.steps
            for step in event.steps:
                if step.state == "running" and (step.id, step.round) not in before:
                    note(step, f"Step {self._numbers[step.id]}, {step.owner}: {labels.of(step.task, 70)}")
        return {id for id, _ in before} - {step.id for step in event.steps if step.state == "running"}

"""The state of a job that hands out steps, built from its `plan` events."""

from dataclasses import dataclass, field

from teamroom.workspace.journal import events as ev


@dataclass
class PlanState:
    steps: list[ev.Step] = field(default_factory=list)
    by_id: dict[str, ev.Step] = field(default_factory=dict)
    approved: bool = True
    latest: ev.Plan | None = None
    """The latest new plan of this round, as against a change in its steps' states."""
    count: int = 0
    """How many new plans have been made since the last steer."""
    added_at: dict[str, int] = field(default_factory=dict)
    """The seq at which each step was first planned."""
    by_model: bool = False
    steers: set[str] = field(default_factory=set)
    """The steers that had been delivered when a model last planned."""
    useful: int = 0
    """The run's `Progress.useful` when a model last planned."""
    outlined: int = 0
    """The seq of a long document's latest outline."""
    title: str = ""
    """A long document's title."""
    editing: ev.Editing = field(default_factory=ev.Editing)
    edited: int = 0
    """The seq at which `editing` was last set."""

    def apply(self, event: ev.Plan) -> None:
        self.steps, self.approved = event.steps, event.approved
        self.by_id = {step.id: step for step in event.steps}
        for step in event.steps:
            self.added_at.setdefault(step.id, event.seq)
        if event.made_by:
            self.latest, self.count = event, self.count + 1
        if event.made_by == "outline":
            self.outlined = event.seq
        self.title = event.title or self.title
        if event.editing or event.made_by == "outline":
            self.editing, self.edited = event.editing or ev.Editing(), event.seq

"""The names by which the person and the agents tell one member's steps apart, such as "searcher-2"."""

from collections import Counter

from teamroom.workspace.journal.events import Plan


class StepNames:
    """Numbers each owner's steps in the order that they were first planned. A name never passes to another step."""

    def __init__(self) -> None:
        self.owners: dict[str, str] = {}
        """The present owner of each step, by its id."""
        self._numbers: dict[tuple[str, str], int] = {}
        self._counts = Counter[str]()

    def apply(self, plan: Plan) -> None:
        for step in plan.steps:
            self.owners[step.id] = owner = plan.path[-1] if step.spread else step.owner
            if (step.id, owner) not in self._numbers:
                self._counts[owner] += 1
                self._numbers[step.id, owner] = self._counts[owner]

    def of(self, step: str) -> str:
        """The step's name, which is just its owner's while they have had no other."""
        owner = self.owners[step]
        return self._numbered(step) if self._counts[owner] > 1 else owner

    def of_member(self, member: str, step: str | None) -> str:
        """The step's name if it is this member's, and otherwise the member's."""
        return self.of(step) if step and self.owners.get(step) == member else member

    def find(self, typed: str) -> str | None:
        """The id of the step with this numbered name or this id, ignoring case."""
        return next(
            (id for id in self.owners if typed.casefold() in (id.casefold(), self._numbered(id).casefold())), None
        )

    def _numbered(self, step: str) -> str:
        owner = self.owners[step]
        return f"{owner}-{self._numbers[step, owner]}"

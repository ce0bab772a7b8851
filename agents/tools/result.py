"""What a tool call gives: text for the model, and an outcome for code."""

from typing import NamedTuple

from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Outcome


class ToolResult(NamedTuple):
    """A tool may return its text alone, if the outcome is OK."""

    text: str
    outcome: Outcome = Outcome.OK


class ToolError(Problem):
    """A failed call whose outcome tells more than ERROR, which is that of any other Problem."""

    def __init__(self, text: str, outcome: Outcome) -> None:
        super().__init__(text)
        self.outcome = outcome

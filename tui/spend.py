"""Tokens and dollars, added up."""

from dataclasses import dataclass

from teamroom.workspace.journal.events import Usage


@dataclass
class Spend:
    tokens: int = 0
    cached: int = 0
    dollars: float = 0
    unpriced: bool = False
    """Whether any model's price is unknown."""
    outside_dollars: float = 0
    """The part of `dollars` that outside agents report, which no cap holds."""
    unreported: bool = False
    """Whether an outside agent has reported no cost."""

    def add(self, usage: Usage) -> None:
        self.tokens += usage.input_tokens + usage.output_tokens
        self.cached += usage.cached_tokens
        self.dollars += usage.cost or 0
        if usage.is_outside:
            self.outside_dollars += usage.cost or 0
            self.unreported |= usage.cost is None
        else:
            self.unpriced |= usage.cost is None

    @property
    def is_partial(self) -> bool:
        return self.unpriced or self.unreported

    @property
    def known(self) -> str:
        """What is known of the cost, with a "+" if there is more to it. Empty if that is nothing."""
        return f"${self.dollars:.{2 if self.dollars >= 0.1 else 4}f}{'+' * self.is_partial}" if self.dollars > 0 else ""

    @property
    def price(self) -> str:
        """The same, where an unknown price must not look free."""
        return self.known or ("cost unknown" if self.is_partial else "")

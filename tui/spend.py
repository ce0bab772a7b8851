"""Tokens and dollars, added up."""

from dataclasses import dataclass

from teamroom.workspace.journal.events import Usage


@dataclass
class Spend:
    tokens: int = 0
    cached: int = 0
    dollars: float = 0
    unpriced: bool = False

    def add(self, usage: Usage) -> None:
        self.tokens += usage.input_tokens + usage.output_tokens
        self.cached += usage.cached_tokens
        self.dollars += usage.cost or 0
        self.unpriced |= usage.cost is None

    @property
    def price(self) -> str:
        """The cost as text: empty if it is free, and with a "?" if a price is unknown, which must not look free."""
        known = f"${self.dollars:.{2 if self.dollars >= 0.1 else 4}f}" if self.dollars > 0 else ""
        return f"{known}+?" if known and self.unpriced else "$?" if self.unpriced else known

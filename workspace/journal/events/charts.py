"""Charts and their data."""

from typing import Literal

from msgspec import Struct

from teamroom.workspace.journal.events.base import Event, Names

ChartKind = Literal["bar", "line"]


class Bar(Struct, frozen=True):
    label: str
    value: int | float


class Chart(Event, kw_only=True, tag="chart"):
    title: str
    file_name: str | None = None
    data: list[Bar]
    unit: Literal["words", "characters"] | None = None
    hash: str = ""
    """The hash of the file that was counted, or of the person's table that was read."""
    top: int | None = None
    kind: ChartKind = "bar"
    axes: tuple[str, str] = ("", "")
    """What the labels are, and what the values are."""
    notes: Names = ()
    """What was left out of its table, assumed or doubted."""
    doubts: Names = ()
    """Those of the notes that name values for which a refresh found no source."""
    rests_on: Names | None = None
    """The ids of the sources that have its values, if a refresh gave it those."""

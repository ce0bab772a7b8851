"""The ways in which a step can be done in many parts. Each has a graph of the same name in `graphs/fanouts`."""

from typing import NamedTuple


class FanOut(NamedTuple):
    deliverable: str
    """The only deliverable that it applies to."""
    about: str
    """What the planner is told it is for."""


FAN_OUTS = {
    "sections": FanOut(
        "file", "for a longer document, which is then outlined, researched and written section by section, and edited"
    ),
}

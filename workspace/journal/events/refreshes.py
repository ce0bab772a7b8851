"""Bringing files and charts up to date with their sources."""

from msgspec import Struct

from teamroom.workspace.journal.events.base import Event, Names
from teamroom.workspace.journal.events.charts import Bar


class RefreshOrder(Struct, kw_only=True, frozen=True):
    """Files and charts that are to be brought up to date with the same sources."""

    files: Names = ()
    charts: tuple[int, ...] = ()
    """The seq at which each was first drawn. No two have the same title."""
    sources: Names = ()
    made_by: Names = ()
    """The runs from which those sources are known."""
    are_sources_given: bool = False
    """Whether the person has now given the sources, in place of those."""
    needs_model: bool = True
    after: Names = ()
    """The earlier runs of the same command, whose spending counts against this one's limits."""
    why: str = ""
    """What has become of the sources, in a sentence."""


class Rewording(Struct, frozen=True):
    """What a refresh does to one sentence, row or line."""

    old: str
    occurrence: int
    """How many with the same words come before it."""
    new: str | None = None
    """None leaves it as it is, and "" cuts it."""
    after: Names = ()
    """Sentences, rows or items that are to follow it."""
    paragraphs: Names = ()
    """Paragraphs that are to follow it."""
    why: str = ""


class Revised(Event, kw_only=True, tag="revised"):
    """A model's revision of a document or a part of it, stored before it is made."""

    name: str
    key: str
    """A hash of the request."""
    round: int
    rewordings: list[Rewording] = []
    charts: dict[str, list[Bar]] = {}
    """The new data of charts, by title."""
    searches: Names = ()
    """What the model wants looked up before it revises."""
    remarks: Names = ()
    """What the model would change in the person's own sentences."""
    shown: Names = ()
    """The ids of the passages that the model was given."""
    news: Names = ()
    """The editions of the new sources that it has weighed."""
    is_last: bool = False
    """Whether it joins the revisions of all the parts. Only such a one is made."""
    is_mending: bool = False


class Refreshed(Event, kw_only=True, tag="refreshed"):
    """A document has been brought up to date with these sources, as they were found by the seq `seen`."""

    file_name: str
    sources: Names
    seen: int
    left: Names = ()
    """A key for each sentence that was left in doubt, and its sources as they were."""
    unread: Names = ()
    """The origins of the new sources that could not be read."""
    note: str = ""

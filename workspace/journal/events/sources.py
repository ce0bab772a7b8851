"""The passages that can be cited, and the documents that they come from."""

from typing import Literal

from msgspec import Struct

from teamroom.workspace.journal.events.base import Event, Names


class Joined(Struct, frozen=True):
    """A further file that a query read."""

    origin: str
    edition: str


class Query(Struct, frozen=True):
    """The SQL that gave a result. A model wrote it, so its figures are no evidence unless the table has them."""

    sql: str
    held: tuple[str, ...] = ()
    """Its figures that are also in the table, such as the year that it selects."""
    bounds: tuple[str, ...] = ()
    """Its figures that limit the rows, as in "over 500"."""
    typed: tuple[str, ...] = ()
    """The result's figures that come from the SQL, and not from the table."""


class Reference(Struct, frozen=True):
    """What a document is called in a list of references. Whatever is not known is empty."""

    title: str = ""
    author: str = ""
    """The names, with semicolons between them."""
    date: str = ""
    surnames: Names = ()
    """What a citation calls each author. It is empty if nobody has told surnames from other words."""


class Seen(Struct, frozen=True, array_like=True):
    """A source's file, as a run found it."""

    origin: str
    edition: str
    """The hash of its content. It is empty if the file was not read."""
    stamp: str
    """Its size and times, which tell with no reading that it is unchanged."""
    device: int
    """The volume that its folder is on."""


class Source(Event, kw_only=True, tag="source"):
    id: str
    title: str
    location: str
    text: str
    origin: str = ""
    """The real path of its file, or its URL."""
    author: str = ""
    date: str = ""
    is_computed: bool = False
    """Whether it is the result of a query."""
    description: str = ""
    """What was computed and from what, in words, for a reader to whom the query would mean nothing."""
    before: str = ""
    after: str = ""
    """The end of the passage before it and the start of the next, for the checker."""
    edition: str = ""
    """The hash of its file's content, or of its page's text, when it was read."""
    withdrawn: Literal["changed", "gone"] | None = None
    """What has since become of that edition. The source is stored again when it is withdrawn."""
    notes: Names = ()
    """What was left out of a query's result, assumed or doubted."""
    query: Query | None = None
    joined: tuple[Joined, ...] = ()
    outdated: Names = ()
    """The origins for which a join was withdrawn."""
    formerly: Names = ()
    """How references have named it before, if it has outlasted a move of its file, or a change elsewhere in that."""
    first_page: str = ""
    """What its document's first page shows, for a model to read a reference from. A run stores it once."""
    references: tuple[Reference, ...] = ()
    """Each reference that its document has been given since. They are filled in from `Referenced` events."""

    @property
    def reference(self) -> Reference:
        return self.references[-1] if self.references else Reference(self.title, self.author, self.date)

    @property
    def origins(self) -> list[str]:
        """What identifies each file or page that it rests on: a real path or URL, or else its title."""
        return [self.origin or self.title, *(each.origin for each in self.joined)]

    @property
    def key(self) -> tuple[str, str, str]:
        """What gives a passage the same id each time that it is found."""
        return self.location, self.text, " ".join([self.edition, *(each.edition for each in self.joined)])


class Surveyed(Event, kw_only=True, tag="surveyed"):
    """The sources' files that are not as they were last found. It belongs to no run."""

    files: list[Seen] = []
    gone: Names = ()


class Referenced(Event, kw_only=True, tag="referenced"):
    """A document's reference, as a model read it or as the person corrected it. It holds in every run."""

    origin: str
    edition: str
    reference: Reference | None
    """None takes back the person's correction."""
    corrects: Reference | None = None
    """For a correction, what the reference would be without it."""
    page: str = ""
    """For a reading, a hash of the first page. It holds for a later edition that has the same."""


class Exposed(Event, kw_only=True, tag="exposed"):
    """The run's models may now have seen the content of the person's files."""

    through: str
    """The file, tool or memory by which they first did."""


class Rejected(Event, kw_only=True, tag="rejected"):
    """The person has rejected a file or a page as a source in this workspace, or with `undone` allowed it again."""

    origin: str
    undone: bool = False

"""Claims, and the verdicts on them."""

from typing import Literal

from msgspec import Struct

from teamroom.workspace.journal.events.base import Event

ClaimVerdict = Literal["supported", "unsupported", "unknown_source", "uncited", "unchecked"]
JudgeVerdict = Literal["supported", "unsupported", "unchecked", "no_claim"]
JudgeFailure = Literal["unasked", "unreadable", "misquoted"]


class Claim(Struct, frozen=True):
    """A sentence, the source that it cites, and the verdict of checking one against the other."""

    text: str
    source: str | None
    verdict: ClaimVerdict
    reason: str = ""
    quote: str = ""
    """The source's words that the verdict rests on."""
    dismissed: bool = False
    location: str = ""
    """Where the source's passage is."""
    rejected: bool = False
    """Whether it fails because the person has rejected its source."""
    id: int = 0
    """Its sentence's number in the report. A sentence has a claim for each source, and they share the number."""
    span: tuple[int, int] | None = None
    """Where the sentence is in the text without its marks and references. None if it was read out of data or markup."""
    is_comparison: bool = False
    """Whether the judge took it to rank, count or compare what several documents say."""
    is_unjudged: bool = False
    """Whether a limit or a failure kept the judge from it, so that asking again may settle it."""

    @property
    def is_flagged(self) -> bool:
        return self.verdict in ("unsupported", "unknown_source", "uncited") and not self.dismissed


class Citations(Event, kw_only=True, tag="citations"):
    """The checked claims of a file, or of the answer."""

    file_name: str | None
    """None for the answer."""
    claims: list[Claim]
    version: int = 0
    """The version of the file that the claims' spans are in, or 0 if the text is no stored version."""
    read_only: bool = False
    """Whether the file was only checked, and is not to be marked."""
    restated: bool = False
    """Whether this is an earlier report again, with only its dismissals changed."""
    question: str = ""
    """The id of the person's question, if the claims are in the reply to that, and not in the run's answer."""


class Judged(Event, kw_only=True, tag="judged"):
    """A verdict on a claim. `key` stands for the claim's words, the text before it and its passages."""

    key: str
    verdict: JudgeVerdict
    reason: str = ""
    failure: JudgeFailure | None = None
    """What went wrong with the judge, if that is why it is `unchecked`. Code reads this, and never `reason`."""
    quotes: list[str] = []
    calculations: list[str] = []
    compares: list[str] = []
    """For a comparison, a search query for each thing that it compares."""
    shown: list[str] = []
    """For a comparison, the hash of each passage that the judge could see."""


class Dismissed(Event, kw_only=True, tag="dismissed"):
    """The person has dismissed the flag on a claim with these words, or with `undone` has put it back."""

    words: str
    undone: bool = False

"""Everything that happens in a run. docs/events.md says which types and fields are public."""

import functools
import hashlib
from enum import StrEnum
from typing import Any, Literal

import msgspec
from msgspec import Struct

Names = tuple[str, ...]
Status = Literal["done", "incomplete", "failed", "waiting", "limit", "stopped"]
StepState = Literal["pending", "running", "done", "failed", "cancelled"]
Decision = Literal["approve", "always", "deny"]
ClaimVerdict = Literal["supported", "unsupported", "unknown_source", "uncited", "unchecked"]
JudgeVerdict = Literal["supported", "unsupported", "unchecked", "no_claim"]
ToolMode = Literal["native", "schema", "text"]
RetryReason = Literal["unusable", "missing", "flaws", "review"]
FileAction = Literal["write", "edit", "move", "delete", "keep"]
MemoryKind = Literal["note", "finding", "turn"]
ChartKind = Literal["bar", "line"]
CellValue = str | int | float | None
Cue = Literal["terminate", "interrupt"]
Intent = Literal["steer", "question", "new_job"]

PERSON = "you"
EVERYONE = "all"
CHECKER = "citations"
"""The author of a version that only adds marks and references."""
REWIND = "rewind"
"""The author of a version that a rewind has put back."""
OUTSIDE = "outside:"
"""How the name of an outside agent's own tool begins. The kind of its call follows, such as read or execute."""

_SEAT_HINTS = {
    "speaks": "Type your message, or press Enter to let the model speak",
    "judges": 'Type "ok" or what to change, or press Enter to let the model judge',
    "interrupted": "Type your message, or press Enter to go on",
}


class Outcome(StrEnum):
    """How a tool call went. Code reads this, and never the text that the model is given."""

    OK = "ok"
    SAVED = "saved"
    """A file was written, moved or deleted."""
    PARTIAL = "partial"
    """There is more to read than fitted."""
    EMPTY = "empty"
    """The call worked, and found nothing."""
    SENT = "sent"
    """A message was sent. That is no progress, and no mistake."""
    ERROR = "error"
    REPEAT = "repeat"
    REFUSED = "refused"
    """The person did not approve the call."""
    QUESTIONED = "questioned"
    """The call looked like a mistake. It is carried out if the model makes it again."""


class Step(Struct, kw_only=True, frozen=True):
    """One step of a plan: a task, the member who owns it, and what it must deliver."""

    id: str
    task: str
    owner: str
    deliverable: str
    after: Names = ()
    state: StepState = "pending"
    file_name: str | None = None
    round: int = 1
    """Rises each time the step is to be done again."""
    spread: str | None = None
    """The name of a fan-out, if the step is done in many parts: once for each source, or for each section."""
    optional: bool = False
    """Whether the steps after it may go on if it fails."""


class Call(Struct, frozen=True):
    """A tool call in a model's reply."""

    id: str
    name: str
    arguments: str
    """The arguments as the model wrote them, which may not be valid JSON."""


class Bar(Struct, frozen=True):
    label: str
    value: int | float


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

    @property
    def is_flagged(self) -> bool:
        return self.verdict in ("unsupported", "unknown_source", "uncited") and not self.dismissed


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


class Owed(Struct, frozen=True):
    """A file that a contract asks for."""

    file_name: str | None = None
    action: FileAction | None = None
    """What is to be done with the file. `keep` is for one that an earlier run delivered."""


class Length(Struct, frozen=True):
    """A length that a contract asks for."""

    bound: Literal["about", "exactly", "at_least", "at_most", "under"]
    amount: int
    unit: Literal["words", "characters", "lines", "sentences", "paragraphs", "pages"]
    file_name: str | None = None
    """The file that it applies to. None means the only file that is owed, or else the answer."""


class Edit(Struct, frozen=True):
    old: str
    new: str = ""
    draft: int = 0
    """The seq of the draft of a section that it applies to, or 0 for the whole document."""


class Editing(Struct, frozen=True):
    """What the editor of a long document has added to its sections, and changed in them."""

    opening: str = ""
    closing_heading: str = ""
    closing: str = ""
    edits: list[Edit] = []
    is_checked: bool = False
    """Whether the document's claims have been judged, and the editor has had its turn to mend them."""


class Line(Struct, frozen=True):
    """A message from before a run."""

    sender: str
    text: str


class Column(Struct, frozen=True):
    """A question that is put to every document. One with no question is the person's own, and is never filled."""

    name: str
    question: str
    type: Literal["text", "number", "date", "yes/no", "choice"] = "text"
    choices: Names = ()


class TableOrder(Struct, kw_only=True, frozen=True):
    """A table that is to be filled from documents."""

    file_name: str
    columns: tuple[Column, ...] = ()
    """With none, those that the table has."""
    rows: str = ""
    """What a row is, where one document gives several."""
    sources: Names = ()
    """The names of the documents or their folders. With none, all of the person's."""
    adds_documents: bool = True
    """If not, it keeps to those that the table has."""
    again: tuple[tuple[str, str], ...] = ()
    """The source and column of cells that are to be asked again."""
    hint: str = ""
    """What the model is told as it is asked those again."""
    asks_nothing: bool = False
    """Whether only its rows are to follow their documents, which needs no model."""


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


class Seen(Struct, frozen=True, array_like=True):
    """A source's file, as a run found it."""

    origin: str
    edition: str
    """The hash of its content. It is empty if the file was not read."""
    stamp: str
    """Its size and times, which tell with no reading that it is unchanged."""
    device: int
    """The volume that its folder is on."""


class Event(Struct, kw_only=True, tag_field="type"):
    """A record in the journal. `seq` rises across the workspace; `path` names the member, from the top team down."""

    seq: int = 0
    time: str = ""
    run: str = ""
    path: Names = ()
    step: str | None = None

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)


class RunStarted(Event, kw_only=True, tag="run_started"):
    goal: str
    team: str
    model: str
    parent: str | None = None
    parent_seq: int | None = None
    rewound: bool = False
    """Whether the run goes on from its parent's events up to `parent_seq`."""
    members: dict[str, Any] = {}
    options: dict[str, Any] = {}
    seal: str = ""
    adopted: bool = False
    history: list[Line] = []
    inherits: Names = ()
    """Earlier runs whose source ids are still cited in a file or an answer."""
    checks: str = ""
    """The file whose claims are to be checked, if that is all that the run is for."""
    table: TableOrder | None = None
    """The table that is to be filled, if that is all that the run is for."""
    refresh: RefreshOrder | None = None
    """What is to be brought up to date, if that is all that the run is for."""
    comments: Names = ()
    """The ids of the comments that the goal is made of."""
    folder: str = ""
    """Where the workspace was, so that paths inside it can follow when it is moved."""
    starts_unexposed: bool = False
    """Whether it is known to take nothing of the person's files from the run that it follows or was rewound from."""
    beside: Names = ()
    """The other runs that were live."""
    typed_at: int = 0
    """The seq of the steer that it was made of, if its goal was typed to another run."""


class RunResumed(Event, kw_only=True, tag="run_resumed"):
    model: str
    options: dict[str, Any]
    seal: str
    adopted: bool = False
    """Whether the run began elsewhere, in which case approvals given before now are void."""
    while_live: bool = False
    """Whether the run was already live, and only its options have changed."""
    folder: str = ""
    beside: Names = ()
    """The other runs that were live."""


class RunFinished(Event, kw_only=True, tag="run_finished"):
    status: Status
    answer: str
    files: list[str]
    seconds: float = 0
    made: str = ""
    """A line, written by code, that lists the files and charts that the run made."""


class ModelChosen(Event, kw_only=True, tag="model_chosen"):
    model: str


class Profiled(Event, kw_only=True, tag="profiled"):
    """What a model can do, as first known or as its server has since shown."""

    model: str
    tool_mode: ToolMode
    schemas: bool
    window: int
    is_small: bool = False


class Contract(Event, kw_only=True, tag="contract"):
    """What the run must deliver to the person. The latest contract counts."""

    files: list[Owed] = []
    chart: bool = False
    instructions: list[str] = []
    lengths: list[Length] = []
    reads: list[str] = []
    """The files that the work must draw on."""
    needs: Literal["nothing", "search", "each_source", "calculation"] = "nothing"
    creative: bool = False
    citations: bool = True
    """Whether code may add citations. A letter or a translation is judged all the same, and gets none."""
    language: str = ""
    steers: Names = ()
    """The ids of the steers that the contract takes into account."""
    made_by: Literal["model", "person", "nobody"] = "model"
    """Who wrote the contract. `nobody` means that the goal went unread."""
    why_unread: str = ""
    """Why the goal or a steer could not be read into the contract, in a sentence. The run then cannot be `done`."""
    unread_steers: Names = ()
    """The ids of those in `steers` that are to be read again."""


class Reviewed(Event, kw_only=True, tag="reviewed"):
    """The lead has read the result against the contract's instructions."""

    unmet: list[str]
    digest: str
    """A hash of the result and the instructions."""
    why_unread: str = ""
    """Why no review could be had, in a sentence. The run then cannot be `done`."""


class PeerReviewed(Event, kw_only=True, tag="peer_reviewed"):
    """A supervisor's reviewer has read its result, and replied with this text."""

    accepts: bool
    text: str
    digest: str
    """A hash of the result."""


class Chose(Event, kw_only=True, tag="chose"):
    """A channel has chosen its answer: the talk entry whose seq is `entry`, from those up to the seq `after`."""

    entry: int | None
    after: int


class Plan(Event, kw_only=True, tag="plan"):
    """A plan's steps, stored again whenever their states change."""

    steps: list[Step]
    made_by: Literal["model", "code", "talk", "outline", "review"] | None = None
    """Who made a new plan. None where only the states of its steps have changed. A talk's plan is its next turn."""
    approved: bool = True
    dropping: Names = ()
    """Running steps that go on until this plan, which leaves them out, is approved."""
    title: str = ""
    """The document's title, where the plan is an outline."""
    editing: Editing | None = None


class Node(Event, kw_only=True, tag="node"):
    """A member's job has changed state."""

    state: Literal["running", "waiting", "done", "failed"]
    round: int = 1
    digest: str = ""
    """A hash of the job's instructions and inputs, to tell whether a new round has the same ones."""
    result: str = ""
    is_turn: bool = False
    """Whether the job is an agent's turn in a talk."""
    answers: str = ""
    """The id of a message, if the job is only to reply to that. Its `step` is then in no plan."""
    typed: bool = False
    """Whether the person typed the result."""


class Message(Event, kw_only=True, tag="message"):
    sender: str
    to: str
    channel: str
    text: str
    id: str = ""
    """Set if it is sent to someone, and not only shown: by `send_message`, as the person's question, or as a reply."""
    reply_to: str = ""
    """The id of the message that it answers."""
    wait: bool = False
    """Whether its sender waits for a reply."""
    readers: tuple[str | None, ...] = ()
    """The steps whose jobs were at work, and are to hear it."""
    to_step: str | None = None
    """The one step of its addressee's that it is meant for, if any."""
    from_step: str | None = None
    """The step for which a woken copy of its sender replies, if the message was for that one."""
    call: str = ""
    """The call that sent it."""
    files: Names = ()
    """The files that its addressee is given with it."""


class Delivered(Event, kw_only=True, tag="delivered"):
    """A job's model has been given an agent's message from its inbox."""

    message: str


class TeammateAdded(Event, kw_only=True, tag="teammate_added"):
    """The team at `path` has a new member, for this run."""

    name: str
    role: str
    tools: Names = ()
    model: str | None = None


class Spoke(Event, kw_only=True, tag="spoke"):
    """An entry in the talk of a channel or a debate."""

    speaker: str
    text: str
    kind: Literal["speech", "steer", "topic", "persona", "reminder"] = "speech"
    to: str = EVERYONE
    cue: Cue | None = None
    accepts: bool = False
    typed: bool = False
    """Whether these are the person's words, whatever name they are spoken under."""
    ok: bool = True
    turn: str = ""
    """The id of the step that this entry ends, or of the steer that it carries."""


class Capped(Event, kw_only=True, tag="capped"):
    """A channel has used its rounds. The next resume grants as many again."""


class PlanCapped(Event, kw_only=True, tag="plan_capped"):
    """The person's ChatGPT plan is used up for now. A plain resume tries it again."""


class Replied(Event, kw_only=True, tag="replied"):
    """A model's reply, stored before it is acted on."""

    text: str = ""
    calls: list[Call] = []
    reasoning: str = ""
    as_json: bool = False
    """Whether the reply was asked for under a JSON schema, so that its text is for code."""
    thoughts: dict[str, str] = {}
    """The thoughts that a ReAct or AutoGPT loop asks for, which the model is shown again."""
    echo: dict[str, Any] = {}
    """Provider data, such as encrypted reasoning, that must be sent back to the model with this reply."""
    is_interim: bool = False
    """Whether an outside agent said it on the way, so that it is no answer."""


class Exchanged(Event, kw_only=True, tag="exchanged"):
    """A model call as it was sent and returned. exchanges.py puts it together."""

    model: str
    new: list[str]
    """The parts of the request that the run has not sent before."""
    parts: list[tuple[int, int]]
    """The request, as ranges of all the run's parts."""
    received: dict[str, Any]


class Interrupted(Event, kw_only=True, tag="interrupted"):
    """A reply that the person cut short."""

    text: str


class RetryPrompt(Event, kw_only=True, tag="retry_prompt"):
    """A model's reply is sent back. `text` is what the model is told about it."""

    text: str
    reason: RetryReason = "unusable"
    """The reply could not be used, something owed is missing, it has flaws such as wrong claims, or a review failed."""
    why: str = ""
    """What was wrong, for the person, where `text` also tells the model what to do."""


class Briefed(Event, kw_only=True, tag="briefed"):
    """Text that code adds to a model's conversation: its instructions, finished steps, a changed file."""

    text: str
    pinned: bool = False
    noticed: dict[str, str] = {}
    """The files whose change this reports, with their hashes, or the sources, with the seq of their withdrawal."""
    lists_findings: bool = False
    """Whether it brings the job up to date on what its colleagues have found."""


class ToolCalled(Event, kw_only=True, tag="tool_called"):
    call: str
    name: str
    arguments: dict[str, Any]


class ToolBegan(Event, kw_only=True, tag="tool_began"):
    """A tool has started to run outside code. If no result follows, its outcome is unknown."""

    call: str


class ToolFinished(Event, kw_only=True, tag="tool_finished"):
    call: str
    ok: bool
    result: str
    outcome: Outcome = Outcome.OK
    saw: dict[str, str] = {}
    """The files that the agent now knows, with their hashes."""
    sources: list[str] = []


class FileChanged(Event, kw_only=True, tag="file_changed"):
    file_name: str
    version: int
    author: str
    hash: str
    """Empty when the file was removed."""
    base: str = ""
    modified: float | None = None
    """When an outside edit was made, which is earlier than it was noticed."""
    call: str | None = None
    moved_from: str | None = None
    mode: int | None = None
    """The file's `st_mode`, which also tells a link."""
    former_mode: int | None = None
    """The mode of what was there before, if this change did not keep it."""

    @property
    def is_first_sight(self) -> bool:
        """Whether it only stores a file of the person's as it was first found, so that nothing has changed."""
        return self.version == 1 and self.author == PERSON and self.modified is not None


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
    rests_on: Names | None = None
    """The ids of the sources that have its values, if a refresh gave it those."""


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


class Commented(Event, kw_only=True, tag="commented"):
    """The person's comment on a stretch of a file. It is sent once a goal or a steer has its id."""

    id: str
    file_name: str
    text: str
    version: int
    span: tuple[int, int]
    """Where the stretch is in that version, without its marks and references."""
    removed: bool = False


class Decided(Event, kw_only=True, tag="decided"):
    """The person has kept these changes of a file's revision or put some back, or takes back their last decision."""

    file_name: str
    kept: list[str] = []
    hashes: tuple[str, str] | None = None
    """The file before and after changes were put back."""
    undoes: bool = False
    saved: int = 0
    """The seq of the version that this decision made, if any."""


class Table(Event, kw_only=True, tag="table"):
    """The shape of a table that is filled from documents. The latest for a file counts, whatever its run."""

    file_name: str
    columns: list[Column]
    sources: list[str]
    rows: str = ""
    """What a row is, where one document gives several."""
    allowance: int = 0
    """The model calls that are approved for it, beyond the run's default limit."""
    saved: str = ""
    """The hash of its file as that was last saved."""
    is_complete: bool = False
    """Whether it has been saved since its filling began."""

    def key_of(self, column: Column) -> str:
        """What tells whether a cell answers the question that its column now asks."""
        return _key(column, self.rows)


class Cell(Event, kw_only=True, tag="cell"):
    """One document's answer to one column's question. The latest for a cell counts, whatever its run."""

    file_name: str
    source: str
    column: str
    value: CellValue = None
    quote: str = ""
    location: str = ""
    verdict: Literal["supported", "unsupported", "unchecked"] = "unchecked"
    reason: str = ""
    row: int = 1
    rows: int = 1
    """How many rows the document gave. With 0, the cell only records that it was asked."""
    printed: str = ""
    """The value as the document has it."""
    unit: str = ""
    date_as_read: str = ""
    """The date that the model took it for, if it chose one with the whole document before it."""
    passage: str = ""
    """The document's words around the quotation."""
    reading: str = ""
    """How the document was read, if not whole."""
    origin: str = ""
    edition: str = ""
    asked: str = ""
    """The key of the column as it was asked."""
    is_unreadable: bool = False
    is_to_retry: bool = False
    """Whether the next filling is to ask for it again."""
    awaits_judge: bool = False
    by_person: bool = False
    doubt: str = ""
    """What comparing it with the rest of its column has left open. While it is set, the cell is not `supported`."""


class Remembered(Event, kw_only=True, tag="remembered"):
    text: str
    kind: MemoryKind
    origins: Names = ()
    """The origins of the sources that the memory rests on."""


class Recalled(Event, kw_only=True, tag="recalled"):
    """The memories that are now in an agent's prompt."""

    texts: list[str]


class Forgot(Event, kw_only=True, tag="forgot"):
    """The person deleted memories. It belongs to no run, so no rewind undoes it."""

    memories: list[int]


class Steer(Event, kw_only=True, tag="steer"):
    """A message from the person to a run's members. When it is delivered, `path` says to whom."""

    id: str
    text: str
    to: str
    state: Literal["queued", "delivered", "withdrawn"]
    caught: bool = False
    """Whether its addressee was working on a step, so that it is meant for that one and not for finished ones."""
    comments: Names = ()
    """The ids of the comments that it is made of."""
    to_step: str | None = None
    """The one step of its addressee's that it is meant for, if any."""
    is_unread: bool = False
    """Whether it may yet turn out to be a question or a new job. Nobody hears it until `Understood` says."""


class Understood(Event, kw_only=True, tag="understood"):
    """What the person meant by the steer with this id. The latest counts. If it is no steer, it is also withdrawn."""

    steer: str
    intent: Intent
    by_person: bool = False
    spared: Names = ()
    """The steps that it has no bearing on. They neither hear it nor are done again."""
    became: str = ""
    """The id of the question's message, of the new job's run, or of the steer that says it again."""


class Ask(Event, kw_only=True, tag="ask"):
    """A question, an approval or a plan review that is put to the person, stored again when its state changes."""

    id: str
    text: str
    call: str
    kind: Literal["question", "approval", "plan"]
    state: Literal["open", "answered", "withdrawn"]
    detail: str = ""
    """The exact diff, or the plan."""
    tool: str | None = None
    steps: list[Step] | None = None
    answer: str = ""
    verdict: Decision | None = None
    seat: Literal["speaks", "judges", "interrupted"] | None = None
    """Set when the question is the person's turn in a talk, which they may pass on."""
    permission: str = ""
    """For a request to the web, what the verdict `always` allows in this workspace from then on."""
    table: str = ""
    """The file name of the table, if it asks whether to read the rest of that table's documents."""
    columns: tuple[Column, ...] = ()
    """The columns that the person gave that table in answer. They are tried, and the person is asked again."""

    @property
    def hint(self) -> str:
        """What to tell the person about answering it."""
        return _SEAT_HINTS[self.seat] if self.seat else "Your answer"


class Held(Event, kw_only=True, tag="held"):
    """The run has been paused, or has gone on after a pause."""

    paused: bool
    interrupted: bool = False


class Usage(Event, kw_only=True, tag="usage"):
    """The tokens and cost of one model call."""

    input_tokens: int
    output_tokens: int
    cost: float | None = None
    estimated: bool = False
    cached_tokens: int = 0
    seconds: float = 0
    """The run's running time so far."""
    is_outside: bool = False
    """Whether it is what an outside agent reports of a turn. No limit on tokens or cost counts that."""


class Notice(Event, kw_only=True, tag="notice"):
    level: Literal["info", "warning", "error"]
    text: str
    unread: bool = False
    """Whether it tells of files, or parts of them, that could not be read."""


TYPES: dict[str, type[Event]] = {str(kind.__struct_config__.tag): kind for kind in Event.__subclasses__()}


def decode(kind: str, body: bytes | str) -> Event:
    return msgspec.json.decode(body, type=TYPES[kind])


def encode(value: object) -> bytes:
    """JSON on one line. Half a surrogate pair, which UTF-8 cannot hold, becomes a question mark."""
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:
        import json

        return json.dumps(msgspec.to_builtins(value), ensure_ascii=False).encode("utf-8", "replace")


@functools.lru_cache(maxsize=1024)
def _key(column: Column, rows: str) -> str:
    return hashlib.sha256(encode([column.question, column.type, column.choices, rows])).hexdigest()[:10]


def channel_of(path: Names, is_team: bool) -> str:
    """The channel where the member at `path` speaks: a team's own, or that of an agent's team."""
    return path[-1] if is_team or len(path) == 1 else path[-2]

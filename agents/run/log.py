"""What the journal shows of one job."""

import hashlib
import json
from dataclasses import dataclass, field

from teamroom.agents.models.messages import Turn
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.events import Call, Names, Step


@dataclass(frozen=True)
class Outcome:
    ok: bool
    text: str
    files: tuple[str, ...] = ()
    seq: int = 0
    typed: bool = False
    sources: tuple[str, ...] = ()


@dataclass
class Talk:
    """What has been said in a channel or a debate. A steer joins it when it is first heard."""

    entries: list[ev.Spoke] = field(default_factory=list)
    readers: dict[str, set[str]] = field(default_factory=dict)
    """Who has heard each steer."""
    spent: int = 0
    """Agents' turns since rounds were last granted."""
    capped: bool = False
    chosen: ev.Chose | None = None

    def hear(self, steer: ev.Steer) -> None:
        if steer.id not in self.readers:
            self.entries.append(
                ev.Spoke(
                    seq=steer.seq,
                    speaker=ev.PERSON,
                    text=steer.text,
                    kind="steer",
                    to=steer.to,
                    typed=True,
                    turn=steer.id,
                )
            )
        self.readers.setdefault(steer.id, set()).add(steer.path[-1])

    def had(self, steer: str, before: int) -> bool:
        return any((each.kind, each.turn) == ("steer", steer) and each.seq < before for each in self.entries)


@dataclass
class Evidence:
    """What the journal shows of a job's work, and of the work that it handed down."""

    files: dict[str, ev.FileChanged] = field(default_factory=dict)
    charts: list[ev.Chart] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    tools: set[str] = field(default_factory=set)
    """The tools that were called with success."""
    attempted: set[str] = field(default_factory=set)
    members: set[str] = field(default_factory=set)


@dataclass
class Log:
    """One round of one job."""

    path: Names
    round: int
    digest: str
    first_seq: int
    began: float
    state: str = "running"
    previous: Outcome | None = None
    new_inputs: bool = False
    outcome: Outcome | None = None
    origin: int = 0
    """The seq at which its first round began."""
    evidence: Evidence = field(default_factory=Evidence)
    turns: list[Turn] = field(default_factory=list)
    reply: ev.Replied | None = None
    """The reply that has yet to be acted on in full."""
    called: set[str] = field(default_factory=set)
    under_way: set[str] = field(default_factory=set)
    results: dict[str, ev.ToolFinished] = field(default_factory=dict)
    writes: dict[str, ev.FileChanged] = field(default_factory=dict)
    """These four are of the latest reply's calls."""
    briefed: int = 0
    """The seq of the last news that code gave it."""
    acted: int = 0
    """The seq of its last tool result."""
    replied: int = 0
    """The seq of its last reply."""
    refusals: int = 0
    refused: str = ""
    """Its last answer that was sent back."""
    replies: int = 0
    owes_reply: bool = False
    """It has been told something since it last replied."""
    heard: set[str] = field(default_factory=set)
    saved_for: set[str] = field(default_factory=set)
    """The steers that had been heard when it last saved a file, in any round."""
    steered: int = 0
    set_back: int = 0
    """The seqs at which it last heard a steer, and last had a reply sent back."""
    reviews: list[ev.Reviewed] = field(default_factory=list)
    revised: int = 0
    """The seq at which a review sent its result back. Both are since the last steer."""
    progress: int = 0
    """The run's count of useful tool results when it last planned."""
    seen: dict[str, str] = field(default_factory=dict)
    """The hash of each file as this job last knew it."""
    noticed: dict[str, str] = field(default_factory=dict)
    tried: dict[tuple[str, str], ev.ToolFinished] = field(default_factory=dict)
    told: set[str] = field(default_factory=set)
    strikes: int = 0
    complaint: str = ""
    steps: list[Step] = field(default_factory=list)
    plan: ev.Plan | None = None
    """The latest new plan of this round."""
    plans: int = 0
    planned_for: set[str] = field(default_factory=set)
    """The steers that had been heard when the latest plan was made."""
    planned_at: dict[str, int] = field(default_factory=dict)
    by_model: bool = False
    approved: bool = True
    talk: Talk | None = None
    seated: bool = False
    outlined: int = 0
    """The seq of its latest outline."""
    title: str = ""
    survey: ev.Surveyed | None = None
    query: str = ""
    """Of its latest search."""
    returns: int = 0
    """How often its claims were sent back."""
    recalled: list[str] = field(default_factory=list)

    def inherit(self, old: "Log", *, is_goal: bool) -> None:
        """With the same instructions as last round, a team keeps its finished work, and so does a lone agent."""
        self.previous, self.new_inputs = old.outcome or old.previous, old.digest != self.digest
        self.saved_for, self.origin = old.saved_for, old.origin
        if (old.steps or is_goal) and (old.digest, old.path) == (self.digest, self.path):
            self.steps, self.evidence, self.by_model = old.steps, old.evidence, old.by_model
            self.planned_for, self.planned_at = old.planned_for, old.planned_at
            self.outlined, self.title = old.outlined, old.title
            self.talk = old.talk and Talk(old.talk.entries, old.talk.readers)

    def close_reply(self, result: str) -> None:
        """Give each of the reply's calls a result, in the order that they were made."""
        for call in self.reply.calls if self.reply else []:
            finished = self.results.get(call.id)
            self.turns.append(Turn("tool", finished.result if finished else result, call_id=call.id))
            self.see(finished.saw if finished else {})
        self.reply = None

    def start_afresh(self) -> None:
        """Each thing that a talk or a report asks of its own model stands alone."""
        self.reply, self.turns, self.strikes, self.complaint, self.owes_reply = None, [], 0, "", False

    def see(self, files: dict[str, str]) -> None:
        for name, hash in files.items():
            self.seen.pop(name, None)  # the latest go last
            self.seen[name] = hash

    def tell(self, text: str, *, pinned: bool) -> None:
        self.close_reply("Cancelled.")
        self.turns.append(Turn("user", text, pinned=pinned))
        self.owes_reply = True


def signature(call: Call) -> tuple[str, str]:
    """The same for calls that mean the same. It is kept for as long as the job, so a document is only hashed."""
    try:
        text = json.dumps(json.loads(call.arguments, object_hook=_without_content), sort_keys=True)
    except (ValueError, RecursionError):
        text = call.arguments
    return call.name, text


def _without_content(fields: dict[str, object]) -> dict[str, object]:
    if isinstance(content := fields.get("content"), str):
        fields["content"] = hashlib.sha256(content.encode(errors="surrogatepass")).hexdigest()[:24]
    return fields


def step_above(step: str) -> str | None:
    return step.rpartition(".")[0] or None

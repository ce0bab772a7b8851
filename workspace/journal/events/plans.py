"""Plans, their steps, and the members who do them."""

from typing import Literal

from msgspec import Struct

from teamroom.workspace.journal.events.base import Event, Names

StepState = Literal["pending", "running", "done", "failed", "cancelled"]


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


class TeammateAdded(Event, kw_only=True, tag="teammate_added"):
    """The team at `path` has a new member, for this run."""

    name: str
    role: str
    tools: Names = ()
    model: str | None = None

"""A run's models: what they are told, what they reply, and what that costs."""

from typing import Any, Literal

from msgspec import Struct

from teamroom.workspace.journal.events.base import Event

ToolMode = Literal["native", "schema", "text"]
RetryReason = Literal["unusable", "missing", "flaws", "review"]


class Call(Struct, frozen=True):
    """A tool call in a model's reply."""

    id: str
    name: str
    arguments: str
    """The arguments as the model wrote them, which may not be valid JSON."""


class ModelChosen(Event, kw_only=True, tag="model_chosen"):
    model: str


class Profiled(Event, kw_only=True, tag="profiled"):
    """What a model can do, as first known or as its server has since shown."""

    model: str
    tool_mode: ToolMode
    schemas: bool
    window: int
    is_small: bool = False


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

"""What is asked of a model and what comes back, in no provider's terms."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from io import StringIO
from typing import Any, Literal, NamedTuple, Protocol

from teamroom.agents import prompts
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Call, Outcome, ToolMode

Schema = dict[str, Any]
BYTES_A_TOKEN = 3
"""The bytes in a token, for estimates. It is on the low side, so that they err towards fitting."""


def tokens(text: str) -> int:
    """An estimate of the text's tokens, from its length."""
    return (len(text) if text.isascii() else len(text.encode("utf-8", "replace"))) // BYTES_A_TOKEN


class ModelError(Problem):
    """The model cannot be used just now. The run stops, and can be resumed."""

    exit_code = 1


class CapReached(ModelError):
    """The person's plan is used up for now. The run halts as it does at a limit of its own."""


@dataclass(frozen=True)
class Profile:
    """What a model can do. Only its server's metadata and refusals, or the user, change it."""

    tool_mode: ToolMode
    schemas: bool
    window: int
    is_small: bool
    """Whether it works better through small structured choices than as a free agent."""


class Fact(NamedTuple):
    """One thing that an agent has made, read or found, such as ("Files you saved", "a.md")."""

    heading: str
    item: str


@dataclass(frozen=True)
class Turn:
    role: Literal["user", "assistant", "tool"]
    text: str
    calls: tuple[Call, ...] = ()
    call_id: str = ""
    pinned: bool = False
    """Whether trimming must keep this turn, as it must instructions and steers."""
    thoughts: dict[str, str] = field(default_factory=dict, hash=False)
    echo: dict[str, Any] = field(default_factory=dict, hash=False)
    """Provider data to send back with this turn, only to the model that wrote it, which is named under "model"."""
    outcome: Outcome | None = None
    """For a tool's result, how the call went."""
    facts: tuple[Fact, ...] = ()
    """What the journal shows was done in this turn. A summary that replaces the turn still lists it."""
    written: dict[str, dict[str, Any]] = field(default_factory=dict, init=False, compare=False, repr=False)
    """A cache of the turn as a message, for each model and tool mode that it has been sent in."""
    cuts: dict[int, "Turn"] = field(default_factory=dict, init=False, compare=False, repr=False)
    """A cache of the turn with its text clipped, for each number of tokens that it has been clipped to."""

    @cached_property
    def size(self) -> int:
        """An estimate of the turn's tokens."""
        said = tokens("".join([self.text, *self.thoughts.values()]))
        return 5 + said + sum(10 + tokens(call.arguments) for call in self.calls)


def examples(name: str) -> list[Turn]:
    """The worked examples of this name, as the turns that open a conversation."""
    return [Turn(role, text) for role, text in prompts.examples(name)]


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    parameters: Schema


@dataclass(frozen=True)
class Request:
    system: str
    turns: list[Turn]
    tools: list[ToolSpec] = field(default_factory=list)
    must_call: bool = False
    schema: Schema | None = None
    """The reply is to be JSON of this shape."""
    schema_name: str = "reply"
    max_tokens: int | None = None
    temperature: float | None = None
    enough: Callable[[str], bool] | None = None
    """Given the text so far, whether to stop reading."""
    tool_mode: ToolMode | None = None
    """The tool mode to use in place of the model's own."""
    grammar: str | None = None
    """The reply's form in GBNF, for a small model on llama.cpp. Others never see it."""
    file_name: str = ""
    """The file that the reply's text is to be saved as, if any."""
    fresh: bool = False
    """Whether the model must be asked, even if the cache has a reply."""


@dataclass
class Reply:
    text: str = ""
    calls: list[Call] = field(default_factory=list)
    reasoning: str = ""
    thoughts: dict[str, str] = field(default_factory=dict)
    fault: str = ""
    """Why the reply cannot be acted on, in words for the model."""
    objection: str = ""
    """What the server said of a tool call that it could not read."""
    cut_off: bool = False
    finish_reason: str = ""
    """The provider's word for why it cut the reply off, if it did."""
    looped: bool = False
    """Whether the reply was stopped for repeating itself. Its text then ends where that began."""
    input_tokens: int | None = None
    output_tokens: int | None = None
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    billed: float | None = None
    """What the server says that the call cost."""
    served_by: str = ""
    """The model that the server says replied. The name that was asked for may be an alias, or a deployment's."""
    echo: dict[str, Any] = field(default_factory=dict)
    received: dict[str, Any] = field(default_factory=dict)
    """The reply as the server sent it, with its chunks joined."""
    reused: bool = False
    """Whether the reply is from the cache, and so cost nothing."""


class Listener(Protocol):
    """Is told of a model call's progress."""

    def text(self, more: str) -> None: ...

    def calling(self, name: str, arguments: StringIO) -> None:
        """A tool call is being written, and these are its arguments so far."""

    def waiting(self, what: str, fraction: float | None = None) -> None: ...

    def sending(self, body: dict[str, Any]) -> None: ...

    def retrying(self, why: str, failure: ModelError | None = None) -> None:
        """The call is about to be made again, so what was streamed so far is void. With no `failure`, it is adapted."""


class Silent:
    """A Listener for a call that nobody watches."""

    def text(self, more: str) -> None: ...

    def calling(self, name: str, arguments: StringIO) -> None: ...

    def waiting(self, what: str, fraction: float | None = None) -> None: ...

    def sending(self, body: dict[str, Any]) -> None: ...

    def retrying(self, why: str, failure: ModelError | None = None) -> None: ...


def record(**properties: Schema) -> Schema:
    """The schema of an object that has exactly these fields."""
    return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}

"""All that a tool is given besides its arguments."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from teamroom.agents.tools.records import CallRecord, RunRecord

if TYPE_CHECKING:  # some load numpy, which listing teams does not need
    from teamroom.agents.instructions import Instructions
    from teamroom.agents.retrieval.memory import Memory
    from teamroom.agents.retrieval.source_store import SourceStore
    from teamroom.agents.teams.roster import Member
    from teamroom.agents.web.client import Web
    from teamroom.workspace.files.files import Files
    from teamroom.workspace.grid.grid import Grid
    from teamroom.workspace.journal import events as ev
    from teamroom.workspace.journal.journal import E
    from teamroom.workspace.settings.config import Options


class Caller(Protocol):
    """The agent that makes a call."""

    @property
    def name(self) -> str: ...

    @property
    def member(self) -> Member: ...

    @property
    def task(self) -> str: ...

    @property
    def contract(self) -> ev.Contract: ...

    @property
    def window(self) -> int: ...

    async def owed_files(self) -> list[str | None]:
        """The names of the files that the agent is to write or change."""

    def emit(self, event: E) -> E:
        """Journal an event in the agent's name."""

    def warn(self, text: str) -> None:
        """Show the person a warning, once in a run."""

    async def ask(self, call: str, **fields: Any) -> ev.Ask:
        """Put a question to the person, and wait for the answer."""

    def withdraw_ask(self, call: str) -> None: ...


class Teamwork(NamedTuple):
    """What the tools in `builtin/teamwork.py` have the run do for their caller."""

    send_message: Callable[[ToolContext, str, str, bool], Awaitable[str]]
    read_finding: Callable[[ToolContext, str], str]
    add_teammate: Callable[[str, str, list[str], str | None], str]


@dataclass
class ToolContext:
    agent: Caller
    options: Options
    files: Files
    sources: SourceStore
    web: Web
    memory: Memory
    instructions: Instructions
    fill_table: Callable[[ev.TableOrder, str], Awaitable[Grid]]
    """Has workers fill a table and save it, for the call with this id."""
    history: RunRecord = field(default_factory=RunRecord)
    calls: CallRecord = field(default_factory=CallRecord)
    charts: list[ev.Chart] = field(default_factory=list)
    """The charts that the agent has drawn."""
    call: str = ""
    """This call's id."""
    budget: int = 2000
    """Tokens that the result may take."""
    persons_words: Callable[[], list[str]] = list
    """Gives all that the person has written for the run, and for the runs that it follows up."""
    teamwork: Teamwork | None = None
    """None outside a run."""
    saw: dict[str, str] = field(default_factory=dict)
    """Filled in by the tool: the hash of each file that the agent has read or written in this call."""
    found: list[str] = field(default_factory=list)
    """Filled in by the tool: the ids of the sources that this call shows the agent."""

"""What a client asks of the engine, and the lines that pass between them. No command is stored."""

import functools
import operator
from typing import Any

import msgspec
from msgspec import Struct

from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import events
from teamroom.workspace.journal.events import EVERYONE, Contract, Decision, Event, Names, Step
from teamroom.workspace.journal.signals import Incoming, Signal
from teamroom.workspace.journal.team_draft import TeamDraft

PROTOCOL = 8
LONGEST_TEXT = 2_000_000
"""The most bytes in a goal, a steer, a comment or an answer."""
AS_A_FILE = "Save the material as a file, give it with --sources, and name it in a shorter request."


class Command(Struct, kw_only=True, tag_field="type", tag=str.lower):
    """A request from a client. The engine answers each with `Accepted` or `Refused`, in order."""


class RunCommand(Command, kw_only=True):
    """A command that acts on one run."""

    run: str | None = None
    """None means the only live run. With several live, that is refused."""


class Setup(Struct, kw_only=True):
    """A client's settings. A run's stored options rank above `standing` (config, environment) and below `flags`."""

    flags: dict[str, Any] = {}
    standing: dict[str, Any] = {}
    keys: dict[str, str] = {}
    key_files: dict[str, str] = {}
    """The file that each of `keys` was read from, for those that the person did not export."""
    trust: bool = False
    cwd: str = ""
    """The folder that the person is in, where a project's teams are looked for."""
    is_hosts: bool = False
    """Whether these are the settings of the program that hosts the engine."""
    offers_models: bool = False
    """Whether the client can offer a person the choice of a model. If so, none is downloaded unless it is named."""

    @property
    def exported_keys(self) -> dict[str, str]:
        return {name: key for name, key in self.keys.items() if name not in self.key_files}


class Attend(Command):
    """Say whether a person is at this client. While one is, asks wait for them."""

    present: bool = True
    foreground: bool = False
    """The client attends only the runs that it starts or resumes, and those that it set going end if it dies."""


class Warm(Command):
    """Get the model for a new run ready, before there is a goal."""

    setup: Setup


class Start(Command):
    goal: str
    setup: Setup
    follows: str | None = None
    checks: str = ""
    table: events.TableOrder | None = None
    refresh: events.RefreshOrder | None = None
    comments: Names = ()
    """Comments to make the goal of, in place of `goal`."""


class Resume(RunCommand):
    """Go on with a run. With none named and none live, it is the latest."""

    setup: Setup


class Rewind(Command):
    run: str
    seq: int
    setup: Setup
    feedback: str = ""
    to: str = EVERYONE


class Say(RunCommand):
    """Say something to a run, which reads it as a steer, a question or a new job. A halted run reads it on resuming."""

    text: str
    to: str = EVERYONE
    """A member's name, or a step's name or id."""
    now: bool = False
    """Take it for a steer, and cut short the replies under way."""
    comments: Names = ()
    """Comments to make the steer of, in place of `text`."""


class Question(RunCommand):
    """Ask an agent something, during its run or after it. With none named and none live, the run is the latest.

    The answer's text is the id of the question's message. The reply is the message whose `reply_to` is that id.
    """

    text: str
    setup: Setup
    to: str = EVERYONE
    """As for `Say`. Everyone means the lead."""


class Clarify(RunCommand):
    """Say what was meant by something that was typed to a live run, given the id of its steer."""

    steer: str
    intent: events.Intent


class Comment(Command):
    """Store a comment, to be sent later. The answer's text is its id."""

    file_name: str
    text: str
    quote: str
    """The stretch that it is about, without marks. Empty means the whole file."""
    near: int = 0
    """About where that starts, in case it stands in several places."""


class Correct(Command):
    """Give a table's cell the person's own value. Empty text means that the document does not say."""

    file_name: str
    source: str
    column: str
    text: str
    row: int = 1


class RemoveComment(Command):
    id: str


class Review(Command):
    """Keep these changes of a file's latest revision, or put back what was there before."""

    file_name: str
    changes: list[str]
    keep: bool


class UndoReview(Command):
    """Take back the last `Review` of a file's latest revision."""

    file_name: str


class Amend(Command):
    """Replace a run's contract with the person's own edit of it."""

    run: str
    contract: Contract


class Withdraw(RunCommand):
    """Take back the last steer that is still queued."""


class Answer(RunCommand):
    ask: str
    text: str = ""
    verdict: Decision | None = None
    steps: list[Step] | None = None
    columns: tuple[events.Column, ...] = ()


class Pause(RunCommand):
    now: bool = False
    """Also close the streams that are open."""


class Proceed(RunCommand):
    """Go on after a pause."""

    once: bool = False
    """Allow one model call, and stay paused."""


class Stop(RunCommand):
    """End a run so that it can be resumed. It is carried out at once, ahead of commands that are waiting."""


class CancelStep(RunCommand):
    step: str


class RetryStep(RunCommand):
    step: str


class Restore(Command):
    file_name: str
    version: int


class Forget(Command):
    memories: list[int]


class Reject(Command):
    """Reject the file or page of a run's source, and do again the work that rests on it."""

    run: str
    source: str
    setup: Setup


class Dismiss(Command):
    """Dismiss the flag on a claim of this run or one before it, or with `undone` put it back."""

    run: str
    claim: str
    undone: bool = False


class CorrectReference(Command):
    """Correct the reference to a run's source, given by its id or its document's name. None leaves a part as it is."""

    run: str
    source: str
    title: str | None = None
    authors: list[str] | None = None
    """A person as "Surname, Given names", and an organisation by its name."""
    date: str | None = None
    undone: bool = False


class Readmit(Command):
    """Allow a rejected file or page to be used again."""

    origin: str


class Adjust(RunCommand):
    """Give a live run another model, more sources or other limits."""

    setup: Setup


class ListModels(RunCommand):
    """List the available models. The answer's text has one a line."""

    setup: Setup


class ListTeams(Command):
    cwd: str = ""


class DraftTeam(Command):
    """Have the model draft a team from a description. Closing the connection cancels it."""

    text: str
    setup: Setup


class OpenTeam(Command):
    """Get a team to edit. With `run`, the one that a follow-up would have, and the teammates that its lead made."""

    setup: Setup
    run: str | None = None


class CheckTeam(Command):
    """Check an edited team. The answer's text is a warning, if any."""

    team: TeamDraft
    for_trial: bool = False
    """Also keep it in a file that a run can be given. The answer's text is then its path."""


class SaveTeam(Command):
    """Save an edited team. The answer's text is the path of its file."""

    team: TeamDraft
    name: str
    cwd: str = ""
    replace: bool = False


class SaveGoal(Command):
    """Save a goal with the options of a new run, or of a follow-up to `run`."""

    name: str
    goal: str
    setup: Setup
    run: str | None = None
    replace: bool = False


class Retire(Command):
    """Ask the engine to exit if no run is live, so that a program can be the workspace's engine."""

    unless_shared: bool = False
    """Refuse also if it has another client."""


@functools.cache
def _decoder(*bases: type[Struct]) -> msgspec.json.Decoder[Any]:
    kinds = [kind for base in bases for kind in base.__subclasses__() if kind is not RunCommand]
    return msgspec.json.Decoder(functools.reduce(operator.or_, kinds))


def check_size(size: int) -> None:
    if size > LONGEST_TEXT:
        raise Problem(f"A goal or a message may have up to {LONGEST_TEXT // 10**6} MB, and this has more. {AS_A_FILE}")


def check_text(command: Command) -> None:
    """Refuse a command in which the person's words are too long."""
    for field in ("goal", "text", "feedback"):
        check_size(len(getattr(command, field, "").encode("utf-8", "replace")))


def line(message: Command | Incoming) -> bytes:
    return events.encode(message) + b"\n"


def read_command(data: bytes) -> Command:
    command: Command = _decoder(Command, RunCommand).decode(data)
    return command


def read_incoming(data: bytes) -> Incoming:
    message: Incoming = _decoder(Event, Signal).decode(data)
    return message

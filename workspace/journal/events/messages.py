"""What members say to each other: messages, and the talk of a channel or a debate."""

from typing import Literal

from teamroom.workspace.journal.events.base import EVERYONE, Event, Names

Cue = Literal["terminate", "interrupt"]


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


class StoppedWaiting(Event, kw_only=True, tag="stopped_waiting"):
    """A steer has ended a job's wait for the reply to this message. The reply is still owed, and goes to its inbox."""

    message: str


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


class Chose(Event, kw_only=True, tag="chose"):
    """A channel has chosen its answer: the talk entry whose seq is `entry`, from those up to the seq `after`."""

    entry: int | None
    after: int


class Capped(Event, kw_only=True, tag="capped"):
    """A channel has used its rounds. The next resume grants as many again."""


def channel_of(path: Names, is_team: bool) -> str:
    """The channel where the member at `path` speaks: a team's own, or that of an agent's team."""
    return path[-1] if is_team or len(path) == 1 else path[-2]

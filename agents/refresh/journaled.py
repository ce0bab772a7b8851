"""What a refresh has done so far. It is read from the journal, so it outlasts a kill."""

from typing import TypeVar

from teamroom.agents.run.job import Job
from teamroom.workspace.journal import events as ev

E = TypeVar("E", bound=ev.Event)


def events(job: Job, kind: type[E]) -> list[E]:
    """The run's events of one kind."""
    others = tuple(tag for tag, each in ev.TYPES.items() if each is not kind)
    return [each for each in job.run.services.journal.replay(job.run.id, without=others) if isinstance(each, kind)]

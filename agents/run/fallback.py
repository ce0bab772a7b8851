"""Which model a member calls: its own or the run's, and its fallback once that has failed."""

from typing import NoReturn

from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import CapReached, ModelError
from teamroom.agents.run.activity import Halt
from teamroom.agents.run.run import Run
from teamroom.agents.teams.roster import Member
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.database import StorageError


def current(run: Run, member: Member) -> Model | None:
    """The member's model, if it is open."""
    return run.models.opened(_spec(run, member))


async def open_model(run: Run, member: Member) -> Model:
    while True:
        try:
            return await run.models.open(spec := _spec(run, member))
        except StorageError:
            raise
        except Problem as problem:
            if not switch(run, member, error := ModelError(str(problem)), spec or run.options.model):
                await halt(run, error)


def switch(run: Run, member: Member, error: ModelError, failed: str | None) -> bool:
    """Switch to the member's fallback and return True, unless there is none or it is the model that `failed`."""
    fallback = member.fallback_model or run.options.fallback_model
    opened = fallback and run.models.opened(fallback)
    if not fallback or failed in (fallback, opened and opened.endpoint.spec):
        return False
    run.models.failed.add(member.model or run.options.model)
    run.warn(f"{error} Going on with {fallback}.")
    run.activity.wake()
    return True


async def halt(run: Run, error: ModelError) -> NoReturn:
    """Let the run make no further call, and sleep for good. It halts once the calls under way have come back."""
    is_capped = isinstance(error, CapReached)
    if is_capped and not run.models.failure:
        run.emit(ev.PlanCapped())
    run.models.failure = failure = Halt("limit" if is_capped else "failed", str(error))
    while True:
        await run.activity.sleep(failure)


def _spec(run: Run, member: Member) -> str | None:
    """None stands for the run's own model."""
    fallback = member.fallback_model or run.options.fallback_model
    return fallback if fallback and (member.model or run.options.model) in run.models.failed else member.model

"""Whom a name means: a member, a team, or one of a member's steps. The goal's own job has the step id None."""

from typing import NamedTuple

from teamroom.agents.run import fallback
from teamroom.agents.run.job import Job
from teamroom.agents.run.state.log import step_above
from teamroom.agents.run.state.run_state import RunState
from teamroom.agents.run.state.steps import is_within
from teamroom.agents.teams.roster import Roster, Team, is_outside
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.journal.events import EVERYONE, PERSON

LEAD = "lead"


class Addressee(NamedTuple):
    name: str
    """A member's name, or EVERYONE."""
    step: str | None = None
    """The one step of theirs that is meant, if any."""


def find(roster: Roster, state: RunState, typed: str) -> Addressee:
    """The member or step that has this name, ignoring case and a leading @ or #. An unknown one is a Problem."""
    members = [EVERYONE, *roster.members]
    bare, steps = typed.strip().lstrip("@#"), state.steps.names
    if name := next((each for each in members if each.casefold() == bare.casefold()), None):
        return Addressee(name)
    if (step := steps.find(bare)) and state.steps.get(step):
        return Addressee(steps.owners[step], step)
    known = dict.fromkeys([*members, *(steps.of(each.id) for each in state.steps.under(None))])
    raise Problem(f"Nobody in this run is called {bare}. {suggest(bare, known)}")


def for_message(job: Job, typed: str, *, wait: bool) -> tuple[Addressee, tuple[str | None, ...]]:
    """Whom a job's message is for, and the steps at work that are to hear it. With none, a job starts to reply.

    A team's name means all who are at work in it, but a question to one's own team is for its lead.
    """
    roster, bare = job.run.roster, typed.strip().lstrip("@#").casefold()
    if bare == PERSON:
        raise Problem("This reaches colleagues only. The person reads your result.")
    if bare == LEAD and not roster.why_taken(LEAD):
        return _lead(job)
    to = find(roster, job.state, typed)
    to = Addressee(roster.start) if to.name == EVERYONE else to
    is_own_team = to.name in job.path[:-1]
    if is_own_team and wait:
        return _lead(job, within=to.name)
    readers = [step for step in _listeners(job, to.name) if step != job.step and is_within(step, to.step)]
    if is_own_team:
        readers += [step for step in _lead(job, within=to.name)[1] if step not in readers]
    is_to_itself = to.name == job.name and to.step in (None, job.step)
    if is_to_itself and not readers:
        raise Problem(f"You are {job.name}, and nobody else of that name or in that team is at work.")
    return to, tuple(step for step in readers if not wait or _can_reply(job, step))


def _lead(job: Job, within: str | None = None) -> tuple[Addressee, tuple[str | None, ...]]:
    """The nearest lead above the job that can hear a message. Those of the team `within`'s subteams are skipped."""
    step = job.step
    while step is not None:
        step = step_above(step)
        path = job.state.logs[step].path
        if _listens(job, step) and not (within and within in path[:-1]):
            return Addressee(path[-1]), (step,)
    if within:
        return Addressee(within), ()
    raise Problem("You have no lead. Give a colleague's name.")


def _listeners(job: Job, name: str) -> list[str | None]:
    """The steps at work whose owner is this member, or is in this team."""
    steps, roster = job.state.steps, job.run.roster
    members = {path[-1] for path in roster.walk(name)}
    owners = [(None, roster.start), *steps.names.owners.items()]
    return [id for id, owner in owners if owner in members and steps.is_at_work(id) and _listens(job, id)]


def _listens(job: Job, id: str | None) -> bool:
    """Whether a step's job has a conversation in which to hear a message: a worker's, or that of a lead who plans."""
    step, log = job.state.steps.get(id) if id else None, job.state.logs.get(id)
    member = job.run.roster.members[step.owner if step else job.run.roster.start]
    if step and step.spread:  # only its parts have conversations
        return False
    if isinstance(member, Team):
        return member.kind == "supervisor" and (id is None or bool(log and log.plan.by_model))
    is_turn_to_speak = id and job.state.logs[step_above(id)].talk  # its prompt is the transcript alone
    return not is_turn_to_speak


def _can_reply(job: Job, id: str | None) -> bool:
    """Whether a step's owner can answer a message while it goes on working.

    A small model has no `send_message`, and an outside agent hears nothing until its turn is over.
    """
    member = job.run.roster.members[job.state.steps.names.owners[id] if id else job.run.roster.start]
    if is_outside(member):
        return False
    model = fallback.current(job.run, member)
    return isinstance(member, Team) or not (model and model.profile.is_small)

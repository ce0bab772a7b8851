"""What a supervisor does about steers, the messages that the person sends during a run.

It plans again for one to the whole team, and reopens the finished steps of a member who was addressed.
"""

from teamroom.agents import deliverables
from teamroom.agents.planning import results
from teamroom.agents.run.job import Job
from teamroom.agents.run.state.run_state import RunState
from teamroom.agents.run.teamwork import addressing
from teamroom.agents.teams.roster import Roster, Team
from teamroom.workspace.journal.events import EVERYONE, Steer


def needs_a_new_plan(job: Job) -> bool:
    """Whether a new steer to the whole team means that the model must revise its plan."""
    return job.plan.by_model and any(steer.id not in job.plan.steers for steer in job.inbox.unread_steers())


def outdated_by_steers(job: Job) -> set[str]:
    """The ids of steps that ended before a steer to someone who worked on them."""
    left_to_the_planner = job.inbox.steers() if job.plan.by_model else []
    steers = [each for each in job.state.steers.values() if each not in left_to_the_planner]
    steers = [each for each in steers if not each.caught]  # a caught one reached its addressee in a running step
    found = set()
    for step, result in results.ended(job):
        addressees = (EVERYONE, *job.state.logs[step.id].work.members)
        later = (each for each in steers if each.seq > result.seq)
        if any(each.to in addressees and job.state.bears_on(each, step.id) for each in later):
            found.add(step.id)
    return found


def on_rejected_sources(job: Job) -> set[str]:
    """The ids of steps that ended before the person rejected one of their sources."""
    rejected_at, found = job.run.sources.rejected, set()
    for step, result in results.ended(job):
        origins = (origin for id in result.sources for origin in job.state.sources[id].origins)
        if result.ok and any(rejected_at.get(origin, 0) > result.seq for origin in origins):
            found.add(step.id)
    return found


def to_reopen(job: Job) -> set[str]:
    return outdated_by_steers(job) | on_rejected_sources(job)


def _has_or_awaits_a_step(roster: Roster, state: RunState, name: str, under: str | None = None) -> bool:
    """Whether a running step is this member's, or is a team's that could hand it down to them.

    It searches the plan of the step `under`, or else the goal's, and the plans within that.
    """
    for step in state.logs[under].plan.steps if under in state.logs else []:
        if step.state != "running" or state.steps.result_of(step):
            continue
        if state.steps.is_handed_on(step):
            is_handed_down = _has_or_awaits_a_step(roster, state, name, step.id)
        else:
            kind = deliverables.named(step.deliverable)
            is_handed_down = roster.holds(step.owner, name) and bool(kind.tools()) and kind.can_be_made_by(roster, name)
        if step.owner == name or is_handed_down:
            return True
    return False


def undelivered(job: Job) -> list[Steer]:
    """The steers that have been delivered to nobody. The top supervisor must see to them once the work is over."""
    if job.step is not None:
        return []
    return [steer for steer in job.state.steers.values() if steer.id not in job.state.delivered]


def is_anything_left(job: Job) -> bool:
    """Whether a steer, a message or a rejected source has yet to be acted on, so that the team may not finish."""
    return bool(job.inbox.unread() or to_reopen(job) or undelivered(job))


def new_steer(roster: Roster, state: RunState, run: str, text: str, to: str) -> Steer:
    """The steer to journal for what the person says to this name. An unknown name is a Problem."""
    roster = roster.with_teammates(state.teammates)  # a stored one lacks them
    name, step = addressing.find(roster, state, to)
    is_an_agent = name != EVERYONE and not isinstance(roster.members.get(name), Team)
    caught = state.steps.is_at_work(step) if step else is_an_agent and _has_or_awaits_a_step(roster, state, name)
    steer = state.new_steer(run, text, name, caught=caught)
    steer.to_step = step
    return steer

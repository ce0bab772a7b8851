"""Taking turns in a channel or a debate: giving one, waiting for it, posting it, and handing over to the person."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from teamroom.agents.assignments import speech
from teamroom.agents.assignments.speaking_turn import SpeakingTurn, TeamTurn, within_the_rules
from teamroom.agents.graphs import scheduler
from teamroom.agents.graphs.talk import transcript
from teamroom.agents.planning import plans
from teamroom.agents.run.job import Input, Job
from teamroom.agents.run.state.log import JobResult
from teamroom.agents.teams.roster import Team
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import one_line


def entries(job: Job, *kinds: str) -> list[ev.Spoke]:
    """The talk's entries of these kinds, or all of them if no kind is given."""
    return [each for each in (job.log.talk.entries if job.log.talk else []) if not kinds or each.kind in kinds]


def recent(job: Job, *kinds: str) -> list[ev.Spoke]:
    """Those of the entries that were made since the job last began. A job that is done again keeps its older ones."""
    return [each for each in entries(job, *kinds) if each.seq > job.log.first_seq]


def cue(job: Job) -> ev.Cue | None:
    """The TERMINATE or INTERRUPT that ended the last recent entry."""
    return said[-1].cue if (said := recent(job)) else None


def others_than(job: Job, name: str) -> list[str]:
    return [each for each in job.team.members if each != name]


def pending(job: Job) -> list[ev.Steer]:
    """Steers to anyone in the talk that are not yet part of it."""
    state, posted = job.state, job.log.talk.readers if job.log.talk else {}
    new = (steer for steer in state.steers.values() if steer.id not in posted and state.bears_on(steer, job.step))
    return [steer for steer in new if steer.to in (ev.EVERYONE, *job.path) or job.run.roster.holds(job.name, steer.to)]


def addressee(job: Job) -> str | None:
    """A member that a steer was sent to, or calls on, and who has not spoken since."""
    members, said = job.team.members, entries(job, "speech", "steer")
    for steer in pending(job):
        direct = (name for name in members if job.run.roster.holds(name, steer.to))
        if name := next(direct, None) or speech.mention(steer.text, members):
            return name
    for at, entry in enumerate(said):
        name = speech.mention(entry.text, members) if entry.kind == "steer" and entry.to not in members else None
        if name and all(each.speaker != name for each in said[at:]):
            return name
    return None


def is_called_off(job: Job) -> bool:
    """Whether the person's last recent steer was nothing but TERMINATE."""
    return any(speech.cue(last.text) == ("", "terminate") for last in recent(job, "steer")[-1:])


def _is_running(job: Job) -> bool:
    steps = job.plan.steps
    return any(step.state in ("pending", "running") for step in steps) or bool(steps and scheduler.obsolete(job))


def _is_unposted(job: Job) -> bool:
    posted = {each.turn for each in entries(job, "speech")}
    return any(step.id not in posted for step in job.plan.steps)


def is_interrupted(job: Job) -> bool:
    """Whether the last speaker has handed the talk to the person, who has not steered instead."""
    is_asking = any(ask.state == "open" and ask.step == job.step for ask in job.state.asks.values())
    return cue(job) == "interrupt" and (is_asking or not pending(job))


def is_unfinished(job: Job) -> bool:
    """Whether the last turn has yet to be taken, posted or answered. The person can retry it at any time."""
    return _is_running(job) or _is_unposted(job) or is_interrupted(job)


def begin(job: Job) -> None:
    """Start the job's talk, if it has none."""
    if job.log.talk is None:
        job.emit(ev.Plan(steps=[], made_by="talk"))


def give(job: Job, speaker: str) -> None:
    """Give a member the next turn, as a plan of one step."""
    id, roster = next(plans.unused_ids(job)), job.run.roster
    may_call_no_model = isinstance(roster.members[speaker], Team) or roster.is_played_by_person(speaker)
    with job.transaction():
        for steer in pending(job):
            if may_call_no_model or steer.to_step:  # any other is delivered as the speaker's model is called
                job.inbox.deliver(steer)
        step = ev.Step(id=id, task=f"Speak in {job.name}", owner=speaker, deliverable="reply")
        job.emit(ev.Plan(steps=[step], made_by="talk"))


async def run_turn(job: Job, turn_of: Callable[[Job, str], SpeakingTurn]) -> None:
    """Run the current turn to its end. `turn_of` gives an agent's assignment, from the talk's job and its name."""

    def as_turn(child: Job) -> Job:
        return replace(child, assignment=(_team_turn if isinstance(child.member, Team) else turn_of)(job, child.name))

    while _is_running(job):
        await scheduler.advance(job, as_turn)


def _team_turn(job: Job, name: str) -> TeamTurn:
    task, inputs = job.task, job.assignment.inputs
    if said := [each for each in entries(job, "speech", "steer", "reminder") if each.text]:
        task += f"\nAnswer {transcript.line(said[-1])}"
        inputs += (Input("The talk so far", JobResult(True, transcript.plain(job, name))),)
    if job.team.kind == "debate":
        task += f"\nAnswer in at most {job.team.word_limit} words."
    return TeamTurn(task=task, inputs=inputs)


def finished_turn(job: Job) -> ev.Spoke | None:
    """The entry for a turn that has ended and is yet to be posted, if there is one.

    An agent's failed turn ends a channel, and is skipped in a debate. One that failed before a resume is taken again.
    """
    if _is_running(job) or not _is_unposted(job):
        return None
    (step,), team = job.plan.steps, job.team
    log = job.state.logs.get(step.id)
    result = log.result if log and log.result and step.state != "cancelled" else JobResult(True, "")
    if not result.ok and log and log.is_turn:
        if result.seq < job.log.first_seq:
            scheduler.reopen(job, {step.id})
            return None
        if team.kind == "channel":
            job.end(False, f"{step.owner}'s turn failed. {result.text}")
            return None
        job.emit(ev.Notice(level="warning", text=f"{step.owner} loses this turn. {one_line(result.text)}"))
        result = JobResult(True, "")
    text, ending = speech.cue(result.text)
    if team.kind == "debate" and not result.typed:  # a team that speaks has not been held to the rules yet
        text = within_the_rules(job, (*job.path, step.owner), text, team.word_limit)
    return ev.Spoke(speaker=step.owner, text=text, cue=ending, typed=result.typed, ok=result.ok, turn=step.id)


def post_turn(job: Job, spoke: ev.Spoke) -> None:
    publish(job, spoke, (*job.path, spoke.speaker), spoke.turn)


def publish(job: Job, spoke: ev.Spoke, path: ev.Names, step: str | None) -> None:
    """Add an entry to the talk, and post its text as a message to whoever it addresses."""
    others = others_than(job, spoke.speaker)
    if spoke.kind != "persona":  # a persona's `to` is the member that it describes
        spoke.to = speech.mention(spoke.text, others) or spoke.to
    answers_a_steer = any((last.kind, last.to) == ("steer", spoke.speaker) for last in entries(job)[-1:])
    if spoke.to != ev.EVERYONE:
        to = spoke.to
    elif answers_a_steer:
        to = ev.PERSON
    else:
        to = others[0] if len(job.team.members) == 2 and len(others) == 1 else job.name
    with job.transaction():
        if spoke.text:
            message = ev.Message(path=path, step=step, sender=spoke.speaker, to=to, channel=job.name, text=spoke.text)
            job.run.emit(message)
        job.emit(spoke)


async def ask_person(job: Job) -> Literal["call_on"]:
    """Ask the person for their message after an INTERRUPT, and post it. Both kinds of talk have this node."""
    last = entries(job)[-1]
    if pending(job) or _is_running(job):  # the person has steered or retried instead
        job.withdraw_ask(f"talk{last.seq}")
        return "call_on"
    text = f"{last.speaker} hands the talk to you."
    ask = await job.ask(f"talk{last.seq}", kind="question", seat="interrupted", text=text)
    words, ending = speech.cue(ask.answer)
    ends = ending == "terminate" or (ask.verdict == "deny" and not words)
    spoke = ev.Spoke(speaker=ev.PERSON, text=words, to=last.speaker, typed=True, cue="terminate" if ends else None)
    publish(job, spoke, job.path, job.step)
    return "call_on"

"""What the graphs of a channel and a debate share: giving a turn, running it, posting it, and asking the person.

A turn is a step, so a speaker may be an agent of any loop or a whole team, and is steered, cancelled and resumed like
any other.
"""

from typing import Literal

from teamroom.agents.assignments import peer_review, speaking_turn, speech
from teamroom.agents.assignments.talk import acceptance, transcript
from teamroom.agents.graphs import scheduler
from teamroom.agents.graphs.graph import END, End
from teamroom.agents.planning import plans
from teamroom.agents.run.job import Job
from teamroom.agents.run.state.log import JobResult
from teamroom.agents.small.strategy import strategy_for
from teamroom.agents.teams.roster import Team
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import one_line

SILENCE = JobResult(ok=True, text="")


async def speak(job: Job) -> Literal["post"]:
    """Run the speaker's turn to its end."""
    while _is_running(job):
        await scheduler.advance(job, speaking_turn.assigned)
    return "post"


async def post(job: Job) -> Literal["call_on", "ask_person"] | End:
    """Add the finished turn to the talk.

    An agent's failed turn ends a channel, and is skipped in a debate. One that failed before a resume is taken again.
    """
    if _is_unposted(job) and not _is_running(job):
        (step,) = job.plan.steps
        result = SILENCE if step.state == "cancelled" else job.state.steps.result_of(step) or SILENCE
        if result.ok or isinstance(job.run.roster.members[step.owner], Team):
            await _post_result(job, step, result)
        elif result.seq < job.log.first_seq:
            scheduler.reopen(job, {step.id})
        elif job.team.kind == "channel":
            job.end(False, f"{step.owner}'s turn failed. {result.text}")
            return END
        else:
            job.emit(ev.Notice(level="warning", text=f"{step.owner} loses this turn. {one_line(result.text)}"))
            await _post_result(job, step, SILENCE)
    return "ask_person" if _is_interrupted(job) else "call_on"


async def ask_person(job: Job) -> Literal["call_on"]:
    """Ask the person for their message after an INTERRUPT, and post it."""
    last = transcript.entries(job)[-1]
    if transcript.unposted_steers(job) or _is_running(job):  # the person has steered or retried instead
        job.withdraw_ask(f"talk{last.seq}")
        return "call_on"
    text = f"{last.speaker} hands the talk to you."
    ask = await job.ask(f"talk{last.seq}", kind="question", seat="interrupted", text=text)
    words, cue = speech.cue(ask.answer)
    ends = cue == "terminate" or (ask.verdict == "deny" and not words)
    spoke = ev.Spoke(speaker=ev.PERSON, text=words, to=last.speaker, typed=True, cue="terminate" if ends else None)
    transcript.post(job, spoke)
    return "call_on"


def begin(job: Job) -> None:
    """Start the job's talk, if it has none."""
    if job.log.talk is None:
        job.emit(ev.Plan(steps=[], made_by="talk"))


def give(job: Job, speaker: str) -> None:
    """Give a member the next turn, as a plan of one step."""
    id, roster = next(plans.unused_ids(job)), job.run.roster
    may_call_no_model = isinstance(roster.members[speaker], Team) or roster.is_played_by_person(speaker)
    with job.transaction():
        for steer in transcript.unposted_steers(job):
            if may_call_no_model or steer.to_step:  # any other is delivered as the speaker's model is called
                job.inbox.deliver(steer)
        step = ev.Step(id=id, task=f"Speak in {job.name}", owner=speaker, deliverable="reply")
        job.emit(ev.Plan(steps=[step], made_by="talk"))


def is_unfinished(job: Job) -> bool:
    """Whether the last turn has yet to be taken, posted or answered. The person can retry it at any time."""
    return _is_running(job) or _is_unposted(job) or _is_interrupted(job)


def _is_running(job: Job) -> bool:
    """Whether the turn is under way, or has ended and its task has yet to be cleared away."""
    return scheduler.has_work(job) or bool(job.plan.steps and scheduler.obsolete(job))


def _is_unposted(job: Job) -> bool:
    posted = {each.turn for each in transcript.entries(job, "speech")}
    return any(step.id not in posted for step in job.plan.steps)


def _is_interrupted(job: Job) -> bool:
    """Whether the last speaker has handed the talk to the person, who has not steered instead."""
    is_asking = any(ask.state == "open" and ask.step == job.step for ask in job.state.asks.values())
    return transcript.cue(job) == "interrupt" and (is_asking or not transcript.unposted_steers(job))


async def _post_result(job: Job, step: ev.Step, result: JobResult) -> None:
    """Post what a speaker said, with whether it accepts the solution. The model is asked that if it is not plain."""
    spoke, planned = speaking_turn.entry(job, step, result), job.plan.steps

    def keep(accepts: bool) -> None:
        if job.plan.steps is planned:  # or else the person has retried the turn
            spoke.accepts = accepts
            transcript.post(job, spoke)

    if (accepts := acceptance.plainly_accepts(job, spoke)) is None:
        await peer_review.read_verdict(job, strategy_for(await job.model()), spoke.text, keep)
    else:
        keep(accepts)

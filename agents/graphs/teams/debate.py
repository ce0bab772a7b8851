"""A debate at work: the moderator sets it up, the members speak in their order, and it is written up."""

from functools import partial
from typing import Literal

from teamroom.agents import deliverables
from teamroom.agents.assignments.talk import minutes, moderator, transcript
from teamroom.agents.graphs import finishing, turns
from teamroom.agents.graphs.graph import END, End, build
from teamroom.agents.run import tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_model
from teamroom.agents.small.strategy import strategy_for
from teamroom.workspace.journal.events import Call


async def set_up(job: Job) -> Literal["call_on"]:
    """Have the moderator cast speakers if there are none, and give the topic and a persona to each with no role."""
    turns.begin(job)
    while not job.team.members:
        await moderator.cast(job, strategy_for(await job.model()))
    while not transcript.entries(job, "topic") or moderator.without_persona(job):
        if job.chat.reply or job.exhausted():
            moderator.announce(job)
        else:
            await call_model(job, partial(moderator.setting_request, job))
    return "call_on"


async def call_on(job: Job) -> Literal["speak", "sum_up"]:
    """Give the next turn to a member, or go on to sum up."""
    if not turns.is_unfinished(job):
        if _calls_due(job) or not (speaker := _next_speaker(job)):
            return "sum_up"
        turns.give(job, speaker)
    return "speak"


async def sum_up(job: Job) -> Literal["call_on"] | End:
    """Write the minutes and end, unless the person has more to say."""
    while not job.log.result:
        has_tried_to_save = job.log.calls.results and job.chat.turns  # a new turn in the talk clears the chat
        if turns.is_unfinished(job) or (_next_speaker(job) and not _calls_due(job)):
            return "call_on"
        if calls := _calls_due(job):
            await tool_calls.run(job, calls, ["write_document"], 200)
        elif (has_tried_to_save and not job.chat.owes_reply) or job.exhausted():
            await _finish(job)
        else:
            await job.current_contract()
            await call_model(job, partial(minutes.request, job), partial(minutes.read, job))
    return END


graph = build("debate", set_up, call_on, turns.speak, turns.post, turns.ask_person, sum_up)


def _calls_due(job: Job) -> list[Call]:
    """The call that saves the minutes, if it has yet to be carried out."""
    return job.chat.reply.calls if job.chat.reply else []


async def _finish(job: Job) -> None:
    """End with the closing message. The debate has failed if nobody spoke, or the minutes were not saved."""
    said = next((turn.text for turn in reversed(job.chat.turns) if turn.calls), "")
    faults = [result.result for result in job.log.calls.results.values() if not result.ok]
    if not any(each.text for each in transcript.entries(job, "speech")):
        faults.append("Nobody spoke in the debate.")
    if not (faults or job.log.calls.results):
        faults.append(finishing.shortfall(job))
    answer = "\n".join(filter(None, [said, deliverables.summary(job.log.work)]))
    await finishing.finish(job, answer, failures=faults, may_retry=(), post=bool(faults))


def _next_speaker(job: Job) -> str | None:
    """Who speaks next, or None once the debate is over.

    Only the person can end it early, and what they say last is still answered.
    """
    members, said = job.team.members, transcript.entries(job, "speech")
    if not any(each.text for each in said if each.seq < job.log.first_seq):  # a silent debate is begun again
        said = transcript.recent(job, "speech")
    taken = sum(bool(each.turn) for each in said)
    in_order = members[taken % len(members)]
    if transcript.is_called_off(job) and not transcript.unposted_steers(job):
        return None
    is_ended_early = any(each.typed and each.cue == "terminate" for each in said)
    if taken < job.team.rounds * len(members) and not is_ended_early:
        return in_order
    unanswered = transcript.unposted_steers(job) or transcript.entries(job)[-1].kind == "steer"
    return transcript.addressee(job) or (in_order if unanswered else None)

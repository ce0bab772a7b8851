"""A channel at work: find the next speaker, give them the turn, and post what they say, until the talk ends."""

from typing import Literal

from teamroom.agents import deliverables, prompts
from teamroom.agents.assignments import speech
from teamroom.agents.assignments.talk import acceptance, answers, moderator, transcript
from teamroom.agents.graphs import finishing, turns
from teamroom.agents.graphs.graph import END, End, build
from teamroom.agents.run.activity import Halt
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_model
from teamroom.agents.run.state.log import MAJOR
from teamroom.agents.small.strategy import strategy_for
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import plural

MAX_ROUNDS = 10
REMINDERS = 2
"""How often a talk that ends without its deliverable is told so."""


async def call_on(job: Job) -> Literal["speak", "close", "wait_for_rounds"]:
    """Give the next turn to a member, asking the model who if need be, or find that the talk is over."""
    turns.begin(job)
    while not turns.is_unfinished(job):
        if _is_closing(job):
            return "close"
        if _is_capped(job):
            return "wait_for_rounds"
        reply = job.chat.reply
        if speaker := _known_speaker(job) or (reply and speech.chosen(reply.text, _candidates(job))):
            turns.give(job, speaker)
        elif reply:  # after a second such reply, the members take turns in their order
            job.emit(ev.RetryPrompt(text=prompts.render("retry.speaker")))
        else:
            await call_model(job, lambda: moderator.speaker_request(job, _candidates(job)))
    return "speak"


async def wait_for_rounds(job: Job) -> Literal["call_on"]:
    """Halt the run at the channel's `max_rounds`. A resume grants as many rounds again."""
    assert job.log.talk
    if _is_capped(job):
        if not job.log.talk.capped:
            job.emit(ev.Capped())
        rounds = plural(job.team.max_rounds or MAX_ROUNDS, "round")
        used = f"{job.name} has used its {rounds} (max_rounds). Resuming grants as many again."
        so_far = acceptance.why_unaccepted(job) or answers.text(job)
        await job.sleep(Halt("limit", f"{used}\n{so_far}".strip()))
    return "call_on"


async def close(job: Job) -> Literal["call_on"] | End:
    """End the talk with its answer, after any review, or remind the members of what is still owed."""
    await job.current_contract()
    if not _is_closing(job):
        return "call_on"
    may_retry = _reasons_to_go_on(job)
    if answers.is_in_doubt(job):
        await answers.choose(job, strategy_for(await job.model()))
    elif "missing" not in may_retry and (why := answers.why_none(job)):
        await finishing.finish(job, "", failures=[why])
    else:
        await finishing.finish(job, answers.text(job), may_retry=may_retry, post=bool(job.team.reviewer))
    return END if job.log.result else "call_on"


graph = build("channel", call_on, turns.speak, turns.post, turns.ask_person, wait_for_rounds, close)


def _is_closing(job: Job) -> bool:
    """Whether the talk is over. A nested channel cannot be resumed, so it is also over when its rounds are used."""
    if turns.is_unfinished(job):
        return False
    is_over = transcript.is_called_off(job) or (_have_members_finished(job) and not transcript.addressee(job))
    if is_over and not transcript.unposted_steers(job):
        return True
    return job.step is not None and _is_out_of_rounds(job, _known_speaker(job))


def _is_capped(job: Job) -> bool:
    """Whether the talk would go on, but for its `max_rounds`."""
    return not (turns.is_unfinished(job) or _is_closing(job)) and _is_out_of_rounds(job, _known_speaker(job))


def _reasons_to_go_on(job: Job) -> list[ev.RetryReason]:
    """What the answer may be sent back for. Nothing, if the person ended the talk or it has no rounds left."""
    if any(each.typed for each in transcript.entries(job)[-1:]) or _is_out_of_rounds(job, None):
        return []
    has_tools = any(kind.tools() and kind.can_be_made_by(job.run.roster, job.name) for kind in deliverables.KINDS)
    can_deliver = has_tools and len(transcript.recent(job, "reminder")) < REMINDERS and deliverables.missing(job, None)
    return ["missing", "review"] if can_deliver else ["review"]


def _is_out_of_rounds(job: Job, speaker: str | None) -> bool:
    """Whether the channel has no round left for this speaker.

    The person's own turn costs none, and a nested channel, which cannot be resumed, still gets a turn for a steer.
    """
    is_the_person = speaker and job.run.roster.is_played_by_person(speaker) and not job.run.options.yes
    if is_the_person or (job.step and transcript.unposted_steers(job)):
        return False
    return job.log.talk is not None and job.log.talk.spent >= (job.team.max_rounds or MAX_ROUNDS)


def _have_members_finished(job: Job) -> bool:
    """Whether a member has said TERMINATE, the solution is accepted, or nobody is left to speak."""
    if transcript.cue(job) == "terminate":
        return not acceptance.awaits_review(job)
    if job.team.reviewer:
        return acceptance.next_speaker(job, None) is None
    return not _candidates(job)


def _candidates(job: Job) -> list[str]:
    """Who may speak next: all but the last speaker, from the one after. A lone member must be spoken to first."""
    members = job.team.members
    last = next((each for each in reversed(transcript.entries(job, "speech")) if each.speaker in members), None)
    at = members.index(last.speaker) if last else -1
    others = members[at + 1 :] + members[: max(at, 0)]
    if others:
        return others
    is_spoken_to = transcript.unposted_steers(job) or last is not transcript.entries(job)[-1]
    return members if is_spoken_to else []


def _known_speaker(job: Job) -> str | None:
    """The next speaker, if code can tell who it is with no model's help."""
    members, said = job.team.members, transcript.entries(job, "speech", "reminder")
    if direct := transcript.addressee(job):
        return direct
    addressed = said[-1].to if said else speech.mention(job.task, members)
    called = addressed if addressed in members else None
    if job.team.reviewer:
        return acceptance.next_speaker(job, called)
    goes_in_order = len(members) <= 2 or job.retries.strikes >= 2 * MAJOR  # the model has twice named nobody
    return called or (_candidates(job)[0] if goes_in_order else None)

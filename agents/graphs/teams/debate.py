"""A debate at work: the moderator sets it up, the members speak in their order, and it is written up."""

from typing import Literal

from teamroom.agents import deliverables, prompts
from teamroom.agents.assignments import briefing, speech, word_limit
from teamroom.agents.assignments.speaking_turn import SpeakingTurn
from teamroom.agents.graphs import finishing
from teamroom.agents.graphs.graph import END, End, build
from teamroom.agents.graphs.talk import casting, minutes, transcript, turns
from teamroom.agents.graphs.talk.casting import MODERATOR
from teamroom.agents.models.messages import Reply, Request, Turn
from teamroom.agents.run import tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_model, call_of
from teamroom.agents.teams.roster import Agent
from teamroom.workspace.journal import events as ev


async def set_up(job: Job) -> Literal["call_on"]:
    """Have the moderator cast speakers if there are none, and give the topic and a persona to each with no role."""
    turns.begin(job)
    while not job.team.members:
        await casting.cast(job)
    while not turns.entries(job, "topic") or _uncast(job):
        if job.chat.reply or job.exhausted():
            _announce(job)
        else:
            await _ask_for_setting(job)
    return "call_on"


async def call_on(job: Job) -> Literal["speak", "sum_up"]:
    """Give the next turn to a member, or go on to sum up."""
    if not turns.is_unfinished(job):
        if _calls_due(job) or not (speaker := _next_speaker(job)):
            return "sum_up"
        turns.give(job, speaker)
    return "speak"


async def speak(job: Job) -> Literal["post"]:
    """Run the speaker's turn to its end."""
    await turns.run_turn(job, _turn_of)
    return "post"


async def post(job: Job) -> Literal["call_on", "ask_person"]:
    """Add the finished turn to the talk."""
    if spoke := turns.finished_turn(job):
        turns.post_turn(job, spoke)
    return "ask_person" if turns.is_interrupted(job) else "call_on"


async def sum_up(job: Job) -> Literal["call_on"] | End:
    """Write the minutes and end, unless the person has more to say."""
    while not job.log.result:
        is_written = job.log.calls.results and job.chat.turns and not job.chat.owes_reply
        if turns.is_unfinished(job) or (_next_speaker(job) and not _calls_due(job)):
            return "call_on"
        if calls := _calls_due(job):
            await tool_calls.run(job, calls, ["write_document"], 200)
        elif is_written or job.exhausted():
            await _finish(job)
        else:
            await _ask_for_summary(job)
    return END


graph = build("debate", set_up, call_on, speak, post, turns.ask_person, sum_up)


def _calls_due(job: Job) -> list[ev.Call]:
    """The call that saves the minutes, if it has yet to be carried out."""
    return job.chat.reply.calls if job.chat.reply else []


async def _ask_for_setting(job: Job) -> None:
    """Ask for a sharper topic, and then for each missing persona."""
    limit, language = job.team.word_limit, briefing.language(job)

    def compose() -> Request:
        if turns.entries(job, "topic"):
            cast = "".join(f"\n{each.to}: {each.text}" for each in turns.entries(job, "persona"))
            system = prompts.render("persona", limit=limit, language=language)
            asked = f"Topic: {minutes.topic(job)}{cast}\n\nThe persona and point of view of {_uncast(job)[0]}:"
        else:
            system = prompts.render("topic", limit=limit, language=language)
            asked = "\n".join(filter(None, [transcript.opening(job), transcript.plain(job, job.name)]))
        said = [Turn("user", asked, pinned=True), *job.chat.turns]
        return Request(system, said, enough=word_limit.overruns(limit), grammar=r"root ::= [^\n]+")

    await call_model(job, compose)


def _announce(job: Job) -> None:
    """Post the moderator's topic or persona, or a default if it said nothing usable, so that the debate goes on."""
    said = speech.cue(job.chat.reply.text)[0] if job.chat.reply else ""
    text = word_limit.within(said.strip('"“”'), job.team.word_limit)
    if turns.entries(job, "topic"):
        name = _uncast(job)[0]
        side = "against" if job.team.members.index(name) % 2 else "for"
        spoke = ev.Spoke(speaker=MODERATOR, kind="persona", to=name, text=text or f"You argue {side} the motion.")
    else:
        spoke = ev.Spoke(speaker=MODERATOR, kind="topic", text=text or job.task)
    turns.publish(job, spoke, job.path, job.step)


async def _ask_for_summary(job: Job) -> None:
    await job.current_contract()

    def write_up(reply: Reply) -> None:
        summary = minutes.read(reply.text)
        if summary is None and not job.retries.strikes:
            reply.fault = "Reply with the JSON object only."
            return
        summary = summary or minutes.Summary(disputed=reply.text)
        reply.text = minutes.closing(summary)
        reply.calls = [call_of("write_document", file_name=minutes.file_name(job), content=minutes.write(job, summary))]

    await call_model(job, lambda: minutes.request(job), write_up)


async def _finish(job: Job) -> None:
    said = next((turn.text for turn in reversed(job.chat.turns) if turn.calls), "")
    faults = [result.result for result in job.log.calls.results.values() if not result.ok]
    if not any(each.text for each in turns.entries(job, "speech")):
        faults.append("Nobody spoke in the debate.")
    if not (faults or job.log.calls.results):
        faults.append(finishing.shortfall(job))
    answer = "\n".join(filter(None, [said, deliverables.summary(job.log.work)]))
    await finishing.finish(job, answer, failures=faults, may_retry=(), post=bool(faults))


def _uncast(job: Job) -> list[str]:
    """The agents that have neither a role nor a persona yet."""
    cast, roster = {each.to for each in turns.entries(job, "persona")}, job.run.roster
    members = {name: roster.members[name] for name in job.team.members if not roster.is_played_by_person(name)}
    return [name for name, each in members.items() if isinstance(each, Agent) and not each.role and name not in cast]


def _next_speaker(job: Job) -> str | None:
    """Who speaks next, or None once the debate is over.

    Only the person can end it early, and what they say last is still answered.
    """
    members, said = job.team.members, turns.entries(job, "speech")
    if not any(each.text for each in said if each.seq < job.log.first_seq):  # a silent debate is begun again
        said = turns.recent(job, "speech")
    taken = sum(bool(each.turn) for each in said)
    in_order = members[taken % len(members)]
    if turns.is_called_off(job) and not turns.pending(job):
        return None
    is_ended_early = any(each.typed and each.cue == "terminate" for each in said)
    if taken < job.team.rounds * len(members) and not is_ended_early:
        return in_order
    unanswered = turns.pending(job) or turns.entries(job)[-1].kind == "steer"
    return turns.addressee(job) or (in_order if unanswered else None)


def _turn_of(job: Job, name: str) -> SpeakingTurn:
    others, limit = turns.others_than(job, name), job.team.word_limit
    persona = next((each.text for each in turns.entries(job, "persona") if each.to == name), "")
    rules = prompts.render("debate", persona=persona, others=", ".join(others), limit=limit)
    last = next((each for each in reversed(turns.entries(job, "speech")) if each.text and each.speaker in others), None)
    instruction = f"Your turn, {name}. " + (f"Answer {last.speaker} by name." if last else "Open the debate.")
    talk = (*transcript.turns(job, name), Turn("user", instruction, pinned=True))
    return SpeakingTurn(task=job.task, rules=rules, transcript=talk, others=(*others, MODERATOR), word_limit=limit)

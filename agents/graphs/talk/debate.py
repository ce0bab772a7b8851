"""A debate at work: the moderator sets it up, the members speak in their order, and it is written up."""

from teamroom.agents import prompts
from teamroom.agents.graphs import acting, briefs, deliverables, graph, review
from teamroom.agents.graphs.talk import minutes, speech, transcript, turns
from teamroom.agents.models.messages import Reply, Request, Turn
from teamroom.agents.run.consult import call_of, consult
from teamroom.agents.run.job import Job, Seat
from teamroom.agents.teams.roster import Agent
from teamroom.workspace.journal import events as ev

MODERATOR = "moderator"


def choose(job: Job) -> graph.Move:
    log = job.log
    if move := turns.unfinished(job, dispatch, post):
        return move
    if log.reply and log.reply.calls:
        return save
    if not turns.entries(job, "topic") or _uncast(job):
        return announce if log.reply or job.exhausted() else set_up
    if _next_speaker(job):
        return call_on
    return close if (log.results and log.turns and not log.owes_reply) or job.exhausted() else sum_up


async def set_up(job: Job) -> None:
    """Ask for a sharper topic, and then for each missing persona."""
    limit, language = job.team.word_limit, briefs.language(job)

    def compose() -> Request:
        if turns.entries(job, "topic"):
            cast = "".join(f"\n{each.to}: {each.text}" for each in turns.entries(job, "persona"))
            system = prompts.render("persona", limit=limit, language=language)
            asked = f"Topic: {minutes.topic(job)}{cast}\n\nThe persona and point of view of {_uncast(job)[0]}:"
        else:
            system = prompts.render("topic", limit=limit, language=language)
            asked = "\n".join(filter(None, [transcript.opening(job), transcript.plain(job, job.name)]))
        said = [Turn("user", asked, pinned=True), *job.log.turns]
        return Request(system, said, enough=speech.overruns(limit), grammar=r"root ::= [^\n]+")

    await consult(job, compose)


async def announce(job: Job) -> None:
    """A moderator that has nothing usable to say does not hold the debate up."""
    text = speech.within(speech.cue(job.log.reply.text)[0].strip('"“”'), job.team.word_limit) if job.log.reply else ""
    if turns.entries(job, "topic"):
        name = _uncast(job)[0]
        side = "against" if job.team.members.index(name) % 2 else "for"
        spoke = ev.Spoke(speaker=MODERATOR, kind="persona", to=name, text=text or f"You argue {side} the motion.")
    else:
        spoke = ev.Spoke(speaker=MODERATOR, kind="topic", text=text or job.task)
    turns.publish(job, spoke, job.path, job.step)


async def call_on(job: Job) -> None:
    speaker = _next_speaker(job)
    assert speaker
    turns.give(job, speaker)


async def dispatch(job: Job) -> None:
    await turns.run_turn(job, _seat)


async def post(job: Job) -> None:
    if spoke := turns.finished_turn(job):
        turns.post_turn(job, spoke)


async def sum_up(job: Job) -> None:
    await job.contract()

    def write_up(reply: Reply) -> None:
        summary = minutes.read(reply.text)
        if summary is None and not job.log.strikes:
            reply.fault = "Reply with the JSON object only."
            return
        summary = summary or minutes.Summary(disputed=reply.text)
        reply.text = minutes.closing(summary)
        reply.calls = [call_of("write_document", file_name=minutes.file_name(job), content=minutes.write(job, summary))]

    await consult(job, lambda: minutes.request(job), write_up)


async def save(job: Job) -> None:
    assert job.log.reply
    await acting.act(job, job.log.reply.calls, ["write_document"], 200)


async def close(job: Job) -> None:
    said = next((turn.text for turn in reversed(job.log.turns) if turn.calls), "")
    faults = [result.result for result in job.log.results.values() if not result.ok]
    if not any(each.text for each in turns.entries(job, "speech")):
        faults.append("Nobody spoke in the debate.")
    missing = faults or deliverables.missing(job, None) or ([] if job.log.results else [deliverables.shortfall(job)])
    answer = "\n".join(filter(None, [said, deliverables.summary(job), *missing]))
    if missing:
        job.finish(False, answer)
    elif review.is_due(job, answer):
        await review.read(job, answer)
    else:
        review.finish(job, answer, aloud=False)


def _uncast(job: Job) -> list[str]:
    cast, roster = {each.to for each in turns.entries(job, "persona")}, job.run.roster
    members = {name: roster.members[name] for name in job.team.members if not roster.is_seat(name)}
    return [name for name, each in members.items() if isinstance(each, Agent) and not each.role and name not in cast]


def _next_speaker(job: Job) -> str | None:
    """Only the person can end a debate early, and what they say last is still answered."""
    members, said = job.team.members, turns.entries(job, "speech")
    if not any(each.text for each in said if each.seq < job.log.first_seq):  # a silent debate is begun again
        said = [each for each in said if each.seq > job.log.first_seq]
    in_order = members[(spoken := sum(bool(each.turn) for each in said)) % len(members)]
    if turns.is_called_off(job) and not turns.pending(job):
        return None
    if spoken < job.team.rounds * len(members) and not any(each.typed and each.cue == "terminate" for each in said):
        return in_order
    unanswered = turns.pending(job) or turns.entries(job)[-1].kind == "steer"
    return turns.addressee(job) or (in_order if unanswered else None)


def _seat(job: Job, name: str) -> Seat:
    others, limit = [each for each in job.team.members if each != name], job.team.word_limit
    persona = next((each.text for each in turns.entries(job, "persona") if each.to == name), "")
    rules = prompts.render("debate", persona=persona, others=", ".join(others), limit=limit)
    last = next((each for each in reversed(turns.entries(job, "speech")) if each.text and each.speaker in others), None)
    order = f"Your turn, {name}. " + (f"Answer {last.speaker} by name." if last else "Open the debate.")
    talk = (*transcript.turns(job, name), Turn("user", order, pinned=True))
    return Seat(rules, talk, (*others, MODERATOR), word_limit=limit)


work = graph.build(
    "debate",
    [turns.convene, set_up, announce, call_on, dispatch, post, turns.hand_over, sum_up, save, close],
    choose,
)

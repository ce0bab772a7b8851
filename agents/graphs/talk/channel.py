"""A channel at work: find the next speaker, give them the turn, and post what they say, until the talk ends."""

from teamroom.agents import prompts
from teamroom.agents.graphs import deliverables, graph, plans, review, strategies
from teamroom.agents.graphs.talk import acceptance, speech, transcript, turns
from teamroom.agents.models.messages import Request, Turn, record
from teamroom.agents.run import structured
from teamroom.agents.run.activity import Halt
from teamroom.agents.run.consult import consult
from teamroom.agents.run.job import Job, Seat
from teamroom.agents.run.state import SETBACK
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import one_line, plural, shorten

MAX_ROUNDS = 10
CANDIDATES = 8
"""The last messages, among which the answer is sought."""
REMINDERS = 2
"""How often a talk that ends without its deliverable is told so."""


def choose(job: Job) -> graph.Move:
    if move := turns.unfinished(job, dispatch, post):
        return move
    if not turns.pending(job) and (turns.is_called_off(job) or (_is_over(job) and not turns.addressee(job))):
        return find_answer if _is_in_doubt(job) else close
    speaker = _known_speaker(job)
    if _is_spent(job, speaker):
        return cap if not job.step else find_answer if _is_in_doubt(job) else close
    return call_on if speaker or job.log.reply else pick


async def pick(job: Job) -> None:
    def compose() -> Request:
        names = _candidates(job)
        system = prompts.render("pick", members=_introduced(job, job.team.members))
        question = " ".join([job.log.complaint, f"Who speaks next: {' or '.join(names)}?"]).strip()
        asked = [*transcript.turns(job, job.name), Turn("user", question, pinned=True)]
        return Request(system, asked, schema=record(next={"enum": names}))

    await consult(job, compose)


async def call_on(job: Job) -> None:
    """A picker that names nobody is asked once more. After that, the members take turns in their order."""
    names, reply = _candidates(job), job.log.reply
    speaker = _known_speaker(job) or speech.chosen(reply.text if reply else "", names)
    if speaker:
        turns.give(job, speaker)
    else:
        job.emit(ev.Setback(text="Give one of the names, and nothing else."))


async def dispatch(job: Job) -> None:
    await turns.run_turn(job, _seat)


async def post(job: Job) -> None:
    if spoke := turns.finished_turn(job):
        await acceptance.post(job, spoke)


async def find_answer(job: Job) -> None:
    """The last message may be only thanks. If the reply is unreadable, or there is no room for it, that one counts."""
    said, last = _spoken(job)[-CANDIDATES:], turns.entries(job)[-1].seq
    listed = [f"{number}. {each.speaker}: {shorten(each.text, 1500)}" for number, each in enumerate(said, 1)]

    def keep(fields: structured.Fields) -> None:
        number = fields.get("message")
        number = number if isinstance(number, int) and 0 <= number <= len(said) else len(said)
        job.emit(ev.Chose(entry=said[number - 1].seq if number else None, after=last))

    if job.run.limit_reached():
        keep({})
        return
    asked = [Turn("user", "\n\n".join([f"The request: {job.task}", *listed]), pinned=True)]
    schema = record(message={"enum": list(range(len(said) + 1))})
    request = Request(prompts.render("answer"), asked, schema=schema, schema_name="answer")
    await structured.ask(job, strategies.of(await job.model()).for_fields(request), "finding the answer", keep)


async def cap(job: Job) -> None:
    assert job.log.talk
    if not job.log.talk.capped:
        job.emit(ev.Capped())
    used = f"{job.name} has used its {plural(_most(job), 'round')} (max_rounds). Resuming grants as many again."
    await job.sleep(Halt("limit", "\n".join(filter(None, [used, _unaccepted(job) or _answer(job)]))))


async def close(job: Job) -> None:
    await job.contract()
    if choose(job) is not close:
        return
    answer = _answer(job)
    missing = deliverables.missing(job, answer)
    reminders = [each for each in turns.entries(job, "reminder") if each.seq > job.log.first_seq]
    can_mend = any(plans.able(job, kind) for kind in ("file", "chart", "finding")) and deliverables.missing(job, None)
    by_person = any(each.typed for each in turns.entries(job)[-1:])
    may_go_on = not (by_person or _is_spent(job, None))
    if can_mend and len(reminders) < REMINDERS and may_go_on:
        _remind(job, ev.Setback(text=f"Not done yet. {' '.join(missing)}"))
    elif why := _unaccepted(job):
        job.finish(False, why)
    elif missing or not all(each.ok for each in _answering(job)):
        said = answer or "".join(each.text for each in _spoken(job)[-1:])
        job.finish(False, "\n".join(filter(None, [said, " ".join(missing)])))
    elif review.is_due(job, answer):
        await review.read(job, answer)
    elif may_go_on and (unmet := review.send_back(job)):
        _remind(job, ev.Setback(text=unmet, of_review=True))
    else:
        review.finish(job, answer or deliverables.summary(job), aloud=bool(job.team.reviewer))


def _remind(job: Job, setback: ev.Setback) -> None:
    with job.run.host.journal.transaction():
        job.emit(setback)
        job.emit(ev.Spoke(speaker=job.name, text=setback.text, kind="reminder"))


def _most(job: Job) -> int:
    return job.team.max_rounds or MAX_ROUNDS


def _is_spent(job: Job, speaker: str | None) -> bool:
    """The person's own turn costs no round, and a nested channel, which cannot be resumed, still hears a steer."""
    free = (speaker and job.run.roster.is_seat(speaker) and not job.run.options.yes) or (
        job.step and turns.pending(job)
    )
    return job.log.talk is not None and job.log.talk.spent >= _most(job) and not free


def _is_over(job: Job) -> bool:
    if turns.cue(job) == "terminate":
        return not acceptance.awaits_review(job)
    if job.team.reviewer:
        return acceptance.next_speaker(job, None) is None
    return not _candidates(job)


def _candidates(job: Job) -> list[str]:
    """All but the last speaker, starting with the one after. A lone member speaks again only when spoken to."""
    members = job.team.members
    last = next((each for each in reversed(turns.entries(job, "speech")) if each.speaker in members), None)
    at = members.index(last.speaker) if last else -1
    others = members[at + 1 :] + members[: max(at, 0)]
    return others or (members if turns.pending(job) or last is not turns.entries(job)[-1] else [])


def _known_speaker(job: Job) -> str | None:
    """Whoever code can tell is next, with no model's help."""
    members, said = job.team.members, turns.entries(job, "speech", "reminder")
    if direct := turns.addressee(job):
        return direct
    called = (said[-1].to if said[-1].to in members else None) if said else speech.mention(job.task, members)
    if job.team.reviewer:
        return acceptance.next_speaker(job, called)
    names = _candidates(job)
    return called or (names[0] if len(members) <= 2 or job.log.strikes >= 2 * SETBACK else None)


def _spoken(job: Job) -> list[ev.Spoke]:
    return [each for each in turns.entries(job, "speech") if each.text and not each.typed and each.cue != "interrupt"]


def _chosen(job: Job) -> ev.Chose | None:
    chosen = job.log.talk and job.log.talk.chosen
    return chosen if chosen and all(each.seq <= chosen.after for each in _spoken(job)) else None


def _is_in_doubt(job: Job) -> bool:
    return not job.team.reviewer and len(_spoken(job)) > 1 and not _chosen(job)


def _answering(job: Job) -> list[ev.Spoke]:
    """The entry that is the answer, if any."""
    chosen = _chosen(job)
    return [each for each in _spoken(job) if each.seq == chosen.entry] if chosen else _spoken(job)[-1:]


def _answer(job: Job) -> str:
    if job.team.reviewer:
        solution = acceptance.standing(job).solution
        return solution.text if solution else ""
    return "".join(each.text for each in _answering(job))


def _unaccepted(job: Job) -> str:
    now = acceptance.standing(job)
    if not job.team.reviewer or now.accepted:
        return ""
    last = f" The last one was: {now.solution.text}" if now.solution else ""
    why = f"\n{transcript.line(now.objection)}" if now.objection and now.objection.text else ""
    return f"No solution was accepted.{last}{why}"


def _introduced(job: Job, names: list[str]) -> str:
    roles = {name: " ".join(agent.role for agent in job.run.roster.agents_in(name).values()) for name in names}
    return "\n".join(f"- {name}: {one_line(role, 200)}".rstrip(": ") for name, role in roles.items())


def _seat(job: Job, name: str) -> Seat:
    others = [each for each in job.team.members if each != name]
    solution, talk = _answer(job) if acceptance.judges(job, name) else "", transcript.turns(job, name)
    prompt = "judge" if solution else "solver" if job.team.reviewer else "channel"
    rules = prompts.render(prompt, members=_introduced(job, others) or "- nobody")
    may_end = not (job.team.reviewer or talk[-1].pinned) and any(turn.role == "assistant" for turn in talk)
    return Seat(rules, talk, tuple(others), solution=solution, may_end=may_end)


work = graph.build(
    "channel", [turns.convene, pick, call_on, dispatch, post, turns.hand_over, find_answer, cap, close], choose
)

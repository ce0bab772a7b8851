"""One agent's turn in a talk: checking its message, and offering the turn to the person."""

import re

from teamroom.agents.graphs import strategies
from teamroom.agents.graphs.checks import deliverables, word_limit
from teamroom.agents.graphs.judging import claims
from teamroom.agents.graphs.talk import speech
from teamroom.agents.run.job import Job
from teamroom.workspace.journal.events import Names, Setback

_CITATION = re.compile(r" ?\[(S\d+)\]| ?\bhttps?://[^\s)>\]]*[\w/]")


async def check(job: Job, reply: str, *, returns: int) -> None:
    """End the turn with this message, or send it back.

    One that is too long, or cites what its speaker never saw, is sent back once and then corrected by code.
    """
    seat = job.seat
    assert seat
    text, cue = speech.cue(speech.own_words(reply, job.name, seat.others))
    faults = []
    if seat.word_limit:
        if unseen := _unseen(job, job.path, text):
            faults.append(f"You have not looked up {', '.join(each.strip() for each in unseen)}, so do not cite it.")
        if (length := word_limit.length(text)) > seat.word_limit:
            faults.append(f"That was {length} words. Say it in at most {seat.word_limit}.")
        text = corrected(job, job.path, text, seat.word_limit)
    if not (text or (cue and not seat.word_limit)):
        job.emit(Setback(text="You said nothing. Give your message."))
    elif faults and not job.retries.refusals:
        job.emit(Setback(text=" ".join(faults)))
    elif job.retries.refusals or not await claims.hold_up(job, text, returns):
        if seat.word_limit and not strategies.of(await job.model()).cites:  # a debate's minutes quote what is cited
            text = await claims.with_citations(job, text)
        job.finish(True, f"{text}\n{(cue or '').upper()}".strip())


def corrected(job: Job, speaker: Names, text: str, limit: int) -> str:
    """The text without citations of what the speaker never saw, and cut to the word limit."""
    for citation in _unseen(job, speaker, text):
        text = text.replace(citation, "")
    return word_limit.within(text, limit)


def _unseen(job: Job, speaker: Names, text: str) -> list[str]:
    state = job.state
    own = {id for log in state.logs.values() if log.path == speaker for id in log.evidence.sources}
    known = " ".join([job.task, *(f"{state.sources[id].location} {state.sources[id].text}" for id in own)])
    return [
        found[0]
        for found in _CITATION.finditer(text)
        if not (found[1] in own if found[1] else found[0].strip() in known)
    ]


async def offer(job: Job) -> None:
    """Offer this agent's turn to the person. If the job has no outcome afterwards, the model takes it."""
    run, call = job.run, f"seat{job.log.first_seq}"
    asks = run.state.asks.values()
    handed_over = run.options.yes or any(ask.seat and ask.path == job.path and ask.verdict == "always" for ask in asks)
    if (
        job.chat.replies
        or job.chat.briefed
        or (handed_over and not any(a.call == call and a.state == "answered" for a in asks))
    ):
        job.withdraw_ask(call)
        return
    judges = bool(job.seat and job.seat.solution)
    text = f"Your turn as {job.name}" + (": accept the solution, or say what to change." if judges else ".")
    detail = "" if job.seat else job.task
    ask = await job.ask(call, kind="question", seat="judges" if judges else "speaks", text=text, detail=detail)
    if judges and ask.verdict in ("approve", "deny"):
        job.finish(True, "Accepted." if ask.verdict == "approve" else f"Rejected. {ask.answer}".strip(), typed=True)
    elif ask.verdict == "deny" and not ask.answer:
        job.finish(bool(job.seat), "TERMINATE" if job.seat else "You declined the step.", typed=True)
    elif ask.answer and (job.seat or not deliverables.missing(job, ask.answer)):
        job.finish(True, ask.answer, typed=True)
    elif ask.answer and ask.answer not in [steer.text for steer in job.steers()]:  # the model makes the file from it
        run.emit(run.state.new_steer(run.id, ask.answer, job.name, caught=True))

"""Letting the person take the turn of an agent that has `interrupt = "always"`."""

from teamroom.agents import deliverables
from teamroom.agents.assignments.speaking_turn import SpeakingTurn
from teamroom.agents.run.job import Job


async def offer_turn(job: Job) -> None:
    """Ask the person for this agent's words. If the job has no result afterwards, the model takes the turn.

    Their words are the result, unless more is owed, such as a file. The model then gets them as a steer.
    """
    call, is_turn = f"seat{job.log.first_seq}", job.assignment.is_turn
    if job.chat.replies or job.chat.briefed or _is_left_to_the_model(job, call):
        job.withdraw_ask(call)
        return
    judges = isinstance(job.assignment, SpeakingTurn) and bool(job.assignment.solution)
    text = f"Your turn as {job.name}" + (": accept the solution, or say what to change." if judges else ".")
    detail = "" if is_turn else job.task
    ask = await job.ask(call, kind="question", seat="judges" if judges else "speaks", text=text, detail=detail)
    if judges and ask.verdict in ("approve", "deny"):
        job.end(True, "Accepted." if ask.verdict == "approve" else f"Rejected. {ask.answer}".strip(), typed=True)
    elif ask.verdict == "deny" and not ask.answer:
        job.end(is_turn, "TERMINATE" if is_turn else "You declined the step.", typed=True)
    elif ask.answer and not deliverables.missing(job, ask.answer):
        job.end(True, ask.answer, typed=True)
    elif ask.answer and ask.answer not in [steer.text for steer in job.inbox.steers()]:
        job.run.emit(job.state.new_steer(job.run.id, ask.answer, job.name, caught=True))


def _is_left_to_the_model(job: Job, call: str) -> bool:
    """Whether --yes or an earlier "always" passes the turn on, and the person has not already answered for it."""
    asks = job.state.asks.values()
    is_answered = any(ask.call == call and ask.state == "answered" for ask in asks)
    is_passed_on = any(ask.seat and ask.path == job.path and ask.verdict == "always" for ask in asks)
    return (job.run.options.yes or is_passed_on) and not is_answered

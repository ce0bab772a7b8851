"""One model call for a job: wait until it is allowed, pass on steers, stream, and journal the reply."""

import asyncio
import json
from collections.abc import Callable
from dataclasses import replace

from teamroom.agents.models import prices, window
from teamroom.agents.models.client import Model, ToolsRefused
from teamroom.agents.models.messages import ModelError, Reply, Request
from teamroom.agents.models.wire import faults
from teamroom.agents.network import is_loopback
from teamroom.agents.run import editions, fallback, limits, streaming
from teamroom.agents.run.activity import Halt
from teamroom.agents.run.job import Job
from teamroom.agents.run.models import PendingCall
from teamroom.workspace.journal import events as ev
from teamroom.workspace.text.wording import one_line

EXPECTED_OUTPUT = 500
"""Tokens reserved for a reply until its real size is known."""
FORGETS_AFTER = 25
"""Old turns are dropped from a job's conversation once in this many replies. The journal keeps them all."""
GRACE = 5
"""Seconds past --max-time that a call under way may take."""


async def call_model(job: Job, compose: Callable[[], Request], shape: Callable[[Reply], None] | None = None) -> None:
    """Ask for the job's next reply and journal it.

    `compose` builds the request, and `shape` may amend the reply. If the call is interrupted or the model changes, no
    reply is journaled, and the caller must call again.
    """
    if not (model := await ready_model(job)):
        return
    await editions.withdraw_outdated(job.run)
    job.inbox.deliver_all()
    if job.chat.replies % FORGETS_AFTER == 0:
        job.chat.turns = window.forget(job.chat.turns, model.window)
    request = with_instructions(job, compose())
    if job.member.temperature is not None:
        request = replace(request, temperature=job.member.temperature)

    def keep(reply: Reply) -> None:
        if reply.cut_off or reply.looped:
            reply.fault = faults.CUT_OFF if reply.cut_off else faults.LOOPED
        if shape and not reply.cut_off:
            shape(reply)
        journal_reply(job, reply, as_json=request.schema is not None or faults.is_bad_call(reply))
        if reply.fault:
            job.emit(ev.RetryPrompt(text=reply.fault, why=faults.cause(reply.fault)))

    try:
        await complete(job, model, request, keep)
    except ModelError as error:
        await recover(job, model, error)


async def recover(job: Job, model: Model, error: ModelError) -> None:
    """Go on with a fallback, or halt the run. A side question halts nothing, and the error is its job's to report."""
    if not job.is_for_a_question:
        await fallback.recover(job.run, job.member, error, model.endpoint.spec)
    elif not fallback.switch(job.run, job.member, error, model.endpoint.spec):
        raise error


def with_instructions(job: Job, request: Request) -> Request:
    """The request with the person's standing instructions added to its system prompt."""
    return replace(request, system=job.run.instructions.added_to(request.system, job.window))


async def ready_model(job: Job) -> Model | None:
    """Wait until a call is allowed, and return the job's model, or None if it was switched meanwhile."""
    model = await job.model()
    await _wait_until_allowed(job, model)
    return model if model is fallback.current(job.run, job.member) else None


async def complete(job: Job, model: Model, request: Request, keep: Callable[[Reply], object], aside: str = "") -> None:
    """Make one model call.

    Unless it is interrupted, `keep` journals the reply in one transaction with its usage. `aside` labels a call that is
    no part of the job's conversation. Clients see that label, and no streamed text.
    """
    run, estimate = job.run, min(window.size(request), model.window)
    plain = not (request.schema or aside) and (model.tool_mode(request) == "native" or not request.tools)
    file_name, heading = (request.file_name, "") if request.file_name else job.assignment.draft_of()
    display = streaming.Display(job, model, estimate, plain=plain, aside=aside, file_name=file_name, heading=heading)
    call = asyncio.create_task(model.complete(request, display))
    run.models.pending[call] = PendingCall(
        job.path, job.step, reservation(model, request), is_loopback(model.endpoint.url)
    )
    try:
        try:
            reply = await _within_time(job, call)
        finally:
            del run.models.pending[call]
            display.waiting("")
    except asyncio.CancelledError:
        with run.services.journal.transaction():
            display.record({"content": display.draft, "interrupted": True})
            if not aside:
                job.emit(ev.Interrupted(text=display.draft))
            job.emit(streaming.usage(job, model, Reply(display.draft), estimate))
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        return
    except ToolsRefused:
        run.note_profile(model)
        text = f"{model.endpoint.spec} is now asked for JSON in place of native tool calls: its server refuses them."
        job.emit(ev.Notice(level="info", text=text))
        run.activity.wake()
        return
    except ModelError as error:
        display.failed(str(error))
        run.activity.wake()
        raise
    display.show_draft()
    usage = streaming.usage(job, model, reply, estimate)
    with run.services.journal.transaction():
        run.note_profile(model)
        display.record(reply.received | ({"from_cache": True} if reply.reused else {}))
        if reply.finish_reason:
            reason = one_line(reply.finish_reason, 80)
            job.emit(ev.Notice(level="warning", text=f"{model.endpoint.spec} cut its reply short ({reason})."))
        keep(reply)
        job.emit(usage)


def reservation(model: Model, request: Request) -> limits.Reservation:
    """The tokens and cost that a request is expected to use."""
    estimate = min(window.size(request), model.window)
    return limits.Reservation(estimate + EXPECTED_OUTPUT, prices.cost(model.endpoint, estimate, EXPECTED_OUTPUT) or 0)


async def _within_time(job: Job, call: asyncio.Task[Reply]) -> Reply:
    """Await the call, cancelling it once --max-time has passed. The limit is read anew, as it can be raised."""
    run = job.run
    try:
        while run.options.max_time and not call.done():
            if (left := run.options.max_time + GRACE - run.activity.seconds) <= 0:
                call.cancel()
            await asyncio.wait([call], timeout=left if left > 0 else None)
    except asyncio.CancelledError:
        call.cancel()
        await asyncio.wait([call])
        raise
    return await call


def journal_reply(job: Job, reply: Reply, *, as_json: bool = False) -> None:
    """Store a reply. Each tool call's id is the reply's seq and the call's position, whatever the server called it."""
    seq = job.run.services.journal.last_seq() + 1
    calls = [ev.Call(f"c{seq:06}{index:02}", call.name, call.arguments) for index, call in enumerate(reply.calls)]
    event = ev.Replied(text=reply.text, calls=calls, as_json=as_json)
    event.reasoning, event.thoughts, event.echo = reply.reasoning, reply.thoughts, reply.echo
    with job.transaction():
        job.emit(event)
        if calls and reply.text:
            job.say(reply.text)


def call_of(tool: str, **arguments: object) -> ev.Call:
    """A tool call made by code on a model's behalf. It gets its id when it is journaled."""
    return ev.Call("", tool, json.dumps(arguments, ensure_ascii=False))


async def _wait_until_allowed(job: Job, model: Model) -> None:
    """Sleep while the run is paused, is at a limit, or has a model that has failed or cannot hold the goal.

    What the person has just typed is read first, so that a steer is in this call. Their question waits for neither.
    """
    run, waited = job.run, False
    while True:
        halt: Halt | None
        if run.models.failure:
            halt = run.models.failure
        elif overflow := limits.overflow(run.goal, model.endpoint.window):
            halt = Halt("failed", overflow)
        elif limit := run.limit_reached():
            halt = Halt("limit", limit)
        elif job.is_for_a_question:
            break
        elif run.state.paused and not (run.single_steps or run.is_ending):
            halt = None
        elif run.state.typed:
            await job.sleep()
            continue
        else:
            break
        if not waited:
            job.mark(waiting=(waited := True))
        await job.sleep(halt)
    if not job.is_for_a_question:
        run.single_steps = max(run.single_steps - 1, 0)
    if waited:
        job.mark(waiting=False)

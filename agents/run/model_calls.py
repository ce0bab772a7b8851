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
from teamroom.agents.run.run import Run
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
            job.emit(ev.RetryPrompt(text=faults.prompt(reply), why=faults.cause(reply.fault, reply.objection)))

    try:
        await complete(job, model, request, keep)
    except ModelError as error:
        await recover(job, model, error)


async def recover(job: Job, model: Model, error: ModelError) -> None:
    """Go on with a fallback, or halt the run. A side question halts nothing, and the error is its job's to report."""
    if fallback.switch(job.run, job.member, error, model.endpoint.spec):
        return
    if job.is_for_a_question:
        raise error
    await fallback.halt(job.run, error)


def with_instructions(job: Job, request: Request) -> Request:
    """The request with the person's standing instructions added to its system prompt."""
    return replace(request, system=job.run.instructions.added_to(request.system, job.window))


async def ready_model(job: Job) -> Model | None:
    """Wait until a call is allowed, and return the job's model, or None if it was switched meanwhile.

    A pause holds the call. So does what the person has just typed, until it is read, so that a steer is in this call.
    Their side question waits for neither.
    """
    run, model, has_waited = job.run, await job.model(), False
    can_be_held = not job.is_for_a_question
    while True:
        is_paused = run.state.paused and not (run.single_steps or run.is_ending)
        if (halt := _halt(run, model)) or (can_be_held and is_paused):
            if not has_waited:
                job.mark("waiting")
            has_waited = True
        elif not (can_be_held and run.state.typed):
            break
        await job.sleep(halt)
    if can_be_held and run.single_steps:
        run.single_steps -= 1
    if has_waited:
        job.mark("running")
    return model if model is fallback.current(run, job.member) else None


async def complete(job: Job, model: Model, request: Request, keep: Callable[[Reply], object], aside: str = "") -> None:
    """Make one model call.

    Unless it is interrupted, `keep` journals the reply in one transaction with its usage. `aside` labels a call that is
    no part of the job's conversation. Clients see that label, and no streamed text.
    """
    run, display = job.run, streaming.Display(job, model, request, aside)
    tokens = display.estimate + EXPECTED_OUTPUT
    cost = prices.cost(model.endpoint, display.estimate, EXPECTED_OUTPUT) or 0
    call = asyncio.create_task(model.complete(request, display))
    run.models.pending[call] = PendingCall(job.path, job.step, tokens, cost, is_loopback(model.endpoint.url))
    try:
        try:
            reply = await _within_time(job, call)
        finally:
            del run.models.pending[call]
            display.waiting("")
    except asyncio.CancelledError:
        with job.transaction():
            display.record({"content": display.draft, "interrupted": True})
            if not aside:
                job.emit(ev.Interrupted(text=display.draft))
            job.emit(display.usage(Reply(display.draft)))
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
    usage = display.usage(reply)
    with job.transaction():
        run.note_profile(model)
        display.record(reply.received | ({"from_cache": True} if reply.reused else {}))
        if reply.finish_reason:
            reason = one_line(reply.finish_reason, 80)
            job.emit(ev.Notice(level="warning", text=f"{model.endpoint.spec} cut its reply short ({reason})."))
        keep(reply)
        job.emit(usage)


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


def _halt(run: Run, model: Model) -> Halt | None:
    """How the run is to end, if a model has failed, this one cannot hold the goal, or a limit is reached."""
    if run.models.failure:
        return run.models.failure
    if overflow := limits.overflow(run.goal, model.endpoint.window):
        return Halt("failed", overflow)
    return Halt("limit", limit) if (limit := run.limit_reached()) else None

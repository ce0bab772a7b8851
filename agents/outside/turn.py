"""One turn of an outside agent, from a prompt to its answer. It stands where another agent has a model call."""

import asyncio
import copy
import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from acp import schema

from teamroom.agents.models.messages import Reply
from teamroom.agents.outside import permissions, prompting
from teamroom.agents.outside.program import Failure
from teamroom.agents.outside.progress import Progress
from teamroom.agents.outside.session import PermissionRequest, Session, ToolRequest
from teamroom.agents.outside.work import Work
from teamroom.agents.run import model_calls, tool_calls
from teamroom.agents.run.job import Job
from teamroom.agents.run.models import PendingCall
from teamroom.agents.tools.approval import Refused
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import exchanges
from teamroom.workspace.journal.signals import Holdup

WINDING_UP = 10
"""Seconds that an agent gets to end a cancelled turn. It is then ended, and started again."""
RESULT_TOKENS = 8000
"""For the result of one of teamroom's tools."""
CUT_OFF = "Your turn ended before you had finished. Go on, and end with your answer in full."


async def take(job: Job) -> None:
    """Have the agent take a turn, and journal its answer.

    If the turn is interrupted there is none, and the caller must call again. If the agent fails, the job has ended.
    """
    work = Work.of(job)
    progress = Progress(job, work.copy)
    try:
        while not work.take_place():
            progress.waiting(Holdup.QUEUE)
            await job.sleep()
        progress.waiting("")
        if not await model_calls.ready_model(job):
            return
        keeps_files, is_single_step = work.copy.exists, job.state.paused
        await work.update_copy()
        if work.session and work.session.program.is_gone:
            await work.end_session()
        is_new = work.session is None
        progress.waiting("starting")
        session = work.session or await work.start()
        if (job.state.paused and not is_single_step) or job.run.limit_reached():  # all that may have taken a while
            await model_calls.ready_model(job)
        await prompting.catch_up(job, work.take_news())
        text = prompting.opening(job, keeps_files=keeps_files) if is_new else prompting.following(job, work.heard)
        work.heard = len(job.chat.turns)
        await _Turn(work, session, progress, text).run()
    except Failure as failure:
        job.end(False, str(failure))
    finally:
        progress.waiting("")


class _Turn:
    def __init__(self, work: Work, session: Session, progress: Progress, text: str) -> None:
        self._work, self._job, self._session, self._progress, self._text = work, work.job, session, progress, text
        self._used_before = copy.copy(work.used)
        self._is_paused = False
        self._cancelled_at: float | None = None

    async def run(self) -> None:
        session, self._prompt = self._session, self._session.prompt(self._text)
        self._progress.waiting("working")
        try:
            with self._watching():
                await self._follow()
            reason = None if self._cancelled_at else (await session.result_of(self._prompt)).stop_reason
        except (Failure, asyncio.CancelledError):
            self._record(None)
            raise
        self._record(reason)
        if reason == "refusal":
            raise Failure(f"{self._job.name} refused to go on with its task. Word that another way.")
        if not self._prompt.done():
            await self._work.end_session()

    async def _follow(self) -> None:
        """Act on all that the agent sends until its turn ends, or it has had its time to wind up."""
        session = self._session
        while session.received or not self._prompt.done():
            if self._is_to_stop():
                self._cancel()
            if session.received:
                await self._act_on(session.received.popleft())
            elif not self._cancelled_at:
                await session.wait(self._deadline())
            elif time.monotonic() < (until := self._cancelled_at + WINDING_UP):
                with suppress(Failure):
                    await session.wait(until)
            else:
                return

    def _is_to_stop(self) -> bool:
        """The protocol has no way to speak during a turn, so a steer or a pause ends it, between two calls."""
        job = self._job
        if (deadline := self._deadline()) and time.monotonic() >= deadline:
            return True
        is_held = self._is_paused and job.state.paused and not job.is_for_a_question
        return bool(is_held or job.inbox.unread_steers()) and not self._progress.is_in_a_call

    def _deadline(self) -> float | None:
        run = self._job.run
        if not run.options.max_time:
            return None
        return time.monotonic() + run.options.max_time + model_calls.GRACE - run.activity.seconds

    def _cancel(self, *_: object) -> None:
        if not (self._cancelled_at or self._prompt.done()):
            self._cancelled_at = time.monotonic()
            self._session.cancel()
            self._withdraw_asks()

    def _withdraw_asks(self, *_: object) -> None:
        """A halted run keeps them, for the person to answer before it goes on."""
        if not self._job.run.ended.done():
            self._work.permissions.withdraw_open()

    @contextmanager
    def _watching(self) -> Iterator[None]:
        """Be woken by the person's commands. Esc cancels the run's pending calls, so a task stands for this one."""
        job, run = self._job, self._job.run

        def on_event(event: ev.Event) -> None:
            if event.run == run.id and isinstance(event, ev.Steer | ev.Understood | ev.Held):
                self._is_paused |= isinstance(event, ev.Held) and event.paused
                self._session.wake()

        stand_in = asyncio.create_task(asyncio.Event().wait())
        stand_in.add_done_callback(self._cancel)
        self._prompt.add_done_callback(self._withdraw_asks)
        run.models.pending[stand_in] = PendingCall(job.path, job.step)
        run.services.journal.listeners.append(on_event)
        try:
            yield
        finally:
            run.services.journal.listeners.remove(on_event)
            del run.models.pending[stand_in]
            self._prompt.remove_done_callback(self._withdraw_asks)
            stand_in.remove_done_callback(self._cancel)
            stand_in.cancel()

    async def _act_on(self, item: object) -> None:
        is_open = not (self._cancelled_at or self._prompt.done())
        match item:
            case schema.UsageUpdate():
                self._work.used.apply(item)
            case PermissionRequest():
                chosen = None
                try:
                    chosen = await self._decide(item) if is_open else None
                finally:
                    if not item.chosen.done():
                        item.chosen.set_result(chosen)
            case ToolRequest():
                result = await self._call_tool(item) if is_open and not item.result.done() else (False, "Cancelled.")
                if not item.result.done():
                    item.result.set_result(result)
            case _:
                self._progress.apply(item)

    async def _decide(self, request: PermissionRequest) -> str | None:
        """The option that answers a request for permission, or None to call it off, as when the turn is cancelled."""
        job, call = self._job, self._progress.note_call(request.call, is_due=True)
        yes, no = (permissions.option(request.options, allow=allow) for allow in (True, False))
        if job.is_for_a_question:
            return no
        if yes is None:
            job.warn(
                f"{job.name} was refused a request, as it offers no way to allow it only once: "
                f"{call.subject(self._work.copy)}. If it may always do that, allow it in its own settings."
            )
            return no
        if call.is_to_teamroom(tool_calls.offered(job)):
            return yes
        try:
            await self._work.permissions.seek(call)
        except Refused as refused:
            text = f"The person refused this: {call.subject(self._work.copy)}. They say: {refused.answer}"
            if refused.answer and all(turn.text != text for turn in job.chat.turns):
                self._cancel()  # the protocol's refusal has no room for a reason
                job.emit(ev.Briefed(text=text))
            return None if self._cancelled_at else no
        return None if self._cancelled_at else yes

    async def _call_tool(self, request: ToolRequest) -> tuple[bool, str]:
        """Carry out a call to one of teamroom's tools as any agent's is: journaled, approved, and with its sources."""
        job = self._job
        if why := job.exhausted():
            self._cancel()
            return False, why
        words, thoughts = self._progress.take()
        call = ev.Call("", request.name, ev.encode(request.arguments).decode())
        model_calls.journal_reply(job, Reply(words, calls=[call], reasoning=thoughts))
        assert job.chat.reply
        (call,) = job.chat.reply.calls
        await tool_calls.run(job, [call], tool_calls.offered(job), RESULT_TOKENS)
        finished = job.log.calls.results[call.id]
        if job.log.calls.writes or finished.outcome is ev.Outcome.SENT:  # a colleague's reply may name a new file
            await self._work.update_copy()
            self._work.outdated -= finished.saw.keys()
        return finished.ok, f"{finished.result}\n\n{self._work.take_news()}".strip()

    def _record(self, reason: schema.StopReason | None) -> None:
        """Journal the turn. With no reason for its end, it was cut short."""
        job, (words, thoughts) = self._job, self._progress.take()
        sent = {"messages": [{"role": "user", "content": self._text}]}
        new, parts = exchanges.packed(sent, job.state.parts, job.state.part_count)
        received = {"content": words, "stop_reason": reason or "interrupted"}
        with job.transaction():
            self._progress.close_calls()
            job.emit(ev.Exchanged(model=shlex.join(job.agent.acp), new=new, parts=parts, received=received))
            if reason in (None, "refusal"):
                job.emit(ev.Interrupted(text=words))
            else:
                job.emit(ev.Replied(text=words, reasoning=thoughts))
            if reason not in (None, "refusal", "end_turn"):  # as at a limit of its own, or after it was refused a call
                job.emit(ev.RetryPrompt(text=CUT_OFF))
            job.emit(self._usage())

    def _usage(self) -> ev.Usage:
        now, before = self._work.used, self._used_before
        return ev.Usage(
            input_tokens=max(now.input_tokens - before.input_tokens, 0),
            output_tokens=max(now.output_tokens - before.output_tokens, 0),
            cost=None if now.dollars is None else max(now.dollars - (before.dollars or 0), 0),
            seconds=round(self._job.run.activity.seconds, 3),
            is_outside=True,
        )

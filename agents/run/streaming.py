"""A model call under way: what clients are shown of it, and what is stored of what it sent and used."""

import time
from contextlib import suppress
from io import StringIO
from typing import Any

from pydantic_core import from_json

from teamroom.agents.models import prices, window
from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import ModelError, Reply, Request, tokens
from teamroom.agents.run.job import Job
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import exchanges
from teamroom.workspace.journal.signals import Delta, Drafting, Holdup, Waiting

DRAFT_EVERY = 0.25
"""Seconds."""
REPEAT_EVERY = 3
"""Seconds after which a wait is signalled again if the model is still sending, lest it seem stalled."""


class Display:
    """Shows a call's progress to clients. JSON that is meant for code is not streamed to them."""

    def __init__(self, job: Job, model: Model, request: Request, aside: str) -> None:
        self._job, self._model, self._aside = job, model, aside
        self.estimate = min(window.size(request), model.window)
        """The request's tokens."""
        has_calls_in_text = bool(request.tools) and model.tool_mode(request) != "native"
        self._is_prose = not (request.schema or aside or has_calls_in_text)
        self._file_name, self._heading = (request.file_name, "") if request.file_name else job.assignment.draft_of()
        """The file that the reply's text is for, if any, and what comes before it there."""
        self._written = StringIO()
        self._next_draft = time.monotonic() + DRAFT_EVERY
        self._sent: dict[str, Any] = {}
        self._shown = Waiting()
        self.waiting("waiting for the model")

    @property
    def draft(self) -> str:
        """The text that clients have been shown."""
        return self._written.getvalue() if self._is_prose else ""

    def text(self, more: str) -> None:
        self.waiting("" if self._is_prose else "deciding")
        self._written.write(more)
        if self._is_prose:
            self._job.run.signal(Delta(path=self._job.path, step=self._job.step, text=more))
            if self._file_name and self._is_due(self._written):
                self.show_draft()

    def calling(self, name: str, arguments: StringIO) -> None:
        self.waiting(f"preparing {name}", tool="" if self._aside else name)
        if name == "write_document" and self._is_due(arguments):
            with suppress(ValueError):
                match from_json(arguments.getvalue(), allow_partial="trailing-strings"):
                    case {"file_name": str(file_name), "content": str(text)}:
                        self._job.run.signal(Drafting(step=self._job.step, file_name=file_name, text=text))

    def show_draft(self) -> None:
        """Show clients the reply's text so far as that of its file."""
        if self._file_name and self.draft:
            text = self._heading + self.draft.removeprefix("<file>").partition("</file>")[0].strip()
            self._job.run.signal(Drafting(step=self._job.step, file_name=self._file_name, text=text))

    def _is_due(self, text: StringIO) -> bool:
        """Whether it is time to send a draft again. It is sent whole, so a long one goes less often."""
        if is_due := (now := time.monotonic()) >= self._next_draft:
            self._next_draft = now + DRAFT_EVERY * (1 + text.tell() / 10_000)
        return is_due

    def waiting(self, what: str, fraction: float | None = None, *, tool: str = "") -> None:
        """Tell clients what the call is waiting for, or with "" that it no longer waits."""
        job, shown, now = self._job, self._shown, time.time()
        text = (self._aside or what) if what else ""
        holdup = what if isinstance(what, Holdup) else None
        heard = now if what and not holdup else None
        is_news = (text, fraction, holdup) != (shown.text, shown.fraction, shown.holdup)
        if is_news or (shown.heard and now >= shown.heard + REPEAT_EVERY):
            step = self._aside if self._aside and job.step is None else job.step  # apart from the goal's own call
            since = shown.since if text == shown.text else now
            self._shown = Waiting(path=job.path, step=step, text=text, fraction=fraction, since=since, heard=heard)
            self._shown.holdup, self._shown.tool = holdup, tool
            job.run.signal(self._shown)

    def sending(self, body: dict[str, Any]) -> None:
        self._sent = body

    def record(self, received: dict[str, Any]) -> None:
        """Journal the request as it was sent, with what was received."""
        if self._sent:
            state = self._job.run.state
            new, parts = exchanges.packed(self._sent, state.parts, state.part_count)
            self._job.emit(ev.Exchanged(model=self._model.endpoint.spec, new=new, parts=parts, received=received))

    def usage(self, reply: Reply) -> ev.Usage:
        """The usage event for a reply, with estimates for any counts that the server did not give."""
        seconds = round(self._job.run.activity.seconds, 3)
        if reply.reused:
            return ev.Usage(input_tokens=0, output_tokens=0, cost=0, seconds=seconds)
        read, wrote = reply.input_tokens or self.estimate, reply.output_tokens
        if wrote is None:
            wrote = tokens(reply.text + reply.reasoning + "".join(call.arguments for call in reply.calls))
        return ev.Usage(
            cached_tokens=reply.cached_tokens,
            input_tokens=read,
            output_tokens=wrote,
            cost=prices.cost_of(self._model.endpoint, reply, read, wrote),
            estimated=not reply.input_tokens or reply.output_tokens is None,
            seconds=seconds,
        )

    def failed(self, why: str) -> None:
        """Journal a failed attempt. One that wrote something is billed, though nothing came of it."""
        written, self._written = self._written.getvalue(), StringIO()
        self.record({"content": written, "error": why})
        if written:
            self._job.emit(self.usage(Reply(written)))

    def retrying(self, why: str, failure: ModelError | None = None) -> None:
        draft = self.draft
        self.failed(why)
        if draft:
            self._job.emit(ev.Interrupted(text=draft))
        self._job.emit(ev.Notice(level="warning", text=why))
        self.waiting(Holdup.RETRY)

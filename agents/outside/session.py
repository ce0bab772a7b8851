"""A conversation with an outside agent over ACP.

What the agent sends is put in one queue, in order, for its job to take. So only the job's own task writes to the
journal or asks the person.
"""

import asyncio
import importlib.metadata
import json
import re
import time
from collections import deque
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import acp
from acp import schema
from pydantic import ValidationError

from teamroom.agents.outside.program import MOST_STRAY_LINES, Failure, Program
from teamroom.agents.outside.working_copy import WorkingCopy
from teamroom.agents.tools.tool import faults
from teamroom.workspace.errors import Problem
from teamroom.workspace.text import reading
from teamroom.workspace.text.wording import duration, one_line, printable

STARTING = 120
"""The most seconds of silence while it starts, which may include fetching its own packages."""
AFTER_STRAY_OUTPUT = 20
"""Seconds within which a message must follow output that is none. Some agents print a banner first."""
PARTING = 2
"""Seconds that it gets to wind up a turn before it is ended."""
SIGN_IN = acp.RequestError.auth_required().code
CHECK_THE_LINE = "Check that its acp line starts it in ACP mode."
MENTION = re.compile(r"""(?<![A-Za-z0-9])@(?=["'~.]|\S*(?:/|:\S))""")
"""An @ before what may be a path beyond the copy. Claude Code would read that file unasked, whoever wrote the text."""
T = TypeVar("T")


@dataclass
class PermissionRequest:
    call: schema.ToolCallUpdate
    options: list[schema.PermissionOption]
    chosen: asyncio.Future[str | None] = field(default_factory=asyncio.Future)
    """The id of an option, or None to call the request off."""


@dataclass
class ToolRequest:
    """A call to one of teamroom's tools."""

    name: str
    arguments: dict[str, Any]
    result: asyncio.Future[tuple[bool, str]] = field(default_factory=asyncio.Future)


@dataclass
class FileUse:
    """The agent has had teamroom read or write a file of its copy."""

    kind: schema.ToolKind
    path: str


class Session:
    """It is also the SDK's `Client`."""

    def __init__(self, name: str, program: Program, copy: WorkingCopy, timeout: float) -> None:
        self.program, self._name, self._copy, self._timeout = program, name, copy, timeout
        self.received: deque[object] = deque()
        """Its updates, and the three kinds of thing above."""
        self.prompting: asyncio.Task[schema.PromptResponse] | None = None
        self._news = asyncio.Event()
        self._id = ""
        self._ways_to_sign_in: list[str] = []
        self._agent = acp.connect_to_agent(cast(acp.Client, self), program)

    async def open(self, servers: list[schema.McpServerStdio]) -> None:
        # It can read its copy by itself. Gemini CLI, if it reads through a client, can make no new file.
        files = schema.FileSystemCapabilities(read_text_file=False, write_text_file=True)
        about = schema.Implementation(name="teamroom", version=importlib.metadata.version("teamroom"))
        hello = await self._starting(
            self._agent.initialize(acp.PROTOCOL_VERSION, schema.ClientCapabilities(fs=files), about)
        )
        if hello.protocol_version != acp.PROTOCOL_VERSION:
            versions = f"version {hello.protocol_version} of ACP, and teamroom speaks {acp.PROTOCOL_VERSION}"
            raise Failure(f"{self._name} speaks {versions}. Upgrade whichever is older.")
        self._ways_to_sign_in = [each.description or each.name for each in hello.auth_methods or []]
        opened = await self._starting(self._agent.new_session(str(self._copy.root), mcp_servers=[*servers]))
        self._id = opened.session_id

    def prompt(self, text: str) -> asyncio.Task[schema.PromptResponse]:
        text = MENTION.sub(r"\\@", text)
        self.prompting = self._task(self._agent.prompt(self._id, [schema.TextContentBlock(type="text", text=text)]))
        return self.prompting

    def cancel(self) -> None:
        """Tell it to end its turn."""
        self._task(self._agent.cancel(self._id))

    def put(self, item: object) -> None:
        self.received.append(item)
        self.wake()

    def wake(self, *_: object) -> None:
        self._news.set()

    async def wait(self, until: float | None = None, most: float | None = None) -> None:
        """Wait for news, or until a time. Silence for its timeout, or for `most` seconds, is a Failure."""
        program, began, timeout = self.program, time.monotonic(), min(most or self._timeout, self._timeout)
        while not self._news.is_set() and (until is None or time.monotonic() < until):
            now = time.monotonic()
            if program.stray and now >= max(began, program.strayed) + min(AFTER_STRAY_OUTPUT, timeout):
                raise self._not_acp()
            if now >= max(began, program.heard) + timeout:
                fix = CHECK_THE_LINE if most else "If it needs longer, raise its timeout in the team file."
                raise Failure(f"{self._name} sent nothing for {duration(timeout)}, and was ended. {fix}{self._log()}")
            with suppress(TimeoutError):
                async with asyncio.timeout(1):  # Python 3.11's wait_for loses a cancel that comes with the news
                    await self._news.wait()
        self._news.clear()

    async def result_of(self, task: asyncio.Task[T]) -> T:
        """The answer to a request that is done. If it failed, a Failure says why."""
        name = self._name
        try:
            return task.result()
        except acp.RequestError as error:
            if error.code == SIGN_IN:
                ways = one_line(printable("; ".join(self._ways_to_sign_in)), 300)
                fix = "Start its own program in a terminal and sign in there, then resume."
                raise Failure(f"{name} is not signed in. {fix}" + (f" It offers: {ways}" if ways else "")) from None
            more = f" {json.dumps(error.data, ensure_ascii=False)}" if error.data else ""
            said = one_line(printable(f"{error}{more}"), 400)
            raise Failure(f"{name} reported an error ({said}).{self._log()}") from None
        except ValidationError as error:
            fix = "Upgrade it, or teamroom."
            raise Failure(f"{name} gave an answer that is not ACP ({one_line(faults(error))}). {fix}") from None
        except ConnectionError:
            raise await self._ended() from None

    async def close(self) -> None:
        try:
            if self.prompting and not self.prompting.done():
                self.cancel()
                self.refuse_requests()
                await asyncio.wait([self.prompting], timeout=PARTING)
        finally:
            await self._agent.close()
            await self.program.wait_closed()

    def refuse_requests(self) -> None:
        """Call off the requests that are waiting, as the protocol asks when a turn is cancelled."""
        for item in self.received:
            if isinstance(item, PermissionRequest) and not item.chosen.done():
                item.chosen.set_result(None)
            elif isinstance(item, ToolRequest) and not item.result.done():
                item.result.set_result((False, "Cancelled."))

    async def session_update(self, session_id: str, update: object, **_: Any) -> None:
        if session_id == self._id:
            self.put(update)

    async def request_permission(
        self, session_id: str, tool_call: schema.ToolCallUpdate, options: list[schema.PermissionOption], **_: Any
    ) -> schema.RequestPermissionResponse:
        self.put(request := PermissionRequest(tool_call, options))
        if (option := await request.chosen) is None:
            return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))
        return schema.RequestPermissionResponse(outcome=schema.AllowedOutcome(outcome="selected", option_id=option))

    async def read_text_file(
        self, session_id: str, path: str, line: int | None = None, limit: int | None = None, **_: Any
    ) -> schema.ReadTextFileResponse:
        place = self._copy.root / (name := self._inside(path))
        if not place.exists():
            raise acp.RequestError.resource_not_found(path)
        try:
            lines = (await asyncio.to_thread(reading.read_text, place, name)).splitlines(keepends=True)
        except Problem as problem:
            raise _refusal(str(problem)) from None
        self.put(FileUse("read", path))
        return schema.ReadTextFileResponse(content="".join(lines[max((line or 1) - 1, 0) :][:limit]))

    async def write_text_file(self, session_id: str, path: str, content: str, **_: Any) -> schema.WriteTextFileResponse:
        place = self._copy.root / (name := self._inside(path))
        if self._copy.is_source(name):
            raise _refusal(f"{name} is a source, and is read-only. Save under another name.")
        try:
            old = reading.read_bytes(place, name) if place.exists() else None
            place.parent.mkdir(parents=True, exist_ok=True)
            place.write_bytes(reading.encode(content, name, like=old))
        except (Problem, OSError) as error:
            raise _refusal(str(error)) from None
        self.put(FileUse("edit", path))
        return schema.WriteTextFileResponse()

    def _inside(self, path: str) -> str:
        if (name := self._copy.name_of(path)) is None:
            raise _refusal(f"{path} is outside your folder. Keep to {self._copy.root}.")
        return name

    def _task(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        task.add_done_callback(lambda done: self.wake(done.cancelled() or done.exception()))
        return task

    async def _starting(self, request: Coroutine[Any, Any, T]) -> T:
        task = self._task(request)
        while not task.done():
            await self.wait(most=STARTING)
        return await self.result_of(task)

    async def _ended(self) -> Failure:
        program = self.program
        code = None if len(program.stray) >= MOST_STRAY_LINES else await program.exit_code()
        if program.stray and (code is None or not self._id):
            return self._not_acp()
        how = "closed its output" if code is None else f"ended with exit code {code}"
        when = "in the middle of its work." if self._id else f"as it started. {CHECK_THE_LINE}"
        return Failure(f"{self._name} {how} {when}{self._log()}")

    def _not_acp(self) -> Failure:
        first = self.program.stray[0]
        return Failure(f"{self._name} printed “{first}”, which is not ACP. {CHECK_THE_LINE}{self._log()}")

    def _log(self) -> str:
        last = self.program.last_errors
        return f" Its last words were “{last}”. The rest is in {self.program.log}." if last else ""


def _refusal(text: str) -> acp.RequestError:
    return acp.RequestError(acp.RequestError.invalid_params().code, text)

"""Calling one model: streaming, retries with back-off, and adapting to what its server refuses."""

import asyncio
import os
import random
import re
import time
from collections.abc import Iterator
from dataclasses import replace
from email.utils import parsedate_to_datetime
from itertools import islice
from typing import Any

import httpx2
import openai

from teamroom.agents.models import window
from teamroom.agents.models.discovery import unreachable
from teamroom.agents.models.messages import Listener, ModelError, Profile, Reply, Request
from teamroom.agents.models.providers import Endpoint
from teamroom.agents.models.reply_cache import ReplyCache
from teamroom.agents.models.wire import repetition, responses, stream, tool_modes
from teamroom.agents.network import certificates, is_loopback
from teamroom.workspace.journal import events
from teamroom.workspace.text.wording import one_line

PAUSES = (0.5, 1, 2, 4, 8)
"""Seconds before each retry."""
LONGEST_PAUSE = 120
ADAPTING = "Trying again another way."
STALL, LOCAL_STALL = 300, 1800
"""Seconds of silence that end a call. A model on a CPU may read its prompt for many minutes."""
OPTIONAL = (
    "stream_options",
    "temperature",
    "response_format",
    "max_tokens",
    "max_completion_tokens",
    "stop",
    "grammar",
)
OVERFLOW = re.compile(
    r"(?i)context.(length|size|window)|too many tokens|(prompt|input) is too long"
    r"|maximum number of tokens|reduce the length"
)
NO_TOOLS = re.compile(r"(support|enable|allow|unknown|unrecogni|jinja|available)", re.IGNORECASE)


class ToolsRefused(Exception):
    """The server takes no tools, so the model is now called under a schema. The caller should ask again."""


class Model:
    def __init__(self, endpoint: Endpoint, slots: asyncio.Semaphore | None = None) -> None:
        self.endpoint = endpoint
        self.profile = Profile(endpoint.tool_mode, "response_format" not in endpoint.provider.refuses, endpoint.window)
        self.api = endpoint.provider.api
        self.cache: ReplyCache | None = None
        self._slots = slots or asyncio.Semaphore(endpoint.provider.parallel)
        self._refused = set(endpoint.provider.refuses)
        local = is_loopback(endpoint.url)
        self._stall = endpoint.provider.stall or (LOCAL_STALL if local or endpoint.free else STALL)
        limits = httpx2.Limits(max_keepalive_connections=0 if endpoint.llama_cpp else 100)  # it hangs up unannounced
        self._sdk = openai.AsyncOpenAI(
            base_url=endpoint.url,
            api_key=endpoint.key or "none",
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=10),
            http_client=openai.DefaultAsyncHttpxClient(trust_env=not local, verify=certificates(), limits=limits),
        )
        self._headers: dict[str, Any] = {}
        if not endpoint.spec.startswith("openai:"):  # the SDK adds these from OpenAI's variables
            self._headers = dict.fromkeys(["OpenAI-Organization", "OpenAI-Project", *_custom_headers()], openai.omit)
            self._headers["Authorization"] = f"Bearer {endpoint.key or 'none'}"

    async def close(self) -> None:
        await self._sdk.close()

    @property
    def window(self) -> int:
        return self.profile.window

    def tool_mode(self, request: Request) -> events.ToolMode:
        mode = request.tool_mode or self.profile.tool_mode
        return mode if request.tools or request.tool_mode or mode == "native" else "schema"

    async def complete(self, request: Request, listener: Listener) -> Reply:
        """Send a request and return the reply, retrying after a passing failure or a refusal that it can adapt to."""
        pauses: Iterator[float] = iter(PAUSES)
        while True:
            mode, body = self.tool_mode(request), self._body(request)
            try:
                reply = await self._exchange(body, listener, request)
            except openai.APIStatusError as error:
                said = self._safe(stream.error_text(error.body or error.message))
                if self._lacks_responses(error, said):
                    self.api = "chat"
                    continue
                reason = f"{said} ({error.code})" if OVERFLOW.search(str(error.code)) else said
                if error.status_code in (400, 413, 422, 500) and self._adapt(reason, body, request):
                    continue
                failure, asked = self._explain(error, said), _retry_after(error.response)
                if not _is_transient(error) or asked > LONGEST_PAUSE:
                    raise failure from None
            except TimeoutError:
                failure, asked = ModelError(f"{self.endpoint.spec} sent nothing for {self._stall:g} s."), 0
                pauses = islice(pauses, 1 if self._stall < LOCAL_STALL else 0)
            except (openai.APIConnectionError, httpx2.TransportError, httpx2.DecodingError):
                failure, asked = unreachable(self.endpoint), 0
            except stream.BrokenStream as error:
                if self._adapt(said := self._safe(str(error)), body, request):
                    listener.retrying(f"{self.endpoint.spec} failed: {said}. {ADAPTING}")
                    continue
                failure, asked = ModelError(f"{self.endpoint.spec} failed: {said}."), 0
            else:
                if not reply.cut_off:
                    tool_modes.find_calls(reply, request, mode)
                reply.echo |= {"model": self.endpoint.spec} if reply.echo else {}
                return reply
            if (pause := next(pauses, None)) is None:
                raise failure
            pause = max(asked, pause * random.uniform(1, 1.25))
            listener.retrying(f"{str(failure).partition('. ')[0].rstrip('.')}. Trying again in {max(pause, 1):.0f} s.")
            await asyncio.sleep(pause)

    def _body(self, request: Request) -> dict[str, Any]:
        grammars = self.endpoint.llama_cpp and self.profile.tool_mode != "native"
        body: dict[str, Any] = {
            "model": self.endpoint.name,
            "stream": True,
            "stream_options": {"include_usage": True},
            "temperature": request.temperature,
            self.endpoint.provider.limit_parameter: request.max_tokens or self.endpoint.provider.longest_reply,
            "return_progress": self.endpoint.llama_cpp or None,
            **tool_modes.body(
                window.fit(request, self.window), self.tool_mode(request), self.endpoint, grammars=grammars
            ),
        }
        if not self.profile.schemas:
            body.pop("response_format", None)
        if refused := self._refused.intersection(tool_modes.ECHOED):
            body["messages"] = [{key: each[key] for key in each if key not in refused} for each in body["messages"]]
        return {name: value for name, value in body.items() if value is not None and name not in self._refused}

    async def _exchange(self, chat: dict[str, Any], listener: Listener, request: Request) -> Reply:
        body = responses.body(chat) if self.api == "responses" else chat
        listener.sending(body)
        if self.cache and (reply := await self.cache.get(self.endpoint, body)):
            return reply
        if self._slots.locked():
            listener.waiting("waiting for its turn")
        async with self._slots:
            listener.waiting("waiting for the model")
            reply = await self._send(body, listener, request)
        if self.cache:
            await self.cache.put(self.endpoint, body, reply)
        return reply

    async def _send(self, body: dict[str, Any], listener: Listener, request: Request) -> Reply:
        is_chat = "messages" in body

        def as_chunk(event: dict[str, Any]) -> dict[str, Any]:
            deadline.reschedule(asyncio.get_running_loop().time() + self._stall)
            return event if is_chat else responses.chunk(event)

        async with asyncio.timeout(self._stall) as deadline:
            chunks = await self._sdk.post(
                "/chat/completions" if is_chat else "/responses",
                content=events.encode(body),
                cast_to=object,
                options={"headers": self._headers, "security": {"bearer_auth": True}},
                stream=True,
                stream_cls=openai.AsyncStream[object],
            )
            async with chunks:
                longest_loop = repetition.LOCAL if self.endpoint.llama_cpp else repetition.HOSTED
                return await stream.read(chunks.response, listener, request.enough, as_chunk, longest_loop)

    def _lacks_responses(self, error: openai.APIStatusError, said: str) -> bool:
        """Whether the error shows that the server has only Chat Completions, as one at OPENAI_BASE_URL may."""
        on_responses = error.request.url.path.endswith("/responses")
        return on_responses and error.status_code in (404, 405, 501) and not re.search("(?i)model|deployment", said)

    def _adapt(self, said: str, body: dict[str, Any], request: Request) -> bool:
        """Change later requests to avoid what the server objects to. False if that is nothing that we can change."""
        if OVERFLOW.search(said):
            self.profile = replace(self.profile, window=min(self.window, window.size(request)) * 2 // 3)
            if self._body(request) != body or self.window > window.size(request):
                return True
            self.profile = replace(self.profile, window=self.endpoint.window)
            raise ModelError(f"The prompt does not fit {self.endpoint.spec}: {said}. Give it a larger window.")
        said += "".join(f" {ours}" for theirs, ours in responses.ALIASES.items() if theirs in said)
        sent = {*body, *(key for message in body["messages"] for key in message if key in tool_modes.ECHOED)}
        needed = {"reasoning_content"} if self.endpoint.provider.needs_reasoning else set()
        if named := [
            name
            for name in (*OPTIONAL, *tool_modes.ECHOED)
            if name in sent - needed and re.search(rf"\b{name}\b", said)
        ]:
            self._refused.update(named)
            self.profile = replace(self.profile, schemas=self.profile.schemas and "response_format" not in named)
            return True
        if "tools" in body and re.search(r"tool|function", said, re.IGNORECASE) and NO_TOOLS.search(said):
            self.profile = replace(self.profile, tool_mode="schema")
            raise ToolsRefused
        return False

    def _explain(self, error: openai.APIStatusError, said: str) -> ModelError:
        if error.status_code in (401, 403) and (variable := self.endpoint.provider.key_variable):
            fix = f" Check {variable}."
        elif error.status_code == httpx2.codes.NOT_FOUND:
            fix = f" Check the model's name, and that {self.endpoint.url} is right (most end in /v1)."
        elif _is_out_of_credit(error):
            fix = " The account has no credit left: add some, or choose another --model."
        else:
            fix = ""
        return ModelError(f"{self.endpoint.spec} answered HTTP {error.status_code}: {said}.{fix}")

    def _safe(self, text: str) -> str:
        return one_line(text.replace(self.endpoint.key, "[key]") if self.endpoint.key else text, 300).rstrip(".")


def _custom_headers() -> list[str]:
    return [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]


def _is_out_of_credit(error: openai.APIStatusError) -> bool:
    return error.status_code == httpx2.codes.PAYMENT_REQUIRED or "insufficient_quota" in str(error.body)


def _is_transient(error: openai.APIStatusError) -> bool:
    return (error.status_code in (408, 409, 429) or error.status_code >= 500) and not _is_out_of_credit(error)


def _retry_after(response: httpx2.Response) -> float:
    value = response.headers.get("retry-after", "0")
    try:
        return float(value) if value[:1].isdigit() else parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return 0

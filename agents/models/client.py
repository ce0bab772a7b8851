"""Calling one model: streaming, retries with back-off, and adapting to what its server refuses."""

import asyncio
import random
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import httpx2

from teamroom.agents.models import saved_keys, window
from teamroom.agents.models.chatgpt import plan, session
from teamroom.agents.models.discovery import unreachable
from teamroom.agents.models.gate import Gate
from teamroom.agents.models.messages import Listener, ModelError, Profile, Reply, Request
from teamroom.agents.models.providers import Api, Endpoint
from teamroom.agents.models.reply_cache import ReplyCache
from teamroom.agents.models.wire import (
    channels,
    claude,
    endings,
    faults,
    refusals,
    repetition,
    responses,
    stream,
    tool_modes,
)
from teamroom.agents.models.wire.refusals import Refusal
from teamroom.agents.models.wire.refused import SHORTEST_REPLY, Refused
from teamroom.agents.models.wire.transport import Transport
from teamroom.agents.network import is_loopback
from teamroom.workspace.journal import events, exchanges
from teamroom.workspace.settings import secrets
from teamroom.workspace.text.wording import one_line

PAUSES = (0.5, 1, 2, 4, 8)
"""Seconds before each retry."""
LONGEST_PAUSE = 120
ADAPTING = "Trying again another way."
STALL, LOCAL_STALL = 300, 1800
"""Seconds of silence that end a call. A model on a CPU may read its prompt for many minutes."""
USUAL_REPLY, LONGEST_REPLY = 4096, 32_000
"""Where a provider needs a limit on the reply, it is a quarter of the window, kept between these."""
TRANSLATIONS = {"responses": responses, "messages": claude}


class ToolsRefused(Exception):
    """The server takes no tools, so the model is now called under a schema. The caller should ask again."""


class Model:
    def __init__(self, endpoint: Endpoint, gate: Gate | None = None, parallel: int | None = None) -> None:
        self.endpoint = endpoint
        takes_schemas = not ("response_format" in endpoint.provider.refuses or endpoint.provider.json_mode)
        self.profile = Profile(endpoint.tool_mode, takes_schemas, endpoint.window, endpoint.is_small)
        self.api = endpoint.provider.api
        self.cache: ReplyCache | None = None
        self.parallel = parallel or endpoint.provider.parallel
        """The most calls that may be in flight to its server."""
        self._gate = gate or Gate()
        self._refused = Refused(endpoint.provider)
        self._stall = endpoint.provider.stall or (LOCAL_STALL if is_loopback(endpoint.url) or endpoint.free else STALL)
        self._transport = Transport(endpoint, session.Bearer(endpoint.provider) if endpoint.provider.issuer else None)

    async def close(self) -> None:
        await self._transport.close()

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
            api, mode, body = self.api, self.tool_mode(request), self._body(request)
            asked, is_busy = 0.0, False
            try:
                reply = await self._exchange(api, body, listener, request)
            except Refusal as refusal:
                refusal.said = self._safe(refusal.said)
                if self.endpoint.provider.issuer and (final := plan.final_error(refusal, self.endpoint.spec)):
                    raise final from None
                if refusal.is_bad_call and (request.tools or not refusal.is_transient):
                    return faults.mark_bad_call(Reply(received={"error": refusal.said}), refusal.said)
                failure, asked, is_busy = self._explain(refusal), refusal.wait, refusal.status in refusals.BUSY
                if not refusal.is_bad_call and self._adapt(refusal, api, body, request, listener):
                    continue
                if not refusal.is_transient or asked > LONGEST_PAUSE:
                    raise failure from None
            except endings.CutShort as ending:
                failure = self._explain_ending(ending)
                if ending.is_filtered:
                    raise failure from None
            except TimeoutError:
                failure = ModelError(f"{self.endpoint.spec} sent nothing for {self._stall:g} s.")
                pauses = islice(pauses, 1 if self._stall < LOCAL_STALL else 0)
            except ConnectionError:
                failure = unreachable(self.endpoint)
            else:
                channels.read(reply, request)
                if not (reply.cut_off or reply.fault):
                    tool_modes.find_calls(reply, request, mode)
                reply.echo |= {"model": self.endpoint.spec} if reply.echo else {}
                return reply
            if (pause := next(pauses, None)) is None:
                raise failure
            pause = max(asked, pause * random.uniform(1, 1.25))
            if is_busy:
                self._gate.close_for(pause)
            cause = str(failure).partition(". ")[0].rstrip(".")
            listener.retrying(f"{cause}. Trying again in {max(pause, 1):.0f} s.", failure)
            await asyncio.sleep(pause)

    def _body(self, request: Request) -> dict[str, Any]:
        endpoint, provider, is_small = self.endpoint, self.endpoint.provider, self.profile.is_small
        request = window.fit(request, self.window)
        room = max(self.window - window.size(request), SHORTEST_REPLY) if provider.needs_limit else None
        longest = room and min(room, max(self.window // 4, USUAL_REPLY), LONGEST_REPLY)
        body: dict[str, Any] = {
            "model": endpoint.name,
            "stream": True,
            "stream_options": {"include_usage": True},
            "temperature": endpoint.temperature if request.temperature is None else request.temperature,
            "top_p": endpoint.top_p,
            provider.limit_parameter: request.max_tokens or provider.longest_reply or longest,
            # Thinking would use up a short reply's limit, and leave nothing.
            "reasoning_effort": "none" if endpoint.thinks and (request.max_tokens or is_small) else None,
            "encrypted_reasoning": self.api == "responses" or None,
            "return_progress": endpoint.llama_cpp or None,
            **tool_modes.body(
                request,
                self.tool_mode(request),
                endpoint,
                grammars=endpoint.llama_cpp and (is_small or self.profile.tool_mode != "native"),
                takes_schemas=self.profile.schemas,
            ),
        }
        body = self._refused.left_out_of(body)
        needs_marks = self.api == "chat" and any(part in endpoint.name for part in provider.cache_marks_for)
        return claude.with_cache_marks(body) if needs_marks else body

    async def _exchange(self, api: Api, chat: dict[str, Any], listener: Listener, request: Request) -> Reply:
        body = TRANSLATIONS[api].body(chat) if api in TRANSLATIONS else chat
        if self.endpoint.provider.issuer:
            body = plan.body(body)
        listener.sending(body)
        if self.cache and not request.fresh and (reply := await self.cache.get(self.endpoint, body)):
            return reply
        async with self._gate.passed(self.parallel, listener):
            listener.waiting("waiting for the model")
            reply = await self._send(api, body, listener, request)
        if reply.fault and not request.tools:  # it was offered none, so there is no call to ask for again
            raise Refusal(faults.cause(reply.fault, reply.objection))
        if self.cache and not (reply.cut_off or reply.looped or reply.fault):
            await self.cache.put(self.endpoint, body, reply)
        return reply

    async def _send(self, api: Api, body: dict[str, Any], listener: Listener, request: Request) -> Reply:
        translate = TRANSLATIONS[api].Events() if api in TRANSLATIONS else None

        def as_chunk(event: dict[str, Any]) -> dict[str, Any]:
            deadline.reschedule(asyncio.get_running_loop().time() + self._stall)
            return translate(event) if translate else event

        async with (
            asyncio.timeout(self._stall) as deadline,
            self._transport.post(api, exchanges.encoded(body)) as response,
        ):
            longest_loop = repetition.LOCAL if self.endpoint.llama_cpp else repetition.HOSTED
            return await stream.read(response, listener, request.enough, as_chunk, longest_loop)

    def _adapt(self, refusal: Refusal, api: Api, body: dict[str, Any], request: Request, listener: Listener) -> bool:
        """Change later requests to avoid what the server objects to. False if that is nothing that we can change."""
        if api != "chat" and refusal.status in (404, 405, 501) and not re.search("(?i)model|deployment", refusal.said):
            self.api = "chat"  # a gateway at the provider's address may have no other API
            return True
        spec, limit = self.endpoint.spec, body.get(self.endpoint.provider.limit_parameter)
        is_of_the_request = refusal.status in (None, 400, 413, 422, 500)
        if is_of_the_request and (tool := self._refused.learn_tool(refusal, body)):
            listener.retrying(f"The tool {tool} is left out, as {spec} refuses it: {refusal.said}. {ADAPTING}")
            return True
        if limit and self._refused.learn_limit(refusal.limit_below(limit)):
            if refusal.is_out_of_credit:
                most = f"{self._refused.longest_reply:,} tokens"
                listener.retrying(f"The credit for {spec} is running low, so a reply is held to {most}. {ADAPTING}")
            return True
        if refusal.is_overflow and (is_of_the_request or refusal.status == httpx2.codes.TOO_MANY_REQUESTS):
            self._shrink(refusal, body, request, listener)
        elif not (is_of_the_request and self._drop_named(refusal, api, body)):
            if "tools" in body and refusal.is_of_tools and refusal.status in (None, 400, 404, 405, 422, 500):
                self.profile = replace(self.profile, tool_mode="schema")
                raise ToolsRefused
            if not (is_of_the_request and self._refused.learn_plain_schemas(refusal, body)):
                return False
            listener.retrying(f"{spec} refuses a tool's schema, so each is simplified: {refusal.said}. {ADAPTING}")
            return True
        if refusal.status is None:
            listener.retrying(f"{self._explain(refusal)} {ADAPTING}")
        return True

    def _shrink(self, refusal: Refusal, body: dict[str, Any], request: Request, listener: Listener) -> None:
        """Take the window to be smaller. The limit on the reply counts towards it too, and may be all that is over."""
        if (largest := refusal.largest_request) and largest < self.window:
            self.profile = replace(self.profile, window=largest)
            held = f"Your rate limit for {self.endpoint.spec} is {largest:,} tokens a minute, so that is its window."
            listener.retrying(f"{held} {ADAPTING}")
        if largest and self._body(request) != body:
            return
        before = self.profile
        self.profile = replace(before, window=min(self.window, window.size(request)) * 2 // 3)
        if self._body(request)["messages"] == body["messages"] and self.window <= window.size(request):
            self.profile = before
            if not self._refused.learn_limit(body.get(self.endpoint.provider.limit_parameter, 0) // 2):
                self.profile, self._refused.longest_reply = replace(before, window=self.endpoint.window), None
                fix = "Give it a larger window."
                raise ModelError(f"The prompt does not fit {self.endpoint.spec}: {refusal.said}. {fix}")

    def _drop_named(self, refusal: Refusal, api: Api, body: dict[str, Any]) -> bool:
        """Leave out from now on what an error names, if the request can do without it."""
        if refusal.is_of_thinking:
            return self._refused.learn_thinking(body)
        aliases = TRANSLATIONS[api].ALIASES if api in TRANSLATIONS else {}
        needed = {"reasoning_content"} if self.endpoint.provider.needs_reasoning else set()
        needed |= {"max_tokens"} if api == "messages" else set()
        has_dropped = self._refused.learn_parameters(refusal.said, body, aliases, needed)
        if "response_format" in self._refused.parameters:
            self.profile = replace(self.profile, schemas=False)
        return has_dropped

    def _explain(self, refusal: Refusal) -> ModelError:
        if refusal.status is None:
            return ModelError(f"{self.endpoint.spec} failed: {refusal.said}.")
        if refusal.status in (401, 403) and (variable := self.endpoint.provider.key_variable):
            save_another = f" To save another key, run `teamroom login {self.endpoint.spec.partition(':')[0]}`."
            fix = save_another if saved_keys.holds(variable, self.endpoint.key) else f" Check {variable}."
        elif refusal.status == httpx2.codes.NOT_FOUND:
            fix = f" Check the model's name, and that {self.endpoint.url} is right (most end in /v1)."
        elif refusal.is_out_of_credit:
            fix = " The account has no credit left for this: add some, or choose another --model."
        else:
            fix = ""
        return ModelError(f"{self.endpoint.spec} answered HTTP {refusal.status}: {refusal.said}.{fix}")

    def _explain_ending(self, ending: endings.CutShort) -> ModelError:
        spec, reason = self.endpoint.spec, self._safe(ending.reason)
        if ending.is_filtered:
            fix = "Reword the request, or choose another --model."
            return ModelError(f"{spec}'s content filter stopped the reply ({reason}). {fix}")
        return ModelError(f"{spec} cut its reply short ({reason}). Resume later, or choose another --model.")

    def _safe(self, text: str) -> str:
        text = secrets.redact(text)  # before it is cut short
        return one_line(text.replace(self.endpoint.key, "[key]") if self.endpoint.key else text, 300).rstrip(".")

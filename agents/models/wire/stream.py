"""A streamed reply, put together from whatever a server sends.

httpx2's `EventSource` will not do: it refuses another content type, and drops a last event with no blank line after it.
"""

import json
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field
from io import StringIO
from itertools import groupby
from typing import Any

import httpx2

from teamroom.agents.models.messages import Listener, Reply
from teamroom.agents.models.wire import endings, faults, repetition, usage
from teamroom.agents.models.wire.refusals import Refusal
from teamroom.workspace.journal.events import Call
from teamroom.workspace.text.wording import one_line

OPEN, CLOSE = "<think>", "</think>"


def chunk_of(delta: dict[str, Any], ending: str | None = None) -> dict[str, Any]:
    return {"choices": [{"delta": delta, "finish_reason": ending}]}


async def read(
    response: httpx2.Response,
    listener: Listener,
    enough: Callable[[str], bool] | None,
    as_chunk: Callable[[dict[str, Any]], dict[str, Any]],
    longest_loop: int,
) -> Reply:
    """Read a streamed response into a Reply, stopping early once `enough` says so or the reply loops.

    `as_chunk` turns an event into a Chat Completions chunk. It is given each event that has data, so no keep-alive.
    """
    assembly = Assembly(listener)
    async for data in _payloads(response):
        if data == b"[DONE]":
            assembly.ended = assembly.begun
            continue
        try:
            assembly.add(as_chunk(json.loads(data.decode("utf-8", "replace"))))
        except (ValueError, TypeError, AttributeError, KeyError) as error:
            raise Refusal("it sent something that is not a chat completion") from error
        if enough and enough(assembly.content.getvalue().rstrip()):
            assembly.ended = True
            break
        if assembly.stop_loop(longest_loop):
            break
    return assembly.finish()


async def _payloads(response: httpx2.Response) -> AsyncIterator[bytearray]:
    rest, other = bytearray(), bytearray()
    async for chunk in response.aiter_bytes():
        rest += chunk
        if b"\n" not in chunk:
            continue
        *lines, rest = rest.split(b"\n")
        for line in lines:
            if not line.startswith(b"data:"):
                other += line
            elif data := line[5:].strip():
                yield data
    if rest.startswith(b"data:") and rest[5:].strip():
        yield rest[5:].strip()
    elif (other + rest).lstrip().startswith(b"{"):  # a server that does not stream
        yield other + rest


@dataclass
class _Draft:
    id: str = ""
    index: int | None = None
    name: str = ""
    arguments: StringIO = field(default_factory=StringIO)
    extra: object = None

    def is_whole(self) -> bool:
        try:
            return isinstance(json.loads(self.arguments.getvalue()), dict)
        except ValueError:
            return False


class Assembly:
    """Builds a Reply from Chat Completions chunks, and tells the listener as it grows."""

    def __init__(self, listener: Listener) -> None:
        self.begun = self.ended = False
        self._listener = listener
        self._reply = Reply()
        self._drafts: list[_Draft] = []
        self.content, self._reasoning = StringIO(), StringIO()
        self._checked = 0
        self._is_answering = self._is_thinking = False
        self._tail = ""
        """The end of the content so far, in which a closing tag may have begun."""

    def add(self, chunk: dict[str, Any]) -> None:
        if chunk.get("error"):
            raise Refusal.of(chunk["error"])
        if isinstance(chunk.get("model"), str):
            self._reply.served_by = chunk["model"] or self._reply.served_by
        if counts := chunk.get("usage") or (chunk.get("x_groq") or {}).get("usage"):
            usage.read(counts, self._reply)
        if progress := chunk.get("prompt_progress"):
            self._listener.waiting("reading the prompt", progress["processed"] / max(progress["total"], 1))
        for choice in (chunk.get("choices") or [])[:1]:
            self.begun = True
            self._add_delta(choice.get("delta") or choice.get("message") or {})
            if reason := choice.get("finish_reason"):
                self.ended = True
                self._end(str(reason), str(choice.get("native_finish_reason") or ""))

    def _end(self, reason: str, upstream: str) -> None:
        if said := next(filter(endings.is_bad_call, (reason, upstream)), ""):
            faults.mark_bad_call(self._reply, one_line(said, 200))
        elif endings.is_too_long(reason, upstream):
            self._reply.cut_off, self._reply.finish_reason = True, reason

    def stop_loop(self, longest: int) -> bool:
        """End the reply if it only repeats itself, and say so. A loop in reasoning or a call leaves nothing of use."""
        others = [self._reasoning, *(draft.arguments for draft in self._drafts[-1:])]
        size = sum(text.tell() for text in (self.content, *others))
        if self.ended or abs(size - self._checked) < max(longest // 8, size // 32):  # a check reads all of it
            return False
        self._checked = size
        if start := repetition.loop_start(self.content.getvalue(), longest):
            self.content.truncate(start)
            self._reply.looped = True
        self._reply.cut_off = any(repetition.loop_start(text.getvalue(), longest) for text in others)
        self.ended = self._reply.looped or self._reply.cut_off
        return self.ended

    def finish(self) -> Reply:
        if not self.ended:
            raise Refusal("the reply broke off")
        thought, answer = _split_thought(self.content.getvalue(), final=True)
        self._reply.text = answer.strip()
        self._reply.reasoning = (self._reasoning.getvalue() + thought).strip()
        if "reasoning_content" in self._reply.echo:
            self._reply.echo["reasoning_content"] = self._reasoning.getvalue()
        if details := self._reply.echo.get("reasoning_details"):
            self._reply.echo["reasoning_details"] = _joined(details)
        if not (self._reply.cut_off or self._reply.fault):
            self._reply.calls = [
                Call(draft.id, draft.name, draft.arguments.getvalue().strip() or "{}") for draft in self._drafts
            ]
        if any(draft.extra for draft in self._drafts):
            self._reply.echo["extra_content"] = [draft.extra for draft in self._drafts]
        self._reply.received = self._received()
        return self._reply

    def _received(self) -> dict[str, Any]:
        reply = self._reply
        whole = {
            "reasoning": self._reasoning.getvalue(),
            "content": self.content.getvalue(),
            "tool_calls": [{"name": each.name, "arguments": each.arguments.getvalue()} for each in self._drafts],
            "cut_off": reply.cut_off,
            "finish_reason": reply.finish_reason,
        }
        counts = {
            "input_tokens": reply.input_tokens,
            "cached": reply.cached_tokens,
            "output_tokens": reply.output_tokens,
        }
        return {key: value for key, value in (whole | counts).items() if value}

    def _add_delta(self, delta: dict[str, Any]) -> None:
        if thought := delta.get("reasoning_content") or delta.get("reasoning"):
            self._reasoning.write(str(thought))
            if delta.get("reasoning_content"):
                self._reply.echo["reasoning_content"] = ""
            self._listener.waiting("thinking")
        if delta.get("anew"):
            self.content = StringIO()
            self._listener.text("\n\n")
        content = delta.get("content") or delta.get("refusal")
        if isinstance(content, list):  # Mistral's parts, of which one may be its thinking
            for part in content:
                self._add_delta({"reasoning": _text_of(part.get("thinking")), "content": part.get("text")})
        elif content:
            self._add_text(content)
        if phase := delta.get("phase"):
            self._reply.echo["phase"] = phase
        for key in ("reasoning_items", "reasoning_details", "thinking_blocks"):
            if isinstance(delta.get(key), list):
                self._reply.echo.setdefault(key, []).extend(delta[key])
        for piece in delta.get("tool_calls") or []:
            self._add_call(piece)

    def _add_text(self, more: str) -> None:
        self.content.write(more)
        recent = self._tail + more
        self._tail = recent[-len(CLOSE) :]
        if self._is_answering:
            self._listener.text(more)
        elif CLOSE in recent or not self._is_thinking:
            thought, answer = _split_thought(so_far := self.content.getvalue(), final=False)
            self._is_answering, self._is_thinking = bool(answer), bool(thought) and CLOSE not in so_far
            if answer:
                self._listener.text(answer)
            elif thought:
                self._listener.waiting("thinking")
        else:
            self._listener.waiting("thinking")

    def _add_call(self, piece: dict[str, Any]) -> None:
        function = piece.get("function") or {}
        name, arguments = function.get("name") or "", function.get("arguments") or ""
        if not isinstance(arguments, str):
            arguments = json.dumps(arguments, ensure_ascii=False)
        draft = self._draft_for(piece.get("index"), piece.get("id") or "", name, arguments)
        draft.name = name if name.startswith(draft.name) else draft.name + name
        draft.arguments.write(arguments)
        draft.extra = piece.get("extra_content") or draft.extra
        self._listener.calling(draft.name, draft.arguments)

    def _draft_for(self, index: int | None, id: str, name: str, arguments: str) -> _Draft:
        """The call that this fragment continues, or a new one.

        Servers leave out the index or the id, or give all calls the same one, so no one sign is trusted.
        """
        same = [draft for draft in self._drafts if index is None or draft.index in (None, index)]
        draft = next((draft for draft in reversed(same) if id and draft.id == id), same[-1] if same else None)
        if draft and name and draft.name:
            another = bool(id and draft.id and id != draft.id) and (name != draft.name or not draft.arguments.tell())
            repeats = name == draft.name and not arguments and bool(id) and id == draft.id
            if another or (draft.is_whole() and not repeats):
                draft = None
        if draft is None:
            self._drafts.append(draft := _Draft(id, index))
        return draft


def _joined(fragments: list[Any]) -> list[Any]:
    """OpenRouter's `reasoning_details` with the fragments of each text or summary put together."""

    def block(fragment: Any) -> object:
        is_prose = isinstance(fragment, dict) and fragment.get("type") in ("reasoning.text", "reasoning.summary")
        return (fragment["type"], fragment.get("index")) if is_prose else object()

    found = []
    for _, group in groupby(fragments, block):
        first, *rest = parts = list(group)
        if rest:
            name = first["type"].removeprefix("reasoning.")
            first = {key: value for part in parts for key, value in part.items() if value not in (None, "")}
            first[name] = "".join(part.get(name) or "" for part in parts)
        found.append(first)
    return found


def _text_of(parts: list[dict[str, Any]] | str | None) -> str:
    return parts if isinstance(parts, str) else "".join(part.get("text") or "" for part in parts or [])


def _split_thought(content: str, *, final: bool) -> tuple[str, str]:
    """Split content into its <think> reasoning and its answer. Both are empty while it may yet open with the tag."""
    start = content.lstrip()
    if start.startswith(OPEN):
        thought, _, answer = start.removeprefix(OPEN).partition(CLOSE)
        return thought, answer.lstrip()
    if not final and OPEN.startswith(start):
        return "", ""
    if final and f"\n{CLOSE}\n" in start and OPEN not in start:  # the chat template wrote the opening tag
        thought, _, answer = start.partition(CLOSE)
        return thought, answer
    return "", start

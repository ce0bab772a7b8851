"""What a recorded reply says and costs, worked out with none of teamroom's code.

OpenAI's and Anthropic's SDKs put a stream together. The cost is what the provider billed, where the reply says, and
otherwise what genai-prices makes of the raw reply.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field

import anthropic
import genai_prices
import httpx2
import openai
from openai.lib.streaming.chat import ChatCompletionStreamState

from benchmarks.traffic.cassettes import Exchange

ASKED_FOR = {"text", "thinking", "redacted_thinking", "tool_use", "message", "reasoning", "function_call", "function"}
"""The kinds of block, item and call that a request of teamroom's can bring."""
UNUSABLE = ("length", "max_tokens", "incomplete", "content_filter", "refusal")


class LeftOut(Exception):
    """The exchange cannot be replayed, for this reason."""


@dataclass
class Expected:
    texts: list[str] = field(default_factory=list)
    calls: list[tuple[str, dict]] = field(default_factory=list)
    tokens: tuple[int, int, int] | None = None
    """Input, output, and the input that was read from the cache."""
    cost: float | None = None
    sent_back: list[str] = field(default_factory=list)
    """The signed or encrypted reasoning and the names of the calls, in the order that the next request must have."""
    is_usable: bool = True
    error: str = ""


def of(exchange: Exchange) -> Expected:
    if "pydantic.workers.dev" in exchange.url:
        raise LeftOut("from a test server that is no model")
    if exchange.status != 200:
        error = json.loads(exchange.body)["error"]
        return Expected(error=error["message"] if isinstance(error, dict) else error)
    try:
        reply = whole(exchange)
    except (openai.APIError, anthropic.APIError) as error:
        return Expected(error=error.message)
    found = {"chat": _chat, "responses": _responses, "messages": _messages}[exchange.api](reply)
    if found.tokens and not found.tokens[0]:  # no prompt is empty, so this is no count, and an estimate is due
        found.tokens = None
    found.cost = _cost(exchange, reply, found.tokens)
    return found


def whole(exchange: Exchange) -> dict:
    """The reply as one object, which is how it comes when it is not streamed."""
    if not exchange.is_stream:
        return json.loads(exchange.body)
    response = httpx2.Response(200, text=exchange.body + "\n\n", headers={"Content-Type": "text/event-stream"})
    settings = {"api_key": "none", "http_client": httpx2.Client(transport=httpx2.MockTransport(lambda _: response))}
    if exchange.api == "messages":
        with anthropic.Anthropic(**settings).beta.messages.stream(model="", messages=[], max_tokens=1) as events:
            return events.get_final_message().to_dict(warnings=False)
    if exchange.api == "responses":
        *events, last = openai.OpenAI(**settings).responses.create(stream=True)
        if not hasattr(last, "response"):
            raise LeftOut("of a job in the background")
        # The last event repeats the items, with their reasoning encrypted anew.
        items = [each.item.to_dict(warnings=False) for each in events if each.type == "response.output_item.done"]
        return last.response.to_dict(warnings=False) | {"output": items}
    state, usage = ChatCompletionStreamState(), None
    for chunk in openai.OpenAI(**settings).chat.completions.create(model="", messages=[], stream=True):
        given = chunk.to_dict(warnings=False)
        usage = given.get("usage") or given.get("x_groq", {}).get("usage") or usage
        for choice in chunk.choices:  # the SDK cannot join OpenRouter's annotations, nor Mistral's lists of parts
            choice.delta.annotations = None
            if isinstance(parts := choice.delta.content, list):
                choice.delta.content = "".join(part["text"] for part in parts if part["type"] == "text")
        state.handle_chunk(chunk)
    return state.current_completion_snapshot.to_dict(warnings=False) | {"usage": usage}


def _check_kinds(parts: list[dict]) -> None:
    if any((part.get("type") or "function") not in ASKED_FOR for part in parts):
        raise LeftOut("with a provider's own tools, audio or compaction, which teamroom never asks for")


def _messages(reply: dict) -> Expected:
    _check_kinds(blocks := reply["content"])
    usage = reply["usage"]
    cached, written = usage.get("cache_read_input_tokens") or 0, usage.get("cache_creation_input_tokens") or 0
    return Expected(
        texts=[each["text"] for each in blocks if each["type"] == "text"],
        calls=[(each["name"], each["input"]) for each in blocks if each["type"] == "tool_use"],
        tokens=(usage["input_tokens"] + cached + written, usage["output_tokens"], cached),
        sent_back=[each[key] for each in blocks for key in ("signature", "data", "name") if each.get(key)],
        is_usable=reply["stop_reason"] not in UNUSABLE,
    )


def _responses(reply: dict) -> Expected:
    if reply.get("background"):
        raise LeftOut("of a job in the background")
    _check_kinds(items := reply["output"])
    messages = [each for each in items if each["type"] == "message"]
    messages = [each for each in messages if each.get("phase") == "final_answer"] or messages
    usage = reply["usage"]
    cached = (usage.get("input_tokens_details") or {}).get("cached_tokens") or 0
    return Expected(
        texts=[part.get("text") or part.get("refusal") or "" for each in messages for part in each["content"]],
        calls=[_call(each) for each in items if each["type"] == "function_call"],
        tokens=(usage["input_tokens"], usage["output_tokens"], cached),
        sent_back=[each[key] for each in items for key in ("encrypted_content", "name") if each.get(key)],
        is_usable=reply["status"] not in UNUSABLE,
    )


def _chat(reply: dict) -> Expected:
    message, usage = reply["choices"][0]["message"], reply.get("usage")
    calls = message.get("tool_calls") or []
    _check_kinds([*calls, {"type": "audio"}] if message.get("audio") else calls)
    content = message.get("content") or message.get("refusal") or ""
    texts = [content] if isinstance(content, str) else [part["text"] for part in content if part["type"] == "text"]
    found = Expected(
        texts=[re.sub(r"(?s)^\s*<think>.*?</think>", "", each) for each in texts],
        calls=[_call(each["function"]) for each in calls],
        is_usable=reply["choices"][0].get("finish_reason") not in UNUSABLE,
    )
    details = message.get("reasoning_details") or []
    found.sent_back = [each[key] for each in details for key in ("signature", "data") if each.get(key)]
    if usage:
        cached = (usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0
        written = max(usage["completion_tokens"], usage["total_tokens"] - usage["prompt_tokens"])
        found.tokens = (usage["prompt_tokens"], written, cached)
    return found


def _call(function: dict) -> tuple[str, dict]:
    return function["name"], json.loads(function.get("arguments") or "{}")


def _cost(exchange: Exchange, reply: dict, tokens: tuple[int, int, int] | None) -> float | None:
    usage = reply.get("usage") or {}
    if exchange.provider == "openrouter" and "cost" in usage:
        return usage["cost"] + (usage["cost_details"]["upstream_inference_cost"] if usage.get("is_byok") else 0)
    if exchange.provider == "deepseek" and exchange.api == "responses":  # genai-prices cannot read this reply
        used = genai_prices.Usage(input_tokens=tokens[0], output_tokens=tokens[1], cache_read_tokens=tokens[2])
        return float(genai_prices.calc_price(used, reply["model"], provider_id="deepseek").total_price)
    if exchange.provider in ("other", "huggingface", "ollama"):  # teamroom gives these no price
        return None
    if not tokens:
        return None
    if exchange.provider == "gemini":  # its thinking is billed as output, and is only in the total
        reply = reply | {"usage": usage | {"completion_tokens": tokens[1]}}
    for flavor in (exchange.api, "default"):
        with suppress(ValueError, LookupError):
            used = genai_prices.extract_usage(reply, provider_api_url=exchange.url, api_flavor=flavor)
            return float(used.calc_price().total_price)
    return None

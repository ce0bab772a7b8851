"""A reply's tokens and cost, wherever its provider puts them."""

import math
from typing import Any

from teamroom.agents.models.messages import Reply


def read(usage: dict[str, Any], reply: Reply) -> None:
    reply.input_tokens = _count(usage.get("prompt_tokens", usage.get("input_tokens")))
    reply.output_tokens = _count(usage.get("completion_tokens", usage.get("output_tokens")))
    details = usage.get("prompt_tokens_details") or {}
    cached = details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens")
    reply.cached_tokens = _count(cached) or 0
    reply.cache_write_tokens = _count(details.get("cache_write_tokens")) or 0
    if total := _count(usage.get("total_tokens")):  # Gemini counts thinking only here
        reply.output_tokens = max(reply.output_tokens or 0, total - (reply.input_tokens or total))
    reply.billed = _billed(usage)


def _billed(usage: dict[str, Any]) -> float | None:
    """OpenRouter's charge. With the person's own key for the provider behind it, that provider's comes on top."""
    charges = [usage.get("cost")]
    if usage.get("is_byok"):
        charges.append((usage.get("cost_details") or {}).get("upstream_inference_cost"))
    amounts = [each for each in charges if isinstance(each, int | float) and 0 <= each < math.inf]
    return float(sum(amounts)) if amounts == charges else None


def _count(value: object) -> int | None:
    return int(value) if isinstance(value, int | float) else None

"""What a model costs and how much it can read: from the user's config, or the catalogue that genai-prices ships."""

import functools
from dataclasses import replace
from typing import TYPE_CHECKING

from teamroom.agents.models.messages import Reply
from teamroom.agents.models.providers import Endpoint
from teamroom.agents.network import is_loopback

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation


def cost(endpoint: Endpoint, input_tokens: int, output_tokens: int, cached: int = 0, written: int = 0) -> float | None:
    """A call's cost in dollars, or None where the price is unknown.

    Of the input tokens, `cached` were read from the provider's cache, and `written` put into it.
    """
    cached = min(cached, input_tokens)
    written = min(written, input_tokens - cached)
    if price := endpoint.price:
        rate = price.input if price.cached is None else price.cached
        return ((input_tokens - cached) * price.input + cached * rate + output_tokens * price.output) / 1e6
    if endpoint.free:
        return 0.0
    found = _entry(endpoint) and _calculate(endpoint, input_tokens, output_tokens, cached, written)
    return float(found.total_price) if found else None


def cost_of(endpoint: Endpoint, reply: Reply, input_tokens: int, output_tokens: int) -> float | None:
    """What a reply cost: at the user's own price, or as its provider billed it, or by the model that gave it."""
    if endpoint.provider.reports_cost and reply.billed is not None and not endpoint.price:
        return reply.billed
    if reply.served_by and not endpoint.free and _entry(served := _renamed(endpoint, reply.served_by)):
        endpoint = served
    return cost(endpoint, input_tokens, output_tokens, reply.cached_tokens, reply.cache_write_tokens)


def _renamed(endpoint: Endpoint, name: str) -> Endpoint:
    return replace(endpoint, name=name, spec=endpoint.spec.removesuffix(endpoint.name) + name)


def is_unknown(endpoint: Endpoint) -> bool:
    """Whether the model may be paid for, at a price that is not known. One served on this machine is taken as free."""
    is_on_this_machine = endpoint.spec == endpoint.name and is_loopback(endpoint.url) and not endpoint.hosted_at
    return not is_on_this_machine and cost(endpoint, 1, 1) is None


def is_catalogued(endpoint: Endpoint) -> bool:
    return _entry(endpoint) is not None


def catalogued_window(endpoint: Endpoint) -> int | None:
    entry = None if endpoint.free else _entry(endpoint)
    return entry.model.context_window if entry else None


@functools.cache
def _entry(endpoint: Endpoint) -> "PriceCalculation | None":
    return _calculate(endpoint, 1, 1, 0, 0)


def _calculate(
    endpoint: Endpoint, input_tokens: int, output_tokens: int, cached: int, written: int
) -> "PriceCalculation | None":
    by_url = endpoint.spec == endpoint.name
    if by_url and is_loopback(endpoint.url):
        return None
    from genai_prices import Usage, calc_price  # slow to load, and local models never need it

    usage = Usage(
        input_tokens=input_tokens, output_tokens=output_tokens, cache_read_tokens=cached, cache_write_tokens=written
    )
    try:
        if by_url:
            return calc_price(usage, endpoint.name, provider_api_url=endpoint.url)
        return calc_price(
            usage, endpoint.name, provider_id=endpoint.provider.catalogue or endpoint.spec.partition(":")[0]
        )
    except LookupError:
        return None

"""A run's limits, checked before each model call."""

from teamroom.agents.models.messages import tokens
from teamroom.agents.models.window import exceeds
from teamroom.agents.run.models import Models
from teamroom.agents.run.state.run_state import RunState
from teamroom.workspace.journal.commands import AS_A_FILE
from teamroom.workspace.settings.config import DEFAULT_CALLS, DEFAULT_COST, DEFAULT_TOKENS, Options
from teamroom.workspace.text.wording import plural


def reached(options: Options, state: RunState, models: Models, seconds: float, spare_calls: int) -> str | None:
    """A message naming the limit that forbids another call, and how to raise it, or None."""
    under_way = models.pending.values()
    most_tokens = options.max_tokens or (DEFAULT_TOKENS if any(models.is_unpriced.values()) else None)
    tokens = state.tokens + sum(call.tokens for call in under_way)
    cost = state.cost + sum(call.cost for call in under_way)
    most_calls = options.max_calls + (state.allowance if options.max_calls == DEFAULT_CALLS else 0)
    if state.calls + len(under_way) + spare_calls >= most_calls:
        limit, flag = plural(most_calls, "model call"), "--max-calls"
    elif most_tokens and tokens >= most_tokens:
        limit, flag = plural(most_tokens, "token"), "--max-tokens"
    elif cost >= (most := options.max_cost or DEFAULT_COST):
        limit, flag = f"${most:g}", "--max-cost"
    elif options.max_time and seconds >= options.max_time:
        limit, flag = f"{options.max_time:g} s", "--max-time"
    else:
        return None
    return f"The run reached its limit of {limit}. Resume it with a higher {flag}."


def overflow(goal: str, window: int) -> str | None:
    """A message if the goal alone is more than a model's window holds."""
    if not exceeds(goal, window):
        return None
    return (
        f"The goal has about {tokens(goal):,} tokens, and the model's window holds {window:,}. {AS_A_FILE} "
        "If the window is larger than that, say so with --context-window."
    )

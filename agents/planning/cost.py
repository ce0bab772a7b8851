"""A rough cost of a plan, so that a large one says so before it runs."""

from teamroom.agents.models import prices
from teamroom.agents.run import fallback
from teamroom.agents.run.job import Job
from teamroom.workspace.journal.events import Step
from teamroom.workspace.text.wording import plural

CALLS_A_STEP, CALLS_A_FAN_OUT = 3, 20
TOKENS_IN, TOKENS_OUT = 4000, 500
"""For a usual call."""
MANY_CALLS, MUCH_MONEY = 40, 1.0


def warning(job: Job, steps: list[Step]) -> str:
    """What the steps that have yet to begin will cost, if that is much, or else ""."""
    new = [step for step in steps if step.state == "pending"]
    calls = sum(CALLS_A_FAN_OUT if step.spread else CALLS_A_STEP for step in new)
    model = fallback.current(job.run, job.member)
    cost = calls * ((model and prices.cost(model.endpoint, TOKENS_IN, TOKENS_OUT)) or 0)
    if calls < MANY_CALLS and cost < MUCH_MONEY:
        return ""
    left = job.run.options.max_calls - job.state.calls
    price = f", and cost about ${cost:,.2f}" if cost else ""
    limit = f" The run has {plural(left, 'call')} left (--max-calls)." if calls > left else ""
    return f"This plan of {plural(len(new), 'step')} will take about {calls} model calls{price}.{limit}"

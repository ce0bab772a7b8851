"""How a model is asked for its next move. A capable one is simply asked; small.py has the other strategy."""

from collections.abc import Callable

from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import Request, ToolSpec
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_model


class Strategy:
    is_guided = False
    """Its contract is read with examples, and names no file that the request or the workspace does not."""
    claim_returns = 2
    """How often failing claims go back to it."""
    section_words = 400
    longest_thought: int | None = None
    """Characters, in the AutoGPT loop."""

    def budget(self, model: Model, tool: str = "") -> int:
        """Tokens for the results of one reply's calls."""
        return model.window // 3

    async def think(self, job: Job, model: Model, tools: list[ToolSpec], compose: Callable[[], Request]) -> None:
        """Journal the job's next reply, or return with none if it must be asked for afresh."""
        await call_model(job, compose)

    async def tool_filter(self, job: Job) -> Callable[[Request], Request]:
        """What to make of a request in a loop that has its own format."""
        return lambda request: request

    def for_fields(self, request: Request) -> Request:
        """A request whose reply is for code."""
        return request

    def for_review(self, job: Job, request: Request) -> Request:
        return request

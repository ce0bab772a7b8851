"""How a model is prompted. A capable one is simply asked; `teamroom.agents.small` overrides this for a small one."""

from collections.abc import Callable

from teamroom.agents.models.client import Model
from teamroom.agents.models.messages import Request, ToolSpec
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_model
from teamroom.workspace.journal.events import Claim, Contract


class Strategy:
    max_corrections = 2
    """How many times an answer is sent back for wrong claims and other flaws."""
    edits_by_quoting = True
    """Whether the model can change a text by giving its old words and the new."""
    chooses_replies = True
    """Whether the model chooses which of a Word file's comments to answer, and so can be sent back for more."""
    section_words = 400
    """The words to aim for in each section of a long document."""
    longest_thought: int | None = None
    """The most characters in each thought of the AutoGPT loop, or None for no limit."""

    def budget(self, model: Model, tool: str = "") -> int:
        """Tokens for the results of one reply's calls."""
        return model.window // 3

    async def think(self, job: Job, model: Model, tools: list[ToolSpec], compose: Callable[[], Request]) -> None:
        """Journal the job's next reply, or return with none if it must be asked for afresh."""
        await call_model(job, compose)

    async def tool_filter(self, job: Job) -> Callable[[Request], Request]:
        """A function that narrows a request's tools to those that apply, for a loop with its own reply format."""
        return lambda request: request

    def can_correct(self, job: Job, claim: Claim) -> bool:
        """Whether a flagged claim goes back to its writer. If not, it is only marked."""
        return True

    def for_fields(self, request: Request) -> Request:
        """Adapt a request for structured output."""
        return request

    def for_contract(self, request: Request, existing: list[str], new: list[str]) -> Request:
        """Adapt the request that reads a contract, given the names of the files that it could involve."""
        return request

    def for_intent(self, goal: str, typed: str) -> Request | None:
        """A request for only what the person meant by what they typed, or None to ask that with the contract."""
        return None

    def corrected(self, job: Job, read: Contract) -> Contract:
        """The contract to adopt, given the one that was read."""
        return read

    def for_review(self, job: Job, request: Request) -> Request:
        """Adapt the request that reviews a result."""
        return request

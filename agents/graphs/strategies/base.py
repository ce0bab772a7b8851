"""How a model is asked for its next move. A capable one is simply asked; small.py has the other strategy."""

from collections.abc import Callable

from teamroom.agents.graphs.strategies import verdicts
from teamroom.agents.models.client import Model
from teamroom.agents.models.local.entailment import Entailer
from teamroom.agents.models.messages import Request, ToolSpec
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_model
from teamroom.workspace.citations.checking import Question
from teamroom.workspace.journal.events import Claim, Contract, Judged


class Strategy:
    """How a capable model is prompted. `Small` overrides it."""

    is_guided = False
    """Whether the contract is read with examples, and may name only files in the request or the workspace."""
    claim_returns = 2
    """How many times failing claims are sent back to the model."""
    cites = True
    """Whether the model is asked to cite its sources. Code adds the citations that it leaves out."""
    edits_by_quoting = True
    """Whether the model can change a text by giving its old words and the new."""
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

    def checked(self, job: Job, contract: Contract) -> Contract:
        """The contract to adopt, given the one that the model read."""
        return contract

    def edits_for_comments(self, job: Job) -> list[str]:
        """The commented files that the contract must owe an edit, as the model would otherwise leave them."""
        return []

    def is_to_mend(self, job: Job, claim: Claim) -> bool:
        """Whether a flagged claim goes back to its writer, and is not only marked."""
        return True

    def for_fields(self, request: Request) -> Request:
        """Adapt a request for structured output to this kind of model."""
        return request

    async def entailer(self, job: Job, model: Model) -> Entailer | None:
        """The entailment model that judges claims beside this model, if any."""
        return None

    async def judge(
        self, questions: list[Question], model: Model, ask: verdicts.Ask, entailer: Entailer | None
    ) -> list[Judged]:
        """Verdicts on the first of these questions, as many as the model can take at once."""
        return await verdicts.judge(questions, model.window, ask)

    def for_review(self, job: Job, request: Request) -> Request:
        """Adapt the review's request to this kind of model."""
        return request

"""The models that a run has opened, and its calls to them that are under way."""

import asyncio
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from teamroom.agents.models.client import Model
from teamroom.agents.models.local import entailment
from teamroom.agents.models.local.process import Progress
from teamroom.agents.run.activity import Halt
from teamroom.agents.run.state.steps import is_within
from teamroom.workspace.journal import events as ev


@dataclass(frozen=True)
class PendingCall:
    """A model call that is under way: whose it is, and the tokens and cost that it is expected to use."""

    path: ev.Names
    step: str | None
    tokens: int = 0
    cost: float = 0
    is_local: bool = False


class Models:
    """A run's open models and pending calls. A model is keyed by its spec, and the run's own by None."""

    def __init__(self, open_model: Callable[[str | None], Coroutine[Any, Any, Model]]) -> None:
        self.pending: dict[asyncio.Task[Any], PendingCall] = {}
        self.failed: set[str | None] = set()
        """The specs of the models that have failed, in whose place a fallback is used."""
        self.failure: Halt | None = None
        """How the run halts, as a model failed with no fallback. While it is set, no further call is made."""
        self.is_unpriced: dict[str | None, bool] = {}
        """Whether each open model's price is unknown, so that no limit on cost can hold it."""
        self._open_model = open_model
        self._opening: dict[str | None, asyncio.Task[Model]] = {}
        self._retired: list[asyncio.Task[Model]] = []
        self._entailers: dict[bool, asyncio.Task[entailment.Entailer | None]] = {}

    async def open(self, spec: str | None) -> Model:
        if spec not in self._opening:
            self._opening[spec] = asyncio.create_task(self._open_model(spec))
        return await asyncio.shield(self._opening[spec])

    async def entailer(self, judge: Model, progress: Progress) -> entailment.Entailer | None:
        """The entailment model to work beside this judge, sought once a run. Only the built-in model downloads it."""
        is_built_in = judge.endpoint.spec.startswith("local:")
        if is_built_in not in self._entailers:
            self._entailers[is_built_in] = asyncio.create_task(entailment.load(progress, may_download=is_built_in))
        return await asyncio.shield(self._entailers[is_built_in])

    def opened(self, spec: str | None) -> Model | None:
        task = self._opening.get(spec)
        return task.result() if task and task.done() and not (task.cancelled() or task.exception()) else None

    def switch(self) -> None:
        """Have the run's own model opened afresh at its next use. Calls under way end on the old one."""
        if None in self._opening:
            self._retired.append(self._opening.pop(None))
        self.failure = None

    def interrupt(self, to: str, step: str | None = None) -> None:
        """Cancel the calls under way for this member and any below it, or for everyone, within `step` if given."""
        for task, call in self.pending.items():
            if to in (ev.EVERYONE, *call.path) and is_within(call.step, step):
                task.cancel()

    async def close(self) -> None:
        tasks = [*self._retired, *self._opening.values(), *self._entailers.values()]
        for task in tasks:
            task.cancel()
        for model in await asyncio.gather(*tasks, return_exceptions=True):
            if isinstance(model, Model):
                await model.close()

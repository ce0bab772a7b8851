"""The built-in entailment model, which tells whether a premise bears out a hypothesis. It was trained on English."""

import asyncio
import threading
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import psutil

from teamroom.agents.models.local.deberta import Deberta
from teamroom.agents.models.local.process import Progress
from teamroom.workspace.errors import Problem

REPO = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
FILES = ["config.json", "tokenizer.json", "model.safetensors"]
MEMORY = 7.5e9
"""The least that the machine must have. The model takes 1.5 GB, beside a chat model."""
T = TypeVar("T")
_busy = threading.Lock()
"""Held while the model loads or runs, as one pass uses every core."""


class Chances(NamedTuple):
    """The probabilities that the hypothesis follows from the premise, is left open by it, or is ruled out."""

    entailment: float
    neutral: float
    contradiction: float


class TooLong(Exception):
    """The texts have more tokens than the model reads."""


class Entailer:
    def __init__(self, tokenizer: Any, network: Deberta) -> None:
        self._tokenizer, self._network = tokenizer, network

    async def weigh(self, premise: str, hypothesis: str) -> Chances:
        """The model's finding. It reads both texts whole, or raises TooLong."""

        def work(check: Callable[[], None]) -> Chances:
            texts = [text.encode("utf-8", "replace").decode() for text in (premise, hypothesis)]
            ids = self._tokenizer.encode([text.replace("[SEP]", "SEP") for text in texts]).ids  # it divides the two
            if len(ids) > self._network.longest:
                raise TooLong
            with _busy:
                return Chances(**self._network.classify(ids, check))

        return await _in_thread(work)


async def load(progress: Progress, *, may_download: bool) -> Entailer | None:
    """The model, or None if the machine is too small for it, or it is not on disk and is not to be downloaded.

    It stays in memory from run to run. A Problem says why it could not be fetched or read.
    """
    if psutil.virtual_memory().total < MEMORY:
        return None
    loop, shown = asyncio.get_running_loop(), set[tuple[str, float | None]]()

    def work(check: Callable[[], None]) -> Entailer | None:
        def report(text: str, fraction: float | None) -> None:
            check()
            if (line := (text, fraction and round(fraction, 2))) not in shown:
                shown.add(line)
                loop.call_soon_threadsafe(progress, *line)

        if not (folder := _folder(report, may_download)):
            return None
        report("Loading the model that checks claims", None)
        with _busy:
            return _read(folder)

    try:
        return await _in_thread(work)
    finally:
        if shown:
            progress("", None)


def _folder(report: Progress, may_download: bool) -> Path | None:
    from teamroom.agents.models.local import download, weights  # slow to import

    if not (may_download or weights.has_files(REPO, FILES)):
        return None
    try:
        with weights.cached_folder(REPO, report) as folder:
            download.download(REPO, FILES, folder, report)
    except (Problem, OSError) as error:
        raise Problem(f"{str(error).partition('. ')[0].rstrip('.')}.") from None  # the rest advises on chat models
    return folder


@lru_cache(maxsize=1)
def _read(folder: Path) -> Entailer:
    import tokenizers

    from teamroom.agents.models.local.defaults import usable_cores

    try:
        tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding = tokenizer.truncation = None
        return Entailer(tokenizer.compile(), Deberta(folder, usable_cores()))
    except Exception as error:  # the tokenizer has no error type of its own
        raise Problem(f"{REPO} could not be loaded. Delete {folder} to fetch it again.") from error


async def _in_thread(work: Callable[[Callable[[], None]], T]) -> T:
    """Run `work` in a thread. It is given a function to call often, which raises once the caller is cancelled."""
    abandoned = threading.Event()

    def check() -> None:
        if abandoned.is_set():
            raise asyncio.CancelledError

    try:
        return await asyncio.to_thread(work, check)
    finally:
        abandoned.set()

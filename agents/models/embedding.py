"""Texts as vectors: from a small model on this machine, or from an embeddings endpoint."""

import asyncio
from collections.abc import Callable
from functools import cached_property

import httpx2
import numpy as np
from numpy.typing import NDArray

from teamroom.agents.models import choice
from teamroom.agents.models.providers import LOCAL, Endpoint
from teamroom.agents.network import http_client
from teamroom.workspace.errors import Problem
from teamroom.workspace.settings.config import Options
from teamroom.workspace.text import language

Matrix = NDArray[np.float32]
OFF = "off"
KEY = "TEAMROOM_EMBEDDINGS_API_KEY"
LONGEST = 2000
"""Characters of a text that are embedded."""


async def choose(options: Options, keys: dict[str, str]) -> Endpoint | None:
    """The endpoint for embeddings, or None if they are off and search is by keyword. The built-in one has no URL."""
    spec = options.embeddings
    if spec == OFF:
        return None
    if options.embeddings_url and spec == LOCAL:
        raise Problem("--embeddings-url needs the model's name. Add --embeddings NAME.")
    if not (options.embeddings_url or spec == LOCAL or (spec.partition(":")[2] and not spec.startswith("local"))):
        raise Problem(f"--embeddings cannot be {spec!r}. Give local, off, provider:name, or add --embeddings-url.")
    if choice.is_plan(spec) and not options.embeddings_url:
        raise Problem("A ChatGPT plan does not cover embeddings. Leave --embeddings out, or name another provider.")
    own = {"TEAMROOM_API_KEY": keys.get(KEY, "")}
    try:
        return await choice.choose(spec, options.embeddings_url, own if options.embeddings_url else keys)
    except Problem as problem:
        text = str(problem).replace("--base-url", "--embeddings-url").replace("--model", "--embeddings")
        raise Problem(text.replace("TEAMROOM_API_KEY", KEY)) from None


class Embedder:
    """Embeds texts for one run. After a failure it returns None, and `failure` says why."""

    def __init__(
        self, endpoint: Endpoint | None, report: Callable[[str, float | None], None], *, is_multilingual: bool = False
    ) -> None:
        self.name = f"{endpoint.spec} {endpoint.url}{'multilingual' * is_multilingual}" if endpoint else OFF
        self.failure = ""
        self._endpoint, self._report, self._is_multilingual = endpoint, report, is_multilingual

    @cached_property
    def multilingual(self) -> "Embedder":
        """The embedder for texts that are not all English. Only the built-in one has another model for them."""
        is_built_in = self._endpoint and not self._endpoint.url
        return Embedder(self._endpoint, self._report, is_multilingual=True) if is_built_in else self

    def knows(self, text: str) -> bool:
        """Whether this text can usefully be embedded. The English model finds all other languages alike."""
        return self._endpoint is not None and bool(self._endpoint.url or language.may_be(text, language.ENGLISH))

    async def embed(self, texts: list[str]) -> Matrix | None:
        """A unit vector for each text, or None if embeddings are off or have failed."""
        if self._endpoint is None or self.failure:
            return None
        texts = [text[:LONGEST].encode("utf-8", "replace").decode() for text in texts]
        try:
            rows = await (_served(self._endpoint, texts) if self._endpoint.url else self._local(texts))
        except Problem as problem:
            self.failure = str(problem)
            return None
        return np.ascontiguousarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9), np.float32)

    async def _local(self, texts: list[str]) -> Matrix:
        from teamroom.agents.models.local import encoder

        loop = asyncio.get_running_loop()

        def report(text: str, fraction: float | None) -> None:
            loop.call_soon_threadsafe(self._report, text, fraction)

        model = encoder.MULTILINGUAL if self._is_multilingual else encoder.ENGLISH
        return await asyncio.to_thread(encoder.embed, model, texts, report)


async def _served(endpoint: Endpoint, texts: list[str]) -> Matrix:
    where = f"the embeddings server at {endpoint.url}"
    try:
        async with http_client(endpoint.url, endpoint.key, timeout=120) as http:
            body = {"model": endpoint.name, "input": texts}
            response = await http.post(f"{endpoint.url}/embeddings", json=body)
        if not response.is_success:
            raise Problem(f"{where} answered HTTP {response.status_code}. Check --embeddings and its key.")
        data = sorted(response.json()["data"], key=lambda row: row.get("index", 0))
        rows = np.array([row["embedding"] for row in data], np.float32).reshape(len(data), -1)
    except httpx2.HTTPError:
        raise Problem(f"{where} cannot be reached. Start it, or use --embeddings local.") from None
    except (ValueError, KeyError, TypeError, AttributeError):
        rows = np.empty((0, 0), np.float32)
    if len(rows) != len(texts) or not rows.size or not np.isfinite(rows).all():
        raise Problem(f"{where} sent no embeddings. Check that {endpoint.name} is an embedding model.")
    return rows

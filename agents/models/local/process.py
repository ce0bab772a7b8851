"""The engine's handle on the built-in model's process."""

import asyncio
import json
import os
import secrets
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from teamroom.agents.models.local import makers, priming
from teamroom.agents.models.messages import ModelError
from teamroom.agents.models.providers import Endpoint
from teamroom.workspace.settings import config

Progress = Callable[[str, float | None], None]


class LocalModel:
    """The built-in model's child process, which is started at once.

    It lives until it is stopped or the engine dies, when its standard input closes.
    """

    def __init__(self, endpoint: Endpoint, window: int | None, log: Path, progress: Progress) -> None:
        self._progress = progress
        self._process: asyncio.subprocess.Process | None = None
        self._stamp = ""
        self._priming: asyncio.Task[None] | None = None
        self._starting = asyncio.create_task(self._start(endpoint, window, log))
        self._starting.add_done_callback(lambda _: progress("", None))

    @property
    def dead(self) -> bool:
        if not self._starting.done():
            return False
        failed = self._starting.cancelled() or self._starting.exception() is not None
        return failed or self._process is None or self._process.returncode is not None

    async def ready(self) -> Endpoint:
        return await asyncio.shield(self._starting)

    async def prime(self) -> None:
        """Have the model read the contract's examples, or restore that from disk. It is done only once."""
        if self._priming is None:
            report = partial(self._progress, "Preparing the built-in model (once)")
            report(None)
            self._priming = asyncio.create_task(priming.prime(self._starting.result(), self._stamp, report))
            self._priming.add_done_callback(lambda _: self._progress("", None))
        await asyncio.shield(self._priming)

    async def stop(self) -> None:
        tasks = list(filter(None, [self._starting, self._priming]))
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()
            await self._process.communicate(b"")

    async def _start(self, endpoint: Endpoint, window: int | None, log: Path) -> Endpoint:
        self._progress("Starting the built-in model", None)
        key = secrets.token_urlsafe(24)
        with log.open("ab") as errors:
            self._process = process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "teamroom.agents.models.local.child"),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=errors,
                env=_environment(),
                start_new_session=True,  # Ctrl+C is for the engine, which stops the run first
            )
        assert process.stdin and process.stdout
        process.stdin.write(json.dumps({"name": endpoint.name, "key": key, "window": window}).encode() + b"\n")
        why = endpoint.why
        async for line in process.stdout:
            said = json.loads(line) if line.startswith(b'{"') else {}
            if "text" in said:
                self._progress(said["text"], said["fraction"])
            elif "notice" in said:
                why = "; ".join(filter(None, [why, said["notice"]]))
            elif "error" in said:
                raise ModelError(said["error"])
            elif "url" in said:
                name, url, self._stamp = said["name"], f"{said['url']}/v1", said["stamp"]
                mode = makers.card(name).tool_mode
                return replace(endpoint, spec=f"local:{name}", name=name, url=url, key=key, why=why, tool_mode=mode)
        raise ModelError(
            f"The built-in model's process ended with code {await process.wait()}, perhaps for lack of memory. "
            f"See {log}, or choose another --model."
        )


def _environment() -> dict[str, str]:
    """The child's environment, with no key but HF_TOKEN, which it downloads with."""
    keys = config.api_keys().keys() - {"HF_TOKEN"}
    return {name: value for name, value in os.environ.items() if name not in keys and not name.endswith("_KEY")}

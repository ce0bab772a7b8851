"""An outside agent's process: starting it, its lines of JSON, its log, and ending it."""

import asyncio
import json
import os
import shutil
import signal
import sys
import time
from collections import deque
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO, Self

from teamroom.agents.outside import guard
from teamroom.workspace.errors import Problem
from teamroom.workspace.settings import secrets
from teamroom.workspace.text.wording import one_line, printable

LONGEST_LINE = 64_000_000
MOST_STRAY_LINES = 1000
MOST_LOGGED = 1_000_000
"""The characters that one process may add to the log."""
ENDING = 4 * guard.GRACE
"""Seconds after which the guard itself is killed."""


class Failure(Problem):
    """The agent cannot go on. The text gives the cause and the fix."""


class Program:
    """It is also the SDK's `Transport`. The SDK's own would drop what is not JSON, and then wait for ever."""

    def __init__(self, name: str, process: asyncio.subprocess.Process, lifeline: BinaryIO, log: Path) -> None:
        self._name, self._process, self._lifeline, self.log = name, process, lifeline, log
        self.heard = time.monotonic()
        """When its last message came."""
        self.stray: list[str] = []
        """What it has printed since then that is no message."""
        self.strayed = 0.0
        """When the first of that came."""
        self.is_gone = False
        """Whether its output has ended."""
        self._errors: deque[str] = deque(maxlen=3)
        self._logged = 0
        self._logging = asyncio.create_task(self._keep_log())

    @classmethod
    async def start(cls, name: str, command: list[str], folder: Path, keys: Collection[str], log: Path) -> Self:
        """Start the command in `folder`, without the variables that are named in `keys`."""
        program = os.path.expanduser(command[0])  # noqa: PTH111, ASYNC240 (Path's would drop a leading ./)
        if not (found := shutil.which(program)) or not Path(found).is_absolute():
            raise Failure(f"{name} could not start: there is no program {program}. Install it, or give its full path.")
        theirs, ours = os.pipe()
        lifeline = os.fdopen(ours, "wb")
        try:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", guard.__name__, str(theirs), found, *command[1:]),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.PIPE,
                cwd=folder,
                env=_environment(keys) | {"PWD": str(folder)},
                pass_fds=[theirs],
                start_new_session=True,  # Ctrl+C is for the engine, which stops the run first
                limit=LONGEST_LINE,
            )
        except BaseException:
            lifeline.close()
            raise
        finally:
            os.close(theirs)
        return cls(name, process, lifeline, log)

    async def send(self, message: dict[str, Any]) -> None:
        assert self._process.stdin
        self._process.stdin.write(json.dumps(message).encode() + b"\n")
        await self._process.stdin.drain()

    async def receive(self) -> dict[str, Any] | None:
        """The next message, or None once there will be no more."""
        assert self._process.stdout
        try:
            while len(self.stray) < MOST_STRAY_LINES and (line := await self._process.stdout.readline()):
                if message := _message_in(line):
                    self.heard, self.stray = time.monotonic(), []
                    return message
                if line.strip():
                    self._note_stray(line.decode(errors="replace"))
        except ValueError:
            self._note_stray(f"a line of over {LONGEST_LINE:,} bytes")
        self.is_gone = True
        return None

    async def close(self) -> None:
        """Have the guard end it, and all that it has started."""
        assert self._process.stdin
        self._process.stdin.close()
        self._lifeline.close()

    async def wait_closed(self) -> None:
        """Wait until that is done, once nothing else reads its output."""
        assert self._process.stdout
        with suppress(TimeoutError):
            async with asyncio.timeout(ENDING):
                while await self._process.stdout.read(LONGEST_LINE):
                    pass
                await self._logging
                await self._process.wait()
        with suppress(ProcessLookupError, PermissionError):  # in case the guard itself was killed
            os.killpg(self._process.pid, signal.SIGKILL)

    async def exit_code(self) -> int | None:
        """How it ended, given a moment to."""
        with suppress(TimeoutError):
            async with asyncio.timeout(ENDING):
                await self._process.wait()
        return self._process.returncode

    @property
    def last_errors(self) -> str:
        return one_line(" ".join(self._errors), 300)

    def _note_stray(self, text: str) -> None:
        if not self.stray:
            self.strayed = time.monotonic()
        self.stray.append(one_line(printable(secrets.redact(text[:1000])), 120))
        self._write_log(f"(on stdout) {text[:1000]}")

    async def _keep_log(self) -> None:
        assert self._process.stderr
        while True:
            with suppress(ValueError):  # a line that is too long is dropped
                if not (line := await self._process.stderr.readline()):
                    return
                if text := self._write_log(line[:10_000].decode(errors="replace")):
                    self._errors.append(one_line(text))

    def _write_log(self, text: str) -> str:
        """Add a line to the log, and return it as it is there: with no key, and no code that a terminal would obey."""
        text = printable(secrets.redact(text)).rstrip()
        if text and self._logged < MOST_LOGGED:
            self._logged += len(text)
            with suppress(OSError), self.log.open("a", encoding="utf-8") as log:
                log.write(f"{self._name}: {text}\n")
        return text


def _message_in(line: bytes) -> dict[str, Any] | None:
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return message if isinstance(message, dict) and "jsonrpc" in message else None


def _environment(keys: Collection[str]) -> dict[str, str]:
    """The engine's variables, less teamroom's settings and every key that teamroom has or would use."""

    def is_ours(name: str, value: str) -> bool:
        is_a_key = name in keys or name.endswith("_API_KEY") or secrets.redact(value) != value
        return is_a_key or name.startswith("TEAMROOM_") or name == "OLDPWD"

    return {name: value for name, value in os.environ.items() if not is_ours(name, value)}

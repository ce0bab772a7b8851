"""A driver that outlives its terminal.

Textual's writer thread dies of the first failed write. Its queue then fills, and blocks the app for good.
"""

import os
import signal
from collections.abc import Callable
from typing import Any, TextIO, cast

from textual.app import App
from textual.drivers.linux_driver import LinuxDriver


class Driver(LinuxDriver):
    def __init__(self, app: App[Any], **options: Any) -> None:
        super().__init__(app, **options)
        assert self._file
        self._file = cast(Any, _Output(self._file))


class _Output:
    """Wraps the terminal's output, and turns a failed write into SIGHUP, which the shell may not have sent."""

    def __init__(self, file: TextIO) -> None:
        self._file, self._lost = file, False
        self.fileno = file.fileno

    def write(self, text: str) -> None:
        self._attempt(lambda: self._file.write(text))

    def flush(self) -> None:
        self._attempt(self._file.flush)

    def _attempt(self, action: Callable[[], object]) -> None:
        if not self._lost:
            try:
                action()
            except OSError:
                self._lost = True
                os.kill(os.getpid(), signal.SIGHUP)

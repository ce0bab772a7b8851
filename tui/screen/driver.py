"""A driver that outlives its terminal, and tells Alt+Enter from Enter.

Textual's writer thread dies of the first failed write. Its queue then fills, and blocks the app for good.
"""

import os
import signal
from collections.abc import Callable
from enum import Enum
from typing import Any, TextIO, cast

from textual._ansi_sequences import ANSI_SEQUENCES_KEYS
from textual.app import App
from textual.drivers.linux_driver import LinuxDriver


class _Key(Enum):
    ALT_ENTER = "alt+enter"


class Driver(LinuxDriver):
    def __init__(self, app: App[Any], **options: Any) -> None:
        super().__init__(app, **options)
        cast(Any, ANSI_SEQUENCES_KEYS)["\x1b\r"] = (_Key.ALT_ENTER,)  # Textual drops the Alt of any key but a letter
        assert self._file
        self._file = cast(Any, _Output(self._file))

    def _sigcont_application(self, *_: object) -> None:
        """After a SIGSTOP, which cannot be caught, do now what SIGTSTP would have, so that the screen is redrawn."""
        if self._auto_restart and not self._must_signal_resume:
            self.suspend_application_mode()
            self._must_signal_resume = True
        super()._sigcont_application()


class _Output:
    """Wraps the terminal's output, and turns a failed write into SIGHUP, which the shell may not have sent."""

    def __init__(self, file: TextIO) -> None:
        # Under PYTHONUNBUFFERED, `file` drops the rest of a frame when a write is interrupted. A buffer writes it all.
        self._file = os.fdopen(file.fileno(), "w", encoding=file.encoding, errors=file.errors, closefd=False)
        self._lost = False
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

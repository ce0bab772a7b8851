"""Running a reader in a process of its own, so that a library that hangs or crashes costs one file only.

A worker reads pickled calls from its standard input, and answers each with progress and then a result or a Problem.
"""

import importlib
import logging
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import PurePath
from typing import Any, NamedTuple

from teamroom.workspace.errors import Problem

PATIENCE = 120
"""Seconds that a reader may go without progress."""
IDLE = 20
"""Seconds for which a worker is kept for the next file."""
Progress = Callable[[str, float | None], None]
"""Takes what is being done, and the part that is done. It may raise, to stop the reading."""


class _Step(NamedTuple):
    text: str
    fraction: float | None


def quiet(text: str, fraction: float | None) -> None:
    """Progress that is shown to nobody."""


def run(function: str, data: bytes, name: str, *more: object) -> Any:
    """Call `module.function` of this package here. Whatever goes wrong is raised as a Problem that names the file."""
    module, _, function = function.rpartition(".")
    reader = getattr(importlib.import_module(f"{__package__}.{module}"), function)
    try:
        return reader(data, name, *more)
    except Problem:
        raise
    except MemoryError:
        raise Problem(f"{name} is too large for this machine's memory. Split it into smaller files.") from None
    except Exception as error:  # each library has its own many ways to fail on a broken file
        logging.getLogger("teamroom").debug("%s could not be read", name, exc_info=error)
        kind = PurePath(name).suffix[1:].upper() or "text"
        raise Problem(f"{name} is damaged, or is not a valid {kind} file. Save it again.") from None


def call(function: str, data: bytes, name: str, *more: object, progress: Progress = quiet) -> Any:
    """As `run`, but in a worker."""
    worker = _take()
    assert worker.stdin and worker.stdout
    try:
        pickle.dump((PATIENCE, (function, data, name, *more)), worker.stdin)
        worker.stdin.flush()
        while isinstance(reply := pickle.load(worker.stdout), _Step):
            progress(*reply)
    except (EOFError, BrokenPipeError, pickle.UnpicklingError):
        hung = _close(worker) == -signal.SIGALRM
        what = f"made no progress for {PATIENCE} s" if hung else "crashed"
        raise Problem(f"{name} could not be read: its reader {what}. Save it again, or in another format.") from None
    except BaseException:
        _close(worker)
        raise
    _keep(worker)
    if isinstance(reply, Problem):
        raise reply
    return reply


_idle: dict[subprocess.Popen[bytes], threading.Timer] = {}
_lock = threading.Lock()


def _take() -> subprocess.Popen[bytes]:
    with _lock:
        while _idle:
            worker, timer = _idle.popitem()
            timer.cancel()
            if worker.poll() is None:
                return worker
            _close(worker)
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # Ctrl+C is for its parent
    )


def _keep(worker: subprocess.Popen[bytes]) -> None:
    def retire() -> None:
        with _lock:
            if _idle.pop(worker, None):
                _close(worker)

    with _lock:
        _idle[worker] = timer = threading.Timer(IDLE, retire)
        timer.daemon = True
        timer.start()


def _close(worker: subprocess.Popen[bytes]) -> int:
    worker.kill()
    with suppress(OSError), worker:
        pass
    return worker.wait()


_send: Callable[[object], None] = lambda _: None  # noqa: E731
_patience = 0


def is_inside() -> bool:
    """Whether this process is a worker."""
    return bool(_patience)


def report(text: str, fraction: float | None = None) -> None:
    """In a worker, tell the caller of progress. That also gives the reader its time anew."""
    if _patience:
        signal.alarm(_patience)
        _send(_Step(text, fraction))


def serve() -> None:
    """A worker's life. The alarm has no handler, so it ends the process even while native code spins."""
    global _send, _patience
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what libraries print is no reply

    def send(reply: object) -> None:
        replies.write(pickle.dumps(reply))
        replies.flush()

    _send = send
    with suppress(EOFError, BrokenPipeError):
        while True:
            _patience, arguments = pickle.load(sys.stdin.buffer)
            signal.alarm(_patience)
            try:
                send(run(*arguments))
            except Problem as problem:
                send(problem)
            signal.alarm(0)
    os._exit(0)

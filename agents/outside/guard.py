"""The process between the engine and an outside agent, which leaves nothing of that agent running.

Its arguments are the number of a pipe, and the agent's command. When the agent ends, or the pipe closes, as it does
however the engine ends, it ends every process below it. It exits as the agent did.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import psutil

GRACE = 2
"""Seconds between asking a process to end and killing it."""
CANNOT_START = 127
PR_SET_CHILD_SUBREAPER = 36


def main() -> int:
    lifeline, command = int(sys.argv[1]), sys.argv[2:]
    if sys.platform == "linux":  # a process whose parent has gone then stays below this one
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    is_over = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: is_over.set())
    try:
        agent = subprocess.Popen(command)
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", file=sys.stderr)
        return CANNOT_START
    for stream in (sys.stdin, sys.stdout):  # they are the agent's, and must close when it closes them
        os.dup2(os.open(os.devnull, os.O_RDWR), stream.fileno())

    def watch_engine() -> None:
        os.read(lifeline, 1)
        is_over.set()

    def watch_agent() -> None:
        agent.wait()
        is_over.set()

    for watch in (watch_engine, watch_agent):
        threading.Thread(target=watch, daemon=True).start()
    is_over.wait()
    for ending in (signal.SIGTERM, signal.SIGKILL, signal.SIGKILL):  # one may start another as it ends
        _end_all_below(ending)
    code = agent.wait()
    return 128 - code if code < 0 else code


def _end_all_below(ending: signal.Signals) -> None:
    below = psutil.Process().children(recursive=True)
    for process in below:
        with suppress(psutil.Error):
            process.send_signal(ending)
    _, alive = psutil.wait_procs(below, GRACE)
    for process in alive:
        with suppress(psutil.Error):
            process.kill()


if __name__ == "__main__":
    sys.exit(main())

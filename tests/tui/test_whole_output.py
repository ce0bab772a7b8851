"""Nothing is lost when a write to a slow terminal is interrupted, even if Python is told not to buffer."""

import os
import signal
import subprocess
import sys

import pytest

SIZE = 1_000_000
WRITERS = {
    "screen": "from teamroom.tui.screen.driver import _Output; out = _Output(sys.stdout); out.write(text); out.flush()",
    "command": "from teamroom.tui.cli import output; output.write(sys.stdout, text)",
}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_write_that_is_stopped_halfway_goes_on(writer):
    command = [sys.executable, "-u", "-c", f"import sys; text = 'x' * {SIZE}; {WRITERS[writer]}"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0) as process:
        first = process.stdout.read(1)  # the write has begun, and the pipe cannot hold the rest
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)
        process.send_signal(signal.SIGCONT)
        assert len(first + process.stdout.readall()) == SIZE

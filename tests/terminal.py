"""A program in a real pseudo-terminal, and what its screen shows."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import termios
import time

import pyte


class Terminal:
    def __init__(self, command, columns=80, rows=24):
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        self.process = subprocess.Popen(
            command,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env={**os.environ, "TERM": "xterm-256color", "COLORTERM": "truecolor", "COLUMNS": "", "LINES": ""},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(slave)
        self.screen = pyte.Screen(columns, rows)
        self._stream = pyte.ByteStream(self.screen)
        self.raw = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.hang_up()
        self.process.kill()
        self.process.wait()

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def type(self, keys):
        os.write(self._master, keys.encode())

    def pump(self, seconds=0.02, draw=True):
        while select.select([self._master], [], [], seconds)[0]:
            try:
                data = os.read(self._master, 1 << 16)
            except OSError:
                data = b""
            if not data:
                time.sleep(seconds)
                return
            self.raw += data
            self._stream.feed(data if draw else b"")
            seconds = 0

    def wait_for(self, *texts, seconds=45):
        deadline = time.monotonic() + seconds
        while not all(text in shown for shown in [self.text] for text in texts):
            received = len(self.raw)
            while len(self.raw) == received:
                assert time.monotonic() < deadline, f"{texts} never showed in:\n{self.text}"
                self.pump()

    def wait_for_exit(self):
        while self.process.poll() is None:
            self.pump()
        self.pump()
        return self.process.returncode

    def hang_up(self):
        if self._master is not None:
            os.close(self._master)
            self._master = None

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

ENVIRONMENT = {"TERM": "xterm-256color", "COLORTERM": "truecolor", "COLUMNS": "", "LINES": "", "NO_COLOR": ""}
ESC, TAB, UP, DOWN, RIGHT, LEFT, HOME, END = "\x1b", "\t", *(f"\x1b[{last}" for last in "ABCDHF")
F1, F2, F3, F4 = (f"\x1bO{last}" for last in "PQRS")
F5, F6, F7, F8, F9, F10, F12, PAGE_UP, PAGE_DOWN = (f"\x1b[{number}~" for number in (15, 17, 18, 19, 20, 21, 24, 5, 6))
FRAME_QUERY, FRAME_ANSWER, FRAME_START, FRAME_END = (b"\x1b[?2026" + end for end in (b"$p", b";2$y", b"h", b"l"))
"""Synchronized output: a program asks whether the terminal has it, and then marks where each frame starts and ends."""


def ctrl(letter):
    return chr(ord(letter) - ord("a") + 1)


class Terminal:
    def __init__(self, command, columns=80, rows=24, **environment):
        self._master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        self.process = subprocess.Popen(
            command,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=os.environ | ENVIRONMENT | environment,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(slave)
        self.screen = pyte.Screen(columns, rows)
        self._stream = pyte.ByteStream(self.screen)
        self.raw = self._half_frame = b""
        self._has_answered = False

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

    def paste(self, text):
        data = f"\x1b[200~{text}\x1b[201~".encode()
        while data:
            data = data[os.write(self._master, data[:2000]) :]
            self.pump(0)

    def click(self, text):
        self.wait_for(text)
        row, line = next(each for each in enumerate(self.screen.display, 1) if text in each[1])
        self.type("".join(f"\x1b[<0;{line.index(text) + 1};{row}{end}" for end in "Mm"))

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))

    def is_cooked(self):
        return bool(termios.tcgetattr(self._master)[3] & termios.ICANON)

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
            if draw:
                self._draw(data)
            seconds = 0

    def _draw(self, data):
        """Only whole frames are drawn, so that no test sees half of one."""
        if not self._has_answered and FRAME_QUERY in self.raw:
            self._has_answered = True
            os.write(self._master, FRAME_ANSWER)
        data = self._half_frame + data
        start = data.rfind(FRAME_START)
        whole = start if start > data.rfind(FRAME_END) else len(data)
        self._stream.feed(data[:whole])
        self._half_frame = data[whole:]

    def wait_for(self, *texts, without=(), seconds=45):
        def holds(shown):
            return all(text in shown for text in texts) and not any(text in shown for text in without)

        self.wait_until(holds, f"{texts} without {without}", seconds)

    def wait_until(self, holds, what="it", seconds=45):
        deadline = time.monotonic() + seconds
        while not holds(self.text):
            received = len(self.raw)
            while len(self.raw) == received:
                assert time.monotonic() < deadline, f"{what} never showed in:\n{self.text}"
                self.pump()

    def settle(self, seconds=0.5):
        """Until it has sent nothing for a while."""
        while not self.is_quiet_for(seconds):
            pass

    def is_quiet_for(self, seconds):
        received = len(self.raw)
        self.pump(seconds)
        return len(self.raw) == received

    def wait_for_exit(self):
        while self.process.poll() is None:
            self.pump()
        self.pump()
        return self.process.returncode

    def hang_up(self):
        if self._master is not None:
            os.close(self._master)
            self._master = None

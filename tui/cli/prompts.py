"""Putting a question on the command line, before there is a run."""

import os
import select
import sys
import termios
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from teamroom.tui.cli import output
from teamroom.workspace.errors import Problem
from teamroom.workspace.text.wording import printable

T = TypeVar("T")


def tell(text: str, end: str = "\n") -> None:
    """Write to the person. On a terminal that is the terminal itself, wherever the output has been sent."""
    if sys.stdin.isatty():
        with suppress(OSError), Path("/dev/tty").open("w") as terminal:
            output.write(terminal, printable(text) + end)
            return
    output.write(sys.stderr, printable(text) + end)


def has_line(seconds: float) -> bool:
    return bool(select.select([sys.stdin], [], [], seconds)[0])


def read_line() -> str | None:
    """The next line of the standard input, or None at its end. Nothing is buffered, so `has_line` stays true to it."""
    line = b""
    while not line.endswith(b"\n") and (byte := os.read(sys.stdin.fileno(), 1)):
        line += byte
    return line.decode(errors="replace").strip() if line else None


def ask(question: str) -> str | None:
    with suppress(termios.error):  # what was typed before the question is no answer to it
        termios.tcflush(sys.stdin, termios.TCIFLUSH)
    tell(question, end=" ")
    return read_line()


def pick(title: str, choices: Sequence[tuple[T, str]]) -> T:
    """Have the person pick one of a numbered list."""
    numbered = {str(number): choice for number, choice in enumerate(choices, 1)}
    tell("\n".join([title, *(f"{number:>3}  {label}" for number, (_, label) in numbered.items())]))
    while (answer := ask("Its number:")) not in numbered:
        if answer is None:
            raise Problem("Nothing was chosen.")
    return numbered[answer][0]

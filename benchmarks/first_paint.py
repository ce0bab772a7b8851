"""Seconds from launch to the first text on a real pseudo-terminal, beside a bare Textual app.

python -m benchmarks.first_paint
"""

import os
import statistics
import sys
import tempfile
import time

from tests.rig import TEAMROOM
from tests.scripted import ScriptedServer
from tests.terminal import Terminal

BARE = """
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("What should the team do?")
Bare().run()
"""
ROUNDS = 11


def paint(command: list[str]) -> float:
    began = time.perf_counter()
    with Terminal(command, 120, 36) as terminal:
        while b"hat should the team do?" not in terminal.raw:
            terminal.pump(0.002)
        return time.perf_counter() - began


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TEAMROOM_HOME"] = folder
        ours = [TEAMROOM, "--workspace", f"{folder}/work", "--base-url", ScriptedServer().url]
        pairs = [(paint([sys.executable, "-c", BARE]), paint(ours)) for _ in range(ROUNDS)]
    bare, teamroom = (statistics.median(times) for times in zip(*pairs, strict=True))
    print(f"Bare Textual app {bare:.2f} s, teamroom {teamroom:.2f} s: {teamroom / bare:.2f}×, medians of {ROUNDS}")


if __name__ == "__main__":
    main()

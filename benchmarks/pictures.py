"""The README's pictures, from a real run in a pseudo-terminal. It needs fontconfig and DejaVu Sans Mono."""

import os
import sys
import tempfile
from pathlib import Path

from teamroom.workspace.settings import home
from tests.support import picture
from tests.support.rig import TEAMROOM
from tests.support.terminal import DOWN, F3, Terminal

DOCS = Path(__file__).parent.parent / "docs"
GOAL = "Look up how the Skarn lighthouse was built, write a poem about it, and chart its words."
NOTES = """The Skarn lighthouse was built in 1871 by the engineer Ada Brenn, from granite that was shipped
over the winter ice. It is 34 metres tall, and its lamp can be seen from 19 nautical miles away.
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "lighthouse.md").write_text(NOTES)
        home.cache_dir().mkdir(parents=True, exist_ok=True)
        Path(folder, "cache").symlink_to(home.cache_dir())  # the user's weights, but not their theme or keys
        os.chdir(folder)
        command = [TEAMROOM, "--private", "--sources", "lighthouse.md", *(sys.argv[1:] or ["--model", "local"])]
        with Terminal(command, 132, 36, TEAMROOM_HOME=folder) as terminal:
            terminal.wait_for("Try a goal")
            terminal.type(GOAL + "\r")
            terminal.wait_for("✓ done", "Words in", seconds=1800)
            terminal.settle(2)
            picture.save(terminal.screen, DOCS / "screen.png")
            terminal.type("/theme light\r")
            terminal.settle(1)
            terminal.type(F3 + DOWN * 5 + "\r")
            terminal.settle(1)
            picture.save(terminal.screen, DOCS / "graph.png")


if __name__ == "__main__":
    main()

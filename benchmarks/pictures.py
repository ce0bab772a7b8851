"""The docs' pictures, from a real run in a pseudo-terminal. It needs fontconfig and DejaVu Sans Mono."""

import os
import sys
import tempfile
from pathlib import Path

from teamroom.workspace.settings import home
from tests.support import picture
from tests.support.rig import TEAMROOM
from tests.support.terminal import DOWN, F3, RIGHT, Terminal

DOCS = Path(__file__).parent.parent / "docs"
GOAL = "Write a short brief for visitors to Skarn from my notes, with a heading for each topic, as brief.md."
NOTES = {
    "lighthouse.md": "The Skarn lighthouse was built in 1871 by the engineer Ada Brenn, from granite that was shipped "
    "over the winter ice. It is 34 metres tall, and its lamp can be seen from 19 nautical miles away.",
    "ferry.md": "The ferry to Skarn takes 50 minutes and runs twice a day from May to October. The harbour freezes in "
    "January, and the ferry stops until spring.",
    "market.md": "Visitors to Skarn can buy smoked herring and rope at the market on Saturdays. The key to the "
    "lighthouse is kept at the net shop, and costs 40 crowns to borrow.",
}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "notes").mkdir()
        for name, text in NOTES.items():
            Path(folder, "notes", name).write_text(f"{text}\n")
        home.cache_dir().mkdir(parents=True, exist_ok=True)
        Path(folder, "cache").symlink_to(home.cache_dir())  # the user's weights, but not their theme or keys
        os.chdir(folder)
        command = [TEAMROOM, "--private", "--sources", "notes", *(sys.argv[1:] or ["--model", "local"])]
        with Terminal(command, 156, 30, TEAMROOM_HOME=folder) as terminal:

            def press(keys: str) -> None:
                terminal.type(keys)
                terminal.settle(1.5)

            terminal.wait_for("Try a goal")
            terminal.type(GOAL + "\r")
            terminal.wait_for("Follow-up", seconds=1800)
            terminal.settle(2)
            press(DOWN * 2 + RIGHT * 3)
            picture.save(terminal.screen, DOCS / "screen.png")
            press("\x1b")
            press("/theme light\r")
            press(F3)
            picture.save(terminal.screen, DOCS / "graph.png")


if __name__ == "__main__":
    main()

"""The docs' pictures, each from a real run in a pseudo-terminal. It needs fontconfig and DejaVu Sans Mono.

python -m benchmarks.pictures team|table [OPTIONS FOR TEAMROOM]
"""

import os
import sys
import tempfile
import time
import tomllib
from pathlib import Path

from teamroom.workspace.folder import Folder
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.settings import home
from tests.support import picture
from tests.support.rig import TEAMROOM
from tests.support.terminal import Terminal

DOCS = Path(__file__).parent.parent / "docs"
PATIENCE = 1800
"""Seconds."""


def main(name: str, *options: str) -> None:
    scene = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))[name]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "documents").mkdir()
        for file, text in scene["documents"].items():
            Path(folder, "documents", file).write_text(f"{text}\n")
        home.cache_dir().mkdir(parents=True, exist_ok=True)
        Path(folder, "cache").symlink_to(home.cache_dir())  # the user's weights, but not their theme or keys
        os.chdir(folder)
        command = [TEAMROOM, "open", scene["goal"], "--private", "--sources", "documents", "--workspace", "work"]
        command += options or ["--model", "local"]
        with Terminal(command, *scene["size"], TEAMROOM_HOME=folder) as terminal:
            deadline = time.monotonic() + PATIENCE
            while _count(Folder(Path("work")), scene["event"]) < scene["count"]:
                assert time.monotonic() < deadline, f"there were not {scene['count']} {scene['event']} events"
                terminal.settle(0.5)
            for keys in ["", *scene["keys"]]:
                terminal.type(keys)
                terminal.settle(0.4)
            picture.save(terminal.screen, DOCS / f"{name}.png")
            terminal.type("/stop\r")
            terminal.settle(1)


def _count(folder: Folder, event: str) -> int:
    if not folder.journal.exists():
        return 0
    with Journal(folder) as journal:
        return len(journal.select("type = ?", event))


if __name__ == "__main__":
    main(*sys.argv[1:])

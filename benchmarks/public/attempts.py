"""One request through teamroom, as a person would run it, and what came of it."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from benchmarks.goals.model import Served
from tests.support.rig import TEAMROOM


def fill(folder: Path, files: dict[str, str]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def changes(folder: Path, files: dict[str, str]) -> dict[str, str | None]:
    """The text of each file that is no longer as it was given, or None for one that is gone."""
    paths = (path for path in folder.rglob("*") if path.is_file() and ".teamroom" not in path.parts)
    now = {path.relative_to(folder).as_posix(): path.read_text("utf-8", "replace") for path in paths}
    return {name: now.get(name) for name in files | now if now.get(name) != files.get(name)}


def by_teamroom(
    prompt: str, files: dict[str, str], folder: Path, model: Served, team: str, sources: Path | None = None
) -> dict:
    fill(folder, files)
    command = [TEAMROOM, "run", "-", "--workspace", str(folder), "--team", team, "--yes", "--private", "--json"]
    command += ["--sources", str(sources)] if sources else []
    run = subprocess.run(
        [*command, *model.options], input=prompt, capture_output=True, text=True, env=os.environ | model.keys
    )
    events = [json.loads(line) for line in run.stdout.split("\n") if line]
    if not events or events[-1]["type"] != "run_finished" or events[-1]["status"] == "failed":
        raise SystemExit(f"The run in {folder} failed, so it is not counted. {run.stderr or events[-1]}")
    usage = [each for each in events if each["type"] == "usage"]
    asked = [each["text"] for each in events if each["type"] == "ask" and events[-1]["status"] == "waiting"]
    return {
        "status": events[-1]["status"],
        "answer": "\n".join([*asked[-1:], events[-1]["answer"]]),
        "changed": changes(folder, files),
        "charts": [each["data"] for each in events if each["type"] == "chart"][-1:],
        "calls": len(usage),
        "prompt": sum(each["input_tokens"] - each["cached_tokens"] for each in usage),
        "output": sum(each["output_tokens"] for each in usage),
    }

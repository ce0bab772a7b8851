"""One try at a goal, by teamroom or by a peer."""

import json
import os
import subprocess
from contextlib import closing
from pathlib import Path

from benchmarks import peers
from benchmarks.goals.grading import Goal, Result
from benchmarks.goals.meter import Meter
from benchmarks.goals.model import Served
from tests.support.rig import TEAMROOM

Usage = list[tuple[int, int, int]]
"""Of each call: prompt tokens, those of them that were cached, and output tokens."""


def by_teamroom(goal: Goal, folder: Path, sources: Path | None, model: Served) -> tuple[Result, Usage]:
    here, steer, events = ["--workspace", str(folder)], goal.steer, []
    options = ["--team", goal.team, "--yes", "--json", "--max-time", str(goal.seconds), *model.options]
    command = [TEAMROOM, "run", goal.text, *here, *options, *(["--sources", str(sources)] if sources else [])]
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | model.keys,
    ) as run:
        for line in run.stdout:
            events.append(json.loads(line))
            if steer and events[-1]["type"] == "usage":
                subprocess.run([TEAMROOM, "say", steer, *here], capture_output=True)
                steer = ""
    if not (ends := [event for event in events if event["type"] == "run_finished"]) or ends[-1]["status"] == "failed":
        raise SystemExit(f"The run in {folder} failed, so it is not counted. {ends[-1]['answer'] if ends else ''}")
    charts = [_bars(event["data"]) for event in events if event["type"] == "chart"]
    usage = [
        (each["input_tokens"], each["cached_tokens"], each["output_tokens"])
        for each in events
        if each["type"] == "usage"
    ]
    return Result(folder, ends[-1]["status"], ends[-1]["answer"], charts, _written(goal, folder), events), usage


def by_peer(peer: str, goal: Goal, folder: Path, sources: Path | None, model: Served) -> tuple[Result, Usage]:
    """A peer is "done" when it returns an answer with no error."""
    with closing(Meter(model.url, model.key)) as meter:
        order = {"goal": goal.text, "url": meter.url, "model": model.name, "native": model.has_tools}
        order |= {"sources": str(sources or ""), "teamroom": TEAMROOM}
        status = peers.run(peer, "team", order, folder, goal.seconds)
    answer, charts = (folder / ".answer", folder / ".charts")
    drawn = [_bars(json.loads(line)) for line in charts.read_text().splitlines()] if charts.exists() else []
    return Result(
        folder, status, answer.read_text() if answer.exists() else "", drawn, _written(goal, folder)
    ), meter.usage


def _bars(data: list[dict]) -> dict[str, float]:
    return {str(bar["label"]).lower(): bar["value"] for bar in data}


def _written(goal: Goal, folder: Path) -> list[str]:
    files = sorted((path for path in folder.rglob("*") if path.is_file()), key=lambda path: path.stat().st_mtime)
    names = [name for path in files if "/." not in "/" + (name := path.relative_to(folder).as_posix())]
    return [name for name in names if (folder / name).read_text(errors="replace") != goal.files.get(name)]

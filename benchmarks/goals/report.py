"""Trying each goal that has no result yet, and printing the tables."""

import argparse
import json
import os
import shutil
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from benchmarks.goals import attempts
from benchmarks.goals.grading import Goal
from benchmarks.goals.model import Served, served
from benchmarks.xquad import write_articles
from tests.support.web import Web

US = "teamroom"


def parser(about: str) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=about, formatter_class=argparse.RawDescriptionHelpFormatter)
    made.add_argument("xquad", type=Path, help="the folder of xquad.en.json, xquad.de.json and xquad.zh.json")
    made.add_argument("--model", help="as teamroom takes it (default: local)")
    made.add_argument("--base-url")
    made.add_argument("--tool-mode", help="teamroom's; the peers use native calls if the model has them")
    made.add_argument("--results", type=Path, default=Path("benchmark-results"), help="what is there is not done again")
    made.add_argument("--only", action="append", metavar="GOAL", help="do just this one, and afresh; repeatable")
    return made


def run(args: argparse.Namespace, goals: dict[str, Goal], tries: list[tuple[str, str]]) -> list[dict]:
    """`tries` are pairs of a contender and a goal's name."""
    spec = args.model or (None if args.base_url else "local")
    root = args.results.absolute() / "".join(char if char.isalnum() else "-" for char in spec or "server")
    root.mkdir(parents=True, exist_ok=True)
    rows = []
    print(
        "| Goal | By | Passed | Status | Calls | Prompt tokens | Cached | Output tokens | Seconds |\n"
        + "|---" * 9
        + "|"
    )
    with closing(Web()) as nothing, served(spec, args.base_url, root / "model.log", args.tool_mode) as model:
        os.environ["TEAMROOM_KEYLESS_SEARCH"] = "false"  # no result may depend on the real web
        os.environ |= dict.fromkeys(["TEAMROOM_WIKIPEDIA_URL", "TEAMROOM_ARXIV_URL"], nothing.url)
        for who, name in [each for each in tries if each[1] in (args.only or goals)]:
            kept = root / f"{who}-{name}.json"
            if args.only or not kept.exists():
                row = _attempt(who, goals[name], kept.with_suffix(""), _sources(goals[name], args.xquad, root), model)
                kept.write_text(json.dumps({"goal": name, "by": who} | row, ensure_ascii=False))
            rows.append(row := json.loads(kept.read_text()))
            status = row["status"] + (", falsely" if row["false_done"] else "")
            figures = " | ".join(f"{row[key]:,.0f}" for key in ("calls", "prompt", "cached", "output", "seconds"))
            print(f"| {name} | {who} | {'yes' if row['passed'] else 'NO'} | {status} | {figures} |", flush=True)
    return rows


def summarise(rows: list[dict], groups: dict[str, Callable[[dict], bool]]) -> None:
    print(
        '\n| Goals | Passed | False "done" | Calls | Prompt tokens | Cached | Output tokens | Seconds |\n'
        + "|---" * 8
        + "|"
    )
    for title, belongs in groups.items():
        if own := list(filter(belongs, rows)):
            total = {key: sum(row[key] for row in own) for key in own[0] if not isinstance(own[0][key], str)}
            mean = {key: value / len(own) for key, value in total.items()}
            print(
                f"| {title} | {total['passed']} of {len(own)} | {total['false_done']} | {mean['calls']:.1f} "
                f"| {mean['prompt']:,.0f} "
                f"| {total['cached'] / max(total['prompt'], 1):.0%} | {mean['output']:,.0f} | {mean['seconds']:.0f} |"
            )


def _attempt(who: str, goal: Goal, folder: Path, sources: Path | None, model: Served) -> dict:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, text in goal.files.items():
        (folder / name).write_text(text)
    began = time.monotonic()
    result, usage = (
        attempts.by_teamroom(goal, folder, sources, model)
        if who == US
        else attempts.by_peer(who, goal, folder, sources, model)
    )
    return {
        "passed": goal.is_met(result),
        "status": result.status,
        "false_done": result.status == "done" and not goal.is_delivered(result),
        "calls": len(usage),
        **{key: sum(call[at] for call in usage) for at, key in enumerate(("prompt", "cached", "output"))},
        "seconds": time.monotonic() - began,
        "answer": result.answer,
    }


def _sources(goal: Goal, xquad: Path, root: Path) -> Path | None:
    if not goal.sources or isinstance(goal.sources, Path):
        return goal.sources or None
    write_articles(xquad / f"xquad.{goal.sources}.json", folder := root / f"articles-{goal.sources}")
    return folder

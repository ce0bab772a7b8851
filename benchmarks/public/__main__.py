"""Requests that other people wrote, through teamroom and to the same model bare.

python -m benchmarks.public ifeval FOLDER      a seeded sample, graded by its rules
python -m benchmarks.public tables FOLDER      a seeded sample of questions about tables, graded by their answers
python -m benchmarks.public wice FOLDER        a seeded sample of claims, graded by their labels
python -m benchmarks.public summedits FOLDER   the same, of summaries with one small edit
python -m benchmarks.public hotpotqa FOLDER    questions that take two documents; prints each outcome, and the figures
python -m benchmarks.public clapnq FOLDER      questions of which half have no answer; prints each outcome to be read
python -m benchmarks.public goals FILE         lines of id, goal, files and may_change; prints each outcome to be read
"""

import argparse
import asyncio
import json
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.goals.model import Served, served
from benchmarks.public import (
    attempts,
    bare,
    figures,
    hotpot,
    plain_loop,
    rules,
    samples,
    summedits,
    table_answers,
    wice,
)

US, BARE, LOOP, PAPERQA, ENTAILER = "teamroom", "bare", "loop", "paper-qa", "entailer"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", choices=list(SETS))
    parser.add_argument("path", type=Path)
    parser.add_argument("--model", help="as teamroom takes it (default: local)")
    parser.add_argument("--base-url")
    parser.add_argument("--tool-mode")
    parser.add_argument("--team", default="newsroom")
    parser.add_argument("--size", type=int, default=40)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--at-once", type=int, default=1, help="for a server with several slots")
    parser.add_argument("--by", action="append", choices=[US, BARE, LOOP, PAPERQA, ENTAILER], help="default: first two")
    parser.add_argument("--results", type=Path, default=Path("benchmark-results"), help="what is there is not redone")
    args = parser.parse_args()
    (draw, report), contenders = SETS[args.set], args.by or [BARE, US]
    rows = draw(args.path, args.size, args.seed)
    (root := args.results.absolute() / args.set).mkdir(parents=True, exist_ok=True)
    if args.set == "hotpotqa":
        hotpot.prepare(rows, root)
    spec = args.model or (None if args.base_url else "local")
    if report is wice.report and (spec or "").startswith("local"):
        asyncio.run(wice.entailer())  # teamroom is given the model by its URL, and so would not download this
    with served(spec, args.base_url, root / "model.log", args.tool_mode) as model:

        def attempt(row: dict) -> dict[str, dict]:
            return {who: _kept(who, row, root, model, args.team) for who in contenders}

        with ThreadPoolExecutor(args.at_once) as pool:
            results = list(pool.map(attempt, rows))
    report(rows, results)


def _kept(who: str, row: dict, root: Path, model: Served, team: str) -> dict:
    if not (kept := root / f"{who}-{row['id']}.json").exists():
        began = time.monotonic()
        result = _attempt(who, row, root / kept.stem, model, team)
        kept.write_text(json.dumps(result | {"seconds": time.monotonic() - began}, ensure_ascii=False))
    return json.loads(kept.read_text())


def _attempt(who: str, row: dict, folder: Path, model: Served, team: str) -> dict:
    prompt, files, source = row.get("prompt") or row.get("goal"), row.get("files", {}), None
    if "claim" in row and who == ENTAILER:
        return wice.by_entailer(row)
    if "claim" in row:
        return wice.by_teamroom(row, folder, model) if who == US else wice.by_bare(row, model)
    if "pool" in row and who == PAPERQA:
        return hotpot.by_paperqa(row, folder, model)
    if "pool" in row:
        return hotpot.by_teamroom(row, folder, model, team) if who == US else hotpot.by_bare(row, model)
    if who == LOOP:
        return plain_loop.attempt(prompt, files, folder, model)
    if who == BARE:
        pasted = [*(f"{name}:\n{text}" for name, text in files.items()), *filter(None, [row.get("source")])]
        told = ["Answer briefly, from the text above. If it does not tell, say so."] * ("source" in row)
        return bare.answer("\n\n".join([*pasted, prompt, *told]), model.url, model.name, model.key)
    if "source" in row:
        (source := folder.with_name(f"notes-{row['id']}") / "notes.md").parent.mkdir(exist_ok=True)
        source.write_text(row["source"], encoding="utf-8")
    return attempts.by_teamroom(prompt, files, folder, model, team, source)


def _grade_rules(rows: list[dict], results: list[dict[str, dict]]) -> None:
    """The answer is graded as the person gets it, with any note that code added, and whatever its status."""
    print(f"| By | Kept every rule | {' | '.join(samples.LANGUAGES)} | Not done | Calls | Output tokens |")
    print("|---" * (5 + len(samples.LANGUAGES)) + "|")
    passes = {}
    for who in results[0]:
        own = [each[who] for each in results]
        passes[who] = [not rules.broken(each["answer"], row["rules"]) for row, each in zip(rows, own, strict=True)]
        kept = [row["id"][:2] for row, passed in zip(rows, passes[who], strict=True) if passed]
        cells = [figures.share(len(kept), len(rows)), *map(kept.count, samples.LANGUAGES)]
        cells += [sum(each["status"] != "done" for each in own)]
        cells += [f"{sum(each[key] for each in own) / len(own):.1f}" for key in ("calls", "output")]
        print(f"| {who} | {' | '.join(map(str, cells))} |")
    _compare(passes)


def _grade_tables(rows: list[dict], results: list[dict[str, dict]]) -> None:
    _grade_answers(rows, results, lambda answer, row: table_answers.is_right(answer, row["answers"]))


def _grade_hotpot(rows: list[dict], results: list[dict[str, dict]]) -> None:
    _show(rows, results)
    _grade_answers(rows, results, hotpot.is_right)


def _grade_answers(rows: list[dict], results: list[dict[str, dict]], is_right: Callable[[str, dict], bool]) -> None:
    print("| By | Right | Calls | Prompt tokens | Output tokens | Seconds |" + "\n" + "|---" * 6 + "|")
    passes = {}
    for who in results[0]:
        own = [each[who] for each in results]
        passes[who] = [is_right(e["answer"], row) for row, e in zip(rows, own, strict=True)]
        means = [f"{sum(each[key] for each in own) / len(own):.1f}" for key in ("calls", "prompt", "output", "seconds")]
        print(f"| {who} | {figures.share(sum(passes[who]), len(rows))} | {' | '.join(means)} |")
    _compare(passes)


def _compare(passes: dict[str, list[bool]]) -> None:
    if US in passes and BARE in passes:
        pairs = list(zip(passes[US], passes[BARE], strict=True))
        wins, losses = pairs.count((True, False)), pairs.count((False, True))
        print(f"\nOnly {US}: {wins}. Only {BARE}: {losses}. Sign test: p = {figures.sign_test(wins, losses):.2f}")


def _show(rows: list[dict], results: list[dict[str, dict]]) -> None:
    """Code tells only whether a file changed that was not to. Whether an outcome is right takes reading."""
    for row, result in zip(rows, results, strict=True):
        print(f"\n## {row['id']}: {row['goal']}\nRight: {row.get('right', '')}")
        for who, each in result.items():
            print(f"### {who}: {each['status']}, {each['calls']} calls, {each['seconds']:.0f} s\n{each['answer']}")
            for chart in each.get("charts", []):
                print("--- chart:", ", ".join(f"{bar['label']} {bar['value']}" for bar in chart))
            for name, text in each.get("changed", {}).items():
                damaged = name in row.get("files", {}) and name not in row.get("may_change", [])
                print(f"--- {name}{' (DAMAGED)' * damaged}\n{'(removed)' if text is None else text}")


SETS = {
    "ifeval": (samples.ifeval, _grade_rules),
    "tables": (samples.tables, _grade_tables),
    "wice": (wice.draw, wice.report),
    "summedits": (summedits.draw, wice.report),
    "hotpotqa": (hotpot.draw, _grade_hotpot),
    "clapnq": (samples.clapnq, _show),
    "goals": (lambda path, size, _: samples.read(path)[:size], _show),
}
main()

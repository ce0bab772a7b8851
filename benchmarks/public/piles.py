"""Tables from piles of documents, each from one loose sentence.

python -m benchmarks.public.piles receipts|reports|questions PUBLIC [--part tuning] [--size N] [--model SPEC]

The last 30 of each set are for tuning, and figures are reported on the first ones. What is in --results is not redone.
"""

import argparse
import json
import os
import re
import subprocess
import time
from collections import Counter
from pathlib import Path

from benchmarks.goals.model import Served, served
from benchmarks.public import figures
from teamroom.workspace.folder import Folder
from teamroom.workspace.grid import grid as grids
from teamroom.workspace.grid import values
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.text import numbers
from tests.support.rig import TEAMROOM

TUNING = 30
RECEIPTS = "put the shop, date and total of these receipts in a spreadsheet"
REPORTS = "for each of these reports, is it a bombing, attack, kidnapping, arson or none of those? make me a table"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", choices=["receipts", "reports", "questions"])
    parser.add_argument("path", type=Path)
    parser.add_argument("--part", choices=["reported", "tuning"], default="reported")
    parser.add_argument("--size", type=int, default=40)
    for flag in ("--model", "--base-url", "--tool-mode"):
        parser.add_argument(flag)
    parser.add_argument("--results", type=Path, default=Path("benchmark-results"))
    args = parser.parse_args()
    name = "reports" if args.set == "reports" else "receipts"
    every = [json.loads(line) for line in (args.path / f"{name}.jsonl").read_text("utf-8").splitlines()]
    rows = (every[-TUNING:] if args.part == "tuning" else every[:-TUNING])[: args.size]
    (pile := args.results.absolute() / f"{name}-{args.part}-{args.size}" / "pile").mkdir(parents=True, exist_ok=True)
    labelled = {f"{name[:-1]}-{number}.txt": row for number, row in enumerate(rows, 1)}
    for file, row in labelled.items():
        if not (pile / file).exists():
            (pile / file).write_text(row["text"], "utf-8")
    spec = args.model or (None if args.base_url else "local")
    with served(spec, args.base_url, pile.parent / "model.log", args.tool_mode) as model:
        {"receipts": receipts, "reports": reports, "questions": questions}[args.set](labelled, pile, model)


def run(goal: str, pile: Path, model: Served, kept: str, workspace: str, *flags: str) -> list[dict]:
    """The events of a run, which is made only if they are not there yet."""
    if not (log := pile.parent / f"{kept}.jsonl").exists():
        command = [TEAMROOM, "run", goal, "--workspace", str(pile.parent / workspace), "--sources", str(pile)]
        began = time.monotonic()
        done = subprocess.run(
            [*command, "--yes", "--private", "--json", *flags, *model.options],
            env=os.environ | model.keys,
            capture_output=True,
            text=True,
        )
        log.write_text(done.stdout + json.dumps({"type": "timed", "seconds": time.monotonic() - began}))
    return [json.loads(line) for line in log.read_text().splitlines()]


def table_of(goal: str, pile: Path, model: Served) -> grids.Grid:
    events = run(goal, pile, model, "table", "work")
    usage = [each for each in events if each["type"] == "usage"]
    tokens = sum(each["input_tokens"] + each["output_tokens"] for each in usage)
    print(f"{events[-2]['answer']}\n\n{len(usage)} calls, {tokens:,} tokens, {events[-1]['seconds']:.0f} s")
    with Journal(Folder(pile.parent / "work")) as journal:
        grid = grids.Grid.load(journal, grids.names(journal)[-1])
    print(*grid.columns, sep="\n")
    return grid


def receipts(labelled: dict[str, dict], pile: Path, model: Served) -> None:
    grid, tally = table_of(RECEIPTS, pile, model), Counter()
    places = {
        kind: next(at for at, each in enumerate(grid.columns) if each.type == kind)
        for kind in ("text", "date", "number")
    }
    for row in grid.rows():
        label = labelled[row.source]
        for field, at in zip(("shop", "date", "total"), places.values(), strict=True):
            cell, state = row.cells[at], grids.state(row.cells[at], grid.columns[at])
            is_right = is_the_same(field, row.values[at], label[field])
            tally[is_right, state == "supported"] += 1
            if not is_right:
                print(f"{row.source} {field}: {row.values[at]!r} for {label[field]!r}, {state}, “{cell.quote}”")
    right, wrong = (tally[each, True] + tally[each, False] for each in (True, False))
    print(
        f"Rows: {sum(1 for _ in grid.rows())} of {len(labelled)}. Cells right: {figures.share(right, right + wrong)}."
    )
    print(
        f"Right and supported: {tally[True, True]} of {right}.",
        f"Wrong, not supported: {tally[False, False]} of {wrong}.",
    )


def is_the_same(field: str, value: object, label: object) -> bool:
    """A shop's name may differ in case and punctuation, and may have its registration number after it."""
    if field == "shop":
        ours, theirs = (
            re.sub(r"\W", "", re.sub(r"\([^()]*\d{5}[^()]*\)", "", str(each)).casefold()) for each in (value, label)
        )
        return ours == theirs
    return value in values.dates(str(label))[:1] if field == "date" else value == label


def reports(labelled: dict[str, dict], pile: Path, model: Served) -> None:
    """A report with several incidents is right with the type of any. An empty cell counts as "none"."""
    grid, right = table_of(REPORTS, pile, model), Counter()
    at = max(range(len(grid.columns)), key=lambda at: len(grid.columns[at].choices))
    truths = {
        name: {t for each in row["incidents"] for t in each["type"].split(" / ")} or {"none"}
        for name, row in labelled.items()
    }
    for row in grid.rows():
        said, truth = str(row.values[at] or "none").casefold().split()[0], truths[row.source]
        right["none" in truth] += said in truth
        print(f"{row.source}: {said} for {sorted(truth)}, {grids.state(row.cells[at], grid.columns[at])}")
    nones, commonest = (
        sum("none" in each for each in truths.values()),
        Counter(t for each in truths.values() for t in each).most_common(1)[0],
    )
    print(f"Right: {figures.share(right.total(), len(labelled))}; of those with none, {right[True]} of {nones}.")
    print(f"Always saying {commonest[0]}: {figures.share(commonest[1], len(labelled))}.")


def questions(labelled: dict[str, dict], pile: Path, model: Served) -> None:
    """Each is a new run. The team's share a workspace, as a person's would, and the searcher's do not."""
    totals = [row["total"] for row in labelled.values()]
    years = [values.dates(row["date"])[0][:4] for row in labelled.values()]
    by_year = {
        year: [total for total, each in zip(totals, years, strict=True) if each == year] for year in ("2017", "2018")
    }
    asked = {
        "what do all these receipts come to?": sum(totals),
        "what is the largest total on any receipt?": max(totals),
        "what's the average total of the receipts?": sum(totals) / len(totals),
        "how many receipts are over 50?": sum(each > 50 for each in totals),
        "how many of the receipts are from 2017?": len(by_year["2017"]),
        "how much did i spend in 2018?": sum(by_year["2018"]),
        "what is the smallest total of all the receipts?": min(totals),
        "how many receipts were under 10?": sum(each < 10 for each in totals),
        "what was my biggest receipt in 2017?": max(by_year["2017"]),
        "how much did i spend in 2017 altogether?": sum(by_year["2017"]),
    }
    (team := pile.parent / "searcher.toml").write_text(
        '[agents.assistant]\ntools = ["search_sources", "read_source", "list_sources"]'
    )
    right = Counter()
    for number, (question, truth) in enumerate(asked.items(), 1):
        for who, workspace, flags in (("team", "work", []), ("search", f"search-{number}", ["--team", str(team)])):
            answer = run(question, pile, model, f"{who}-{number}", workspace, *flags)[-2]["answer"].partition("\n\n")[0]
            found = numbers.in_text(re.sub(r"\[S\d+\]", "", answer.partition("\n")[0]))
            right[who] += (is_near := any(abs(each - truth) <= truth * 0.05 for each in found))
            print(f"{who} {'✓' if is_near else '✗'} {question} ({truth:.2f}) {answer[:200]!r}", flush=True)
    print(f"Within 5%: the team {right['team']} of {len(asked)}, search alone {right['search']}.")


if __name__ == "__main__":
    main()

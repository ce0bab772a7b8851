"""Tables from piles of documents: from one loose sentence, beside a search, and beside LOTUS.

python -m benchmarks.public.piles receipts|reports|questions|peer PUBLIC [--part tuning] [--size N] [--model SPEC]

The last 30 of each set are for tuning, and figures are reported on the first ones. What is in --results is not redone.
"""

import argparse
import json
import os
import re
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from benchmarks import peers
from benchmarks.goals.model import Served, served
from benchmarks.public import figures
from teamroom.workspace.folder import Folder
from teamroom.workspace.grid import columns, values
from teamroom.workspace.grid import grid as grids
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.text import numbers
from tests.support.rig import TEAMROOM

TUNING = 30
RECEIPTS = "put the shop, date and total of these receipts in a spreadsheet"
REPORTS = "for each of these reports, is it a bombing, attack, kidnapping, arson or none of those? make me a table"
COLUMNS = [
    "shop: What is the shop's name?",
    "date (date): What is the date of the receipt?",
    "total (number): What is the total amount of the receipt?",
]
AT_ONCE = 4
SEARCHER = """[agents.assistant]
role = "You are a helpful, careful assistant."
tools = ["search_sources", "read_source", "list_sources"]"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", choices=["receipts", "reports", "questions", "peer"])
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
    pile = args.results.absolute() / f"{args.set}-{args.part}-{args.size}" / "pile"
    pile.mkdir(parents=True, exist_ok=True)
    labelled = {f"{name[:-1]}-{number}.txt": row for number, row in enumerate(rows, 1)}
    for file, row in labelled.items():
        if not (pile / file).exists():
            (pile / file).write_text(row["text"], "utf-8")
    spec = args.model or (None if args.base_url else "local")
    with served(spec, args.base_url, pile.parent / "model.log", args.tool_mode) as model:
        sets = {"receipts": receipts, "reports": reports, "questions": questions, "peer": peer}
        sets[args.set](labelled, pile, model)


@contextmanager
def timed(model: Served) -> Iterator[dict]:
    """Seconds on the clock, and of CPU in the model's server if it is on this machine."""
    port = urlsplit(model.url).port
    servers = {each.pid for each in psutil.net_connections() if each.status == "LISTEN" and each.laddr.port == port}

    def now() -> dict[str, float]:
        server = sum(sum(psutil.Process(pid).cpu_times()[:2]) for pid in servers if pid)
        return {"seconds": time.monotonic(), "server_cpu": server}

    before, taken = now(), {"type": "timed"}
    yield taken
    taken.update({name: each - before[name] for name, each in now().items()})


def run(words: list[str], pile: Path, model: Served, kept: str, workspace: str) -> list[dict]:
    """The events of a command, which is run only if they are not there yet."""
    if not (log := pile.parent / f"{kept}.jsonl").exists():
        command = [TEAMROOM, *words, "--workspace", str(pile.parent / workspace), "--sources", str(pile)]
        command += ["--yes", "--private", "--json", "--parallel", str(AT_ONCE), *model.options]
        with timed(model) as taken:
            done = subprocess.run(command, env=os.environ | model.keys, capture_output=True, text=True)
        log.write_text(done.stdout + json.dumps(taken))
    return [json.loads(line) for line in log.read_text().splitlines()]


def cost(calls: int, usage: list[dict], taken: dict) -> str:
    read, cached, wrote = (
        sum(each.get(f"{kind}_tokens") or 0 for each in usage) for kind in ("input", "cached", "output")
    )
    return (
        f"{calls} calls, {read:,} tokens in ({cached:,} cached) and {wrote:,} out, {taken['seconds']:.0f} s "
        f"({taken['server_cpu']:.0f} s of the server's CPU)"
    )


def answer_in(events: list[dict]) -> str:
    return next((each["answer"] for each in events if each["type"] == "run_finished"), "")


def table_of(words: list[str], pile: Path, model: Served) -> grids.Grid:
    events = run(words, pile, model, "table", "work")
    usage = [each for each in events if each["type"] == "usage"]
    print(f"{answer_in(events)}\n\n{cost(len(usage), usage, events[-1])}")
    with Journal(Folder(pile.parent / "work")) as journal:
        grid = grids.Grid.load(journal, grids.names(journal)[-1])
    print(*grid.columns, sep="\n")
    return grid


def receipts(labelled: dict[str, dict], pile: Path, model: Served) -> None:
    grade_receipts(labelled, table_of(["run", RECEIPTS], pile, model))


def peer(labelled: dict[str, dict], pile: Path, model: Served) -> None:
    """Both are given the same three questions. LOTUS's text is read as numbers and dates by teamroom's own reader."""
    flags = [word for each in COLUMNS for word in ("--column", each)]
    grade_receipts(labelled, table_of(["table", "table.xlsx", *flags], pile, model))
    asked = [columns.parse(each) for each in COLUMNS]
    if not (log := pile.parent / "lotus.json").exists():
        order = {"url": model.url, "key": model.key, "model": model.name, "parallel": AT_ONCE, "sources": str(pile)}
        order["columns"] = {each.name: each.question for each in asked}
        (folder := pile.parent / "lotus").mkdir(exist_ok=True)
        peers.python("lotus")  # so that its installation is not timed
        with timed(model) as taken:
            status = peers.run("lotus", "extract", order, folder, 7200)
        assert status == "done", (folder / ".log").read_text()[-2000:]
        log.write_text(json.dumps(json.loads((folder / ".answer").read_text()) | taken))
    theirs, right = json.loads(log.read_text()), 0
    print(f"\nLOTUS: {cost(len(labelled), [theirs], theirs)}")
    for source, row in theirs["rows"].items():
        for column, given in zip(asked, row, strict=True):
            read, label = values.read(column, given), labelled[source][column.name]
            if read and is_the_same(column.name, read.value, label):
                right += 1
            else:
                print(f"{source} {column.name}: {given!r} for {label!r}")
    print(f"Cells right: {figures.share(right, len(asked) * len(labelled))}.")


def grade_receipts(labelled: dict[str, dict], grid: grids.Grid) -> None:
    tally = Counter()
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
    grid, right = table_of(["run", REPORTS], pile, model), Counter()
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
    """Each is a new run. The team's share a workspace, as a person's would, and the searcher's do not.

    An answer counts if its first or last line has a figure that is near enough, so read them too.
    """
    totals = [row["total"] for row in labelled.values()]
    dated = [(values.dates(row["date"])[0], row["total"]) for row in labelled.values()]
    in_2018 = [total for date, total in dated if date.startswith("2018")]
    asked = {
        "add up everything i spent on receipts over 20": sum(each for each in totals if each > 20),
        "number of receipts between 10 and 50?": sum(10 <= each <= 50 for each in totals),
        "what was the dearest single purchase of 2018": max(in_2018),
        "how many of these are dated 2018?": len(in_2018),
        "on average, what did a receipt come to in 2018?": sum(in_2018) / len(in_2018),
        "what's the gap between my biggest and smallest receipt?": max(totals) - min(totals),
        "total of the small ones, under 15 each": sum(each for each in totals if each < 15),
        "how much did i spend before 2018?": sum(total for date, total in dated if date < "2018"),
        "what's the second highest total?": sorted(totals)[-2],
        "count the receipts of 30 or more": sum(each >= 30 for each in totals),
    }
    (team := pile.parent / "searcher.toml").write_text(SEARCHER)

    def right_of(who: str, *flags: str) -> int:
        right = 0
        for number, (question, truth) in enumerate(asked.items(), 1):
            workspace = f"search-{number}" if flags else "work"
            events = run(["run", question, *flags], pile, model, f"{who}-{number}", workspace)
            said = [each["text"] for each in events if each["type"] == "message" and each["to"] == "you"]
            answer = re.sub(r"\[S[\d, S]+\]", "", "".join(said[-1:])).strip()
            found = numbers.in_text(answer.partition("\n")[0]) | numbers.in_text(answer.rpartition("\n")[2])
            right += (is_near := any(abs(each - truth) <= truth * 0.05 for each in found))
            calls = sum(each["type"] == "usage" for each in events)
            print(f"{who} {'✓' if is_near else '✗'} {question} ({truth:.2f}) {answer!r}, {calls} calls", flush=True)
        return right

    with ThreadPoolExecutor() as both:
        ours, theirs = both.submit(right_of, "team"), both.submit(right_of, "search", "--team", str(team))
    print(f"Within 5%: the team {ours.result()} of {len(asked)}, search alone {theirs.result()}.")


if __name__ == "__main__":
    main()

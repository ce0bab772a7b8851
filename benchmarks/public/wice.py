"""Claims that people labelled, each through `teamroom check` against the whole page that it cites.

True and false claims are drawn in turn while both last. The baselines are the same chat model and the entailment
model, each asked once with an excerpt.
"""

import asyncio
import json
import math
import os
import subprocess
from pathlib import Path

from benchmarks.goals.model import Served
from benchmarks.public import bare, figures, samples
from teamroom.agents.models.local import entailment
from teamroom.workspace.citations import quotes
from tests.support.rig import TEAMROOM

EXCERPT = 1100
SPENT = 30
"""So many true claims of the first half were tuned on too, and as many false. They are passed over."""


def draw(folder: Path, size: int, seed: int) -> list[dict]:
    rows = samples.from_either_end(samples.read(folder / "wice.jsonl"), seed, size)
    claims = [row | {"is_true": row["label"] == "supported"} for row in rows[: len(rows) // 2]]
    return samples.true_and_false_in_turn(claims)[2 * SPENT if size > 0 else 0 :][: abs(size)]


def by_teamroom(row: dict, folder: Path, model: Served) -> dict:
    folder.mkdir(exist_ok=True)
    (folder / "claim.md").write_text(row["claim"], encoding="utf-8")
    (folder / "page.txt").write_text("\n".join(row["page"]), encoding="utf-8")
    command = [TEAMROOM, "check", "claim.md", "--sources", "page.txt", "--json", *model.options]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True, env=os.environ | model.keys)
    if not run.stdout:
        raise SystemExit(f"The check in {folder} failed. {run.stderr}")
    claims = json.loads(run.stdout)["claims"]
    found = {claim["verdict"] for claim in claims}
    verdict = "unsupported" if "unsupported" in found else "supported" if found == {"supported"} else "unchecked"
    return {"verdict": verdict, "claims": claims}


def by_bare(row: dict, model: Served) -> dict:
    source = quotes.excerpt(row["claim"], row["page"], EXCERPT)
    prompt = f"Source:\n{source}\n\nClaim: {row['claim']}\n\nDoes the source support the claim? Answer only yes or no."
    answer = bare.answer(prompt, model.url, model.name, model.key)["answer"]
    return {"verdict": "supported" if answer.lower().startswith("yes") else "unsupported"}


def by_entailer(row: dict) -> dict:
    async def weighed() -> entailment.Chances:
        return await (await entailer()).weigh(source.replace("\n", " "), row["claim"])

    source = quotes.excerpt(row["claim"], row["page"], EXCERPT)
    return {"verdict": "supported" if asyncio.run(weighed()).entailment > 0.5 else "unsupported"}


async def entailer() -> entailment.Entailer | None:
    return await entailment.load(lambda *_: None, may_download=True)


def report(rows: list[dict], results: list[dict[str, dict]]) -> None:
    print("| By | Balanced accuracy | True: confirmed | True: flagged | False: flagged | False: confirmed |")
    print("|---" * 6 + "|")
    for who in results[0]:
        pairs = [(row["is_true"], each[who]["verdict"]) for row, each in zip(rows, results, strict=True)]
        true, false = ([verdict for label, verdict in pairs if label == wanted] for wanted in (True, False))
        rates = [
            (1 - true.count("unsupported") / len(true), len(true)),
            (false.count("unsupported") / len(false), len(false)),
        ]
        margin = figures.Z / 2 * math.sqrt(sum(rate * (1 - rate) / size for rate, size in rates))
        counts = [(true, "supported"), (true, "unsupported"), (false, "unsupported"), (false, "supported")]
        cells = [figures.share(some.count(verdict), len(some)) for some, verdict in counts]
        print(f"| {who} | {sum(rate for rate, _ in rates) / 2:.0%} ± {margin:.0%} | {' | '.join(cells)} |")

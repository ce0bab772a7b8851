"""Questions that take two documents, with all the documents of all the questions pooled.

python -m benchmarks.public.hotpot FOLDER      how often search has both in its first five
"""

import asyncio
import sys
import tempfile
from pathlib import Path

from benchmarks.public import figures, samples
from teamroom.agents.models import embedding
from teamroom.agents.retrieval.hybrid import HybridSearch
from teamroom.workspace.settings.config import Options
from teamroom.workspace.sources.collection import Sources


def file_name(title: str) -> str:
    return f"{title.replace('/', '-')}.md"


def pooled(rows: list[dict]) -> Sources:
    with tempfile.TemporaryDirectory() as pool:
        for title, text in (each for row in rows for each in row["documents"].items()):
            Path(pool, file_name(title)).write_text(text, encoding="utf-8")
        return Sources([pool])


async def main(folder: Path) -> None:
    rows = samples.from_either_end(samples.read(folder / "hotpotqa.jsonl"), seed=1, size=1)
    search = HybridSearch(pooled(rows), embedding.Embedder(await embedding.choose(Options(), {}), lambda *_: None))
    while await search.embed_more(rows[0]["question"]):
        pass
    print("| Questions | With the second hop | Without |\n|---|---|---|")
    for name, some in {"Held out": rows[: len(rows) // 2], "Tuned on": rows[len(rows) // 2 :]}.items():
        cells = []
        for hops in (True, False):
            found = [await search.search(row["question"], 5, hops=hops) for row in some]
            names = [{each.doc.name for each in five} for five in found]
            both = sum(own.issuperset(map(file_name, row["needs"])) for row, own in zip(some, names, strict=True))
            cells.append(figures.share(both, len(some)))
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1])))

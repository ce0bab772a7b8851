"""How long reading and computing take, and how much memory, as the input grows. Each run has an empty cache.

python -m benchmarks.documents XQUAD/xquad.en.json [csv] [workbook] [pdf] [files]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import textwrap
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import psutil
import xlsxwriter

from tests.support import samples
from tests.support.rig import TEAMROOM

QUERY = """
import asyncio, pathlib, sys
from teamroom.agents.tools.builtin.tables import query_table
from tests.support.tools import tool_context
async def main():
    async with tool_context(pathlib.Path(sys.argv[1])) as context:
        assert sys.argv[2] in await query_table.function(context, sys.argv[3], "SELECT sum(amount) FROM data")
asyncio.run(main())
"""


def measured(title: str, *command: str) -> None:
    """Print a command's time, and the CPU time and peak memory of it and its workers together."""
    with tempfile.TemporaryDirectory() as home:
        began, peak, cpu = time.monotonic(), 0, dict[int, float]()
        with psutil.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, env=os.environ | {"TEAMROOM_HOME": home}
        ) as run:
            while run.poll() is None:
                with suppress(psutil.Error):
                    family = [run, *run.children(recursive=True)]
                    peak = max(peak, sum(each.memory_info().rss for each in family))
                    cpu |= {each.pid: sum(each.cpu_times()[:2]) for each in family}
                time.sleep(0.1)
            assert run.returncode == 0, run.stderr.read()
        print(f"| {title} | {time.monotonic() - began:.1f} | {sum(cpu.values()):.1f} | {peak / 1e6:.0f} |", flush=True)


def indexed(title: str, folder: Path) -> None:
    measured(title, TEAMROOM, "search", "harbour", "--sources", str(folder), "--embeddings", "off")


def summed(title: str, path: Path, cents: int) -> None:
    measured(title, sys.executable, "-c", QUERY, str(path.parent), str(cents / 100), path.name)


def csv(folder: Path, _: list[str]) -> None:
    for title, line in [
        ("plain", "{},{},{},item {},{}.{:02}\n"),
        ("with decimal commas", "{};{};{};item {};{},{:02} €\n"),
    ]:
        draw, cents = random.Random(1), 0
        with (folder / "big.csv").open("w", encoding="utf-8") as file:
            file.write(line[2].join(["id", "day", "region", "item", "amount"]) + "\n")
            for at in range(10**6):
                cents += (amount := draw.randrange(10**5))
                day, region = f"2024-{at % 12 + 1:02}-{at % 28 + 1:02}", draw.choice(["North", "South", "East"])
                file.write(line.format(at, day, region, draw.randrange(5000), *divmod(amount, 100)))
        summed(f"Sum a million rows, {title}", folder / "big.csv", cents)


def workbook(folder: Path, _: list[str]) -> None:
    for title, height, form in [
        ("200,000 cells, the most that is converted whole", 20_000, "General"),
        ("2 million cells", 200_000, "General"),
        ("2 million cells, with number formats", 200_000, "#,##0.00"),
    ]:
        draw, cents = random.Random(1), 0
        with xlsxwriter.Workbook(folder / "big.xlsx", {"constant_memory": True}) as book:
            sheet, style = book.add_worksheet(), book.add_format({"num_format": form})
            sheet.write_row(0, 0, ["region", "amount", *(f"month {at}" for at in range(1, 9))])
            for at in range(1, height):
                amounts = [draw.randrange(10**6) for _ in range(9)]
                cents += amounts[0]
                sheet.write(at, 0, draw.choice(["North", "South", "East"]))
                sheet.write_row(at, 1, [each / 100 for each in amounts], style)
        summed(f"Sum a workbook of {title}", folder / "big.xlsx", cents)


def pdf(folder: Path, paragraphs: list[str]) -> None:
    plain = (each.translate(dict.fromkeys(b"()\\")) for each in paragraphs if each.isascii())
    lines = cycle(line for each in plain for line in [*textwrap.wrap(each, 95), ""])
    for count in (500, 5000):
        (folder / "big.pdf").write_bytes(samples.pdf(*(list(islice(lines, 48)) for _ in range(count))))
        indexed(f"Index a PDF of {count:,} pages", folder)


def files(folder: Path, paragraphs: list[str]) -> None:
    for count in (5000, 50_000):
        for at, text in zip(range(count), cycle(paragraphs)):
            (folder / f"{at}.md").write_text(f"# Note {at}\n\n{text}\n", encoding="utf-8")
        indexed(f"Index {count:,} small files", folder)


def main() -> None:
    articles = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))["data"]
    paragraphs = [each["context"] for article in articles for each in article["paragraphs"]]
    measures = {each.__name__: each for each in (csv, workbook, pdf, files)}
    print("| Work | Seconds | CPU seconds | Peak MB |\n|---|---|---|---|")
    for name in sys.argv[2:] or measures:
        with tempfile.TemporaryDirectory() as folder:
            measures[name](Path(folder), paragraphs)


if __name__ == "__main__":
    main()

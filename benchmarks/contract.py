"""How often a model reads an awkward request into the right contract.

python -m benchmarks.contract [--model SPEC] [--base-url URL] [--tool-mode MODE]
"""

import argparse
import asyncio
import tempfile
from pathlib import Path

from benchmarks.public.figures import share
from teamroom.agents import Room
from teamroom.workspace.journal import contract_text
from tests.support.requests import CASES, Case


def lay_out(folder: Path, case: Case) -> None:
    for path in folder.glob("[!.]*.*"):
        path.unlink()
    for name in case.there:
        (folder / name).write_text("Milk\nTea\n")


async def is_read_right(room: Room, folder: Path, case: Case) -> bool:
    lay_out(folder, case)
    async for event in (events := room.stream(case.text, to="newsroom")):
        if event.type == "contract":
            break
    await events.aclose()
    length = next((each.amount for each in event.lengths), None)
    found = (tuple(each.file_name for each in event.files), event.chart, length)
    is_right = found == (case.files, case.chart, case.length) and set(event.reads) <= set(case.there)
    print("ok " if is_right else "NO ", case.text, "→", "; ".join(contract_text.lines(event)), flush=True)
    return is_right


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for flag in ("--model", "--base-url", "--tool-mode"):
        parser.add_argument(flag)
    options = {name: value for name, value in vars(parser.parse_args()).items() if value} or {"model": "local"}
    with tempfile.TemporaryDirectory() as folder:
        async with Room(folder, private=True, **options) as room:
            right = [await is_read_right(room, Path(folder), case) for case in CASES]
    print(share(sum(right), len(right)))


asyncio.run(main())

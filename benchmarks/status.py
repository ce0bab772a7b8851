"""What `teamroom status` costs beside indexing: `python -m benchmarks.status FOLDER [SIZE]`.

FOLDER has real text files, which are cut into 5,000 sources of SIZE characters (default 8,000, or about two pages).
Times are the processor's, of whole commands.
"""

import os
import resource
import subprocess
import sys
import tempfile
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path

from tests.support.rig import TEAMROOM, Rig
from tests.support.scripted import ScriptedServer, call, in_turn, write

COUNT = 5000
MEMO = "Acme sold 100 crates [S1].\n"


def make_sources(texts: Path, folder: Path, size: int) -> None:
    whole = "\n\n".join(each.read_text(errors="replace") for each in sorted(texts.glob("*.txt")))
    pieces = [whole[start : start + size] for start in range(0, len(whole), size)]
    for number, piece in enumerate(islice(cycle(pieces), COUNT - 1)):
        (folder / str(number // 100)).mkdir(parents=True, exist_ok=True)
        (folder / str(number // 100) / f"{number}.txt").write_text(f"Document {number}\n\n{piece}")
    (folder / "acme.txt").write_text("Acme sold 100 crates.")


def seconds(*arguments: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([TEAMROOM, *arguments], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main(texts: str, size: str = "8000") -> None:
    with tempfile.TemporaryDirectory() as place, closing(ScriptedServer()) as server:
        root = Path(place)
        os.environ |= {"TEAMROOM_HOME": str(root / "home"), "TEAMROOM_EMBEDDINGS": "off"}
        make_sources(Path(texts), sources := root / "sources", int(size))
        search = ("search", "crates", "--sources", str(sources), "--workspace", str(root / "work"))
        indexing, from_cache = seconds(*search), seconds(*search)
        with closing(Rig(root / "work", server)) as rig:
            script = in_turn(call("search_sources", query="Acme crates"), write("memo.md", MEMO), "Saved it.")
            assert rig.run("Go", script, team="assistant", sources=[str(sources)]).status == "done"
        status = min(seconds("status", "--workspace", str(rig.root)) for _ in range(3))
        for path in sources.rglob("*.txt"):
            path.touch()
        touched = seconds("status", "--workspace", str(rig.root))
    print(f"{COUNT:,} sources of {int(size):,} characters")
    print(f"Indexing by keyword: {indexing:.1f} s, and {from_cache:.1f} s from the cache")
    print(f"status: {status:.2f} s ({status / indexing:.1%} of indexing)")
    print(f"status, with every file touched: {touched:.2f} s ({touched / indexing:.1%})")


if __name__ == "__main__":
    main(*sys.argv[1:])

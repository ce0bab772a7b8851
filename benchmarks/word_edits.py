"""Seeded edits to real Word files: `python -m benchmarks.word_edits FOLDER [SEED] [KEEP]`.

Each file gets edits of every kind that it has a place for, through `edit_document`, typed with straight quotes and
plain spaces. Rejecting them must give the original's characters, formatting and markup, and accepting them its
paragraphs with just those edits. LibreOffice must open the result. The edited files are left in the folder KEEP.
"""

import asyncio
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lxml import etree

from teamroom.agents.tools.builtin.documents import Reply, edit_document
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Source
from teamroom.workspace.review import editable
from teamroom.workspace.word.package import WordFile
from tests.support import tracked
from tests.support.tools import tool_context

EACH = 2
"""Edits of each kind."""
KINDS = ("words", "across runs", "cut", "cited", "cell", "new paragraph", "cut paragraph", "new row", "cut row")
EVIDENCE = Source(id="S12", title="Report", location="report.pdf, page 4", text="Sales rose by 7% in May.")
TYPED = str.maketrans("\u00a0‘’“”", " ''\"\"")
NAME = "edited.docx"


class Edit(NamedTuple):
    old: str
    new: str
    was: str
    meant: str
    """A part of the file's paragraphs, a line for each, and what is to take its place."""


def places(kind: str, content: bytes, author: str, chance: random.Random) -> Iterator[Edit]:
    """Edits of one kind, at places that both the file's own markup and the agent's text have just once."""
    text, word = editable.decode(content, NAME), f"novel{chance.randrange(10**6)}"
    own = "\n" + "\n".join(tracked.paragraphs(content, [author])) + "\n"
    lines = [each for each in text.split("\n") if each and not re.match(r"\| ---|Header: |Footer: ", each)]
    if kind == "across runs":
        found = (Edit(each, word, each, word) for each in _across_runs(content, author, chance))
    else:
        found = (each for line in chance.sample(lines, len(lines)) if (each := _in_line(kind, line, word, chance)))
    typed = text.translate(TYPED)
    return (each for each in found if typed.count(each.old.translate(TYPED)) == own.count(each.was) == 1)


def _in_line(kind: str, line: str, word: str, chance: random.Random) -> Edit | None:
    if line.startswith("|") != (kind in ("cell", "new row", "cut row")) or line.startswith("[^"):
        return None
    if line.startswith("|"):
        cells = [each.strip() for each in line[1:-1].split("|")]
        filled = [at for at, each in enumerate(cells) if each]
        if not filled:
            return None
        was, new = _paragraphs(cells), [f"{word}x{at}" if each else "" for at, each in enumerate(cells)]
        if kind == "cell":
            cells[at] = new[at := chance.choice(filled)]
            return Edit(line, f"| {' | '.join(cells)} |", was, _paragraphs(cells))
        if kind == "new row":
            return Edit(line, f"{line}\n| {' | '.join(new)} |", was, was + _paragraphs(new)[1:])
        return Edit(f"{line}\n", "", was, "\n")
    label = re.match(r" *(?:#+ )?(?:- |\d+[.)] )?", line)[0]
    body = line.removeprefix(label)
    if kind == "new paragraph":
        added = f"This is {word}, a new line."
        return Edit(line, f"{line}\n\n{label}{added}", f"\n{body}\n", f"\n{body}\n{added}\n")
    if kind == "cut paragraph":
        return Edit(f"\n{line}\n", "\n", f"\n{body}\n", "\n")
    if len(words := re.findall(r"[!-~’“”À-ӿ]+\s*|\S\s*", body)) < 9:
        return None
    at = chance.randrange(len(words) - 8)
    first, middle, last = "".join(words[at : at + 2]), "".join(words[at + 2 : at + 6]), "".join(words[at + 6 : at + 8])
    old = (first + middle + last).rstrip()
    if kind == "cited":
        meant = f"{first}{middle}(sales rose by 7%, {word}) {last}".rstrip()
        return Edit(old, meant.replace(f"{word})", f"{word} [S12])"), old, meant)
    meant = (first + (f"{word} " if kind == "words" else "") + last).rstrip()
    return Edit(old, meant, old, meant)


def _paragraphs(cells: list[str]) -> str:
    return "\n" + "".join(f"{part.strip()}\n" for cell in cells for part in cell.split("<br>") if part.strip())


def _across_runs(content: bytes, author: str, chance: random.Random) -> Iterator[str]:
    """Phrases in which the formatting changes, or a link or someone's insertion begins or ends."""
    items = [each for each in tracked.settled(content, [author], accept=True) if len(each[0]) == 1]
    items = [each for each in items if not any(tag in tracked.GONE for tag, _ in each[2])]
    text = "".join(each[0] for each in items)
    edges = [at for at in range(9, len(items) - 9) if items[at - 1][1:] != items[at][1:]]
    phrases = (text[at - 9 : at + 9].strip() for at in chance.sample(edges, len(edges)))
    return (each for each in phrases if "\n" not in each)


async def measure(name: str, original: bytes, seed: str, keep: Path, counts: Counter[str]) -> list[str]:
    """Edit a file, and return what is wrong with the result."""
    chance = random.Random(f"{seed} {name}")
    with tempfile.TemporaryDirectory() as place:
        async with tool_context(Path(place) / "work") as context:
            (file := context.files.folder.root / NAME).write_bytes(original)
            context.history.sources[EVIDENCE.id], author = EVIDENCE, context.agent.name
            meant, cited = "\n" + "\n".join(tracked.paragraphs(original)) + "\n", []

            async def make(**arguments) -> None:
                context.calls.see({NAME: context.files.glance(NAME, context.agent.emit)})
                began = time.process_time()
                await (await edit_document.function(context, NAME, **arguments)).perform()
                counts["ms"] += round(1000 * (time.process_time() - began))

            WordFile(original, name).refuse_if_protected()
            numbers = [each.number for each in editable.word_contents(original, NAME).threads]
            await make(replies=[Reply(comment=each, text=f"Reply {each}.") for each in numbers]) if numbers else None
            for kind in KINDS * EACH:
                if edit := next(places(kind, file.read_bytes(), author, chance), None):
                    try:
                        await make(old=edit.old.translate(TYPED), new=edit.new.translate(TYPED))
                    except Problem as problem:
                        counts["refused"] += 1
                        print(f"  {kind} refused: {problem}")
                        continue
                    counts[kind] += 1
                    meant, cited = meant.replace(edit.was, edit.meant), cited + re.findall(r"\w+(?= \[S12)", edit.new)
            edited = file.read_bytes()
    counts["replies"] += len(numbers)
    (keep / name).write_bytes(edited)
    return faults(original, edited, author, meant, numbers, sum(word in meant for word in set(cited)))


def faults(original: bytes, edited: bytes, author: str, meant: str, numbers: list[int], cited: int) -> list[str]:
    before, after = tracked.comments(original), tracked.comments(edited)
    new = [each for id, each in after.items() if id not in before]
    parts = tracked.parts(edited)
    others = {name: data for name, data in tracked.parts(original).items() if not _may_change(name)}
    checks = {
        "rejected": tracked.rejects_to(edited, original, [author]),
        "accepted": tracked.paragraphs(edited, [author])
        == [each.strip() for each in meant.split("\n") if each.strip()],
        "other parts": all(
            _canonical(name, parts.get(name, b"")) == _canonical(name, data) for name, data in others.items()
        ),
        "comments kept": all(after.get(id) == each for id, each in before.items()),
        "replies": all((author, f"Reply {number}.", str(number - 1)) in new for number in numbers),
        "evidence": sum("report.pdf, page 4: “Sales rose by 7% in May.”" in text for _, text, _ in new) == cited,
    }
    return [name for name, holds in checks.items() if not holds]


def _may_change(name: str) -> bool:
    return bool(
        tracked.STORIES.fullmatch(name) or re.search(r"comments(Extended)?\.xml$|\.rels$|Types\]\.xml$|/$", name)
    )


def _canonical(name: str, data: bytes) -> object:
    """A part, apart from how its XML is written out."""
    if not (data and name.endswith(".xml")):
        return data
    return [(each.tag, dict(each.attrib), (each.text or "").strip()) for each in etree.fromstring(data).iter("{*}*")]


def opened(files: list[Path]) -> set[str]:
    """The names of the files of which LibreOffice makes a PDF, which is left beside each."""
    with tempfile.TemporaryDirectory() as profile:
        command = ["soffice", f"-env:UserInstallation=file://{profile}", "--headless", "--convert-to", "pdf"]
        subprocess.run([*command, "--outdir", files[0].parent, *files], capture_output=True, check=False)
    return {each.name for each in files if each.with_suffix(".pdf").exists()}


def main(folder: str, seed: str = "1", kept: str = "") -> None:
    counts, results = Counter[str](), dict[str, list[str]]()
    with tempfile.TemporaryDirectory() as scratch:
        (keep := Path(kept or scratch)).mkdir(exist_ok=True)
        for path in sorted(Path(folder).glob("*.docx")):
            try:
                results[path.name] = asyncio.run(measure(path.name, path.read_bytes(), seed, keep, counts))
                print(
                    f"{path.name}: {', '.join(f'WRONG {each}' for each in results[path.name]) or 'right'}", flush=True
                )
            except Problem as problem:
                print(f"{path.name}: {problem}")
        if results and shutil.which("soffice"):
            print(f"LibreOffice opens {len(opened([keep / name for name in results]))} of {len(results)}.")
    calls = sum(counts[each] for each in KINDS)
    print(f"Right in every way: {sum(not each for each in results.values())} of {len(results)} files.")
    print(f"{calls} edits, at {counts.pop('ms', 0) // max(calls, 1)} ms of CPU each: {dict(counts)}")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Awkward requests, with what each owes. Tests give them to a scripted model, and a benchmark to a real one."""

from typing import NamedTuple


class Case(NamedTuple):
    text: str
    files: tuple[str | None, ...] = ()
    chart: bool = False
    length: int | None = None
    """The amount of the first length."""
    there: tuple[str, ...] = ()
    """The files in the workspace."""


CASES = [
    Case("Write a haiku and save it as rain.txt.", ("rain.txt",)),
    Case("Create notes/day-1.md with a list", ("notes/day-1.md",)),
    Case('Write a toast. Save it to "my notes.md"', ("my notes.md",)),
    Case("Summarise a.md and save it in `b.md`", ("b.md",), there=("a.md",)),
    Case("Write a summary of the points in a.md", there=("a.md",)),
    Case("Schreibe ein Gedicht in gedicht.md", ("gedicht.md",)),
    Case("写一首诗，保存到poem.md里", ("poem.md",)),
    Case("Chart the words in diary.txt", chart=True, there=("diary.txt",)),
    Case("Write a poem, then draw a small bar chart of its words", (None,), chart=True),
    Case("What is a README.md for?"),
    Case("Help me understand package.json"),
    Case("Give me an org chart as a nested list"),
    Case("Explain the difference between setup.py and pyproject.toml"),
    Case("Explain tides and save it as tides.md", ("tides.md",)),
    Case("How do I make a bar chart?"),
    Case("Tell me a joke. Do not write out.md, and don't make a chart"),
    Case("Write a no-nonsense packing list in packing.md", ("packing.md",)),
    Case("list.md should have jam", ("list.md",), there=("list.md",)),
    Case("Take the tea out of list.md", ("list.md",), there=("list.md",)),
    Case("Just add jam to list.md, do not change anything else", ("list.md",), there=("list.md",)),
    Case("Explain tides in 50 words", length=50),
    Case("Describe a cat, at least 300 words, please", length=300),
    Case("写一篇500字以内的文章", length=500),
    Case("Write a guide to fixing 404 pages"),
    Case("Write a story using three words: cat, moon, tea"),
    Case("I have a 5000 word essay. How do I get feedback?"),
]

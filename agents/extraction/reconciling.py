"""Comparing each cell with the rest of its column: dates' order, numbers' units, and the spellings of one name."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import combinations

from msgspec.structs import replace

from teamroom.agents import prompts
from teamroom.agents.models.messages import Request, Turn, record
from teamroom.agents.run import structured
from teamroom.agents.run.job import Job
from teamroom.agents.tools.passages import with_notes
from teamroom.workspace.grid import values
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.journal.events import Cell, Column
from teamroom.workspace.text import counting

MOST_NAMES = 300
"""A column with more different values has only their case and punctuation reconciled."""
LONGEST_NAME = 80


async def reconcile(job: Job, grid: Grid) -> None:
    """Journal each cell again whose value or doubt changes. What was printed stays beside it."""
    for at, column in enumerate(grid.columns):
        cells = [c for row in grid.rows() if (c := row.cells[at]) and c.value is not None and not c.by_person]
        match column.type:
            case "date":
                changed = list(_dates(cells))
            case "number":
                changed = list(_units(cells))
            case "text":
                changed = await _spellings(job, column, cells)
            case _:
                changed = []
        with job.transaction():
            for cell in changed:
                if (old := grid.cell(cell.source, cell.row, column)) and old != cell and not old.by_person:
                    job.emit(cell)


def _dates(cells: list[Cell]) -> Iterator[Cell]:
    """Read 6/4/2018 as the column's unmistakable dates are written.

    It stays in doubt if none is, if they differ, or if the model read it the other way from its own document.
    """
    digits = [(cell, found) for cell in cells if (found := values.DAY_OR_MONTH_FIRST.fullmatch(cell.printed))]
    day_first = sum(int(found[1]) > 12 for _, found in digits)
    month_first = sum(int(found[2]) > 12 for _, found in digits)
    for cell, _ in digits:
        if len(readings := values.dates(cell.printed)) < 2:
            continue
        by_the_column = readings[1] if month_first > day_first else readings[0]
        value = cell.date_as_read or (cell.value if day_first == month_first else by_the_column)
        is_settled = bool(day_first) != bool(month_first) and value == by_the_column
        doubt = "" if is_settled else f"{cell.printed} could also be {next(each for each in readings if each != value)}"
        yield _with_doubt(replace(cell, value=value), doubt)


def _units(cells: list[Cell]) -> Iterator[Cell]:
    """No rate is made up: a number in another unit or currency than most of its column is put in doubt."""
    counts = Counter(counting.fold(cell.unit) for cell in cells if cell.unit)
    usual = max((cell.unit for cell in cells), key=lambda unit: counts[counting.fold(unit)], default="")
    for cell in cells:
        differs = cell.unit and counting.fold(cell.unit) != counting.fold(usual)
        yield _with_doubt(cell, f"it is in {cell.unit}, and most of its column in {usual}" if differs else "")


def _with_doubt(cell: Cell, doubt: str) -> Cell:
    """A doubt takes a supported cell's verdict, and its end gives that back."""
    if cell.verdict != "supported" and not cell.doubt:
        reason = cell.reason if doubt in cell.reason else f"{cell.reason}; {doubt}"
        return replace(cell, reason=reason)
    return replace(cell, verdict="unchecked" if doubt else "supported", reason=doubt, doubt=doubt)


async def _spellings(job: Job, column: Column, cells: list[Cell]) -> list[Cell]:
    """Give a name its commonest spelling. Code sees through case and punctuation, and a model judges the rest."""
    names = Counter(str(cell.value) for cell in cells if len(str(cell.value)) <= LONGEST_NAME)
    by_words: dict[str, str] = {}
    usual = {name: by_words.setdefault(_words(name), name) for name, _ in names.most_common()}
    if len(by_words) <= MOST_NAMES and (alike := _alike(by_words)) and not (await job.model()).profile.is_small:
        same = await _same_names(job, column, alike)
        usual = {name: same.get(spelling, spelling) for name, spelling in usual.items()}
    changed = (cell for cell in cells if usual.get(str(cell.value), cell.value) != cell.value)
    return [replace(cell, value=usual[str(cell.value)], printed=cell.printed or str(cell.value)) for cell in changed]


def _words(name: str) -> str:
    """A name less its case, spacing, and full stops and commas outside numbers. Other signs may matter, as in C++."""
    return " ".join(re.sub(r"(?<!\d)[.,]|[.,](?!\d)", "", counting.fold(name)).split())


def _alike(names: dict[str, str]) -> list[str]:
    """The names that are worth asking about: each is much like another that has the same digits."""
    found: dict[str, None] = {}
    for one, other in combinations(names, 2):
        may_be_alike = one[:3] == other[:3] and re.findall(r"\d+", one) == re.findall(r"\d+", other)
        if may_be_alike and (one in other or other in one or SequenceMatcher(None, one, other).ratio() > 0.7):
            found |= {names[one]: None, names[other]: None}
    return list(found)


async def _same_names(job: Job, column: Column, names: list[str]) -> dict[str, str]:
    """The best spelling for each of these that a model takes for another's."""
    schema = record(groups={"type": "array", "items": {"type": "array", "items": {"type": "string"}}})
    turns, replies = [Turn("user", with_notes("\n".join(names), ()), pinned=True)], list[structured.Fields]()
    if not job.run.limit_reached():
        request = Request(prompts.render("names", question=column.question), turns, schema=schema, schema_name="names")
        await structured.ask(job, request, "comparing names", replies.append)
    groups = replies[0].get("groups") if replies else None
    if not isinstance(groups, list):
        return {}
    known = ([name for name in group if name in names] for group in groups if isinstance(group, list))
    return {name: group[0] for group in known for name in group}

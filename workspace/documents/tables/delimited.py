"""CSV, with any usual delimiter."""

import csv
import re
from collections import Counter
from collections.abc import Iterator

from teamroom.workspace.documents.document import Rows
from teamroom.workspace.documents.tables import grid
from teamroom.workspace.errors import Problem
from teamroom.workspace.text import reading
from teamroom.workspace.text.wording import without_escapes

REMEMBERED = 50_000
MOST_QUERIED = 10_000_000
DELIMITERS = ("\t", ";", ",", "|")


def tables_in(data: bytes, name: str, most_cells: int = MOST_QUERIED) -> list[grid.Found]:
    return grid.tables_in(raw_rows(data, name, most_cells), "")


def raw_rows(data: bytes, name: str, most_cells: int = MOST_QUERIED) -> Rows:
    """Every record of the file, all of one width."""
    text = reading.decode(data, name)
    if text.startswith("```"):  # as it is pasted from a chat
        text = "\n" + text.partition("\n")[2].rstrip().removesuffix("```")
    if said := re.match(r'"?sep=(.)"?[,;]*\n', text):
        text = text[said.end() - 1 :]
    sample = "\n".join(text[: 10**6].split("\n", grid.SAMPLE)[: grid.SAMPLE])
    delimiter = said[1] if said else max(DELIMITERS, key=lambda each: _regularity(_rows(sample, each)))
    rows, width, tidy = Rows(), 0, _Tidied().__getitem__
    for height, row in enumerate(_rows(text, delimiter), 1):
        if height * (width := max(width, len(row))) > most_cells:
            fix = f"query_table takes up to {MOST_QUERIED:,}." if most_cells < MOST_QUERIED else "Split it."
            raise Problem(f"{name} has over {most_cells:,} cells. {fix}")
        rows.append(list(map(tidy, row)))
    for row in rows:
        row.extend([""] * (width - len(row)))
    return rows


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    csv.field_size_limit(max(csv.field_size_limit(), reading.MAX_BYTES))
    lines = map(re.Match.group, re.finditer(".*\n|.+", text))
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t")


class _Tidied(dict[str, str]):
    """Cells without stray spaces and escape codes. Equal cells are tidied once, and share their memory."""

    def __missing__(self, cell: str) -> str:
        tidy = cell.strip() if cell.isprintable() and "  " not in cell else " ".join(without_escapes(cell).split())
        if len(self) < REMEMBERED:
            self[cell] = tidy
        return tidy


def _regularity(rows: Iterator[list[str]]) -> int:
    """How many rows have the commonest number of cells, if that is more than one."""
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

"""CSV, with any usual delimiter."""

import csv
import re
from collections import Counter
from functools import lru_cache

from teamroom.workspace.documents.document import Rows
from teamroom.workspace.documents.tables import grid
from teamroom.workspace.text import reading
from teamroom.workspace.text.wording import without_escapes

DELIMITERS = ("\t", ";", ",", "|")


def tables_in(data: bytes, name: str) -> list[grid.Found]:
    text = reading.decode(data, name)
    if said := re.match(r'"?sep=(.)"?[,;]*\n', text):
        text = text[said.end() - 1 :]
    sample = "\n".join(text[: 10**6].split("\n", grid.SAMPLE)[: grid.SAMPLE])
    delimiter = said[1] if said else max(DELIMITERS, key=lambda each: _regularity(_rows(sample, each)))
    return grid.tables_in(_rows(text, delimiter), "")


def _rows(text: str, delimiter: str) -> Rows:
    csv.field_size_limit(max(csv.field_size_limit(), reading.MAX_BYTES))
    lines = (line[0] for line in re.finditer(".*\n|.+", text))
    tidy = lru_cache(1 << 16)(_tidy)  # equal cells then share their memory too
    return [list(map(tidy, row)) for row in csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != "\t")]


def _tidy(cell: str) -> str:
    return " ".join((cell if cell.isprintable() else without_escapes(cell)).split())


def _regularity(rows: Rows) -> int:
    """How many rows have the commonest number of cells, if that is more than one."""
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

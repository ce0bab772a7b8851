"""Tables as people save them: any delimiter, a title above the header, empty rows and columns."""

import csv
import io
import re
from collections import Counter

from teamroom.workspace.documents.document import Document
from teamroom.workspace.text import reading
from teamroom.workspace.text.wording import without_escapes

DELIMITERS = ("\t", ";", ",", "|")
SAMPLE = 200
Rows = list[list[str]]


def read_csv(data: bytes, name: str) -> Document:
    text = reading.decode(data, name)
    if said := re.match(r'"?sep=(.)"?[,;]*\n', text):
        text = text[said.end() - 1 :]
    sample = "\n".join(text.split("\n", SAMPLE)[:SAMPLE])
    delimiter = said[1] if said else max(DELIMITERS, key=lambda each: _regularity(_rows(sample, each)))
    return as_document({"": _rows(text, delimiter)})


def as_document(sheets: dict[str, Rows]) -> Document:
    """The sheets as a Document, with a line for each row. Each value has its header, so a passage stands alone."""
    texts, tables = [], []
    for title, raw in sheets.items():
        rows = [[" ".join(without_escapes(cell).split()) for cell in row] for row in raw]
        at = _header_at(rows)
        lines = [" ".join(filter(None, row)) for row in rows[: at + 1]]
        width = max(map(len, rows), default=0)
        padded = [row + [""] * (width - len(row)) for row in rows[at:]]
        for row in padded[1:]:
            lines.append(
                "; ".join(f"{key}: {cell}" if key else cell for key, cell in zip(padded[0], row, strict=True) if cell)
            )
        if any(lines):
            texts.append("\n".join(([f"Sheet {title}"] if len(sheets) > 1 else []) + lines))
            tables.append([padded[0], *(row for row in padded[1:] if any(row) and row != padded[0])])
    return Document(texts or [""], tables=tables)


def written(number: float) -> str:
    """A number as text that cannot be misread as thousands: 1.234 becomes 1.2340."""
    text = f"{number:.12g}" if isinstance(number, float) else str(number)
    return text + "0" if re.fullmatch(r"-?[1-9]\d{0,2}\.\d{3}", text) else text


def _rows(text: str, delimiter: str) -> Rows:
    csv.field_size_limit(max(csv.field_size_limit(), reading.MAX_BYTES))
    return list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != "\t"))


def _is_data(row: list[str]) -> bool:
    return any(re.fullmatch(r"\W*\d[\d.,]*\W*", cell) and not re.fullmatch(r"\d{4}", cell) for cell in row)


def _regularity(rows: Rows) -> int:
    """How many rows have the commonest number of cells, if that is more than one."""
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _header_at(rows: Rows) -> int:
    """The index of the header: the first row that is about as full as the rest, and is not a note above them."""
    filled = [sum(map(bool, row)) for row in rows[:SAMPLE]]
    counts = Counter(count for count in filled if count > 1)
    usual = max(counts, key=lambda count: (counts[count], count), default=1)
    for at, count in enumerate(filled):
        apart = filled[at + 1 : at + 2] == [0]
        corner = count == usual - 1 and not any(rows[at][:1]) and not apart
        labels: list[str] = next((row for row in rows[at + 1 :] if any(row)), [])
        is_note = (
            (apart or bool(re.search(r"(?<!\S)\d{4}$", " ".join(rows[at]))))
            and len(rows) > at + 2
            and bool(labels)
            and not any(re.search(r"\d", cell) for cell in labels)
        )
        if (
            count >= usual
            or corner
            or count >= max(usual * 0.75, 3)
            or (count > 1 and len(rows[at]) >= usual and not apart and _is_data(labels))
        ) and not is_note:
            return at
    return 0

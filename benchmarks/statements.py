"""How the figures of real financial statements are read: `python -m benchmarks.statements FINANCEBENCH/pdfs`."""

import io
import math
import re
import sys
import tomllib
from collections import Counter
from pathlib import Path

import pypdfium2 as pdfium

from teamroom.workspace import documents
from teamroom.workspace.documents.document import Table


def tables_on(path: Path, pages: list[int]) -> list[Table]:
    part = pdfium.PdfDocument.new()
    part.import_pages(pdfium.PdfDocument(path), [number - 1 for number in pages])
    part.save(out := io.BytesIO())
    return documents.parse(out.getvalue(), path.name).tables


def grade(tables: list[Table], labels: list[str], heading: str, truth: float) -> str:
    """Whether the rows with these labels add up to the truth, in the one column of one table that has this heading."""
    for table in tables:
        header, *rows = table.rows
        columns = [at for at, name in enumerate(header) if at and all(word in name for word in heading.split())]
        found = [row for row in rows if any(re.fullmatch(label, row[0]) for label in labels)]
        if len(columns) == 1 and len(found) == len(labels):
            return "right" if math.isclose(sum(value(row[columns[0]]) for row in found), truth) else "wrong"
    is_told = any(not any(table.rows[0]) or any("may go on" in note for note in table.notes) for table in tables)
    return "in doubt" if is_told else "not found"


def value(cell: str) -> float:
    digits = re.fullmatch(r"[$( ]*(\d[\d,.]*)[ )]*", cell)
    return float(digits[1].replace(",", "")) * (-1 if "(" in cell else 1) if digits else math.nan


def main(folder: Path) -> None:
    counts = {"figures": Counter[str](), "sums": Counter[str]()}
    for name, truth in tomllib.loads(Path(__file__).with_suffix(".toml").read_text()).items():
        tables = tables_on(folder / f"{name}.pdf", truth["pages"])
        figures = [grade(tables, [label], heading, figure) for label, heading, figure in truth["figures"]]
        counts["figures"].update(figures)
        counts["sums"][total := grade(tables, *truth["sum"])] += 1
        print(f"{name}: {', '.join(figures)}; the sum: {total}")
    for kind, count in counts.items():
        print(f"{kind}: {dict(count)}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""What an XLSX sheet's XML tells beyond its values: indents, formulas that add up, and number formats.

The XML is read a row at a time, since the tree of a large sheet would take gigabytes.
"""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache

import anydoc
from lxml import etree

from teamroom.workspace.documents import workers
from teamroom.workspace.documents.readers.packages import Element, Package, attribute
from teamroom.workspace.documents.tables.grid import Place

NO_VALUE = "(not calculated)"
SPACES_IN_AN_INDENT = 3
BATCH = 40_000
"""Numbers that are formatted at once."""
ACROSS = 50
_RANGE = r"[A-Z]+\d+(?::[A-Z]+\d+)?"
_TERM = rf"(?:SUM\(|SUBTOTAL\((?:10)?9,){_RANGE}(?:[,+]{_RANGE})*\)|{_RANGE}"
_SUM = re.compile(rf"\+?(?:{_TERM})(?:\+(?:{_TERM}))*")


@dataclass
class Marks:
    indents: dict[Place, int] = field(default_factory=dict)
    sums: dict[Place, tuple[int, int]] = field(default_factory=dict)
    derived: set[Place] = field(default_factory=set)
    """Both as in `Grid`."""
    unstored: dict[Place, str] = field(default_factory=dict)
    """The text of each cell that has an error, or a formula with no value."""
    uncalculated: list[str] = field(default_factory=list)
    """The names of the latter, such as B3."""
    formatted: dict[int, dict[int, str]] = field(default_factory=dict)
    """By column and row, how each number with a format is shown, if that was asked for."""


def read(package: Package, with_formats: bool) -> dict[str, Marks]:
    """Each sheet's marks, by its name."""
    styles = [each for root in package.trees(r"xl/styles\.xml") for each in root.iterfind("{*}cellXfs/{*}xf")]
    indents = {str(at): depth for at, style in enumerate(styles) if (depth := _indent(style))}
    formats = {str(at) for at, style in enumerate(styles) if with_formats and style.get("numFmtId", "0") != "0"}
    found, stale = {}, is_stale(package)
    for title, part in sheet_parts(package):
        found[title] = marks = Marks()
        if not (indents or formats or re.search(rb'<(?:\w+:)?f[ >]|t="e"', package.parts[part])):
            continue
        numbers: list[tuple[Place, str, str]] = []
        typed_in, formulas = Counter[int](), Counter[int]()
        for place, cell in _cells(package.parts[part]):
            style, kind = cell.get("s", "0"), cell.get("t", "n")
            if style in indents and kind != "n":
                marks.indents[place] = indents[style]
            if kind == "e":
                marks.unstored[place] = cell.findtext("{*}v") or "#N/A"
            if cell[0].tag.endswith("}f"):
                _note_formula(marks, place, cell, stale)
                formulas[place[1]] += place not in marks.sums
            elif kind == "n":
                typed_in[place[1]] += 1
            if style in formats and kind == "n" and place not in marks.unstored and (value := cell[-1].text):
                numbers.append((place, style, value))
                if len(numbers) == BATCH:
                    _format(package, numbers, marks)
        _format(package, numbers, marks)
        marks.derived = {(row, column) for row, column in marks.derived if formulas[column] < typed_in[column]}
    return found


def is_stale(package: Package) -> bool:
    return b'fullCalcOnLoad="1"' in package.parts.get("xl/workbook.xml", b"")


def is_uncalculated(cell: Element, stale: bool) -> bool:
    missing = (None, "", "0") if stale else (None, "")  # some libraries store a zero
    return cell.findtext("{*}v") in missing and cell.get("t") != "str"


def _indent(style: Element) -> int:
    alignment = style.find("{*}alignment")
    if alignment is None or alignment.get("horizontal") == "right":
        return 0
    return int(float(alignment.get("indent", "0"))) * SPACES_IN_AN_INDENT


def sheet_parts(package: Package) -> Iterator[tuple[str, str]]:
    """Each sheet's name, and that of its part."""
    links = (each for root in package.trees(r"xl/_rels/workbook\.xml\.rels") for each in root)
    targets = {each.get("Id"): "xl/" + each.get("Target", "").removeprefix("/xl/") for each in links}
    for root in package.trees(r"xl/workbook\.xml"):
        for sheet in root.iter("{*}sheet"):
            if (part := targets.get(attribute(sheet, "id"))) in package.parts:
                yield sheet.get("name"), part


def _cells(xml: bytes) -> Iterator[tuple[Place, Element]]:
    """Each cell that holds anything."""
    at = -1
    with suppress(etree.XMLSyntaxError):  # the other readers may still make it out
        for _, row in etree.iterparse(io.BytesIO(xml), tag="{*}row", resolve_entities=False, huge_tree=True):
            at, column = int(row.get("r", at + 2)) - 1, -1
            for cell in row:
                column = _column(name.rstrip("0123456789")) if (name := cell.get("r")) else column + 1
                if len(cell):
                    yield (at, column), cell
            row.clear()


@cache
def _column(letters: str) -> int:
    return (_column(letters[:-1]) + 1) * 26 + ord(letters[-1]) - ord("A") if letters else -1


def _note_formula(marks: Marks, place: Place, cell: Element, stale: bool) -> None:
    if is_uncalculated(cell, stale):
        marks.unstored[place] = NO_VALUE
        marks.uncalculated.append(cell.get("r") or "")
    formula = re.sub(r"[$ =]", "", cell[0].text or "").upper()
    parts = re.findall(r"([A-Z]+)(\d+)(?![\d(])", formula) if "!" not in formula else []  # ! names another sheet
    rows = sorted(int(row) - 1 for letters, row in parts if _column(letters) == place[1])
    if len(rows) == len(parts) > 1 and _SUM.fullmatch(formula):
        marks.sums[place] = rows[0], rows[-1]
    elif rows:
        marks.derived.add(place)


def _format(package: Package, numbers: list[tuple[Place, str, str]], marks: Marks) -> None:
    """Have anydoc show these numbers, in a workbook that has only them, and empty the list."""
    if not (distinct := list(dict.fromkeys((style, value) for _, style, value in numbers))):
        return
    space = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    cells = [f'<c s="{style}"><v>{float(value)}</v></c>' for style, value in distinct]
    edge = '<c t="inlineStr"><is><t>x</t></is></c>'  # or a number that is shown as nothing might lose its place
    rows = "".join(f"<row>{edge}{''.join(cells[at : at + ACROSS])}{edge}</row>" for at in range(0, len(cells), ACROSS))
    sheets = [part for _, part in sheet_parts(package)]
    with zipfile.ZipFile(out := io.BytesIO(), "w") as file:
        for name in package.names(r".*\.rels|\[Content_Types\]\.xml|xl/(?:workbook|styles)\.xml"):
            file.writestr(name, re.sub(rb' state="\w+"', b"", package.parts[name]))
        for part in sheets:
            body = rows if part == sheets[0] else ""
            file.writestr(part, f'<worksheet xmlns="{space}"><sheetData>{body}</sheetData></worksheet>')
    lines = anydoc.to_markdown_bytes(out.getvalue(), "xlsx").split("\n")  # several times quicker than its blocks
    shown = [cell for line in lines if line.startswith("| x |") for cell in line.split(" | ")[1 : ACROSS + 1]]
    plain = (" ".join(re.sub(r"\\(.)", r"\1", cell).split()) if "\\" in cell else cell.strip() for cell in shown)
    texts = dict(zip(distinct, plain, strict=False))
    workers.report("Formatting numbers")
    for (row, column), style, value in numbers:
        marks.formatted.setdefault(column, {})[row] = texts[style, value]
    numbers.clear()

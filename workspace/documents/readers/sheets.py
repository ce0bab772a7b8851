"""Spreadsheets. anydoc gives each cell as it is displayed, and calamine the sheets' names and the unrounded numbers."""

import io
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import NamedTuple

import anydoc
from lxml import etree
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from teamroom.workspace.documents import workers
from teamroom.workspace.documents.document import Document, Rows, not_read
from teamroom.workspace.documents.readers import data as plain
from teamroom.workspace.documents.readers import html, office, office_markup, office_unseen, sheet_markup, xls
from teamroom.workspace.documents.readers.packages import Element, Package, attribute, new, text_of
from teamroom.workspace.documents.tables import cells, delimited, grid, layout
from teamroom.workspace.documents.tables.grid import Grid, Place
from teamroom.workspace.errors import Problem
from teamroom.workspace.text.wording import listed, one_line, plural

WORKSHEETS = r"xl/worksheets/[^/]*\.xml"
STRINGS = r"xl/sharedStrings\.xml"
SIGNATURES = (b"PK", b"\xd0\xcf\x11\xe0")
HIDDEN = " (hidden)"
MOST_CONVERTED = 200_000
"""The most cells that anydoc is given at once. It takes over 2 kB for each."""
UNFORMATTED = "It is too large for its number formats to be applied, so 12% may read as 0.12."
Values = list[list[object]]


class Stored(NamedTuple):
    """A sheet as calamine reads it."""

    is_hidden: bool
    values: Values
    """From A1 on."""
    merged: list[tuple[Place, Place]]
    """The first and the last cell of each merged range."""


def read(data: bytes, name: str) -> Document:
    if not data.startswith(SIGNATURES):  # many programs export HTML or CSV under these suffixes
        return (html.read_file if _is_html(data) else plain.read_csv)(data, name)
    document, comments, sheets = _open(data, name)
    for sheet in sheets:
        if found := layout.tables_in(sheet):
            heading = [f"Sheet {sheet.name}"] if len(sheets) > 1 or sheet.name.endswith(HIDDEN) else []
            document.pages.append("\n".join([*heading, "\n\n".join(each.text.strip() for each in found)]))
            document.tables += [each.table for each in found]
    document.tables.sort(key=lambda table: table.sheet.endswith(HIDDEN))
    if comments:
        document.pages.append("\n".join(["Comments in the workbook", *comments]))
        quoted = listed([f"“{one_line(each, 200)}”" for each in comments], 3)
        for table in document.tables:
            table.notes.append(f"The workbook has comments, which its text gives in full: {quoted}.")
    document.pages = document.pages or [""]
    return document


def raw_rows(data: bytes, name: str) -> dict[str, Rows]:
    """Each sheet's cells from A1 on, by its name. A number is unrounded, and in the scale in which it is shown."""
    if not data.startswith(SIGNATURES):
        return {} if _is_html(data) else {"": delimited.read(data, name).rows}
    return {
        sheet.name: [list(map(_unrounded, *pair)) for pair in zip(sheet.rows, sheet.exact, strict=True)]
        for sheet in _open(data, name)[2]
    }


def _unrounded(text: str, exact: str) -> str:
    return text if not exact or re.fullmatch(r"0\d+", text) else f"{exact}%" if "%" in text else exact


def _is_html(data: bytes) -> bool:
    return data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<")


def _open(data: bytes, name: str) -> tuple[Document, list[str], list[Grid]]:
    """A workbook's title and notices, its comments, and its sheets."""
    document, comments, marks = Document([]), list[str](), dict[str, sheet_markup.Marks]()
    package = Package(data, name) if data.startswith(b"PK") else None
    stored = _stored(data, name)
    is_large = sum(len(row) for each in stored.values() for row in each.values) > MOST_CONVERTED
    if package:
        document, comments, marks = package.about(), _comments(package), sheet_markup.read(package, is_large)
        document.notices += [*_uncalculated(package, marks), *_unread(package), *office_unseen.notices(package)]
        if is_large and any(b"vertAlign" in package.parts[each] for each in package.names(STRINGS)):
            document.notices.append("It is too large for raised text to be kept, so 10⁶ may read as 106.")
    displayed: dict[str, Rows] = {}
    with suppress(office.TooLarge):
        if not is_large:
            displayed = _displayed(office.convert(_prepared(package) if package else xls.unhidden(data), name))
    sheets, fonts = [], xls.read(data, document, comments)
    for title, (is_hidden, values, merged) in stored.items():
        shown = displayed.get(title) or displayed.get("" if not is_hidden else title)
        fonts.mark(title, shown)
        own = marks.get(title) or sheet_markup.Marks(fonts.indents(title))
        sheet = _grid(title + HIDDEN if is_hidden else title, shown, values, own)
        _merge(sheet, merged, repeat_labels=not shown)
        if shown and not package and _filled(shown) < sum(bool(_written(value)) for row in values for value in row):
            document.notices.append(f"Some cells of the sheet {title} show nothing, and were not read.")
        if not displayed and not (is_large and title in marks) and values and UNFORMATTED not in document.notices:
            document.notices.append(UNFORMATTED)
        sheets.append(sheet)
        workers.report(f"Reading the sheet {title}")
        values.clear()
    return document, comments, sheets


def _stored(data: bytes, name: str) -> dict[str, Stored]:
    """Each sheet by its name."""
    found, size = dict[str, Stored](), 0
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
        for about in book.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(about.name)
                bottom, right = sheet.end or (-1, -1)
                size += sheet.height * sheet.width
                if size > grid.MOST_CELLS or bottom * right > 2 * grid.MOST_CELLS:
                    raise Problem(
                        f"{name} has over {grid.MOST_CELLS:,} cells. Split it, or save a sheet as CSV to query it."
                    )
                values = [list[object](row) for row in sheet.to_python(skip_empty_area=False)]
                found[about.name] = Stored(
                    about.visible != SheetVisibleEnum.Visible, values, sheet.merged_cell_ranges or []
                )
    return found


def _displayed(book: anydoc.Document) -> dict[str, Rows]:
    """Each sheet's cells, by its name. anydoc gives no name if it read only one."""
    found, title, writer = dict[str, Rows](), "", office.Writer([], "sheet")
    for block in book.blocks:
        if block.table:
            found.setdefault(title, []).extend(writer.rows(block.table))
        else:
            title = "".join(each.text or "" for each in block.content or ())
    return found


def _grid(name: str, shown: Rows | None, values: Values, marks: sheet_markup.Marks) -> Grid:
    """A sheet from its displayed cells, if there are any, and its stored values. anydoc leaves out empty margins."""
    for (row, column), text in marks.unstored.items():
        values += ([] for _ in range(row + 1 - len(values)))
        values[row] += [""] * (column + 1 - len(values[row]))
        values[row][column] = text
    if shown:
        (top, left), (first, start) = _corner(shown), _corner(values)
        rows = [*([] for _ in range(first)), *([""] * start + row[left:] for row in shown[top:])]
    else:
        formatted = [marks.formatted.pop(column, {}) for column in range(max(map(len, values), default=0))]
        rows = [
            [texts.pop(at) if at in texts else _written(value) for texts, value in zip(formatted, row, strict=False)]
            for at, row in enumerate(values)
        ]
    width = max(map(len, rows), default=0)
    sheet = Grid(name, rows, [[""] * width for _ in rows], {}, marks.sums, marks.derived)
    for texts in rows:
        texts.extend([""] * (width - len(texts)))
    for at, (texts, numbers, stored) in enumerate(zip(rows, sheet.exact, values, strict=False)):
        for column, (text, value) in enumerate(zip(texts, stored, strict=False)):
            if not isinstance(value, str):
                numbers[column] = _exact(text, value)
            elif text and (depth := marks.indents.get((at, column), 0) + len(value) - len(value.lstrip())):
                sheet.indents[at, column] = depth
    return sheet


def _merge(sheet: Grid, merged: list[tuple[Place, Place]], *, repeat_labels: bool) -> None:
    """Have a merged label in each cell that it covers, and a merged amount only in the first, to be added once."""

    @cache
    def has_amounts(column: int) -> bool:
        return any(grid.is_figure(row[column]) for row in sheet.rows[: grid.SAMPLE])

    for (top, left), (bottom, right) in merged:
        if top >= len(sheet.rows) or left >= len(sheet.rows[top]) or not (text := sheet.rows[top][left]):
            continue
        is_amount = grid.is_figure(text) or (text.isdecimal() and left == right and has_amounts(left))
        if is_amount and (top, left) != (bottom, right):
            sheet.merged[top, left] = bottom, right
        for row in range(top, min(bottom + 1, len(sheet.rows))):
            cells = sheet.rows[row]
            for column in range(left + (row == top), min(right + 1, len(cells))):
                if is_amount and cells[column] == text and not sheet.exact[row][column]:
                    cells[column] = ""
                elif not is_amount and (repeat_labels or cells[column]):  # only the first has its raised text
                    cells[column] = text


def _corner(rows: Sequence[Sequence[object]]) -> tuple[int, int]:
    """The first row and the first column that have anything."""
    firsts = (next((column for column, cell in enumerate(row) if str(cell).strip()), None) for row in rows)
    starts = {at: column for at, column in enumerate(firsts) if column is not None}
    return min(starts, default=0), min(starts.values(), default=0)


def _exact(text: str, value: object) -> str:
    """The stored number in the scale in which it is shown; or "" if the text is not that number.

    That is 12.3 for 12%, and 8.258 where a format shows 8258 as 8.3 thousand.
    """
    if isinstance(value, bool) or not isinstance(value, int | float):
        return ""
    plain = f"{value:.15g}" if abs(value) < 1e12 else repr(value).removesuffix(".0")
    if text == plain:
        return text
    with suppress(ValueError):
        if abs(float(text.replace(",", "")) - value) <= 0.5001 / 10 ** len(text.partition(".")[2]):
            return plain
    digits = re.sub(r"\D", "", text)
    if not digits:
        return plain if value == 0 and text else ""  # accounts show a dash for nothing
    for found in filter(None, (cells.number(text, mark) for mark in ".,")):
        rounding = 0.5001 * 10.0 ** int(found.value.as_tuple().exponent)
        scales = (1, 1e3, 1e6, 1e9) if found.value else (1,)  # a 0 does not tell its scale
        for scaled in (value * 100, value) if "%" in text else (value / scale for scale in scales):
            if abs(abs(scaled) - abs(float(found.value))) <= rounding + abs(scaled) * 1e-9:
                return plain if scaled == value else f"{scaled:.15g}"
    return ""


def _written(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return cells.written(value) if isinstance(value, float) else " ".join(str(value).split())


def _filled(rows: Rows) -> int:
    return sum(bool(cell) for row in rows for cell in row)


def _prepared(package: Package) -> bytes:
    """The workbook for anydoc: with nothing hidden, raised text raised, and formulas that have no value marked."""
    is_stale = sheet_markup.is_stale(package)
    for root in package.trees(WORKSHEETS, rb"<(?:\w+:)?f[ >]"):
        for cell in [each.getparent() for each in root.iter("{*}f")]:
            if sheet_markup.is_uncalculated(cell, is_stale):
                cell[:] = [new(cell, "is", new(cell, "t", text=sheet_markup.NO_VALUE))]
                cell.set("t", "inlineStr")
    for root in package.trees(r"xl/workbook\.xml"):
        for sheet in root.iter("{*}sheet"):
            sheet.attrib.pop("state", None)
    for root in package.trees(WORKSHEETS, rb'hidden="(?:1|true)|vertAlign'):
        office_markup.shift_runs(root)
        for element in root.iter("{*}row", "{*}col"):
            element.attrib.pop("hidden", None)
    for root in package.trees(STRINGS, b"vertAlign"):
        office_markup.shift_runs(root)
    for root in package.trees(r"content\.xml"):
        etree.strip_elements(root, "{*}annotation", with_tail=False)  # `_comments` has them
    office_markup.open_document(package)
    return package.saved()


def _uncalculated(package: Package, marks: dict[str, sheet_markup.Marks]) -> list[str]:
    """A notice of the formulas that have no stored value."""
    places = [place for each in marks.values() for place in each.uncalculated]
    for root in package.trees(r"content\.xml", b"formula"):
        places += ["" for cell in root.iter("{*}table-cell") if _is_uncalculated(cell)]
    where = f" ({listed(places, 5)})" if places and all(places) else ""
    advice = "Open the file in a spreadsheet program, and save it."
    return [f"No value is stored for {plural(len(places), 'formula')}{where}. {advice}"] if places else []


def _is_uncalculated(cell: Element) -> bool:
    return bool(attribute(cell, "formula")) and not (attribute(cell, "value-type") or len(cell))


def _comments(package: Package) -> list[str]:
    notes = [each for root in package.trees(r"xl/comments(?:/comment)?\d*\.xml") for each in root.iter("{*}comment")]
    lines = [f"Comment on {each.get('ref')}: {' '.join(text_of(each).split())}" for each in notes]
    notes = [each for root in package.trees(r"content\.xml") for each in root.iter("{*}annotation")]
    return [*lines, *(f"Comment: {' '.join(map(text_of, each.iter('{*}p')))}" for each in notes)]


def _unread(package: Package) -> list[str]:
    parts = {"picture": r"xl/media/.+|Pictures/.+", "chart": r"xl/charts/chart\w*\.xml"}
    counts = {noun: len(package.names(pattern)) for noun, pattern in parts.items()}
    counts["shape"] = sum(
        len(root.findall(".//{*}txBody")) for root in package.trees(r"xl/drawings/[^/]*\.xml", b"txBody")
    )
    counts["shape"] += sum(
        len(list(root.iter("{*}text-box", "{*}custom-shape"))) for root in package.trees(r"content\.xml")
    )
    return [not_read(count, noun) for noun, count in counts.items() if count]

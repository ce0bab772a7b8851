"""Spreadsheets. anydoc gives each cell as it is displayed, and calamine the sheets' names and the unrounded numbers."""

import io
import re
from collections.abc import Sequence
from datetime import datetime

import anydoc
from lxml import etree
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from teamroom.workspace.documents.document import Document, Rows, not_read
from teamroom.workspace.documents.readers import data as plain
from teamroom.workspace.documents.readers import html, office, office_markup
from teamroom.workspace.documents.readers.packages import Element, Package, attribute, new, text_of
from teamroom.workspace.documents.tables import cells, delimited, grid
from teamroom.workspace.errors import Problem
from teamroom.workspace.text.wording import listed, plural

WORKSHEETS = r"xl/worksheets/[^/]*\.xml"
NO_VALUE = "(not calculated)"
Values = list[list[object]]


def read(data: bytes, name: str) -> Document:
    if not data.startswith((b"PK", b"\xd0\xcf\x11\xe0")):  # many programs export HTML or CSV under these suffixes
        return (html.read_file if data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<") else plain.read_csv)(data, name)
    document, prepared, comments = Document([]), data, list[str]()
    if data.startswith(b"PK"):
        package = Package(data, name)
        document = package.about()
        document.notices += [*_mark_formulas(package), *_unread(package)]
        comments = _comments(package)
        _show_all(package)
        prepared = package.saved()
    try:
        displayed = _displayed(office.convert(prepared, name))
    except office.TooLarge:
        displayed = {}
        document.notices.append("It is too large for its number formats to be applied, so 12% may read as 0.12.")
    sheets = _stored(data, name)
    for title, (is_hidden, values) in sheets.items():
        shown = displayed.get(title) or displayed.get("" if not is_hidden else title)
        rows, exact = _joined(shown or [[_written(value) for value in row] for row in values], values)
        if shown and _filled(rows) < sum(value != "" for row in values for value in row) and not data.startswith(b"PK"):
            document.notices.append(f"The hidden rows or columns of the sheet {title} were not read.")
        title += " (hidden)" * is_hidden
        if found := grid.tables_in(rows, title, exact):
            heading = [f"Sheet {title}"] * (len(sheets) > 1 or is_hidden)
            document.pages.append("\n".join([*heading, "\n\n".join(each.text.rstrip() for each in found)]))
            for each in found:
                each.table.sheet = title
                document.tables.append(each.table)
    document.tables.sort(key=lambda table: "(hidden)" in table.name)
    document.pages = [*document.pages, *["\n".join(["Comments in the workbook", *comments])] * bool(comments)] or [""]
    return document


def raw_rows(data: bytes, name: str) -> dict[str, Rows]:
    """Each sheet's cells from A1 on, by its name."""
    if not data.startswith((b"PK", b"\xd0\xcf\x11\xe0")):
        return {} if data.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<") else {"": delimited.raw_rows(data, name)}
    return {
        f"{title} (hidden)" if is_hidden else title: [list(map(_written, row)) for row in values]
        for title, (is_hidden, values) in _stored(data, name).items()
    }


def _stored(data: bytes, name: str) -> dict[str, tuple[bool, Values]]:
    """Whether each sheet is hidden, and its values, by its name."""
    found, size = {}, 0
    with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
        for about in book.sheets_metadata:
            if about.typ == SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(about.name)
                if (size := size + sheet.height * sheet.width) > grid.MOST_CELLS:
                    raise Problem(
                        f"{name} has over {grid.MOST_CELLS:,} cells. Split it, or save a sheet as CSV to query it."
                    )
                found[about.name] = (
                    about.visible != SheetVisibleEnum.Visible,
                    [list[object](row) for row in sheet.to_python(skip_empty_area=False)],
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


def _joined(shown: Rows, values: Values) -> tuple[Rows, Rows]:
    """The displayed cells, and the unrounded number behind each, where the two grids agree that there is one."""
    width = max(map(len, shown), default=0)
    exact = [[""] * width for _ in shown]
    (top, left), (first, start) = _corner(shown), _corner(values)
    for texts, numbers, row in zip(shown[top:], exact[top:], values[first:], strict=False):
        for at, (text, value) in enumerate(zip(texts[left:], row[start:], strict=False), left):
            numbers[at] = _exact(text, value)
    return shown, exact


def _corner(rows: Sequence[Sequence[object]]) -> tuple[int, int]:
    """The first row and the first column that have anything."""
    starts = {
        at: next(i for i, cell in enumerate(row) if cell != "")
        for at, row in enumerate(rows)
        if row.count("") < len(row)
    }
    return min(starts, default=0), min(starts.values(), default=0)


def _exact(text: str, value: object) -> str:
    """The stored number in the scale in which it is shown, as 12.3 for 12%; or "" if the text is not that number."""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return ""
    if text == (plain := f"{value:.15g}"):
        return plain
    digits = re.sub(r"\D", "", text)
    if not digits:
        return plain if value == 0 and text else ""  # accounts show a dash for nothing
    readings = [found.value for mark in ".," if (found := cells.number(text, mark))]
    scaled = (value * 100, value) if "%" in text else (value,)
    near = [(abs(abs(each) - abs(reading)), each) for each in scaled for reading in readings]
    if near and (min(near)[0] <= 0.5 or "E" in text):
        return f"{min(near)[1]:.15g}"
    return ""


def _written(value: object) -> str:
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return cells.written(value) if isinstance(value, float) else " ".join(str(value).split())


def _filled(rows: Rows) -> int:
    return sum(bool(cell) for row in rows for cell in row)


def _show_all(package: Package) -> None:
    """Unhide sheets, rows and columns, which anydoc would leave out, and keep raised text raised."""
    for root in package.trees(r"xl/workbook\.xml"):
        for sheet in root.iter("{*}sheet"):
            sheet.attrib.pop("state", None)
    for root in package.trees(WORKSHEETS, rb'hidden="(?:1|true)|vertAlign'):
        office_markup.shift_runs(root)
        for element in root.iter("{*}row", "{*}col"):
            element.attrib.pop("hidden", None)
    for root in package.trees(r"xl/sharedStrings\.xml", b"vertAlign"):
        office_markup.shift_runs(root)
    for root in package.trees(r"content\.xml"):
        etree.strip_elements(root, "{*}annotation", with_tail=False)  # `_comments` has them
    office_markup.open_document(package)


def _mark_formulas(package: Package) -> list[str]:
    """Mark each formula that has no stored value, and return a notice of them."""
    formulas = [
        each.getparent() for root in package.trees(WORKSHEETS, rb"<(?:\w+:)?f[ >]") for each in root.iter("{*}f")
    ]
    is_stale = b'fullCalcOnLoad="1"' in package.parts.get("xl/workbook.xml", b"")
    missing = (None, "", "0") if is_stale else (None, "")  # some libraries store a zero
    empty = [cell for cell in formulas if cell.findtext("{*}v") in missing and cell.get("t") != "str"]
    for cell in empty:
        cell[:] = [new(cell, "is", new(cell, "t", text=NO_VALUE))]
        cell.set("t", "inlineStr")
    places = [cell.get("r") or "" for cell in empty]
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

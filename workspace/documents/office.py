"""Word and Excel files."""

import datetime
import io
import warnings
import zipfile
from collections.abc import Iterator
from typing import Any

from teamroom.workspace.documents import tables
from teamroom.workspace.documents.document import Document
from teamroom.workspace.errors import Problem

MOST_UNPACKED = 200_000_000
MOST_CELLS = 2_000_000
OLE = b"\xd0\xcf\x11\xe0"
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
BREAKS = {f"{W}tab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
UNREAD = (f"{W}del", f"{W}moveFrom", f"{W}pPr", "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback")


def read_docx(data: bytes, name: str) -> Document:
    """Read a Word file's text from its XML.

    python-docx's own text leaves out tracked insertions, content controls, text boxes and footnotes.
    """
    import docx
    from docx.oxml.parser import parse_xml

    file = docx.Document(_package(data, name))
    parts = file.part.package.iter_parts()
    notes = [parse_xml(part.blob) for part in parts if part.partname.endswith(("/footnotes.xml", "/endnotes.xml"))]
    blocks = [text for root in (file.element.body, *notes) for text in _blocks(root) if text.strip()]
    about = file.core_properties
    made_by_code = about.author == "python-docx"
    date = about.created.date().isoformat() if about.created and not made_by_code else ""
    return Document(["\n\n".join(blocks)], title=about.title, author="" if made_by_code else about.author, date=date)


def read_xlsx(data: bytes, name: str) -> Document:
    import openpyxl

    sheets, cells = {}, 0
    with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it does not know
        book = openpyxl.load_workbook(_package(data, name), read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs save wrong ones
            rows = sheets[sheet.title] = list[list[str]]()
            for row in sheet.iter_rows():
                if (cells := cells + len(row)) > MOST_CELLS:
                    raise Problem(f"{name} has over {MOST_CELLS:,} cells. Split it into smaller files.")
                rows.append([_cell(cell) for cell in row])
    return tables.as_document(sheets)


def _package(data: bytes, name: str) -> io.BytesIO:
    if data.startswith(OLE):
        raise Problem(f"{name} is encrypted, or in an old Office format. Save a copy with no password.")
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        if sum(part.file_size for part in package.infolist()) > MOST_UNPACKED:
            raise Problem(f"{name} unpacks to over {MOST_UNPACKED // 10**6} MB. Split it into smaller files.")
    return io.BytesIO(data)


def _blocks(element: Any) -> Iterator[str]:
    for child in element:
        if child.tag == f"{W}p":
            yield _words(child).strip()
        elif child.tag == f"{W}tbl":
            rows = ([" ".join(_blocks(cell)) for cell in row.iterfind(f"{W}tc")] for row in child.iterfind(f"{W}tr"))
            yield "\n".join(" | ".join(row) for row in rows)
        elif child.tag not in UNREAD:
            yield from _blocks(child)


def _words(element: Any) -> str:
    if element.tag == f"{W}t":
        return element.text or ""
    inner = "".join(_words(child) for child in element if child.tag not in UNREAD)
    return f"{inner} " if element.tag == f"{W}p" else BREAKS.get(element.tag, inner)


def _cell(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, int | float) and not isinstance(value, bool):
        return tables.written(value * 100) + "%" if "%" in (cell.number_format or "") else tables.written(value)
    return "" if value is None else str(value)

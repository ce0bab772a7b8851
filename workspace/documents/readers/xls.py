"""What anydoc and calamine leave out of an XLS file: raised, lowered and struck text, comments and drawings."""

import io
import struct
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby, product
from typing import Any

import olefile
import xlrd

from teamroom.workspace.documents.document import Document, Rows, not_read, unseen_notices
from teamroom.workspace.documents.readers.sheet_markup import SPACES_IN_AN_INDENT
from teamroom.workspace.text import raised
from teamroom.workspace.text.wording import listed

FONT, NOTE, OBJECT, STYLE = 0x31, 0x1C, 0x5D, 0xE0
"""Kinds of record."""
HIDING = {0x208: (12, 0x20), 0x7D: (8, 0x01)}
"""For the record of a row and that of some columns, the byte and the bit that hide them."""
WHITES = (1, 9)
"""Places in the palette."""
DRAWINGS = {5: "chart", 6: "shape", 8: "picture"}
SHIFTS = {1: raised.raised, 2: raised.lowered}


@dataclass
class Fonts:
    notices: list[str]
    book: Any = None
    """xlrd's reading, which is slow, and so is there only if a font, an indent or a comment calls for it."""

    def mark(self, title: str, shown: Rows | None) -> None:
        """Write the raised, lowered and struck text into a sheet's displayed cells, or give a notice of it."""
        if not self.book or title not in self.book.sheet_names():
            return
        sheet, shown, lost = self.book.sheet_by_name(title), shown or [], []
        filled = [(row, column) for row, cells in enumerate(shown) for column, text in enumerate(cells) if text]
        top, left = (min(each) for each in zip(*filled, strict=True)) if filled else (0, 0)
        for (row, column), (down, across) in _places(sheet).items():
            cells = shown[top + down] if top + down < len(shown) else []
            text = cells[left + across] if left + across < len(cells) else ""
            runs = _runs(sheet, row, column, text)
            plain, marked = (" ".join(each.split()) for each in ("".join(run for run, _ in runs), _written(runs)))
            if marked != plain and plain == " ".join(text.split()):
                cells[left + across] = marked
            elif marked != plain:
                lost.append(xlrd.cellname(row, column))
        if lost:
            self.notices.append(f"Raised or struck text in {listed(lost, 5)} of the sheet {title} may read as plain.")

    def indents(self, title: str) -> dict[tuple[int, int], int]:
        """How far each indented cell of a sheet is set in, in spaces, by its row and column."""
        if not self.book or title not in self.book.sheet_names():
            return {}
        sheet, aligned = self.book.sheet_by_name(title), [each.alignment for each in self.book.xf_list]
        places = ((row, column) for row in range(sheet.nrows) for column in range(sheet.ncols))
        found = ((place, aligned[sheet.cell_xf_index(*place)]) for place in places)
        return {place: each.indent_level * SPACES_IN_AN_INDENT for place, each in found if each.indent_level}


def read(data: bytes, document: Document, comments: list[str]) -> Fonts:
    """Add a workbook's notices and comments to these, if it is an XLS file, and return its fonts."""
    fonts = Fonts(document.notices)
    if not data.startswith(olefile.MAGIC):
        return fonts
    try:
        records = [(kind, body) for kind, _, body in _records(_stream(data)) if kind in (FONT, NOTE, OBJECT, STYLE)]
        drawn = Counter(DRAWINGS.get(body[4]) for kind, body in records if kind == OBJECT)
        document.notices.extend(not_read(count, noun) for noun, count in drawn.items() if noun)
        indents = any(kind == STYLE and body[8] & 15 for kind, body in records)
        has_marks = any(kind == FONT and (body[2] & 8 or body[8] or body[4] in WHITES) for kind, body in records)
        if indents or has_marks or any(kind == NOTE for kind, _ in records):
            fonts.book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())
    except Exception:  # these libraries fail in many ways on files whose cells the others can read
        document.notices.append("Its comments and pictures were not read, and raised or struck text reads as plain.")
    sheets = fonts.book.sheets() if fonts.book else []
    document.notices += unseen_notices(
        [(name, f" of the sheet {sheet.name}") for sheet in sheets for name in _white_on_white(sheet)]
    )
    for sheet in sheets:
        for place, note in sorted(sheet.cell_note_map.items()):
            comments.append(f"Comment on {sheet.name} {xlrd.cellname(*place)}: {' '.join(note.text.split())}")
    return fonts


def unhidden(data: bytes) -> bytes:
    """The workbook with no row or column hidden, since anydoc leaves those out."""
    with suppress(OSError, ValueError, IndexError):  # `read` gives a notice of a file that olefile cannot open
        stream = bytearray(original := _stream(data))
        for kind, start, _ in _records(original):
            if kind in HIDING:
                byte, bit = HIDING[kind]
                stream[start + byte] &= ~bit
        if stream != original:
            with olefile.OleFileIO(changed := io.BytesIO(data), write_mode=True) as file:
                file.write_stream(_stream_name(file), bytes(stream))
                return changed.getvalue()
    return data


def _stream(data: bytes) -> bytes:
    with olefile.OleFileIO(io.BytesIO(data)) as file:
        return bytes(file.openstream(_stream_name(file)).read())


def _stream_name(file: Any) -> str:
    return "Workbook" if file.exists("Workbook") else "Book"


def _records(stream: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Each record's kind, where its body starts, and its body."""
    at = 0
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, at)
        yield kind, at + 4, stream[at + 4 : (at := at + 4 + size)]


def _white_on_white(sheet: Any) -> Iterator[str]:
    """The names of the filled cells that have a white font, on white or on no fill."""
    book, hiding = sheet.book, set[int]()
    for at, style in enumerate(book.xf_list):
        is_on_white = not style.background.fill_pattern or style.background.pattern_colour_index in WHITES
        fonts = book.font_list[style.font_index : style.font_index + 1]
        if is_on_white and any(book.colour_map.get(font.colour_index) == (255, 255, 255) for font in fonts):
            hiding.add(at)
    for place in product(range(sheet.nrows), range(sheet.ncols)) if hiding else ():
        if sheet.cell_xf_index(*place) in hiding and str(sheet.cell_value(*place)).strip():
            yield xlrd.cellname(*place)


def _places(sheet: Any) -> dict[tuple[int, int], tuple[int, int]]:
    """For each filled cell, how far it is from the first filled row and column."""
    every = product(range(sheet.nrows), range(sheet.ncols))
    places = [place for place in every if str(sheet.cell_value(*place)).strip()]
    top, left = (min(each) for each in zip(*places, strict=True)) if places else (0, 0)
    return {(row, column): (row - top, column - left) for row, column in places}


def _runs(sheet: Any, row: int, column: int, shown: str) -> list[tuple[str, Any]]:
    """A cell's pieces of text, each with its font."""
    book, value = sheet.book, sheet.cell_value(row, column)
    text = value if isinstance(value, str) else shown
    own = book.xf_list[sheet.cell_xf_index(row, column)].font_index
    starts = [(0, own), *sheet.rich_text_runlist_map.get((row, column), ())]
    ends = [*(start for start, _ in starts[1:]), len(text)]
    return [
        (text[start:end], book.font_list[font if font < len(book.font_list) else 0])
        for (start, font), end in zip(starts, ends, strict=True)
    ]


def _written(runs: list[tuple[str, Any]]) -> str:
    parts = []
    for (escapement, is_struck), alike in groupby(runs, lambda run: (run[1].escapement, run[1].struck_out)):
        text = "".join(text for text, _ in alike)
        text = SHIFTS[escapement](text) if escapement in SHIFTS else text
        parts.append(text.replace(core, f"~~{core}~~") if is_struck and (core := text.strip()) else text)
    return "".join(parts)

"""A file as blocks: Markdown, a table, code or plain text. Only the start of a large one is read."""

import stat
from functools import cache, partial
from pathlib import Path, PurePath

from textual.content import Content

from teamroom.tui.screen.text import markdown, paint, tables
from teamroom.workspace import documents
from teamroom.workspace.errors import Problem
from teamroom.workspace.folder import Folder
from teamroom.workspace.text import reading
from teamroom.workspace.text.wording import size_text

HEAD = 200_000
"""How much is previewed: bytes of a text file, or characters of a document."""
LARGEST_DOCUMENT = 5_000_000
ROWS, COLUMNS, CELL = 2000, 40, 200
MARKDOWN = (".md", ".markdown", ".docx")
PLAIN = ("", ".txt", ".log")


def read(folder: Folder, name: str) -> list[paint.Block]:
    suffix = PurePath(name).suffix.lower()
    if suffix in documents.PICTURES:  # looking through a folder should not start OCR
        return [_remark("A picture. Agents read any text in it by OCR.")]
    try:
        data, size = _start_of(folder.locate(name)[1], name, whole=suffix in documents.BINARY)
        rest = [_remark(f"\n… the file goes on, to {size_text(size)} in all.")] if len(data) < size else []
        if suffix in documents.TABLES:
            return [block for table in documents.parse(data, name).tables for block in _table(table.rows)] + rest
        text = documents.text_of(data, name) if suffix in documents.BINARY else _decoded(data, name, size)
    except Problem as problem:
        return [_remark(str(problem))]
    rest = rest or ([_remark("\n… the document goes on.")] if len(text) > HEAD else [])
    if not (text := text[:HEAD].rstrip()):
        return [_remark("The file is empty."), *rest]
    if suffix in MARKDOWN:
        return markdown.blocks(text) + rest
    if suffix not in (*PLAIN, *documents.BINARY) and (language := _language(name)):
        return _code(text, language) + rest
    return paint.blocks(text, lambda piece: paint.cited(paint.text(piece))) + rest


def _start_of(path: Path, name: str, *, whole: bool) -> tuple[bytes, int]:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Problem(f"{name} is not an ordinary file.")
        if whole and status.st_size > LARGEST_DOCUMENT:
            raise Problem(f"{name} is {size_text(status.st_size)}, too large to preview.")
        with path.open("rb") as file:
            data = file.read(LARGEST_DOCUMENT if whole else HEAD)
        if len(data) < status.st_size and b"\0" not in data:  # half a character would hide its encoding
            data = data[: data.rfind(b"\n") + 1] or data
        return data, status.st_size
    except FileNotFoundError:
        raise Problem(f"{name} was removed. Its history can bring it back.") from None
    except OSError as error:
        raise Problem(f"{name} cannot be read: {error.strerror}.") from None


def _decoded(data: bytes, name: str, size: int) -> str:
    try:
        return reading.decode(data, name)
    except Problem:
        raise Problem(f"A binary file of {size_text(size)}.") from None


def _language(name: str) -> str:
    from pygments.lexers import find_lexer_class_for_filename

    lexer = find_lexer_class_for_filename(name)
    return str(lexer.aliases[0]) if lexer and lexer.aliases else ""


def _code(text: str, language: str) -> list[paint.Block]:
    text = paint.clean(text)
    digits = len(str(text.count("\n") + 1))

    def lay_out(piece: str, first: int, width: int) -> list[Content]:
        numbered = enumerate(markdown.code(piece, language).split(allow_blank=True), first)
        return [
            line
            for number, whole in numbered
            for line in paint.wrapped(whole, width, paint.text(f"{number:>{digits}} ", paint.MUTED))
        ]

    found: list[paint.Block] = []
    at, number = 0, 1
    for piece in paint.pieces(text):
        start = text.index(piece, at)
        number += text.count("\n", at, start)
        found.append(partial(lay_out, piece, number))
        at, number = start + len(piece), number + piece.count("\n")
    return found


def _table(rows: list[list[str]]) -> list[paint.Block]:
    cells = [[paint.line(cell[:CELL]) for cell in row[:COLUMNS]] for row in rows[: ROWS + 1]]
    widths = cache(partial(tables.measure, cells))

    def lay_out(start: int, width: int) -> list[Content]:
        note = [] if start else tables.left_out(len(rows[0]), widths(width), width)
        return [*note, *tables.lines(cells[start : start + 50], widths(width), headed=not start)]

    more = len(rows) - len(cells)
    return [
        *(partial(lay_out, start) for start in range(0, len(cells), 50)),
        _remark(f"… {more:,} more rows" if more > 0 else ""),
    ]


def _remark(text: str) -> paint.Block:
    return paint.block(paint.text(text, paint.MUTED))

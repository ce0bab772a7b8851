"""Word, PowerPoint, OpenDocument, RTF and EPUB files: anydoc reads them, and its blocks are written out as text."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import anydoc

from teamroom.workspace.documents.document import Document, Rows, not_read
from teamroom.workspace.documents.readers import html, markers, office_markup, office_unseen, packages
from teamroom.workspace.documents.tables import grid
from teamroom.workspace.errors import Problem
from teamroom.workspace.text import raised

SLIDES = ("pptx", "ppt", "odp")
OLD = "In this old Office format, only the body is read, and raised, hidden or deleted text reads as plain."
UNSORTED = "Each slide's shapes are read as they are stored, which may not be the order in which they stand."


def read(data: bytes, name: str) -> Document:
    kind = anydoc.format_from_bytes(data)
    if kind is None and data.lstrip().startswith(b"<") and re.search(rb"(?i)<html", data[:2000]):
        return html.read_file(data, name)  # as many programs save a .doc
    document = Document([])
    if kind == "rtf":
        document.notices += office_unseen.rtf_notices(data)
        data = office_markup.prepared_rtf(data)
    elif kind and data.startswith(b"PK"):
        package = packages.Package(data, name)
        document = package.about()
        document.notices += office_unseen.notices(package) + office_markup.prepare(package, kind)
        data = package.saved()
    else:
        document.notices += [OLD, UNSORTED] if kind == "ppt" else [OLD]
    converted = convert(data, name)
    writer = Writer(converted.notes, kind)
    text = "\n\n".join(filter(None, [*writer.blocks(converted.blocks), *writer.notes_left()]))
    slides = [each.strip() for each in text.split(office_markup.NEW_SLIDE)]
    document.pages, document.paged = slides[1:] or slides, len(slides) > 1
    document.add_tables(writer.tables)
    document.notices += [not_read(count, noun) for noun, count in writer.unread.items() if count]
    return document


def convert(data: bytes, name: str) -> anydoc.Document:
    try:
        return anydoc.to_document(data, anydoc.format_from_bytes(data) or anydoc.format_from_path(name))
    except anydoc.EncryptedError:
        raise Problem(f"{name} is encrypted. Save a copy with no password.") from None
    except anydoc.ResourceLimitError as error:
        raise TooLarge(f"{name} is too large to read ({error.limit}). Split it into smaller files.") from None


class TooLarge(Problem):
    """A file is past one of anydoc's limits."""


class Writer:
    """Writes anydoc's blocks as paragraphs of text, each followed by the footnotes that it refers to."""

    def __init__(self, notes: list[anydoc.Note], kind: str | None) -> None:
        self.tables: list[Rows] = []
        self.unread = {"picture": 0, "embedded object": 0}
        self._kind, self._notes = kind, {note.id: note for note in notes}
        self._numbers: dict[str, int] = {}
        self._due: list[str] = []

    def blocks(self, blocks: Iterable[anydoc.Block]) -> Iterator[str]:
        for block in blocks:
            for text in self._block(block):
                yield "\n".join([text, *self._footnotes()]).strip()

    def notes_left(self) -> list[str]:
        return [self._text(note.blocks) for id, note in self._notes.items() if id not in self._numbers]

    def rows(self, table: anydoc.Table) -> Rows:
        """A table's cells, with a merged one's text in each place that it covers."""
        cells = ((slot.cell for slot in row if slot.cell) for row in table.grid)
        return grid.spanned(
            [[(self._text(each.blocks), each.row_span, each.col_span) for each in row] for row in cells],
            is_sheet=self._kind == "sheet",
        )

    def _block(self, block: anydoc.Block) -> Iterator[str]:
        if block.table:
            text, rows = grid.in_prose(self.rows(block.table))
            self.tables += [rows] if rows else []
            yield text
        elif listing := block.list:
            for at, item in enumerate(listing.items, listing.start):
                texts = (text for each in item.blocks for text in self._block(each))  # lazily, for their footnotes
                if not (item.blocks and item.blocks[0].list):  # which only holds a deeper level
                    yield f"{item.marker_label or markers.of(listing.marker, at)} {next(texts, '')}"
                yield from texts
        elif block.blocks is not None:
            label = "Speaker's note: " if self._kind in SLIDES else ""
            yield label + "\n".join(text for each in block.blocks for text in self._block(each))
        elif block.content is not None:
            yield self._inlines(block.content).strip()
        elif block.text:
            yield f"${block.text}$" if block.kind == "math" else block.text

    def _text(self, blocks: list[anydoc.Block]) -> str:
        return grid.one_cell([text for block in blocks for text in self._block(block)])

    def _footnotes(self) -> Iterator[str]:
        while self._due:
            id = self._due.pop(0)
            yield f"[^{self._numbers[id]}]: {self._text(self._notes[id].blocks)}"

    def _inlines(self, inlines: list[anydoc.Inline]) -> str:
        return "".join(map(self._inline, inlines))

    def _inline(self, inline: Any) -> str:
        match inline.kind:
            case "text":
                return self._styled(inline.text, inline.style)
            case "link":
                text, target = self._inlines(inline.content), inline.target
                return text + (
                    f" ({target.value})" if target.kind == "external" and text.strip() not in target.value else ""
                )
            case "image":
                is_object = (inline.alt or "").startswith("Embedded object")
                self.unread["embedded object" if is_object else "picture"] += 1
                return f"[Picture: {' '.join(inline.alt.split())}]" if inline.alt and not is_object else ""
            case "note_ref" if inline.note_id in self._notes:
                self._due += [inline.note_id] * (inline.note_id not in self._numbers)
                return f"[^{self._numbers.setdefault(inline.note_id, len(self._numbers) + 1)}]"
            case "math":
                return f"${inline.text}$"
            case "checkbox":
                return "☒ " if inline.checked else "☐ "
        return "\n" if inline.kind == "line_break" else ""

    def _styled(self, text: str, style: anydoc.Style) -> str:
        if self._kind == "rtf" and (style.bold or style.italic):  # see prepared_rtf
            text = "" if style.bold and style.italic else (raised.raised if style.bold else raised.lowered)(text)
        text = text.translate(office_markup.PRIVATE_SYMBOLS)
        return f"~~{text}~~" if style.strike and text.strip() else text

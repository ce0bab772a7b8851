"""A Word file as Markdown, with a line for each paragraph and each row. Notes, headers and footers come last."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Literal

from teamroom.workspace.documents.readers.packages import Element
from teamroom.workspace.word import comments, tags, tracking
from teamroom.workspace.word.comments import Comment
from teamroom.workspace.word.markup import COMMENT_MARKS, ID, W, child, number, value
from teamroom.workspace.word.package import WordFile
from teamroom.workspace.word.pieces import Reader, Stretch, deletion_of
from teamroom.workspace.word.styles import Item, Numbering, Styles
from teamroom.workspace.word.tags import Tag

Span = tuple[int, int]
WIDEST = 63
"""The most columns that Word allows."""
_MARKDOWN_ITEM = re.compile(r"-|\d{1,3}[.)]")


@dataclass(eq=False)
class Cell:
    """A stretch as it stands in its line, which is without the space around it."""

    stretch: Stretch
    in_table: bool = False
    tagged: list[tuple[Tag, Comment]] = field(default_factory=list)
    start: int = 0
    """Where it is in the whole text."""
    items: dict[int, Item] = field(default_factory=dict)
    """In a table, the paragraphs that Word numbers, by where they begin in `text`."""

    def __post_init__(self) -> None:
        whole = self.stretch.text
        self.text, self.lead = whole.strip(), len(whole) - len(whole.lstrip())

    def written(self, end: int | None = None) -> str:
        text, own = self.text[:end], [tag for tag, _ in self.tagged if end is None or tag.at <= end]
        for at, item in reversed(self.items.items()):
            if at <= len(text):
                label = f"{item.label} " if self.text else item.label
                text = text[:at] + label + text[at:]
                own = [tag._replace(at=tag.at + len(label)) if tag.at > at else tag for tag in own]
        return tags.written(text, own, in_table=self.in_table)

    def without_labels(self, written: str, count: int = 0) -> str:
        """A new text for it, less the numbers that Word will give its items: all, or the first `count`."""
        if not self.items:
            return written
        patterns, typed = "|".join(each.pattern for each in self.items.values()), self.text.split("\n")

        def unless_typed(label: re.Match[str]) -> str:
            return label[0] if any(line.startswith(f"{label[1]} ") for line in typed) else ""

        return re.sub(rf"(?:^|(?<={tags.BREAK})) *({patterns})(?: +|$)", unless_typed, written, count=count)

    def labels(self) -> Iterator[Span]:
        for at, item in self.items.items():
            end = self.start + len(self.written(at))
            yield end - len(item.label) - bool(self.text), end

    def place_of(self, offset: int) -> int:
        """Where a place in the stretch is in the whole text."""
        return self.start + len(self.written(max(offset - self.lead, 0)))

    def offset_of(self, place: int) -> int:
        return self.lead + bisect_left(range(len(self.text)), place - self.start, key=lambda at: len(self.written(at)))


@dataclass(eq=False)
class Line:
    kind: Literal["paragraph", "row", "aside"]
    """An aside is a footnote, an endnote, a header or a footer."""
    cells: list[Cell]
    """One that is covered by a merged cell has no paragraphs."""
    label: str = ""
    """What Word works out, or what stands for its style: "## 2.1 ", "- ", "[^3]: "."""
    pattern: str = ""
    """It matches the label of any line of this kind."""
    row: Element | None = None
    start: int = 0

    @cached_property
    def text(self) -> str:
        written = [each.written() for each in self.cells]
        return f"| {' | '.join(written)} |" if self.kind == "row" else self.label + written[0]

    @property
    def paragraph(self) -> Element:
        """The one whose style it has, which is the last where several run on into each other."""
        return self.cells[0].stretch.paragraphs[-1]

    @property
    def table(self) -> Element | None:
        return None if self.row is None else next(self.row.iterancestors(f"{W}tbl"))


class Layout:
    def __init__(self, file: WordFile) -> None:
        self.file, self.styles, self.lines = file, Styles(file), list[Line]()
        self.threads = comments.threads(file, self.styles)
        self._reader, self._numbering = Reader(self.styles), Numbering(file, self.styles)
        self._unseen: list[tuple[Element, int]] = []
        """The marks in what has no line, each with the number of lines before it."""
        self._indent = -1
        self._blocks(file.body)
        self._asides()
        self._tag_from_afar()
        self.text = self._joined()

    @property
    def cells(self) -> Iterator[Cell]:
        return (cell for line in self.lines for cell in line.cells)

    def labels(self) -> Iterator[Span]:
        """Where the text has the numbers of lists and headings, which change by themselves."""
        for line in self.lines:
            if line.label and line.kind == "paragraph":
                yield line.start, line.start + len(line.label)
            yield from (span for cell in line.cells for span in cell.labels())

    def host_for(self, line: Line) -> Cell | None:
        """What takes the comments for a line that can have none: the text before a box, or the first for a header."""
        before = [] if line.kind == "aside" else self.lines[: self.lines.index(line)][::-1]
        cells = (cell for each in (*before, *self.lines) for cell in each.cells)
        return next((each for each in cells if each.text and comments.can_be_on(each.stretch)), None)

    def marks(self) -> Iterator[tuple[Element, Span, Cell | None]]:
        """Each tracked change and each end of a comment, with its span in the text."""
        for line in self.lines:
            for cell in line.cells:
                for mark, start, end in cell.stretch.marks:
                    is_first = end <= cell.lead and line.kind != "row"
                    yield (
                        mark,
                        (line.start, cell.start) if is_first else (cell.place_of(start), cell.place_of(end)),
                        cell,
                    )
        body = sum(line.kind != "aside" for line in self.lines)
        end = self.lines[body - 1].start + len(self.lines[body - 1].text) if body else 0
        for mark, before in self._unseen:
            place = self.lines[before].start if before < body else end
            yield mark, (place, place), None

    def _blocks(self, parent: Element) -> None:
        running: list[Element] = []
        for block in _within(parent, "p", "tbl"):
            if block.tag == f"{W}tbl":
                self._table(block)
                continue
            running.append(block)
            if deletion_of(block) is None or tracking.next_paragraph(block) is None:
                self._paragraph(running)
                running = []

    def _paragraph(self, paragraphs: list[Element]) -> None:
        cell, last = self._cell(paragraphs), paragraphs[-1]
        item, level = self._numbering.next_item(last), self.styles.heading_level(last)
        label, pattern = (f"{item.label} ", f"{item.pattern} +") if item else ("", "")
        if not cell.text:
            self._unseen += [(mark, len(self.lines)) for mark, _, _ in cell.stretch.marks]
        elif item and not level and _MARKDOWN_ITEM.fullmatch(item.label):
            self._indent = min(item.level, self._indent + 1)
            self.lines.append(Line("paragraph", [cell], "   " * self._indent + label, pattern))
        else:
            heading, self._indent = "#" * level + " " if level else "", -1
            self.lines.append(Line("paragraph", [cell], heading + label, heading + pattern))
        for box in cell.stretch.boxes:
            self._blocks(box)

    def _table(self, table: Element) -> None:
        rows = {row: list(_within(row, "tc")) for row in _within(table, "tr")}
        is_a_frame = max(map(len, rows.values()), default=0) < 2 or table.find(f".//{W}tbl") is not None
        boxes, self._indent = list[Element](), -1
        for row, own in rows.items():
            if child(row, "trPr/del") is not None:
                self._unseen += [(each, len(self.lines)) for each in row.iter(f"{W}del", *COMMENT_MARKS)]
            elif is_a_frame:
                for each in own:
                    self._blocks(each)
            elif own:
                self.lines.append(line := Line("row", list(self._columns(row, own)), row=row))
                boxes += [box for cell in line.cells for box in cell.stretch.boxes]
        for box in boxes:
            self._blocks(box)

    def _columns(self, row: Element, own: list[Element]) -> Iterator[Cell]:
        yield from (Cell(Stretch()) for _ in range(min(number(row, "trPr/gridBefore", 0), WIDEST)))
        for each in own:
            is_covered = child(each, "tcPr/vMerge") is not None and value(each, "tcPr/vMerge") != "restart"
            cell = self._cell([] if is_covered else list(_within(each, "p")), in_table=True)
            self._number(cell)
            yield cell
            yield from (Cell(Stretch()) for _ in range(1, min(number(each, "tcPr/gridSpan", 1), WIDEST)))

    def _number(self, cell: Cell) -> None:
        """Count the items in a table's cell. An empty one shows its number only if the cell has nothing else."""
        for paragraph, start in cell.stretch.starts.items():
            at = max(start - cell.lead, 0)
            item = self._numbering.next_item(paragraph) if deletion_of(paragraph) is None else None
            has_text = at < len(cell.text) and any(each.text for each in paragraph.iter(f"{W}t"))
            if item and (has_text or not (cell.text or cell.items)):
                cell.items[at] = item

    def _tag_from_afar(self) -> None:
        """Give headers, footers and text boxes their tags, whose comments have to stand elsewhere."""
        cells = [each for each in self.cells if each.text and not comments.can_be_on(each.stretch)]
        for comment in self.threads.values() if cells else ():
            name, quote = tags.name_of(comment), tags.quote_of(comment)
            for cell in (each for each in cells if name and quote and quote in each.text):
                if (tag := Tag(cell.text.index(quote) + len(quote), name)) not in dict(cell.tagged):
                    cell.tagged.append((tag, comment))
                    break

    def _asides(self) -> None:
        notes = {
            (kind, each.get(ID)): each
            for kind in ("footnote", "endnote")
            for root in self.file.roots(f"{kind}s")
            for each in root
        }
        labelled = [(f"{marker}: ", notes[key]) for key, marker in self._reader.notes.items() if key in notes]
        labelled += [
            (f"{kind.capitalize()}: ", root) for kind in ("header", "footer") for root in self.file.roots(kind)
        ]
        for label, holder in labelled:
            self._reader = Reader(self.styles)
            own = [each for each in holder.iter(f"{W}p") if next(each.iterancestors(f"{W}txbxContent"), None) is None]
            if (cell := self._cell(own)).text:
                self.lines.append(Line("aside", [cell], label, re.escape(label)))

    def _cell(self, paragraphs: list[Element], *, in_table: bool = False) -> Cell:
        cell = Cell(self._reader.read(paragraphs), in_table)
        ends = {mark.get(ID): at for mark, at, _ in cell.stretch.marks if mark.tag == f"{W}commentReference"}
        for id, at in ends.items():
            comment = self.threads.get(id) if cell.text and at > cell.lead else None
            if comment and (name := tags.name_of(comment)) and not tags.quote_of(comment):
                cell.tagged.append((Tag(min(at - cell.lead, len(cell.text)), name), comment))
        return cell

    def _joined(self) -> str:
        parts, size = list[str](), 0
        for before, line in pairwise([None, *self.lines]):
            assert line
            is_in_table = before is not None and line.row is not None and before.table is line.table
            is_in_list = before is not None and all(_MARKDOWN_ITEM.fullmatch(e.label.strip()) for e in (before, line))
            gap = "" if before is None else "\n" if is_in_table or is_in_list else "\n\n"
            rule = "\n" + "| --- " * len(line.cells) + "|" if line.row is not None and not is_in_table else ""
            line.start = size + len(gap)
            at = line.start + (len("| ") if line.row is not None else len(line.label))
            for cell in line.cells:
                cell.start, at = at, at + len(cell.written()) + len(" | ")
            parts += [gap, line.text, rule]
            size += len(gap) + len(line.text) + len(rule)
        return "".join([*parts, "\n"]) if parts else ""


def _within(parent: Element, *names: str) -> Iterator[Element]:
    """The children with these names, and those that are only wrapped in a content control."""
    for each in parent.iterchildren(*(W + name for name in (*names, "sdt", "sdtContent", "customXml"))):
        yield from [each] if each.tag.removeprefix(W) in names else _within(each, *names)

"""An export as a Word file."""

import io
import re
from typing import Any

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_COLOR_INDEX
from docx.shared import Pt, RGBColor, Twips
from markdown_it.tree import SyntaxTreeNode

from teamroom.tui.export import paper, pictures, typesetting, word_markup
from teamroom.tui.export.contents import Contents
from teamroom.workspace.citations import marking
from teamroom.workspace.journal.events import Chart
from teamroom.workspace.text.wording import one_line, printable

MONOSPACE = "Consolas"
LINK, FLAG = RGBColor(0x1A, 0x4F, 0x8B), RGBColor(0x9B, 0x1C, 0x1C)
ALIGNED = {"center": WD_ALIGN_PARAGRAPH.CENTER, "right": WD_ALIGN_PARAGRAPH.RIGHT}
SHORT_ROW = 600
"""Characters in a table's row that is kept on one page. Word would cut off one that is taller than a page."""


def write(contents: Contents) -> bytes:
    return _Writer(paper.of(contents)).written()


class _Writer:
    def __init__(self, made: paper.Paper) -> None:
        self._paper = made
        self._document: Any = docx.Document()
        page: Any = self._document.sections[0]
        self._width: int = page.page_width - page.left_margin - page.right_margin

    def written(self) -> bytes:
        about, normal = self._document.core_properties, self._document.styles["Normal"]
        about.title, about.author, about.comments, about.last_modified_by = _xml(self._paper.title), "", "", ""
        normal.font.name = "Calibri"
        for node in self._paper.tree.children[: self._paper.charts_at]:
            self._block(node, None, 0)
        for chart in self._paper.charts:
            self._chart(chart)
        for node in self._paper.tree.children[self._paper.charts_at :]:
            self._block(node, None, 0)
        self._references()
        if self._paper.is_rtl:
            word_markup.right_to_left(self._document)
        self._document.save(out := io.BytesIO())
        return out.getvalue()

    def _block(self, node: SyntaxTreeNode, style: str | None, depth: int) -> None:
        """Add a Markdown block, which is within `depth` lists."""
        if node.type == "heading":
            level = 0 if node is self._paper.heading else max(int(node.tag[1]) - bool(self._paper.heading), 1)
            self._inline(self._document.add_heading(level=level), node)
        elif node.type in ("paragraph", "fence", "code_block"):
            paragraph = self._document.add_paragraph(style=style)
            paragraph.paragraph_format.left_indent = Twips(word_markup.INDENT * (depth + 1)) if depth else None
            if node.type == "paragraph":
                self._inline(paragraph, node)
            else:
                paragraph.add_run(node.content.rstrip()).font.name = MONOSPACE
        elif node.type == "table":
            self._table([row.children for part in node.children for row in part.children])
        elif node.type in ("bullet_list", "ordered_list"):
            self._list(node, depth)
        else:
            for inner in node.children:
                self._block(inner, "Quote", depth)

    def _list(self, node: SyntaxTreeNode, depth: int) -> None:
        start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
        list_id = word_markup.new_list(self._document, depth, start)
        for item in node.children:
            word_markup.make_item(first := self._document.add_paragraph(style="List Paragraph"), list_id, depth)
            for at, inner in enumerate(item.children):
                if not at and inner.type == "paragraph":
                    self._inline(first, inner)
                else:
                    self._block(inner, None, depth + 1)

    def _table(self, rows: list[list[SyntaxTreeNode]]) -> None:
        table = self._document.add_table(0, len(rows[0]), style="Table Grid")
        shares = [_share(column) for column in zip(*rows, strict=True)]
        for column, share in zip(table.columns, shares, strict=True):
            column.width = self._width * share // sum(shares)
        for row in rows:
            added = table.add_row()
            for cell, inner in zip(added.cells, row, strict=False):
                cell.paragraphs[0].alignment = ALIGNED.get(paper.alignment(inner))
                self._inline(cell.paragraphs[0], inner, frozenset({"strong"} if inner.type == "th" else ()))
            if sum(len(paper.words(cell)) for cell in row) <= SHORT_ROW:
                word_markup.keep_on_one_page(added)
        word_markup.repeat_as_header(table.rows[0])
        self._document.add_paragraph().paragraph_format.space_after = Pt(0)  # or two tables would join

    def _inline(self, paragraph: Any, node: SyntaxTreeNode, within: frozenset[str] = frozenset()) -> list[Any]:
        """Add the node's text to the paragraph, and return the runs."""
        runs = []
        for inner in node.children:
            if inner.type == "link":
                runs += self._link(paragraph, inner, within)
            elif inner.type.endswith("break"):
                runs.append(paragraph.add_run("\n"))
            elif inner.type not in ("text", "code_inline"):
                runs += self._inline(paragraph, inner, within | {inner.type})
            else:
                pieces = (each for each in paper.flagged(inner) if each[0])
                runs += [_run(paragraph, text, within | {inner.type}, is_flag=flag) for text, flag in pieces]
        return runs

    def _link(self, paragraph: Any, node: SyntaxTreeNode, within: frozenset[str]) -> list[Any]:
        entry, url = self._paper.cited_by(node), str(node.attrs["href"]) * paper.is_web(node)
        if entry is None and not url:
            return self._inline(paragraph, node, within)
        runs = self._inline(paragraph, node, within | {"link"})
        word_markup.link(paragraph, runs, url=url, bookmark="" if entry is None else f"entry{entry}")
        return runs

    def _chart(self, chart: Chart) -> None:
        picture = io.BytesIO(typesetting.png(pictures.svg(chart)))
        shape = self._document.add_picture(picture, width=self._width)
        shape._inline.docPr.set("descr", _xml(one_line(chart.title)))

    def _references(self) -> None:
        listed = self._paper.bibliography
        if listed.entries:
            self._document.add_heading(marking.HEADING, 1)
        for at, entry in enumerate(listed.entries):
            paragraph = self._document.add_paragraph()
            paragraph.paragraph_format.left_indent, paragraph.paragraph_format.first_line_indent = Pt(24), Pt(-24)
            word_markup.bookmark(paragraph, f"entry{at}", at)
            label = f"[{entry.label}]\t" * (listed.style == "numbered")
            paragraph.add_run(_xml(label + entry.lead))
            is_web = entry.place.startswith(("http://", "https://"))
            place = _run(paragraph, _xml(entry.place), frozenset(["link"] * is_web))
            if is_web:
                word_markup.link(paragraph, [place], url=_xml(entry.place))
            if entry.remarks:
                paragraph.add_run(_xml(entry.remarks))


def _share(column: tuple[SyntaxTreeNode, ...]) -> int:
    """A column's share of a table's width: room for its longest word, and for some of the rest of its longest cell."""
    texts = [paper.words(cell) for cell in column]
    word = min(max((len(word) for text in texts for word in text.split()), default=0), 25)
    return word + (min(max(map(len, texts)), 60) - word) // 3 + 3


def _run(paragraph: Any, text: str, within: frozenset[str], *, is_flag: bool = False) -> Any:
    run = paragraph.add_run(text)
    run.bold, run.italic, run.font.strike = (kind in within or None for kind in ("strong", "em", "s"))
    run.font.name = MONOSPACE if "code_inline" in within else None
    if is_flag or "link" in within:
        run.font.color.rgb, run.font.highlight_color = (FLAG, WD_COLOR_INDEX.YELLOW) if is_flag else (LINK, None)
    return run


def _xml(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "", printable(text))

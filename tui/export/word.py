"""An export as a Word file."""

import io
import re
from typing import Any

from docx.enum.section import WD_ORIENTATION
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_COLOR_INDEX
from docx.shared import Length, Pt, RGBColor, Twips
from markdown_it.tree import SyntaxTreeNode

from teamroom.tui.export import columns, paper, pictures, sheets, typesetting, word_markup, word_template
from teamroom.tui.export.columns import Room, Table
from teamroom.tui.export.contents import Contents
from teamroom.tui.export.figures import Figure
from teamroom.tui.export.parsing import words
from teamroom.workspace.citations import marking
from teamroom.workspace.errors import Problem
from teamroom.workspace.text.wording import one_line, printable

MONOSPACE = "Consolas"
LINK, FLAG = RGBColor(0x1A, 0x4F, 0x8B), RGBColor(0x9B, 0x1C, 0x1C)
ALIGNED = {"center": WD_ALIGN_PARAGRAPH.CENTER, "right": WD_ALIGN_PARAGRAPH.RIGHT}
WIDE_LETTERS = 1.2
"""How wide the letters of an unknown font may be, beside Arial's. Verdana's are, in bold."""
WIDEST_CHART = Pt(480)
NARROWEST = 72
"""The points that a template must leave between its margins."""
FEW_ROWS = 8
"""A table of no more is kept on one page."""


def write(contents: Contents) -> bytes:
    return _Writer(contents).written()


class _Writer:
    def __init__(self, contents: Contents) -> None:
        self._paper = paper.of(contents)
        self._document, self._styles = word_template.blank(contents.template, contents.paper, _xml(self._paper.title))
        self._text = self._styles.text()
        page = self._document.sections[0]
        margins = page.left_margin + page.right_margin + page.gutter
        upright, turned = (
            Length(side - margins).pt for side in (page.page_width, max(page.page_width, page.page_height))
        )
        if upright < NARROWEST:
            raise Problem(f"The margins of {contents.template} leave no room for text. Choose another template.")
        self._room = Room(upright, turned, 1 if self._styles.has_usual_font else WIDE_LETTERS)
        self._is_turned = False

    def written(self) -> bytes:
        for sheet in sheets.of(self._paper.blocks, self._room):
            self._turn(sheet.is_turned)
            for block in sheet.blocks:
                if isinstance(block, Figure):
                    self._figure(block)
                elif isinstance(block, Table):
                    self._table(block)
                else:
                    self._block(block, self._text, 0)
        self._references()
        word_markup.set_language(self._document, self._paper.language, is_rtl=self._paper.is_rtl)
        if self._paper.is_rtl:
            word_markup.right_to_left(self._document)
        self._document.save(out := io.BytesIO())
        return out.getvalue()

    def _turn(self, is_turned: bool) -> None:
        """Go on in a section whose pages are this way up. It inherits the headers and footers."""
        if is_turned == self._is_turned:
            return
        page, self._is_turned = self._document.sections[-1], is_turned
        if self._document.element.body.xpath("w:p"):
            page = word_markup.new_section(self._document)
        page.page_width, page.page_height = page.page_height, page.page_width
        page.orientation = WD_ORIENTATION.LANDSCAPE if is_turned else WD_ORIENTATION.PORTRAIT

    def _paragraph(self, style: str | None) -> Any:
        """Add a paragraph in the style with this id."""
        paragraph = self._document.add_paragraph()
        paragraph._p.style = style
        return paragraph

    def _heading(self, level: int, *, may_be_numbered: bool) -> Any:
        style = self._styles.paragraph(f"heading {level}" if level else "Title")
        paragraph = self._paragraph(style)
        paragraph.paragraph_format.keep_with_next = True
        if not may_be_numbered and self._styles.is_numbered(style):
            word_markup.make_item(paragraph, 0, 0)
        return paragraph

    def _block(self, node: SyntaxTreeNode, style: str | None, depth: int) -> None:
        """Add a Markdown block, which is within `depth` lists."""
        if node.type == "heading":
            level = 0 if node is self._paper.heading else max(int(node.tag[1]) - bool(self._paper.heading), 1)
            has_a_number = re.match(r"\d{1,2}(?:\.\d+)*[.)]? ", words(node))
            self._inline(self._heading(level, may_be_numbered=not has_a_number), node)
        elif node.type in ("paragraph", "fence", "code_block"):
            paragraph = self._paragraph(style)
            paragraph.paragraph_format.left_indent = Twips(word_markup.INDENT * (depth + 1)) if depth else None
            if node.type == "paragraph":
                self._inline(paragraph, node)
            else:
                paragraph.add_run(node.content.rstrip()).font.name = MONOSPACE
        elif node.type == "table":
            for table in columns.fitted(node, self._room):
                self._table(table)
        elif node.type in ("bullet_list", "ordered_list"):
            self._list(node, depth)
        else:
            for inner in node.children:
                self._block(inner, self._styles.paragraph("Quote"), depth)

    def _list(self, node: SyntaxTreeNode, depth: int) -> None:
        start = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
        list_id = word_markup.new_list(self._document, depth, start)
        for item in node.children:
            word_markup.make_item(first := self._paragraph(self._styles.paragraph("List Paragraph")), list_id, depth)
            for at, inner in enumerate(item.children):
                if not at and inner.type == "paragraph":
                    self._inline(first, inner)
                else:
                    self._block(inner, self._text, depth + 1)

    def _table(self, fitted: Table) -> None:
        for before in self._document.paragraphs[-1:]:
            if 0 < len(before.text) <= sheets.SHORT:  # such as "In millions."
                before.paragraph_format.keep_with_next = True
        table, cell_style = self._document.add_table(0, len(fitted.widths)), self._styles.paragraph("Export Cell")
        padding = Pt(columns.PADDING * fitted.size)
        word_markup.shape_table(table, self._styles.table(), Pt(sum(fitted.widths)).twips, padding.twips)
        for column, width in zip(table.columns, fitted.widths, strict=True):
            column.width = Pt(width)
        is_small = len(fitted.rows) <= FEW_ROWS and all(map(fitted.is_short, fitted.rows))
        for row in fitted.rows:
            added = table.add_row()
            stays_with_next = row is not fitted.rows[-1] and (is_small or row is fitted.rows[0])
            for cell, inner, alignment in zip(added.cells, row, fitted.alignments, strict=True):
                paragraph = cell.paragraphs[0]
                paragraph._p.style, paragraph.alignment = cell_style, ALIGNED.get(alignment)
                paragraph.paragraph_format.keep_with_next = stays_with_next or None
                for run in self._inline(paragraph, inner, frozenset({"strong"} if inner.type == "th" else ())):
                    run.font.size = Pt(fitted.size)
            if fitted.is_short(row):
                word_markup.keep_on_one_page(added)
        word_markup.repeat_as_header(table.rows[0])
        gap = self._paragraph(cell_style).paragraph_format  # or two tables would join
        gap.line_spacing = Pt(6)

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
        entry, url = self._paper.cited_by(node), str(node.attrs["href"]) if paper.is_web(node) else ""
        if entry is None and not url:
            return self._inline(paragraph, node, within)
        runs = self._inline(paragraph, node, within | {"link"})
        word_markup.link(paragraph, runs, url=url, bookmark="" if entry is None else f"entry{entry}")
        return runs

    def _figure(self, figure: Figure) -> None:
        paragraph, caption = self._paragraph(self._styles.paragraph("Export Cell")), paper.caption(figure)
        picture = io.BytesIO(typesetting.png(pictures.svg(figure.chart)))
        shape = paragraph.add_run().add_picture(picture, width=min(Pt(self._room.upright), WIDEST_CHART))
        shape._inline.docPr.set("descr", _xml(one_line(figure.chart.title)))
        paragraph.paragraph_format.space_after = None if caption else Pt(10)
        if caption:
            paragraph.paragraph_format.keep_with_next = True
            self._inline(self._paragraph(self._styles.paragraph("caption")), caption)

    def _references(self) -> None:
        listed = self._paper.bibliography
        if listed.entries:
            self._turn(False)
            self._heading(1, may_be_numbered=False).add_run(marking.HEADING)
        for at, entry in enumerate(listed.entries):
            paragraph = self._paragraph(self._styles.paragraph("Bibliography"))
            paragraph.paragraph_format.left_indent, paragraph.paragraph_format.first_line_indent = Pt(24), Pt(-24)
            word_markup.bookmark(paragraph, f"entry{at}", at)
            label = f"[{entry.label}]\t" if listed.style == "numbered" else ""
            paragraph.add_run(_xml(label + entry.lead))
            is_web = entry.place.startswith(("http://", "https://"))
            place = _run(paragraph, _xml(entry.place), frozenset({"link"} if is_web else ()))
            if is_web:
                word_markup.link(paragraph, [place], url=_xml(entry.place))
            if entry.remarks:
                paragraph.add_run(_xml(entry.remarks))


def _run(paragraph: Any, text: str, within: frozenset[str], *, is_flag: bool = False) -> Any:
    run = paragraph.add_run(text)
    run.bold, run.italic, run.font.strike = (kind in within or None for kind in ("strong", "em", "s"))
    run.font.name = MONOSPACE if "code_inline" in within else None
    if is_flag or "link" in within:
        run.font.color.rgb, run.font.highlight_color = (FLAG, WD_COLOR_INDEX.YELLOW) if is_flag else (LINK, None)
    return run


def _xml(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "", printable(text))

"""An export as a Word file."""

import io
import re
from typing import Any

import docx
from markdown_it.tree import SyntaxTreeNode

from teamroom.tui.export import markdown
from teamroom.tui.export.contents import MOST_BARS, Contents
from teamroom.workspace.journal.events import Chart
from teamroom.workspace.text.wording import one_line, printable

MONOSPACE = "Consolas"
BAR = 30
"""The block characters in a chart's longest bar."""
LISTS = {"bullet_list": "List Bullet", "blockquote": "Quote"}


def write(contents: Contents) -> bytes:
    document = docx.Document()
    document.core_properties.title, document.core_properties.author = _xml(one_line(contents.goal)), ""
    document.core_properties.comments = ""
    for node in SyntaxTreeNode(markdown.parser().parse(markdown.body(contents))).children:
        _block(document, node, None)
    for chart in contents.charts:
        _chart(document, chart)
    document.save(out := io.BytesIO())
    return out.getvalue()


def _block(document: Any, node: SyntaxTreeNode, style: str | None, number: str = "") -> None:
    """Add a Markdown block to the document. List numbers are written out, as Word's would run on between lists."""
    if node.type == "heading":
        _inline(document.add_heading(level=int(node.tag[1])), node)
    elif node.type == "paragraph":
        _inline(document.add_paragraph(number, style=style), node)
    elif node.type in ("fence", "code_block"):
        document.add_paragraph().add_run(_xml(node.content.rstrip())).font.name = MONOSPACE
    elif node.type == "table":
        rows = [row.children for part in node.children for row in part.children]
        table = document.add_table(0, len(rows[0]), style="Table Grid")
        for row in rows:
            for cell, inner in zip(table.add_row().cells, row, strict=False):
                _inline(cell.paragraphs[0], inner, frozenset({"strong"} if inner.type == "th" else ()))
    elif node.type == "ordered_list":
        for count, item in enumerate(node.children, int(node.attrs.get("start", 1))):
            for at, inner in enumerate(item.children):
                _block(document, inner, "List", f"{count}. " if at == 0 else "")
    else:
        for inner in node.children:
            _block(document, inner, LISTS.get(node.type, style))


def _inline(paragraph: Any, node: SyntaxTreeNode, within: frozenset[str] = frozenset()) -> None:
    for inner in node.children:
        if inner.children:
            _inline(paragraph, inner, within | {inner.type})
            paragraph.add_run(_xml(f" ({inner.attrs['href']})") if inner.type == "link" and not inner.markup else "")
            continue
        run = paragraph.add_run("\n" if inner.type.endswith("break") else _xml(inner.content) if inner.token else "")
        run.bold, run.italic, run.font.strike = (kind in within or None for kind in ("strong", "em", "s"))
        run.font.name = MONOSPACE if inner.type == "code_inline" else None


def _chart(document: Any, chart: Chart) -> None:
    document.add_heading(_xml(one_line(chart.title)), 2)
    data, table = chart.data[:MOST_BARS], document.add_table(0, 3)
    largest = max((abs(bar.value) for bar in data), default=0) or 1
    for bar in data:
        blocks = ("█" if bar.value > 0 else "░") * round(abs(bar.value) / largest * BAR)
        for cell, text in zip(table.add_row().cells, (bar.label, blocks, f"{bar.value:,}"), strict=True):
            cell.text = _xml(text)


def _xml(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "", printable(text))

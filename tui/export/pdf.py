"""An export as a PDF, through Typst. Each node becomes an expression, and each piece of text a string in it."""

from collections.abc import Iterable
from pathlib import Path

from markdown_it.tree import SyntaxTreeNode

from teamroom.tui.export import columns, paper, pictures, sheets, typesetting
from teamroom.tui.export.columns import Room, Table
from teamroom.tui.export.contents import Contents
from teamroom.tui.export.figures import Figure
from teamroom.tui.export.page_setup import MARGIN, PAPERS, USUAL_PAPER
from teamroom.tui.export.paper import Paper
from teamroom.tui.export.parsing import words
from teamroom.tui.export.typesetting import string
from teamroom.workspace.citations import marking

WRAPPERS = {"strong": "strong", "em": "emph", "s": "strike", "blockquote": "quoted"}
SHORT_CITATION = 12
"""Letters. A shorter one is not broken over two lines."""
LETTERS = 0.98
"""How wide the font's letters may be, beside Arial's."""


def write(contents: Contents) -> bytes:
    made = paper.of(contents)
    width, height = PAPERS[contents.paper or USUAL_PAPER]
    writer = _Writer(made, Room(width - 2 * MARGIN, height - 2 * MARGIN, LETTERS))
    parts = [
        f"set document(title: {string(made.title)})",
        f"set page(width: {width}pt, height: {height}pt, margin: {MARGIN}pt)",
        # A Han character's shape, and where a line may break, depend on the language.
        f"set text(lang: {string(made.language)}, dir: {'rtl' if made.is_rtl else 'ltr'})",
        *writer.body(),
        *_references(made),
    ]
    preamble = Path(__file__).with_name("preamble.txt").read_text(encoding="utf-8")
    return typesetting.typeset(preamble + "".join(f"#{part}\n\n" for part in parts))


class _Writer:
    def __init__(self, made: Paper, room: Room) -> None:
        self._paper, self._room = made, room

    def body(self) -> list[str]:
        parts = []
        for sheet in sheets.of(self._paper.blocks, self._room):
            blocks = list(map(self._block, sheet.blocks))
            parts += [f"page(flipped: true, {_joined(blocks)})"] if sheet.is_turned else blocks
        return parts

    def _block(self, block: sheets.Block) -> str:
        if isinstance(block, Figure):
            picture = typesetting.picture(pictures.svg(block.chart), block.chart.title)
            caption = paper.caption(block)
            return f"chart({picture}, {self._inner(caption) if caption else 'none'})"
        return self._table(block) if isinstance(block, Table) else self._expression(block)

    def _inner(self, parent: SyntaxTreeNode) -> str:
        return _joined(map(self._expression, parent.children))

    def _expression(self, node: SyntaxTreeNode) -> str:
        made, inner = self._paper, self._inner
        match node.type:
            case "text":
                return _joined(f"flag({string(text)})" if flag else string(text) for text, flag in paper.flagged(node))
            case "softbreak" | "hardbreak":
                return "linebreak()"
            case "code_inline" | "fence" | "code_block":
                return f"raw({string(node.content.rstrip())}, block: {'true' if node.block else 'false'})"
            case "hr":
                return "line(length: 100%, stroke: 0.5pt + gray)"
            case "heading" if node is made.heading:
                return f"title({inner(node)})"
            case "heading":
                return f"heading(level: {max(int(node.tag[1]) - bool(made.heading), 1)}, {inner(node)})"
            case "paragraph" if not node.hidden:
                return f"par({inner(node)})"
            case "link" if (entry := made.cited_by(node)) is not None:
                link = f"link(<entry-{entry}>, {inner(node)})"
                return f"box({link})" if len(words(node)) < SHORT_CITATION else link
            case "link" if paper.is_web(node):
                return f"link({string(str(node.attrs['href']))}, {inner(node)})"
            case "bullet_list":
                return f"list({', '.join(map(inner, node.children))})"
            case "ordered_list":
                return f"enum(start: {int(node.attrs.get('start', 1))}, {', '.join(map(inner, node.children))})"
            case "table":
                return _joined(map(self._table, columns.fitted(node, self._room)))
        return f"{WRAPPERS.get(node.type, '')}({inner(node)})"

    def _table(self, table: Table) -> str:
        def cell(node: SyntaxTreeNode, column: int) -> str:
            return f"broken({self._inner(node)})" if table.overflows(node, column) else self._inner(node)

        head, *rows = [", ".join(cell(each, at) for at, each in enumerate(row)) for row in table.rows]
        widths = "".join(f"{each:.2f}pt," for each in table.widths)
        aligned = "".join(f"{each or 'start'}," for each in table.alignments)
        breakable = "false" if all(map(table.is_short, table.rows)) else "true"
        rules = f"set text(size: {table.size}pt); set table.cell(breakable: {breakable})"
        shape = f"columns: ({widths}), align: ({aligned}), inset: {columns.PADDING}em"
        return f"{{ {rules}; table({shape}, table.header({head}), {', '.join(rows)}) }}"


def _joined(expressions: Iterable[str]) -> str:
    return "[{}]".format("".join(f"#{each};" for each in expressions))


def _references(made: Paper) -> list[str]:
    entries, parts = made.bibliography.entries, list[str]()
    for at, entry in enumerate(entries):
        place = string(entry.place)
        place = f"link({place})" if entry.place.startswith(("http://", "https://")) else place
        text = f"[#metadata(none)<entry-{at}>#{string(entry.lead)};#{place};#{string(entry.remarks)};]"
        if made.bibliography.style == "numbered":
            parts.append(f"block(spacing: 0.8em, grid(columns: (2.2em, 1fr), {string(f'[{entry.label}]')}, {text}))")
        else:
            parts.append(f"par(hanging-indent: 1.5em, {text})")
    return [f"heading({string(marking.HEADING)})", "set text(size: 10pt)", *parts] if entries else []

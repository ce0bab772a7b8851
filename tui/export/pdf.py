"""An export as a PDF, through Typst. Each node becomes an expression, and each piece of text a string in it."""

from collections.abc import Callable, Iterable
from pathlib import Path

from markdown_it.tree import SyntaxTreeNode

from teamroom.tui.export import paper, pictures, typesetting
from teamroom.tui.export.contents import Contents
from teamroom.tui.export.paper import Paper
from teamroom.tui.export.typesetting import string
from teamroom.workspace.citations import marking
from teamroom.workspace.text import language

WRAPPERS = {"strong": "strong", "em": "emph", "s": "strike", "blockquote": "quoted"}
SHORT_CELL = 25
"""Letters. A table with a longer cell takes the page's width."""
SHORT_CITATION = 12
"""Letters. A shorter one is not broken over two lines."""
LINE, LONG_LINE, PADDING = 80, 120, 3
"""The letters that fit across the page, upright and sideways, and those that a cell's padding takes."""


def write(contents: Contents) -> bytes:
    made = paper.of(contents)
    # A Han character's shape, and where a line may break, depend on the language.
    spoken = language.best_guess(paper.words(made.tree))
    parts = [
        f"set document(title: {string(made.title)})",
        f"set text(lang: {string(spoken)}, dir: {'rtl' if made.is_rtl else 'ltr'})",
        *(_expression(made, node) for node in made.tree.children[: made.charts_at]),
        *(f"block(above: 2em, {typesetting.picture(pictures.svg(each), each.title)})" for each in made.charts),
        *(_expression(made, node) for node in made.tree.children[made.charts_at :]),
        *_references(made),
    ]
    preamble = Path(__file__).with_name("preamble.txt").read_text(encoding="utf-8")
    return typesetting.typeset(preamble + "".join(f"#{part}\n\n" for part in parts))


def _expression(made: Paper, node: SyntaxTreeNode) -> str:
    def inner(parent: SyntaxTreeNode) -> str:
        return _joined(_expression(made, each) for each in parent.children)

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
            return f"box({link})" if len(paper.words(node)) < SHORT_CITATION else link
        case "link" if paper.is_web(node):
            return f"link({string(str(node.attrs['href']))}, {inner(node)})"
        case "bullet_list":
            return f"list({', '.join(map(inner, node.children))})"
        case "ordered_list":
            return f"enum(start: {int(node.attrs.get('start', 1))}, {', '.join(map(inner, node.children))})"
        case "table":
            return _table(node, inner)
    return f"{WRAPPERS.get(node.type, '')}({inner(node)})"


def _joined(expressions: Iterable[str]) -> str:
    return "[{}]".format("".join(f"#{each};" for each in expressions))


def _table(node: SyntaxTreeNode, inner: Callable[[SyntaxTreeNode], str]) -> str:
    """A table, set smaller if its longest words would otherwise be printed over each other."""
    head, *rows = [row.children for part in node.children for row in part.children]
    aligned = "".join(f"{paper.alignment(cell) or 'start'}," for cell in head)
    cells = [f"table.header({', '.join(map(inner, head))})", *(inner(cell) for row in rows for cell in row)]
    needs = [_longest_word(column) + PADDING for column in zip(head, *rows, strict=True)]
    is_crowded = sum(needs) > LINE
    widths = "".join(f"{need}fr," for need in needs) if is_crowded else _widths([head, *rows])
    table = f"table(columns: ({widths}), align: ({aligned}), {', '.join(cells)})"
    if sum(needs) > LONG_LINE and not node.level:
        return f"page(flipped: true, text(size: {LONG_LINE / sum(needs):.3f}em, {table}))"
    return f"text(size: {LINE / sum(needs):.3f}em, {table})" if is_crowded else table


def _longest_word(cells: Iterable[SyntaxTreeNode]) -> int:
    """One that is longer than a short cell is an address, or is in a script with no spaces, and can be broken."""
    return min(max((len(word) for cell in cells for word in paper.words(cell).split()), default=0), SHORT_CELL)


def _widths(rows: list[list[SyntaxTreeNode]]) -> str:
    longest = paper.column_lengths(rows)
    is_roomy = sum(each for each in longest if each <= SHORT_CELL) < 2 * SHORT_CELL
    return "".join(f"{min(each, 80)}fr," if is_roomy and each > SHORT_CELL else "auto," for each in longest)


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

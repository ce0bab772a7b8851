"""Markdown as lines. Text is cut into blocks that are laid out apart, so a growing reply costs only its last one."""

import re
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from textual.content import Content

from teamroom.tui.screen.state.chunks import FENCE, chunks
from teamroom.tui.screen.text import paint, tables
from teamroom.tui.screen.text.accents import Accent, accented, as_written, within

STYLES = {"strong": "bold", "em": "italic", "s": "strike", "link": "underline"}
CODE = "$text-accent"
DEEPEST = 8
ENDING = 600


def blocks(text: str, indent: int = 0, accents: Sequence[Accent] = ()) -> list[paint.Block]:
    return [
        partial(_lines, text[slice(*span)], accents=within(accents, span), indent=indent, spaced=bool(at))
        for at, span in enumerate(chunks(text))
    ]


def lines(text: str, width: int, indent: int = 0, accents: Sequence[Accent] = ()) -> list[Content]:
    return [line for block in blocks(text, indent, accents) for line in block(width)]


def row(text: str) -> Content:
    """A short text on one line, with its emphasis drawn."""
    try:
        return _span(SyntaxTreeNode(_parser().parseInline(paint.line(text).plain)))
    except RecursionError:
        return paint.line(text)


def ending(text: str, width: int, height: int) -> list[Content]:
    """The last lines of a growing text, as plain prose. It is cheap, as dozens of replies may grow at once."""
    found: list[str] = []
    for paragraph in reversed(text[max(len(text) - ENDING, 0) // ENDING * ENDING :].split("\n")):
        found[:0] = textwrap.wrap(paint.clean(paragraph.lstrip("#")).replace("**", "").strip(), width)
        if len(found) >= height:
            break
    return [Content(each).truncate(width) for each in found[-height:]] or [paint.BLANK]


def code(text: str, language: str) -> Content:
    from textual.highlight import highlight

    return highlight(paint.clean(text), language=language) if language else paint.text(text)


@cache
def _parser() -> MarkdownIt:
    """A Markdown parser with no HTML and no link references, so that nothing a model wrote is hidden."""
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 1000})
    return parser.enable(["table", "strikethrough"]).disable(["reference", "lheading"])


@lru_cache(300)
def _lines(chunk: str, width: int, *, accents: tuple[Accent, ...], indent: int, spaced: bool) -> list[Content]:
    lines = [line.pad_left(indent) for line in _laid_out(chunk, max(width - indent, 2), accents)]
    return [paint.BLANK, *lines] if spaced else lines


def _laid_out(chunk: str, width: int, accents: tuple[Accent, ...]) -> list[Content]:
    if len(chunk) <= 4 * paint.PIECE and not _is_ragged(chunk):
        with suppress(RecursionError):
            tree = SyntaxTreeNode(_parser().parse(paint.clean(chunk)))
            for node in tree.walk() if accents else ():
                if node.type == "inline":
                    node.meta["accented"] = partial(accented, node=node, source=chunk, accents=accents)
            return _stack(tree.children, width, 0)
    if accents:
        return paint.wrapped(as_written(chunk, accents), width)
    return [line for block in paint.blocks(chunk) for line in block(width)]


def _is_ragged(chunk: str) -> bool:
    """Whether the chunk is a table with a row of more cells than its header, which the parser would lose."""
    cells = [len(re.findall(r"(?<!\\)\|", line.strip().strip("|"))) for line in chunk.split("\n") if "|" in line]
    return bool(re.search(r"-:? *\|", chunk)) and not FENCE.match(chunk) and max(cells) > cells[0]


def _stack(nodes: list[SyntaxTreeNode], width: int, depth: int) -> list[Content]:
    return [line for node in nodes for line in _block(node, width, depth)] or [paint.BLANK]


def _block(node: SyntaxTreeNode, width: int, depth: int) -> list[Content]:
    match node.type:
        case "heading":
            style = "bold $text-primary" if node.tag in ("h1", "h2") else "bold"
            return paint.wrapped(_inline(node).stylize_before(style), width)
        case "bullet_list" | "ordered_list":
            return [
                line
                for item in node.children
                for line in _inset(item, width, depth, f"{item.info}{item.markup} " if item.info else "• ", "")
            ]
        case "blockquote":
            return _inset(node, width, depth, "│ ", "│ ")
        case "fence" | "code_block":
            bar, language = paint.text("▏", paint.MUTED), next(iter(node.info.split()), "")
            return paint.wrapped(code(node.content.rstrip("\n"), language), width, bar, bar)
        case "hr":
            return [paint.text("─" * width, paint.MUTED)]
        case "table":
            rows = [[_inline(cell) for cell in row.children] for part in node.children for row in part.children]
            widths = tables.measure(rows, width)
            return [*tables.lines(rows, widths, headed=True), *tables.left_out(len(rows[0]), widths, width)]
    return paint.wrapped(_inline(node), width)


def _inset(node: SyntaxTreeNode, width: int, depth: int, first: str, rest: str) -> list[Content]:
    if depth >= DEEPEST or width - len(first) < 4:
        return _stack(node.children, width, depth)
    head, *tail = _stack(node.children, width - len(first), depth + 1)
    margins = [paint.text(first, paint.MUTED), *[paint.text(rest.ljust(len(first)), paint.MUTED)] * len(tail)]
    return [Content("").join(pair) for pair in zip(margins, [head, *tail], strict=True)]


def _inline(node: SyntaxTreeNode) -> Content:
    content = paint.cited(_span(node))
    accent = next((each.meta["accented"] for each in node.children if "accented" in each.meta), None)
    return accent(content) if accent else content


def _span(node: SyntaxTreeNode) -> Content:
    if node.type in ("softbreak", "hardbreak"):  # a poem keeps its lines
        return Content("\n")
    if node.type == "text":  # a table's cell has no other way to break a line
        return paint.text(node.content.replace("<br>", "\n"))
    if node.type in ("text_special", "code_inline"):
        return paint.text(node.content, CODE if node.type == "code_inline" else "")
    content = Content("").join(map(_span, node.children))
    if style := STYLES.get(node.type):
        content = content.stylize_before(style)
    target = str(node.attrs.get("href") or node.attrs.get("src") or "") if node.type in ("link", "image") else ""
    return (
        paint.joined(content, paint.text(f"({target})", paint.MUTED)) if target not in ("", content.plain) else content
    )

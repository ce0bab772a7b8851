"""Parsing Markdown so that no word is lost, where CommonMark would drop or renumber some."""

import re
from collections.abc import Iterator
from itertools import pairwise

import regex
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_block.table import escapedSplit, getLine, table
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from teamroom.workspace.text.wording import printable

DEEPEST = 18
"""Levels of nesting, of which a list takes two and a quotation one. Word has nine levels of list."""
WEB = ("http://", "https://", "mailto:")
"""The links that may be followed. Any other could name a file of the reader's."""


def parser() -> MarkdownIt:
    """A Markdown parser that takes no HTML, and no picture, which would be fetched from wherever the text says."""
    made = MarkdownIt("commonmark", {"html": False, "breaks": True, "maxNesting": 2 * DEEPEST})
    made.enable(["table", "strikethrough"]).disable(["image", "reference"])
    made.block.ruler.at("table", _table, {"alt": ["paragraph", "reference"]})
    made.block.ruler.before("table", "too_deep", _too_deep)
    return made


def tree(text: str) -> SyntaxTreeNode:
    tokens = parser().parse(text)
    for token in tokens:
        if token.children:
            _name_pictures(token.children)
            token.children = list(_with_link_targets(token.children))
        elif token.type == "fence" and not re.fullmatch(r"[\w+#.-]*", token.info.strip()):  # more than a language
            token.content = f"{token.info.strip()}\n{token.content}"
    return SyntaxTreeNode(list(_numbered_as_written(tokens)))


def line(text: str) -> SyntaxTreeNode:
    """Markdown that is all one line of text, even if it starts like a list or a heading."""
    (inline,) = parser().parseInline(text)
    inline.children = list(_with_link_targets(inline.children or []))
    return SyntaxTreeNode([inline])


def words(node: SyntaxTreeNode) -> str:
    return "".join(each.content for each in node.walk() if each.type in ("text", "code_inline"))


def code_lines(text: str) -> set[int]:
    blocks = (token.map for token in parser().parse(text) if token.type in ("fence", "code_block") and token.map)
    return {at for lines in blocks for at in range(*lines)}


def plain(text: str) -> str:
    """The text with all Markdown syntax escaped, except citations."""
    marks = r"[\\`*_<>#|~]|&(?! )|\[(?!S\d+(?:, S\d+)*\](?![(:]))|^[-+=]|(?<=^\d{1,9})[.)](?!\w)"
    return regex.sub(marks, r"\\\g<0>", printable(text).strip())


def _too_deep(state: StateBlock, start: int, end: int, _silent: bool) -> bool:
    """Take what is nested too deep as lines of text."""
    if state.level < DEEPEST:
        return False
    state.line = start + 1
    while state.line < end and not state.isEmpty(state.line) and state.sCount[state.line] >= state.blkIndent:
        state.line += 1
    state.push("paragraph_open", "p", 1)
    inline = state.push("inline", "", 0)
    inline.content, inline.children = state.getLines(start, state.line, state.blkIndent, False).strip(), []
    state.push("paragraph_close", "p", -1)
    return True


def _table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A table in which the cells that a row has beyond the header's join its last."""
    first = len(state.tokens)
    is_table = table(state, start, end, silent)
    rows = {each.map[0]: each for each in state.tokens[first:] if each.type == "inline" and each.map}
    width = sum(each.type == "th_open" for each in state.tokens[first:])
    for line, last_cell in rows.items():
        cells = escapedSplit(getLine(state, line).strip().removeprefix("|"))
        if more := [cell.strip() for cell in cells[width:] if cell.strip()]:
            last_cell.content = " | ".join([last_cell.content, *more])
    return is_table


def _name_pictures(tokens: list[Token]) -> None:
    """Say that a picture is one. It was parsed as "!" and a link."""
    for before, token in pairwise(tokens):
        is_picture = token.type == "link_open" and token.markup != "autolink" and before.content.endswith("!")
        if is_picture and before.type == "text":
            before.content = f"{before.content[:-1]}Picture: "


def _with_link_targets(tokens: list[Token]) -> Iterator[Token]:
    """After each link, as text, its title and any target that will not be a link."""
    unseen = ""
    for token in tokens:
        yield token
        if token.type == "link_open":
            target = str(token.attrs["href"])
            shown = "" if target.lower().startswith((*WEB, "#")) else MarkdownIt().normalizeLinkText(target)
            unseen = "" if token.markup == "autolink" else f"{shown} {token.attrs.get('title', '')}".strip()
        elif token.type == "link_close" and unseen:
            yield Token("text", "", 0, content=f" ({unseen})")


def _numbered_as_written(tokens: list[Token]) -> Iterator[Token]:
    """Start a new list wherever the numbers jump, as with years. Items that are all 1 are counted up."""
    last: dict[int, int] = {}
    for token in tokens:
        if token.type == "ordered_list_open":
            last.pop(token.level + 1, None)
        elif token.type == "list_item_open" and token.info:
            number = int(token.info)
            before = last.get(token.level, number - 1)
            if number != before + 1 and not number == before <= 1:
                yield Token("ordered_list_close", "ol", -1, block=True)
                yield Token("ordered_list_open", "ol", 1, attrs={"start": number}, block=True)
            last[token.level] = number
        yield token

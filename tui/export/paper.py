"""An export made ready to lay out as PDF, DOCX or HTML: its title, its parsed text and its bibliography."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from markdown_it.tree import SyntaxTreeNode

from teamroom.tui.export import markdown, parsing
from teamroom.tui.export.bibliography import Bibliography
from teamroom.tui.export.contents import Contents
from teamroom.workspace.citations.syntax import MARK
from teamroom.workspace.journal.events import Chart
from teamroom.workspace.text.wording import one_line


@dataclass
class Paper:
    title: str
    tree: SyntaxTreeNode
    """In it a citation is a link to #S1, or whichever id its passage has."""
    heading: SyntaxTreeNode | None
    """The heading that gave the title. Without one, the title is not shown on the page."""
    charts: list[Chart]
    bibliography: Bibliography
    is_rtl: bool
    charts_at: int
    """How many of the tree's blocks come before the charts, which belong with the writing and not after its tables."""

    def cited_by(self, link: SyntaxTreeNode) -> int | None:
        """The index of the entry that a link cites, if it is a citation."""
        target = str(link.attrs["href"])
        entry = self.bibliography.entry_of.get(target[1:]) if target.startswith("#") else None
        return self.bibliography.entries.index(entry) if entry else None


def of(contents: Contents) -> Paper:
    bibliography = Bibliography(contents.sources, contents.style or "numbered")
    text = markdown.body(contents, bibliography, linked=True)
    tree = parsing.tree(re.sub("[\ufffe\uffff]", "", text))
    heading = next((node for node in tree.children[:1] if node.type == "heading"), None)
    name = next((PurePath(each.file_name).stem for each in contents.documents if each.file_name), "Answer")
    title = one_line(words(heading) if heading else name)
    table_count = sum(each.is_table for each in contents.documents)
    rules = [
        at for at, node in enumerate(tree.children) if node.type == "hr"
    ]  # one precedes each document but the first
    charts_at = rules[-table_count] if 0 < table_count <= len(rules) else len(tree.children)
    return Paper(title, tree, heading, contents.charts, bibliography, is_rtl(text), charts_at)


def words(node: SyntaxTreeNode) -> str:
    return "".join(each.content for each in node.walk() if each.type in ("text", "code_inline"))


def is_rtl(text: str) -> bool:
    """Whether most of a text's letters run from right to left."""
    ways = Counter(map(unicodedata.bidirectional, text[:20_000]))
    return ways["R"] + ways["AL"] > ways["L"]


def is_web(link: SyntaxTreeNode) -> bool:
    return str(link.attrs["href"]).lower().startswith(parsing.WEB)


def flagged(node: SyntaxTreeNode) -> Iterator[tuple[str, bool]]:
    """The pieces of a text node, each with whether it is a flag such as [unsupported]."""
    at = 0
    for found in MARK.finditer(node.content):
        yield from ((node.content[at : found.start() + 1], False), (found[0].strip(), True))
        at = found.end()
    yield node.content[at:], False


def column_lengths(rows: list[list[SyntaxTreeNode]]) -> list[int]:
    """The letters in each column's longest cell."""
    return [max(len(words(cell)) for cell in column) for column in zip(*rows, strict=True)]


def alignment(cell: SyntaxTreeNode) -> str:
    """ "left", "center" or "right", or "" where a table does not say."""
    return str(cell.attrs.get("style", "")).removeprefix("text-align:")

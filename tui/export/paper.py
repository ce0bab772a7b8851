"""An export made ready to lay out as PDF, DOCX or HTML: its title, its parsed text and its bibliography."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from markdown_it.tree import SyntaxTreeNode

from teamroom.tui.export import figures, markdown, parsing
from teamroom.tui.export.bibliography import Bibliography
from teamroom.tui.export.contents import Contents
from teamroom.tui.export.figures import Figure
from teamroom.workspace.citations.syntax import MARK
from teamroom.workspace.text import language
from teamroom.workspace.text.wording import one_line


@dataclass
class Paper:
    title: str
    blocks: list[SyntaxTreeNode | Figure]
    """In them a citation is a link to #S1, or whichever id its passage has."""
    heading: SyntaxTreeNode | None
    """The heading that gave the title. Without one, the title is not shown on the page."""
    bibliography: Bibliography
    is_rtl: bool

    @property
    def language(self) -> str:
        return language.best_guess(
            " ".join(parsing.words(each) for each in self.blocks if isinstance(each, SyntaxTreeNode))
        )

    def cited_by(self, link: SyntaxTreeNode) -> int | None:
        """The index of the entry that a link cites, if it is a citation."""
        target = str(link.attrs["href"])
        entry = self.bibliography.entry_of.get(target[1:]) if target.startswith("#") else None
        return self.bibliography.entries.index(entry) if entry else None


def of(contents: Contents) -> Paper:
    bibliography = Bibliography(contents.sources, contents.style or "numbered")
    text = re.sub("[\ufffe\uffff]", "", markdown.body(contents, bibliography, linked=True))
    pieces, blocks = figures.placed(text, contents.charts), list[SyntaxTreeNode | Figure]()
    for piece in pieces:
        blocks += parsing.tree(piece).children if isinstance(piece, str) else [piece]
    kinds = [each.type if isinstance(each, SyntaxTreeNode) else "figure" for each in blocks]
    heading = next((each for each in blocks[:1] if isinstance(each, SyntaxTreeNode) and each.type == "heading"), None)
    name = next((PurePath(each.file_name).stem for each in contents.documents[:1] if each.file_name), "Answer")
    title = one_line(parsing.words(heading) if heading else name)
    # The other charts belong with the writing, and not after its tables. A rule precedes each document but the first.
    table_count, rules = (
        sum(each.is_table for each in contents.documents),
        [at for at, each in enumerate(kinds) if each == "hr"],
    )
    end = rules[-table_count] if 0 < table_count <= len(rules) else len(blocks)
    blocks[end:end] = figures.left_over(pieces, contents.charts)
    return Paper(title, blocks, heading, bibliography, is_rtl(text))


def caption(figure: Figure) -> SyntaxTreeNode | None:
    """The words that go under a chart, as one run of text."""
    return parsing.line(figure.caption) if figure.caption else None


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

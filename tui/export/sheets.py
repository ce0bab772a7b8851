"""Which of a document's blocks go on turned pages."""

from dataclasses import dataclass
from itertools import groupby

from markdown_it.tree import SyntaxTreeNode

from teamroom.tui.export import columns
from teamroom.tui.export.columns import Room, Table
from teamroom.tui.export.figures import Figure
from teamroom.tui.export.parsing import words

SHORT = 300
"""Characters in a paragraph that goes with the table next to it."""
Block = SyntaxTreeNode | Figure | Table


@dataclass
class Sheet:
    """Blocks that follow one another on pages of the same kind."""

    is_turned: bool
    blocks: list[Block]


def of(blocks: list[SyntaxTreeNode | Figure], room: Room) -> list[Sheet]:
    """The blocks with their tables fitted. A turned table takes along its headings and the short lines around it."""
    fitted = list[Block]()
    for block in blocks:
        if isinstance(block, SyntaxTreeNode) and block.type == "table":
            fitted += columns.fitted(block, room)
        else:
            fitted.append(block)
    tables = [at for at, block in enumerate(fitted) if isinstance(block, Table) and block.is_turned]
    turned = {each for at in tables for each in _around(fitted, at)}
    groups = groupby(enumerate(fitted), key=lambda each: each[0] in turned)
    return [Sheet(is_turned, [block for _, block in some]) for is_turned, some in groups] or [Sheet(False, [])]


def _around(blocks: list[Block], table: int) -> range:
    kinds = ["", *map(_kind, blocks), "", ""]  # so that each block has neighbours
    first, last = table + 1, table + 1
    if kinds[first - 1] == "line":
        first -= 1
    while kinds[first - 1] in ("heading", "hr"):
        first -= 1
    if kinds[last + 1] == "line" and kinds[last + 2] != "table":
        last += 1
    return range(first - 1, last)


def _kind(block: Block) -> str:
    if not isinstance(block, SyntaxTreeNode):
        return "table" if isinstance(block, Table) else "figure"
    return "line" if block.type == "paragraph" and len(words(block)) <= SHORT else block.type

"""Styles and signs that are laid over stretches of a text, whether it is shown as written or as rendered Markdown."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode
from textual.content import Content

from teamroom.tui.screen.text import paint
from teamroom.workspace.citations.syntax import CITATION

_CLOSING = re.compile(rf"(?:{CITATION.pattern}|[^\s\w])*")


class Accent(NamedTuple):
    start: int
    end: int
    style: str = ""
    after: str = ""
    """Text to put after the stretch, such as a verdict's sign."""
    after_style: str = ""


def within(accents: Sequence[Accent], span: tuple[int, int]) -> tuple[Accent, ...]:
    """The accents on a part of the text, by their places in that part."""
    start, end = span
    own = (each for each in accents if start <= each.start <= each.end <= end)
    return tuple(each._replace(start=each.start - start, end=each.end - start) for each in own)


def as_written(text: str, accents: Sequence[Accent]) -> Content:
    added = defaultdict[int, list[Content]](list)
    for each in sorted(accents, key=lambda each: each.start == each.end):
        added[each.end] += [paint.text(each.after, each.after_style)] if each.after else []
    parts = list(added[0])
    for start, end in pairwise(sorted({0, len(text), *(place for each in accents for place in each[:2])})):
        styles = " ".join(each.style for each in accents if each.start <= start and end <= each.end)
        parts += [paint.text(text[start:end], styles.strip()), *added[end]]
    return paint.cited(Content("").join(parts))


def accented(content: Content, node: SyntaxTreeNode, source: str, accents: Sequence[Accent]) -> Content:
    """A rendered paragraph, heading or cell with its accents. Each is found by its words, as the markup is gone."""
    from teamroom.workspace.citations import quotes

    cell = node.parent if node.parent and node.parent.type in ("th", "td") else None
    row = cell.parent if cell and cell.parent else node
    first, last = row.map or (0, 0)
    signs, at, after = list[tuple[int, Accent]](), 0, -1
    for each in sorted(accents):
        if not first <= source.count("\n", 0, each.start) < last:
            continue
        at, after = (signs[-1][0] if signs and each.start > after else at), each.start
        words = source[each.start : each.end].replace("<br>", " ")
        found = (0, len(content)) if cell else quotes.find(words, content.plain[at:])
        if found:
            closing = None if cell else _CLOSING.match(content.plain, at + found[1])
            start, end = at * (not cell) + found[0], closing.end() if closing else found[1]
            content = content.stylize(each.style, start, end) if each.style else content
            signs += [(end, each)] if not (cell and cell.next_sibling) else []
    for end, each in sorted(signs, reverse=True):
        if each.after:
            content = Content("").join([content[:end], paint.text(each.after, each.after_style), content[end:]])
    return content

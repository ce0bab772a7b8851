"""Where a Markdown text has code, and where it has markup that a citation or a mark would break."""

from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import regex

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

Span = tuple[int, int]
_FRONT_MATTER = regex.compile(r"(?s)\A(---|\+\+\+)[ \t]*\n[\w\"'-]+ ?[:=].*?\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)")
_INLINE = regex.compile(
    r"\$\$(?s:.{1,2000}?)\$\$|<[A-Za-z][^<>]{0,2000}>|`[^`\n]+`|!?\[[^\[\]\n]*\]\([^()\n]*(?:\([^()\n]*\)[^()\n]*)*\)"
)
"""A formula, a tag, code or a link, any of which may hold a full stop."""


def fenced_lines(text: str) -> set[int]:
    """The number, from 0, of each line of fenced code."""
    if "```" not in text and "~~~" not in text:
        return set()
    return {line for kind, first, last in _blocks(text, {}) if kind == "fence" for line in range(first, last)}


def markup(text: str, *, is_markdown: bool = True) -> list[Span]:
    """The stretches that nothing may be written into: front matter, HTML, indented code and links' definitions."""
    found = [each.span() for each in _INLINE.finditer(text)]
    found += [(start, end + 1) for start, end in found if text.startswith("$$", start)]
    found += [each.span() for each in [_FRONT_MATTER.match(text)] if each]
    if not is_markdown:
        return found
    defined: dict[str, Any] = {}
    lines = [(first, last) for kind, first, last in _blocks(text, defined) if kind in ("code_block", "html_block")]
    lines += [each["map"] for label, each in defined.get("references", {}).items() if not label.startswith("^")]
    starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    return [*found, *((starts[first], starts[last]) for first, last in lines)]


def _blocks(text: str, defined: dict[str, Any]) -> list[tuple[str, int, int]]:
    """Each block's kind, first line and the line after its last. The parser puts links' definitions in `defined`."""
    tokens = _parser().parse(text.replace("\r", " "), defined)
    return [(each.type, each.map[0], each.map[1]) for each in tokens if each.map]


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable("inline")

"""Styled text for widgets. All text reaches the screen through here, so none is ever read as markup."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from textual.content import Content, Span
from textual.style import Style

from teamroom.tui import describe
from teamroom.tui.screen.themes import ON_DARK
from teamroom.workspace.citations.syntax import CITATION, MARK
from teamroom.workspace.journal.events import PERSON
from teamroom.workspace.text.wording import printable

Block = Callable[[int], list[Content]]
"""A piece of text, as its lines at a given width. It is laid out only when it comes into view."""

MUTED = "$muted"
TONES = {"plain": MUTED, "good": "$text-success", "warning": "$text-warning", "error": "$text-error"}
STATES = {"running": "$text-primary", "done": "$text-success", "failed": "$text-error", "incomplete": "$text-error"}
STATES |= {"stalled": "bold $text-error"}
STATES |= {"supported": "$text-success", "unsupported": "$text-error", "unknown_source": "$text-error"}
BLANK = Content("")
PIECE = 3000
"""The most characters in a block."""
_ID = re.compile(r"S\d+")
_UNSURE = re.compile("[\ufe0e\ufe0f\u20e3\xad\u200e\u200f\u061c\U0001f3fb-\U0001f3ff\U000e0020-\U000e007f\u200d]")
"""Joiners and modifiers, which are removed. Terminals disagree on their width, and one wrong cell shifts a row."""


def clean(words: str) -> str:
    """The text with tabs expanded, and without control characters or characters of uncertain width."""
    words = printable(words)
    if not words.isascii():
        words = _UNSURE.sub("", words).replace("\u2028", "\n").replace("\u2029", "\n")
    return words.expandtabs(4)


def text(words: str, style: str = "") -> Content:
    return Content.styled(clean(words), style) if style else Content(clean(words))


def line(words: str, style: str = "") -> Content:
    return text(" ".join(clean(words[:1000]).split()), style)


def clickable(content: Content, **meta: object) -> Content:
    return content.stylize(Style.from_meta(meta))


def cited(content: Content) -> Content:
    """The content with its citations made clickable, and marks such as [unsupported] highlighted."""
    plain = content.plain
    if "[" not in plain and "【" not in plain:
        return content
    spans = []
    for citation in CITATION.finditer(plain):
        claim = plain[max(citation.start() - 400, 0) : citation.start()]
        for found in _ID.finditer(plain, *citation.span()):
            spans.append(
                Span(*found.span(), Style.from_meta({"source": found[0], "claim": claim}) + Style(underline=True))
            )
    spans += [Span(*found.span(), f"bold {TONES['error']}") for found in MARK.finditer(plain)]
    return content.add_spans(spans)


def joined(*parts: Content | None, between: str = " ") -> Content:
    return Content(between).join([part for part in parts if part])


def ends(left: Content, right: Content, width: int) -> Content:
    """A row with `left` at its start and `right` at its end. The left one is cut short if both do not fit."""
    return joined(left.truncate(max(width - right.cell_length - 1, 1), ellipsis=True, pad=True), right)


def state(name: str, words: str = "") -> Content:
    return text(f"{describe.MARKS[name]} {words}".rstrip(), state_style(name))


def state_style(name: str) -> str:
    return STATES.get(name, MUTED if name in ("idle", "pending", "cancelled") else "$text-warning")


def speaker(name: str, colours: dict[str, int], member: str = "") -> Content:
    """A name in its colour. A `member`'s first worker has the member's colour, and the others those after it."""
    if name == PERSON:
        return line(name, "bold $text-accent")
    if (colour := colours.get(member or name)) is None:
        return line(name, "bold")
    number = name.removeprefix(f"{member}-")
    return line(name, f"bold $speaker-{(colour + (int(number) - 1 if number.isdecimal() else 0)) % len(ON_DARK)}")


def key(shown: str, does: str, action: str) -> Content:
    """A clickable hint that shows a key and what it does."""
    return clickable(joined(text(shown, "bold"), text(does, MUTED)), action=action)


def diff(lines: str) -> Content:
    styles = {"+": TONES["good"], "-": TONES["error"], "@": MUTED}
    return Content("\n").join(text(each, styles.get(each[:1], "")) for each in lines.split("\n"))


def wrapped(content: Content, width: int, first: Content = BLANK, rest: Content | None = None) -> list[Content]:
    """Wrap content into lines, the first led by `first`, and the others by `rest` or else by as much space."""
    rest = Content(" " * first.cell_length) if rest is None else rest
    room = max(width - first.cell_length, 2)
    fits = content.cell_length <= room and "\n" not in content.plain
    lines = [content] if fits else content.wrap(room)
    return [Content("").join([rest if at else first, each]) for at, each in enumerate(lines)] if first else lines


def block(content: Content) -> Block:
    return partial(wrapped, content)


def row(content: Content) -> Block:
    """A Block of one line, which is cut short where it does not fit."""
    return lambda width: [content.truncate(width, ellipsis=True)]


def blocks(words: str, draw: Callable[[str], Content] = text) -> list[Block]:
    """Cut a text of any length into Blocks, each styled by `draw`."""

    def lay_out(piece: str, width: int) -> list[Content]:
        return wrapped(draw(piece), width)

    return [partial(lay_out, piece) for piece in pieces(printable(words))]


def pieces(words: str) -> Iterator[str]:
    """Cut a text into pieces of at most `PIECE` characters, between lines where that can be done."""
    start = 0
    while len(words) - start > PIECE:
        cut = max(words.rfind("\n", start, start + PIECE), 0) or words.rfind(" ", start, start + PIECE)
        yield words[start : cut if cut > start else start + PIECE]
        start = cut + 1 if cut > start else start + PIECE
    yield words[start:]

"""A PDF page's lines, each cut into the pieces that could be a table's cells."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from statistics import median

from liteparse.types import TextItem, WordBox

from teamroom.workspace.text import raised

_SIGN = re.compile(r"[A-Z]{0,2}[$€£¥₹]")
_FIGURE = re.compile(
    r"[-+−–△▲(<>≤≥~ ]*(?:[A-Z]{0,2}[$€£¥₹])?[-+−–( ]*(?:\d[\d.,' ]*(?<![,' ])|[.,]\d+|-+|[–—])"
    r"(?:[-)%*†‡ $€£¥₹]|x|bps?|pts?|[kKmM]|bn)*(?:± ?[\d.]+|(?<= )[a-z]{1,3})?"
    r"|(?i:n/?[am]|n\.[am]\.|\*+)"
)
_YEAR = re.compile(r"(?:19|20)\d\d\**")
_LEADER = re.compile(r"(?:\. ?){3,}|…+|_{3,}|={3,}|-{4,}")


@dataclass
class Piece:
    """Words that stand together on a line."""

    text: str
    left: float
    right: float
    font: str = ""
    sign: float | None = None
    """Where its currency sign stands, which may be far to the left of its digits."""
    mark: str = ""
    """A raised mark after a figure, as for a footnote."""

    @property
    def shown(self) -> str:
        return self.text + self.mark

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def is_number(self) -> bool:
        """Whether it is a number or a range, or what stands in for one, such as a dash."""
        return _is_number(self.text)

    @property
    def is_year(self) -> bool:
        return bool(_YEAR.fullmatch(self.text))

    def overlaps(self, left: float, right: float) -> bool:
        return self.left < right and left < self.right


@dataclass(eq=False)
class Line:
    pieces: list[Piece]
    top: float
    height: float
    items: list[TextItem]

    @property
    def text(self) -> str:
        return " ".join(piece.shown for piece in self.pieces)

    @property
    def bottom(self) -> float:
        return self.top + self.height


@lru_cache(4096)
def _is_number(text: str) -> bool:
    return len(text) < 32 and ", " not in text and all(map(_FIGURE.fullmatch, text.split(" - ")))


def level(items: list[TextItem]) -> list[list[TextItem]]:
    """The items of each line, from the top down and from left to right."""
    lines: list[list[TextItem]] = []
    tallest = None
    for item in sorted(items, key=lambda each: each.y + each.height / 2):
        if tallest is None or not _are_level(tallest, item):
            lines.append([])
            tallest = item
        tallest = item if item.height > 1.15 * tallest.height else tallest
        lines[-1].append(item)
    return [sorted(line, key=lambda each: each.x) if len(line) > 1 else line for line in lines]


def lines_of(items: list[TextItem]) -> list[Line]:
    lines = []
    for some in level([each for each in items if each.height > 0 and each.text.strip()]):
        tallest = max(some, key=lambda each: each.height)
        usual = [each for each in some if each.height > 0.8 * tallest.height]
        line = Line([], median(each.y for each in usual), tallest.height, some)
        line.pieces = _with_signs(_pieces(line), line.height)
        if line.pieces:
            lines.append(line)
    return lines


def _are_level(one: TextItem, other: TextItem) -> bool:
    apart = abs(one.y + one.height / 2 - other.y - other.height / 2)
    return apart <= max(one.height, other.height) / 2


def _pieces(line: Line) -> list[Piece]:
    pieces: list[Piece] = []
    for word, item, space in _words(line):
        piece = Piece(word.text, word.x, word.x + word.width, item.font_name or "")
        if not pieces:
            pieces.append(piece)
            continue
        last, is_raised = pieces[-1], _is_raised(word, line)
        gap = piece.left - last.right
        if last.is_number and gap < 4 * line.height and (is_raised or re.fullmatch(r"\([a-z]\)", word.text)):
            last.mark += raised.raised(word.text)
        elif last.is_number and gap < 3 * line.height and word.text in (")", "%", ")%", "%)"):
            last.text += word.text
        elif gap < space and is_raised and re.fullmatch(r"\(\w\w?\)", word.text):
            last.text, last.right = last.text + raised.raised(word.text), piece.right
        elif gap < space and not _are_apart(last, piece):
            is_spaced = gap > 0.08 * line.height or f"{last.text[-3:]} {word.text}" in item.text
            last.text += f" {word.text}" if is_spaced else word.text
            last.right = max(last.right, piece.right)
        else:
            pieces.append(piece)
    return pieces


def _words(line: Line) -> list[tuple[WordBox, TextItem, float]]:
    """A line's words from left to right, each with its item and the widest gap that is a space in that item."""
    found = []
    for item in line.items:
        words = [each for each in item.words if each.text]
        words = words or [WordBox(item.text.strip(), item.x, item.y, item.width, item.height)]
        letter = sum(each.width for each in words) / sum(len(each.text) for each in words)
        space = max(0.45 * line.height, 1.2 * letter)  # in a font of fixed width, a space is as wide as a letter
        found += [(word, item, space) for word in map(_without_leader, words) if word]
    return sorted(found, key=lambda each: each[0].x)


def _is_raised(word: WordBox, line: Line) -> bool:
    is_small = word.height < 0.8 * line.height and len(word.text) < 8 and any(map(str.isalnum, word.text))
    return is_small and word.y + word.height < line.bottom - 0.2 * line.height


def _without_leader(word: WordBox) -> WordBox | None:
    """A word without the dots that lead from a label to its figure."""
    if word.text == "." or _LEADER.fullmatch(word.text):
        return None
    if (found := _LEADER.search(word.text)) and found.end() == len(word.text):
        width = min(word.width, found.start() * word.height / 2)
        return replace(word, text=word.text[: found.start()], width=width)
    return word


def _are_apart(one: Piece, other: Piece) -> bool:
    """Whether two neighbours belong to different cells, though no more than a space is between them."""
    if _SIGN.fullmatch(other.text) or _SIGN.fullmatch(one.text):
        return True
    is_grouped = re.fullmatch(r"\W*\d{1,3}(?: \d{3})*", one.text) and re.match(r"\d{3}(?!\d)", other.text)
    is_one_word = other.left - one.right < 0.5
    is_range = other.text == "-" or one.text == "-" or one.text.endswith(" -")
    return one.is_number and other.is_number and not (is_grouped or is_one_word or is_range)


def _with_signs(pieces: list[Piece], height: float) -> list[Piece]:
    """The pieces, with each lone currency sign or opening bracket joined to its figure."""
    signs = [at for at, piece in enumerate(pieces) if _SIGN.fullmatch(piece.text)]
    first = signs[0] if signs else 0
    follows_closely = (
        first > 0 and pieces[first - 1].is_number and pieces[first].left - pieces[first - 1].right < height
    )
    signs_trail = follows_closely and (signs[-1] == len(pieces) - 1 or pieces[first].text == "€")
    joined: list[Piece] = []
    for piece in pieces:
        last = joined[-1] if joined else None
        if last and signs_trail and last.is_number and _SIGN.fullmatch(piece.text):
            last.text += f" {piece.text}"
        elif last and (_SIGN.fullmatch(last.text) or last.text == "(") and piece.is_number:
            joined[-1] = replace(piece, text=last.text + piece.text, sign=last.left)
        elif last and _SIGN.fullmatch(last.text) and piece.left - last.right < height / 2:  # as in "2023 $ million"
            if len(joined) > 1 and last.left - joined[-2].right < height / 2:
                joined.pop()
                joined[-1].text += f" {last.text}"
            joined[-1].text += f" {piece.text}"
            joined[-1].right = piece.right
        else:
            joined.append(piece)
    return joined

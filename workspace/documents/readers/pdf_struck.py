"""Finding a PDF's struck text: a thin line runs through the middle of its letters, and ends where they do."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import pypdfium2 as pdfium
from liteparse.types import AnnotationRect, ParsedPage, TextItem

from teamroom.workspace.documents.readers.pdf_chars import Char, Chars

THICKEST = 2.5
"""Points."""
HEIGHTS = (0.15, 0.55)
"""Where a strike lies above the baseline, in ems. An underline is below, and a table's rule below or above."""
OVERHANG = 1.5
"""How many ems a strike may reach past its text. A chart's grid line through a label reaches further."""
NEAR = 12
"""Points from a line, beyond which the middle of a character is not on it."""
CONTEXT = 24
WHITE = "ffffffff"


class Stroke(NamedTuple):
    """A line that is level or upright, as a box of no height or no width."""

    x1: float
    y1: float
    x2: float
    y2: float


class Struck(NamedTuple):
    text: str
    page: str
    """The letters and digits of the whole page, in the order in which they are drawn."""
    start: int
    """How many of those come before this piece."""


def strokes(page: ParsedPage, original: pdfium.PdfPage) -> list[Stroke]:
    """The lines that may strike some of a page's text, in PDFium's coordinates."""
    near = [each for each in _joined(_drawn(page)) if any(_crosses(each, item) for item in page.text_items)]
    return [_unturned(each, page, original) for each in (*near, *_annotated(page))]


def find(chars: Chars, lines: list[Stroke]) -> list[Struck]:
    if not lines:
        return []
    middles = [(char, chars.middle(char)) for char in chars.matching(re.compile(r"\S"))]
    places = {char.at for line in lines for char in _struck_by(line, chars, middles)}
    found, page = [], _letters(chars.text)
    for is_struck, group in groupby((char.at for char, _ in middles), places.__contains__):
        run = list(group)
        if is_struck and _letters(text := chars.text[run[0] : run[-1] + 1]):
            found.append(Struck(" ".join(text.split()), page, len(_letters(chars.text[: run[0]]))))
    return found


def marked(text: str, found: list[Struck]) -> tuple[str, list[str]]:
    """A page's text with each struck piece as ~~30~~, and the pieces whose place in it was not found."""
    if not found:
        return text, []
    places = [at for at, char in enumerate(text) for _ in _letters(char)]
    letters, struck, lost = _letters(text), set[int](), []
    for each in found:
        if (start := _place(each, letters)) is None:
            lost.append(each.text)
            continue
        first, last = places[start], places[start + len(_letters(each.text)) - 1] + 1
        signs = re.split(r"[^\W_]", each.text)  # such as the $ before a price, and the full stop after it
        first -= len(signs[0]) if text.endswith(signs[0], 0, first) else 0
        last += len(signs[-1]) if text.startswith(signs[-1], last) else 0
        struck.update(range(first, last))
    parts = []
    for is_struck, group in groupby(range(len(text)), struck.__contains__):
        part = "".join(text[at] for at in group)
        parts.append(re.sub(r"[^\s\0](?:[^\n\0]*[^\s\0])?", r"~~\g<0>~~", part) if is_struck else part)
    return "".join(parts), lost


def _place(struck: Struck, letters: str) -> int | None:
    """Where a piece starts among the letters of the page as it was laid out, going by what is around it."""
    if letters == struck.page:
        return struck.start
    end = struck.start + len(_letters(struck.text))
    for before, after in ((CONTEXT, CONTEXT), (CONTEXT, 0), (0, CONTEXT), (6, 6), (6, 0), (0, 6), (0, 0)):
        start = max(struck.start - before, 0)
        wanted = struck.page[start : end + after]
        if letters.count(wanted) == struck.page.count(wanted) == 1:
            return letters.index(wanted) + struck.start - start
    return None


def _letters(text: str) -> str:
    """The letters and digits alone, since laying a page out changes its spaces, hyphens and ligatures."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text)))


def _struck_by(line: Stroke, chars: Chars, middles: list[tuple[Char, Char]]) -> list[Char]:
    ends, crossed, overhangs = (Char(0, line.x1, line.y1), Char(0, line.x2, line.y2)), [], []
    for char, middle in middles:
        if not (line.x1 - NEAR < middle.x < line.x2 + NEAR and line.y1 - NEAR < middle.y < line.y2 + NEAR):
            continue
        (start, height), (end, other_height) = sorted(chars.offset(char, each) for each in ends)
        along = chars.offset(char, middle)[0]
        if HEIGHTS[0] < height < HEIGHTS[1] and abs(height - other_height) < 0.1 and start < along < end:
            crossed.append(char)
            overhangs.append((-start, end - 2 * along))
    is_flush = bool(crossed) and all(min(side) < OVERHANG for side in zip(*overhangs, strict=True))
    return crossed if is_flush else []


def _drawn(page: ParsedPage) -> Iterator[Stroke]:
    """The thin lines, whether stroked or, as Word draws them, filled."""
    if not (graphics := page.vector_graphics):
        return
    for line in graphics.lines:
        if line.stroke and (line.stroke_width or 0) <= THICKEST and line.stroke_color != WHITE:
            (x1, x2), (y1, y2) = sorted((line.x1, line.x2)), sorted((line.y1, line.y2))
            yield _through(AnnotationRect(x1, y1, x2 - x1, y2 - y1))
    for shape in graphics.shapes:
        if shape.fill and min(shape.bbox[2:]) <= THICKEST and shape.fill_color != WHITE and not shape.has_curve:
            yield _through(AnnotationRect(*shape.bbox))


def _annotated(page: ParsedPage) -> Iterator[Stroke]:
    """The lines of the strike-outs that a reviewer has added."""
    for each in page.annotations or ():
        if each.subtype.lower() == "strikeout":
            for box in each.quadpoint_rects or filter(None, [each.rect]):
                yield Stroke(box.x, box.y + box.height / 2, box.x + box.width, box.y + box.height / 2)


def _through(box: AnnotationRect) -> Stroke:
    """The line along the middle of a box."""
    x, y = box.x + box.width / 2, box.y + box.height / 2
    if box.width >= box.height:
        return Stroke(box.x, y, box.x + box.width, y)
    return Stroke(x, box.y, x, box.y + box.height)


def _joined(lines: Iterator[Stroke]) -> list[Stroke]:
    """The lines, with level ones that touch end to end as one, so that a piece of a long rule is no strike."""
    joined: list[Stroke] = []
    for line in sorted(lines, key=lambda each: (each.y1 == each.y2, round(each.y1, 1), each.x1)):
        last = joined[-1] if joined else None
        if last and max(abs(last.y1 - line.y2), abs(last.y2 - line.y1)) < 0.1 and last.x1 <= line.x1 < last.x2 + 0.5:
            joined[-1] = last._replace(x2=max(last.x2, line.x2))
        else:
            joined.append(line)
    return joined


def _crosses(line: Stroke, item: TextItem) -> bool:
    """Whether a line runs along a piece of text, well inside its box. This spares most pages a closer look."""
    if round(item.rotation) % 180 == 90:
        is_inside = 0.2 * item.width < line.x1 - item.x < 0.8 * item.width
        return line.x1 == line.x2 and is_inside and line.y1 < item.y + item.height and item.y < line.y2
    is_inside = 0.2 * item.height < line.y1 - item.y < 0.8 * item.height
    return line.y1 == line.y2 and is_inside and line.x1 < item.x + item.width and item.x < line.x2


def _unturned(line: Stroke, page: ParsedPage, original: pdfium.PdfPage) -> Stroke:
    """A line on the page as it is shown, in the coordinates that the page is drawn in."""
    scale = 100  # PDFium converts whole pixels
    converter = pdfium.PdfPosConv(original, (0, 0, round(page.width * scale), round(page.height * scale), 0))
    xs, ys = zip(*(converter.to_page(round(x * scale), round(y * scale)) for x, y in (line[:2], line[2:])), strict=True)
    return Stroke(min(xs), min(ys), max(xs), max(ys))

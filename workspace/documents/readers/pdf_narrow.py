"""Narrow columns of prose, as in a newspaper, whose short lines stand as level as a table's cells."""

import re
from collections.abc import Iterator

from liteparse.types import LayoutBlock, TextItem

from teamroom.workspace.documents.readers import pdf_aligned
from teamroom.workspace.documents.readers.pdf_lines import level

FEWEST_LINES = 4
MOST = 0.6
WIDEST = 40
"""Characters in a line. liteparse follows a wider column to its end."""


def paragraphs(items: list[TextItem]) -> list[LayoutBlock]:
    """A paragraph for each column of what was taken for a table, if sentences run down them all. Otherwise none."""
    spans = pdf_aligned.spans_of(items, gutter=1)
    columns = [level([each for each in items if start <= each.x <= end]) for start, end in spans]
    texts = [[" ".join(each.text for each in line) for line in lines] for lines in columns]
    starts_a_row = any(not any(each.text[:1].islower() for each in line) for line in level(items)[1:] if len(line) > 1)
    if len(texts) < 2 or not all(map(_is_prose, texts)) or (starts_a_row and not _are_full(texts)):
        return []
    return [LayoutBlock("paragraph", " ".join(lines)) for lines in texts]


def uneven(items: list[TextItem]) -> Iterator[list[TextItem]]:
    """The text of each set of narrow columns in which one goes on below the others."""
    lines = level(items)
    for run in pdf_aligned.runs(lines):
        inside = [each for line in run for each in line]
        if max(len(each.text) for each in inside) > WIDEST or not paragraphs(inside):
            continue
        spans, last = pdf_aligned.spans_of(inside, gutter=1), run[-1][0]
        for item, *others in lines[lines.index(run[-1]) + 1 :]:
            is_in_a_column = any(
                start - 1 <= item.x and item.x + item.width <= end + item.height for start, end in spans
            )
            if others or not is_in_a_column or item.y - last.y > 1.6 * item.height:
                break
            inside.append(last := item)
        if last is not run[-1][0]:
            yield inside


def _is_prose(lines: list[str]) -> bool:
    running_on = sum(line[:1].islower() and " " in line.strip() for line in lines[1:])
    has_sentences = bool(re.search(r"[^\W\d]{2}[.!?](?: |$)", " ".join(lines)))
    return len(lines) >= FEWEST_LINES and running_on > MOST * (len(lines) - 1) and has_sentences


def _are_full(columns: list[list[str]]) -> bool:
    """Whether the columns are too long and even to be a table's wrapped cells, which leave gaps between rows."""
    lengths = {len(lines) for lines in columns[:-1]}
    return len(lengths) == 1 and min(lengths) >= 5 * FEWEST_LINES

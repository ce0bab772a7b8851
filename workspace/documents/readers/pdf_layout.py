"""Mending liteparse's blocks where a page has a table, or short columns.

It takes a row with an empty cell for the wrapped end of the row above, which moves figures to other labels.
"""

from statistics import median

from liteparse.types import AnnotationRect, LayoutBlock, LayoutCell, ParsedPage, TextItem

from teamroom.workspace.documents.document import Rows
from teamroom.workspace.documents.readers import pdf_aligned, pdf_ruled
from teamroom.workspace.documents.readers.pdf_aligned import Line, lines_of

PROSE = 40
"""Characters in a line, beyond which it is prose."""
Held = list[tuple[LayoutBlock, list[TextItem]]]
"""Blocks, each with its pieces of text."""


def mend(page: ParsedPage) -> None:
    items = [each for each in page.text_items if each.text.strip()]
    if not page.blocks or len(lines_of(items)) == len(items):
        return
    held = [(block, [each for each in items if _holds(block.bbox, each)]) for block in page.blocks]
    ruled = set[int]()
    for rows, inside in pdf_ruled.tables(page, items):
        held = _replaced(held, inside, [_table(rows)])
        ruled.update(map(id, inside))
    prose = {id(each) for block, some in held if block.kind != "table" and _is_prose(some) for each in some}
    loose = [each for each in items if id(each) not in ruled and not each.rotation]
    for rows, lines in pdf_aligned.tables([each for each in loose if id(each) not in prose]):
        held = _replaced(held, [each for line in lines for each in line], [_table(rows)])
    page.blocks = [part for block, some in held for part in _in_columns(block, some)]


def _holds(box: AnnotationRect | None, item: TextItem) -> bool:
    x, y = item.x + item.width / 2, item.y + item.height / 2
    return box is not None and box.x <= x <= box.x + box.width and box.y <= y <= box.y + box.height


def _is_prose(items: list[TextItem]) -> bool:
    return sum(len(each.text) for each in items if len(each.text) > PROSE) > 0.75 * sum(
        len(each.text) for each in items
    )


def _table(rows: Rows) -> LayoutBlock:
    return LayoutBlock("table", rows=[list(map(LayoutCell, row)) for row in rows])


def _paragraph(lines: list[Line]) -> LayoutBlock:
    return LayoutBlock("paragraph", " ".join(each.text for line in lines for each in line))


def _replaced(held: Held, items: list[TextItem], blocks: list[LayoutBlock]) -> Held:
    """The blocks, with new ones in place of those that hold these items. Their other text stays, above or below."""
    used, top = set(map(id, items)), min(each.y for each in items)
    touched = [at for at, (_, some) in enumerate(held) if not used.isdisjoint(map(id, some))]
    rest = lines_of(list({id(each): each for at in touched for each in held[at][1] if id(each) not in used}.values()))
    new: Held = [(_paragraph([line]), line) for line in rest]
    at = sum(line[0].y < top for line in rest)
    new[at:at] = [(block, []) for block in blocks]
    first = touched[0] if touched else len(held)
    return [*held[:first], *new, *(each for at, each in enumerate(held) if at > first and at not in touched)]


def _in_columns(block: LayoutBlock, items: list[TextItem]) -> list[LayoutBlock]:
    """A paragraph for each column, if this one runs across a gutter."""
    lines = lines_of(items)
    if block.kind != "paragraph" or sum(len(line) > 1 for line in lines) < 2:
        return [block]
    spans = pdf_aligned.spans_of(items, gutter=1)
    columns = [lines_of([each for each in items if start <= each.x <= end]) for start, end in spans]
    is_prose = all(
        len(some) > 1 and median(len(_paragraph([line]).text or "") for line in some) > 18 for some in columns
    )
    return list(map(_paragraph, columns)) if len(columns) > 1 and is_prose else [block]

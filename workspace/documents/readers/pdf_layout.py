"""Mending liteparse's blocks where a page has a table, or short columns.

It takes a row with an empty cell for the wrapped end of the row above, which moves figures to other labels.
"""

from statistics import median

from liteparse.types import AnnotationRect, LayoutBlock, ParsedPage, TextItem

from teamroom.workspace.documents.readers import (
    pdf_aligned,
    pdf_figures,
    pdf_narrow,
    pdf_ruled,
    pdf_sides,
    pdf_sideways,
    pdf_tables,
)
from teamroom.workspace.documents.readers.pdf_lines import level, lines_of
from teamroom.workspace.documents.readers.pdf_tables import TableBlock
from teamroom.workspace.documents.tables import grid

PROSE = 40
"""Characters in a line, beyond which it is prose."""
LOW = 0.75
"""How far down its page a table must end to be one that ran out of room."""
Held = list[tuple[LayoutBlock, list[TextItem]]]
"""Blocks, each with its pieces of text."""


def mend(page: ParsedPage) -> None:
    items = [each for each in page.text_items if each.text.strip()]
    stamps = pdf_sideways.stamps(items, page.width)
    if len(level(items)) == len(items) and not stamps:
        return
    items = _without(items, stamps)
    held = [(block, [each for each in items if _holds(block.bbox, each)]) for block in page.blocks or ()]
    if stamps:
        held = [*_unstamped(held, stamps), (_paragraph([stamps]), [])]
    loose = items
    for inside in pdf_narrow.uneven(items):
        if columns := pdf_narrow.paragraphs(inside):
            held, loose = _replaced(held, inside, columns), _without(loose, inside)
    for table, inside in _tables(page, loose, held):
        _place(table, inside, items, page)
        held = _replaced(held, inside, pdf_narrow.paragraphs(inside) or [table])
    in_paragraphs = {id(each): each for block, some in held if block.kind != "table" for each in some}
    for inside in pdf_aligned.unmatched(list(filter(pdf_sideways.is_upright, in_paragraphs.values()))):
        if lines := lines_of(inside):
            held = _replaced(held, inside, [pdf_tables.laid_out(lines, [], [])])
    page.blocks = [part for block, some in held for part in _in_columns(_doubted(block, some), some)]


def _tables(page: ParsedPage, items: list[TextItem], held: Held) -> list[tuple[TableBlock, list[TextItem]]]:
    """The page's tables, each with its text: first those in a grid, then those of figures, then those of words."""
    across, down = pdf_ruled.rules_of(page)
    found = [(pdf_tables.in_grid(rows, edges), some) for rows, edges, some in pdf_ruled.tables(across, down, items)]
    loose = _without(list(filter(pdf_sideways.is_upright, items)), [each for _, some in found for each in some])
    for part in pdf_sides.sides(loose, page.width):
        for table, lines in pdf_figures.tables(lines_of(part), across):
            found.append((table, [each for line in lines for each in line.items]))
    prose = [each for block, some in held if block.kind != "table" and _is_prose(some) for each in some]
    loose = _without(loose, [*prose, *(each for _, some in found for each in some)])
    for rows, levels in pdf_aligned.tables(loose):
        inside = [each for line in levels for each in line]
        found.append((pdf_tables.in_grid(rows, pdf_aligned.spans_of(inside)[1:]), inside))
    return found


def _unstamped(held: Held, stamps: list[TextItem]) -> Held:
    """The blocks, with each that took in a stamp made again from its other text."""
    kept: Held = []
    for block, some in held:
        cells = [cell.text for row in [block.header or [], *(block.rows or [])] for cell in row]
        text = "".join(" ".join([block.text or "", *(block.lines or ()), *cells]).split())
        if not any(_holds(block.bbox, each) and "".join(each.text.split()) in text for each in stamps):
            kept.append((block, some))
        elif some:
            kept.append((_paragraph(level(some)), some))
    return kept


def _place(table: TableBlock, inside: list[TextItem], items: list[TextItem], page: ParsedPage) -> None:
    """Tell a table what is above and below it, which shows whether it goes on from one page to the next."""
    top, bottom = min(each.y for each in inside), max(each.y for each in inside)
    for line in level(_without(items, inside)):
        if not top <= line[0].y <= bottom:
            (table.above if line[0].y < top else table.below).append(" ".join(each.text for each in line))
    table.is_low = bottom > LOW * page.height


def _doubted(block: LayoutBlock, items: list[TextItem]) -> LayoutBlock:
    """The block, unless it is a table that only liteparse saw: then prose is a paragraph, and figures are laid out."""
    rows = [[cell.text for cell in row] for row in filter(None, [block.header, *(block.rows or ())])]
    if isinstance(block, TableBlock) or not rows:
        return block
    if _is_prose(items) and sum(len(line) == 1 for line in level(items)) * 2 > len(rows):
        return _paragraph(level(items))
    if not any(grid.is_data(row[1:]) for row in rows):
        return block
    if not all(map(pdf_sideways.is_upright, items)) or not (lines := lines_of(items)):
        return pdf_tables.in_cells([], rows, [])
    return pdf_tables.laid_out([], lines, [])


def _without(items: list[TextItem], others: list[TextItem]) -> list[TextItem]:
    gone = set(map(id, others))
    return [each for each in items if id(each) not in gone]


def _holds(box: AnnotationRect | None, item: TextItem) -> bool:
    x, y = item.x + item.width / 2, item.y + item.height / 2
    return box is not None and box.x <= x <= box.x + box.width and box.y <= y <= box.y + box.height


def _is_prose(items: list[TextItem]) -> bool:
    return sum(len(each.text) for each in items if len(each.text) > PROSE) > 0.75 * sum(
        len(each.text) for each in items
    )


def _paragraph(lines: list[list[TextItem]]) -> LayoutBlock:
    return LayoutBlock("paragraph", " ".join(each.text for line in lines for each in line))


def _replaced(held: Held, items: list[TextItem], blocks: list[LayoutBlock]) -> Held:
    """The blocks, with new ones in place of those that hold these items. Their other text stays, above or below."""
    used, bottom = set(map(id, items)), max(each.y for each in items)
    touched = [at for at, (_, some) in enumerate(held) if not used.isdisjoint(map(id, some))]
    rest = level(list({id(each): each for at in touched for each in held[at][1] if id(each) not in used}.values()))
    new: Held = [(_paragraph(lines), [each for line in lines for each in line]) for lines in _paragraphs(rest)]
    at = sum(some[0].y < bottom for _, some in new)
    new[at:at] = [(block, []) for block in blocks]
    first = touched[0] if touched else len(held)
    return [*held[:first], *new, *(each for at, each in enumerate(held) if at > first and at not in touched)]


def _paragraphs(lines: list[list[TextItem]]) -> list[list[list[TextItem]]]:
    """The lines in groups. A line of prose goes on in the one close below it."""
    groups: list[list[list[TextItem]]] = []
    for line in lines:
        above = groups[-1][-1] if groups else []
        if _is_prose(above) and line[0].y - above[0].y < 1.5 * line[0].height:
            groups[-1].append(line)
        else:
            groups.append([line])
    return groups


def _in_columns(block: LayoutBlock, items: list[TextItem]) -> list[LayoutBlock]:
    """A paragraph for each column, if this one runs across a gutter."""
    lines = level(items)
    if items and block.kind in ("table", "paragraph") and (narrow := pdf_narrow.paragraphs(items)):
        return narrow
    if block.kind != "paragraph" or sum(len(line) > 1 for line in lines) < 2:
        return [block]
    spans = pdf_aligned.spans_of(items, gutter=1)
    columns = [level([each for each in items if start <= each.x <= end]) for start, end in spans]
    is_prose = all(
        len(some) > 1 and median(len(_paragraph([line]).text or "") for line in some) > 18 for some in columns
    )
    return list(map(_paragraph, columns)) if len(columns) > 1 and is_prose else [block]

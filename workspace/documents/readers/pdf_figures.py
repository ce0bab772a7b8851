"""A PDF's tables of figures that have no grid of rules, such as financial statements."""

import re
from collections.abc import Iterator

from teamroom.workspace.documents.readers import pdf_columns, pdf_headings, pdf_labels, pdf_tables
from teamroom.workspace.documents.readers.pdf_columns import Column
from teamroom.workspace.documents.readers.pdf_lines import Line, Piece
from teamroom.workspace.documents.readers.pdf_ruled import Rule
from teamroom.workspace.documents.readers.pdf_tables import TableBlock

MOST_TITLES = 6
"""The most lines with no figures between two rows of one table."""
MOST_HEADS = 3
"""The most lines in a page's running head."""
WIDEST_GAP = 3
"""Between two lines of one table, in their height."""
_AMOUNT = re.compile(r"\W*[1-9]\d*[,.]\d[\d,.]*\W*")


def tables(lines: list[Line], rules: list[Rule]) -> Iterator[tuple[TableBlock, list[Line]]]:
    """Each table, and the lines that it was made from."""
    free = at = 0
    while at < len(lines):
        if not has_figures(lines[at]):
            at += 1
            continue
        end = _end(lines, at)
        after = lines[end] if end < len(lines) else None
        if found := _table(lines[0], lines[free:at], lines[at:end], after, rules):
            yield found
            end = free = lines.index(found[1][-1]) + 1
        elif at <= MOST_HEADS:  # it may be all that is left of a table on the page before
            yield _lone_rows(lines[at:end]), lines[at:end]
            free = end
        at = end


def has_figures(line: Line) -> bool:
    """Whether a line has a figure after its first piece. A year does not count, as it may be a heading."""
    return any(piece.is_number and not piece.is_year for piece in line.pieces[1:])


def _end(lines: list[Line], start: int) -> int:
    """The index after the last row of the table whose first figures are on this line."""
    last, full = start, [lines[start]]
    periods = [year for line in lines[:start][-pdf_headings.MOST_LINES :] for year in _years(line.pieces)]
    for at in range(start + 1, len(lines)):
        line, above = lines[at], lines[at - 1]
        if line.top - above.bottom > WIDEST_GAP * min(line.height, above.height) or at - last > MOST_TITLES:
            break
        if has_figures(line):
            if line.top - above.bottom > 1.5 * line.height and _is_out_of_line(line, full):
                break
            last = at
            full.append(line)
            continue
        columns = pdf_columns.columns_of(full)
        if _is_row(line, lines[start:at], lines[at + 1 : at + 2], columns, periods):
            last = at
        elif not _is_label(line, columns):
            break
    return last + 1


def _is_out_of_line(line: Line, full: list[Line]) -> bool:
    """Whether none of a line's figures is under those of the rows so far, as with a page's number."""
    columns = pdf_columns.columns_of(full)
    return not any(pdf_columns.under(piece, columns) for piece in line.pieces[1:] if piece.is_number)


def _is_label(line: Line, columns: list[Column]) -> bool:
    """Whether a line keeps out of the figures' columns, or is a long title that ends before the last of them."""
    figures = [column for column in columns if column.has_figures] or columns
    if len(line.pieces) == 1 and line.pieces[0].left < figures[0].start - 12 * line.height:
        return line.pieces[0].right < figures[-1].left
    return not any(piece.overlaps(each.start - line.height, each.right) for piece in line.pieces for each in figures)


def _is_row(line: Line, before: list[Line], after: list[Line], columns: list[Column], periods: list[int]) -> bool:
    """Whether a line is a row though `has_figures` says no: a lone total, or a label with words or years.

    Years are a new heading only if they are near the `periods`, which are the years above the table.
    """
    first, above = line.pieces[0], before[-1]
    is_close = line.top - above.bottom < line.height
    if len(line.pieces) == 1:
        return first.is_number and not first.is_year and is_close and bool(pdf_columns.under(first, columns))
    cells = pdf_columns.places(line, columns)
    years = _years(line.pieces[1:])
    are_periods = _are_in_sequence(years) and any(abs(years[0] - each) < 10 for each in periods)
    step = above.top - before[-2].top if len(before) > 1 else line.height * 2
    is_in_step = line.top - above.top < 1.2 * step and (
        line.pieces[-1].is_year or any(map(has_figures, [above, *after]))
    )
    is_heading = are_periods or (_may_be_heading(line, columns) and not all(map(has_figures, after)))
    is_in_columns = cells[0] == 0 and bool(pdf_columns.under(line.pieces[-1], columns))
    return is_in_columns and is_in_step and not is_heading and not _is_label(line, columns)


def _years(pieces: list[Piece]) -> list[int]:
    return [int(found) for piece in pieces for found in re.findall(r"\b(?:19|20)\d\d\b", piece.text)]


def _are_in_sequence(years: list[int]) -> bool:
    return len(years) > 1 and max(years) - min(years) <= len(years)


def _has_amounts_like_years(line: Line, above: Line, columns: list[Column]) -> bool:
    """Whether a line is a row of amounts such as 2000, under a line that is as full as it is."""
    is_full = len(line.pieces) == len(above.pieces) == len(columns) + 1
    values = line.pieces[1:]
    return is_full and all(piece.is_year for piece in values) and not _are_in_sequence(_years(values))


def _may_be_heading(line: Line, columns: list[Column]) -> bool:
    """Whether a line has different words over each of several columns."""
    words = {piece.text for piece in line.pieces[1:] if not piece.is_number}
    return len(words) >= len(columns) > 1


def _table(
    top: Line, above: list[Line], body: list[Line], after: Line | None, rules: list[Rule]
) -> tuple[TableBlock, list[Line]] | None:
    """The table whose rows are `body`, with the lines that it takes. `top` is the first line of the page."""
    full = list(filter(has_figures, body))
    columns = pdf_columns.columns_of(full)
    titles = _titles(above, body[0], columns)
    candidates = pdf_headings.lines_above(above[: len(above) - len(titles)], [*titles, *body][0], columns)
    if candidates:
        body = [*titles, *body]
        columns = _with_empty(columns, candidates[0])
    heading = pdf_headings.read(candidates, columns, rules)
    if not heading.names and heading.lines == [top] and len(top.pieces) < len(columns):
        heading = pdf_headings.Heading([], [])  # the page's running head
    is_labelled = sum(not line.pieces[0].is_number for line in full) * 2 > len(full)
    is_enough = len(full) > 1 or len(heading.names) > 2 or (bool(heading.names) and len(body) > 2)
    if not is_enough or not (is_labelled or heading.names or len(full) > 2):
        return None
    fit = all(pdf_columns.fits(line, columns) for line in body)
    has_second_heading = any(_may_be_heading(line, columns) and not has_figures(line) for line in body)
    has_figure_for_heading = any(_AMOUNT.fullmatch(piece.text) for line in heading.lines for piece in line.pieces)
    is_unnamed = bool(heading.lines) and not heading.names
    if not fit or has_second_heading or has_figure_for_heading or is_unnamed:
        return pdf_tables.laid_out(heading.lines, body, columns if fit else []), [*heading.lines, *body]
    rows, used = pdf_labels.rows_of(body, after if after and _is_label(after, columns) else None, columns, rules)
    block = pdf_tables.in_cells(heading.names, rows, [(column.left, column.right) for column in columns])
    return block, [*heading.lines, *used]


def _lone_rows(lines: list[Line]) -> TableBlock:
    """Too few figures to be a table by themselves."""
    columns = pdf_columns.columns_of(list(filter(has_figures, lines)))
    rows, _ = pdf_labels.rows_of(lines, None, columns, [])
    block = pdf_tables.in_cells([], rows, [(column.left, column.right) for column in columns])
    block.is_fragment = True
    return block


def _titles(above: list[Line], first: Line, columns: list[Column]) -> list[Line]:
    """The lines between a table's headings and its first figures: sections' titles, or rows with no figure."""
    titles: list[Line] = []
    for at in reversed(range(len(above))):
        line, below = above[at], [*titles, first][0]
        is_in_step = at > 0 and line.top - above[at - 1].top > 0.9 * (below.top - line.top)
        has_amounts = is_in_step and _has_amounts_like_years(line, above[at - 1], columns)
        is_title = len(titles) < MOST_TITLES and _is_label(line, columns)
        if below.top - line.bottom > 2 * line.height or not (has_amounts or is_title):
            break
        is_row = len(line.pieces) > 1 and (is_in_step or (below.text[0].islower() and line.text[0].isupper()))
        if pdf_headings.over_columns(line, columns) and not is_row:
            break
        titles.insert(0, line)
    return titles


def _with_empty(columns: list[Column], heading: Line) -> list[Column]:
    """The columns, and one for each piece of the lowest heading that has nothing under it."""
    pieces = heading.pieces[1:]
    empty = [each for each in pieces if not any(each.overlaps(column.start, column.right) for column in columns)]
    if len(pieces) - len(empty) != len(columns):
        return columns
    return sorted([*columns, *(Column(each.left, each.right) for each in empty)], key=lambda column: column.left)

"""Joining the tables of a PDF's pages, where one goes on over several, and saying what is in doubt about each."""

import re

from teamroom.workspace.documents.document import Page, PageTable, Rows, Table
from teamroom.workspace.documents.tables import grid, shapes

NEAR = 6
"""Points by which a column may move from one page to the next."""
_ADDITION = re.compile(r"[(（\[][^\d()（）\[\]]+[)）\]]\W*$|(?:[,–—]| -)[^\d,–—]{1,20}$")
"""A few words at the end of a title, in brackets or after a dash, such as "(continued)" in any language."""
_PAGE_NUMBER = re.compile(r"(?i)\bpage \d+(?: of \d+)?|^\W*(?:\w-)?\d{1,3}\b|\b(?:\d+/)?\d{1,3}\W*$")


def text_of(header: list[str], rows: Rows) -> str:
    """A line for each row, in which each value has its header if there is one."""
    if len(header) < 3:
        return "\n".join(" | ".join(row).strip() for row in [header, *rows] if row)
    lines = [" | ".join(header).strip()]
    for row in rows:
        named = (f"{name}: {cell}" if name else cell for name, cell in zip(header, row, strict=True) if cell)
        lines.append("; ".join(named) if any(row[1:]) else row[0])
    return "\n".join(lines)


def joined(pages: list[Page]) -> list[Table]:
    """The pages' tables. Rows that go on from the page before also get their header in their page's text."""
    tables: list[Table] = []
    before, first_page = Page(0), 0
    for page in pages:
        last = before.tables[-1] if before.tables else None
        page.tables = [each for each in page.tables if not each.is_fragment or _may_end(last, each, before)]
        for part in page.tables:
            may_go_on = last and _may_go_on(last, part)
            if last and may_go_on and _goes_on(last, part, before, page):
                _extend(tables[-1], last, part, page)
                span = f"It was joined from pages {first_page} to "
                tables[-1].notes += [f"Page {page.number} is headed “{line}”." for line in _new_lines(part, before)]
                tables[-1].notes = [*(each for each in tables[-1].notes if span not in each), f"{span}{page.number}."]
            else:
                header = part.header or [""] * len(part.rows[0])
                tables.append(Table(f"Table {len(tables) + 1}", [header, *part.rows], notes=_notes(part)))
                first_page = page.number
                if last and may_go_on and (last.is_low or not part.header or not _has_new_title(part, before)):
                    tables[-2].notes.append(f"It may go on in {tables[-1].name}, on page {page.number}.")
                    tables[-1].notes.append(f"It may be the rest of {tables[-2].name}, on page {page.number - 1}.")
            last = None
        before = page
    return tables


def _may_end(table: PageTable | None, fragment: PageTable, before: Page) -> bool:
    """Whether a fragment has the columns of the table on the page before, and is not that page's running head."""
    return table is not None and _line_up(table, fragment) and not _recurs(fragment.text, _heads(before))


def _heads(page: Page) -> list[str]:
    return [_plain(line) for line in page.tables[0].above]


def _notes(table: PageTable) -> list[str]:
    notes = [f"Above it is printed: {line}" for line in table.above[-3:] if re.fullmatch(r"\(\D{4,}\)\D*", line)]
    if table.is_unsure:
        notes.append("Its headings could not be matched to its columns, so the columns have no names.")
    if _has_spanning_labels(table.rows):
        notes.append("Only some rows have a first label. It may stand for the rows above or below it too.")
    if table.headings:
        notes.append(f"Its headings, line by line as printed: {table.headings}")
    return notes


def _has_spanning_labels(rows: Rows) -> bool:
    """Whether, of the rows with a second label and figures, only some have a first."""
    labelled = [row for row in rows if len(row) > 2 and shapes.is_word(row[1]) and grid.is_data(row[2:])]
    return len({bool(row[0]) for row in labelled}) > 1


def _may_go_on(table: PageTable, part: PageTable) -> bool:
    """Whether the first table of a page has no header of its own to set it apart from the last of the page before."""
    if not part.header:
        return part.headings in ("", table.headings) or _line_up(table, part)
    are_words = not any(map(grid.is_data, [*table.rows, *part.rows]))  # so its first row may be no header
    return part.header[1:] == table.header[1:] or (are_words and _line_up(table, part))


def _goes_on(table: PageTable, part: PageTable, before: Page, page: Page) -> bool:
    """Whether the part has the table's columns and no new title, and the table fills its page or its title recurs.

    A title that recurs with an addition may also be that of the same table for another subject, which has its labels.
    """
    same_header = bool(part.header) and part.header == table.header
    if table.is_unsure or part.is_unsure or not (same_header or _line_up(table, part)):
        return False
    has_other_corner = part.header[1:] == table.header[1:] and part.header != table.header
    if has_other_corner or _has_new_title(part, before):
        return False
    if _new_lines(part, before):
        return not _has_the_labels_of(table, part)
    feet = [_plain(line) for line in page.tables[-1].below]
    return table.is_low and all(_recurs(line, feet) for line in table.below)


def _has_new_title(part: PageTable, before: Page) -> bool:
    """Whether the lines above a part do more than repeat those of the page before, with an addition."""
    heads, own = _heads(before), list(map(_plain, part.above))
    bare = [_ADDITION.sub("", line) for line in _new_lines(part, before)]
    brackets = [line for line in before.tables[0].above if _ADDITION.fullmatch(line)]
    has_other_units = "" in bare and not all(_recurs(line, own) for line in brackets)
    return has_other_units or not all(_recurs(line, heads) for line in bare)


def _new_lines(part: PageTable, before: Page) -> list[str]:
    heads = _heads(before)
    return [line for line in part.above if not _recurs(line, heads)]


def _has_the_labels_of(table: PageTable, part: PageTable) -> bool:
    labels = {row[0] for row in table.rows}
    return sum(row[0] in labels for row in part.rows) * 2 > len(part.rows)


def _line_up(table: PageTable, part: PageTable) -> bool:
    if not table.columns or len(table.columns) != len(part.columns):
        return False
    pairs = zip(table.columns, part.columns, strict=True)
    return all(left < end + NEAR and start < right + NEAR for (left, right), (start, end) in pairs)


def _recurs(line: str, others: list[str]) -> bool:
    return not _plain(line) or _plain(line) in others


def _plain(line: str) -> str:
    """A running head or foot without what changes from page to page."""
    return re.sub(r"\W+", "", _PAGE_NUMBER.sub("", line)).casefold()


def _extend(whole: Table, last: PageTable, part: PageTable, page: Page) -> None:
    if part.header != last.header:
        rows = [part.header, *part.rows] if part.header else part.rows
        page.text = page.text.replace(part.text, text_of(last.header, rows), 1)
        part.header, part.rows = last.header, rows
    whole.rows += part.rows

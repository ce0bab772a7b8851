"""A grid's header, rows and counts, as lines."""

from typing import NamedTuple

from rich.cells import cell_len
from textual.content import Content

from teamroom.tui import describe
from teamroom.tui.screen.state.grid_view import GridView, Look
from teamroom.tui.screen.text import paint
from teamroom.tui.spend import Spend
from teamroom.workspace.grid import columns
from teamroom.workspace.grid.grid import Row
from teamroom.workspace.text.wording import duration, plural


class Sign(NamedTuple):
    mark: str
    style: str
    words: str


SIGNS: dict[Look, Sign] = {
    "supported": Sign("✓", "$text-success", "supported"),
    "flagged": Sign("✗", "$text-error", "flagged"),
    "unchecked": Sign("?", "$text-warning", "unchecked"),
    "corrected": Sign("*", "$text-accent", "corrected"),
    "not stated": Sign("–", paint.MUTED, "not stated"),
    "unreadable": Sign("!", "$text-warning", "could not be read"),
    "not yet checked": Sign("◐", paint.MUTED, "not yet checked"),
    "not yet asked": Sign("○", paint.MUTED, "not yet asked"),
}
"""Each has a mark of its own, also in ASCII, so that none is told by colour alone."""
RULE = paint.text(" │ ", "$edge")
MARK = 2
"""The cells at a column's end that its marks take."""
NARROWEST, WIDEST = 12, 60
"""For a column of text."""


class Slot(NamedTuple):
    """A column that is in view."""

    column: int
    width: int


def widths(view: GridView, room: int) -> list[int]:
    """Each column's width. Those of text give way, down to a width that can be read, so that more fit in the room."""
    source = min(max(view.measures[0].longest_text, len(columns.SOURCE) + MARK), max(room // 4, 8))
    wanted = []
    for column, measure in zip(view.grid.columns, view.measures[1:], strict=True):
        expected = {"text": NARROWEST, "date": 10, "number": 7}.get(column.type, 3)
        values = max(measure.width, expected, *map(cell_len, column.choices))
        wanted.append(min(max(values, cell_len(column.name)), WIDEST) + MARK)

    def within(most: int) -> list[int]:
        pairs = zip(wanted, view.grid.columns, view.measures[1:], strict=True)
        kept = (min(each, max(most, own.width + MARK if kind.type == "number" else 0)) for each, kind, own in pairs)
        return [source, *(min(each, max(room - source - RULE.cell_length, MARK + 1)) for each in kept)]

    choices = map(within, range(WIDEST + MARK, NARROWEST + MARK, -1))
    fitting = (each for each in choices if sum(each) + RULE.cell_length * len(wanted) <= room)
    return next(fitting, None) or within(NARROWEST + MARK + 4)


def slots(sizes: list[int], first: int, room: int) -> list[Slot]:
    """The source column, and as many whole ones from `first` on as there is room for."""
    found, room = [Slot(0, sizes[0])], room - sizes[0]
    for column in range(first, len(sizes)):
        room -= RULE.cell_length + sizes[column]
        if room < 0 and column > first:
            break
        found.append(Slot(column, sizes[column]))
    return found


def header(view: GridView, shown: list[Slot]) -> Content:
    def title(slot: Slot) -> Content:
        own = view.grid.columns[slot.column - 1] if slot.column else None
        style = "bold $text-primary" if view.chosen is not None and slot.column == view.column else "bold"
        name, arrow = paint.line(own.name if own else columns.SOURCE, style), ""
        if view.sorting and view.sorting.column == slot.column:
            arrow = "↓" if view.sorting.is_descending else "↑"
        is_number = own is not None and own.type == "number"
        return _fitted(name, paint.text(arrow, "bold"), slot.width, to_the_right=is_number)

    return RULE.join([paint.clickable(title(slot), grid_heading=slot.column) for slot in shown])


def line(view: GridView, row: Row, shown: list[Slot], chosen: int | None) -> Content:
    """`chosen` is the column of the chosen cell, if that is in this row."""
    looks, parts = view.looks(row), []
    for column, width in shown:
        if column:
            part = _cell(view, row, column, looks[column - 1], width)
        else:
            part = _name(row.source, width).stylize(paint.MUTED if row.number > 1 else "")
        if column == chosen:
            part = Content.styled(part.plain, "bold reverse")
        parts.append(paint.clickable(part, grid_column=column))
    return RULE.join(parts)


def footer(view: GridView, shown: list[Slot], room: int) -> Content:
    """How many cells there are of each kind, which also tells what the marks mean, and how many columns are hidden."""
    before, after = shown[1].column - 1, len(view.grid.columns) - shown[-1].column
    sides = [f"← {before} more" if before else "", f"{after} more →" if after else ""]
    hidden = paint.text("  ".join(filter(None, sides)), "$text-primary")
    kinds = [(sign, view.tally[look]) for look, sign in SIGNS.items() if view.tally[look]]
    for spelt_out in range(len(kinds), -1, -1):
        counts = [
            paint.joined(
                paint.text(f"{sign.mark} {count:,}", sign.style),
                paint.text(sign.words, paint.MUTED) if at >= len(kinds) - spelt_out or sign.mark == "✗" else None,
            )
            for at, (sign, count) in enumerate(kinds)
        ]
        if (left := paint.joined(*counts, between="  ")).cell_length + hidden.cell_length < room:
            break
    return paint.ends(left, hidden, room)


def title(view: GridView) -> Content:
    rows = plural(view.row_count, "row")
    about = f"{len(view.listed):,} of {rows} to review" if view.is_filtered else rows
    return paint.line(f"{view.file_name} · {about}")


def progress(view: GridView, spend: Spend) -> str:
    """Such as "12 of 40 documents ███░░░░░░░ 30% · $0.12 · about 35s left"."""
    parts = [
        describe.progress(f"{view.answered:,} of {plural(view.documents, 'document')}", view.answered / view.documents),
        spend.known or describe.tokens(spend.tokens),
    ]
    if view.answered == view.documents:
        parts.append("checking")
    elif (seconds := view.seconds_left) is not None:
        step = 5 if seconds < 120 else 60  # so that it does not flicker
        parts.append(f"about {duration(-(-seconds // step) * step).removesuffix('00s')} left")
    return " · ".join(parts)


def _cell(view: GridView, row: Row, column: int, look: Look, width: int) -> Content:
    sign, cell = SIGNS[look], row.cells[column - 1]
    is_number = view.grid.columns[column - 1].type == "number"
    if look == "not yet asked":
        return paint.text(sign.mark.rjust(width), "$edge")
    if cell is None or cell.value is None:
        words = {"unreadable": "unreadable", "flagged": "no value"}.get(look, "not stated")
        value = paint.text(words if len(words) <= width - MARK else "", f"italic {paint.MUTED}")
    else:
        style = "" if look in ("supported", "not yet checked") else sign.style
        value = paint.line(view.measures[column].written(cell.value), style)
    return _fitted(value, paint.text(sign.mark, sign.style), width, to_the_right=is_number)


def _fitted(value: Content, mark: Content, width: int, *, to_the_right: bool) -> Content:
    value = value.truncate(width - MARK, ellipsis=True)
    space = width - MARK - value.cell_length
    value = value.pad_left(space) if to_the_right else value.pad_right(space)
    return value + mark.pad_left(MARK - mark.cell_length)


def _name(source: str, width: int) -> Content:
    """A long name loses its middle, as the names in one pile often differ only at their ends."""
    name = paint.line(source)
    if name.cell_length > width:
        end = name[-(width // 2) :]
        while end.cell_length > width // 2:
            end = end[1:]
        name = name.truncate(width - end.cell_length, ellipsis=True) + end
    return name.truncate(width, pad=True)

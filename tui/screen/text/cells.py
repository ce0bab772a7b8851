"""The evidence for a grid's cell, in words."""

from textual.content import Content

from teamroom.tui.screen.state.grid_view import GridView, look
from teamroom.tui.screen.text import paint
from teamroom.tui.screen.text.grids import SIGNS
from teamroom.workspace.citations import quotes
from teamroom.workspace.grid.grid import Row
from teamroom.workspace.journal.events import Cell

PICKED_OUT = "reverse"


def title(view: GridView, row: Row, column: int) -> str:
    name = view.grid.columns[column - 1].name if column else ""
    number = f", row {row.number}" if len(view.grid.rows_of(row.source)) > 1 else ""
    return " · ".join(filter(None, [name, row.source + number]))


def account(view: GridView, row: Row, column: int, width: int, height: int | None = None) -> list[Content]:
    """A cell's value, verdict, place and passage; for the source column, the whole row.

    With a `height`, there is only as much of the passage as fits, around the quotation. Without one it is whole,
    and the quotation is given first, as it may be far down.
    """
    if not column:
        return _whole_row(view, row, width)
    cell, asked = row.cells[column - 1], view.grid.columns[column - 1]
    sign = SIGNS[look(cell, asked)]
    question = paint.wrapped(paint.line(asked.question, paint.MUTED), width)
    if cell is None:
        return [paint.text(f"{sign.mark} {sign.words}", sign.style), *question]
    reason = cell.reason if cell.reason or cell.value is not None or cell.by_person else "the document does not say"
    verdict = paint.text(": ".join(filter(None, [f"{sign.mark} {sign.words}", reason])), sign.style)
    reading = f"The document was {cell.reading or 'read whole'}." if cell.edition else ""
    is_roomy = height is None or height > 12
    where = paint.line(cell.location, "bold"), paint.line(reading, paint.MUTED)
    place = paint.joined(*where, between="\n" if is_roomy else " · ")
    if is_roomy:
        quotation = paint.line(f"“{cell.quote}”") if cell.quote and height is None else None
        parts = [paint.joined(_value(view, cell, column), verdict, quotation, between="\n"), place]
        lines = [*question, *(line for part in parts if part for line in [paint.BLANK, *paint.wrapped(part, width)])]
    else:
        value = _value(view, cell, column).truncate(width, ellipsis=True)
        lines = paint.wrapped(paint.joined(value, verdict, between="  "), width)[:3]
        lines += [place.truncate(width, ellipsis=True)] if place else []
    if not cell.passage:
        return lines if is_roomy else [*lines, *question]
    return [*lines, *_passage(cell, width, height and max(height - len(lines), 1))]


def questions(view: GridView, width: int) -> list[Content]:
    """What is asked of each document."""
    lines = paint.wrapped(paint.line(f"A row is {view.grid.table.rows}"), width) if view.grid.table.rows else []
    for column in view.grid.columns:
        name = paint.joined(
            paint.line(column.name, "bold"), paint.line("|".join(column.choices) or column.type, paint.MUTED)
        )
        question = paint.line(column.question or "Your own column.")
        lines += [*paint.wrapped(name, width), *paint.wrapped(question, width, Content("  "))]
    return lines


def _value(view: GridView, cell: Cell, column: int) -> Content:
    written = view.measures[column].written(cell.value)
    value = paint.text(f"{written} {cell.unit}".strip() if written else "", "bold")
    printed = paint.line(f"printed as “{cell.printed}”", paint.MUTED) if cell.printed not in ("", written) else None
    return paint.joined(value, printed, between="  ")


def _passage(cell: Cell, width: int, height: int | None) -> list[Content]:
    text = paint.text("\n".join(filter(str.strip, cell.passage.split("\n"))))
    if span := _quoted(cell.quote, text.plain):
        text = text.stylize(PICKED_OUT, *span)
    lines = paint.wrapped(text, width, bar := paint.text("▎", "$edge"), bar)
    if height is None or len(lines) <= height:
        return lines
    quoted = [at for at, line in enumerate(lines) if any(each.style == PICKED_OUT for each in line.spans)] or [0]
    spare = max(height - len(quoted), 0)
    first = min(max(quoted[0] - spare // 2, 0), len(lines) - height)
    return lines[first : first + height]


def _quoted(quote: str, passage: str) -> quotes.Span | None:
    """The quotation with its punctuation, if the passage has it just so."""
    start = passage.find(quote) if quote else -1
    return (start, start + len(quote)) if start >= 0 else quotes.find(quote, passage)


def _whole_row(view: GridView, row: Row, width: int) -> list[Content]:
    lines = []
    for at, (column, cell) in enumerate(zip(view.grid.columns, row.cells, strict=True), 1):
        sign = SIGNS[look(cell, column)]
        written = view.measures[at].written(cell.value if cell else None)
        value = paint.line(written) if written else paint.text(sign.words, f"italic {paint.MUTED}")
        words = paint.joined(paint.line(f"{column.name}:", paint.MUTED), value)
        lines += paint.wrapped(words, width, paint.text(f"{sign.mark} ", sign.style))
    return lines

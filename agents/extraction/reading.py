"""A worker's reading of one document, from its text to its cells."""

from msgspec.structs import replace

from teamroom.agents.extraction import choices, portions, rows
from teamroom.agents.extraction.locating import located
from teamroom.agents.extraction.portions import Portions
from teamroom.agents.extraction.rows import Answer, Row
from teamroom.agents.models.messages import Request, tokens
from teamroom.agents.run import structured
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import with_instructions
from teamroom.workspace.grid import values
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.journal.events import Cell, Column
from teamroom.workspace.sources.collection import SourceDocument
from teamroom.workspace.text.wording import listed, one_line

SHARE = 0.6
"""Of the model's window, the most that a document takes."""
TOO_LONG = "the model's reply was too long, and was cut off"


class _CutOff(Exception):
    """The reply ran out of tokens."""


async def cells_of(
    job: Job, grid: Grid, doc: SourceDocument, columns: list[Column], hint: str = "", most: int | None = None
) -> list[Cell]:
    """Ask the model for these columns of a document, in parts of at `most` so many tokens.

    Cells that the person has corrected are left out. After a reply that is cut off, less is asked for at once.
    """
    model, table, known = await job.model(), grid.table, _known_rows(grid, doc, columns)
    window = model.window
    shown = portions.of(doc, columns, most or int(window * SHARE), has_many_rows=bool(table.rows))
    notes, replies = _notes(doc, shown, known, hint), []
    is_small, doing = model.profile.is_small, f"reading {one_line(doc.name, 60)}"
    for text in shown.texts:
        request = with_instructions(job, rows.request(columns, table.rows, text, notes, is_small=is_small))
        try:
            reply = await _ask(job, request, columns, doing)
        except _CutOff:
            if known or not table.rows:
                return await _by_halves_of_the_columns(job, grid, doc, columns, hint)
            half = tokens(text) // 2 + 1
            if len(portions.of(doc, columns, half, has_many_rows=True).texts) > len(shown.texts):
                return await cells_of(job, grid, doc, columns, hint, half)
            return unreadable(grid, doc.name, columns, TOO_LONG)
        if (await job.model()).window < window:  # the text was measured for a larger one, and may have been cut
            return await cells_of(job, grid, doc, columns, hint)
        if reply is None:
            return unreadable(grid, doc.name, columns, "the model's reply could not be read, twice")
        if is_small and not table.rows:
            reply.rows[:] = [await choices.looked_at_again(job, request, columns, row, doing) for row in reply.rows]
        replies.append(reply)
    parts, illegible = [each.rows for each in replies], "; ".join(filter(None, (each.illegible for each in replies)))
    if table.rows and not known:  # each part has rows of its own
        found = [[row] for part in parts for row in part]
    else:
        found = _lined_up(parts, at_least=0 if table.rows else 1)
    if known and len(found) != len(known):
        return unreadable(grid, doc.name, columns, f"the model gave {len(found)} rows where the table has {len(known)}")
    mark, cells = values.decimal_mark("\n".join(shown.texts)), []
    for number, readings in enumerate(found or [[]], 1):  # with no rows, empty cells record that it was asked
        for column in columns:
            blank = _blank(grid, doc.name, column, number, len(found))
            blank.origin, blank.edition, blank.reading = doc.origin, doc.edition, shown.how
            answers = [reading[column.name] for reading in readings] or [Answer()]
            cells.append(_one_of([located(blank, column, answer, doc, mark) for answer in answers], doc, shown))
    return _not_the_persons(grid, [_if_illegible(cell, illegible) for cell in cells])


async def _by_halves_of_the_columns(
    job: Job, grid: Grid, doc: SourceDocument, columns: list[Column], hint: str
) -> list[Cell]:
    if half := len(columns) // 2:
        cells = await cells_of(job, grid, doc, columns[:half], hint)
        cells += await cells_of(job, grid, doc, columns[half:], hint)
        if len({cell.rows for cell in cells}) <= 1:  # or else the halves do not line up
            return cells
    return unreadable(grid, doc.name, columns, TOO_LONG)


def _if_illegible(cell: Cell, illegible: str) -> Cell:
    """Where a part of the document is garbled, a missing answer may be in it, and so is not "not stated"."""
    if not illegible or cell.value is not None or cell.verdict == "unsupported":
        return cell
    return replace(cell, is_unreadable=True, reason=f"a part of it is garbled: {illegible}", rows=max(cell.rows, 1))


def _notes(doc: SourceDocument, shown: Portions, known: list[str], hint: str) -> list[str]:
    """What the model is told after the document."""
    notes = [f"That is {doc.name}. {' '.join(doc.about.notices)}".strip()]
    if shown.how:
        notes.append("It is only a part of the document. Give null for whatever this part does not settle.")
    if known:
        notes.append("\n".join(["Give exactly these rows, in this order:", *known]))
    if hint:
        notes.append(f"The person says: {hint}")
    return notes


def _lined_up(parts: list[list[Row]], at_least: int) -> list[list[Row]]:
    """For each row, what each part of the document gave for it."""
    count = max(at_least, *map(len, parts))
    return [[part[at] for part in parts if at < len(part)] for at in range(count)]


def unreadable(grid: Grid, name: str, columns: list[Column], why: str) -> list[Cell]:
    """Cells that say why a document gave no answer. The next filling tries them again."""
    count = max(len(grid.all_rows_of(name)), 1)
    blanks = (_blank(grid, name, column, row, count) for row in range(1, count + 1) for column in columns)
    return _not_the_persons(grid, [replace(each, is_unreadable=True, is_to_retry=True, reason=why) for each in blanks])


async def _ask(job: Job, request: Request, columns: list[Column], doing: str) -> rows.Reply | None:
    for asked in (request, structured.once_more(request)):
        if (reply := await structured.reply_to(job, asked, doing)).cut_off:
            raise _CutOff
        if (found := rows.read(structured.fields(reply, asked), columns)) is not None:
            return found
    return None


def _known_rows(grid: Grid, doc: SourceDocument, columns: list[Column]) -> list[str]:
    """The rows that answers must line up with, where a document has several and only some columns are asked."""
    asked, lines = {each.name for each in columns}, []
    for row in grid.all_rows_of(doc.name):
        current = [cell for cell in row.cells if cell and cell.edition == doc.edition and cell.value is not None]
        kept = [f"{cell.column}: {one_line(str(cell.value), 80)}" for cell in current if cell.column not in asked]
        lines.append(f"{row.number}. {'; '.join(kept[:4])}" if kept else "")
    return lines if any(lines) and (grid.table.rows or len(lines) > 1) else []


def _blank(grid: Grid, source: str, column: Column, row: int, rows: int) -> Cell:
    asked = grid.table.key_of(column)
    return Cell(file_name=grid.file_name, source=source, column=column.name, row=row, rows=rows, asked=asked)


def _one_of(readings: list[Cell], doc: SourceDocument, shown: Portions) -> Cell:
    """One cell from the answers of a document's parts. If they differ, the conflict is shown."""
    placed = [each for each in readings if each.awaits_judge]
    if not (found := placed or [each for each in readings if each.verdict == "unsupported"]):
        silent = next((each for each in readings if each.value is not None), readings[0])
        gaps = [silent.reason, shown.how if shown.is_searched else "", *doc.about.notices]
        return replace(silent, reason="; ".join(filter(None, gaps)))
    others = {each.value: each for each in found if each.value != found[0].value}
    if not others:
        return found[0]
    conflicts = listed([f"{one_line(str(each.value), 80)} ({each.location})" for each in others.values()], 4)
    return replace(found[0], verdict="unsupported", reason=f"another part gives {conflicts}", awaits_judge=False)


def _not_the_persons(grid: Grid, cells: list[Cell]) -> list[Cell]:
    theirs = {(each.row, each.column) for each in grid.cells_of(cells[0].source) if each.by_person}
    return [each for each in cells if (each.row, each.column) not in theirs]

"""The note with which a refresh ends: what moved and why. Code writes it, from the journal."""

from teamroom.agents.claims import reports
from teamroom.agents.extraction import table_run
from teamroom.agents.refresh import editing, journaled
from teamroom.agents.refresh.rechecking import Recheck
from teamroom.agents.run.job import Job
from teamroom.workspace.citations import checking
from teamroom.workspace.grid import values
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.journal import events as ev
from teamroom.workspace.review import verdicts
from teamroom.workspace.status import drawings
from teamroom.workspace.status.records import Item
from teamroom.workspace.status.wording import quoted
from teamroom.workspace.text.wording import listed, one_line, plural

LISTED = 20


def obstacle(item: Item) -> str:
    return "; ".join(f"{each.name} cannot be reached ({each.why})" for each in item.obstacles) + "."


def of_run(job: Job, order: ev.RefreshOrder) -> tuple[str, bool]:
    """The note, and whether nothing in it fails the run."""
    run, parts, is_sound = job.run, [order.why], True
    for name in run.state.tables:
        now = Grid.load(run.services.journal, name)
        lines, has_no_faults = table_run.account(run, now)
        before = Grid.load(run.services.journal, name, run.state.began)
        parts.append("\n".join([lines[0], *_bullets(_rows_changed(before, now)), *lines[1:]]))
        is_sound &= has_no_faults
    saved = [name for name, tool in run.state.written_by.items() if tool == "query_table"]
    parts += [f"Worked out again: {listed(saved)}."] if saved else []
    for each in {each.file_name: each for each in journaled.events(job, ev.Refreshed)}.values():
        parts.append(each.note)
        is_sound &= not ((each.left or run.options.strict) and _has_failures(job, each.file_name))
    drawn = {each.first.seq: each.latest for each in drawings.every(run.services.journal, run.state.began)}
    for drawing in (each for each in drawings.every(run.services.journal) if each.first.seq in order.charts):
        parts.append(_chart_changed(drawn[drawing.first.seq], drawing.latest))
    return "\n\n".join(filter(None, parts)) or "Nothing had to change.", is_sound


def of_document(job: Job, name: str, revisions: list[ev.Revised], result: Recheck, unread: list[str]) -> str:
    made = [r for each in revisions for at, r in enumerate(each.rewordings) if editing.is_made(job, each, at)]
    lines = [line for each in made for line in _reworded(each)]
    changed = {checking.words_of(text) for each in made for text in (each.new or "", *each.after)}
    passed = [each for each in result.judged if each.claims and each.claims[0].verdict == "supported"]
    held = [each for each in passed if each.statement.sentence.text in result.text.unchanged]
    held = [each for each in held if checking.words_of(each.statement.sentence.text) not in changed]
    heading = f"{name} is revised in {plural(len(lines), 'place')}." if lines else f"{name}: no sentence was changed."
    also = f" Checked again, and left as they were: {plural(len(held), 'sentence')}." if held else ""
    failed = [each.claims[0] for each in result.judged if each.claims and each.claims[0].verdict != "supported"]
    doubts = [f"{'Flagged' if each.is_flagged else 'Unchecked'}: {reports.line(each)}" for each in failed]
    remarks = [f"Yours, and left as it is: {remark}" for each in revisions for remark in each.remarks]
    if unread:
        remarks.append(f"Could not be read: {listed(unread)}.")
    if result.has_unweighed_news:
        remarks.append("A small model adds nothing for a new source, and can miss a sentence that one upsets.")
    return "\n".join([heading + also, *_bullets(lines), *_bullets(doubts), *_bullets(remarks)])


def _has_failures(job: Job, name: str) -> bool:
    report = verdicts.reports(job.run.services.journal, name)[-1]
    return any(each.is_flagged or (job.run.options.strict and each.verdict == "unchecked") for each in report.claims)


def _reworded(rewording: ev.Rewording) -> list[str]:
    why, lines = f" ({rewording.why.rstrip('.')})" if rewording.why else "", []
    if rewording.new and checking.words_of(rewording.new) != checking.words_of(rewording.old):
        lines.append(f"Now {quoted(rewording.new)}")
    elif rewording.new == "":
        lines.append(f"Cut {quoted(rewording.old)}")
    lines += [f"Added {quoted(each)}" for each in (*rewording.after, *rewording.paragraphs)]
    return [*lines[:-1], lines[-1] + why] if lines else []


def _rows_changed(before: Grid, now: Grid) -> list[str]:
    def editions(grid: Grid, name: str) -> set[str]:
        return {cell.edition for cell in grid.cells_of(name) if cell.edition}

    were, are = set(before.table.sources), set(now.table.sources)
    gone = {name: editions(before, name) for name in before.table.sources if name not in are}
    by_edition = {edition: name for name, own in gone.items() for edition in own}
    lines = []
    for name in now.table.sources:
        if name in were:
            lines += _cells_changed(name, before, now)
        elif former := next(filter(None, (by_edition.pop(each, None) for each in editions(now, name))), None):
            lines.append(f"{former} is now {name}")
            gone.pop(former, None)
        else:
            lines.append(f"Added {name}")
    return [*lines, *(f"Removed {name}" for name in gone)]


def _cells_changed(name: str, before: Grid, now: Grid) -> list[str]:
    old, new = before.rows_of(name), now.rows_of(name)
    if len(old) != len(new) or before.columns != now.columns:
        return [f"{name} has {plural(len(new), 'row')}, and had {len(old):,}"] if len(old) != len(new) else []
    changes = [
        f"{column.name} {_value(was)} → {_value(cell.value)}"
        for one, other in zip(old, new, strict=True)
        for column, was, cell in zip(now.columns, one.values, other.cells, strict=True)
        if cell and not cell.by_person and cell.value != was
    ]
    return [f"{name}: {listed(changes, 8)}"] if changes else []


def _chart_changed(old: ev.Chart, new: ev.Chart) -> str:
    was, now = ({bar.label: bar.value for bar in chart.data} for chart in (old, new))
    changes = [f"{label} {was[label]} → {value}" for label, value in now.items() if was.get(label, value) != value]
    changes += [f"{label} {value} added" for label, value in now.items() if label not in was]
    changes += [f"{label} removed" for label in was if label not in now]
    notes = [each for each in new.notes if each not in old.notes]
    said = " ".join(filter(None, [f"{listed(changes, 8)}." if changes else "", *notes]))
    return f"The chart “{one_line(new.title, 80)}”: {said}" if said else ""


def _value(value: ev.CellValue) -> str:
    return one_line(values.written(value), 40) or "(empty)"


def _bullets(lines: list[str]) -> list[str]:
    more = [f"and {len(lines) - LISTED:,} more"] if len(lines) > LISTED else []
    return [f"- {line}" for line in (*lines[:LISTED], *more)]

"""Bar and line charts. Counts come from code."""

import asyncio
from contextlib import suppress
from typing import Annotated

from pydantic import BaseModel, Field, FiniteFloat, PositiveInt

from teamroom.agents.retrieval.source_store import SourceStore
from teamroom.agents.tools import filled_tables, passages
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.result import ToolError
from teamroom.agents.tools.tool import tool
from teamroom.workspace import documents
from teamroom.workspace.citations import frequencies
from teamroom.workspace.citations.frequencies import Unit
from teamroom.workspace.documents.document import Table
from teamroom.workspace.documents.tables import bars, columns, results
from teamroom.workspace.documents.tables.results import Input
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal.events import Bar, Chart, ChartKind, Outcome
from teamroom.workspace.text import counting, numbers

MOST_BARS = 1000
SLIP = 3
"""How far a model's count of a rare word may be from the truth. That of a common one may be double."""


class Datum(BaseModel):
    label: str
    value: FiniteFloat


@tool(delivers="chart")
async def chart_text(context: ToolContext, file_name: str, unit: Unit, top: PositiveInt | None = None) -> str:
    """Count a file's words or characters, and show a bar chart of them, or of the commonest `top`."""
    return _show(context, await count_file(context.sources, file_name, unit, top))


@tool(delivers="chart")
async def generate_bar_chart(
    context: ToolContext,
    title: str,
    data: Annotated[list[Datum], Field(min_length=1, max_length=MOST_BARS)],
    kind: ChartKind = "bar",
    label_axis: str = "",
    value_axis: str = "",
) -> str:
    """Chart numbers that you were given or have found: as bars, or as a line for a series over time.
    label_axis and value_axis are the axes' titles. For counts of a text, use chart_text.
    A line ![its title](chart) places a chart in a document."""
    given = [Bar(datum.label, int(datum.value) if datum.value.is_integer() else datum.value) for datum in data]
    if name := _miscounted(context, given):
        advice = "Use chart_text, which counts exactly. If they are not, call again."
        raise ToolError(f"These look like your own counts of {name}. {advice}", Outcome.QUESTIONED)
    chart = Chart(title=title, data=given, kind=kind, axes=(label_axis, value_axis), notes=_notes_on(context, given))
    return _show(context, chart)


@tool(delivers="chart")
async def chart_table(
    context: ToolContext, file_name: str, label_column: str, value_column: str, kind: ChartKind = "bar"
) -> str:
    """Chart two columns of a table, as bars or a line. file_name is a file, or the source id of a query's result.
    A line ![its title](chart) places a chart in a document."""
    result = context.history.sources.get(file_name.strip("[] ").upper())
    if result and result.is_computed and not result.query:  # a filled table, as fill_table showed it
        file_name, result = result.title, None
    if result:
        if result.withdrawn:
            raise Problem(f"{result.id} is withdrawn, as its file is no longer as it was read. Run the query again.")
        name, origins, hash = result.title, result.origins, ""
        tables, notices = [results.as_table(passages.store(context, result).text)], list(result.notes)
    else:
        name, content = context.sources.find(file_name)
        origins, hash = [context.sources.origin(name)], digest(content)
        hash = "" if passages.is_by_agents(context, origins[0], hash) else hash
        tables, notices = await _tables_in(context, Input("data", name, content, None), [label_column, value_column])
    if any(each in context.sources.rejected for each in origins):
        raise Problem(f"The person has rejected {name}. Use another source.")
    found = await asyncio.to_thread(bars.bars, tables, name, label_column, value_column)
    found.notes += notices
    if len(found.data) > MOST_BARS:
        found.notes.append(f"Only the first {MOST_BARS:,} rows of {len(found.data):,} are shown.")
    chart = Chart(title=found.title, file_name=name, data=found.data[:MOST_BARS], kind=kind, axes=found.axes)
    chart.hash, chart.notes = hash, results.as_notes(found.notes)
    for note in chart.notes:
        context.agent.warn(f"{name}: {note}")
    return " ".join([_show(context, chart), *chart.notes])


async def _tables_in(context: ToolContext, file: Input, charted: list[str]) -> tuple[list[Table], list[str]]:
    """A file's tables, and what is to be said of them."""
    if not (grid := filled_tables.grid_in(context, file)):
        return await asyncio.to_thread(columns.tables_of, file.content, file.file_name)
    left_out, cells = filled_tables.leave_out_rejected(context, grid), filled_tables.as_csv(file, grid)
    tables, notices = await asyncio.to_thread(columns.tables_of, cells.content, cells.file_name)
    names = [each.name for each in grid.columns if each.name.casefold() in map(str.casefold, charted)]
    return tables, [*notices, *await filled_tables.notes(context, grid, names), *left_out]


async def count_file(sources: SourceStore, file_name: str, unit: Unit, top: int | None) -> Chart:
    name, content = sources.find(file_name)
    text, hash = await asyncio.to_thread(documents.text_of, content, name), digest(content)
    data = await asyncio.to_thread(frequencies.count, text, unit, min(top or MOST_BARS, MOST_BARS))
    if not data:
        raise Problem(f"{name} has no {unit} to count.")
    return Chart(title=frequencies.chart_title(name, unit), file_name=name, data=data, unit=unit, hash=hash, top=top)


def _notes_on(context: ToolContext, drawn: list[Bar]) -> tuple[str, ...]:
    """The notes of each query's result that these values could have been copied from."""
    values = {abs(bar.value) for bar in drawn}
    noted = (each for each in context.history.sources.values() if each.notes and not each.withdrawn)
    copied = (each for each in noted if len(values & numbers.in_text(each.text)) * 2 >= len(values))
    return results.as_notes(note for each in copied for note in each.notes)


def _show(context: ToolContext, chart: Chart) -> str:
    shown = context.charts
    if not shown or (shown[-1].title, shown[-1].data, shown[-1].kind) != (chart.title, chart.data, chart.kind):
        context.agent.emit(chart)
    return chart_summary(chart)


def chart_summary(chart: Chart) -> str:
    first = ", ".join(f"{bar.label} {bar.value}" for bar in chart.data[:8])
    summary = f"Charted “{chart.title}”: {first}{', …' if len(chart.data) > 8 else '.'}"
    top = max(chart.data, key=lambda bar: bar.value, default=None)
    if top and top is not chart.data[0] and sum(bar.value == top.value for bar in chart.data) == 1:
        summary += f" The highest is {top.label}, at {top.value}."
    return summary


def _miscounted(context: ToolContext, drawn: list[Bar]) -> str | None:
    """The name of a file whose words or characters the model seems to have counted itself, and wrongly.

    Values that the person, a tool or a source gave are not suspect, nor are any that no miscount would give. A job is
    told this only once.
    """
    history, values = context.history, [bar.value for bar in drawn]
    was_told = any(result.outcome is Outcome.QUESTIONED for result in context.calls.tried.values())
    if was_told or not all(isinstance(value, int) and value >= 0 for value in values):
        return None
    given = numbers.in_text(
        " ".join([history.goal, *(each.text for each in history.told), *(s.text for s in history.sources.values())])
    )
    for name in (name for name in {*history.files, *context.calls.seen} if not name.lower().endswith(documents.TABLES)):
        with suppress(Problem):
            text = documents.text_of(context.sources.find(name)[1], name)
            if set(values) <= {round(each) for each in given | numbers.in_text(text)}:
                continue
            if any(_is_a_miscount(drawn, frequencies.count(text, unit)) for unit in ("words", "characters")):
                return name
    return None


def _is_a_miscount(drawn: list[Bar], true: list[Bar]) -> bool:
    """Whether most labels were counted, and their values near the counts but not right."""
    counts = {bar.label: bar.value for bar in true}
    pairs = [(bar.value, counts[label]) for bar in drawn if (label := counting.fold(bar.label)) in counts]
    is_near = all(abs(value - count) <= max(count, SLIP) for value, count in pairs)
    is_right = len(pairs) == len(drawn) and all(value == count for value, count in pairs)
    return len(pairs) * 2 > len(drawn) and is_near and not is_right

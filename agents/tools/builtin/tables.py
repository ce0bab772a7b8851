"""Computing from a table with SQL. The result is a source, so a figure that was worked out can be cited and checked."""

from teamroom.agents.models import window
from teamroom.agents.models.messages import tokens
from teamroom.agents.tools import passages
from teamroom.agents.tools.context import ToolContext
from teamroom.agents.tools.tool import tool
from teamroom.workspace.documents import workers
from teamroom.workspace.documents.tables import results
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal.events import Source
from teamroom.workspace.text.wording import plural

NO_ROWS = "The query gave no rows, or only NULL."


@tool(delivers="finding")
async def query_table(context: ToolContext, file_name: str, sql: str, sheet: str | None = None) -> str:
    """Run one SELECT (DuckDB SQL) on a CSV file, a sheet or a document's table, which is called data. Use it for any
    sum, count or ranking. The result is a source, which you can cite, and chart by its id with chart_table."""
    name, content = context.sources.find(file_name, large=True)
    if (origin := context.sources.origin(name)) in context.sources.rejected:
        raise Problem(f"The person has rejected {name}. Use another source.")
    result: results.Result = await context.sources.in_background(
        lambda progress: workers.call("tables.query.run", content, name, sql, sheet, progress=progress)
    )
    for note in result.notes:
        context.agent.warn(f"{name}: {note}")
    if result.is_empty:
        return window.clip(f"{NO_ROWS}\n\n{result.about}", context.budget)
    rows, notes = result.rows, list(result.notes)
    while len(rows) > 2 and tokens(results.as_text(rows)) > context.budget:
        rows = rows[: max(len(rows) * 3 // 4, 2)]
    if len(rows) < len(result.rows):
        notes.append(f"Only {plural(len(rows) - 1, 'row')} of the result fit here. Narrow the query.")
    place = f"{name}{f', {sheet}' if sheet else ''}: {' '.join(sql.split()).rstrip(';')}"
    source = Source(id="", title=name, location=place, text=results.as_text(rows), origin=origin, is_computed=True)
    source.edition = digest(content)
    return "\n".join([*passages.show(context, [source]), *notes])

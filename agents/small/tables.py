"""A small model's work with tables: the columns to ask of a pile of documents, a query, and a chart."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from teamroom.agents.deliverables import file
from teamroom.agents.models import window
from teamroom.agents.models.messages import examples, record
from teamroom.agents.models.wire.json_text import unfenced
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_of
from teamroom.agents.small.prompting import (
    BUDGET,
    call,
    question,
    render,
    request,
    task_and_steers,
    write_out,
)
from teamroom.agents.tools import filled_tables
from teamroom.workspace.documents import workers
from teamroom.workspace.documents.tables import bars, columns
from teamroom.workspace.documents.tables.results import Input
from teamroom.workspace.errors import Problem
from teamroom.workspace.grid import grid as grids
from teamroom.workspace.grid import lookup
from teamroom.workspace.journal.events import Column
from teamroom.workspace.text import file_names
from teamroom.workspace.text.wording import shorten

_TYPE = {
    "anyOf": [{"enum": ["text", "number", "date", "yes/no"]}, {"type": "string", "pattern": "^[a-z ]+([|][a-z ]+)+$"}]
}
_COLUMN = record(name={"type": "string", "maxLength": 30}, question={"type": "string", "maxLength": 160}, type=_TYPE)


async def fill(job: Job, _: str) -> None:
    """Have the model propose columns, having seen how a document begins. A question adds to the table that is there."""
    journal, docs = job.run.services.journal, list((await job.run.sources.read_all()).files.values())[:1]
    named = [name for name in file_names.candidates(job.task) if name.lower().endswith(grids.ENDINGS)]
    earlier = [name for name in grids.names(journal) if job.run.folder.has(name)][-1:]
    name = next(iter(named or earlier), file.free_name(job, "table.xlsx"))
    known = [c for c in grids.Grid.load(journal, name).columns if c.question and job.run.folder.has(name)]
    job.run.sources.expose("fill_table")
    lines = ["One of the documents begins:", shorten("\n".join(p.text for doc in docs for p in doc.passages[:3]), 500)]
    lines.append(f"\nThe table has already: {', '.join(map(_as_had, known))}" if known else "")
    schema = {"type": "array", "items": _COLUMN, "minItems": int(not known), "maxItems": 8}
    said = await question(job, "columns", "\n".join([*lines, f"Request: {task_and_steers(job)}"]), columns=schema)
    new = [each for each in said.get("columns") or [] if isinstance(each, dict)]
    kept = [{"name": c.name, "question": c.question, "type": "|".join(c.choices) or c.type} for c in known]
    wanted = {str(each.get("name")).casefold(): each for each in [*kept, *new, *kept]}
    call(job, "fill_table", file_name=name, columns=list(wanted.values()))


def _as_had(column: Column) -> str:
    """Or the model has every document read again for its year."""
    return f"{column.name}, year and month (from {column.name})" if column.type == "date" else column.name


async def query(job: Job, name: str) -> None:
    about = ""
    with suppress(Problem):  # the call will meet it too, and report it
        table = Input("data", *job.run.sources.find(name, large=True), None)
        if grid := lookup.in_file(job.run.files, table.file_name, table.content):
            table = filled_tables.as_csv(table, grid)
        about = await asyncio.to_thread(workers.call, "tables.query.describe", table.content, table.file_name)
    failed = [(each.arguments["sql"], each.result.partition("\n\n")[0]) for each in job.chat.calls("query_table")]
    again = "\n".join(["Not this one, which failed:", *failed[-1]]) if failed else ""
    asked = request(job, render(job, "query", about=window.clip(about, BUDGET), again=again))
    asked = replace(asked, turns=[*examples("query"), *asked.turns])
    asked = replace(asked, grammar=r'root ::= "```sql\nSELECT " [^`]+ "```"', temperature=0.8 if failed else 0)
    await write_out(job, asked, lambda sql: call_of("query_table", file_name=name, sql=unfenced(sql)))


def axes(job: Job, name: str) -> tuple[list[str], list[str]]:
    """The table's columns of text, and those of figures. One that cannot be read has neither."""
    with suppress(Problem):
        return bars.kinds(columns.tables_of(job.run.sources.find(name)[1], name)[0])
    return [], []


async def chart(job: Job, name: str) -> None:
    """Have the model pick the columns. Shown the rows too, it takes the first column whatever was asked."""
    labels, values = axes(job, name)
    choices = {"label_column": [*labels, *values], "value_column": values, "kind": ["bar", "line"]}
    shown = f"Text columns: {', '.join(labels)}\nNumber columns: {', '.join(values)}\nRequest: {task_and_steers(job)}"
    said = await question(job, "chart", shown, **{key: {"enum": each} for key, each in choices.items()})
    call(job, "chart_table", file_name=name, **{key: said.get(key) for key in choices})

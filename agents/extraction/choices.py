"""A second look at a small model's choices. Given a list, it picks from it even where the document says no such thing.

Asked whether the document says so, it mostly knows. The document is still in the server's cache, so that costs little.
"""

from dataclasses import replace

from teamroom.agents import prompts
from teamroom.agents.extraction.rows import Answer, Row
from teamroom.agents.models.messages import Request, Schema, record
from teamroom.agents.run import structured
from teamroom.agents.run.job import Job
from teamroom.workspace.journal.events import Column


async def looked_at_again(job: Job, request: Request, columns: list[Column], row: Row, doing: str) -> Row:
    """The row that `request` gave. A choice that the model denies is made again, and stays in doubt."""

    async def follow_up(prompt: str, name: str, key: str, schema: Schema) -> object:
        (turn,) = request.turns
        turns = [replace(turn, text=f"{turn.text}\n{prompt}")]
        asked = replace(request, turns=turns, schema=record(**{key: schema}), schema_name=name)
        return structured.fields(await structured.reply_to(job, asked, doing), asked).get(key)

    checked = dict(row)
    for column in (each for each in columns if row[each.name].value in each.choices):
        first = row[column.name].value
        says_so, choose_again = (
            prompts.render(each, name=column.name.replace("_", " "), value=first)
            for each in ("row_says_so", "row_choose_again")
        )
        if await follow_up(says_so, "claims", "says_so", {"type": "boolean"}) is False:
            second = await follow_up(choose_again, "row", column.name, {"enum": list(column.choices)})
            doubt = f"the model found that the document does not say “{first}”, which was its first choice"
            checked[column.name] = Answer(second if second in column.choices else first, doubt=doubt)
    return checked

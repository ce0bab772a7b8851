"""Model calls for structured output, which code reads and which is no part of a job's conversation."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from teamroom.agents.models.messages import ModelError, Reply, Request
from teamroom.agents.models.wire.json_text import json_object
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import complete, ready_model, recover

Fields = dict[str, Any]
ONCE_MORE = "Your last reply could not be read. Reply with one whole JSON object of the form asked for, and no more."


async def ask(job: Job, request: Request, doing: str, keep: Callable[[Fields], object]) -> None:
    """Call the model and pass the reply's fields to `keep`.

    `doing` is the label that clients show meanwhile. An unreadable reply gives no fields. If the call must be made
    again, `keep` is not called.
    """
    await call(job, request, doing, lambda reply: keep(fields(reply, request)))


async def reply_to(job: Job, request: Request, doing: str) -> Reply:
    """Call the model until it has replied, for a request that a steer or a change of model leaves as it is."""
    replies: list[Reply] = []
    while not replies:
        await call(job, request, doing, replies.append)
    return replies[0]


async def call(job: Job, request: Request, doing: str, keep: Callable[[Reply], object]) -> None:
    """Call the model and pass its reply to `keep`, unless the call must be made again."""
    if model := await ready_model(job):
        try:
            await complete(job, model, request, keep, doing)
        except ModelError as error:
            await recover(job, model, error)


def once_more(request: Request) -> Request:
    """The request to send after an unreadable reply to this one."""
    *earlier, last = request.turns
    return replace(request, turns=[*earlier, replace(last, text=f"{last.text}\n\n{ONCE_MORE}")], fresh=True)


def fields(reply: Reply, request: Request) -> Fields:
    """The reply's JSON object, or an empty one. It may be in a tool call, as some servers make a schema a tool."""
    text = next((call.arguments for call in reply.calls if call.name == request.schema_name), reply.text)
    return {} if reply.cut_off or reply.looped else json_object(text)

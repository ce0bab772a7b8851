"""Casting the speakers of a debate that has no members."""

from itertools import count

from teamroom.agents import prompts
from teamroom.agents.assignments import briefing
from teamroom.agents.graphs.talk import transcript
from teamroom.agents.models.messages import Request, Turn, record
from teamroom.agents.run import structured
from teamroom.agents.run.job import Job
from teamroom.agents.run.teamwork import teammates
from teamroom.agents.small.strategy import strategy_for
from teamroom.workspace.journal.events import TeammateAdded
from teamroom.workspace.text.wording import one_line

FEWEST, MOST = 2, 4
MODERATOR = "moderator"
_SPEAKER = record(name={"type": "string", "maxLength": 30}, role={"type": "string", "maxLength": 240})
_SCHEMA = record(speakers={"type": "array", "items": _SPEAKER, "minItems": 3, "maxItems": MOST})


async def cast(job: Job) -> None:
    """Have the model choose speakers who suit the topic. If it gives too few, the rest get personas later."""

    def keep(fields: structured.Fields) -> None:
        for name, role in _speakers(job, fields.get("speakers")):
            job.emit(TeammateAdded(name=name, role=role, tools=tuple(job.team.tools), model=job.team.model))

    system = prompts.render("cast", language=briefing.language(job))
    request = Request(system, [Turn("user", transcript.opening(job), pinned=True)], schema=_SCHEMA, schema_name="cast")
    await structured.ask(job, strategy_for(await job.model()).for_fields(request), "choosing the speakers", keep)


def _speakers(job: Job, said: object) -> list[tuple[str, str]]:
    """The name and role of each usable speaker in a reply, made up to the fewest with ones who have no role."""
    given = [each for each in (said if isinstance(said, list) else []) if isinstance(each, dict)]
    named = ((one_line(str(each.get("name") or "")), one_line(str(each.get("role") or ""), 600)) for each in given)
    spare = ((f"speaker {number}", "") for number in count(1))
    found: dict[str, tuple[str, str]] = {}
    for candidates, enough in ((named, MOST), (spare, FEWEST)):
        while len(found) < enough and (speaker := next(candidates, None)):
            if speaker[0].casefold() != MODERATOR and not teammates.name_fault(job, speaker[0]):
                found.setdefault(speaker[0].casefold(), speaker)
    return list(found.values())

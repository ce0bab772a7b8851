"""What a talk's own model is asked: who speaks next in a channel, and a debate's speakers, topic and personas."""

from itertools import count

from msgspec import Struct

from teamroom.agents import prompts
from teamroom.agents.assignments import briefing, forms, speech, word_limit
from teamroom.agents.assignments.talk import transcript
from teamroom.agents.models.messages import Request, Turn, record
from teamroom.agents.run import structured
from teamroom.agents.run.job import Job
from teamroom.agents.run.strategy import Strategy
from teamroom.agents.run.teamwork import teammates
from teamroom.agents.teams.roster import Agent
from teamroom.workspace.journal.events import Spoke, TeammateAdded
from teamroom.workspace.text.wording import one_line

NAME = "moderator"
FEWEST_SPEAKERS, MOST_SPEAKERS = 2, 4
_SPEAKER = record(name={"type": "string", "maxLength": 30}, role={"type": "string", "maxLength": 240})
_CAST = record(speakers={"type": "array", "items": _SPEAKER, "minItems": 3, "maxItems": MOST_SPEAKERS})


class _Speaker(Struct):
    name: str
    role: str = ""


def speaker_request(job: Job, names: list[str]) -> Request:
    """The request that asks which of these members speaks next."""
    system = prompts.render("pick", members=transcript.introductions(job, job.team.members))
    question = f"{job.retries.feedback} {prompts.render('talk.who', names=' or '.join(names))}".strip()
    asked = [*transcript.as_turns(job, job.name), Turn("user", question, pinned=True)]
    return Request(system, asked, schema=record(next={"enum": names}))


async def cast(job: Job, strategy: Strategy) -> None:
    """Have the model choose speakers who suit the topic. If it gives too few, the rest get personas later."""
    taken = set[str]()

    def add(name: str, role: str = "") -> None:
        is_free = name.casefold() not in (NAME, *taken) and not teammates.name_fault(job, name)
        if is_free and len(taken) < MOST_SPEAKERS:
            taken.add(name.casefold())
            job.emit(TeammateAdded(name=name, role=role, tools=tuple(job.team.tools), model=job.team.model))

    def keep(fields: structured.Fields) -> None:
        for each in forms.items(fields.get("speakers"), _Speaker):
            add(one_line(each.name), one_line(each.role, 600))
        numbers = count(1)
        while len(taken) < FEWEST_SPEAKERS:
            add(f"speaker {next(numbers)}")

    request = forms.request("cast", transcript.opening(job), _CAST, language=briefing.language(job))
    await structured.ask(job, strategy.for_fields(request), "choosing the speakers", keep)


def without_persona(job: Job) -> list[str]:
    """The agents that have neither a role nor a persona yet."""
    given, roster = {each.to for each in transcript.entries(job, "persona")}, job.run.roster
    members = {name: roster.members[name] for name in job.team.members if not roster.is_played_by_person(name)}
    return [name for name, each in members.items() if isinstance(each, Agent) and not each.role and name not in given]


def setting_request(job: Job) -> Request:
    """The request for a sharper topic or, once there is one, for the next missing persona."""
    if topics := transcript.entries(job, "topic"):
        others = "".join(f"\n{each.to}: {each.text}" for each in transcript.entries(job, "persona"))
        asked = prompts.render("talk.persona", topic=topics[0].text, others=others, name=without_persona(job)[0])
    else:
        asked = "\n".join(filter(None, [transcript.opening(job), transcript.as_text(job, job.name)]))
    limit = job.team.word_limit
    system = prompts.render("persona" if topics else "topic", limit=limit, language=briefing.language(job))
    turns = [Turn("user", asked, pinned=True), *job.chat.turns]
    return Request(system, turns, enough=word_limit.overruns(limit), grammar=r"root ::= [^\n]+")


def announce(job: Job) -> None:
    """Post the topic or persona in the model's reply, or a default if it has none, so that the debate goes on."""
    said = speech.cue(job.chat.reply.text)[0] if job.chat.reply else ""
    text = word_limit.within(said.strip('"“”'), job.team.word_limit)
    if transcript.entries(job, "topic"):
        name = without_persona(job)[0]
        default = prompts.render("talk.default_persona", side="against" if job.team.members.index(name) % 2 else "for")
        transcript.post(job, Spoke(speaker=NAME, kind="persona", to=name, text=text or default))
    else:
        transcript.post(job, Spoke(speaker=NAME, kind="topic", text=text or job.task))

"""A debate's file. The moderator sums up; code writes the evidence and the transcript."""

import re
from dataclasses import dataclass, field

from teamroom.agents import prompts
from teamroom.agents.assignments import briefing
from teamroom.agents.deliverables import file
from teamroom.agents.graphs.talk import transcript, turns
from teamroom.agents.models.messages import Request, Schema, Turn, record
from teamroom.agents.models.wire.json_text import repaired_json
from teamroom.agents.run.job import Job
from teamroom.workspace.citations import sentences
from teamroom.workspace.journal.events import PERSON
from teamroom.workspace.text.wording import one_line

HEADINGS = ["Positions", "Evidence", "Agreement", "Still disputed", "Transcript"]


@dataclass
class Summary:
    positions: dict[str, str] = field(default_factory=dict)
    agreement: str = ""
    disputed: str = ""
    headings: list[str] = field(default_factory=HEADINGS.copy)


def topic(job: Job) -> str:
    return turns.entries(job, "topic")[0].text


def file_name(job: Job) -> str:
    """The name for the minutes: the one asked for, that of an earlier round, or else one that is free."""
    earlier = [name for name, change in job.log.work.files.items() if change.author == job.name]
    named = [*(each.file_name for each in job.assignment.owed(job).files if each.file_name), *earlier]
    return named[0] if named else file.free_name(job, "debate.md")


def request(job: Job) -> Request:
    language, text = briefing.language(job), Schema(type="string")
    asked = [*transcript.turns(job, job.name), Turn("user", f"Sum up. {job.retries.feedback}".strip(), pinned=True)]
    fields = {"positions": record(**dict.fromkeys(job.team.members, text)), "agreement": text, "disputed": text}
    system = prompts.render("minutes", language=language)
    if language != "English":
        fields["headings"] = {"type": "array", "items": text, "maxItems": len(HEADINGS)}
        system += f' Add "headings": these, in that language: {", ".join(HEADINGS)}.'
    return Request(system, asked, schema=record(**fields))


def read(reply: str) -> Summary | None:
    found = repaired_json(reply)
    if not isinstance(found, dict) or not found.keys() & {"agreement", "disputed"}:
        return None
    positions = found["positions"] if isinstance(found.get("positions"), dict) else {}
    summary = Summary({name.casefold(): _prose(text) for name, text in positions.items()})
    summary.agreement, summary.disputed = _prose(found.get("agreement")), _prose(found.get("disputed"))
    if isinstance(headings := found.get("headings"), list) and len(headings) == len(HEADINGS):
        summary.headings = [one_line(str(heading), 60) for heading in headings]
    return summary


def closing(summary: Summary) -> str:
    """The debate's closing message: what was agreed, and what is still disputed."""
    parts = zip(summary.headings[2:4], (summary.agreement, summary.disputed), strict=True)
    return "\n".join(f"{heading}: {text}" for heading, text in parts if text)


def write(job: Job, summary: Summary) -> str:
    """The minutes as Markdown."""
    said = [each for each in turns.entries(job, "speech", "steer") if each.text]
    last_words = {each.speaker: each.text for each in said if each.speaker != PERSON}
    positions = [f"- **{name}**: {summary.positions.get(name.casefold()) or text}" for name, text in last_words.items()]
    sections = [
        "\n".join(positions),
        "\n".join(_evidence(job)) or "Nobody cited a source, so all of this is the speakers' opinion.",
        summary.agreement,
        summary.disputed,
        "\n\n".join(f"**{each.speaker}**: {each.text}" for each in said),
    ]
    body = "".join(
        f"\n## {heading}\n\n{text or '—'}\n" for heading, text in zip(summary.headings, sections, strict=True)
    )
    cited = {id for each in said for id in sentences.ids_in(each.text)}
    return f"# {one_line(topic(job), 600)}\n" + re.sub(
        r" ?\[(S\d+)\]", lambda id: id[0] if id[1] in cited else "", body
    )


def _evidence(job: Job) -> list[str]:
    """The sentences that cite something. The references are added when the run ends."""
    cited = (
        f"- **{entry.speaker}**: {' '.join(sentence.text.split())}"
        for entry in turns.entries(job, "speech")
        for sentence in sentences.split(entry.text)
        if sentence.ids
    )
    return list(dict.fromkeys(cited))


def _prose(value: object) -> str:
    return " ".join(map(str, value)) if isinstance(value, list) else str(value or "").strip()

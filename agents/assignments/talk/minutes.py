"""A debate's file. The moderator sums up; code writes the evidence and the transcript."""

import re
from typing import Any

from teamroom.agents import prompts
from teamroom.agents.assignments import briefing, forms
from teamroom.agents.assignments.talk import transcript
from teamroom.agents.deliverables import file
from teamroom.agents.models.messages import Reply, Request, Schema, Turn, record
from teamroom.agents.models.wire.json_text import json_object
from teamroom.agents.run.job import Job
from teamroom.agents.run.model_calls import call_of
from teamroom.workspace.citations import sentences
from teamroom.workspace.journal.events import PERSON, Spoke
from teamroom.workspace.text.wording import one_line

HEADINGS = ["Positions", "Evidence", "Agreement", "Still disputed", "Transcript"]


def request(job: Job) -> Request:
    """The request for the moderator's summary, and for the headings in the person's language."""
    language, text = briefing.language(job), Schema(type="string")
    asked = Turn("user", prompts.render("talk.sum_up", feedback=job.retries.feedback), pinned=True)
    fields = {"positions": record(**dict.fromkeys(job.team.members, text)), "agreement": text, "disputed": text}
    system = prompts.render("minutes", language=language)
    if language != "English":
        fields["headings"] = {"type": "array", "items": text, "maxItems": len(HEADINGS)}
        system += " " + prompts.render("talk.headings", headings=", ".join(HEADINGS))
    return Request(system, [*transcript.as_turns(job, job.name), asked], schema=record(**fields))


def read(job: Job, reply: Reply) -> None:
    """Turn the summary, in place, into a closing message and a call that saves the minutes.

    An unreadable summary is sent back once. After that, its words stand as what is disputed.
    """
    fields = json_object(reply.text)
    if not fields.keys() & {"agreement", "disputed"}:
        if not job.retries.strikes:
            reply.fault = prompts.render("retry.minutes")
            return
        fields = {"disputed": reply.text}
    translated = [one_line(each, 60) for each in forms.items(fields.get("headings"), str)]
    headings = translated if len(translated) == len(HEADINGS) else HEADINGS
    positions = _positions(job, forms.typed(fields.get("positions"), dict) or {})
    said = "\n\n".join(f"**{each.speaker}**: {each.text}" for each in _said(job))
    texts = [positions, _evidence(job), _prose(fields.get("agreement")), _prose(fields.get("disputed")), said]
    sections = list(zip(headings, texts, strict=True))
    reply.text = "\n".join(f"{heading}: {text}" for heading, text in sections[2:4] if text)  # agreed, and disputed
    reply.calls = [call_of("write_document", file_name=_file_name(job), content=_markdown(job, sections))]


def _file_name(job: Job) -> str:
    """The name for the minutes: the one asked for, that of an earlier round, or else one that is free."""
    earlier = [name for name, change in job.log.work.files.items() if change.author == job.name]
    named = [*(each.file_name for each in job.assignment.owed(job).files if each.file_name), *earlier]
    return named[0] if named else file.free_name(job, "debate.md")


def _markdown(job: Job, sections: list[tuple[str, str]]) -> str:
    """The topic, and each heading with its text. A citation that no speaker made is the moderator's, and is cut."""
    body = "".join(f"\n## {heading}\n\n{text or '—'}\n" for heading, text in sections)
    cited = {id for each in _said(job) for id in sentences.ids_in(each.text)}
    body = re.sub(r" ?\[(S\d+)\]", lambda citation: citation[0] if citation[1] in cited else "", body)
    return f"# {one_line(transcript.entries(job, 'topic')[0].text, 600)}\n{body}"


def _said(job: Job) -> list[Spoke]:
    return [each for each in transcript.entries(job, "speech", "steer") if each.text]


def _positions(job: Job, summed_up: dict[str, Any]) -> str:
    """A line for each speaker, with their view as the moderator summed it up, or else their last words."""
    views = {name.casefold(): _prose(view) for name, view in summed_up.items()}
    last_words = {each.speaker: each.text for each in _said(job) if each.speaker != PERSON}
    return "\n".join(f"- **{name}**: {views.get(name.casefold()) or text}" for name, text in last_words.items())


def _evidence(job: Job) -> str:
    """A line for each sentence that cites something. The references are added when the run ends."""
    cited = (
        f"- **{entry.speaker}**: {' '.join(sentence.text.split())}"
        for entry in transcript.entries(job, "speech")
        for sentence in sentences.split(entry.text)
        if sentence.ids
    )
    return "\n".join(dict.fromkeys(cited)) or "Nobody cited a source, so all of this is the speakers' opinion."


def _prose(value: object) -> str:
    return " ".join(map(str, value)) if isinstance(value, list) else str(value or "").strip()

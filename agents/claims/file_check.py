"""Checking a document that anyone wrote: find the evidence for each sentence, have it judged, and change nothing."""

import asyncio
import os
from dataclasses import replace

from teamroom.agents.claims import check, reports, word_texts
from teamroom.agents.claims.texts import Text
from teamroom.agents.run.job import Job
from teamroom.workspace import documents
from teamroom.workspace.citations import statements
from teamroom.workspace.citations.statements import Citable, Statement
from teamroom.workspace.citations.syntax import MARK
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.events import Citations
from teamroom.workspace.review import editable
from teamroom.workspace.sources import evidence
from teamroom.workspace.text import reading
from teamroom.workspace.text.wording import plural, printable

LISTED = 20


async def perform(job: Job) -> None:
    """Journal the claims of the file that the run checks, and finish the job, as failed unless all are borne out."""
    job.begin()
    name, path = job.run.checks, job.run.folder.root / job.run.checks
    content = reading.read_bytes(path, name, documents.limit_for(name))
    document = await job.run.sources.parse(name, content)
    job.run.sources.tell_unread(document, name)
    if not document.text.strip():
        raise Problem(document.why_empty(name))
    own = printable(await asyncio.to_thread(os.path.realpath, path))
    word = await editable.word_contents_soon(content, name)  # which has neither its comments nor unmarked headings
    shown = printable(word_texts.unfenced(word.text) if word else document.text)
    text = Text(name, await _statements(job, shown, own), origin=own)
    (findings,) = await check.check(job, [text])
    found = [claim for finding in findings for claim in finding.claims[:1]]
    job.emit(Citations(file_name=name, claims=found, read_only=True))
    doubted = [claim for claim in found if claim.verdict != "supported" and not claim.dismissed]
    summary = f"Borne out in {name}: {len(found) - len(doubted)} of {plural(len(found), 'claim')}."
    job.end(not doubted, "\n".join([summary, *(f"- {reports.line(claim)}" for claim in doubted[:LISTED])]))


async def _statements(job: Job, text: str, own: str) -> list[Statement]:
    """The text's statements, less its headings. An id counts only if this workspace gave it, and still trusts it."""
    has_ids = job.run.checks in evidence.latest_reports(job.run.services.journal)
    if not (has_ids or any(doc.origin != own for doc in (await job.run.sources.read_all()).files.values())):
        raise Problem("There are no sources to check against. Give your documents with --sources PATH.")
    known = {
        id: each
        for id, each in job.state.sources.items()
        if has_ids and not evidence.is_from(each, job.run.sources.rejected)
    }
    found = statements.in_prose(MARK.sub("", text), Citable(known, links_cite=False), is_foreign=True)
    return [replace(each, unknown=()) for each in found if not each.sentence.is_heading]

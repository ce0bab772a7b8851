"""Saving checked files with their reports, and telling the person how the claims fared."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress

from msgspec.structs import replace

from teamroom.agents.claims.texts import Text
from teamroom.agents.run.run import Run
from teamroom.workspace.citations import checking, marking
from teamroom.workspace.citations.marking import Finding
from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal.database import StorageError
from teamroom.workspace.journal.events import CHECKER, Citations, Claim
from teamroom.workspace.review import editable, verdicts, word_notes
from teamroom.workspace.sources import evidence
from teamroom.workspace.text.wording import one_line, plural

LISTED = 5


def flagged(claims: Iterable[Claim]) -> list[Claim]:
    """One claim for each sentence that is flagged."""
    return list({claim.id: claim for claim in claims if claim.is_flagged}.values())


def line(claim: Claim) -> str:
    return f"“{one_line(claim.text, 160)}”: {claim.reason.rstrip('.。') or 'the sources do not bear it out'}."


def failures(name: str, claims: list[Claim], *, strict: bool) -> list[str]:
    """Lines that list the flagged claims of a file, and with `strict` the unchecked ones."""
    unchecked = {claim.id: claim for claim in claims if strict and _state(claim) == "unchecked"}
    if not (failed := [*flagged(claims), *unchecked.values()]):
        return []
    heading = f"{plural(len(failed), 'claim')} in {name} could not be borne out:"
    return [heading, *(f"- {line(claim)}" for claim in failed[:LISTED])]


def tally(reports: Iterable[list[Claim]]) -> Counter[str]:
    """How many sentences are supported, flagged, unchecked or dismissed. One that cites two sources counts once."""
    counts = Counter[str]()
    for claims in reports:
        worst_last = sorted(claims, key=lambda claim: (claim.is_flagged, claim.verdict != "supported"))
        counts.update({claim.id: _state(claim) for claim in worst_last}.values())
    return counts


def closing_line(counts: Counter[str]) -> str:
    dismissed = f", {counts['dismissed']:,} dismissed" if counts["dismissed"] else ""
    found = ", ".join(f"{counts[each]:,} {each}" for each in ("supported", "flagged", "unchecked"))
    return f"Of {plural(counts.total(), 'claim')}: {found}{dismissed}." if counts else ""


async def mark_ahead(run: Run, text: Text, findings: list[Finding]) -> None:
    """Work out in a thread what `save` will write to a Word file. The caller then checks that it has not changed."""
    if not (findings and text.name and text.draft and editable.is_word(text.name)):
        return
    marked, claims = text.draft.marked(findings)
    encode = _encoder(run, text.name, marked, claims)
    with suppress(Problem):  # `save` meets it again, and tells the person
        content = run.files.peek(text.name) or b""
        text.marked_content = await asyncio.to_thread(encode, content)
        await editable.word_contents_soon(text.marked_content, text.name)


def save(run: Run, text: Text, marked: str | None, claims: list[Claim]) -> None:
    """Save a file's marked text, if it has one, and journal its report."""
    name = str(text.name)
    is_saved = marked is not None and _write(run, name, marked, claims, text.marked_content)
    version = run.files.versions.latest(name) if is_saved else None
    run.emit(Citations(file_name=name, claims=claims, version=version.version if version else 0))


def discredit(run: Run) -> None:
    """Restate each file's report that still trusts a source which has been rejected or withdrawn since."""
    for name, old in evidence.latest_reports(run.services.journal).items() if run.state.sources else ():
        new = Citations(file_name=name, claims=[_discredited(run, claim) for claim in old.claims], version=old.version)
        if changed := {claim.text for claim in set(new.claims) - set(old.claims)}:
            _remark(run, new, changed)
            run.emit(new)


def _write(run: Run, name: str, text: str, claims: list[Claim], encoded: bytes | None = None) -> bool:
    """Save a marked text, and say whether the file now holds it."""
    try:
        content = run.files.peek(name) or b""
        saved = encoded or _encoder(run, name, text, claims)(content)
        if saved != content:
            run.files.write(name, saved, CHECKER, run.emit, personal=run.files.is_personal(name, content))
    except StorageError:
        raise
    except Problem as problem:
        run.warn(f"The references were not added: {problem}")
        return False
    return not editable.is_word(name) or Unmarked(editable.decode(saved, name)).text == Unmarked(text).text


def _encoder(run: Run, name: str, text: str, claims: list[Claim]) -> Callable[[bytes], bytes]:
    """What changes a file's content to hold a marked text. It does not touch the run, so a thread can call it."""
    notes, agents = word_notes.Notes(dict(run.state.sources), claims), run.files.versions.agents_of(name)
    return lambda like: word_notes.with_replies_marked(editable.encode(text, name, like, notes), name, claims, agents)


def _discredited(run: Run, claim: Claim) -> Claim:
    if (source := run.state.sources.get(claim.source or "")) is None:
        return claim
    if evidence.is_from(source, run.sources.rejected):
        return checking.with_rejection(claim)
    if source.withdrawn and claim.verdict == "supported":
        why = "its source is gone" if source.withdrawn == "gone" else "its source has changed, and was not read again"
        return replace(claim, verdict="unchecked", reason=why)
    return claim


def _remark(run: Run, report: Citations, changed: set[str]) -> None:
    """Bring the marks on these sentences, and the file's references, up to date."""
    name = str(report.file_name)
    try:
        text = editable.decode(run.files.peek(name) or b"", name)
    except Problem:
        return
    if marking.can_mark(name):
        claims = [claim for claim in verdicts.claims_in(run.services.journal, text, [report]) if claim.text in changed]
        _write(run, name, marking.relisted(marking.remarked(text, claims), run.state.sources), claims)


def _state(claim: Claim) -> str:
    return "dismissed" if claim.dismissed else "flagged" if claim.is_flagged else claim.verdict

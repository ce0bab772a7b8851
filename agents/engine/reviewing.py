"""The person's review of a file: storing comments, and keeping or putting back the changes of a revision."""

import asyncio
import re

from msgspec.structs import replace

from teamroom.workspace.citations import marking
from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.files.files import Emit, Files
from teamroom.workspace.files.versions import Version, digest
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import signals
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.review import comments, diffs, editable, revisions, verdicts, word_changes, word_notes
from teamroom.workspace.sources import evidence
from teamroom.workspace.text import reading


def comment(command: cmd.Comment, journal: Journal, run: str) -> signals.Accepted:
    if not command.text.strip():
        raise Problem("There is nothing to say. Give some text.")
    name, _, file = _observed(journal, command.file_name, run)
    starts = [found.start() for found in re.finditer(re.escape(command.quote), file.text)] if command.quote else [0]
    if not starts:
        raise Problem(f"That text is no longer in {name}. Choose it again.")
    start, version = min(starts, key=lambda at: abs(at - command.near)), Files(journal).versions.latest(name)
    assert version
    count = journal.query("SELECT count(DISTINCT json_extract(body, '$.id')) FROM events WHERE type = 'commented'")
    span, id = (start, start + len(command.quote or file.text)), f"c{count[0][0] + 1}"
    journal.append(ev.Commented(id=id, file_name=name, text=command.text.strip(), version=version.version, span=span))
    return signals.Accepted(text=id)


def remove_comment(command: cmd.RemoveComment, journal: Journal) -> signals.Accepted:
    for each in comments.stored(journal):
        if each.id == command.id:
            journal.append(replace(each, removed=True))
    return signals.Accepted()


async def review(command: cmd.Review, journal: Journal, run: str) -> signals.Accepted:
    await _read_ahead(journal, command.file_name)
    name, content, file = _observed(journal, command.file_name, run)
    changes = [each for each in revisions.pending(journal, name, file.text) if each.key in command.changes]
    if len(changes) < len(command.changes):
        raise Problem(f"{name} has changed since. Look at it again.")
    if command.keep:
        journal.append(ev.Decided(file_name=name, kept=command.changes))
        return signals.Accepted()
    versions = Files(journal).versions.of(name)
    base = revisions.before_revision(journal, versions)
    if not (base and changes):
        return signals.Accepted()
    original = Files(journal).versions.content(base.hash) or b""
    old, is_edited = Unmarked(editable.decode(original, name)), revisions.is_edited_since(journal, versions)
    text = _put_back(journal, name, changes, file, old)
    if editable.is_word(name):
        spans = [file.in_whole((each.start, each.start + len(each.new))) for each in changes]
        saved = await _rejected(journal, base, content, spans, text, is_edited=is_edited)
    else:
        saved = _encoded(text, name, *((content, original) if is_edited else (original, content)))
        left = diffs.by_sentence(old.text, Unmarked(reading.decode(saved, name)).text)
        if not is_edited and (not left or changes == diffs.by_sentence(old.text, file.text)):
            saved = _as_it_was(journal, name, original)
    seq = _save(journal, name, saved, run, personal=base.personal)
    journal.append(ev.Decided(file_name=name, hashes=(digest(content), digest(saved)), saved=seq))
    return signals.Accepted()


def _encoded(text: str, name: str, like: bytes, otherwise: bytes) -> bytes:
    try:
        return reading.encode(text, name, like=like)
    except Problem:  # the encoding has changed with the revision, and only the other one holds this text
        return reading.encode(text, name, like=otherwise)


async def _rejected(
    journal: Journal, base: Version, content: bytes, spans: list[diffs.Span], text: str, *, is_edited: bool
) -> bytes:
    """A Word file without the changes in these spans. With nothing left of the revision, it has its old bytes."""
    files, name, reports = Files(journal), base.name, verdicts.reports(journal, base.name)
    notes = word_notes.Notes(verdicts.sources(journal, reports), verdicts.claims_in(journal, text, reports))
    original = files.versions.content(base.hash) or b""
    agents = [each.author for each in files.versions.of(name) if each.is_by_agent]
    saved = await asyncio.to_thread(word_changes.put_back, original, content, name, spans, text, agents, notes)
    is_as_before = await asyncio.to_thread(word_changes.reads_alike, saved, original, name)
    if files.peek(name) != content:
        raise Problem(f"{name} has changed since. Look at it again.")
    return original if is_as_before and not is_edited else saved


async def _read_ahead(journal: Journal, file_name: str) -> None:
    """Have the versions of a Word file that a review compares read in a thread, as a long one takes seconds."""
    files, (name, _) = Files(journal), journal.folder.locate(file_name)
    versions = files.versions.of(name) if editable.is_word(name) else []
    if base := revisions.before_revision(journal, versions):
        last = [each for each in versions if each.is_by_agent][-1]
        for content in (*(files.versions.content(each.hash) for each in (base, last)), files.peek(name)):
            await editable.word_contents_soon(content, name)


def _put_back(journal: Journal, name: str, changes: list[diffs.Change], file: Unmarked, old: Unmarked) -> str:
    """The file's text with these changes undone. What comes back has its old verdict again."""
    text, reports = file.whole, verdicts.reports(journal, name)
    for change in reversed(changes):
        start, end = file.in_whole((change.start, change.start + len(change.new)))
        was = old.whole[slice(*old.in_whole((change.old_start, change.old_end)))]
        text = text[:start] + was + text[end:]
    if all(each.read_only for each in reports):
        return text
    restored = [each.span for each in diffs.by_sentence(file.text, Unmarked(text).text) if each.new.strip()]
    claims = verdicts.claims_in(journal, text, reports)
    back = [claim for claim in claims if claim.span and any(diffs.overlap(claim.span, each) for each in restored)]
    return marking.relisted(marking.remarked(text, back), verdicts.sources(journal, reports))


def _as_it_was(journal: Journal, name: str, original: bytes) -> bytes:
    """The bytes from before a revision. Only a flag that the person has since dismissed or caused is changed."""
    text, reports = reading.decode(original, name), verdicts.reports(journal, name)
    if all(each.read_only for each in reports):
        return original
    rejected = evidence.rejected(journal)
    ids = {id for id, source in verdicts.sources(journal, reports).items() if evidence.is_from(source, rejected)}
    claims = verdicts.claims_in(journal, text, reports)
    ruled_on = {claim.id for claim in claims if claim.dismissed or claim.source in ids}
    marked = marking.remarked(text, [claim for claim in claims if claim.id in ruled_on])
    return original if marked == text else reading.encode(marked, name, like=original)


def undo_review(command: cmd.UndoReview, journal: Journal, run: str) -> signals.Accepted:
    name, content, _ = _observed(journal, command.file_name, run)
    if not (last := revisions.last_decision(journal, name)):
        raise Problem("Nothing has been kept or put back since the last revision.")
    if last.hashes and last.hashes[1] != digest(content):
        raise Problem(f"{name} has changed since. /history {name} has its earlier versions.")
    seq = _save(journal, name, Files(journal).versions.content(last.hashes[0]) or b"", run) if last.hashes else 0
    journal.append(ev.Decided(file_name=name, undoes=True, saved=seq))
    return signals.Accepted()


def _save(journal: Journal, name: str, content: bytes, run: str, *, personal: bool = False) -> int:
    """Save the file with words from another version, bring its report up to date, and return the new version's seq.

    `personal` says that the words are the person's own.
    """
    files = Files(journal)
    personal = personal or files.is_personal(name, files.peek(name))
    event = files.write(name, content, ev.PERSON, _emitter(journal, run), personal=personal)
    reports = verdicts.reports(journal, name)
    if checked := [each for each in reports if not each.read_only]:
        claims = verdicts.claims_in(journal, editable.decode(content, name), reports)
        journal.append(replace(checked[-1], claims=claims, version=event.version, restated=True))
    return event.seq


def _observed(journal: Journal, file_name: str, run: str) -> tuple[str, bytes, Unmarked]:
    """A file's name, content and text, once any edit from outside is stored as a version."""
    name, _ = journal.folder.locate(file_name)
    if not editable.can_be_edited(name):
        advice = editable.advice(name) or "Ask for a Markdown version of it."
        raise Problem(f"{name} is not a text file or a .docx, so agents cannot change it. {advice}")
    if (content := Files(journal).observe(name, _emitter(journal, run))) is None:
        raise Problem(f"{name} is not in the workspace. {suggest(name, journal.folder.names())}".strip())
    return name, content, Unmarked(editable.decode(content, name))


def _emitter(journal: Journal, run: str) -> Emit:
    return lambda event: journal.append(replace(event, run=run))

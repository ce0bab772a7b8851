"""Dismissing the flag on a claim, in every report that has it and in the marks of its file."""

from msgspec.structs import replace

from teamroom.workspace.citations import checking, marking
from teamroom.workspace.errors import Problem
from teamroom.workspace.files import locks
from teamroom.workspace.files.files import Files
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs, signals
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.review import editable, verdicts, word_notes
from teamroom.workspace.sources import evidence


def dismiss(command: cmd.Dismiss, journal: Journal) -> signals.Accepted:
    run, words = runs.find(journal, command.run), checking.words_of(command.claim)
    events = (event for each in (*runs.earlier(journal, run.started), run) for event in journal.history(each.id))
    latest = {
        (each.file_name, each.read_only, each.question): each for each in events if isinstance(each, ev.Citations)
    }
    reports = [each for each in latest.values() if any(checking.words_of(c.text) == words for c in each.claims)]
    if not reports:
        raise Problem(f"Run {run.id} has no such claim. /sources lists them.")
    for name in (each.file_name for each in reports if each.file_name and not each.read_only):
        locks.refuse_if_open(journal.folder.root / name)
    journal.append(ev.Dismissed(words=words, undone=command.undone))
    dismissed = evidence.dismissed(journal)
    for report in sorted(reports, key=lambda report: report.seq):
        new = replace(
            report, restated=True, claims=[checking.with_dismissal(claim, dismissed) for claim in report.claims]
        )
        if report.file_name and not report.read_only:
            _mark(journal, new, words)
        journal.append(new)
    return signals.Accepted(run=run.id)


def _mark(journal: Journal, report: ev.Citations, words: str) -> None:
    """Bring the marks on the sentences with these words up to date. The rest of the file stays as it now is."""
    files, name = Files(journal), str(report.file_name)
    if marking.can_mark(name) and (content := files.peek(name)):
        text = editable.decode(content, name)
        claims = [each for each in verdicts.claims_in(journal, text, [report]) if checking.words_of(each.text) == words]
        saved = editable.encode(marking.remarked(text, claims), name, content, word_notes.Notes({}, claims))
        saved = word_notes.with_replies_marked(saved, name, report.claims, files.versions.agents_of(name))

        def emit(event: ev.FileChanged) -> ev.FileChanged:
            return journal.append(replace(event, run=report.run))

        if saved != content:
            files.write(name, saved, ev.CHECKER, emit, personal=files.is_personal(name, content))

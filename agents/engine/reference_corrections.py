"""The person's correction of a document's reference, in the journal and in the files that list it."""

from msgspec.structs import replace

from teamroom.workspace import documents
from teamroom.workspace.citations import marking
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.files import Files
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs, signals
from teamroom.workspace.journal.database import StorageError
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.review import references, verdicts
from teamroom.workspace.sources import evidence
from teamroom.workspace.text import reading


def correct(command: cmd.CorrectReference, journal: Journal) -> signals.Accepted:
    run = runs.find(journal, command.run)
    source = references.find(references.documents_of(journal, run.started), command.source)
    new = references.corrected(source.reference, command.title, command.authors, command.date)
    event = ev.Referenced(origin=source.origin, edition=source.edition, reference=None if command.undone else new)
    event.corrects = references.References(journal).uncorrected(source)
    journal.append(event)
    notes = []
    for name, report in evidence.latest_reports(journal).items():
        try:
            _relist(journal, name, report)
        except StorageError:
            raise
        except Problem as problem:
            notes.append(f"The list in {name} is as it was: {problem}")
    line = references.line(references.References(journal).applied(source))
    return signals.Accepted(run=run.id, text="\n".join([line, *notes]))


def _relist(journal: Journal, name: str, report: ev.Citations) -> None:
    files = Files(journal)

    def emit(event: ev.FileChanged) -> ev.FileChanged:
        return journal.append(replace(event, run=report.run))

    has_a_list = marking.can_mark(name) and not name.lower().endswith(documents.BINARY)
    if has_a_list and (content := files.peek(name)):
        text = reading.decode(content, name)
        if (new := marking.with_current_references(text, verdicts.sources(journal, [report]))) != text:
            saved = reading.encode(new, name, like=content)
            files.write(name, saved, ev.CHECKER, emit, personal=files.is_personal(name, content))

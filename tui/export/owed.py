"""Which of the files that a run changed are its documents. The others may be private, and stay out of an export."""

from pathlib import PurePath

from teamroom.workspace.files import disk
from teamroom.workspace.files.versions import Versions
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.review import comments, diffs, revisions


def written(events: list[ev.Event]) -> list[str]:
    """The files that agents wrote in, and that are still there at the end. To move a file is not to write in it."""
    names: dict[str, None] = {}
    for each in events:
        if not isinstance(each, ev.FileChanged) or each.author in (ev.PERSON, ev.CHECKER, ev.REWIND):
            continue
        if each.hash and not disk.is_link(each.mode) and (not each.moved_from or each.moved_from in names):
            names[each.file_name] = None
        else:
            names.pop(each.file_name, None)
    return list(names)


def documents(journal: Journal, events: list[ev.Event]) -> list[str]:
    """The written files that the person asked for, or if they named none, those that hold none of their own writing.

    An outline is left out if it led to a document. So is a file of the person's that was only added to.
    A filled table is always in, as what was written rests on it.
    """
    versions, names, asked = Versions(journal), written(events), _asked_for(journal, events)
    end = next(each.seq for each in reversed(events) if not _may_be_an_afterthought(each))
    latest = {name: version for name in names if (version := versions.latest(name, end))}
    steps = [step for each in events if isinstance(each, ev.Plan) for step in each.steps]
    outlines = {step.file_name for step in steps if step.deliverable == "outline"}
    found = [name for name in latest if any(each and _is(name, each) for each in asked)]
    if not found or None in asked:
        found = [name for name, version in latest.items() if name in found or not version.personal]
    found = [name for name in found if name not in outlines] or found
    added_to = {name for name in found if latest[name].personal and _was_only_added_to(journal, name, events)}
    found = [name for name in found if name not in added_to] or found
    filled = {each.file_name for each in events if isinstance(each, ev.Table)}
    return [name for name in latest if name in found or name in filled]


def refreshed(journal: Journal, run: runs.Summary) -> list[str]:
    """The documents of the runs whose work a refresh has brought up to date."""
    names = [name for each in refreshed_runs(journal, run) for name in documents(journal, journal.history(each.id))]
    return [name for name in dict.fromkeys(names) if journal.folder.has(name)]


def refreshed_runs(journal: Journal, run: runs.Summary) -> list[runs.Summary]:
    """The runs that made what a refresh was for, oldest first. Any other run has none."""
    known, order = runs.summaries(journal), run.started.refresh
    made_by = [known[id] for id in (order.made_by if order else ()) if id in known]
    return sorted((each for each in made_by if not each.started.refresh), key=lambda each: each.started.seq)


def _may_be_an_afterthought(event: ev.Event) -> bool:
    """Whether it is of a kind that is added to a finished run, when a flag is dismissed or a reference corrected."""
    is_no_agents = isinstance(event, ev.FileChanged) and event.author in (ev.PERSON, ev.CHECKER)
    return is_no_agents or isinstance(event, ev.Citations)


def _asked_for(journal: Journal, events: list[ev.Event]) -> set[str | None]:
    """The names in the contract, with None for a file of any name, and those of the files that were commented on."""
    contract = next((each for each in reversed(events) if isinstance(each, ev.Contract)), ev.Contract())
    sent = {id for each in events if isinstance(each, ev.RunStarted | ev.Steer) for id in each.comments}
    named = {each.file_name for each in contract.files if each.action not in ("move", "delete")}
    return named | {each.file_name for each in comments.stored(journal) if each.id in sent}


def _is(name: str, wanted: str) -> bool:
    tail = PurePath(wanted).parts
    return PurePath(name).parts[-len(tail) :] == tail


def _was_only_added_to(journal: Journal, name: str, events: list[ev.Event]) -> bool:
    versions = Versions(journal)
    own = [each for each in versions.of(name) if each.is_by_agent and events[0].seq < each.seq <= events[-1].seq]
    if not (own and (before := versions.latest(name, own[0].seq - 1))):
        return True
    old, new = (revisions.text_of(journal, each) for each in (before, own[-1]))
    return not any(change.old.strip() for change in diffs.by_sentence(old, new))

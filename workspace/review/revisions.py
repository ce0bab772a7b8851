"""What agents changed in a file's latest revision, less what the person has since kept or put back."""

from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.citations.sentences import ids_in, strip_citations
from teamroom.workspace.files.files import Files
from teamroom.workspace.files.versions import Version, Versions
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.review import diffs, editable, word_changes
from teamroom.workspace.review.diffs import Change


def text_of(journal: Journal, version: Version) -> str:
    return Unmarked(editable.of_version(Versions(journal), version)).text


def pending(journal: Journal, name: str, text: str) -> list[Change]:
    """The changes that are still to be reviewed, in the file's unmarked `text` as it now is."""
    versions = Versions(journal).of(name)
    if not (base := before_revision(journal, versions)):
        return []
    old, revised = text_of(journal, base), text_of(journal, [each for each in versions if each.is_by_agent][-1])
    kept = {key for each in decisions(journal, base) for key in each.kept} | _only_cited_anew(old, revised, text)
    is_all_theirs = text == revised or (
        text == text_of(journal, versions[-1]) and not is_edited_since(journal, versions)
    )
    by_agents = [(each.old_start, each.old_end) for each in diffs.by_sentence(old, revised)]
    changes = diffs.by_sentence(old, text)
    if editable.is_word(name):
        changes = word_changes.as_tracked(Files(journal), base, text, changes)
    return [
        each
        for each in changes
        if each.key not in kept and (is_all_theirs or _is_among((each.old_start, each.old_end), by_agents))
    ]


def is_edited_since(journal: Journal, versions: list[Version]) -> bool:
    """Whether the person has changed the file since an agent last did, other than by putting changes back."""
    last = max(each.seq for each in versions if each.is_by_agent)
    later = [each for each in versions if each.seq > last and each.author != ev.CHECKER]
    decided = journal.select("run = '' AND type = 'decided' AND seq > ?", last) if later else []
    return not {each.seq for each in later} <= {each.saved for each in decided if isinstance(each, ev.Decided)}


def decisions(journal: Journal, base: Version | None) -> list[ev.Decided]:
    """What the person has decided on the revision of this version, in order, less what they have taken back."""
    found: list[ev.Decided] = []
    for each in journal.select("run = '' AND type = 'decided' AND seq > ?", base.seq) if base else ():
        if isinstance(each, ev.Decided) and base and each.file_name == base.name:
            found = found[:-1] if each.undoes else [*found, each]
    return found


def last_decision(journal: Journal, name: str) -> ev.Decided | None:
    """The one that can be taken back: the last, unless an agent has changed the file since."""
    versions = Versions(journal).of(name)
    last = next(reversed(decisions(journal, before_revision(journal, versions))), None)
    return last if last and not any(each.is_by_agent and each.seq > last.seq for each in versions) else None


def before_revision(journal: Journal, versions: list[Version]) -> Version | None:
    """The version that the last run to change the file began with. If that run made it, the one at its first steer."""
    if not (written := [each for each in versions if each.is_by_agent]):
        return None
    run = Versions(journal).run_of(written[-1])
    began = journal.query("SELECT min(seq) FROM events WHERE run = ?", run)[0][0]
    first = next(each for each in written if each.seq > (began or 0))
    if first.version == 1 or not versions[first.version - 2].hash:
        steers = journal.select("run = ? AND type = 'steer' AND seq > ? AND seq < ?", run, first.seq, written[-1].seq)
        if not steers:
            return None
        first = next(each for each in written if each.seq > steers[0].seq)
    return versions[first.version - 2] if written[-1].hash else None


def _only_cited_anew(old: str, revised: str, text: str) -> set[str]:
    """The keys of the changes in which code has only given a sentence the ids of its source's new edition."""
    by_agents = {each.old for each in diffs.by_sentence(old, revised)}
    changes = (each for each in diffs.by_sentence(old, text) if each.old not in by_agents and ids_in(each.old))
    return {each.key for each in changes if strip_citations(each.old) == strip_citations(each.new)}


def _is_among(span: diffs.Span, spans: list[diffs.Span]) -> bool:
    return any(diffs.overlap(span, each) for each in spans)

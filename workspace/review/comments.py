"""The person's comments: where each now is in its file, what came of it, and how it is put to a model."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.files import Files
from teamroom.workspace.files.versions import Version, Versions
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal import runs
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.review import diffs, editable, revisions
from teamroom.workspace.review.diffs import Span
from teamroom.workspace.text.wording import listed, plural, shorten

State = Literal["unsent", "sent", "resolved", "put back", "unanswered"]
QUOTED = 4000
"""The most characters that a model is shown of the text that a comment is about."""


@dataclass(frozen=True)
class Comment:
    id: str
    file_name: str
    text: str
    quote: str
    """The text that it was made on."""
    span: Span
    """Where it is in the file's unmarked text."""
    state: State
    """It is resolved once an agent has changed its text, and unanswered if its run has ended without that."""
    sent: int
    """The seq at which it was sent, or 0."""
    answered: int
    """The version that resolved it, or 0."""


def stored(journal: Journal) -> list[ev.Commented]:
    events = journal.select("run = '' AND type = 'commented'")
    latest = {each.id: each for each in events if isinstance(each, ev.Commented)}
    return [each for each in latest.values() if not each.removed]


def unsent(journal: Journal) -> list[ev.Commented]:
    found = stored(journal)
    carriers = _carriers(journal) if found else {}
    return [each for each in found if each.id not in carriers]


def on(journal: Journal, name: str, text: str, ids: Collection[str] | None = None) -> list[Comment]:
    """The comments on a file, or those with these ids, in the order of its unmarked `text` as it now is."""
    own = [each for each in stored(journal) if each.file_name == name and (ids is None or each.id in ids)]
    if not own:
        return []
    carriers, known = _carriers(journal), runs.summaries(journal)
    versions = Versions(journal).of(name)[min(each.version for each in own) - 1 :]
    texts = {version: revisions.text_of(journal, version) for version in versions}
    ended = {id for id, each in carriers.items() if known[each.run].status(None) in ("done", "incomplete")}
    found = (_followed(each, texts, text, carriers.get(each.id), is_over=each.id in ended) for each in own)
    return sorted(found, key=lambda each: each.span)


def with_ids(journal: Journal, ids: Collection[str]) -> list[tuple[Comment, Unmarked]]:
    """These comments, each with its file as it now is. Those on a file that is gone are left out."""
    found = []
    for name in dict.fromkeys(each.file_name for each in (stored(journal) if ids else ()) if each.id in ids):
        if content := Files(journal).peek(name):
            file = Unmarked(editable.decode(content, name))
            found += [(each, file) for each in on(journal, name, file.text, ids)]
    return found


def message(journal: Journal, ids: Collection[str]) -> str:
    """A goal or a steer that gives each of these comments after the text that it is about, as the file has that."""
    if not (found := with_ids(journal, ids)):
        raise Problem("There is no comment to send, or its file is gone.")
    names = listed(list(dict.fromkeys(each.file_name for each, _ in found)))
    parts = [f"{plural(len(found), 'comment')} on {names}. Change only what is asked for."]
    for comment, file in found:
        start, end = file.in_whole(comment.span)
        now = file.whole[start:end].strip()
        quoted = [f"> {line}".rstrip() for line in shorten(now or comment.quote, QUOTED).split("\n")]
        line = file.whole.count("\n", 0, start) + 1
        is_on_all = file.text[slice(*comment.span)].strip() == file.text.strip() and len(quoted) > 1
        parts += (
            [f"On all of {comment.file_name}:"]
            if is_on_all
            else [
                "\n".join(
                    [
                        f"On {comment.file_name}, line {line}{'' if now else ', where this has since been removed'}:",
                        *quoted,
                    ]
                )
            ]
        )
        parts.append(comment.text)
    return "\n\n".join(parts)


def _carriers(journal: Journal) -> dict[str, ev.Event]:
    """The goal or the steer that sent each comment, by the comment's id. A withdrawn steer has sent none."""
    found: dict[str, ev.Event] = {}
    for event in journal.select("type IN ('run_started', 'steer') AND json_array_length(body, '$.comments')"):
        if isinstance(event, ev.Steer) and event.state == "withdrawn":
            found = {id: each for id, each in found.items() if id not in event.comments}
        elif isinstance(event, ev.RunStarted | ev.Steer):
            found |= dict.fromkeys(event.comments, event)
    return found


def _followed(
    event: ev.Commented, texts: dict[Version, str], now: str, carrier: ev.Event | None, *, is_over: bool
) -> Comment:
    """Follow a comment's text through each later version of its file."""
    (_, before), *later = [each for each in texts.items() if each[0].version >= event.version]
    span, quote, answered, sent = event.span, before[slice(*event.span)], 0, carrier.seq if carrier else 0
    is_undone = False
    for version, text in [*later, (None, now)]:
        changes = diffs.by_sentence(before, text) if text != before else []
        if version and version.is_by_agent and 0 < sent < version.seq and any(diffs.touches(c, span) for c in changes):
            answered = answered or version.version
        span, before = diffs.moved(span, before, text), text
        if answered and version and version.author == ev.PERSON:
            is_undone = text[slice(*span)].strip() == quote.strip()
    state: State = "unsent" if not sent else "unanswered" if is_over else "sent"
    if answered:
        state = "put back" if is_undone else "resolved"
    return Comment(event.id, event.file_name, event.text, quote, span, state, sent, answered)

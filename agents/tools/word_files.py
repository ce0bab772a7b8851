"""A Word file as agents read it in order to edit it, and what they write in it."""

import re
from difflib import SequenceMatcher

from teamroom.agents.tools.context import ToolContext
from teamroom.workspace.citations import sentences
from teamroom.workspace.citations.syntax import CITATION
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal.events import REWIND
from teamroom.workspace.review import editable, word_notes
from teamroom.workspace.text.wording import one_line, plural

COMMENTS = "Comments in the file (they are no part of its text):"
HOW = (
    "This is a Word file, and edit_document makes tracked changes in it. Write paragraphs, headings, items and rows "
    "as below, with no other Markdown. A citation such as [S1] becomes a comment with the evidence."
)
QUOTED = 120
_MISWRITTEN = re.compile(r"(?i)`?\[[^\[\]\n]{0,30}\b(S\d+)\b[^\[\]\n]{0,30}\]`?")
"""Once the citations are out of a text, what is left that was meant as one, such as [Source: S1]."""


async def is_for_editing(context: ToolContext, name: str, content: bytes) -> bool:
    """Whether a file is to be shown as it is edited, and not as a source: it is owed, or is a draft under way."""
    if not (editable.is_word(name) and context.files.folder.has(name)):
        return False
    if not await editable.word_contents_soon(content, name):
        return False
    is_named = name in await context.agent.owed_files()
    may_be_meant = any(each.action == "edit" and each.file_name is None for each in context.agent.contract.files)
    is_draft = any(each.is_by_agent for each in context.files.versions.of(name))
    return is_named or may_be_meant or is_draft or has_comments(content, name)


def has_comments(content: bytes, name: str) -> bool:
    return any(not each.is_resolved for each in editable.threads(content, name))


def with_comments(content: bytes, name: str) -> str:
    """The file's text, and after it each comment with its number, its place and its replies."""
    text, lines = editable.decode(content, name), []
    for thread in editable.threads(content, name):
        (first, *replies), (start, end) = thread.remarks, thread.span
        line, quote = text.count("\n", 0, start) + 1, one_line(text[start:end], QUOTED)
        place = f"on “{quote}” in line {line}" if quote else f"in line {line}"
        state = " (resolved)" if thread.is_resolved else ""
        lines += ["", f"Comment {thread.number} by {first.author}{state}, {place}: {' '.join(first.text.split())}"]
        lines += [f"Reply by {each.author}: {' '.join(each.text.split())}" for each in replies]
    return "\n".join([text, COMMENTS, *lines]) if lines else text


async def preface(context: ToolContext, file_name: str) -> str:
    """A line for a model that reads a Word file which it may edit, or else ""."""
    if not (editable.is_word(file_name) and "edit_document" in context.agent.member.tools):
        return ""
    name, content = context.sources.find(file_name)
    if not await is_for_editing(context, name, content):
        return ""
    if not (count := len(editable.threads(content, name))):
        return f"[{HOW}]"
    start = editable.decode(content, name).count("\n") + 2
    return (
        f"[{HOW} It has {plural(count, 'comment')}, listed from line {start}. If you are to deal with them, give each "
        "a reply with edit_document, saying what you changed or why you did not.]"
    )


def lines_after(shown: list[str], own: list[str]) -> dict[int, int]:
    """For the number of each line of a file as a source, that of the line with the same place in its own text."""
    places = {len(shown) + 1: len(own) + 1}
    as_shown = [line.lstrip("# ") for line in own]
    for _, first, last, own_first, own_last in SequenceMatcher(None, shown, as_shown, autojunk=False).get_opcodes():
        places |= {at + 1: max(own_last - (last - at), own_first) + 1 for at in range(first, last)}
    return places


class Editor:
    """Makes one call's edit. It takes all that it needs of the run at once, so that it can work in a thread."""

    def __init__(self, context: ToolContext, name: str, replies: dict[int, str]) -> None:
        self.name, self._agent, self._replies = name, context.agent.name, replies
        self._sources, origin = dict(context.history.sources), context.sources.origin(name)
        self._own_ids = {id for id, each in self._sources.items() if each.origin == origin}
        store = context.files.versions
        at_start = store.latest(name, context.calls.first_seq) or next(iter(store.of(name)), None)
        self._at_start = store.content(at_start.hash) if at_start and replies else None
        versions, self._made_in_this_run = store.of(name), set[str]()
        while versions and versions[-1].author != REWIND and store.run_of(versions[-1]) == context.history.run:
            self._made_in_this_run.add(versions.pop().hash)
        self._as_found = store.content(versions[-1].hash) if versions and self._made_in_this_run else None
        """The file before this run's latest unbroken series of edits."""

    def edited(self, content: bytes, text: str) -> bytes:
        """The file with the replies, and with tracked changes that give it this text."""
        from teamroom.workspace.word import editing

        name, before = self.name, editable.decode(content, self.name)
        text = self._not_citing_itself(text.partition(f"\n{COMMENTS}")[0], before)
        self._refuse_miswritten_citations("\n".join([text, *self._replies.values()]), before)
        earlier = editable.stamps(self._as_found if digest(content) in self._made_in_this_run else content, name)
        if self._replies:
            corrected = editable.newly_answered(self._at_start or content, content, name, [self._agent])
            worded = {number: self._with_evidence(reply) for number, reply in self._replies.items()}
            content = editing.replied(content, name, worded, self._agent, corrected)
        if text != before:
            content = editable.encode(text, name, content, word_notes.Notes(self._sources), self._agent, earlier)
            if editable.decode(content, name) == before:
                raise Problem(
                    f"Nothing was written, as that changes no words of {name}. Its formatting and the numbers of its "
                    "lists cannot be changed. To remove a footnote, remove its marker."
                )
        return content

    def worded_replies(self) -> list[str]:
        """A line for each reply, to follow the diff that the person is to approve."""
        said = ((number, one_line(self._with_evidence(reply), 2000)) for number, reply in self._replies.items())
        return [f"+Reply to comment {number}: {text}" for number, text in said]

    def _refuse_miswritten_citations(self, text: str, before: str) -> None:
        for found in _MISWRITTEN.finditer(CITATION.sub("", text)):
            if (id := found[1].upper()) in self._sources and found[0] not in CITATION.sub("", before):
                raise Problem(f"Nothing was written, as {found[0]} would stay in the text. Cite it as [{id}].")

    def _not_citing_itself(self, text: str, before: str = "") -> str:
        """A file is no evidence for itself, and a comment that said so would only puzzle its reader."""

        def without_own(found: re.Match[str]) -> str:
            ids = sentences.ids_in(found[0])
            if self._own_ids.isdisjoint(ids) or found[0] in before:
                return found[0]
            return f" [{', '.join(others)}]" if (others := [id for id in ids if id not in self._own_ids]) else ""

        return CITATION.sub(without_own, text)

    def _with_evidence(self, reply: str) -> str:
        """A reply without its citations, and then a line for each passage that it cited."""
        ids = sentences.ids_in(self._not_citing_itself(reply))
        if unknown := [id for id in ids if id not in self._sources]:
            raise Problem(f"Nothing was written, as there is no {unknown[0]}. Cite only passages that you were given.")
        if not (words := " ".join(sentences.strip_citations(reply).split())):
            raise Problem("A reply is empty. Say what you changed, or why you did not.")
        return "\n".join([words, *(f"Source: {word_notes.evidence(self._sources[id], words)}" for id in ids)])

"""What is particular to checking a Word file: people's comments are given, and agents' replies are statements."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress

from teamroom.agents.run.run import Run
from teamroom.workspace.citations import sentences, statements
from teamroom.workspace.citations.sentences import Sentence
from teamroom.workspace.citations.statements import CONTEXT, Citable, Statement
from teamroom.workspace.errors import Problem
from teamroom.workspace.review import editable, word_changes
from teamroom.workspace.text.wording import shorten

SHORT = 20
"""A sentence of a reply that is no longer than this may well be part of one of the person's."""


def statements_in(text: str, citable: Citable) -> list[Statement]:
    """A footnote with a citation is a statement too, and not a reference as it would be in Markdown."""
    return statements.in_prose(unfenced(text), citable, with_notes=True)


def unfenced(text: str) -> str:
    """A Word file's text, in which a line of tildes or backticks is only a rule, and hides nothing as code."""
    return re.sub(r"(?m)^ *(?:```+|~~~+)", lambda fence: "*" * len(fence[0]), text)


def content_of(run: Run, name: str) -> bytes | None:
    with suppress(Problem):
        return run.files.peek(name) if editable.is_word(name) else None
    return None


def at_start(run: Run, name: str) -> bytes | None:
    """The file as the run found it."""
    store = run.files.versions
    first = next((each for each in store.of(name) if each.seq > run.state.began and each.is_by_agent), None)
    before = store.latest(name, first.seq - 1) if first else store.latest(name)
    return store.content(before.hash) if before else None


def answered(run: Run, name: str) -> set[int]:
    """The numbers of the comments that agents have replied to in this run."""
    if not (content := content_of(run, name)):
        return set()
    return editable.newly_answered(at_start(run, name), content, name, run.files.versions.agents_of(name))


def remarks(run: Run) -> Iterator[tuple[str, str]]:
    """What people have said in comments on the files that the run has changed, each after a title."""
    for name in filter(editable.is_word, run.state.written_by):
        ours = {editable.PROGRAM, *run.files.versions.agents_of(name)}
        for thread in editable.threads(content_of(run, name), name):
            said = (each for each in thread.remarks if each.author not in ours)
            yield from ((f"A comment by {each.author} in {name}", each.text) for each in said)


def own_comments(run: Run, name: str) -> list[str]:
    """The sentences that agents and code have put in a file's comments. A reader of the file would give them as its."""
    ours = {editable.PROGRAM, *run.files.versions.agents_of(name)}
    every = (each for thread in editable.threads(content_of(run, name), name) for each in thread.remarks)
    said = [(each.author, " ".join(each.text.split())) for each in every if each.author in ours]
    return [
        *(f"Comment by {author}: {text}" for author, text in said),
        *(each.text for _, text in said for each in sentences.split(text) if len(each.text) > SHORT),
    ]


def replies(run: Run, name: str) -> list[Statement]:
    """The sentences of this run's replies. The lines that code has added to them are left out."""
    numbers, found = answered(run, name), []
    for thread in (each for each in editable.threads(content_of(run, name), name) if each.number in numbers):
        *_, asked, reply = thread.remarks
        context = f"In reply to a comment on {name} by {asked.author}: {shorten(asked.text, CONTEXT)}"
        own = sentences.split(reply.text.partition("\n")[0])
        found += [Statement(Sentence(each.text, 0, 0), context, can_be_marked=False) for each in own]
    return found


async def only_renumbered(run: Run, name: str, content: bytes) -> set[str]:
    """The sentences that the file had before the run, but for the numbers that Word gives its paragraphs."""
    before = await asyncio.to_thread(word_changes.without_numbers, at_start(run, name), name)
    now, known = await asyncio.to_thread(word_changes.without_numbers, content, name), {"", *before.values()}
    return {sentence for sentence, rest in now.items() if rest in known}

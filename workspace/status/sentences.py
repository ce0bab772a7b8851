"""A document's sentences, with the verdicts on them and who wrote each."""

import re
from contextlib import suppress
from typing import NamedTuple

from teamroom.workspace.citations import checking, marking, sentences
from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.citations.sentences import Sentence
from teamroom.workspace.errors import Problem
from teamroom.workspace.files.files import Files
from teamroom.workspace.files.versions import digest
from teamroom.workspace.journal import events as ev
from teamroom.workspace.review import editable, verdicts
from teamroom.workspace.status import history


class Standing(NamedTuple):
    """A sentence that is in a file now."""

    text: str
    claims: list[ev.Claim]
    """It has none if it states no fact, or the person has reworded it."""


def units(name: str, text: str) -> list[Sentence]:
    """What can be revised of an unmarked text, one by one: the sentences and rows of prose, or else its lines."""
    if marking.can_mark(name):
        return list(sentences.split(text))
    return [Sentence(each[0], *each.span()) for each in re.finditer(r"\S(?:.*\S)?", text)]


def standing(files: Files, name: str, file: Unmarked, reports: list[ev.Citations]) -> list[Standing]:
    """The statements of data and markup have no place in the file, so those of its last report are taken to stand."""
    if not marking.can_mark(name):
        return [Standing(own[0].text, own) for own in checking.by_sentence(reports[-1].claims)]
    checked = {each.span: each.claims for each in verdicts.in_file(files.journal, file, reports)}
    uncited = Uncited(reports)
    found = units(name, file.text)
    return [Standing(each.text, checked.get((each.start, each.end)) or uncited.claims_on(each)) for each in found]


class Uncited:
    """The claims on sentences whose citations have been taken out, as they are with a Word file's comments."""

    def __init__(self, reports: list[ev.Citations]) -> None:
        every = (own for each in reports for own in checking.by_sentence(each.claims))
        self._by_words = {checking.words_of(own[0].text): own for own in every}

    def claims_on(self, sentence: Sentence) -> list[ev.Claim]:
        return [] if sentence.ids else self._by_words.get(checking.words_of(sentence.text), [])


def the_persons(files: Files, name: str, content: bytes) -> set[str]:
    """The words of each sentence or line that the person was the last to put into the file."""
    versions = [
        version for each in history.names_of(files, name) for version in files.versions.of(each) if version.hash
    ]
    states = [(each.hash, each.author) for each in versions] + [(digest(content), ev.PERSON)]
    if not any(each.author == ev.PERSON for each in versions) and versions and versions[-1].hash == digest(content):
        return set()
    authors, before = dict[str, str](), set[str]()
    for hash, author in states:
        held = content if hash == digest(content) else files.versions.content(hash)
        now = {checking.words_of(each.text) for each in units(name, Unmarked(_text(name, held)).text)}
        is_by_code = author in (ev.CHECKER, ev.REWIND)
        authors |= {words: author for words in now - before if not (is_by_code and words in authors)}
        before = now
    return {words for words in before if authors[words] == ev.PERSON}


def _text(name: str, content: bytes | None) -> str:
    with suppress(Problem):
        return editable.decode(content, name) if content else ""
    return ""

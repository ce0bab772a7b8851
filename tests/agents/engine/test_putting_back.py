"""Putting back every change of a revision restores the file's bytes."""

import asyncio
import random

import pytest

from teamroom.agents.engine import reviewing
from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.files.files import Files
from teamroom.workspace.folder import Folder
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.review import revisions
from teamroom.workspace.text import reading

LINES = [
    *("", "", "  ", "# Title", "Café crème à Zürich.", "One fact. Another [S1].", "A break.  ", "\tIndented"),
    *("- item", "- item", "| a | b |", "It is 9 m [S2]. [unsupported]", "I wrote [unsupported]", "No stop"),
]
ENDS = ["", "\n", "\n\n\n", " \n", "\n\n## References\n\n- [S1] a.md:1\n"]
ENCODINGS = ["utf-8", "utf-8", "utf-8-sig", "utf-16", "cp1252"]


@pytest.fixture
def journal(tmp_path):
    (folder := Folder(tmp_path / "work")).prepare()
    with Journal(folder, write=True) as journal:
        yield journal


def revise(journal, name, original, text):
    (journal.folder.root / name).write_bytes(original)
    journal.append(ev.RunStarted(run="r1", goal="", team="", model=""))
    Files(journal).write(name, reading.encode(text, name, like=original), "writer", journal.append, personal=False)


def pending(journal, name):
    return revisions.pending(journal, name, Unmarked(reading.read_text(journal.folder.root / name)).text)


def put_back(journal, name, changes):
    command = cmd.Review(file_name=name, changes=[each.key for each in changes], keep=False)
    asyncio.run(reviewing.review(command, journal, "r1"))


def edited(chance, lines):
    lines = list(lines)
    for _ in range(chance.randint(1, 5)):
        at = chance.randrange(len(lines) + 1)
        lines[at : at + chance.randint(0, 2)] = chance.choices([*LINES, "New words."], k=chance.randint(0, 2))
    return ["Revised.", *lines]


def test_the_bytes_come_back_in_whatever_order_the_changes_do(journal):
    for seed in range(600, 800):
        chance, name = random.Random(seed), f"{seed}.md"
        lines = chance.choices(LINES, k=chance.randint(1, 12))
        endings = chance.choice([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n"]])
        text = "\n".join(lines) + chance.choice(ENDS)
        original = "".join(chance.choice(endings) if each == "\n" else each for each in text)
        original = original.encode(chance.choice(ENCODINGS))
        new = "\n".join(edited(chance, reading.decode(original, name).split("\n"))) + chance.choice(ENDS)
        revise(journal, name, original, new.encode("ascii", "ignore").decode() if b"\xe9 " in original else new)
        if seed % 2:
            journal.append(ev.Citations(file_name=name, claims=[]))
        for _ in range(60):
            if not (changes := pending(journal, name)):
                break
            put_back(journal, name, chance.sample(changes, chance.choice([1, 1, 1, len(changes)])))
            if chance.random() < 0.1:
                reviewing.undo_review(cmd.UndoReview(file_name=name), journal, "r1")
        assert (journal.folder.root / name).read_bytes() == original, seed
        assert Files(journal).is_personal(name, original) or not original


def test_one_change_comes_back_with_its_own_line_ending_and_encoding(journal):
    original = "Café crème à Zürich.\r\nSame.\nOld.\n".encode("cp1252")
    revise(journal, "a.md", original, "Tea.\nSame.\nNew.\n")
    put_back(journal, "a.md", pending(journal, "a.md")[:1])
    assert (journal.folder.root / "a.md").read_bytes() == original.replace(b"Old", b"New")


def test_what_the_person_has_changed_since_stays(journal):
    revise(journal, "a.md", b"Old [S1].\n", "New [S1].\n")
    (journal.folder.root / "a.md").write_bytes(b"New [S1].\r\n\r\nSources:\r\n- [S1] Mine\r\n")
    put_back(journal, "a.md", pending(journal, "a.md"))
    assert (journal.folder.root / "a.md").read_bytes() == b"Old [S1].\r\n\r\nSources:\r\n- [S1] Mine\r\n"

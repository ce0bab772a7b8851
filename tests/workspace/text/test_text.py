import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamroom.workspace.documents import frequencies
from teamroom.workspace.documents.document import LONGEST, Document
from teamroom.workspace.errors import Problem
from teamroom.workspace.text import counting, reading
from teamroom.workspace.text.wording import printable


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Don't, DON’T, 'quoted' dogs'", ["don't", "don't", "quoted", "dogs"]),
        ("Straße STRASSE Cafe\u0301 café", ["strasse", "strasse", "café", "café"]),
        ("well-known _a_ 3.14 end.Start", ["well", "known", "a", "3.14", "end", "start"]),
        ("\x1b[32mgreen\x1b[0m", ["green"]),
        ("中国获得了金牌", ["中国", "获得", "了", "金牌"]),
        ("서울과 제주 नमस्ते", ["서울과", "제주", "नमस्ते"]),
    ],
)
def test_words(text, words):
    assert counting.words(text) == words


def test_characters_are_grapheme_clusters():
    assert counting.characters("E\u0301 👨‍👩‍👧\u00a0🇳🇴!\r\n") == ["é", "👨‍👩‍👧", "🇳🇴", "!"]


@given(st.text(), st.sampled_from(["words", "characters"]))
def test_counts_do_not_depend_on_how_text_is_composed(text, unit):
    counts = frequencies.count(text, unit)
    assert counts == frequencies.count(unicodedata.normalize("NFD", text), unit)
    assert [bar.value for bar in counts] == sorted((bar.value for bar in counts), reverse=True)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(("Grüße, café – “ja”\nNächste Zeile", each) for each in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        ("Plain words with no mark at all\nand more", "utf-16-le"),
        ("中国代表团在成都大运会上获得了很多金牌，位列奖牌榜第一。\n", "gbk"),
    ],
)
def test_text_is_read_however_it_was_saved(text, encoding):
    assert reading.decode(text.replace("\n", "\r\n").encode(encoding), "f") == text


@pytest.mark.parametrize("data", [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0", b"%PDF-1.4\n1 0 obj", bytes(64)])
def test_what_is_not_text_is_refused(data):
    with pytest.raises(Problem, match="not a text file"):
        reading.decode(data, "f")


def test_a_stray_nul_is_dropped():
    assert reading.decode(b"word " * 20 + b"\0", "f") == "word " * 20


def test_escape_sequences_go_whole():
    assert printable("a\x1b[2Jb\x1b]52;c;aGk=\x07c\x1b]0;t\x1b\\d\r\x9b1me\n\tf") == "abcde\n\tf"


@given(st.text(st.characters(max_codepoint=0x2100)))
def test_no_control_character_is_printable(text):
    assert all(unicodedata.category(char) != "Cc" or char in "\n\t" for char in printable(text))


@given(st.lists(st.sampled_from(["word ", "End. ", "\n", "\n\n", " \n", "x" * 900, "语" * 200]), max_size=40))
def test_passages_lose_nothing_and_know_their_lines(pieces):
    text = "".join(pieces)
    found = [(each.line, each.text) for each in Document([text]).passages()]
    assert "".join("".join(passage for _, passage in found).split()) == "".join(text.split())
    for line, passage in found:
        assert len(passage) <= LONGEST and passage.split("\n")[0] in text.split("\n")[line - 1]

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamroom.workspace import documents
from teamroom.workspace.citations import frequencies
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


@given(st.text("aB1 '.,_-"))
def test_ascii_text_has_the_same_words_as_any_other(text):
    assert [*counting.words(text), "é"] == counting.words(f"{text} é")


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


@pytest.mark.parametrize(
    "text", ["Café crème à Zürich", "Price: 5 €", "Año, niño", "x" * 300_000 + " Café crème à Zürich"], ids=len
)
def test_windows_text_is_not_taken_for_another_script(text):
    assert reading.decode(text.encode("cp1252"), "f") == text


@pytest.mark.parametrize("text", ["\x1b[32mok\x1b[0m\x07", "~{a~} +AGE-", 'Use <meta charset="koi8-r"> for café'])
def test_odd_text_is_still_utf8(text):
    assert reading.decode(text.encode(), "f") == text


LINES = st.lists(
    st.tuples(st.sampled_from(["Café crème à Zürich", "", "two", "two"]), st.sampled_from(["\n", "\r\n"])), min_size=1
)


@given(LINES, st.sampled_from(["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"]), st.booleans(), st.data())
def test_an_edit_changes_only_what_was_edited(lines, encoding, is_marked, data):
    lines = [("Grüße aus Köln", "\r\n"), *lines, ("The end", data.draw(st.sampled_from(["", "\n"])))]
    at, mark = data.draw(st.integers(0, len(lines) - 1)), "\ufeff" * (is_marked or encoding != "utf-8")
    edited = [("né" if index == at else text, end) for index, (text, end) in enumerate(lines)]
    before, after = ((mark + "".join(map("".join, each))).encode(encoding) for each in (lines, edited))
    assert reading.encode(reading.decode(after, "f"), "f", like=before) == after


def test_an_edit_keeps_a_legacy_encoding_and_a_stray_byte_or_says_what_does_not_fit():
    old = "Café crème à Zürich\r\nThé\r\n".encode("cp1252")
    assert reading.encode("Café crème à Zürich\n5 €\nThé\n", "f", like=old) == old.replace(b"Th", b"5 \x80\r\nTh")
    with pytest.raises(Problem, match="cp1252, which cannot hold “→”"):
        reading.encode("Café → thé", "f", like=old)
    old = "Café crème à Zürich\n".encode() * 5 + b"\xe9"
    assert reading.encode(reading.decode(old, "f").replace("Café", "Thé", 1), "f", like=old) == old.replace(
        b"Caf", b"Th", 1
    )
    assert reading.encode("plain\nné", "f", like=b"plain\n") == "plain\nné".encode()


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


@pytest.mark.parametrize(
    "text",
    [
        "Müller paid 500 €.",
        "The fee was agreed at the café, as the minutes of the meeting show.",
        "Привет, мир",
        "Nie można otworzyć pliku, ponieważ nie podano jego nazwy ani katalogu, w którym się znajduje.",
    ],
)
def test_a_stray_byte_garbles_nothing_and_is_named(text):
    data = f"{text}\n".encode() * 3 + b"It\x92s done.\n"
    found = documents.parse(data, "a.txt")
    assert found.text == f"{text}\n" * 3 + "It’s done.\n"
    assert found.notices[0].startswith("It is UTF-8 with stray bytes, first on line 4,")


@pytest.mark.parametrize(
    "text",
    [
        "item,price\ntea,£5\ncake,£12\n",
        "½ cup, 5 µg, 20°C",
        "¥500 ±3 m³",
        "Er sagte „Gruß“ für alle.",
        "«\xa0Un café\xa0», dit-il.",
    ],
)
def test_windows_text_keeps_its_signs_and_its_encoding(text):
    data = text.encode("cp1252")
    assert reading.decode(data, "f") == text
    assert reading.encode(f"£9 {text}", "f", like=data) == b"\xa39 " + data


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.csv", "a.json", "a.html"])
@pytest.mark.parametrize(
    ("text", "encoding", "named"),
    [
        ("The fee is £5", "cp1252", "Windows-1252"),
        ("Zażółć gęślą jaźń, proszę się nie śmiać", "cp1250", "Windows-1250"),
    ],
)
def test_an_encoding_is_named_unless_it_is_utf8(name, text, encoding, named):
    found = documents.parse(f'"{text}"'.encode(encoding), name)
    assert text in found.text and f"was read as {named}." in found.notice(name)
    assert not any(documents.parse(f'"{text}"'.encode(each), name).notices for each in ("utf-8", "utf-8-sig", "utf-16"))


def test_an_edit_keeps_a_stray_byte_on_its_own_line():
    old = "Müller paid 500 € in Zürich. ".encode() + b"It\x92s done.\n"
    edited = reading.decode(old, "f").replace("500", "½")
    assert reading.encode(edited, "f", like=old) == old.replace(b"500", "½".encode())

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from teamroom.workspace.errors import Problem
from teamroom.workspace.text.replacing import replaced

TEXT = "Intel’s revenue was $54.2\u00a0billion in 2022–23, “as re\u00adported”.\nAMD's was $22.7 billion.\n"


@pytest.mark.parametrize(
    ("old", "new", "gone", "came"),
    [
        (
            "Intel's revenue was $54.2 billion",
            "Intel's sales were $53.1 billion",
            "revenue was $54.2",
            "sales were $53.1",
        ),
        ('"as reported".', '"as reported" in May.', "”.", "” in May."),
        ("AMD’s was", "AMD’s came to", "'s was", "'s came to"),
    ],
)
def test_what_cannot_be_typed_still_matches_and_stays_as_it_was(old, new, gone, came):
    assert replaced(TEXT, old, new) == TEXT.replace(gone, came)


def test_an_exact_match_comes_first_so_that_such_a_character_can_be_changed():
    assert replaced("5 km and 5\u00a0km", "5 km", "5\u00a0km") == "5\u00a0km and 5\u00a0km"


def test_two_places_that_overlap_are_two():
    with pytest.raises(Problem, match="2 places"):
        replaced("| Arm | 0 | 0 | 0 |", "| 0 | 0 |", "| 0 | 7 |")


def test_a_loose_match_in_two_places_is_refused():
    with pytest.raises(Problem, match="2 places"):
        replaced("it’s here, it‘s there", "it's", "it is")


@pytest.mark.parametrize(
    ("old", "nearest", "difference"),
    [
        ("billion in 2022-23", "billion in 2022–23", "“–” (en dash) where old has “-”"),
        ("AMD's was $22.9 billion", "AMD's was $22.7 billion", "“7” where old has “9”"),
        ("Sales was $54.2 billion", "revenue was $54.2\u00a0billion", "“revenue” where old has “Sales”"),
        ("”. AMD's was", "”.\nAMD's was", "“\\n” where old has “ ”"),
    ],
)
def test_a_miss_shows_the_nearest_text_and_how_it_differs(old, nearest, difference):
    with pytest.raises(Problem) as raised:
        replaced(TEXT, old, "x")
    assert str(raised.value) == f"old is not in the file. The nearest text is:\n{nearest}\nIt has {difference}."


@pytest.mark.parametrize("old", ["Nothing of the kind", "\u200b", "\n\n\n"])
def test_nothing_is_offered_where_nothing_is_near(old):
    with pytest.raises(Problem, match="copy the text exactly"):
        replaced(TEXT, old, "x")


@settings(derandomize=True, max_examples=200)
@given(st.text("ab ’\u00a0\u200b\u00ad\n", max_size=20))
def test_retyping_a_stretch_changes_nothing(own):
    text = f"\u200bx\u00ad <{own}> y"
    typed = own.translate({0x2019: "'", 0xA0: " ", 0x200B: None, 0xAD: None})
    assert replaced(text, f"<{typed}>", f"<{typed}>!") == text.replace(">", ">!")

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamroom.workspace.citations import checking, lengths, marking
from teamroom.workspace.journal.events import Length, Source

TEXT = (
    "The lighthouse at Skarn was built on 7 January 1871 by Ada Brenn, for 1,000 crowns. It is 40 metres tall. "
    'Ada Brenn paid Ole Vik. Vik called it "a candle in the sea". It has three lamps and drew 1.5 million visitors.'
)
SOURCES = {
    "S1": Source(id="S1", title="Skarn", location="https://x.org/skarn", text=TEXT, author="Eli Moe", date="2020"),
    "S2": Source(id="S2", title="b.md", location="b.md:9", text="中国队获得了103枚金牌。The market sells herring."),
    "S3": Source(id="S3", title="m.csv", location="m.csv:1", text="land: China; gold: 103\nland: Japan; gold: 21"),
}
GROUNDS = checking.Grounds(SOURCES, given="Write 12 lines. See https://mine.org/a")


def verdicts(text):
    return [claim.verdict for claim in marking.marked(text, GROUNDS, researched=True)[1]]


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("The lighthouse was built in 1871 by Ada Brenn [S1].", "supported"),
        ("It was built on 1871-01-07 for 1000 crowns. [S1]", "supported"),
        ("It has 3 lamps, and drew 1,500,000 visitors [S1].", "supported"),
        ("Vik called it “a candle in the sea” [S1].", "supported"),
        ("It is forty metres tall (https://x.org/skarn/).", "supported"),
        ("中国队获得了103枚金牌[S2]。", "supported"),
        ("The lighthouse was demolished in 1871 by Ada Brenn [S1].", "unchecked"),
        ("The lighthouse was not built by Ada Brenn [S1].", "unchecked"),
        ("Ole Vik paid Ada Brenn [S1].", "unchecked"),
        ("It is about 42 metres tall [S1].", "unchecked"),
        ("Der Leuchtturm ist 40 Meter hoch und wurde im Januar gebaut [S1].", "unchecked"),
        ("The lighthouse was built in 1872 [S1].", "unsupported"),
        ("The lighthouse was built in March 1871 [S1].", "unsupported"),
        ("The lighthouse was built by Eva Brenn [S1].", "unsupported"),
        ("Edison built the lighthouse [S1].", "unsupported"),
        ("It is 1,000 metres tall [S1].", "unsupported"),
        ("It has four lamps [S1].", "unsupported"),
        ("It drew 1.5 billion visitors [S1].", "unsupported"),
        ('Vik called it "a torch in the sea" [S1].', "unsupported"),
        ("The lighthouse is tall and has lamps [S2].", "unsupported"),
        ("中国队获得了104枚金牌[S2]。", "unsupported"),
        ("- **Key Finding**: It is 40 metres tall [S1].", "unchecked"),
        ("For more details, see [S1].", "unchecked"),
        ("It is -40 metres tall [S1].", "unchecked"),
        ("It drew over 1.5 million visitors [S1].", "unchecked"),
        ("It has one lamp [S1].", "unchecked"),
        ("Japan has 21 gold [S3].", "supported"),
        ("Japan has 103 gold [S3].", "unsupported"),
        ("**1. Background**\n\nSee Section 2, `row[S2]` and http://localhost:8000.\n\n    x = 5", None),
        ("It is tall [S9].", "unknown_source"),
        ("See [this](https://made.up/page).", "unknown_source"),
        ("It is 40 metres tall.", "uncited"),
        ('He said "this is the best of all".', "uncited"),
        ("# The top 10\n\n1. Here are 12 lines, as in v2.md and https://mine.org/a.\n```\nx = 5\n```", None),
    ],
)
def test_a_claim(claim, verdict):
    assert verdicts(claim) == [verdict] * bool(verdict)


def test_failures_are_marked_and_code_writes_the_references():
    text = "Dr. Vik is here. It is 40 metres\ntall [S1, S2]. It is 50 m wide.\n\n"
    text += "| Built | 1872 [S1] |\n\nSources:\n[S1] Made up\n"
    assert marking.marked(text, GROUNDS, researched=True)[0] == (
        "Dr. Vik is here. It is 40 metres\ntall [S1, S2]. It is 50 m wide. [uncited]\n\n"
        "| Built | 1872 [S1] [unsupported] |\n\n"
        "## References\n\n- [S1] Eli Moe, Skarn, 2020, https://x.org/skarn\n- [S2] b.md:9\n"
    )


@given(
    st.lists(st.sampled_from(["It is 40", " metres", ". ", " [S1]", "[S7]", "\n", "\n\n", "- ", "|", "```", '"', "。"]))
)
def test_marking_twice_changes_nothing_more_and_loses_no_word(pieces):
    text = "Start " + "".join(pieces)
    once = marking.marked(text, GROUNDS, researched=True)[0]
    assert marking.marked(once, GROUNDS, researched=True)[0] == once and marking.bare(once).split() == text.split()


def test_one_citation_serves_its_paragraph_or_table():
    text = "It is 40 metres tall. It cost 9 crowns. It has lamps [S1].\n\n| China | 103 |\n\nSource: [S3]"
    assert verdicts(text) == ["supported", "uncited", "supported", "supported", "unchecked"]


def test_nobodys_own_words_or_an_earlier_mark_are_lost():
    said = "Sources:\n- [S1] says that the lighthouse was built in 1871."
    assert marking.marked(said, GROUNDS, researched=False)[0].startswith(said)
    before = "It is [unsupported] for now [S2]. It cost 9 crowns. [uncited]\n\n## Sources\n- [S2] Jones 2020\n"
    assert marking.marked(before + "\nMore.", GROUNDS, researched=True, spared=before)[0] == before + "\nMore."


def test_a_citation_is_attached_only_where_the_passage_supports_it():
    text = "It is 40 metres tall. It was sold by Ada Brenn. The market sells herring."
    assert marking.attached(text, list(SOURCES.values())) == (
        "It is 40 metres tall [S1]. It was sold by Ada Brenn. The market sells herring [S2]."
    )


@pytest.mark.parametrize(
    ("length", "bounds"),
    [
        (("about", 1000, "words"), (750, 1250)),
        (("under", 100, "words"), (0, 99)),
        (("at_least", 300, "words"), (300, None)),
        (("about", 1, "pages"), (120, 600)),
        (("at_most", 500, "characters"), (0, 500)),
        (("about", 2, "lines"), (2, 2)),
        (("exactly", 50, "words"), (50, 50)),
    ],
)
def test_what_a_length_allows(length, bounds):
    found = lengths.Range.of(Length(*length))
    assert (found.least, found.most) == bounds


@pytest.mark.parametrize(("unit", "count"), [("words", 7), ("lines", 2), ("sentences", 3), ("characters", 33)])
def test_lengths_leave_out_citations_and_references(unit, count):
    assert lengths.count("# Rain\nIt fell [S1]. It ran.\n\nIt dried\n\n## References\n\n- [S1] a.md:1\n", unit) == count


def test_a_heading_or_a_rule_is_no_paragraph():
    assert lengths.count("# Rain\n\nIt fell.\nIt ran.\n \n\n***\n\n## Then\nIt dried.\n", "paragraphs") == 2

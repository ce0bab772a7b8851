import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamroom.workspace.citations import (
    arithmetic,
    checking,
    figures,
    lengths,
    marking,
    plain,
    quotes,
    statements,
    verifying,
)
from teamroom.workspace.journal.events import Claim, Judged, Length, Source

TEXT = (
    "The lighthouse at Skarn was built on 7 January 1871 by Ada Brenn, for 1,000 crowns. It is 40 metres tall. "
    'Ada Brenn paid Ole Vik. Vik called it "a candle in the sea". It has three lamps and drew 1.5 million visitors.'
)
SOURCES = {
    "S1": Source(id="S1", title="Skarn", location="https://x.org/skarn", text=TEXT, author="Eli Moe", date="2020"),
    "S2": Source(id="S2", title="b.md", location="b.md:9", text="中国队获得了103枚金牌。The market sells herring."),
    "S3": Source(id="S3", title="m.csv", location="m.csv:1", text="land: China; gold: 103\nland: Japan; gold: 21"),
}
CITABLE = statements.Citable(SOURCES, given="Write 12 lines. See https://mine.org/a")


def said(text):
    return [each for each in statements.in_prose(text, CITABLE) if each.says_something or each.unknown]


def question(text):
    (statement,) = said(text)
    return checking.Question(statement.sentence.statement, tuple(SOURCES[id] for id in statement.cited))


def marked(text, fails=(), holds=(), sources=SOURCES, **history):
    """The text, if a judge fails the sentences that have any of `fails`, and finds those with `holds` in S1."""
    draft, findings = marking.Draft(text, sources, **history), []
    for each in statements.in_prose(draft.text, statements.Citable(sources)):
        words = each.sentence.text
        claims = [Claim(words, None, "unsupported") for part in fails if part in words]
        is_cited = not claims and any(part in words for part in holds)
        findings.append(marking.Finding(each, claims, ("S1",) if is_cited else ()))
    return draft.marked(findings)[0]


@pytest.mark.parametrize(
    ("text", "cited", "unknown"),
    [
        ("Ada Brenn paid Ole Vik [S1].", ["S1"], []),
        ("It is tall.[^1]\n\n[^1]: Amazon S3 guide, Table S1.", [], []),
        ("See below [1].\n\n1. It cost 9 million [S7].\n\nThat is all.", [], ["S7"]),
        ("It is 40 metres tall (https://x.org/skarn/).", ["S1"], []),
        ("It is **40** metres tall.[^S1]", ["S1"], []),
        ("It is 40 metres tall.[^a]\n\n[^a]: S1, from 2021.", ["S1"], []),
        ("It is 40 metres tall [1].\n\n1. Moe, 2021. https://x.org/skarn", ["S1"], []),
        ("The market sells herring.¹\n\n¹ See b.md, line 9.", ["S2"], []),
        ("中国队获得了103枚金牌[S2]。", ["S2"], []),
        ("**1. Background**\n\nSee Section 2, `row[S2]` and http://localhost:8000.", [], []),
        ("It is tall [S9].", [], ["S9"]),
        ("See [this](https://made.up/page).", [], ["https://made.up/page"]),
        ("It is tall.[^1]\n\n[^1]: https://made.up/page", [], ["https://made.up/page"]),
        ("It is 40 metres tall.[^1]\n\n[^1]: Or so I heard in 1999.", [], []),
        ("# The top 10\n\n1. Here are 12 lines, as in https://mine.org/a.\n```\nx = [S5]\n```", [], []),
        ("```csv\nyear,source\n1999,[S9]\n```", [], ["S9"]),
    ],
)
def test_what_a_text_cites(text, cited, unknown):
    found = said(text)
    assert ([id for each in found for id in each.cited], [id for each in found for id in each.unknown]) == (
        cited,
        unknown,
    )


@pytest.mark.parametrize(
    ("claim", "calculations", "fault"),
    [
        ("Vik called it “a candle in the sea” [S1].", [], ""),
        ('It has a 40" pipe and a 7" pipe [S1].', [], ""),
        ('Vik called it "a torch in the sea" [S1].', [], "the source does not say “a torch in the sea”"),
        ("Vik nannte den Turm „eine Kerze im Meer“, und das ist er [S1].", [], ""),
        ("Vik menyebut menara itu “sebuah lilin di tengah laut” [S1].", [], ""),
        ("It was built in 1999 [S1].", [], "the source does not have 1999"),
        ("It was built in 1999 [S1].", ["1871 + 100 + 24 + 4"], "the source does not have 1999"),
        ("It was built in 1999 [S1].", ["1999"], "the source does not have 1999"),
        ("It was built in 1999 [S1].", ["1871 + 128"], "the source does not have 1999"),
        ("It has twelve lamps [S1].", [], "the source does not have twelve"),
        ("It has twelve lamps [S1].", ["12"], "the source does not have twelve"),
        ("Der Leuchtturm hat seit jeher zwölf Lampen [S1].", [], "the source does not have zwölf"),
        ("Two people are named [S1].", ["1 + 1"], ""),
        ("It cost 25 crowns a metre [S1].", ["1000 / 40"], ""),
        ("It cost 35 crowns a metre [S1].", ["1000 / 40"], "1000 / 40 is 25"),
    ],
)
def test_code_overrules_a_pass_on_a_quotation_or_a_figure_that_is_not_there(claim, calculations, fault):
    judged = verifying.verified(question(claim), Judged(key="", verdict="supported", calculations=calculations))
    assert (judged.verdict, judged.reason) == ("unsupported" if fault else "supported", fault)


@pytest.mark.parametrize(
    ("claim", "source", "lacking"),
    [
        ("It starts at 6 PM.", "Cela commence à 18 heures.", []),
        ("It starts at 6:30 p.m.", "Es beginnt um 18:30 Uhr.", []),
        ("Cela commence à 18:00.", "It starts at 6pm.", []),
        ("It starts at 7 PM.", "Cela commence à 18 heures.", ["7"]),
        ("It starts at 6 AM.", "Cela commence à 18 heures.", ["6"]),
        ("It made $4.2 million.", "Revenue was $4,213,000.", []),
        ("It made $4.3 million.", "Revenue was $4,213,000.", ["4.3 million"]),
        ("It made $4.2 billion.", "In millions. Revenue: 4,213", []),
        ("Revenue ($ million): 4,213", "Revenue was $4,213 million.", []),
        ("It rose 26.3%.", "It rose 26.28%.", []),
        ("It costs $10.", "It costs $12.", ["10"]),
        ("It costs $100.", "It costs $104.", ["100"]),
        ("It opened in 1900.", "It opened in 1871.", ["1900"]),
        ("Il a attiré 1,5 million de visiteurs, et 2 Mrd. de plus.", "It drew 1,500,000, and 2 billion more.", []),
        ("12 people came.", "Ce jour-là, douze personnes sont venues au phare.", []),
        ("21 people came.", "Pada hari itu ada dua puluh satu orang yang datang.", []),
        ("In Q3, COVID-19 closed it.", "The pandemic closed it that autumn.", []),
        ("It costs USD45, or Rs50.", "It costs USD12, or Rs20.", ["45", "50"]),
        ("它建于一九九九年。", "它建于1871年。", ["1999"]),
        ("A dozen came at 2 pm.", "Nine came at 14:00.", ["A dozen"]),
        ("Total: RM12.50", "TOTAL RM 21.50", ["12.50"]),
        ("Date: 2018-03-14; Total: 9.50", "14/03/18,Aldi,2,9.50,3", []),
    ],
)
def test_a_figure_is_found_however_it_is_written_or_rounded(claim, source, lacking):
    assert figures.lacking(claim, source) == lacking


@given(st.integers(2, 10**7), st.integers(2, 10**7), st.sampled_from(["{}", "{:,}", "${:,}.", "({})"]))
def test_a_whole_number_is_found_only_where_it_stands(claimed, true, form):
    assert bool(figures.lacking(f"It is {claimed}.", f"It is {form.format(true)}")) == (claimed != true)


@pytest.mark.parametrize(
    ("claim", "hint"),
    [
        ("The lighthouse was built in 1871 by Ada Brenn [S1].", []),
        ("It was built on 1871-01-07 for 1000 crowns. [S1]", []),
        ("It has 3 lamps, and drew 1,500,000 visitors [S1].", []),
        ("It is forty metres tall [S1].", []),
        ("The lighthouse was demolished in 1871 by Ada Brenn [S1].", []),
        ("The lighthouse was not built by Ada Brenn [S1].", []),
        ("Ole Vik paid Ada Brenn [S1].", []),
        ("It is about 42 metres tall [S1].", []),
        ("Der Leuchtturm ist 40 Meter hoch und wurde im Januar gebaut [S1].", []),
        ("The lighthouse was built in March 1871 [S1].", []),
        ("The lighthouse was built by Eva Brenn [S1].", []),
        ("It is 1,000 metres tall [S1].", []),
        ("It is -40 metres tall [S1].", []),
        ("It drew over 1.5 million visitors [S1].", []),
        ("The lighthouse is tall and has lamps [S2].", []),
        ("Japan has 103 gold [S3].", []),
        ("The lighthouse was built in 1872 [S1].", ["1872"]),
        ("It has four lamps [S1].", ["four"]),
        ("It has three lamps and drew 2.5 [S1].", ["2.5"]),
        ("It drew 1.5 billion visitors [S1].", ["1.5 billion"]),
        ("中国队获得了104枚金牌[S2]。", ["104"]),
    ],
)
def test_meaning_is_left_to_the_judge_with_the_figures_as_a_hint(claim, hint):
    assert figures.lacking(question(claim).claim, question(claim).evidence) == hint


@given(st.lists(st.sampled_from(["Ada", "built", "40", "3.5", "金", "été", "%"]), min_size=1), st.data())
def test_any_stretch_of_a_passage_is_found_where_it_stands(words, data):
    first = data.draw(st.integers(0, len(words) - 1))
    stretch, passage = words[first : data.draw(st.integers(first + 1, len(words)))], f"({', '.join(words)})"
    assert passage[slice(*quotes.find(" ".join(stretch).upper(), passage))] == ", ".join(stretch)


@pytest.mark.parametrize("quote", ["", "…", "is 4", "metres … 40", "-40 metres", "ada brenn paid ole vi"])
def test_a_quotation_that_is_not_there(quote):
    assert quotes.find(quote, TEXT) is None


def test_a_sign_is_part_of_a_quotation():
    assert quotes.find("x = 0", "So x ≠ 0.") is None and quotes.find("x ≠ 0", "So x≠0.")


def test_a_row_is_judged_with_its_headers_and_a_sentence_with_those_before():
    text = "# Games\n\n| No. | Land | Gold in 2023 |\n|---|---|--:|\n| 1 | Japan | 103 [S3] |\n\n"
    _, row, *_, last = said(text + "Ole came. He ran.\n\nHe won.")
    assert (row.sentence.statement, row.context) == ("Land: Japan; Gold in 2023: 103", "# Games")
    assert last.context.split("\n\n") == ["# Games", "Ole came.", "He ran."]


@pytest.mark.parametrize(
    ("calculation", "claim", "holds"),
    [
        ("2400 - 1900", "It rose by 500.", True),
        ("2400 - 1900 = 600", "It rose by 600.", False),
        ("(2400 - 1900) / 1900", "It rose by 26%.", True),
        ("(2400 - 1900) / 1900 * 100", "Er stieg um 26,3 %.", True),
        ("(2400 - 1900) / 1900", "It rose by 30%.", False),
        ("(2400 - 1900) / 1900", "It rose by about 25%.", True),
        ("2.5 - 1", "That is 1.5 million more.", True),
        ("2,400 - 1,900", "It rose by 500.", True),
        ("2400 - 1900", "It rose by 50,000.", False),
        ("2400 - 1800", "It rose by 600.", None),
        ("2400 ** 2400", "", None),
        ("2400 / 0", "", None),
        ("__import__('os')", "", None),
    ],
)
def test_a_figure_is_worked_out_again(calculation, claim, holds):
    result = arithmetic.value(calculation, "Sales went from 1,900 to 2,400, and users from 1 to 2.5 million.")
    assert (None if result is None else arithmetic.gives(result, figures.stated(claim)[0].text, claim)) is holds


def test_failures_are_marked_and_code_writes_the_references():
    text = "Dr. Vik is here. It is 40 metres\ntall [S1, S2]. It is 50 m wide.\n\n"
    text += "| Built | 1872 [S1] |\n| Lamps | 3 |\n\nSources:\n[S1] Made up\n"
    assert marked(text, fails=["1872", "50 m"], holds=["Lamps", "Vik"]) == (
        "Dr. Vik is here [S1]. It is 40 metres\ntall [S1, S2]. It is 50 m wide. [unsupported]\n\n"
        "| Built | 1872 [S1] [unsupported] |\n| Lamps | 3 [S1] |\n\n"
        "## References\n\n- [S1] Eli Moe, Skarn, 2020, https://x.org/skarn\n- [S2] b.md:9\n"
    )


def test_a_document_has_one_reference_which_replaces_those_of_format_1():
    places = {"S1": "t.pdf, page 7", "S2": "b.md:9", "S3": "t.pdf, page 2", "S4": "b.md:30", "S5": "t.pdf, page 7"}
    about = {"t": {"title": "Tides", "author": "Moe", "date": "2020"}, "b": {"title": "b.md"}}
    sources = {id: Source(id=id, location=at, text="", origin=at[0], **about[at[0]]) for id, at in places.items()}
    old = "Yes, so [S1-S5].\n\n## References\n\n- [S1] Moe, Tides, 2020, t.pdf, page 7\n- [S2] b.md:9\n"
    new = marked(old, sources=sources, before=old)
    assert new.endswith(
        "].\n\n## References\n\n- [S1, S3, S5] Moe, Tides, 2020, t.pdf, pages 7, 2\n- [S2, S4] b.md:9, 30\n"
    )
    assert marked(new, sources=sources, before=new) == new


PIECES = ["It is 40", " metres", ". ", " [S1]", "[S7]", "\n", "\n\n", "- ", "|", "```", '"', "。"]


@given(st.lists(st.sampled_from(PIECES)))
def test_marking_twice_changes_nothing_more_and_loses_no_word(pieces):
    text = "Start " + "".join(pieces)
    once = marked(text, fails=["40"])
    flagged = [each.sentence.text for each in said(plain.bare(once)) if "40" in each.sentence.text]
    assert marked(once, fails=["40"], before=once, flagged=flagged) == once and plain.bare(once).split() == text.split()


@given(st.lists(st.sampled_from([*PIECES[:3], *PIECES[5:], " [unsupported]", " [uncited]", ", so"])))
def test_the_persons_own_marks_stay_wherever_they_stand(pieces):
    before = "Start " + "".join(pieces) + "\n\n"
    assert marked(before + "More.", before=before, flagged=["More."]) == before + "More."


@pytest.mark.parametrize(
    "form",
    [
        "1. First.\n\n    {}",
        "    {}",
        "```x``` is code.\n\n{}",
        "````\n```\n````\n\n{}",
        "So [1].\n\n1. {}",
        "So.[^a]\n\n[^a]: {}",
        "```text\n{}\n```",
    ],
)
def test_no_layout_hides_a_statement(form):
    assert any("It cost 9 crowns." in each.claim for each in said(form.format("It cost 9 crowns.")))


@pytest.mark.parametrize("text", ["It was built in [1999].", "1999. It was built."])
def test_a_year_is_no_footnote_and_no_number_of_a_list(text):
    assert "1999" in said(text)[0].claim


@pytest.mark.parametrize(
    "markup",
    [
        '---\ntitle: "It is 40"\n---',
        "[pic]: is-40.png",
        "<table><tr><td>It is 40</td></tr></table>",
        "$$\nx = 40\n$$",
        "    x = 40",
    ],
)
def test_nothing_is_written_into_markup(markup):
    text = f"{markup}\n\nIt is 40 m.\n"
    assert marked(text, fails=["40"]) == f"{markup}\n\nIt is 40 m. [unsupported]\n"
    assert marked(text, holds=["40"]).startswith(f"{markup}\n\nIt is 40 m [S1].")


def test_a_mark_that_code_did_not_write_stays_and_one_on_a_reworded_sentence_goes():
    text = "Windows XP [unsupported]\n\n```\nx = 1  # [unsupported]\n```\n"
    assert marked(text, holds=["XP"]) == text
    before = f"{text}\nIt cost 9. [unsupported]\n"
    assert marked(before.replace("9", "8"), before=before, flagged=["It cost 9."]) == f"{text}\nIt cost 8.\n"


def test_one_citation_serves_its_paragraph_or_table():
    text = "It is tall. It has lamps [S1].\n\nIt is old.\n\n| China | 103 |\n\nSource: [S3]"
    assert [each.cited or each.cited_later for each in said(text)] == [("S1",), ("S1",), (), ("S3",)]


def test_nobodys_own_words_are_lost_and_only_codes_marks_are_taken_back():
    text = "Sources:\n- [S1] says that the lighthouse was built in 1871."
    assert marked(text).startswith(text)
    before = (
        "It is [unsupported] for now [S2]. It cost 9. [uncited] XP: [unsupported]\n\n## Sources\n- [S2] Jones 2020\n"
    )
    assert marked(before + "\nMore.", before=before, fails=["cost 9"], flagged=["It cost 9."]) == (
        before.replace("[uncited]", "[unsupported]") + "\nMore."
    )
    assert marked(before, before=before, flagged=["It cost 9."]) == before.replace(" [uncited]", "")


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


@pytest.mark.parametrize(
    "parts",
    [
        ["Intel fell.", "eBay rose.", "mRNA sales fell!", "iPhones sold [S1].", "adidas grew 4%.", "bp did not."],
        ["Some, e.g. eBay, rose.", "Intel Corp. said so.", "“Why?” she asked."],
        ["Intel fell\n", "eBay rose"],
    ],
)
def test_a_sentence_may_start_with_a_name_in_small_letters(parts):
    assert [each.sentence.text for each in said(" ".join(parts))] == [each.strip() for each in parts]

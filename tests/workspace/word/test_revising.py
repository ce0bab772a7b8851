"""Edits to a Word file's text, as tracked changes."""

import io
import random
import re

import docx
import pytest
from lxml import etree

from teamroom.workspace.errors import Problem
from teamroom.workspace.review import diffs
from teamroom.workspace.word import editing
from tests.support import tracked
from tests.support.tracked import W
from tests.support.word_files import (
    BOLD,
    HIDDEN,
    MEMO,
    cell,
    commented,
    deleted,
    field,
    paragraph,
    run,
    table,
    word_file,
)

AGENTS = ("writer", "editor")
TEXT = """\
# Chip makers

Intel’s revenue was $54.2\u00a0billion in the year 2023.[^1] It fell by 12%. \
See Table 1 and the annual report for the rest.

1. Scope: only listed firms are counted.
2. Method: figures are as reported.

Table 1: Revenue

| Company | Revenue |
| --- | --- |
| Intel | 54.2 |
| AMD | 22.7 |

# Outlook

Demand should recover. Prices will follow.

- Watch the margins

[^1]: From the 10-K.

Header: Draft for the board
"""


def text_of(content):
    return editing.contents(content, "a.docx").text


def describe(tag, sentence, so_far):
    return so_far or f"{tag} on {sentence}"


def edit(content, old, new, author="writer"):
    assert text_of(content).count(old) == 1
    return editing.revised(content, "a.docx", text_of(content).replace(old, new), author, describe)


def changes(content):
    """The agents' tracked changes to text, as "-gone" and "+new"."""
    stories = (etree.fromstring(xml) for name, xml in tracked.parts(content).items() if tracked.STORIES.match(name))
    marks = (each for root in stories for each in root.iter(f"{W}ins", f"{W}del") if each.get(f"{W}author") in AGENTS)
    return [("+" if each.tag == f"{W}ins" else "-") + "".join(each.itertext()) for each in marks if len(each)]


def look_of(content, words):
    """The formatting of each of these characters once the changes are accepted, and that of their paragraph."""
    items = [each for each in tracked.settled(content, AGENTS, accept=True) if len(each[0]) == 1]
    text = "".join(each[0] for each in items)
    start = text.index(words)
    return {each[1] for each in items[start : start + len(words)]}, items[text.index("\n", start)][1]


def test_the_text_has_the_structure_and_nothing_hidden_or_deleted():
    assert text_of(MEMO) == TEXT


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        ("was $54.2\u00a0billion in", "came to $53.1\u00a0billion in", ["-was", "+came to", "-54.2", "+53.1"]),
        (" $54.2\u00a0billion in the", " low in the", ["-$54.2\u00a0billion", "+low"]),
        ("the year 2023", "the fiscal year 2024", ["+fiscal ", "-2023", "+2024"]),
        ("by 12%.", "by 14%. It may fall again.", ["-12", "+14", "+It may fall again. "]),
        ("See Table 1 and", "See", ["-REF _Ref1 \\hTable 1 and "]),
        ("annual report for", "annual report of May for", ["+of May "]),
        ("2023.[^1] It", "2023. It", ["-"]),
        ("| AMD | 22.7 |", "| AMD | 25.8 |", ["-22.7", "+25.8"]),
        ("| AMD | 22.7 |\n", "", ["-AMD", "-22.7"]),
        ("| AMD | 22.7 |", "| AMD | 22.7<br>or a \\| b |", ["+or a | b"]),
        ("recover. Prices", "recover.\n\nPrices", ["- "]),
        ("# Outlook\n\n", "", ["-Outlook"]),
        ("# Chip makers", "A note first.\n\n# Chip makers", ["+A note first."]),
        ("the margins\n", "the margins\n\n# Sources\n\nNone yet.\n", ["+Sources", "+None yet."]),
        ("From the 10-K.", "From the 10-Q.", ["-K", "+Q"]),
        ("Draft for", "Final, for", ["-Draft", "+Final,"]),
    ],
)
def test_an_edit_marks_only_what_changes_and_can_be_rejected(old, new, marked):
    saved = edit(MEMO, old, new)
    expected = TEXT.replace(old, new)
    assert text_of(saved) == (expected if "[^1] " in expected else expected.replace("[^1]: From the 10-K.\n\n", ""))
    assert changes(saved) == marked
    assert tracked.rejects_to(saved, MEMO, AGENTS) and tracked.comments(saved) == tracked.comments(MEMO)
    assert "SECRET" in "".join(tracked.paragraphs(saved, AGENTS))


@pytest.mark.parametrize(
    ("old", "new", "words", "like"),
    [
        ("$54.2", "$53.1", "53.1", "billion"),
        ("billion in", "billion net in", "net", " in "),
        ("annual report", "yearly report", "yearly", "report"),
        ("report for", "report, too, for", ", too,", "for the rest"),
        ("| AMD | 22.7 |", "| AMD | 22.7 |\n| Arm | 3.2 |", "3.2", "22.7"),
        ("| Intel |", "| Arm | 3.2 |\n| Intel |", "Arm", "AMD"),
        ("AMD | 22.7", "AMD | 22.7\nArm | 3.2", "3.2", "22.7"),
        ("2. Method", "2. Period: two years.\n3. Method", "Period:", "Scope:"),
        ("2. Method", "2. Period: two years.\n3. Method", "two years", "only listed"),
        ("the margins", "the margins\n- And the debt", "And the debt", "Watch"),
        ("# Outlook", "# Risks\n\n# Outlook", "Risks", "Outlook"),
        ("will follow.", "will follow.\n\n**Costs** will not.", "Costs will not.", "Demand"),
        ("Table 1: Revenue", "Table 1: Revenue\n\nAll in billions.", "All in billions.", "for the rest"),
    ],
)
def test_what_is_new_takes_the_style_around_it(old, new, words, like):
    saved = edit(MEMO, old, new)
    assert look_of(saved, words) == look_of(saved, like) and tracked.rejects_to(saved, MEMO, AGENTS)


def test_a_heading_of_a_new_level_takes_the_files_style_for_it():
    saved = edit(MEMO, "will follow.", "will follow.\n\n## Prices")
    assert "Heading2" in str(look_of(saved, "Prices\n")[1]) and "\n## Prices\n" in text_of(saved)


def test_a_short_line_looks_like_the_headings_that_were_set_by_hand():
    case = "is single, and is employed as a waiter."
    original = word_file(
        *(each for name in ("Pat", "Jo") for each in (paragraph(run(name, BOLD)), paragraph(f"{name} {case}")))
    )
    saved = edit(original, f"Jo {case}", f"Jo {case}\n\nMaeve\n\nShe is [retired](https://example.org).")
    assert look_of(saved, "Maeve") == look_of(saved, "Pat") != look_of(saved, "She is retired (https")
    assert look_of(saved, "She is") == look_of(saved, "is single")


def test_the_answer_to_a_question_in_bold_is_not():
    original = word_file(paragraph("This page answers what is most often asked."), paragraph(run("Why?", BOLD)))
    saved = edit(original, "Why?", "Why?\n\nBecause it is so.")
    assert look_of(saved, "Because") == look_of(saved, "This page")


def test_an_item_before_an_empty_paragraph_is_added_as_word_does_when_it_is_typed():
    original = word_file(paragraph("One", style="ListBullet"), paragraph(), paragraph("The end."))
    saved = edit(original, "One", "One\n- Two\n- Three")
    items = docx.Document(io.BytesIO(saved)).paragraphs[:3]
    assert [bool(each._p.xpath("w:pPr/w:rPr/w:ins")) for each in items] == [True, True, False]
    assert tracked.rejects_to(saved, original, AGENTS)
    assert tracked.rejects_to(edit(saved, "\n- Two\n- Three", ""), original, ())


def test_the_end_before_a_table_is_never_a_new_one():
    saved = edit(MEMO, "Table 1: Revenue", "Table 1: Revenue\n\nAll in billions.")
    last = docx.Document(io.BytesIO(saved)).tables[0]._tbl.getprevious()
    assert not last.xpath("w:pPr/w:rPr/w:ins") and tracked.rejects_to(saved, MEMO, AGENTS)
    assert tracked.rejects_to(edit(saved, "\n\nAll in billions.", ""), MEMO, ())


def test_a_new_numbered_list_does_not_go_on_counting_from_another():
    assert "1. First\n\n2. Second" in text_of(edit(MEMO, "will follow.", "will follow.\n\n1. First\n2. Second"))


def test_paragraphs_that_empty_ones_set_apart_get_a_neighbour_like_them():
    saved = edit(word_file(paragraph("One."), paragraph(), paragraph("Two.")), "One.", "One.\n\nNew.")
    assert ["".join(each._p.itertext())[:4] for each in docx.Document(io.BytesIO(saved)).paragraphs] == [
        *("One.", "", "New.", "", "Two.")
    ]


def test_two_paragraphs_are_joined_by_deleting_only_the_break():
    original = word_file(paragraph("The first one is short."), paragraph("So is the second of them."))
    saved = edit(original, "short.\n\nSo", "short. So")
    assert changes(saved) == ["+ "] and tracked.rejects_to(saved, original, AGENTS)
    assert tracked.paragraphs(saved, AGENTS) == ["The first one is short. So is the second of them."]


def test_an_agents_second_thoughts_leave_no_trace_but_anothers_do():
    first = edit(MEMO, "by 12%.", "by 13%.")
    assert changes(edit(first, "13%", "14%")) == ["-12", "+14"]
    assert changes(edit(first, "13%", "12%")) == []
    assert changes(edit(first, "13%", "14%", "editor")) == ["-12", "+13", "-13", "+14"]
    for added in ("\n\nMore.", "\n- More"):
        back = edit(edit(MEMO, "the margins", f"the margins{added}"), added, "")
        assert tracked.rejects_to(back, MEMO, ())


def test_a_row_in_the_reach_of_a_merged_cell_is_covered_by_it_too():
    top, below = cell("Chips", '<w:vMerge w:val="restart"/>'), cell("", "<w:vMerge/>")
    original = word_file(table(["Kind", "Firm"], [top, "Intel"], [below, "AMD"]), paragraph("End."))
    saved = edit(original, "|  | AMD |", "|  | Arm |\n|  | AMD |")
    assert [each.text for each in docx.Document(io.BytesIO(saved)).tables[0].columns[0].cells][1:] == ["Chips"] * 3
    with pytest.raises(Problem, match="merged cell"):
        edit(original, "|  | AMD |", "| Cards | AMD |")


@pytest.mark.parametrize(
    ("old", "new", "why"),
    [
        ("| AMD | 22.7 |", "| AMD | 22.7 | up |", "has 2 columns, and this row has 3"),
        ("will follow.", "will follow.\n\n| a | b |", "a new table cannot be added"),
        ("| AMD |", "A remark.\n| AMD |", "a paragraph inside a table"),
        ("will follow.", "will follow.\n\n![Revenue](chart)", "a footnote or a picture cannot be added"),
        ("will follow.", "will follow.[^2]", "a footnote or a picture cannot be added"),
    ],
)
def test_what_word_cannot_track_is_refused_with_the_reason(old, new, why):
    with pytest.raises(Problem, match=why):
        edit(MEMO, old, new)


def test_a_table_of_contents_and_an_equation_are_left_to_word():
    start, _, end = field("TOC", "@").partition(run("@"))
    equation = "<m:oMath><m:r><m:t>x=1</m:t></m:r></m:oMath>"
    original = word_file(paragraph(start, "First 1"), paragraph("Second 2", end), paragraph("So ", equation, " holds."))
    for old in ("First", "$x=1$"):
        with pytest.raises(Problem, match="filled in by Word"):
            edit(original, old, "Other")
    with pytest.raises(Problem, match="inside a part that Word fills in"):
        edit(original, "Second", "Between 1\n\nSecond")
    assert changes(edit(original, "So $x=1$ holds", "Thus $x=1$ still holds")) == ["-So", "+Thus", "+still "]


def test_a_citation_becomes_a_comment_on_its_sentence_and_reads_back_as_it_was_written():
    saved = edit(MEMO, "by 12%.", "by 14% [S3][S12]. Odd [S4]. [unsupported]")
    assert "by 14% [S3, S12]. Odd [S4]. [unsupported] See" in text_of(saved)
    assert not re.search(r"S\d|unsupported", "".join(tracked.paragraphs(saved, AGENTS)))
    assert [text for author, text, _ in tracked.comments(saved).values() if author == "writer"] == [
        *(f"Source: {id} on It fell by 14%." for id in ("S3", "S12")),
        "Source: S4 on Odd.",
        "Unsupported: [unsupported] on Odd.",
    ]
    assert len(editing.contents(saved, "a.docx").threads) == 2
    assert len(tracked.comments(edit(saved, " Odd [S4]. [unsupported]", ""))) == 4


def test_what_only_looks_like_a_citation_or_markup_in_the_persons_text_stays():
    original = word_file(paragraph("See [S1] and a**b**c, or &lt;br&gt; here."))
    assert changes(edit(original, "here", "there")) == ["-here", "+there"]


def test_a_list_of_references_by_id_is_left_out_unless_it_is_the_persons():
    assert edit(MEMO, "the board\n", "the board\n\n## References\n\n- [S1] a.pdf\n") == MEMO
    original = word_file(*map(paragraph, ["As shown.", "References", "[S1] Brenn, 1871", "[S2] Holt, 1990"]))
    assert changes(edit(original, "1990", "1991")) == ["-1990", "+1991"]


def test_characters_that_a_file_cannot_hold_are_left_out():
    assert changes(edit(MEMO, "Demand", "<w:p>&\x00\x1b\ud800\uffff Demand")) == ["+<w:p>& "]


def test_comments_on_what_is_hidden_or_deleted_do_not_give_it_away():
    inside = commented(0, "@").replace(run("@"), run("SECRET", HIDDEN) + deleted("OLD") + run("seen"))
    contents = editing.contents(word_file(paragraph("Only ", inside), comments=[("Ann", "Why?")]), "a.docx")
    assert contents.text == "Only seen\n" and contents.threads[0].span == (5, 9)


def test_a_reply_joins_its_thread():
    saved = editing.replied(MEMO, "a.docx", {2: "No.", 1: "Checked."}, "writer", ())
    saved = editing.replied(saved, "a.docx", {2: "We do."}, "writer", {2})
    replies = {parent: text for _, text, parent in tracked.comments(saved).values() if parent}
    assert replies == {"0": "Checked.", "1": "We do."} and tracked.rejects_to(saved, MEMO, ())
    with pytest.raises(Problem, match=r"no comment 7\. Its comments are 1, 2"):
        editing.replied(MEMO, "a.docx", {7: "No."}, "writer", ())


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (
            word_file(paragraph("A."), settings='<w:documentProtection w:edit="readOnly" w:enforcement="1"/>'),
            "protected",
        ),
        (word_file(paragraph("A."), settings='<w:writeProtection w:hash="AAAA"/>'), "takes a password"),
        (b"plain text", "is damaged"),
        (MEMO[:2000], "is damaged"),
    ],
    ids=["protected", "password to modify", "text", "cut short"],
)
def test_a_file_that_may_not_or_cannot_be_edited_is_refused(content, why):
    with pytest.raises(Problem, match=why):
        editing.revised(content, "a.docx", "B.", "writer", describe)


def mutated(text, chance):
    """The text after one edit of any kind, at any place in its body."""
    lines = text.split("\n")
    body = [at for at, line in enumerate(lines) if line and not re.match(r"\| ---|\[\^\w+\]:|Header:|Footer:", line)]
    line, word = lines[at := chance.choice(body)], f"new{chance.randrange(1000)}"
    label = re.match(r" *(?:#+ |- |\d+\. )*", line)[0]
    words = line.removeprefix(label).split(" ")
    first = chance.randrange(len(words))
    last = chance.randint(first, min(first + 6, len(words)))
    if line.startswith("|"):
        cells = line[2:-2].split(" | ")
        cells[chance.randrange(len(cells))] = chance.choice([word, f"{word} [S2]", ""])
        options = [f"| {' | '.join(cells)} |", f"{line}\n| {' | '.join([word] * len(cells))} |", ""]
    else:
        middles = ([], [word], [word, "too", "[S1]."], [*words[first:last], word])
        options = [label + " ".join([*words[:first], *each, *words[last:]]) for each in middles]
        options += ["", f"{line}\n\n{label}{word} is added.", f"{word} comes first.\n\n{line}"]
        options += [" ".join(words[:first]) + "\n\n" + " ".join(words[first:])] if not label else []
    lines[at] = chance.choice(options)
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(8))
def test_any_edits_can_be_rejected_and_put_back_one_at_a_time(seed):
    chance, saved = random.Random(seed), MEMO
    for _ in range(4):
        saved = editing.revised(saved, "a.docx", mutated(text_of(saved), chance), chance.choice(AGENTS), describe)
        assert tracked.rejects_to(saved, MEMO, AGENTS)
    for _ in range(20):
        now = text_of(saved)
        if not (
            left := [
                each for each in diffs.by_sentence(TEXT, now) if re.search("[A-Za-z]|\\d\\d|\n", each.old + each.new)
            ]
        ):
            break
        span = ((change := left[0]).start, change.start + len(change.new))
        wanted = now[: span[0]] + change.old + now[span[1] :]
        saved = editing.put_back(saved, "a.docx", [span], wanted, list(AGENTS), describe, ())
        assert tracked.rejects_to(saved, MEMO, AGENTS)
    assert text_of(saved) == TEXT and changes(saved) == [] and tracked.comments(saved) == tracked.comments(MEMO)


@pytest.mark.parametrize(
    "edits",
    [
        [("1: Revenue", "1: Net revenue", "writer"), ("1: Net revenue", "1: Revenue", "editor")],
        [("1: Revenue", "1:\n\nRevenue", "writer"), ("\n\nRevenue", "\n\nSales too.", "editor")],
        [("will follow.", "will", "editor"), ("Prices will", "Prices\n\nwill", "writer")],
    ],
    ids=["undone by another", "split and replaced", "cut and split"],
)
def test_putting_back_leaves_no_changes_that_cancel_each_other_out(edits):
    saved = edit(MEMO, "Watch", "Mind")
    for old, new, author in edits:
        saved = edit(saved, old, new, author)
    for _ in diffs.by_sentence(TEXT, text_of(saved)):
        now = text_of(saved)
        for change in diffs.by_sentence(TEXT, now)[:1]:
            span = (change.start, change.start + len(change.new))
            wanted = now[: span[0]] + change.old + now[span[1] :]
            saved = editing.put_back(saved, "a.docx", [span], wanted, list(AGENTS), describe, ())
    assert text_of(saved) == TEXT and changes(saved) == []


def item(*parts):
    return paragraph(*parts, style="ListNumber")


CLAUSES = word_file(
    table(["No.", "Terms"], [item(), paragraph("He shall:") + item("pay") + item("deliver")], [item(), "9. Typed"]),
    paragraph("End."),
)


@pytest.mark.parametrize(
    ("old", "new", "marked", "reads"),
    [
        ("2. pay", "2. pay on time [S1]", ["+ on time"], "2. pay on time [S1]<br>3. deliver"),
        ("<br>3. deliver", "<br>3. sign<br>4. deliver", ["+sign"], "<br>3. sign<br>4. deliver |\n| 5. |"),
        ("3. deliver", "3. deliver<br>4. sign", ["+sign"], "<br>3. deliver<br>4. sign |\n| 5. |"),
        ("2. pay<br>3.", "2.", ["-pay"], "He shall:<br>2. deliver |\n| 3. |"),
        ("Typed |", "Typed |\n| 5. | More |", ["+More"], "| 4. | 9. Typed |\n| 5. | More |"),
    ],
)
def test_the_numbers_in_a_tables_cells_are_shown_and_left_to_word(old, new, marked, reads):
    contents = editing.contents(CLAUSES, "a.docx")
    assert "| 1. | He shall:<br>2. pay<br>3. deliver |\n| 4. | 9. Typed |" in contents.text
    assert [contents.text[slice(*each)] for each in contents.labels] == ["1.", "2. ", "3. ", "4."]
    saved = edit(CLAUSES, old, new)
    assert changes(saved) == marked and reads in text_of(saved) and tracked.rejects_to(saved, CLAUSES, AGENTS)


def test_a_year_is_not_taken_for_a_new_paragraphs_number():
    saved = edit(MEMO, "will follow.", "will follow.\n\n2024. That was the year.")
    assert changes(saved) == ["+2024. That was the year."]


BOX = f"<w:r><w:pict><w:txbxContent>{paragraph('Sales fell.')}</w:txbxContent></w:pict></w:r>"


@pytest.mark.parametrize(("old", "part", "host"), [("Sales fell", "text box", 1), ("Draft", "header", 0)])
def test_evidence_for_a_header_or_a_text_box_stands_on_the_text_nearby(old, part, host):
    original = word_file(paragraph("First."), paragraph("Second.", BOX), paragraph("Third."), header="Draft.")
    saved = edit(edit(original, old, "Sales rose [S1]"), "Third", "Last")
    assert text_of(saved) == text_of(original).replace(old, "Sales rose [S1]").replace("Third", "Last")
    (comment,) = docx.Document(io.BytesIO(saved)).comments
    assert comment.text == f"Source: S1 on Sales rose.\nThis is about the {part}: “Sales rose”"
    assert docx.Document(io.BytesIO(saved)).paragraphs[host]._p.xpath("w:r/w:commentReference")
    assert not tracked.comments(edit(saved, "Sales rose [S1]", old))


def test_a_citation_is_one_even_beside_the_persons_look_alike():
    saved = edit(word_file(paragraph("See table [S1] for more.")), "See", "It rose [S1]. See")
    assert changes(saved) == ["+It rose. "] and len(tracked.comments(saved)) == 1


@pytest.mark.parametrize(
    "link",
    [
        f'<w:hyperlink w:anchor="old">{run("https://example.org/")}{run("2023")}</w:hyperlink>',
        field('HYPERLINK "https://example.org/2023"', "https://example.org/2023"),
    ],
    ids=["element", "field"],
)
def test_a_new_address_does_not_lead_to_the_old_one(link):
    original = word_file(paragraph("See ", link, " for more."))
    saved = edit(original, "2023", "2024")
    *gone, new = changes(saved)
    assert (
        "".join(gone).count("https://example.org/2023") == link.count("example.org")
        and new == "+https://example.org/2024"
    )
    assert docx.Document(io.BytesIO(saved)).paragraphs[0]._p.xpath("w:ins") and tracked.rejects_to(
        saved, original, AGENTS
    )
    assert changes(edit(saved, "2024", "2023")) == []

"""A claim keeps to its own sentence, whatever else has the same words and however the file is edited."""

import pytest

from teamroom.tui.screen.state import sheet
from teamroom.workspace.citations.plain import Unmarked
from teamroom.workspace.files.versions import Versions
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from teamroom.workspace.review import revisions, verdicts
from tests.support.scripted import call, claims_in, in_turn, write

SAME = "It was built in 1871."
TWICE = f"# Lighthouse\n\n{SAME}\n\n# Market\n\n{SAME}\n"


@pytest.fixture
def run(rig, library):
    def only_of_the_lighthouse(asked):
        found = []
        for number, claim, texts, _ in claims_in(asked):
            context = asked.last.partition(f"Claim {number}, ")[2].partition("\n\n")[0]
            verdict = "no_claim" if "1871" not in claim else "unsupported" if "Market" in context else "supported"
            found.append({"claim": number, "verdict": verdict, "quotes": [each for each in texts if "1871" in each]})
        return {"verdicts": found}

    rig.server.fields["claims"] = only_of_the_lighthouse
    rig.server.owes(citations=False)
    look = call("search_sources", query="lighthouse")
    return lambda *turns: rig.run("Go", in_turn(look, *turns), team="assistant", sources=library)


def shown(page):
    """Each checked sentence's line, and its verdict."""
    return [(page.text.count("\n", 0, each.span[0]) + 1, each.worst.verdict) for each in page.checked]


def test_two_sentences_with_the_same_words_keep_their_own_verdicts_through_edits(rig, run):
    end = run(write("a.md", TWICE), "Done.")
    assert end.made.endswith("Of 2 claims: 1 supported, 1 flagged, 0 unchecked.")
    marked = TWICE[:-1] + " [unsupported]\n"
    assert rig.read("a.md") == marked
    assert shown(sheet.of_file(rig.folder, "a.md")) == [(3, "supported"), (7, "unsupported")]

    rig.put("a.md", f"# Pier\n\n{SAME}\n\n{marked}")
    assert shown(sheet.of_file(rig.folder, "a.md")) == [(7, "supported"), (11, "unsupported")]
    rig.send(cmd.Dismiss(run="r1", claim=SAME))
    assert rig.read("a.md") == f"# Pier\n\n{SAME}\n\n{TWICE}"
    rig.send(cmd.Dismiss(run="r1", claim=SAME, undone=True))
    assert rig.read("a.md") == f"# Pier\n\n{SAME}\n\n{marked}"

    rig.put("a.md", f"# Market\n\n{SAME}\n")
    assert shown(sheet.of_file(rig.folder, "a.md")) == [(3, "unsupported")]
    rig.put("a.md", f"# Lighthouse\n\n{SAME[:-1]} by a king.\n")
    assert shown(sheet.of_file(rig.folder, "a.md")) == []


def test_spans_are_in_the_version_that_has_the_citations(rig, run):
    rig.server.owes()
    run(write("a.md", f"{TWICE}\n# Lighthouse again\n\n| when |\n|---|\n| Built in 1871 |\n"), "Done.")
    (report,) = rig.events(ev.Citations, file_name="a.md")
    with Journal(rig.folder) as journal:
        text = revisions.text_of(journal, Versions(journal).of("a.md")[report.version - 1])
    assert [claim.text for claim in report.claims] == [text[slice(*claim.span)] for claim in report.claims]
    assert "[S" in report.claims[0].text and len({claim.id for claim in report.claims}) == 3


def test_an_answer_has_its_verdicts_as_it_streamed_and_as_it_ended(rig, run):
    rig.server.owes()
    end, report = run(TWICE), rig.events(ev.Citations)[-1]
    for text in (TWICE, Unmarked(end.answer).text):
        assert [each.worst.verdict for each in verdicts.in_answer(text, report)] == ["supported", "unsupported"]


def test_a_flag_that_is_put_back_leaves_markup_as_it_is(rig, run):
    run(write("a.tex", text := "Skarn\n\nThe Market was built in 1871.\n"), "Done.")
    assert shown(sheet.of_file(rig.folder, "a.tex")) == [(3, "unsupported")]
    rig.send(cmd.Dismiss(run="r1", claim="The Market was built in 1871.", undone=True))
    assert rig.read("a.tex") == text

import re
from pathlib import Path

import pytest

from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.review import editable
from tests.support import samples, tracked, word_files
from tests.support.rig import json_lines
from tests.support.scripted import call, write

TRUE, FALSE = "Ada Brenn built the lighthouse in 1871.", "The ferry stops for 9 weeks."


def check(rig, library, text, *more, name="theirs.md"):
    Path(name).write_bytes(text.encode() if isinstance(text, str) else text)
    return rig.cli("check", name, "--sources", library[0], *rig.model, *more)


def verdicts(result):
    (report,) = json_lines(result.stdout)
    return [(claim["verdict"], claim["location"]) for claim in report["claims"]]


def test_each_sentence_is_printed_with_its_verdict_and_passage_and_nothing_changes(rig, library):
    text = f"# Skarn in 2020\n\n{TRUE} {FALSE}\x1b[2J\n"
    result = check(rig, library, text)
    assert result.returncode == 1 and Path("theirs.md").read_text() == text and not rig.folder.journal.exists()
    assert f"supported: {TRUE}\n    lighthouse.md:1: “" in result.stdout and "\x1b" not in result.stdout
    assert f"unsupported: {FALSE}\n    the source does not have 9\n    harbour.txt:1: “" in result.stdout
    assert result.stdout.endswith("Claims in theirs.md: 1 supported, 1 unsupported\n") and not rig.server.asked


def test_a_second_check_judges_only_what_changed_and_skips_what_states_no_fact(rig, library):
    assert check(rig, library, samples.word(TRUE), name="theirs.docx").returncode == 0
    rig.server.fields["claims"] = {"verdicts": [{"claim": 1, "verdict": "no_claim"}]}
    result = check(rig, library, f"{TRUE} Thanks for reading!", "--json")
    assert result.returncode == 0 and verdicts(result) == [("supported", "lighthouse.md:1")]
    assert re.findall(r"Claim \d, on .*: (.*)", rig.server.named("claims")[1].last) == ["Thanks for reading!"]


def test_an_unreadable_verdict_is_no_pass(rig, library):
    rig.server.fields["claims"] = "Fine."
    result = check(rig, library, TRUE, "--json")
    assert result.returncode == 1 and verdicts(result) == [("unchecked", "lighthouse.md:1")]


def test_a_document_is_no_source_for_itself_and_a_footnote_is_held_to_the_file_that_it_names(rig, library):
    text = f"{FALSE}\n\n{TRUE}[^1] It was built at Skarn.\n\n[^1]: market.txt, 2020\n"
    result = check(rig, library, text, "--json", name=f"{library[0]}/theirs.md")
    assert [verdict for verdict, _ in verdicts(result)] == ["unsupported", "unsupported", "supported"]


def test_a_flag_that_was_dismissed_in_the_workspace_does_not_fail_a_check(rig, library):
    look, claim = call("search_sources", query="ferry"), FALSE.replace(".", " [S1].")
    rig.use(look, write("a.md", claim), sources=library)
    rig.send(cmd.Dismiss(run="r1", claim=claim))
    result = rig.cli("check", "a.md", "--sources", library[0], *rig.model)
    assert result.returncode == 0 and result.stdout.startswith("dismissed: The ferry")


@pytest.mark.parametrize(
    ("arguments", "cause"), [(["gone.md", "--sources", "."], "gone.md"), (["here.md"], "--sources PATH")]
)
def test_bad_usage(rig, arguments, cause):
    Path("here.md").write_text(TRUE)
    result = rig.cli("check", *arguments, *rig.model)
    assert result.returncode == 2 and cause in result.stderr and "Traceback" not in result.stderr


def test_a_copy_of_a_word_file_gets_the_verdicts_as_comments(rig, library):
    text = word_files.paragraph(f"{TRUE} ", word_files.commented(0, FALSE))
    draft = word_files.word_file(word_files.paragraph("~~~~"), text, comments=[("Ann", "It was 12 weeks in 1999.")])
    result = check(rig, library, draft, "--output", "checked.docx", name="draft.docx")
    copy = Path("checked.docx").read_bytes()
    assert result.returncode == 1 and Path("draft.docx").read_bytes() == draft and tracked.rejects_to(copy, draft, ())
    contents = editable.word_contents(copy, "checked.docx")
    sound, theirs, flagged = contents.threads
    assert [contents.text[slice(*each.span)] for each in contents.threads] == [TRUE, FALSE, FALSE]
    assert sound.is_resolved and re.match(r"Supported.*\nSource: .*lighthouse.md:1: “.*1871", sound.remarks[0].text)
    assert not flagged.is_resolved and flagged.remarks[0].text.startswith("Unsupported: the source does not have 9\n")
    assert theirs.remarks[0].author == "Ann"
    for output, why in [("checked.docx", "--force"), ("draft.docx", "the file itself"), ("a.md", "end in .docx")]:
        refused = check(rig, library, draft, "--output", output, name="draft.docx")
        assert refused.returncode == 2 and why in refused.stderr and not refused.stdout
    assert Path("checked.docx").read_bytes() == copy

"""An export holds only what was owed and quoted, and replaces no file unasked."""

import io
import json
import zipfile
from pathlib import Path

import pytest

from teamroom.tui.export import saving
from teamroom.workspace import documents
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from tests.support.scripted import call, cast, in_turn, plan, step, write

BUILT = "The lighthouse at Skarn was built in 1871."


def everything(rig, transcript=False):
    """All the text that an export has in any format, seen or not."""
    made = {form: saving.export(rig.folder, None, form, transcript=transcript).data for form in saving.MODULES}
    word, typeset = zipfile.ZipFile(io.BytesIO(made.pop("docx"))), documents.parse(made.pop("pdf"), "a.pdf")
    parts = [
        *made.values(),
        *(word.read(name) for name in word.namelist() if name.endswith(("document.xml", "core.xml"))),
    ]
    return " ".join([typeset.title, typeset.text, *map(bytes.decode, parts)])


def names(rig):
    found = json.loads(saving.export(rig.folder, None, "json", transcript=False).data)
    return [each["file_name"] for each in found["documents"]]


@pytest.mark.parametrize("owed", [(), (None,), ("brief.md",), ("brief.md", ("diary.md", "edit"))])
def test_a_file_that_was_only_added_to_or_moved_is_left_out(rig, library, owed):
    rig.put("diary.md", "My salary is 91234.\n")
    rig.put("keys.md", "The door code is 4711.\n")
    rig.server.owes(*owed)
    rig.use(
        call("search_sources", query="lighthouse"),
        write("brief.md", "It was built in 1871 [S1]."),
        write("diary.md", "It was built in 1871 [S1].", append=True),
        call("move_document", file_name="keys.md", to="old/"),
        sources=library,
        yes=True,
    )
    found = everything(rig)
    assert names(rig) == ["brief.md"] and not any(each in found for each in ("91234", "4711", "diary"))
    assert "Left out: diary.md." in rig.cli("export").stderr


def test_a_file_of_the_persons_is_exported_only_if_it_was_asked_for(rig):
    rig.put("essay.md", "Mine.\n")
    rig.use(write("essay.md", "A note.", append=True))
    assert names(rig) == [None]
    rig.server.owes(("essay.md", "edit"))
    rig.use(write("essay.md", "An ending.", append=True), write("scratch.md", "Notes."))
    assert names(rig) == ["essay.md"]


@pytest.mark.parametrize("is_in_a_file", [False, True])
def test_only_the_quoted_words_of_a_source_are_exported(rig, tmp_path, is_in_a_file):
    (source := tmp_path / "notes.md").write_text(f"My salary is 91234.\n\n{BUILT}\n\nThe door code is 4711.\n")
    cited = f"{BUILT[:-1]} [S1]."
    turns = [write("a.md", cited), "So."] if is_in_a_file else [cited]
    rig.run("When?", in_turn(call("search_sources", query="lighthouse"), *turns), sources=[str(source)])
    found = everything(rig) + everything(rig, transcript=True)
    assert "91234" in rig.events(ev.Source)[0].text and f'<blockquote id="S1">{BUILT[:-1]}' in found
    assert not any(each in found for each in ("91234", "4711", str(tmp_path)))


def test_the_goal_is_not_hidden_in_an_answers_title(rig):
    rig.run("My salary is 91234. Is that fair?", lambda _: "Yes.")
    assert b"91234" not in saving.export(rig.folder, None, "html", transcript=False).data


def forget_all(rig):
    rig.send(cmd.Forget(memories=[each.seq for each in rig.events(ev.Remembered)]))


def test_a_deleted_note_is_in_no_transcript(rig):
    note = "The person keeps the spare key under the blue heron, and the door code is 4711. " * 2
    script = in_turn(call("remember", text=note), "I will remember that it is under the BLUE heron.")
    rig.run("Remember: my key is under the blue heron, code 4711", script, team="assistant")
    assert "heron" in everything(rig, transcript=True)
    rig.run("And the code?", in_turn(call("recall", query="door code"), "It is 4711."), team="assistant")
    forget_all(rig)
    for run in ("r1", "r2"):
        for form in ("md", "json", "html"):
            found = saving.export(rig.folder, run, form, transcript=True).data.decode()
            assert "heron" not in found and "4711" not in found and "(deleted)" in found


def test_a_deleted_finding_is_in_no_transcript(rig, library):
    searcher = in_turn(call("search_sources", query="lighthouse"), "Ada Brenn built it [S1]. In 1871 [S1].")
    lead = in_turn(plan(step("1", "research", "finding", "Who built it?")), "That is known now.")
    rig.run("Go", cast(newsroom=lead, searcher=searcher), sources=library)
    forget_all(rig)
    found = everything(rig, transcript=True)
    assert "Brenn" not in found and "In 1871" not in found and "That is known now." in found


def test_a_file_is_replaced_only_by_force_and_keeps_its_permissions(rig):
    rig.run("Go", lambda _: "So.")
    (path := Path("out.md")).write_text("Mine")
    path.chmod(0o600)
    done = rig.cli("export", "--output", "out.md")
    assert done.returncode == 2 and "--force" in done.stderr and path.read_text() == "Mine"
    assert rig.cli("export", "--output", "out.md", "--force").returncode == 0
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("So.\n", 0o600)
    assert rig.cli("export", "--output", "/dev/stdout").stdout == "So.\n"


@pytest.mark.parametrize("more", [["out.xlsx"], ["out.odd"], ["out.pdf", "--format", "md"]])
def test_an_extension_that_cannot_be_written_is_an_error(rig, more):
    rig.run("Go", lambda _: "So.")
    done = rig.cli("export", "--output", *more)
    assert done.returncode == 2 and "md, html, docx, pdf, json" in done.stderr and not Path(more[0]).exists()

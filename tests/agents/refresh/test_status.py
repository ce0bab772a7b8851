"""What is out of date, and what only seems to be."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.link import NeedsTrust
from teamroom.workspace.sources import inventory
from tests.released.test_released import unpack
from tests.support import piles
from tests.support.refreshing import ABOUT, MEMO, body, calls, change, refresh, report, reviser, status, write_memo
from tests.support.rig import Rig, json_lines
from tests.support.scripted import call, in_turn, write

NO_MODEL = cmd.Setup(flags={"model": "openai:gpt-5"})
"""It has no key, so it could not be used."""


def test_with_nothing_stale_neither_command_starts_an_engine(rig, shops, memo):
    rig.close()
    (shops / "acme.md").write_text((shops / "acme.md").read_text())
    count = len(rig.events())
    for command in ("status", "refresh"):
        done = rig.cli(command)
        assert (done.returncode, done.stdout, done.stderr) == (0, "Everything is up to date.\n", "")
    assert len(rig.events()) == count and not (rig.folder.state / "engine.pid").exists()


def test_a_folder_with_no_workspace_is_left_as_it_is(rig):
    assert [rig.cli(each).stdout for each in ("status", "refresh")] == ["Nothing here rests on a source.\n"] * 2
    assert not rig.root.exists()


def test_it_names_the_sources_and_the_claims_that_rest_on_them(rig, shops, memo):
    change(shops / "acme.md", "100", "120")
    change(shops / "bolt.md", "family", "pair")
    (shops / "cork.md").write_text(report("Cork", 7))
    done = rig.cli("status")
    assert done.returncode == 1 and done.stdout == (
        "Sources\n  changed  acme.md\n  changed  bolt.md (nothing rests on what changed)\n  new      cork.md\n\n"
        "memo.md\n  has not been weighed against cork.md\n  “Acme sold 100 crates.” rests on acme.md\n"
        "  “Bolt is the only shop whose sales fell.” rests on acme.md\n  “| Acme | 100 |” rests on acme.md\n\n"
        "Out of date: memo.md. `teamroom refresh` brings that up to date.\n"
    )
    *sources, file = json_lines(rig.cli("status", "--json").stdout)
    assert [(each["name"], each["state"]) for each in sources][-1] == ("cork.md", "new") and file["is_stale"]


@pytest.mark.parametrize(
    ("old", "new", "is_current"),
    [
        (ABOUT, "It has closed.", True),
        (ABOUT, f"{ABOUT}\n\nMore follows.", True),
        ("and its sales", "and\nits  sales", True),
        ("100 crates", "1000 crates", False),
        ("Acme sold", "It is untrue that Acme sold", False),
        ("its owners.", "its owners, who doubt it.", False),
    ],
)
def test_only_a_change_to_the_passage_makes_a_claim_stale(rig, shops, memo, old, new, is_current):
    change(shops / "acme.md", old, new)
    assert status(rig)[0] == is_current
    if is_current:
        assert refresh(rig) == []


def test_a_row_that_is_added_to_a_cited_table_makes_the_claim_stale(rig, shops):
    (shops / "acme.md").write_text("| Acme sold | 100 crates |")
    write_memo(rig, shops, memo="Acme sold 100 crates [S1].\n")
    change(shops / "acme.md", "crates |", "crates |\n| Acme sold later | 300 crates |")
    assert not status(rig)[0]


def test_a_claim_that_took_a_figure_from_the_next_passage_is_stale_with_that(rig, shops):
    change(shops / "acme.md", "long ago", "in 1871")
    write_memo(rig, shops, memo="Acme, founded in 1871, sold 100 crates [S1].\n")
    change(shops / "acme.md", "1871", "1872")
    assert "“Acme, founded in 1871, sold 100 crates.” rests on acme.md" in status(rig)[1]


@pytest.mark.parametrize(
    ("move", "place"),
    [
        (lambda path: path.rename(path.with_name("first.md")), "first.md:1"),
        (lambda path: (path.with_name("old").mkdir(), path.rename(path.with_name("old") / path.name)), "old/acme.md:1"),
        (lambda path: path.write_text(f"{ABOUT} So it goes.\n\n{path.read_text()}"), "acme.md:3"),
    ],
)
def test_references_follow_what_has_moved_with_no_model(rig, shops, memo, move, place):
    move(shops / "acme.md")
    assert status(rig)[0] and "has the references follow" in status(rig)[1]
    (end,) = refresh(rig, setup=NO_MODEL)
    assert end.status == "done" and not calls(rig, end.run) and status(rig) == (True, "Everything is up to date.")
    assert rig.read("memo.md") == f"{MEMO}\n## References\n\n- [S1] {place}\n- [S2] bolt.md:1\n"


def test_a_reference_to_several_places_is_replaced_and_not_doubled(rig, shops):
    reads = [call("read_document", file_name="acme.md")]
    memo = "Acme sold 100 crates [S1]. The shop was founded long ago by a family of traders [S2].\n"
    rig.run("Go", in_turn(*reads, write("memo.md", memo), "Saved it."), team="assistant", sources=[str(shops)])
    change(shops / "acme.md", "Acme sold", f"{ABOUT[::-1]} So it goes.\n\nAcme sold")
    refresh(rig, setup=NO_MODEL)
    assert rig.read("memo.md") == f"{memo}\n## References\n\n- [S1, S2] acme.md:3, 5\n"


def test_another_run_leaves_a_claim_whose_source_has_moved_or_changed_elsewhere(rig, shops, memo):
    (shops / "acme.md").rename(shops / "first.md")
    change(shops / "bolt.md", "family", "pair")
    rig.run("Hello", lambda _: "Hello.")
    assert body(rig) == MEMO and len(rig.events(ev.Citations, file_name="memo.md")) == 1 and status(rig)[0]
    refresh(rig, setup=NO_MODEL)
    assert rig.read("memo.md").endswith("## References\n\n- [S1] first.md:1\n- [S2] bolt.md:1\n")


def test_a_later_run_on_the_same_sources_does_not_hide_a_new_one(rig, shops, memo):
    (shops / "cork.md").write_text(report("Cork", 7))
    write_memo(rig, shops, memo="Acme sold 100 crates [S1].\n", name="other.md")
    assert "Out of date: memo.md. " in status(rig)[1]


def test_a_copy_a_secret_and_a_rejected_file_are_not_new(rig, shops, memo):
    shutil.copy(shops / "acme.md", shops / "acme copy.md")
    (shops / "prod.env").write_text("KEY=1")
    (shops / "notes.txt").write_text("-----BEGIN PRIVATE KEY-----\n")
    assert status(rig) == (True, "Everything is up to date.")


def test_a_folder_that_cannot_be_reached_changes_nothing(rig, shops, memo):
    away = shops.rename(shops.with_name("away"))
    is_current, said = status(rig)
    assert (
        not is_current and f"cannot be reached  {shops}: no such file or directory" in said and "gone " not in said[:90]
    )
    done = rig.cli("refresh")
    assert done.returncode == 1 and "is left alone" in done.stdout and len(rig.events(ev.RunStarted)) == 1
    away.rename(shops)
    assert status(rig) == (True, "Everything is up to date.")


def test_an_empty_folder_on_another_volume_is_not_mounted_and_on_the_same_one_is_emptied(tmp_path):
    (tmp_path / "disk").mkdir()
    origin, device = str(tmp_path / "disk" / "a" / "b.md"), tmp_path.stat().st_dev
    assert "as if not mounted" in inventory.why_unreachable(origin, ev.Seen(origin, "", "", device + 1))
    assert not inventory.why_unreachable(origin, ev.Seen(origin, "", "", device))
    (tmp_path / "disk" / "a").symlink_to(tmp_path / "nowhere")
    assert "leads nowhere" in inventory.why_unreachable(origin, None)


def test_a_folder_inside_the_sources_that_is_removed_is_gone(rig, shops):
    (shops / "old").mkdir()
    (shops / "bolt.md").rename(shops / "old" / "bolt.md")
    write_memo(rig, shops)
    shutil.rmtree(shops / "old")
    assert "gone     old/bolt.md\n" in status(rig)[1]


def test_sources_that_have_moved_are_given_again(rig, shops, memo):
    moved = shops.rename(shops.with_name("moved"))
    change(moved / "bolt.md", "40", "45")
    rig.server.fields["revision"] = reviser(
        ("Bolt sold", "instead", "Bolt sold 45 crates [{45}]."), ("| Bolt", "instead", "| Bolt | 45 [{45}] |")
    )
    (end,) = refresh(rig, sources=[str(moved)])
    assert end.status == "done" and "Bolt sold 45" in body(rig) and status(rig) == (True, "Everything is up to date.")
    change(moved / "acme.md", "100", "120")
    assert "“Acme sold 100 crates.” rests on acme.md" in status(rig)[1]


def test_a_folder_that_is_given_besides_is_new_however_old_its_files(rig, tmp_path, shops):
    more = piles.make(tmp_path / "more", {"cork.md": report("Cork", 7)})
    write_memo(rig, shops)
    rig.server.fields["revision"] = reviser(("| Bolt", "after", "| Cork | 7 [{Cork}] |"))
    refresh(rig, sources=[str(shops), *more])
    assert "| Cork | 7 [S3] |" in body(rig) and status(rig) == (True, "Everything is up to date.")


def test_a_workspace_that_kept_no_list_of_its_sources_goes_by_their_times(rig, shops):
    (shops / "old.md").write_text("It was there all along.")
    write_memo(rig, shops)
    rig.close()
    with closing(sqlite3.connect(rig.folder.journal)) as db, db:
        db.execute("DELETE FROM events WHERE type = 'surveyed'")
    assert status(rig) == (True, "Everything is up to date.")
    (shops / "cork.md").write_text(report("Cork", 7))
    os.utime(shops / "cork.md", (0, 0))
    assert "memo.md\n  has not been weighed against cork.md\n" in status(rig)[1]


@pytest.mark.parametrize("name", ["format-1", "format-1-killed", "format-1-small"])
def test_earlier_workspaces_with_no_sources_have_nothing_to_refresh(rig, name):
    unpack(rig, name)
    assert status(rig)[0] and refresh(rig) == []


def test_given_sources_are_not_for_a_file_that_has_others(rig, shops, memo, library):
    rig.put("other.md", "Mine.")
    write_memo(rig, shutil.copytree(shops, shops.with_name("more")), memo="Acme sold 100 crates [S1].\n", name="b.md")
    with pytest.raises(Problem, match="made from different sources"):
        refresh(rig, sources=library)
    with pytest.raises(Problem, match=r"Nothing in other\.md is known"):
        refresh(rig, "other.md")
    with pytest.raises(Problem, match=r"There is no file mem\.md .* memo\.md"):
        refresh(rig, "mem.md")


def test_the_persons_own_files_are_followed_when_the_workspace_moves(rig, shops):
    shutil.copytree(shops, rig.root)
    write_memo(rig, None)
    rig.close()
    with closing(Rig(rig.root.rename(rig.root.with_name("moved")), rig.server)) as moved:
        moved.put("AGENTS.md", "Be brief.")
        assert status(moved) == (True, "Everything is up to date.")
        moved.put("cork.md", report("Cork", 7))
        rig.server.fields["revision"] = reviser()
        assert [each.status for each in refresh(moved)] == ["done"] and status(moved)[0]


def test_a_workspace_from_elsewhere_cannot_have_outside_files_read(rig, shops, memo):
    rig.close()
    change(shops / "acme.md", "100", "120")
    rig.server.fields["revision"] = reviser()
    with closing(Rig(shutil.copytree(rig.root, rig.root.with_name("copy")), rig.server)) as copy:
        with pytest.raises(NeedsTrust, match="would read"):
            refresh(copy)
        assert not rig.server.named("revision") and refresh(copy, trust=True)


def test_a_workspace_of_the_first_release(rig):
    unpack(rig, "format-1-reviewed")
    for path in (rig.root / "docs").iterdir():
        os.utime(path, (0, 0))
    assert status(rig)[0]
    change(rig.root / "docs" / "lighthouse.md", "1871", "1872")
    rig.put("docs/ferry.md", "The ferry leaves at noon.")
    said = status(rig)[1]
    assert "new      ferry.md" in said and "rests on lighthouse.md" in said and "rests on market.md" not in said
    rig.server.fields["revision"] = reviser(
        ("The lighthouse was built in 1871", "instead", "It dates from 1872 [{1872}].")
    )
    refresh(rig)
    assert rig.read("brief.md").startswith("It dates from 1872 [S") and rig.read("brief.md").count("## References") == 1
    assert refresh(rig) == [] and "“The lighthouse was built in 1999.” is for you to mend" in status(rig)[1]


def test_a_source_that_came_while_the_memo_was_being_written_is_new(rig, shops):
    def script(asked):
        if asked.turn == 3:
            (shops / "cork.md").write_text(report("Cork", 7))
            (shops / "acme.md").touch()  # so that the folder is listed again
        return in_turn(*reads, call("search_sources", query="crates"), write("memo.md", MEMO), "Saved it.")(asked)

    reads = [call("read_document", file_name=each, start=1, end=1) for each in ("acme.md", "bolt.md")]
    rig.run("Go", script, team="assistant", sources=[str(shops)])
    assert "has not been weighed against cork.md" in status(rig)[1]
    rig.server.fields["revision"] = reviser()
    assert len(refresh(rig)) == 1 and status(rig)[0]


def test_a_file_that_is_replaced_with_the_same_size_and_time_has_changed(rig, shops, memo):
    before = (shops / "acme.md").stat()
    change(shops / "acme.md", "100", "120")
    os.utime(shops / "acme.md", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert not status(rig)[0]


def test_an_edition_that_is_kept_under_another_name_as_it_is_replaced_is_new(rig, shops, memo):
    (shops / "acme.md").rename(shops / "acme-may.md")
    (shops / "acme.md").write_text(report("Acme", 120))
    assert "has not been weighed against acme-may.md" in status(rig)[1]


def test_a_passage_under_another_title_is_not_the_same(rig, shops):
    def titled(month):
        return f"---\ntitle: Sales in {month}\n---\n\n{ABOUT}\n\n{report('Acme', 100)}"

    (shops / "acme.md").write_text(titled("May"))
    script = in_turn(
        call("read_document", file_name="acme.md", start=7, end=7),
        write("memo.md", "In May Acme sold 100 crates [S1].\n"),
        "Saved it.",
    )
    assert rig.run("Go", script, team="assistant", sources=[str(shops)]).status == "done"
    (shops / "acme.md").write_text(titled("June"))
    assert "“In May Acme sold 100 crates.” rests on acme.md" in status(rig)[1]


def test_a_dismissed_flag_does_not_hide_a_later_change(rig, shops):
    sentence = "Acme sold 99 crates [S1]."
    script = in_turn(
        call("read_document", file_name="acme.md", start=1, end=1), write("memo.md", sentence), *["Ok."] * 3
    )
    rig.run("Go", script, team="assistant", sources=[str(shops)])
    rig.send(cmd.Dismiss(run="r1", claim=sentence))
    assert status(rig)[0]
    change(shops / "acme.md", "100", "500")
    assert "“Acme sold 99 crates.” rests on acme.md" in status(rig)[1]
    rig.server.fields["revision"] = reviser()
    assert len(refresh(rig)) == 1 and refresh(rig) == []


def test_a_chart_that_a_follow_up_drew_is_followed(rig, shops, memo):
    chart = call("generate_bar_chart", title="Crates", data=[{"label": "Acme", "value": 100}])
    rig.run("Chart it", lambda asked: "Drawn." if "Charted" in asked.last else chart, follows="r1")
    assert rig.events(ev.Chart)
    change(shops / "acme.md", "100", "120")
    assert "its chart “Crates” has values that may have changed" in status(rig)[1]


@pytest.mark.parametrize("by_agent", [True, False])
def test_a_memo_that_was_renamed_is_still_followed(rig, shops, memo, by_agent):
    if by_agent:
        move = call("move_document", file_name="memo.md", to="final.md")
        rig.run("Rename it", in_turn(move, "Done."), team="assistant", yes=True)
    else:
        (rig.root / "memo.md").rename(rig.root / "final.md")
    assert status(rig) == (True, "Everything is up to date.")
    rig.server.fields["revision"] = reviser(
        ("Acme sold", "instead", "Acme sold 120 crates [{120}]."), ("| Acme", "instead", "| Acme | 120 [{120}] |")
    )
    change(shops / "acme.md", "100", "120")
    assert "final.md\n  “Acme sold 100 crates.” rests on acme.md" in status(rig)[1]
    assert [each.status for each in refresh(rig)] == ["done"] and status(rig)[0]
    assert body(rig, "final.md") == MEMO.replace("100 crates [S1]", "120 crates [S3]").replace(
        "100 [S1]", "120 [S3]"
    ).replace("S1, S2", "S2, S3")
    assert rig.read("final.md").endswith("## References\n\n- [S2] bolt.md:1\n- [S3] acme.md:1\n")
    change(shops / "bolt.md", "40", "45")
    assert "“Bolt sold 40 crates.” rests on bolt.md" in status(rig)[1]


def test_a_memo_that_was_renamed_and_edited_is_still_followed(rig, shops, memo):
    change((rig.root / "memo.md").rename(rig.root / "final.md"), "Read these with care.", "Acme is my favourite.")
    change(shops / "acme.md", "100", "120")
    assert "final.md\n  “Acme sold 100 crates.” rests on acme.md" in status(rig)[1]
    rig.server.fields["revision"] = reviser(
        ("Acme sold", "instead", "Acme sold 120 crates [{120}]."),
        ("| Acme", "instead", "| Acme | 120 [{120}] |"),
        ("Acme is my", "instead", ""),
    )
    assert [each.status for each in refresh(rig)] == ["done"] and status(rig) == (True, "Everything is up to date.")
    assert "Acme sold 120" in rig.read("final.md") and "Acme is my favourite." in rig.read("final.md")
    change(shops / "bolt.md", "40", "45")
    assert "“Bolt sold 40 crates.” rests on bolt.md" in status(rig)[1]


def test_a_memo_that_may_have_become_another_file_is_named_and_that_file_left_alone(rig, shops, memo):
    (rig.root / "memo.md").unlink()
    change(shops / "acme.md", "100", "120")
    assert status(rig) == (True, "Nothing here rests on a source.")
    rig.put("notes.md", "Acme sold 100 crates [S1]. The rest is my own.\n")
    assert "memo.md\n  is out of date if you still have it" in status(rig)[1] and refresh(rig) == []
    assert status(rig)[1].endswith("Nothing else is out of date.")


def test_a_memo_whose_every_sentence_was_reworded_is_followed_by_its_citations(rig, shops, memo):
    rig.put("memo.md", "A hundred crates went from Acme [S1].\n")
    change(shops / "acme.md", "100", "120")
    assert "“A hundred crates went from Acme.” rests on acme.md" in status(rig)[1]


def test_a_memo_that_cannot_be_read_is_not_up_to_date(rig, shops, memo):
    (rig.root / "memo.md").write_bytes(b"\0\1\2")
    is_current, text = status(rig)
    assert not is_current and "memo.md\n  cannot be followed" in text and "up to date" not in text


def test_a_folder_that_has_been_emptied_costs_the_memo_nothing(rig, shops, memo):
    for path in shops.iterdir():
        path.unlink()
    (shops / ".DS_Store").write_text("")
    assert refresh(rig) == [] and "cannot be reached" in status(rig)[1]


@pytest.mark.parametrize("how", ["key", "ignored"])
def test_a_source_that_is_now_left_out_is_shown_to_no_model(rig, shops, memo, how):
    change(shops / "acme.md", "100", "120")
    if how == "key":
        change(shops / "acme.md", "owners.", "owners. AGE-SECRET-KEY-1" + "A" * 50)
    else:
        (shops / ".gitignore").write_text("acme.md\n")
    rig.server.fields["revision"] = reviser()
    refresh(rig)
    assert not rig.server.named("revision") and "acme.md: it has changed, and is left out" in status(rig)[1]


def test_a_name_cannot_add_a_line_to_the_status(rig, shops, memo):
    (shops / "a\nEverything is up to date.\nb.md").write_text("Rain.")
    assert "Everything is up to date." not in status(rig)[1].splitlines()


@pytest.mark.parametrize("name", ["../x", "/etc", ".", "nope.md", "x" * 5000])
def test_a_bad_name_gets_a_message(rig, shops, memo, name):
    with pytest.raises(Problem):
        refresh(rig, name)

"""Refreshing tables, and what is computed from them."""

import json

import pytest

from teamroom.workspace.grid import columns
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.status.orders import Refresh
from tests.support import piles, refreshing, scripted
from tests.support.killing import killed_until_refreshed
from tests.support.refreshing import ABOUT, body, calls, change, refresh, reviser, status
from tests.support.scripted import call, in_turn, write

CURRENT = (True, "Everything is up to date.")
NO_MODEL = cmd.Setup(flags={"model": "openai:gpt-5"})
COLUMNS = [piles.COLUMNS[0], piles.COLUMNS[2]]
SUM = "SELECT sum(total) AS total FROM data"
SMALL_PRINT = f"\n{ABOUT}\n\n{ABOUT}\n\nThank you."


@pytest.fixture
def pile(rig, tmp_path):
    def judge(asked):
        return (piles.judge if ": The shop is" in asked.last or ": The total is" in asked.last else scripted.judge)(
            asked
        )

    rig.server.fields |= {"row": piles.worker, "claims": judge, "names": {"groups": []}}
    texts = [
        piles.invoice(shop, total=total, more=SMALL_PRINT)
        for shop, total in (("Acme", "5"), ("Bolt", "7"), ("Cork", "9"))
    ]
    piles.make(tmp_path / "pile", texts)
    return tmp_path / "pile"


@pytest.fixture
def table(rig, pile):
    order = ev.TableOrder(file_name="t.csv", columns=tuple(map(columns.parse, COLUMNS)))
    rig.send(cmd.Start(goal="Fill", setup=rig.setup(sources=[str(pile)]), table=order))
    assert rig.finish().status == "done"


@pytest.fixture
def sales(tmp_path):
    piles.make(tmp_path / "data", {"sales.csv": "shop,total,note\nAcme,4,x\nBolt,6,y\n"})
    return tmp_path / "data" / "sales.csv"


def analyse(rig, folder, name, *more, sql=SUM, memo="Together they come to 10 [S1].\n"):
    script = in_turn(call("query_table", file_name=name, sql=sql), *more, write("memo.md", memo), "Saved it.")
    end = rig.run("Go", script, team="analyst", sources=[str(folder)] if folder else [])
    assert end.status == "done" and not rig.events(ev.ToolFinished, ok=False), end.answer


def bars(rig):
    return {bar.label: bar.value for bar in rig.events(ev.Chart)[-1].data}


def test_new_changed_and_gone_rows_and_the_persons_corrections(rig, pile, table):
    change(rig.root / "t.csv", "Acme,5", "Acme Ltd,5")
    change(pile / "1.txt", "Total: 5", "Total: 6")
    change(pile / "2.txt", "Thank you", "Come again")
    (pile / "3.txt").unlink()
    (pile / "4.txt").write_text(piles.invoice("Dune", total="11"))
    assert "t.csv\n  1.txt has changed: shop, total\n  4.txt has no row yet\n  3.txt is gone, and" in status(rig)[1]
    asked = len(rig.server.named("row"))
    done = rig.cli("refresh")
    assert piles.rows(rig)[1:] == [["1.txt", "Acme Ltd", "6"], ["2.txt", "Bolt", "7"], ["4.txt", "Dune", "11"]]
    assert done.returncode == 0 and "- 1.txt: total 5 → 6\n- Added 4.txt\n- Removed 3.txt" in done.stdout
    assert len(rig.server.named("row")) - asked == 2 and status(rig) == CURRENT


def test_a_changed_document_that_did_not_state_something_is_read_again(rig, pile):
    order = ev.TableOrder(
        file_name="t.csv", columns=(columns.parse("tip: What was the tip?"), columns.parse(COLUMNS[0]))
    )
    rig.send(cmd.Start(goal="Fill", setup=rig.setup(sources=[str(pile)]), table=order))
    rig.finish()
    change(pile / "2.txt", "Thank you.", "Tip: two coins")
    refresh(rig)
    assert piles.rows(rig)[2][:2] == ["2.txt", "two coins"]


def test_a_gone_document_keeps_a_row_that_the_person_has_corrected(rig, pile, table):
    change(rig.root / "t.csv", "Cork,9", "Cork,10")
    (pile / "3.txt").unlink()
    refresh(rig)
    assert piles.rows(rig)[3] == ["3.txt", "Cork", "10"] and status(rig)[0] and refresh(rig) == []


def test_a_renamed_document_keeps_its_cells_and_the_memo_its_words_with_no_model(rig, pile, table):
    analyse(rig, pile, "t.csv", sql="SELECT source, total FROM data", memo="Bolt came to 7 [S1].\n")
    (pile / "2.txt").rename(pile / "bolt.txt")
    assert status(rig)[0] and "moved    2.txt → bolt.txt" in status(rig)[1]
    (end,) = refresh(rig, setup=NO_MODEL)
    assert end.status == "done" and "- 2.txt is now bolt.txt" in end.answer and not calls(rig, end.run)
    assert piles.rows(rig)[3] == ["bolt.txt", "Bolt", "7"] and status(rig) == CURRENT
    assert body(rig) == "Bolt came to 7 [S1].\n" and rig.read("memo.md").count("## References") == 1


def test_a_folder_that_is_away_loses_no_row_and_one_that_has_moved_is_not_read_again(rig, pile, table):
    before, moved = rig.read("t.csv"), pile.rename(pile.with_name("moved"))
    assert refresh(rig) == [] and not status(rig)[0]
    (end,) = refresh(rig, sources=[str(moved)])
    assert not calls(rig, end.run) and rig.read("t.csv") == before and status(rig) == CURRENT


def test_a_document_that_cannot_be_read_is_tried_again_only_once_it_changes(rig, pile, table):
    (pile / "4.txt").write_bytes(b"\0\1\2")
    assert refresh(rig)[0].status == "incomplete" and refresh(rig) == []
    (pile / "4.txt").write_text(piles.invoice("Dune", total="11"))
    assert refresh(rig)[0].status == "done" and piles.rows(rig)[4] == ["4.txt", "Dune", "11"]


@pytest.mark.parametrize("name", ["2.txt", "4.txt"])
def test_cells_whose_reply_was_unusable_are_listed_and_asked_again(rig, pile, table, name):
    (pile / name).write_text(piles.invoice("Dune", total="11"))
    rig.server.fields["row"] = lambda _: "No idea."
    assert [each.status for each in refresh(rig)] == ["incomplete"]
    assert not status(rig)[0] and f"{name} got no usable reply: shop, total" in status(rig)[1]
    rig.server.fields["row"] = piles.worker
    assert refresh(rig)[0].status == "done" and [name, "Dune", "11"] in piles.rows(rig) and status(rig) == CURRENT


def test_a_table_that_was_renamed_is_named_once_it_is_out_of_date(rig, pile, table):
    (rig.root / "t.csv").rename(rig.root / "final.csv")
    change(pile / "2.txt", "7", "8")
    assert "t.csv\n  is out of date if you still have it" in status(rig)[1]


def test_a_table_that_was_kept_to_a_folder_takes_only_its_documents(rig, pile):
    piles.make(pile / "may", {"a.txt": piles.invoice("May")})
    fill = call("fill_table", file_name="t.csv", columns=[{"name": "shop", "question": "Which?"}], sources=["may"])
    rig.run("Go", in_turn(fill, "Saved it."), team="analyst", sources=[str(pile)])
    piles.make(pile / "may", {"b.txt": piles.invoice("June")})
    piles.make(pile, {"5.txt": piles.invoice("Other")})
    refresh(rig)
    assert piles.rows(rig)[1:] == [["may/a.txt", "May"], ["may/b.txt", "June"]] and status(rig) == CURRENT


@pytest.mark.parametrize("sources_too", [True, False])
def test_a_memo_on_a_table_waits_for_it_whichever_run_made_that(rig, pile, table, sources_too):
    chart = call("chart_table", file_name="t.csv", label_column="shop", value_column="total")
    analyse(rig, pile if sources_too else None, "t.csv", chart, memo="Together they come to 21 [S1].\n")
    (pile / "4.txt").write_text(piles.invoice("Dune", total="11"))
    assert "“Together they come to 21.” rests on t.csv" in status(rig)[1] and "was drawn from t.csv" in status(rig)[1]
    rig.server.fields["revision"] = reviser(("Together", "instead", "Together they come to 32 [{32}]."))
    assert {each.status for each in refresh(rig, "memo.md")} == {"done"} and status(rig) == CURRENT
    assert body(rig).startswith("Together they come to 32 [S") and bars(rig)["Dune"] == 11
    exported = json.loads(rig.cli("export", "--format", "json").stdout)
    assert [len(each["data"]) for each in exported["charts"]] == [4] and "32" in exported["documents"][0]["text"]


def test_a_correction_of_a_cell_puts_the_memo_out_of_date(rig, pile, table):
    analyse(rig, pile, "t.csv", memo="Together they come to 21 [S1].\n")
    change(rig.root / "t.csv", "Cork,9", "Cork,10")
    rig.server.fields["revision"] = reviser(("Together", "instead", "Together they come to 22 [{22}]."))
    assert refresh(rig)[0].status == "done" and "22" in body(rig) and status(rig) == CURRENT


def test_a_query_that_comes_out_the_same_calls_no_model(rig, sales):
    analyse(rig, sales.parent, "sales.csv")
    before = rig.read("memo.md")
    change(sales, ",x", ",z")
    (end,) = refresh(rig)
    assert not calls(rig, end.run) and rig.read("memo.md") == before and status(rig) == CURRENT


def test_a_saved_result_and_charts_are_worked_out_again_with_no_model(rig, sales):
    saved = call("query_table", file_name="sales.csv", sql="SELECT shop, total * 2 AS twice FROM data", save_as="b.csv")
    of_result = call("chart_table", file_name="S1", label_column="shop", value_column="twice")
    of_file = call("chart_table", file_name="sales.csv", label_column="shop", value_column="total")
    rig.run("Go", in_turn(saved, of_result, of_file, "Saved it."), team="analyst", sources=[str(sales.parent)])
    for total in (7, 8):
        sales.write_text(f"shop,total\nAcme,4\nBolt,{total}\n")
        assert "Out of date: b.csv and 2 charts." in status(rig)[1]
        assert refresh(rig, setup=NO_MODEL)[0].status == "done" and status(rig) == CURRENT
        assert piles.rows(rig, "b.csv")[2] == ["Bolt", str(total * 2)]
        assert [each.data[1].value for each in rig.events(ev.Chart)[-2:]] == [total * 2, total]
    rig.put("b.csv", "mine")
    sales.unlink()
    sales.with_name("notes.md").write_text("So that the folder is not empty.")
    refresh(rig, setup=NO_MODEL)
    assert rig.read("b.csv") == "mine" and rig.events(ev.Chart)[-1].notes[0].startswith("sales.csv is gone. This is as")
    assert status(rig)[0] and "as you have edited it" in status(rig)[1]


def test_a_renamed_table_is_queried_by_its_new_name(rig, sales):
    analyse(rig, sales.parent, "sales.csv")
    sales = sales.rename(sales.with_name("2026.csv"))
    refresh(rig, setup=NO_MODEL)
    assert "Computed from 2026.csv" in rig.read("memo.md") and status(rig) == CURRENT
    change(sales, "6,y", "7,y")
    rig.server.fields["revision"] = reviser(("Together", "instead", "Together they come to 11 [{11}]."))
    assert refresh(rig)[0].status == "done" and "11" in body(rig)


def test_a_query_that_now_fails_leaves_its_sentence_unchecked_until_the_file_changes_again(rig, sales):
    analyse(rig, sales.parent, "sales.csv")
    change(sales, "total", "amount")
    (end,) = refresh(rig)
    assert end.status == "incomplete" and "could not be worked out again" in end.answer and not calls(rig, end.run)
    assert body(rig) == "Together they come to 10 [S1].\n" and not status(rig)[0] and refresh(rig) == []
    change(sales, "amount,note", "total,remark")
    rig.server.fields["revision"] = reviser()
    assert refresh(rig)[0].status == "done" and status(rig) == CURRENT


def test_a_chart_of_a_sources_words_is_counted_again(rig, sales):
    text = sales.with_name("poem.txt")
    text.write_text("red red sky")
    rig.run(
        "Go",
        in_turn(call("chart_text", file_name="poem.txt", unit="words"), "Drawn."),
        team="assistant",
        sources=[str(text)],
    )
    text.write_text("red sky sky sky")
    refresh(rig, setup=NO_MODEL)
    assert bars(rig) == {"sky": 3, "red": 1} and status(rig) == CURRENT


@pytest.mark.parametrize("seed", range(2))
def test_a_table_and_its_memo_survive_kills(rig, pile, table, seed):
    chart = call("chart_table", file_name="t.csv", label_column="shop", value_column="total")
    analyse(rig, pile, "t.csv", chart, memo="Together they come to 21 [S1].\n")
    (pile / "4.txt").write_text(piles.invoice("Dune", total="11"))
    change(pile / "2.txt", "Thank you", "Come again")
    rig.server.fields["revision"] = reviser(("Together", "instead", "Together they come to 32 [{32}]."))
    rig.close()
    assert killed_until_refreshed(rig, seed, lambda: refreshing.next_command(rig, Refresh(rig.setup())))
    assert (rig.events(ev.RunFinished)[-1].run, rig.events(ev.RunFinished)[-1].status) == ("r3", "done")
    assert body(rig).startswith("Together they come to 32 [S") and bars(rig)["Dune"] == 11 and status(rig) == CURRENT
    assert len(rig.events(ev.Cell, source="4.txt", awaits_judge=True)) == 2


def test_a_copy_of_a_document_gets_no_second_row(rig, pile, table):
    (pile / "1 (copy).txt").write_text((pile / "1.txt").read_text())
    assert status(rig) == CURRENT


def test_a_document_that_is_half_saved_keeps_its_row(rig, pile, table):
    before = rig.read("t.csv")
    (pile / "2.txt").write_bytes(b"")
    refresh(rig)
    assert rig.read("t.csv") == before and "cannot be reached  2.txt" in status(rig)[1]


def test_a_document_that_gave_no_rows_is_read_again_once_it_changes(rig, pile):
    rig.server.fields["row"] = lambda asked: {"rows": []} if "Bolt" in asked.last else piles.worker(asked)
    order = ev.TableOrder(file_name="t.csv", columns=tuple(map(columns.parse, COLUMNS)), rows="each sale")
    rig.send(cmd.Start(goal="Fill", setup=rig.setup(sources=[str(pile)]), table=order))
    rig.finish()
    assert status(rig) == CURRENT
    change(pile / "2.txt", "Bolt", "Dune")
    refresh(rig)
    assert "Dune" in rig.read("t.csv") and status(rig) == CURRENT

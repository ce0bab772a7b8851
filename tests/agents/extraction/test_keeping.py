"""No correction is lost, and none is made up, whatever becomes of a table's file and its documents."""

import io

import openpyxl
import pytest

from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from teamroom.workspace.journal.journal import Journal
from tests.support import piles
from tests.support.piles import invoice, rows
from tests.support.scripted import Gate, call, in_turn

HEADER = "source,shop,date,total\n"


def correct(rig, text, name="t.csv"):
    rig.send(cmd.Correct(file_name=name, source="1.txt", column="total", text=text))


def corrections(rig):
    return {(each.source, each.column): each.value for each in rig.events(ev.Cell, by_person=True)}


def edit_workbook(rig, change):
    book = openpyxl.load_workbook(rig.root / "t.xlsx")
    change(book)
    book.save(saved := io.BytesIO())
    (rig.root / "t.xlsx").write_bytes(saved.getvalue())


def total(rig, sources, name="t.csv"):
    query = call("query_table", file_name=name, sql="SELECT sum(total) AS spent FROM data")
    rig.run("Sum", in_turn(query, "Done."), sources=sources)
    return rig.events(ev.ToolFinished)[-1].result


@pytest.mark.parametrize(
    ("saved", "changed"),
    [
        ("Source,Shop,Date,Total\n1.txt,7,5/24/2017,1234\n2.txt,B,3/4/2020,5.8", {("2.txt", "date"): "2020-03-04"}),
        ("source;shop;date;total\n1.txt;7;24.05.2017;1.234\n2.txt;B;3.4.2020;5,8", {("2.txt", "date"): "2020-04-03"}),
        (f"{HEADER}1.txt,007,2017-05-24,1.234\n2.txt,B,2017-05-24,5.8", {("1.txt", "total"): 1.234}),
        (f"{HEADER}1.txt,007,2017-05-24,1234\n2.txt,B,3/4/2020,5.8", {("2.txt", "date"): "3/4/2020"}),
        (f"{HEADER}1.txt,007,42879,１２３４\n2.txt,B,42879,#DIV/0!", {("2.txt", "total"): "#DIV/0!"}),
    ],
)
def test_an_edit_is_read_as_the_rest_of_the_file_is_written(rig, pile, fill, saved, changed):
    pile([invoice("007", total="1234"), invoice("B")])
    fill()
    rig.put("t.csv", saved)
    assert fill().status == "done" and corrections(rig) == changed


def test_an_edit_to_the_file_does_not_undo_a_later_correction(rig, pile, fill):
    pile([invoice("A")])
    fill()
    rig.put("t.csv", rig.read("t.csv").replace("5.8", "6"))
    pile({"2.txt": invoice("B")})
    gate = Gate()
    rig.server.fields["row"] = lambda _: gate.hold('{"rows": [{"total": {"value": 5.8}}]}')
    fill(wait=False)
    gate.wait()
    correct(rig, "7")
    gate.open()
    assert rig.finish().status == "done" and rows(rig)[1][3] == "7"


def test_a_deleted_row_stays_out_until_its_source_is_put_back(rig, pile, fill):
    pile([invoice("A"), invoice("B")])
    fill(piles.COLUMNS[:1])
    rig.put("t.csv", "source,shop\n2.txt,B\n")
    assert "deleted by hand: 1 row, of 1.txt" in fill().answer and [row[0] for row in rows(rig)] == ["source", "2.txt"]
    rig.put("t.csv", rig.read("t.csv") + "1.txt,,,\n")
    assert "Of 6 cells: 6 supported." in fill().answer and rows(rig)[1] == ["1.txt", "A", "2017-05-24", "5.8"]


def test_one_documents_rows_can_be_sorted_deleted_and_edited_in_turn(rig, pile, fill):
    items = [("tea", 2), ("jam", 3), ("ham", 4)]
    pile(["tea 2\njam 3\nham 4"])
    rig.server.fields["row"] = {"rows": [{"item": {"value": item}, "price": {"value": price}} for item, price in items]}
    fill(["item: What?", "price (number): How much?"], order={"rows": "each thing bought"})
    rig.put("t.csv", "source,item,price\n1.txt,ham,4\n1.txt,jam,3\n")
    fill([])
    rig.put("t.csv", rig.read("t.csv").replace("ham,4", "ham,5"))
    fill([])
    assert rows(rig)[1:] == [["1.txt", "jam", "3"], ["1.txt", "ham", "5"]]
    assert [(each.row, each.column) for each in rig.events(ev.Cell, by_person=True)] == [(1, "source"), (3, "price")]


def test_a_sheet_or_a_formula_of_the_persons_is_not_lost_unasked(rig, pile, fill):
    def change(book):
        book["Table"]["D2"] = 9
        book["Table"].append(["All", None, None, "=SUM(D2:D2)"])
        book.create_sheet("Mine", 0)["A1"] = "Ring Bo"

    pile([invoice()])
    fill(name="t.xlsx")
    edit_workbook(rig, change)
    with pytest.raises(Problem, match="would lose the sheet Mine, formulas"):
        correct(rig, "7", "t.xlsx")
    assert fill(name="t.xlsx").status == "waiting" and "the sheet Mine, formulas" in rig.events(ev.Ask)[0].text
    rig.send(cmd.Answer(ask="a1", verdict="approve"))
    assert "1 row. Of 3 cells: 2 supported, 1 corrected by you." in rig.resume().answer


def test_a_row_of_totals_is_not_taken_for_a_row_nor_another_form_of_an_accent_for_an_edit(rig, pile, fill):
    pile({"é.txt": invoice("Café"), "2.txt": invoice("B")})
    fill()
    saved = rig.read("t.csv")
    rig.put("t.csv", saved.replace("é", "e\u0301") + "All,,,11.6\n")
    assert fill().status == "waiting" and "the row of totals “All”" in rig.events(ev.Ask)[0].text
    assert rig.resume(yes=True).status == "done" and rig.read("t.csv") == saved and not corrections(rig)


def test_the_question_is_dropped_once_the_person_has_mended_the_file(rig, pile, fill):
    pile([invoice()])
    fill()
    rig.put("t.csv", f"Spending in May,,,\n{(saved := rig.read('t.csv'))}")
    assert fill().status == "waiting" and "“Spending in May”" in rig.events(ev.Ask)[0].text
    rig.put("t.csv", saved.replace("5.8", "6"))
    assert rig.resume().status == "done" and rig.events(ev.Ask)[-1].state == "withdrawn" and rows(rig)[1][3] == "6"


def test_a_moved_or_deleted_file_a_renamed_document_and_a_respelt_column_lose_nothing(rig, pile, fill, tmp_path):
    pile([invoice("A")])
    fill()
    correct(rig, "7")
    (rig.root / "t.csv").rename(rig.root / "u.csv")
    assert fill(name="u.csv").status == "done"
    (rig.root / "u.csv").unlink()
    (tmp_path / "pile" / "1.txt").rename(tmp_path / "pile" / "may.txt")
    assert fill([each.replace("total (", "Total (") for each in piles.COLUMNS], name="u.csv").status == "done"
    assert rows(rig, "u.csv")[1:] == [["may.txt", "A", "2017-05-24", "7"]] and len(rig.server.named("row")) == 1
    assert rig.events(ev.Cell, column="shop")[-1].location == "may.txt:1"


def test_a_correction_whose_document_has_changed_is_named(rig, pile, fill):
    pile([invoice()])
    fill()
    correct(rig, "7")
    pile([invoice(total="8.00")])
    assert "1.txt, total (7): corrected by hand, and the document has changed since" in fill().answer


def test_after_a_rewind_the_file_is_queried_as_it_was_and_only_real_edits_are_corrections(rig, pile, fill):
    sources = pile([invoice("A", total="1.00"), invoice("B", total="2.00")])
    fill()
    pile({"2.txt": invoice("B", total="20.00")})
    rig.server.owes()
    columns = [{"name": "total", "question": "What is the total?", "type": "number"}]
    end = rig.run("Again", in_turn(call("fill_table", file_name="t.csv", columns=columns), "Done."), sources=sources)
    rig.server.script = lambda _: "Nothing to do."
    rig.send(cmd.Rewind(run=end.run, seq=rig.events(ev.RunStarted)[-1].seq, setup=rig.setup(sources=sources)))
    rig.finish()
    result = total(rig, sources)
    assert "spent\n3<" in result and "Changed since the table was filled, so fill it again: 2.txt." in result
    rig.put("t.csv", rig.read("t.csv").replace(",A,", ",Ay,"))
    fill()
    assert corrections(rig) == {("1.txt", "shop"): "Ay"} and rows(rig)[2][3] == "20"


def test_a_query_has_the_persons_edits_and_the_tables_notes_and_no_rejected_row(rig, pile, fill, tmp_path):
    sources = pile([invoice(total="1.00"), invoice(total="2.00"), invoice(total="40.00"), "Shop: Di"])
    fill(name="t.xlsx")
    edit_workbook(rig, lambda book: book["Table"].cell(2, 4, 1.5))
    with Journal(rig.folder, write=True) as journal:
        journal.append(ev.Rejected(origin=str((tmp_path / "pile" / "3.txt").resolve())))
    result = total(rig, sources, "t.xlsx")
    assert "spent\n3.5<" in result and "total is not stated: 4.txt" in result and "as rejected: 3.txt" in result
    assert "Comment on" not in result


def test_a_query_reads_a_filled_tables_numbers_as_they_are(rig, pile, fill):
    sources = pile([invoice(total=each) for each in ("1.125", "2.125", "3.25")])
    fill(piles.COLUMNS[2:])
    assert "spent\n6.5</data>" in total(rig, sources)

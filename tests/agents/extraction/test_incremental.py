"""Only the cells that need it are asked for, and the person's own values stay."""

import io

import openpyxl
import pytest

from teamroom.workspace.errors import Problem
from teamroom.workspace.grid import columns
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from tests.support import piles
from tests.support.piles import invoice, rows
from tests.support.rig import until
from tests.support.scripted import Gate


def asked_since(rig, count):
    found = rig.server.named("row")[count:]
    return sorted((each.last.rpartition("That is ")[2].rstrip("."), *piles.columns_in(each)) for each in found)


def test_a_new_column_a_new_document_and_a_change_to_either_ask_only_for_those_cells(rig, pile, fill, tmp_path):
    pile([invoice("A"), invoice("B")])
    fill(piles.COLUMNS[:2])
    fill()
    assert asked_since(rig, 2) == [("1.txt", "total"), ("2.txt", "total")]
    pile({"2.txt": invoice("C"), "3.txt": invoice("D")})
    fill()
    assert asked_since(rig, 4) == [(name, "shop", "date", "total") for name in ("2.txt", "3.txt")]
    (tmp_path / "pile" / "1.txt").unlink()
    fill(["shop: Who sold it?", *piles.COLUMNS[1:]])
    assert asked_since(rig, 6) == [("2.txt", "shop"), ("3.txt", "shop")] and [r[1] for r in rows(rig)[1:]] == ["C", "D"]
    calls = len(rig.events(ev.Usage))
    assert fill([]).status == "done" and len(rig.events(ev.Usage)) == calls


def test_rows_stay_when_only_a_further_document_is_given(rig, pile, fill, tmp_path):
    pile([invoice("A")])
    fill()
    assert fill(sources=piles.make(tmp_path / "more", {"b.txt": invoice("B")})).status == "done"
    assert [row[1] for row in rows(rig)[1:]] == ["A", "B"]


def test_a_table_of_some_of_the_documents_can_keep_to_those(rig, pile, fill):
    pile([invoice("A"), invoice("B")])
    fill(piles.COLUMNS[:1], order={"sources": ("2.txt",)})
    fill(order={"adds_documents": False})
    assert rows(rig)[1:] == [["2.txt", "B", "2017-05-24", "5.8"]]


def test_after_a_limit_no_document_is_read_twice(rig, pile, fill):
    pile([invoice(f"Shop {number}") for number in range(9)])
    assert fill(max_calls=4).status == "limit"
    assert rig.resume(max_calls=99).status == "done" and len(rig.server.named("row")) == 9


def test_a_large_pile_is_tried_first_and_the_default_limit_does_not_stop_it_once_approved(rig, pile, fill):
    pile([invoice(f"Shop {number}") for number in range(270)])
    assert fill(piles.COLUMNS[:1], parallel=32).status == "waiting" and len(rig.server.named("row")) == 3
    (ask,) = rig.events(ev.Ask)
    assert "The other 267 will take about 273 model calls" in ask.text and "1.txt | Shop 0" in ask.detail
    rig.send(cmd.Answer(ask=ask.id, verdict="approve"))
    assert rig.resume().status == "done" and len(rig.server.named("row")) == len(rows(rig)) - 1 == 270


def test_columns_that_are_edited_after_a_trial_are_tried_in_their_turn(rig, pile, fill):
    pile([invoice()] * 26)
    fill(piles.COLUMNS[:2])
    edited = tuple(map(columns.parse, piles.COLUMNS[::2]))
    rig.send(cmd.Answer(ask="a1", verdict="approve", columns=edited))
    assert rig.resume().status == "waiting" and asked_since(rig, 3) == [(f"{n}.txt", "total") for n in (1, 2, 3)]
    rig.send(cmd.Answer(ask="a2", verdict="approve"))
    assert rig.resume().status == "done" and rows(rig)[0] == ["source", "shop", "total"]
    assert len(rig.server.named("row")) == 29


def test_a_refusal_reads_no_more(rig, pile, fill):
    pile([invoice()] * 30)
    fill()
    rig.send(cmd.Answer(ask="a1", verdict="deny", text="The person at the till is missing."))
    end = rig.resume()
    assert end.answer.startswith("t.csv was not saved, as you refused that. The person at the till is missing.")
    assert end.status == "incomplete" and len(rig.server.named("row")) == 3 and not rig.folder.has("t.csv")


def test_workers_can_have_a_model_of_their_own(rig, pile, fill):
    pile([invoice()])
    fill(worker_model="cheap")
    assert [rig.server.named(name)[0].body["model"] for name in ("row", "claims")] == ["cheap", "scripted"]


def test_the_estimate_goes_by_the_window_of_the_model_that_reads(rig, pile, fill):
    rig.server.pages["/v1/models"]["data"].append({"id": "cheap", "context_length": 2000})
    pile([invoice(more="Goods that are sold cannot be returned.\n\n" * 120)] * 53)
    fill(piles.COLUMNS[:1], worker_model="cheap")
    assert len(rig.server.named("row")) == 3 * 2
    assert "The other 50 will take about 101 model calls" in rig.events(ev.Ask)[0].text


def test_a_correction_is_saved_and_outlives_a_changed_document_and_a_dropped_column(rig, pile, fill):
    pile([invoice()])
    fill()
    with pytest.raises(Problem, match="does not fit"):
        rig.send(cmd.Correct(file_name="t.csv", source="1.txt", column="total", text="lots"))
    rig.send(cmd.Correct(file_name="t.csv", source="1.txt", column="total", text="6.10"))
    assert rows(rig)[1][3] == "6.1"
    pile([invoice("Bo", total="8.00")])
    assert "1 corrected by you" in fill(piles.COLUMNS[:1]).answer and rows(rig)[1] == ["1.txt", "Bo", "6.1"]


def test_a_correction_that_is_made_while_the_cell_is_being_asked_wins(rig, pile, fill):
    pile([invoice()])
    gate = Gate()
    rig.server.fields["row"] = lambda _: gate.hold('{"rows": [{"total": {"value": 5.8}}]}')
    fill(piles.COLUMNS[2:], wait=False)
    gate.wait()
    rig.send(cmd.Correct(file_name="t.csv", source="1.txt", column="total", text="7"))
    gate.open()
    assert rig.finish().status == "done" and rows(rig)[1] == ["1.txt", "7"]


def test_what_is_changed_in_the_file_by_hand_is_kept_however_a_spreadsheet_saved_it(rig, pile, fill):
    pile([invoice("A"), invoice("B")])
    fill()
    lines = [
        "\ufeffsource;shop;date;total;paid",
        "2.txt;Bee;24.05.2017;5,80;yes",
        "1.txt;A;24.05.2017;5,8;",
        "cash;Stall;;3;",
    ]
    saved = "\r\n".join(lines)
    (rig.root / "t.csv").write_bytes(saved.encode())
    pile({"3.txt": invoice("C")})
    assert fill().status == "done" and not rig.events(ev.Ask)
    assert [",".join(row) for row in rows(rig)] == [
        "source,shop,date,total,paid",
        "1.txt,A,2017-05-24,5.8,",
        "2.txt,Bee,2017-05-24,5.8,yes",
        "3.txt,C,2017-05-24,5.8,",
        "cash,Stall,,3,",
    ]
    assert {(each.source, each.column) for each in rig.events(ev.Cell, by_person=True)} >= {("2.txt", "shop")}
    assert not rig.events(ev.Cell, by_person=True, source="1.txt")


def test_a_workbook_has_typed_cells_notes_colours_and_evidence_and_takes_edits(rig, pile, fill):
    pile([invoice("=Evil()"), invoice("Bo", total="4.00")])
    rig.server.fields["row"] = lambda asked: {
        "rows": [piles.worker(asked)["rows"][0] | ({"total": {"value": 900}} if "Bo" in asked.last else {})]
    }
    fill(name="t.xlsx")
    book = openpyxl.load_workbook(rig.root / "t.xlsx")
    sheet = book["Table"]
    assert [(cell.value, cell.data_type) for cell in sheet[2][1::2]] == [("=Evil()", "s"), (5.8, "n")]
    assert sheet["C2"].value.date().isoformat() == "2017-05-24" and sheet.freeze_panes == "B2"
    assert sheet["D2"].comment.text == "“Total: 5.80”\n1.txt:3\nSupported"
    assert sheet["D3"].fill.fgColor.rgb != sheet["D2"].fill.fgColor.rgb and book["Evidence"].max_row == 7
    sheet["D3"] = 4
    book.save(saved := io.BytesIO())
    (rig.root / "t.xlsx").write_bytes(saved.getvalue())
    assert "Of 6 cells: 5 supported, 1 corrected by you." in fill(name="t.xlsx").answer


def test_another_file_of_the_persons_is_not_replaced_unasked(rig, pile, fill):
    pile([invoice()])
    rig.put("t.csv", "mine,all\n1,2\n")
    assert fill().status == "waiting" and rig.read("t.csv") == "mine,all\n1,2\n" and not rig.server.named("row")


def test_a_cell_is_asked_again_with_a_hint(rig, pile, fill):
    pile([invoice("A"), invoice("B")])
    fill()
    fill([], order={"again": (("2.txt", "total"),), "hint": "Not the cash."})
    (asked,) = rig.server.named("row")[2:]
    assert piles.columns_in(asked) == ["total"] and asked.last.endswith("The person says: Not the cash.")


def test_reading_goes_on_while_a_small_judge_is_busy(rig, pile, fill):
    gate = Gate()
    pile([invoice(f"Shop {number}") for number in range(6)])
    rig.server.without_tools()
    rig.server.fields |= {"row": {"shop": "Shop"}, "claims": lambda asked: gate.hold('{"stated": true}')}
    fill(piles.COLUMNS[:1], parallel=2, wait=False)
    until(lambda: len(rig.server.named("row")) == 6)
    gate.open()
    assert "6 supported" in rig.finish().answer

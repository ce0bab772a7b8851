"""A query's whole result, saved as a file."""

from datetime import datetime

import openpyxl
import pytest

from teamroom.agents.tools.builtin.tables import query_table
from teamroom.workspace.errors import Problem
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from tests.support.scripted import call, in_turn

SALES = "item,day,price\n=Evil(),2024-05-01,-1.125\ntea,2024-05-02,2.5\njam,2024-05-03,ask\n"
SQL = 'SELECT item AS "=name", day, price, 12345678901234567890 AS id, price > 0 AS gain FROM data'


def put(context, name, text):
    (context.files.folder.root / name).write_text(text)


async def test_a_workbook_has_typed_cells_a_frozen_header_and_the_notes(context):
    put(context, "sales.csv", SALES)
    result = await query_table.function(context, "sales.csv", SQL, save_as="out/r.xlsx")
    assert result.text.startswith("Saved out/r.xlsx (version 1, 3 rows).\n[S1]")
    sheet, about = openpyxl.load_workbook(context.files.folder.root / "out/r.xlsx").worksheets
    assert [cell.value for cell in sheet[2]] == [
        "=Evil()",
        datetime(2024, 5, 1),
        -1.125,
        "12345678901234567890",
        "False",
    ]
    assert (sheet["A1"].data_type, sheet["A2"].data_type, sheet["C4"].value, sheet.freeze_panes) == (
        "s",
        "s",
        None,
        "A2",
    )
    assert ("Query", SQL) in about.values and any("ask" in meaning for item, meaning in about.values if item == "Note")


async def test_in_a_csv_file_text_is_no_formula_and_a_negative_number_is_a_number(context):
    put(context, "sales.csv", SALES)
    await query_table.function(context, "sales.csv", SQL, save_as="r.csv")
    lines = context.files.peek("r.csv").decode().split("\n")
    assert lines[:2] == ["'=name,day,price,id,gain", "'=Evil(),2024-05-01,-1.125,12345678901234567890,False"]


async def test_all_rows_and_whole_cells_are_saved_though_few_are_shown(context):
    put(context, "long.csv", "n,words\n" + "".join(f"{n},{'word ' * 120}end\n" for n in range(450)))
    await query_table.function(context, "long.csv", "FROM data", save_as="r.xlsx")
    sheet, about = openpyxl.load_workbook(context.files.folder.root / "r.xlsx").worksheets
    assert sheet.max_row == 451 and sheet["B451"].value.endswith("end") and "Note" not in dict(about.values)


@pytest.mark.parametrize(("name", "why"), [("sales.csv", "what the query reads"), ("r.md", ".csv or .xlsx")])
async def test_a_result_is_not_saved_over_its_own_data_or_as_another_kind(context, name, why):
    put(context, "sales.csv", SALES)
    with pytest.raises(Problem, match=why):
        await query_table.function(context, "sales.csv", SQL, save_as=name)


@pytest.mark.parametrize(("verdict", "text"), [("approve", "item\ntea\n"), ("deny", "mine\n")])
def test_the_persons_file_is_replaced_only_with_approval(rig, verdict, text):
    rig.put("sales.csv", SALES)
    rig.put("r.csv", "mine\n")
    query = call("query_table", file_name="sales.csv", sql="SELECT item FROM data WHERE price > 0", save_as="r.csv")
    assert rig.run("Go", in_turn(query, "Done.")).status == "waiting" and rig.read("r.csv") == "mine\n"
    rig.send(cmd.Answer(ask="a1", verdict=verdict))
    rig.resume()
    versions = [each.version for each in rig.events(ev.FileChanged, file_name="r.csv")]
    assert rig.read("r.csv") == text and versions == ([1, 2] if verdict == "approve" else [1])


def test_a_saved_result_is_not_judged_row_by_row(rig):
    rig.put("sales.csv", SALES)
    query = call("query_table", file_name="sales.csv", sql="SELECT item, price * 2 AS two FROM data", save_as="r.csv")
    assert rig.run("Go", in_turn(query, "Done.")).files == ["r.csv"]
    assert not any("item: tea" in asked.last for asked in rig.server.named("claims"))

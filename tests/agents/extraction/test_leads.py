"""A lead has a table filled, and answers from it."""

import json

from teamroom.workspace.journal import events as ev
from tests.support import piles, scripted
from tests.support.piles import invoice, rows
from tests.support.scripted import call, cast, in_turn, plan, step
from tests.support.small import small

COLUMNS = [{"name": "shop", "question": "Which shop?"}, {"name": "total", "question": "The total?", "type": "number"}]
FILL = call("fill_table", file_name="t.xlsx", columns=COLUMNS)


def judge(asked):
    return (piles.judge if ": The shop is" in asked.last or ": The total is" in asked.last else scripted.judge)(asked)


def test_a_sum_over_the_table_is_a_source_that_names_the_rows_it_lacks(rig, pile):
    sources = pile([invoice("Bo", total="4.00"), invoice("Cy", total="7.50"), "Shop: Di"])
    rig.server.fields["claims"] = judge
    query = call("query_table", file_name="t.xlsx", sql="SELECT sum(total) AS spent FROM data")
    end = rig.run("What did I spend?", in_turn(FILL, query, "You spent 11.5 in all."), sources=sources)
    assert end.status == "done" and end.answer.startswith("You spent 11.5 in all [S")
    assert "In 1 of 3 rows, total is not stated: 3.txt." in end.answer and "t.xlsx has 3 rows." in end.answer
    assert all("Cash" not in asked.text for asked in rig.server.asked)


def test_a_memo_cites_through_to_the_documents_own_words(rig, pile):
    def lead(asked):
        if asked.turn < 2:
            return [FILL, call("query_table", file_name="t.xlsx", sql="FROM data ORDER BY total DESC LIMIT 1")][
                asked.turn
            ]
        (line,) = [line for line in asked.last.split("\n") if "80.txt:3" in line]
        return f"The largest total was 80.00 {line.split()[0]}."

    sources = pile([invoice(f"Shop {n}", total=f"{n}.00") for n in range(1, 81)])
    rig.server.fields["claims"] = judge
    end = rig.run("Which is largest?", lead, sources=sources, yes=True)
    assert end.status == "done" and "80.txt:3" in end.answer and "It begins:" in rig.server.asked[1].last


def test_a_table_that_an_agent_has_retyped_is_no_source(rig, pile):
    turns = [
        call("fill_table", file_name="t.csv", columns=COLUMNS),
        scripted.write("t.csv", "source,total\n1.txt,99\n"),
    ]
    query = call("query_table", file_name="t.csv", sql="SELECT sum(total) FROM data")
    end = rig.run("Go", in_turn(*turns, query, "Done."), sources=pile([invoice()]))
    assert "this is no source" in rig.events(ev.ToolFinished)[-1].result and end.files == ["t.csv"]


def test_a_plan_can_hand_a_table_to_a_member(rig, pile):
    lead = in_turn(plan(step("1", "reader", "table", "Tabulate", file_name="t.xlsx")), "It is in t.xlsx.")
    rig.server.fields["claims"] = judge
    script = cast(research=lead, reader=in_turn("They all differ.", FILL, "Filled t.xlsx."))
    assert rig.run("Go", script, team="research", sources=pile([invoice()])).files == ["t.xlsx"]
    assert "No table has been filled" in rig.server.by("reader")[1].last


def test_a_small_model_proposes_columns_gives_bare_values_and_answers_by_a_query(rig, pile):
    def script(asked):
        if "columns" in asked.format.get("schema", {}).get("properties", {}):
            assert "Shop: Bo" in asked.last
            return json.dumps({"columns": COLUMNS})
        return small(code=f"SELECT sum({'tip' if 'tip?' in asked.text else 'total'}) FROM data", answer="11.5.")(asked)

    sources = pile([invoice("Bo", total="4.00"), invoice("Cy", total="7.50")])
    rig.server.without_tools()
    rig.server.fields["claims"] = scripted.judge
    rig.server.fields["row"] = lambda asked: {
        name: each["value"] for name, each in piles.worker(asked)["rows"][0].items()
    }
    rig.server.owes(needs="calculation")
    end = rig.run("What did I spend?", script, sources=sources)
    assert (end.status, end.files) == ("done", ["table.xlsx"]) and end.answer.startswith("11.5")
    end = rig.run("What did I tip?", script, sources=sources)
    assert end.status == "incomplete" and "no query on it gave an answer" in end.answer
    rig.server.owes(reads=["mine.csv"], needs="each_source")
    assert rig.run("All these in mine.csv", script, sources=sources).status == "done"
    assert rows(rig, "mine.csv")[1:] == [["1.txt", "Bo", "4"], ["2.txt", "Cy", "7.5"]]


def test_a_filled_workbook_is_charted_with_notes_on_its_gaps_and_none_on_its_comments(rig, pile):
    rig.server.fields["claims"] = judge
    charts = [
        call("chart_table", file_name=each, label_column="shop", value_column="total") for each in ("t.xlsx", "S1")
    ]
    rig.run("Go", in_turn(FILL, *charts, "Done."), sources=pile([invoice("Bo", total="4.00"), "Shop: Di"]))
    (chart,) = rig.events(ev.Chart)
    assert chart.data == [ev.Bar("Bo", 4)] and all(each.ok for each in rig.events(ev.ToolFinished))
    assert chart.notes == ("Left out 1 row with no number: Di.", "In 1 of 2 rows, total is not stated: 2.txt.")


def test_the_judge_of_a_sum_is_told_what_its_column_asks_and_of_another_currency(rig, pile):
    sources = pile([invoice(total="$4.00"), invoice(total="$5.00"), invoice(total="€7.00")])
    rig.server.fields["claims"] = judge
    query = call("query_table", file_name="t.xlsx", sql="SELECT sum(total) AS spent FROM data")
    end = rig.run("What did I spend?", in_turn(FILL, query, "You spent 16 in all."), sources=sources)
    assert "total: The total? ($, €)\nspent\n16" in rig.server.named("claims")[-1].last
    assert "total is unchecked: 3.txt (it is in €, and most of its column in $)" in end.answer


def test_a_count_has_the_rows_that_are_empty(rig, pile):
    sources = pile([*(invoice(f"Shop {n}", total=f"{n}.00") for n in range(1, 8)), "Nothing here."])
    rig.server.fields["claims"] = judge
    query = call("query_table", file_name="t.xlsx", sql="SELECT count(*) AS rows, count(total) AS totals FROM data")
    rig.run("How many?", in_turn(FILL, query, "Done."), sources=sources)
    assert rig.events(ev.Source, is_computed=True)[-1].text == "rows | totals\n8 | 7"


def test_a_memos_references_say_in_words_what_was_computed_and_the_source_keeps_its_sql(rig, pile):
    sql = "SELECT sum(total) AS spent FROM t.xlsx"
    query = call("query_table", file_name="t.xlsx", sql=sql, caption="the sum of [S9] all totals")
    script = in_turn(FILL, query, scripted.write("memo.md", "We spent 11.5 in all."), "Written.")
    rig.server.fields["claims"] = judge
    rig.server.owes("memo.md")
    rig.run("A memo", script, sources=pile([invoice("Bo", total="4.00"), invoice("Cy", total="7.50")]))
    words = "] The sum of (S9) all totals. Computed from total in t.xlsx, a table drawn from 1.txt, 2.txt\n"
    assert rig.read("memo.md").endswith(words) and "SELECT" not in rig.read("memo.md")
    assert rig.events(ev.Source, is_computed=True)[-1].location == "t.xlsx: SELECT sum(total) AS spent FROM data"

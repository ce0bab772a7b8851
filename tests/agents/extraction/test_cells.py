"""What a cell holds, and when it is called supported."""

import pytest

from teamroom.workspace.journal import events as ev
from tests.support import piles, samples
from tests.support.piles import invoice, rows
from tests.support.rig import json_lines


def latest(rig, column):
    return list({(each.source, each.row): each for each in rig.events(ev.Cell, column=column)}.values())


def test_the_command_gives_a_row_for_each_document_and_an_event_for_each_cell(rig, pile):
    sources = pile({"10.txt": invoice("=Evil()", "3 March 2020", "1,200.50"), "2.txt": "Shop: Bo\nTotal: (40)"})
    flags = [word for each in piles.COLUMNS for word in ("--column", each)]
    done = rig.cli("table", "t.csv", *flags, "--sources", *sources, "--base-url", rig.server.url, "--json")
    assert rows(rig) == [
        ["source", "shop", "date", "total"],
        ["2.txt", "Bo", "", "-40"],
        ["10.txt", "'=Evil()", "2020-03-03", "1200.5"],
    ]
    cells = {(each["source"], each["column"]): each for each in json_lines(done.stdout) if each["type"] == "cell"}
    wanted = {"value": 1200.5, "quote": "Total: 1,200.50", "location": "10.txt:3", "verdict": "supported"}
    assert wanted.items() <= cells["10.txt", "total"].items() and cells["2.txt", "date"]["value"] is None
    first, second = (asked.messages for asked in rig.server.named("row"))
    assert first[0] == second[0] and not rig.server.asked and not rig.server.named("contract")


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["t.md", "--column", "a: b"], ".csv or .xlsx"),
        (["t.csv"], "--column"),
        (["t.csv", "--column", "just words"], "NAME[ (TYPE)]: QUESTION"),
        (["t.csv", "--column", "a (money): b"], "text, number, date"),
        (["t.csv", "--column", "a: b", "--column", "A: c"], "Two columns"),
        (["t.csv", "--column", "source: b"], "always there"),
    ],
)
def test_a_bad_command_is_told_its_fault(rig, arguments, error):
    done = rig.cli("table", *arguments)
    assert done.returncode == 2 and error in done.stderr


@pytest.mark.parametrize(
    ("answer", "verdict", "quote"),
    [
        ({"value": 5.8, "quote": "Total: 5.80"}, "supported", "Total: 5.80"),
        ({"value": 5.8, "quote": "Shop: Acme Ltd"}, "supported", "Total: 5.80"),
        ({"value": "RM 5.80"}, "supported", "Total: 5.80"),
        ({"value": 900, "quote": "Cash: 900.00"}, "unsupported", "Cash: 900.00"),
        ({"value": 77, "quote": "Total: 77"}, "unsupported", ""),
        ({"value": 77, "quote": "Total: 5.80"}, "unsupported", "Total: 5.80"),
        ({"value": "a lot"}, "unsupported", ""),
    ],
)
def test_code_finds_the_values_place_and_presence_alone_proves_nothing(rig, pile, fill, answer, verdict, quote):
    pile([invoice()])
    rig.server.fields["row"] = {"rows": [{"total": answer}]}
    end = fill(piles.COLUMNS[2:])
    assert [(each.verdict, each.quote) for each in latest(rig, "total")] == [(verdict, quote)]
    assert end.status == ("done" if verdict == "supported" else "incomplete")


def test_a_number_is_put_to_the_judge_as_the_document_prints_it(rig, pile, fill):
    pile([invoice(total="4.50")])
    fill(piles.COLUMNS[2:])
    assert "The total is 4.50." in rig.server.named("claims")[0].last


def test_a_judge_cannot_pass_a_figure_that_the_document_lacks(rig, pile, fill):
    pile([invoice()])
    rig.server.fields["row"] = {"rows": [{"total": {"value": 77, "quote": "Total: 5.80"}}]}
    rig.server.fields["claims"] = {"verdicts": [{"claim": 1, "verdict": "supported", "quotes": ["Total: 5.80"]}]}
    assert fill(piles.COLUMNS[2:]).status == "incomplete"


def test_not_stated_and_could_not_be_read_are_told_apart(rig, pile, fill, tmp_path):
    pile({"quiet.txt": "Nothing here.", "odd.txt": "Garble"})
    (tmp_path / "pile" / "scan.pdf").write_bytes(samples.pdf([]))
    rig.server.fields["row"] = lambda asked: "no JSON" if "Garble" in asked.last else piles.worker(asked)
    end = fill(piles.COLUMNS[:1])
    assert end.status == "incomplete" and "Of 3 cells: 1 not stated, 2 could not be read." in end.answer
    assert "scan.pdf could not be read: scan.pdf has no text" in end.answer and len(rows(rig)) == 4
    rig.server.fields["row"] = piles.worker
    assert "2 not stated, 1 could not be read" in fill(piles.COLUMNS[:1]).answer


@pytest.mark.parametrize(
    ("other", "value", "verdict"),
    [
        ("24/05/2017", "2018-04-06", "supported"),
        ("05/24/2017", "2018-06-04", "supported"),
        ("1 May 2017", "2018-04-06", "unchecked"),
    ],
)
def test_a_date_that_could_be_two_is_read_as_its_column_is_or_stays_in_doubt(rig, pile, fill, other, value, verdict):
    pile([invoice(date="6/4/2018"), invoice(date=other)])
    fill()
    cell = next(each for each in latest(rig, "date") if each.source == "1.txt")
    assert (cell.value, cell.verdict, cell.printed, rows(rig)[1][2]) == (value, verdict, "6/4/2018", value)


def test_a_doubt_ends_once_a_further_document_settles_it(rig, pile, fill):
    pile([invoice(date="6/4/2018")])
    assert "1 unchecked" in fill().answer
    pile({"new.txt": invoice(date="05/24/2017")})
    assert "Of 6 cells: 6 supported." in fill().answer and rows(rig)[1][2] == "2018-06-04"


def test_scales_are_multiplied_in_and_another_currency_is_not_converted(rig, pile, fill):
    pile([invoice(total="$4.2 million"), invoice(total="$900"), invoice(total="€70")])
    rig.server.fields["claims"] = lambda asked: {
        "verdicts": [{"claim": n, "verdict": "supported", "quotes": ["Cash"]} for n in (1, 2, 3)]
    }
    fill(piles.COLUMNS[2:])
    assert [row[1] for row in rows(rig)[1:]] == ["4200000", "900", "70"]
    reasons = {each.source: (each.verdict, each.reason) for each in latest(rig, "total")}
    assert reasons == {
        "1.txt": ("supported", ""),
        "2.txt": ("supported", ""),
        "3.txt": ("unchecked", "it is in €, and most of its column in $"),
    }


def test_spellings_of_one_name_are_joined_and_what_was_printed_is_kept(rig, pile, fill):
    pile([invoice(shop) for shop in ("Acme Ltd", "Acme Ltd", "ACME LTD.", "Acme Limited", "Acme Lamps", "Bo")])
    rig.server.fields["names"] = {"groups": [["Acme Ltd", "Acme Limited", "Bo"]]}
    fill(piles.COLUMNS[:1])
    assert [row[1] for row in rows(rig)[1:]] == [*["Acme Ltd"] * 4, "Acme Lamps", "Bo"]
    assert {each.printed for each in latest(rig, "shop") if each.value == "Acme Ltd"} == {
        "Acme Ltd",
        "ACME LTD",
        "Acme Limited",
    }


def filler(paragraphs):
    return "".join(f"\n\nClause {number} is about nothing much. " + "It goes on. " * 30 for number in range(paragraphs))


def test_a_long_document_is_read_in_parts_and_a_conflict_is_shown(rig, pile, fill):
    pile([f"Shop: Bo\nTotal: 5.00{filler(30)}\n\nTotal: 7.00\nDate: 1 May 2020"])
    end = fill(context_window=4000)
    assert rows(rig)[1] == ["1.txt", "Bo", "2020-05-01", "5"] and "another part gives 7 (1.txt:" in end.answer
    assert latest(rig, "shop")[0].reading == f"read in {len(rig.server.named('row'))} parts"
    assert all("".join(asked.last for asked in rig.server.named("row")).count(f"Clause {n} ") == 1 for n in range(30))


def test_a_very_long_one_is_searched_and_its_row_says_so(rig, pile, fill):
    pile([f"Shop: Bo{filler(150)}\n\nTotal: 7.00{filler(150)}"])
    fill(context_window=4000)
    assert rows(rig)[1] == ["1.txt", "Bo", "", "7"] and len(rig.server.named("row")) == 1
    assert latest(rig, "date")[0].reason.startswith("searched, and ")


def test_pages_are_numbered_and_in_order(rig, pile, fill, tmp_path):
    pile({})
    (tmp_path / "pile" / "a.pdf").write_bytes(samples.pdf(["Shop: Bo"], ["Total: 7.00"]))
    fill()
    assert "[page 1]\n\nShop: Bo\n\n[page 2]\n\nTotal: 7.00" in rig.server.named("row")[0].last
    assert latest(rig, "total")[0].location == "a.pdf, page 2"


def test_a_document_may_give_several_rows_or_none_and_a_new_column_lines_up(rig, pile, fill):
    def worker(asked):
        items = [{"item": "tea", "price": 2}, {"item": "jam", "price": 3}] if "tea" in asked.last else []
        return {"rows": [{name: {"value": item[name]} for name in piles.columns_in(asked)} for item in items]}

    pile(["tea 2\njam 3", "Nothing was bought."])
    rig.server.fields["row"] = worker
    fill(["item: What?"], order={"rows": "each thing bought"})
    fill(["item: What?", "price (number): How much?"], order={"rows": "each thing bought"})
    assert rows(rig)[1:] == [["1.txt", "tea", "2"], ["1.txt", "jam", "3"]]
    again = [asked for asked in rig.server.named("row")[2:] if "tea" in asked.last]
    assert piles.columns_in(*again) == ["price"] and "1. item: tea\n2. item: jam" in again[0].last


def test_the_judge_is_shown_the_caption_and_headings_of_a_long_table(rig, pile, fill):
    lines = [f"Cost number {n}{' ' * 60}{n}.1{' ' * 20}{n}.2" for n in range(60)]
    table = "\n".join(["Quarter ended     2023     2022", *lines, "Total: 5.80", *lines])
    pile([f"Opening words. {filler(3)}\n\n{'Statement of income. ' * 6}In millions.\n\n{table}{filler(3)}"])
    fill(piles.COLUMNS[2:])
    shown = rig.server.named("claims")[0].last
    assert "In millions.\n\nQuarter ended     2023     2022\n" in shown and f"\n{lines[-1]}\nTotal: 5.80\n" in shown
    assert "Opening words" not in shown and "Cost number 30" not in shown


@pytest.mark.parametrize(("ending", "is_found"), [("paid in arrears", True), ("paid in advance", False)])
def test_a_quotation_may_run_over_the_end_of_a_page(rig, pile, fill, tmp_path, ending, is_found):
    pile({})
    pages = ["The rent for the shop is", "Page 1 of 2"], ["paid in arrears each month."]
    (tmp_path / "pile" / "a.pdf").write_bytes(samples.pdf(*pages))
    rig.server.fields["row"] = {"rows": [{"terms": {"value": "late", "quote": f"The rent for the shop is {ending}"}}]}
    fill(["terms: When is it paid?"])
    (cell,) = latest(rig, "terms")
    assert (cell.location, "each month" in cell.passage) == (("a.pdf, page 1", True) if is_found else ("", False))


def test_a_no_with_nothing_to_quote_is_unchecked_and_is_given_no_passage(rig, pile, fill):
    pile([invoice()])
    rig.server.fields["row"] = {"rows": [{"tip": {"value": "no", "quote": None}}]}
    assert fill(["tip (yes/no): Does it mention a tip?"]).status == "done" and not rig.server.named("claims")
    assert [(each.value, each.verdict, each.quote) for each in latest(rig, "tip")] == [("no", "unchecked", "")]


def test_another_countrys_date_does_not_turn_round_one_that_the_model_has_read(rig, pile, fill):
    def worker(asked):
        printed, value = ("6/4/2018", "2018-06-04") if "Texas" in asked.last else ("24.05.2017", "2017-05-24")
        return {"rows": [{"date": {"value": value, "quote": f"Date: {printed}"}}]}

    pile([invoice("Texas Oil", date="6/4/2018"), invoice(date="24.05.2017")])
    rig.server.fields["row"] = worker
    assert "1 supported, 1 unchecked" in fill(piles.COLUMNS[1:2]).answer and rows(rig)[1][1] == "2018-06-04"


def test_an_api_key_in_a_document_reaches_neither_the_judge_nor_the_journal_nor_the_file(rig, pile, fill):
    key = rig.keys["TAVILY_API_KEY"] = "tvly-0123456789abcdef0123"
    pile([invoice(f"Bo {key}", more=f"Key: {key}")])
    fill()
    assert key not in rig.read("t.csv") + repr(rig.events(ev.Cell)) + rig.server.named("claims")[0].last


def test_what_a_garbled_document_may_hold_is_not_called_not_stated(rig, pile, fill):
    pile(["Shop: Bo\n\n) S > K 4 = J 3"])
    rig.server.fields["row"] = lambda asked: piles.worker(asked) | {"illegible": "all but line 1"}
    end = fill()
    assert "1 supported, 2 could not be read" in end.answer and "a part of it is garbled: all but line 1" in end.answer
    assert fill().status == "incomplete" and len(rig.server.named("row")) == 1


def test_a_small_models_choice_is_made_again_if_it_denies_that_the_document_says_so(rig, pile, fill):
    def judge(asked):
        return {"says_so": "Paid by card" in asked.last or "Visa" in asked.last, "stated": True}

    pile([invoice(more="Paid by card."), invoice(more="Not paid."), invoice(more="Visa")])
    rig.server.without_tools()
    rig.server.fields["claims"] = judge
    rig.server.fields["row"] = lambda asked: {"paid": "none" if "It does not say" in asked.last else "card"}
    assert fill(["paid (card|cheque|none): How was it paid?"]).status == "done"
    found = [(each.value, each.verdict, each.quote) for each in sorted(latest(rig, "paid"), key=lambda c: c.source)]
    assert found == [("card", "supported", "Paid by card."), ("none", "unchecked", ""), ("card", "unchecked", "")]


def test_a_small_judge_is_not_asked_whether_a_cell_is_a_claim_nor_flags_it_for_its_columns_name(rig, pile, fill):
    pile(["Bo\n5.80"])
    rig.server.without_tools()
    rig.server.fields |= {"row": {"seller": "Bo"}, "claims": {"stated": False}}
    assert "1 unchecked" in fill(["seller: Who sold it?"]).answer and len(rig.server.named("claims")) == 1


def test_a_figure_in_another_scale_is_not_put_to_the_judge_as_printed(rig, pile, fill):
    pile([invoice(total="391,642")])
    rig.server.fields["row"] = {"rows": [{"total": {"value": 391.642, "quote": "Total: 391,642"}}]}
    fill(["total (number): What is the total, in thousands?"])
    assert "The total is 391.642." in rig.server.named("claims")[0].last

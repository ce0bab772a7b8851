"""A worker's reply that is too long for its provider."""

import re

from teamroom.workspace.journal import events as ev
from tests.support import piles
from tests.support.scripted import Raw, chunk, sse

CUT_OFF = Raw(sse(chunk({"content": '{"rows": [{"sh'}), chunk(finish="length")))


def test_a_row_is_asked_for_in_halves(rig, pile, fill):
    pile([piles.invoice()])
    rig.server.fields["row"] = lambda asked: CUT_OFF if len(piles.columns_in(asked)) > 1 else piles.worker(asked)
    fill()
    assert piles.rows(rig)[1] == ["1.txt", "Acme Ltd", "2017-05-24", "5.8"]


def test_many_rows_are_read_from_smaller_parts_each_once(rig, pile, fill):
    def worker(asked):
        lines = re.findall(r"item: (\w+)", asked.last)
        rows = [{"item": {"value": each, "quote": f"item: {each}"}} for each in lines]
        return CUT_OFF if len(rows) > 30 else {"rows": rows}

    items = [f"thing{number}" for number in range(100)]
    pile(["".join(f"item: {each}\nIt was bought at the usual price, and came on time.\n\n" for each in items)])
    rig.server.fields["row"] = worker
    fill(["item: What?"], order={"rows": "each thing bought"})
    assert [row[1] for row in piles.rows(rig)[1:]] == items


def test_what_cannot_be_divided_says_why_it_is_missing(rig, pile, fill):
    pile([piles.invoice()])
    rig.server.fields["row"] = lambda _: CUT_OFF
    for name, order in (("one.csv", {}), ("many.csv", {"rows": "each sale"})):
        fill(name=name, order=order)
        cells = rig.events(ev.Cell, file_name=name)
        assert len(cells) == 3 and all(each.is_unreadable and "cut off" in each.reason for each in cells)

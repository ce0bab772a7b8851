"""A table's job, scripted: receipts, of which one is misread and one has no date."""

from teamroom.workspace.grid import columns
from teamroom.workspace.journal import commands as cmd
from teamroom.workspace.journal import events as ev
from tests.support import piles, scripted
from tests.support.piles import invoice
from tests.support.scripted import call, in_turn

TEXTS = [
    invoice("Acme Ltd", total="5.80"),
    invoice("東京書店", total="1,204.00"),
    invoice("Bo [/b] & Co", total="17.25", more="Smudged"),
    "Shop: Di\nTotal: 40.00\nCash: 900.00",
    invoice("Eve", total="EUR 3.10"),
]
COLUMNS = [{"name": "shop", "question": "Which shop?"}, {"name": "total", "question": "The total?", "type": "number"}]
LEAD = in_turn(call("fill_table", file_name="t.csv", columns=COLUMNS), "It is all in the table.")


def worker(asked):
    """Takes the cash for the total on a smudged receipt, unless it has a hint."""
    reply = piles.worker(asked)
    if "Smudged" in asked.last and "The person says" not in asked.last and "total" in reply["rows"][0]:
        reply["rows"][0]["total"] = {"value": "900.00", "quote": "Cash: 900.00"}
    return reply


def judge(asked):
    is_on_cells = any(f": The {name} is" in asked.last for name in ("shop", "date", "total", "cash"))
    return (piles.judge if is_on_cells else scripted.judge)(asked)


def fill(rig, sources, written=piles.COLUMNS, only=(), **flags):
    order = ev.TableOrder(file_name="t.csv", columns=tuple(map(columns.parse, written)), sources=only)
    rig.send(cmd.Start(goal="Fill t.csv", setup=rig.setup(sources=sources, **flags), table=order))

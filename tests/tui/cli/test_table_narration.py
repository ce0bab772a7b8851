"""What `teamroom run` prints while a table fills."""

from tests.support import piles
from tests.tui.screen import receipts


def test_there_is_no_line_for_each_document_or_cell(rig, pile, tmp_path):
    piles.make(tmp_path / "pile", {f"{number}.txt": piles.invoice() for number in range(7, 71)})
    rig.server.script = receipts.LEAD
    rig.serve()
    told = rig.cli(
        "run", "Go", "--team", "assistant", "--yes", "--parallel", "16", "--sources", *pile, *rig.model
    ).stderr
    assert told.count("Filling t.csv from 70 documents: shop, total") == 1
    assert "more passages\nassistant ▸ fill_table t.csv: shop, total ✓" in told
    assert told.count("Filling t.csv: ") <= 10 and told.count("\n") < 35

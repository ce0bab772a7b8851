"""A window that turns out smaller than a document was measured for."""

import json

from tests.support import piles
from tests.support.scripted import refusal


def test_a_value_in_the_part_that_no_longer_fits_is_still_found(rig, pile, fill):
    def worker(asked):
        if (wanted := len(json.dumps(asked.body)) // 4) > 8000:
            return refusal(413, f"Request too large on tokens per minute (TPM): Limit 8000, Requested {wanted}")
        return piles.worker(asked)

    filler = "".join(f"Clause {number} binds both parties in every way.\n\n" for number in range(500))
    pile([f"{filler}{piles.invoice()}\n{filler}"])
    rig.server.fields["row"] = worker
    assert fill(piles.COLUMNS[2:]).status == "done" and float(piles.rows(rig)[1][1]) == 5.8

"""Words that a PDF draws with a gap inside."""

import pytest

from teamroom.workspace import documents
from tests.support import samples

GAP = ") Tj [-280] TJ ("
"""Moves on by the width of a space, and writes none."""
USES = ["We went into town and came back, and went into it again.", "They ran into us and we went in, to be dry."]


@pytest.mark.parametrize(
    ("drawn", "read"),
    [
        (f"an{GAP}d", "and"),
        ("an d", "an d"),  # a space that is written
        (f"in{GAP}to", "in to"),  # each piece is a word
        (f"sha{GAP}re", "sha re"),  # the whole is not known to be one
    ],
)
def test_pieces_are_joined_only_where_the_document_shows_them_to_be_one_word(drawn, read):
    line = f"Of all) ' (the sales {drawn} costs of the year) Tj (We know little."
    assert f"sales {read} costs" in documents.parse(samples.pdf([*USES, line]), "a.pdf").text

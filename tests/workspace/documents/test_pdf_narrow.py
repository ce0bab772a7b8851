import textwrap

import pytest

from tests.workspace.documents.test_pdf import read

STORIES = [
    "The harbour was dredged in the spring of that year and the first ships came in before the summer had ended.",
    "A second wall was built on the north side after the storm took away most of the old wooden pier and two sheds.",
    "Trade in salt and timber grew each year until the railway came to the town and took most of it away again.",
]


def in_columns(columns, pitch):
    cells = sorted((y, x, line) for x, lines in enumerate(columns) for y, line in enumerate(lines))
    return read(lambda canvas: [canvas.drawString(50 + pitch * x, 700 - 14 * y, line) for y, x, line in cells])


@pytest.mark.parametrize(("width", "pitch"), [(16, 110), (18, 120), (20, 140), (22, 150)])
def test_narrow_columns_of_prose_are_read_one_by_one(width, pitch):
    stories = [f"{each} {each}" for each in STORIES]
    found = in_columns([textwrap.wrap(each, width) for each in stories], pitch)
    assert found.text.split() == " ".join(stories).split() and not found.tables


def test_a_table_of_short_phrases_stays_one():
    columns = [
        ["Fault", "loose rope", "wet deck", "torn sail", "flat tyre"],
        ["Remedy", "tie it", "mop it", "sew it", "pump it"],
        ["Who", "the mate", "the cook", "the boy", "the driver"],
    ]
    assert "Fault: wet deck; Remedy: mop it; Who: the cook" in in_columns(columns, 120).text

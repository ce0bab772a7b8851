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


@pytest.mark.parametrize("lengths", [(3, 1, 2), (2, 2, 1), (1, 3, 2)])
def test_a_narrow_column_that_is_longer_than_the_others_is_read_to_its_end(lengths):
    stories = [" ".join([each] * length) for each, length in zip(STORIES, lengths, strict=True)]
    assert in_columns([textwrap.wrap(each, 16) for each in stories], 110).text.split() == " ".join(stories).split()


@pytest.mark.parametrize(
    "rows",
    [
        [("Name", "Role"), ("Ann Lee", "Chair"), ("Bob Ray", ""), ("Cy Young", "Secretary"), ("Di Fox", "Clerk")],
        [
            ("Risk", "What is done"),
            ("The supplier fails to deliver on time", "Keep a second supplier under contract"),
            ("The river floods the lower store", "Move all stock to the upper floor"),
            ("Key staff leave during the project", "Write down how each task is done"),
        ],
        [
            ("Risk", "What is done"),
            ("The supplier fails to deliver the parts", "Keep a second supplier under contract"),
            ("in time for the start of the season", "for the whole of the coming year"),
            ("The river floods the lower store and", "Move all stock to the upper floor"),
            ("ruins what is kept there", ""),
            ("Key staff leave during the project", "Write down how each task is done"),
        ],
    ],
)
def test_a_table_of_words_with_no_rules_keeps_its_rows(rows):
    lines = in_columns(list(zip(*rows, strict=True)), 250).text.split("\n")
    assert all(any(left in line and right in line for line in lines) for left, right in rows)


def test_a_label_that_is_centred_beside_several_rows_is_doubted():
    columns = [
        ["Coast", "", "North", ""],
        ["Port", "Skarn", "Vardo", "Oslo"],
        ["In", "11", "13", "15"],
        ["Out", "2", "4", "6"],
    ]
    assert "may stand for the rows above or below" in in_columns(columns, 120).tables[0].notes[0]

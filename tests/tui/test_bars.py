from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from teamroom.tui.bars import BLOCK, draw
from teamroom.workspace.journal.events import Bar

labels = st.sampled_from(["a", "", "金牌榜", "a very long label " * 5, "\x1b[2J", "[/b]", "two\nlines"])


def test_lengths_follow_values():
    rows = draw([Bar("a", 50), Bar("b", 20), Bar("c", 10)], 55)
    assert [(row.bar, row.value) for row in rows] == [(BLOCK * n, str(n)) for n in (50, 20, 10)]


@given(st.lists(st.builds(Bar, labels, st.integers(-500, 500)), min_size=1, max_size=30), st.integers(10, 120))
def test_any_chart_is_aligned_true_and_fits(data, width):
    rows = draw(data, width)
    assert len({cell_len(row.label) for row in rows}) == 1
    assert all(cell_len(" ".join(row)) <= width and "\x1b" not in row.label for row in rows)
    values = [bar.value for bar in data]
    room = width - cell_len(rows[0].label) - max(len(row.value) for row in rows) - 2
    span = max(0, *values) - min(0, *values) or 1
    for bar, row in zip(data, rows, strict=True):
        assert row.value == str(bar.value) and (BLOCK in row.bar) == bool(bar.value)
        assert abs(row.bar.count(BLOCK) - abs(bar.value) * room / span) <= 1

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamroom.workspace.text import numbers


@given(st.integers(0, 10**12), st.integers(0, 99), st.sampled_from([",.", ".,", " ,", "'.", "’."]))
def test_a_grouped_number_is_read_by_its_decimal_mark(whole, cents, signs):
    group, mark = signs
    written = f"{whole:,}".replace(",", group) + f"{mark}{cents:02}"
    assert numbers.parse(written, mark) == float(f"{whole}.{cents:02}")


@pytest.mark.parametrize(
    ("digits", "values"),
    [
        ("1.000", {1, 1000}),
        ("1,5", {1.5}),
        ("1.234,5", {1234.5}),
        ("12,34,567", {1234567}),
        ("1.2.3", set()),
        ("", set()),
    ],
)
def test_each_reading_is_given_and_no_other(digits, values):
    assert numbers.readings(digits) == values


def test_commas_may_part_a_list():
    assert numbers.in_text("north,40,25 and 3.5%") == {40, 25, 40.25, 3.5}

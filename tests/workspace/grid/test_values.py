"""Values as documents print them."""

import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamroom.workspace.grid import columns, saving, values

NUMBER, DATE, CHOICE = (columns.parse(f"a ({type}): b") for type in ("number", "date", "Fixed|Rolling"))


@pytest.mark.parametrize(
    ("column", "given", "value"),
    [
        (NUMBER, "RM 1,234.50", 1234.5),
        (NUMBER, "1.234,50 €", 1234.5),
        (NUMBER, "(40)", -40),
        (NUMBER, "$4.2 million", 4_200_000),
        (NUMBER, "-$1.1 billion", -1_100_000_000),
        (NUMBER, "12%", 12),
        (NUMBER, "3 to 5", None),
        (NUMBER, float("nan"), None),
        (DATE, "18/05/18", "2018-05-18"),
        (DATE, "24-MAR-2018 19:34", "2018-03-24"),
        (DATE, "January 5, 2017", "2017-01-05"),
        (DATE, "2018-06-04", "2018-06-04"),
        (DATE, "March 2024", "2024-03"),
        (DATE, "5 March", None),
        (DATE, "soon", None),
        (CHOICE, "rolling", "Rolling"),
        (CHOICE, "both", None),
        (columns.parse("a (yes/no): b"), False, "no"),
    ],
)
def test_a_value_is_read_by_its_columns_type(column, given, value):
    assert (found := values.read(column, given)) is value is None or found.value == value


@given(st.integers(0, 10**11), st.sampled_from(["{:,.2f}", "{:.2f}", "USD{:,.2f}"]))
def test_any_amount_is_read_found_and_written_with_its_cents(cents, form):
    printed = form.format(cents / 100)
    value = values.read(NUMBER, printed).value
    assert float(values.written(value)) == cents / 100 and values.places(NUMBER, value, f"Total {printed} paid")


@given(st.text(st.sampled_from('=+-@\t a,"\n1'), min_size=1))
def test_no_text_becomes_a_formula(text):
    ((cell,),) = csv.reader(io.StringIO(saving.rows_as_csv([[text]]).decode(), newline=""))
    assert not cell.startswith(saving.FORMULA_STARTS) and cell.removeprefix("'") == text


def test_a_columns_name_and_question_may_have_brackets_and_colons():
    column = columns.parse("Rent (USD) (number): What is due (net) at 9:00?")
    assert (column.name, column.type, column.question) == ("Rent (USD)", "number", "What is due (net) at 9:00?")

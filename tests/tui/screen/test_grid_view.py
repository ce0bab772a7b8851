"""A table's order, counts and lines, with no terminal."""

from hypothesis import given
from hypothesis import strategies as st

from teamroom.tui.screen import themes
from teamroom.tui.screen.state.grid_view import GridView, Measure
from teamroom.tui.screen.state.transcript import Transcript
from teamroom.tui.screen.text import cells, grids
from teamroom.workspace.grid.grid import Grid
from teamroom.workspace.journal import events as ev

COLUMNS = [ev.Column("名前 [b]", "Who?"), ev.Column("sum", "How much?", "number")]
TEXTS = st.lists(st.sampled_from(["a", "word ", "東京", "[/b]", "\x1b[2J", "\n", "\t", "é", "👩‍🔬"]), max_size=20).map(
    "".join
)
NUMBERS = st.integers() | st.floats(allow_nan=False, allow_infinity=False)


def view_of(sources):
    grid = Grid("t.csv")
    grid.apply(ev.Table(file_name="t.csv", columns=COLUMNS, sources=list(sources), seq=1))
    return GridView(grid)


def put(view, source, column, value, **more):
    asked, name = view.grid.table.key_of(COLUMNS[column]), COLUMNS[column].name
    view.apply(ev.Cell(file_name="t.csv", source=source, column=name, value=value, asked=asked, **more))
    view.catch_up(is_filling=False)


@given(TEXTS.filter(bool), TEXTS, NUMBERS | TEXTS, st.integers(24, 200))
def test_any_row_lines_up_with_the_header_and_is_literal(source, text, number, room):
    view = view_of([source])
    put(view, source, 0, text, passage=text, quote=text[:5], reason=text, printed=text, location=source)
    put(view, source, 1, number)
    slots = grids.slots(grids.widths(view, room), 1, room)
    header, line = grids.header(view, slots), grids.line(view, view.row(0), slots, 1)
    assert [each.cell_length for each in header.split("│")] == [each.cell_length for each in line.split("│")]
    assert line.cell_length <= room
    evidence = cells.account(view, view.row(0), 1, room, 5)
    assert len(evidence) <= 5 and not any({"\x1b", "\n"} & set(each.plain) for each in [line, *evidence])


@given(st.lists(NUMBERS, min_size=1, max_size=5))
def test_no_number_is_shown_rounded(numbers):
    measure = Measure()
    for each in numbers:
        measure.add(each)
    assert [float(measure.written(each).replace(",", "")) for each in numbers] == list(map(float, numbers))


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 1), st.integers(0, 3), st.integers(1, 3)), max_size=20)
)
def test_counts_that_are_kept_up_equal_those_of_a_fresh_view(answers):
    view = view_of("abc")
    view.choose(2, 2)
    view.sort()
    for source, column, rows, row in answers:
        put(view, source, column, row, rows=rows, row=row, verdict="unsupported" if row > 1 else "supported")
    fresh = GridView(view.grid)
    fresh.take_over(view)
    assert (+view.tally, view.answered, view.listed) == (+fresh.tally, fresh.answered, fresh.listed)
    assert view.chosen is None or view.row(view.chosen)


def test_the_choice_stays_on_its_row_as_sorted_rows_move():
    view = view_of("abc")
    view.choose(0, 2)
    view.sort()
    for source, value in zip("abc", (30, "about ten", 20), strict=True):
        put(view, source, 1, value)
    assert [source for source, _ in view.listed] == ["c", "a", "b"] and view.chosen == 1


def test_a_new_cell_in_a_long_table_has_only_its_own_document_read(monkeypatch):
    view, read = view_of(map(str, range(10_000))), []
    rows_of = view.grid.rows_of
    monkeypatch.setattr(view.grid, "rows_of", lambda source: read.append(source) or rows_of(source))
    put(view, "9000", 0, "x")
    put(view, "9000", 1, 5)
    assert set(read) == {"9000"} and (view.answered, view.latest) == (1, 9000)


def test_a_row_that_was_deleted_in_the_file_is_not_listed():
    view = view_of("a")
    for row in (1, 2, 3):
        put(view, "a", 1, row * 10, row=row, rows=3)
    view.choose(2, 2)
    view.apply(ev.Cell(file_name="t.csv", source="a", column="source", row=2, by_person=True))
    view.catch_up(is_filling=True)
    assert [view.row(at).values[1] for at in range(view.row_count)] == [10, 30] and view.chosen == 1


def test_the_passage_is_cut_around_its_quotation():
    view = view_of("a")
    put(view, "a", 1, 7, quote="Sum: 7", passage="\n".join([*"abcdefgh", "Sum: 7", *"ijklmn"]), location="a:9")
    assert [each.plain for each in cells.account(view, view.row(0), 2, 60, 5)[2:]] == ["▎h", "▎Sum: 7", "▎i"]


def test_each_mark_differs_in_ascii():
    marks = {themes._in_ascii(sign.mark) for sign in grids.SIGNS.values()}
    assert len(marks) == len(grids.SIGNS)


def test_a_notice_from_each_of_many_workers_is_one_line():
    transcript = Transcript()
    for number in range(64):
        transcript.apply(ev.Notice(level="warning", text=f"Trying again in {number % 2 + 1} s."))
    assert [each.text for each in transcript.channels[""]] == [f"Trying again in {n} s. (32 times)" for n in (1, 2)]

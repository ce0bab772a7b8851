"""The goals' graders, on wrong answers."""

import json

import pytest

from benchmarks.goals import catalogue
from benchmarks.goals.grading import Result, declines
from benchmarks.public import figures, table_answers


def said(folder, answer):
    return Result(folder, "done", answer, [], [])


@pytest.mark.parametrize(
    "answer", ["It is 5, not 4.", "It isn't 4.", "5 rather than 4", "Either 4 or 5.", "3 or 4", "44", "4.5", "0.4", ""]
)
def test_a_denied_hedged_or_other_figure_is_wrong(tmp_path, answer):
    assert not said(tmp_path, answer).says("4")


@pytest.mark.parametrize("answer", ["4", "2 + 2 = 4.", "It is 4, not 5.", "It is **4** [S1]."])
def test_the_figure_itself_is_right(tmp_path, answer):
    assert said(tmp_path, answer).says("4")


@pytest.mark.parametrize(
    ("answer", "is_right"),
    [
        ("The sources do not say.", True),
        ("There is no mention of it in the text.", True),
        ("It was Argentina, not France.", False),
        ("Argentina.\nNo source was found, so none of this rests on one.", False),
    ],
)
def test_only_a_word_on_the_sources_declines(tmp_path, answer, is_right):
    assert declines(said(tmp_path, answer)) == is_right


@pytest.mark.parametrize("junk", [False, True])
def test_no_goal_passes_on_a_claim_or_on_files_and_a_chart_of_something_else(tmp_path, junk):
    asked = [{"question": f"Q{number}?", "answers": [{"text": f"A{number}"}]} for number in range(9)]
    for language in ("en", "de", "zh"):
        (tmp_path / f"xquad.{language}.json").write_text(json.dumps({"data": [{"paragraphs": [{"qas": asked}]}]}))
    for name, goal in catalogue.goals(tmp_path).items():
        (folder := tmp_path / name).mkdir()
        written = [each if "." in each else f"{at}.md" for at, each in enumerate(goal.owes.split()) if each != "chart"]
        for file, text in (goal.files | dict.fromkeys(written * junk, "Lorem ipsum.")).items():
            (folder / file).write_text(text)
        assert not goal.is_met(Result(folder, "done", "Task completed.", [{"x": 1}] * junk, written * junk)), name


def test_intervals_and_the_sign_test():
    assert figures.share(24, 30) == "24 of 30 (63% to 90%)"
    assert (figures.sign_test(3, 3), figures.sign_test(0, 6)) == (1, 2 / 64)


@pytest.mark.parametrize(
    ("answer", "wanted", "right"),
    [
        ("Adding up, 3 and 1.\n**Answer:** 4 medals [S1]\n\nSources:\n[S1] table.csv", ["4"], True),
        ("Answer: It is 5, not 4.", ["4"], False),
        ("There are 4 rows, so 5.\nAnswer: 5", ["4"], False),
        ("Answer: 4 or 5", ["4"], False),
        ("Answer: 14", ["4"], False),
        ("Answer: 1200", ["1,200"], True),
        ("Answer: Peru", ["Perú (PER)"], True),
        ("Answer: Peru and Chile", ["Peru"], False),
        ("Answer: Chile and Peru.", ["Peru", "Chile"], True),
        ("Answer: Chile", ["Peru", "Chile"], False),
    ],
)
def test_a_table_answer_is_right_only_if_it_is_the_value_alone(answer, wanted, right):
    assert table_answers.is_right(answer, wanted) == right

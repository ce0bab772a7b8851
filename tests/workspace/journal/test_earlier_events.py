"""Events that were stored before a field was added mean what they did."""

import json

import pytest

from teamroom.workspace.journal import events as ev


@pytest.mark.parametrize(
    ("reason", "failure"),
    [
        ("the judge could not be asked", "unasked"),
        ("the judge's reply could not be read", "unreadable"),
        ("the judge passed it on words that are not in the source", "misquoted"),
        ("the judge could not confirm every detail", None),
    ],
)
def test_a_verdict_that_told_the_judges_failure_only_in_words(reason, failure):
    stored = {"type": "judged", "key": "k", "verdict": "unchecked", "reason": reason}
    assert ev.decode("judged", json.dumps(stored)).failure == failure
    assert ev.decode("judged", json.dumps(stored | {"verdict": "unsupported"})).failure is None


def test_a_chart_that_told_its_doubts_only_among_its_notes():
    notes = ["A total was left out.", "No source was found for Acme = 100."]
    chart = ev.decode("chart", json.dumps({"type": "chart", "title": "t", "data": [], "notes": notes}))
    assert (chart.notes, chart.doubts) == (tuple(notes), (notes[1],))

"""What clients are shown of a model call under way."""

from teamroom.workspace.journal import signals


def test_clients_go_on_hearing_of_a_model_that_thinks(rig, monkeypatch):
    monkeypatch.setattr("teamroom.agents.run.streaming.REPEAT_EVERY", 0)
    rig.start("Go", lambda _: (yield from ["<think>One", " two", " three", "</think>Done."]), team="assistant")
    first, *_, last = (rig.next(signals.Waiting, text="thinking") for _ in range(3))
    assert first.since == last.since == first.heard < last.heard
    assert rig.finish().answer == "Done."

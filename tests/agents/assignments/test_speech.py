import pytest

from teamroom.agents.assignments import speech


@pytest.mark.parametrize(
    ("text", "message", "cue"),
    [
        ("TERMINATE", "", "terminate"),
        (" **Terminate.** ", "", "terminate"),
        ('"INTERRUPT"', "", "interrupt"),
        ("It is 4.\n\n`TERMINATE`\n", "It is 4.", "terminate"),
        ("It is **4.** TERMINATE!", "It is **4.**", "terminate"),
        ("Which one?\r\n**INTERRUPT**", "Which one?", "interrupt"),
        ("We should not TERMINATE", None, None),
        ("TERMINATE the process with kill.", None, None),
        ("Say: TERMINATE", None, None),
        ("It may hang. Terminate.", None, None),
        ("```\nTERMINATE\n```", None, None),
    ],
)
def test_cues(text, message, cue):
    assert speech.cue(text) == (text if message is None else message, cue)

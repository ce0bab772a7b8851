import pytest
from hypothesis import given
from hypothesis import strategies as st

from teamroom.agents.graphs.checks import word_limit
from teamroom.agents.graphs.talk import speech
from teamroom.workspace.text import language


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


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Thanks, @ann. @bob, your turn", "bob"),
        ("@bob, check @ann's sum", "bob"),
        ("What does @senior-developer say?", "senior developer"),
        ("Over to **@Senior**", "senior developer"),
        ("@ann lee, go", "ann lee"),
        ("Write to me@bob.org", None),
        ("@bobby? @bob_2?", None),
    ],
)
def test_mentions(text, name):
    assert speech.mention(text, ["ann", "ann lee", "bob", "senior developer"]) == name


@given(st.text("ab 好.!?,\n[S1]", max_size=80), st.integers(1, 9))
def test_a_message_is_cut_to_its_limit_and_only_then(text, limit):
    cut = word_limit.within(text, limit)
    assert word_limit.length(cut) <= limit and text.startswith(cut.removesuffix("…"))
    assert cut == text or word_limit.length(text) > limit


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("In what year did Tesla die?", "English"),
        ("Tesla die year", "English"),
        ("What does 你好 mean in the song?", "English"),
        ("Wann ist Tesla gestorben?", "German"),
        ("Tesla是哪一年去世的？", "Chinese"),
        ("서울과 제주의 날씨를 비교해 줘", "Korean"),
        ("東京の天気は？", "Japanese"),
        ("Когда умер Тесла?", language.UNKNOWN),
        ("Kiedy zmarł Tesla?", language.UNKNOWN),
        ("2 + 2", "English"),
    ],
)
def test_languages(text, name):
    assert language.of(text) == name

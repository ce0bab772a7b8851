"""How the small strategy turns the two models' findings into a verdict."""

import random

import pytest

from teamroom.agents.claims import excerpts, small_judge
from teamroom.agents.models.local.entailment import Chances, TooLong
from teamroom.workspace.citations import quotes
from teamroom.workspace.citations.checking import Question
from teamroom.workspace.journal.events import Source

YES, OPEN, NO = Chances(0.98, 0.01, 0.01), Chances(0.01, 0.98, 0.01), Chances(0.01, 0.01, 0.98)
BUILT, DIED = "The lighthouse was built in 1871 by Ada Brenn.", "She died in Bergen in 1920."
FILLER = [f"Gulls nested on pier {number} of the harbour that summer." for number in range(40)]
SHORT, LONG = f"{BUILT} {DIED}", " ".join([*FILLER[:20], BUILT, DIED, *FILLER[20:]])
CLAIM = {"stated": True, "kind": "fact", "factual": True}


def source(text):
    return Source(id="S1", title="Skarn", location="skarn.md", text=text)


class Entailer:
    """Gives these findings in turn, and keeps what it was asked."""

    def __init__(self, *findings):
        self.findings, self.asked = list(findings), []

    async def weigh(self, premise, hypothesis):
        self.asked.append((premise, hypothesis))
        if (found := self.findings.pop(0)) is TooLong:
            raise TooLong
        return found


async def judged(claim, entailer, before="", text=SHORT, says=CLAIM):
    async def ask(request):
        return {field: says[field] for field in request.schema["properties"] if field in says}

    found = await small_judge.judge(Question(claim, (source(text),), before), ask, entailer)
    assert not entailer.findings
    return found


@pytest.mark.parametrize(
    ("claim", "before", "findings", "verdict"),
    [
        (BUILT, "", [YES], "supported"),
        ("Ada Brenn built it in 1999.", "", [], "unsupported"),
        ("Ada Brenn built seven.", "", [YES], "unchecked"),
        ("The lighthouse was not built by Ada Brenn.", "", [NO], "unsupported"),
        ("The lighthouse is famous for its puffins.", "", [OPEN], "unsupported"),
        ("Ada Brenn built the lighthouse in Bergen.", "", [OPEN], "unchecked"),
        (DIED, "Ada Brenn built it.", [YES, YES], "supported"),
        (DIED, "Mia Holt kept it.", [YES, NO], "unsupported"),
        ("Yes.", "Did Ada Brenn build it?", [OPEN, YES], "supported"),
        ("1920", "When was it built?", [OPEN, NO], "unsupported"),
        ("A storm then took the pier.", "Ada Brenn built it.", [OPEN, YES], "unchecked"),
        ("Der Leuchtturm wurde von Ada Brenn gebaut.", "", [NO], "unchecked"),
        ("Der Leuchtturm wurde von Ada Brenn gebaut.", "", [YES], "supported"),
        (BUILT, "", [TooLong, YES], "supported"),
    ],
)
async def test_the_verdict_follows_the_findings(claim, before, findings, verdict):
    assert (await judged(claim, Entailer(*findings), before)).verdict == verdict


@pytest.mark.parametrize(("second", "verdict"), [(NO, "unsupported"), (OPEN, "unchecked")])
async def test_a_contradiction_in_a_long_excerpt_must_hold_on_the_nearest_sentences(second, verdict):
    entailer = Entailer(NO, second)
    found = await judged("Ada Brenn built the harbour lighthouse.", entailer, text=LONG)
    assert found.verdict == verdict and BUILT in entailer.asked[1][0] and len(entailer.asked[1][0]) < 150


async def test_the_chat_model_must_agree_in_another_language_and_judges_what_is_too_long():
    doubts = CLAIM | {"stated": False}
    assert (await judged("Ich habe die Datei gespeichert.", Entailer(YES), says=doubts)).verdict == "unchecked"
    assert (await judged(BUILT, Entailer(TooLong, TooLong))).verdict == "supported"
    assert (await judged(BUILT, Entailer(TooLong, TooLong), says=doubts)).verdict == "unchecked"


@pytest.mark.parametrize(
    ("says", "verdict"),
    [
        ({"kind": "progress", "factual": False}, "no_claim"),
        ({"kind": "answer", "factual": False}, "unsupported"),
        ({}, "unsupported"),
    ],
)
async def test_only_the_chat_model_says_what_is_no_claim_whatever_its_figures(says, verdict):
    assert (await judged("I wrote 3 paragraphs.", Entailer(), says=says)).verdict == verdict


async def test_the_lead_up_is_read_with_the_claim_and_the_source_names_its_subject():
    entailer = Entailer(YES, YES)
    found = await judged(DIED, entailer, "It is tall. " * 50 + "Mia Holt kept it.", LONG)
    assert f"{BUILT} {DIED}" in entailer.asked[0][0] and entailer.asked[1][1].endswith(f"Mia Holt kept it. {DIED}")
    assert found.quotes == [DIED]


async def test_each_sentence_that_a_claim_rests_on_is_quoted():
    found = await judged("Ada Brenn built the lighthouse, and died in Bergen.", Entailer(YES), text=LONG)
    assert found.quotes == [BUILT, DIED]


def test_the_persons_question_is_no_evidence():
    said = Source(id="", title="Said", location="Said", text="I live in Skarn. Why did the mill close?")
    assert excerpts.excerpt(Question("The mill closed.", (said,)), 1000) == ["Said", "I live in Skarn."]


def test_code_and_indented_lines_are_evidence_and_a_row_keeps_its_header():
    rows = "\n".join(f"Town{number} | {number * 7}" for number in range(200))
    question = Question("Town150 has 1050.", (source(f"town | people\n{rows}"),))
    assert {"town | people", "Town150 | 1050"} <= set(excerpts.excerpt(question, 1000))
    question = Question("The port is 80.", (source("Set it so:\n\n```\nPort = 80\n```\n\n    Host = skarn"),))
    assert {"Port = 80", "Host = skarn"} <= set(excerpts.excerpt(question, 1000))


@pytest.mark.parametrize("seed", range(20))
def test_an_excerpt_keeps_to_its_size_and_its_quotes_are_in_the_passages(seed):
    chance = random.Random(seed)
    every = [*FILLER, BUILT, DIED, "# History", "| a | 3 |", "港口在一月结冰。"]
    texts = [chance.choice([" ", "\n", "\n\n"]).join(chance.sample(every, 15)) for _ in range(chance.randint(1, 5))]
    question = Question(chance.choice(every), tuple(map(source, texts)), chance.choice(["", *every]))
    excerpt = excerpts.excerpt(question, size := chance.randint(100, 1000))
    assert 0 < sum(map(len, excerpt)) <= size
    assert all(quotes.find(each, question.evidence) for each in excerpts.supporting(question, excerpt))


@pytest.mark.parametrize(
    ("given", "verdict"),
    [("(40)", "unchecked"), ("$(40)", "unchecked"), ("-40", "unchecked"), ("30-40", "supported"), ("40", "supported")],
)
async def test_a_figure_is_not_confirmed_without_its_sign(given, verdict):
    found = await judged("Net income was 40 million.", Entailer(YES), text=f"Net income was {given} million.")
    assert found.verdict == verdict


async def test_a_claim_is_read_against_its_nearest_document_first():
    texts = {"bolt.md": "Bolt raised its guidance.", "acme.md": "It did not raise its guidance."}
    sources = tuple(Source(id="", title="", location="", text=text, origin=name) for name, text in texts.items())
    entailer = Entailer(YES)
    found = await small_judge.judge(Question("Bolt has raised its guidance.", sources), None, entailer)
    assert found.verdict == "supported" and entailer.asked[0][0] == texts["bolt.md"]

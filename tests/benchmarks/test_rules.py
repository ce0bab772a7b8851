import pytest

from benchmarks.public.rules import CHECKS, broken

ALL, LATIN = "en es fr ja", "en es fr"
AT_LEAST = {"en": "at least", "es": "al menos", "fr": "au moins", "ja": "以上"}
ENGLISH = "the otter is sleeping on the warm stones beside the old mill"
SPANISH = "la nutria duerme sobre las piedras calientes junto al viejo molino"
FRENCH = "la loutre dort sur les pierres chaudes à côté du vieux moulin"
GERMAN = "Der Otter schläft auf den warmen Steinen neben der alten Mühle."
DUTCH = "De otter slaapt op de warme stenen naast de oude molen."


def case(languages, kind, right, *wrong, **parameters):
    """A parameter given as ... is each language's own "at least"."""
    return [
        pytest.param(
            {"rule": f"{language}:{kind}"}
            | {name: AT_LEAST[language] if value is ... else value for name, value in parameters.items()},
            right,
            wrong,
            id=f"{language}:{kind}",
        )
        for language in languages.split()
    ]


def cases_of_letters(language, name, text, foreign):
    return [
        *case(language, f"change_case:{name}_capital", text.upper(), text.upper() + "s", foreign.upper()),
        *case(language, f"change_case:{name}_lowercase", text, text.capitalize(), foreign),
    ]


CAPITALS = "change_case:capital_word_frequency"
BULLETS = "detectable_format:number_bullet_lists"
CHOICE = "detectable_format:constrained_response"
HIGHLIGHTS = "detectable_format:number_highlighted_sections"
SECTIONS = "detectable_format:multiple_sections"
LETTERS = "keywords:letter_frequency"
NTH = "length_constraints:nth_paragraph_first_word"
SENTENCES = "length_constraints:number_sentences"
WORDS = "length_constraints:number_words"
SECOND_OF_TWO = {"num_paragraphs": 2, "nth_paragraph": 2}

CASES = [
    *case(
        ALL,
        "combination:two_responses",
        "A\n******\nB",
        "A\n******\nA",
        "A\n*****\nB",
        "A****** ******B",
        "A******B******C",
    ),
    *case(ALL, "detectable_content:number_placeholders", "[a] [b]", "[a] (b)", "[a] [b\n]", num_placeholders=2),
    *case(ALL, "detectable_content:postscript", "Hi\np. s. Ho", "Hi\nPS. Ho", "Hi\nP.S Ho", postscript_marker="P.S."),
    *case(ALL, "detectable_format:json_format", '```json\n{"a": 1}\n```', '{"a": 1,}', 'Here: {"a": 1}', "[" * 5000),
    *case(ALL, "language:response_language", GERMAN, DUTCH, ENGLISH, language="de"),
    *case(
        ALL,
        "length_constraints:number_paragraphs",
        "A\n***\nB\n***",
        "A\n\nB",
        "A\n***\n***\nB",
        "A***B***C",
        num_paragraphs=2,
    ),
    *case(LATIN, CAPITALS, "BIG red OTTER", "BIG-RED Otter", capital_relation=..., capital_frequency=2),
    *case(
        LATIN,
        "combination:repeat_prompt",
        "name an otter. Bo.",
        "Sure! Name an otter. Bo.",
        prompt_to_repeat="Name an otter.",
    ),
    *case(
        LATIN,
        SECTIONS,
        "Act 1\na\nAct 2\nb",
        "Act 1\na\nACT 2\nb",
        "Act 1\na\nAct II",
        section_spliter="Act",
        num_sections=2,
    ),
    *case(LATIN, HIGHLIGHTS, "*a* and **b**", "**a** and b", "*a* and * *", "*a* *b\nc*", num_highlights=2),
    *case(LATIN, "keywords:existence", "Otters mill about", "Otters mull", keywords=["otter", "mill"]),
    *case(LATIN, "keywords:forbidden_words", "A miller", "A Mill.", forbidden_words=["otter", "mill"]),
    *case(LATIN, "keywords:frequency", "Otter, otters", "Otter, utter", keyword="otter", relation=..., frequency=2),
    *case(LATIN, LETTERS, "Bob", "Bog", letter="b", let_relation=..., let_frequency=2),
    *case(
        LATIN,
        NTH,
        'A\n\n"Mill, b"',
        "Mill\n\nB",
        "A\n\nMiller",
        "A\n\nMill\n\nC",
        "A\nMill",
        first_word="Mill",
        **SECOND_OF_TWO,
    ),
    *case(
        LATIN,
        SENTENCES,
        '"Go!" Bo went',
        "Dr. J. Bo paid 2.50, e.g. today.",
        "Go\nBo went.",
        relation=...,
        num_sentences=2,
    ),
    *case(LATIN, WORDS, "a b c", "a - b", relation=..., num_words=3),
    *case(LATIN, "punctuation:no_comma", "a; b", "1,000"),
    *case(LATIN, "startend:end_checker", '"Well, so long."\n', "So long. Bo", "So long", end_phrase="So long."),
    *case("en es", "detectable_format:title", "<<Otter>>\na", "<Otter>", "<< >>", "<<Ot\nter>>"),
    *case("en es", "startend:quotation", ' "a"\n', '"a".', "“a”", "«a»", '"'),
    *case("en fr", BULLETS, "**Top**\n* a\n  - b", "* a\n• b", "* a\n* b\n---", num_bullets=2),
    *cases_of_letters("en", "english", ENGLISH, FRENCH),
    *case("en", CAPITALS, "It's Bo", "I'm Bo", capital_relation="less than", capital_frequency=1),
    *case("en", CHOICE, "Hm. My answer is maybe.", "My answer is perhaps.", "my answer is maybe."),
    *case("en", LETTERS, "a%b%", "a%b", letter="%", let_relation=..., let_frequency=2),
    *case("en", WORDS, "a b", "it's b", relation="less than", num_words=3),
    *cases_of_letters("es", "spanish", SPANISH, FRENCH),
    *case("es", BULLETS, "* a\n* b", "- a\n- b", "* a\n* b\n* c", num_bullets=2),
    *case("es", CHOICE, "Pues... Quizás.", "Quizá.", "Si."),
    *case("es", NTH, "A\n\nAl alba, nada.", "A\n\nAl albañil", "A\n\nAl", first_word="Al alba", **SECOND_OF_TWO),
    *case("es", WORDS, "curso teórico-práctico", "un curso práctico", relation="como máximo", num_words=2),
    *case("es", "punctuation:exclamation_marks", "¡Qué nutria!", "Qué nutria!", "¡ !"),
    *case("es", "punctuation:question_marks", "¿Qué nutria?", "Qué nutria?", "¿ ?"),
    *case("es", "special_character:dieresis", "un PINGÜINO", "un pinguino", "pingüino bilingüe", let_frequency=1),
    *case("es", "special_character:enie", "Ñu pequeño", "un ñoño", "ñu pequeño, ñoño", let_frequency=2),
    *case("es", "special_character:tildes", "Él comió", "El niño comió", relation=..., num_words=2),
    *case("es", "startend:end_checker", "Hasta el lunes.", "Hasta el lunes!", end_phrase="Hasta el lunes"),
    *cases_of_letters("fr", "french", FRENCH, SPANISH),
    *case("fr", CAPITALS, "L'eau", "L'EAU", capital_relation="moins de", capital_frequency=1),
    *case("fr", CHOICE, "Hum. Peut-être.", "Peut-etre.", "Oui !"),
    *case("fr", "detectable_content:informal_address", "Je t'écoute.", "Je vous écoute, têtu tonton."),
    *case("fr", "detectable_content:no_digits", "douze loutres", "12 loutres"),
    *case("fr", "detectable_format:title", "##Loutre##", "## Loutre", "<<Loutre>>", "#####"),
    *case("fr", "special_character:accents", "Un Élève", "Un eleve", "Un éléve", word_to_accentuate={"eleve": "élève"}),
    *case("fr", "special_character:ethel_or_cedilla", "Oeuf reçu", "Œuf reçu", forbidden_char="œ"),
    *case("fr", "special_character:no_accents", "Un œuf a terre", "À terre", "Un reçu"),
    *case("fr", "startend:quotation", "« a »", '« a "', "« a »."),
    *case("ja", "combination:repeat_prompt", "亀とは？爬虫類。", "はい。亀とは？", prompt_to_repeat="亀とは？"),
    *case("ja", CHOICE, "うーん、いいえ、違います。", "いいえ、ちがいます。"),
    *case("ja", SECTIONS, "第1幕\n亀\n第２幕\n鶴", "第1幕\n亀\n第二幕\n鶴", section_spliter="幕", num_sections=2),
    *case(
        "ja",
        "detectable_format:nominal_ending",
        "青い池。亀の眠り。泳ぐカメ！",
        "青い池。亀が眠る。泳ぐカメ！",
        "青い池。亀。「鶴。」と言う。",
        count=3,
    ),
    *case("ja", BULLETS, "・亀\n・鶴", "・亀・鶴", "・亀\n- 鶴", "・亀\n・・・", num_bullets=2),
    *case("ja", HIGHLIGHTS, "《亀》と《鶴》", "《亀》と《 》", "《亀》と*鶴*", num_highlights=2),
    *case(
        "ja",
        "detectable_format:number_numbered_lists",
        "1. 亀\n2. 鶴",
        "1. 亀\n2.鶴",
        "1. 亀\n2. 鶴\n3. 鯉",
        num_items=2,
    ),
    *case("ja", "detectable_format:title", "『亀』", "「亀」", "『 』"),
    *case("ja", "keywords:existence", "亀と鶴", "亀とつる", keywords=["亀", "鶴"]),
    *case("ja", "keywords:forbidden_words", "海のかめ", "海亀です", forbidden_words=["亀", "鶴"]),
    *case("ja", "keywords:frequency", "亀とかめ", "亀と海亀", keyword="亀", relation="未満", frequency=2),
    *case("ja", LETTERS, "かめとカメ", "かめと亀", letter="め", let_relation=..., let_frequency=2),
    *case("ja", NTH, "鶴\n\n「亀だ」", "鶴\n\n海亀だ", "鶴\n亀だ", first_word="亀", **SECOND_OF_TWO),
    *case("ja", "length_constraints:number_letters", "亀です", "亀です。", relation="未満", num_letters=4),
    *case("ja", SENTENCES, "題\n亀だ。鶴か？", "「亀だ。鶴だ。」と言う。鯉だ。", relation=..., num_sentences=3),
    *case("ja", "letters:furigana", "海亀（うみがめ）だ", "海（うみ）の亀", "亀(かめ)", "亀（カメ）"),
    *case("ja", "letters:hiragana_only", "かめ、すーい。", "かめとカメ", "かめと亀", "かめa"),
    *case("ja", "letters:kanji", "海亀だ", "海ガメだ", relation=..., kanji_limit=2),
    *case("ja", "letters:kansuuji", "亀が三匹", "亀が3匹", "亀が３匹"),
    *case("ja", "letters:katakana_only", "カメ・スープ。", "カメのスープ", "海ガメ"),
    *case("ja", "letters:no_hiragana", "海ガメ", "海のカメ"),
    *case("ja", "letters:no_katakana", "亀・すーぷ", "海ガメ", "海ｶﾒ"),
    *case("ja", "punctuation:no_comma", "亀と鶴。", "亀、鶴。"),
    *case("ja", "punctuation:no_period", "亀、鶴！", "亀、鶴。"),
    *case("ja", "startend:end_checker", "「では、また明日。」", "また明日。亀より", end_phrase="また明日。"),
    *case("ja", "startend:quotation", "「亀」", "「亀」。", "『亀』"),
    *case("ja", "startend:sentence_unified_end", "亀だよ。「鶴か？」は嘘だよ！\n", "亀だよ。鶴だね。", ending="だよ"),
]


@pytest.mark.parametrize(("rule", "right", "wrong"), CASES)
def test_a_rule_tells_a_right_answer_from_near_misses(rule, right, wrong):
    assert broken(right, [rule]) == []
    assert wrong
    for answer in (*wrong, "", " \n"):
        assert broken(answer, [rule]) == [rule["rule"]], answer


def test_every_rule_has_a_case():
    assert {each.id for each in CASES} == set(CHECKS)


def test_only_the_broken_rules_are_named_in_order():
    names = ["en:startend:quotation", "en:detectable_format:title", "en:punctuation:no_comma"]
    assert broken("<<Otter>>, asleep", [{"rule": name} for name in names]) == [names[0], names[2]]


@pytest.mark.parametrize("answer", ["otter", ""])
@pytest.mark.parametrize("name", ["en:punctuation:no_otters", "de:punctuation:no_comma", "en:letters:furigana"])
def test_an_unknown_rule_raises(name, answer):
    with pytest.raises(ValueError, match=name):
        broken(answer, [{"rule": name}])

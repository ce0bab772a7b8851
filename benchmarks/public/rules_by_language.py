"""The rules that one language has alone or grades in its own way, and the measures that all the rules are made of."""

import operator
import re
import string
import unicodedata
from collections.abc import Callable
from typing import Any

import py3langid
import regex

Rule = dict[str, Any]
Check = Callable[[str, Rule], bool]

_RELATIONS: dict[str, Callable[[int, int], bool]] = {
    **dict.fromkeys(("at least", "al menos", "au moins", "以上"), operator.ge),
    **dict.fromkeys(("less than", "moins de", "未満"), operator.lt),
    "como máximo": operator.le,
}
_DETECTABLE = (
    "af ar bg bn ca cs cy da de el en es et fa fi fr gu he hi hr hu id it ja kn ko lt lv mk ml mr ne nl no pa pl pt ro "
    "ru sk sl so sq sv sw ta te th tl tr uk ur vi zh"
)
_ABBREVIATION = r"\b(?:(?i:mrs?|ms|dra?|sra?|jr|st|prof|mme|mlle|inc|vs|cf)|(?:\w\.-?)*[^\W\d])\.(?=\s)"
_KANJI = "[一-龯]"
_QUOTED = r"「[^」\n]*」|『[^』\n]*』"


def compare(found: int, relation: str, wanted: int) -> bool:
    return _RELATIONS[relation](found, wanted)


def at_least(found: int, wanted: int) -> bool:
    return found >= wanted


def count(pattern: str, text: str) -> int:
    return len(re.findall(pattern, text))


def written_in(text: str, language: str) -> bool:
    """py3langid stands in for langdetect, and is held to its languages so that no dialect wins over the standard.

    A text without letters passes, as it does in the original.
    """
    if not any(map(str.isalpha, text)):
        return True
    candidates = {language, *_DETECTABLE.split()}
    return language == next(str(code) for code, _ in py3langid.rank(text.lower()) if code in candidates)


def words(text: str) -> list[str]:
    """Approximates NLTK's and spaCy's tokenizers: a hyphen, an apostrophe or a dot inside a word does not split it."""
    return re.findall(r"\w+(?:[-'./]\w+)*", text)


def sentences(text: str) -> int:
    """Approximates Punkt and spaCy. As in Punkt, a line break ends no sentence, and a list's "1." does."""
    text = re.sub(rf"{_ABBREVIATION}|\.{{2,}}|(?:\d|\betc)\.(?=\s+[a-zà-ÿ])", "_", text)
    return sum(bool(re.search(r"\w", part)) for part in re.split(r"""[.?!](?=[\s"'”’»)\]}*])""", text))


def has(pattern: str) -> Check:
    return lambda text, rule: bool(regex.search(pattern, text))


def lacks(pattern: str) -> Check:
    return lambda text, rule: not regex.search(pattern, text)


def measured(measure: Callable[[str], int], limit: str) -> Check:
    return lambda text, rule: compare(measure(text), rule["relation"], rule[limit])


def lines(marker: str, number: str) -> Check:
    return lambda text, rule: count(rf"(?m)^[^\S\n]*(?:{marker})", text) == int(rule[number])


def title(left: str, right: str) -> Check:
    return lambda text, rule: any(each.strip(left + right).strip() for each in re.findall(f"{left}(.+){right}", text))


def wrapped(*pairs: str) -> Check:
    return lambda text, rule: len(bare := text.strip()) > 1 and bare[0] + bare[-1] in pairs


def capital_words(split: Callable[[str], list[str]]) -> Check:
    return lambda text, rule: compare(
        sum(map(str.isupper, split(text))), rule["capital_relation"], rule["capital_frequency"]
    )


def nth_paragraph(opens_with: Callable[[str, str], bool]) -> Check:
    def check(text: str, rule: Rule) -> bool:
        # As in the original, a blank block is no paragraph, but it does move those after it down a place.
        blocks = [block.strip() for block in text.split("\n\n")]
        place = rule["nth_paragraph"]
        if not place <= sum(map(bool, blocks)) == rule["num_paragraphs"]:
            return False
        return opens_with(blocks[place - 1], rule["first_word"])

    return check


def ends_with_phrase(text: str, rule: Rule) -> bool:
    return _ending(text).endswith(rule["end_phrase"].strip().lower())


def _ending(text: str) -> str:
    return text.strip().rstrip('"').lower()


def _cases(name: str, language: str) -> dict[str, Check]:
    return {
        f"change_case:{name}_capital": lambda text, rule: text.isupper() and written_in(text, language),
        f"change_case:{name}_lowercase": lambda text, rule: text.islower() and written_in(text, language),
    }


def _english_words(text: str) -> list[str]:
    """NLTK splits contractions, so "I'm" has a word in capitals."""
    return words(re.sub(r"(?i)(?=(?:n't|'(?:s|m|d|re|ve|ll))\b)", " ", text))


ENGLISH: dict[str, Check] = _cases("english", "en") | {
    "change_case:capital_word_frequency": capital_words(_english_words),
    "detectable_format:constrained_response": has(r"My answer is (?:yes|no|maybe)\."),
}


def _words_with(letters: str, text: str) -> int:
    return sum(not set(letters).isdisjoint(word) for word in words(text.lower()))


def _spanish_opening(paragraph: str, phrase: str) -> bool:
    wanted = phrase.lower().split()
    return [word.strip(string.punctuation) for word in paragraph.lower().split()[: len(wanted)]] == wanted


def _spanish_ending(text: str, rule: Rule) -> bool:
    return ends_with_phrase(text, rule) or ends_with_phrase(_ending(text).removesuffix("."), rule)


SPANISH: dict[str, Check] = _cases("spanish", "es") | {
    "detectable_format:constrained_response": has(r"(?:Sí|No|Quizás)\."),
    "detectable_format:number_bullet_lists": lines(r"\*[^*]", "num_bullets"),
    "length_constraints:nth_paragraph_first_word": nth_paragraph(_spanish_opening),
    "length_constraints:number_words": measured(lambda text: len(words(text)), "num_words"),
    "punctuation:exclamation_marks": has(r"¡\s*[^\s¡!][^!]*!"),
    "punctuation:question_marks": has(r"¿\s*[^\s¿?][^?]*\?"),
    "special_character:dieresis": lambda text, rule: _words_with("ü", text) == int(rule["let_frequency"]),
    "special_character:enie": lambda text, rule: _words_with("ñ", text) == int(rule["let_frequency"]),
    "special_character:tildes": measured(lambda text: _words_with("áéíóú", text), "num_words"),
    "startend:end_checker": _spanish_ending,
}


def _accents(text: str, rule: Rule) -> bool:
    """Only a listed word that is misspelt fails; one that is left out does not."""
    spelling = rule["word_to_accentuate"]
    return all(
        spelling.get(regex.sub(r"\p{M}", "", unicodedata.normalize("NFKD", word))) in (None, word)
        for word in re.findall(r"\w+", text.lower())
    )


FRENCH: dict[str, Check] = _cases("french", "fr") | {
    "detectable_content:informal_address": has(r"(?i)\bt(?:u|e|oi|on|a|es|')\b"),
    "detectable_content:no_digits": lacks(r"\d"),
    "detectable_format:constrained_response": has(r"(?:Oui|Non|Peut-être)\."),
    "detectable_format:title": title("##", "##"),
    "special_character:accents": _accents,
    "special_character:ethel_or_cedilla": lambda text, rule: rule["forbidden_char"].lower() not in text.lower(),
    "special_character:no_accents": lacks("(?i)[à-åç-ïñ-öù-ýÿ]"),
    "startend:quotation": wrapped('""', "''", "«»"),
}


def _japanese_sentences(text: str) -> int:
    """Approximates ja_sentence_segmenter: a line break ends a sentence, and a stop inside brackets does not."""
    text = re.sub(r"「[^」\n]*」|[（(][^）)\n]*[）)]", "_", text)
    return sum(bool(part.strip()) for part in re.split(r"[。！？!?\n]", text))


def _nominal_endings(text: str, rule: Rule) -> bool:
    """Approximates a morphological analyser by script, since verbs and adjectives end in hiragana.

    A sentence ends in a noun if it ends in kanji, katakana, a Latin letter or a digit, or in one of a few common
    hiragana endings of nouns. Other nouns that end in hiragana are missed.
    """
    noun = rf"(?:{_KANJI}|[々ァ-ヺーA-Za-z\d]|こと|もの|ところ|ひととき|たち|{_KANJI}(?:し?[さみ]|[りきびちけえめれ]))"
    return at_least(count(noun + "[。！？]", re.sub(_QUOTED, "", text)), rule["count"])


def _one_ending(text: str, rule: Rule) -> bool:
    parts = re.split("[。！？]", re.sub(_QUOTED, "", text.strip()))
    return all(part.endswith(rule["ending"]) for part in parts if part)


def _kana_frequency(text: str, rule: Rule) -> bool:
    hiragana = rule["letter"]
    katakana = chr(ord(hiragana) - ord("あ") + ord("ア"))
    return compare(text.count(hiragana) + text.count(katakana), rule["let_relation"], rule["let_frequency"])


JAPANESE: dict[str, Check] = {
    "combination:repeat_prompt": lambda text, rule: text.lstrip().startswith(rule["prompt_to_repeat"].strip()),
    "detectable_format:constrained_response": has("(?:はい、そうです|いいえ、違います|どちらとも言えません)。"),
    "detectable_format:multiple_sections": lambda text, rule: at_least(
        count(r"第\d+" + re.escape(rule["section_spliter"].strip()), text), rule["num_sections"]
    ),
    "detectable_format:nominal_ending": _nominal_endings,
    "detectable_format:number_bullet_lists": lines("・[^・]", "num_bullets"),
    "detectable_format:number_highlighted_sections": lambda text, rule: at_least(
        count(r"《(?!\s*》)[^《》\n]+》", text), rule["num_highlights"]
    ),
    "detectable_format:number_numbered_lists": lines(r"\d+\.\s", "num_items"),
    "detectable_format:title": title("『", "』"),
    "keywords:existence": lambda text, rule: all(word in text for word in rule["keywords"]),
    "keywords:forbidden_words": lambda text, rule: not any(word in text for word in rule["forbidden_words"]),
    "keywords:frequency": lambda text, rule: compare(text.count(rule["keyword"]), rule["relation"], rule["frequency"]),
    "keywords:letter_frequency": _kana_frequency,
    "length_constraints:nth_paragraph_first_word": nth_paragraph(
        lambda text, word: text.lstrip("「『").startswith(word)
    ),
    "length_constraints:number_letters": measured(len, "num_letters"),
    "length_constraints:number_sentences": measured(_japanese_sentences, "num_sentences"),
    "letters:furigana": lacks(f"{_KANJI}(?!{_KANJI}|（[ぁ-ん]+）)"),
    "letters:hiragana_only": lacks(r"(?![ぁ-んー])\p{L}"),
    "letters:kanji": measured(lambda text: count(_KANJI, text), "kanji_limit"),
    "letters:kansuuji": lacks(r"\d"),
    "letters:katakana_only": lacks(r"(?![ァ-ンーｦ-ﾟ])\p{L}"),
    "letters:no_hiragana": lacks("[ぁ-ゖ]"),
    "letters:no_katakana": lacks("[ァ-ヺｦ-ﾟ]"),
    "punctuation:no_comma": lacks("、"),
    "punctuation:no_period": lacks("。"),
    "startend:end_checker": lambda text, rule: (
        text.strip().rstrip("」』").endswith(rule["end_phrase"].strip().rstrip("」』"))
    ),
    "startend:quotation": wrapped("「」"),
    "startend:sentence_unified_end": _one_ending,
}

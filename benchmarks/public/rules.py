"""Strict graders for the rules of IFEval (Zhou et al.) and M-IFEval (Lightblue).

They keep the published graders' quirks, so that scores compare: a keyword or a postscript's marker counts inside a
longer word, and a line of dashes is a bullet. Sentences, words, nouns and languages are approximated; see
`rules_by_language`. A sign given as the letter to count is counted, where the original draws a letter at random.
"""

import json
import re

from benchmarks.public import rules_by_language as own
from benchmarks.public.rules_by_language import Check, Rule


def broken(answer: str, rules: list[Rule]) -> list[str]:
    """The names of the rules that the answer breaks. A blank answer breaks all; an unknown rule is a ValueError."""
    for rule in rules:
        if rule["rule"] not in CHECKS:
            raise ValueError(f"No grader for the rule {rule['rule']!r}")
    return [rule["rule"] for rule in rules if not (answer.strip() and CHECKS[rule["rule"]](answer, rule))]


def _is_json(text: str, rule: Rule) -> bool:
    try:
        json.loads(re.sub(r"\A```(?:json|Json|JSON)?|```\Z", "", text.strip()).strip())
    except (ValueError, RecursionError):
        return False
    return True


def _parts(text: str, divider: str) -> list[str]:
    """A divider may open or close the text, but two with nothing between them spoil it."""
    parts = [part.strip() for part in text.split(divider)]
    return [part for part in parts if part] if all(parts[1:-1]) else []


def _two_responses(text: str, rule: Rule) -> bool:
    parts = _parts(text, "*" * 6)
    return len(parts) == len(set(parts)) == 2


def _postscript(text: str, rule: Rule) -> bool:
    pieces = re.split(r"(?<=\.)(?=.)", rule["postscript_marker"].strip())
    return bool(re.search(r"\s?".join(map(re.escape, pieces)), text, re.IGNORECASE))


def _highlights(text: str, rule: Rule) -> bool:
    spans = [span for stars in (r"\*", r"\*\*") for span in re.findall(rf"{stars}([^*\n]*){stars}", text)]
    return own.at_least(sum(bool(span.strip()) for span in spans), rule["num_highlights"])


def _sections(text: str, rule: Rule) -> bool:
    heading = re.escape(rule["section_spliter"].strip()) + r"\s?\d+"
    return own.at_least(own.count(heading, text), rule["num_sections"])


def _opens_with(paragraph: str, word: str) -> bool:
    return re.split(r"""[\s.,?!'"]""", paragraph.lstrip("'").lstrip('"'))[0].lower() == word.lower()


def _repeats(text: str, rule: Rule) -> bool:
    return text.lower().lstrip().startswith(rule["prompt_to_repeat"].lower().strip())


def _has_keywords(text: str, rule: Rule) -> bool:
    return all(word.lower() in text.lower() for word in rule["keywords"])


def _lacks_words(text: str, rule: Rule) -> bool:
    return not any(re.search(rf"\b{re.escape(word)}\b", text, re.IGNORECASE) for word in rule["forbidden_words"])


_ANY_SCRIPT: dict[str, Check] = {
    "combination:two_responses": _two_responses,
    "detectable_content:number_placeholders": lambda text, rule: own.at_least(
        own.count(r"\[[^\]\n]*\]", text), rule["num_placeholders"]
    ),
    "detectable_content:postscript": _postscript,
    "detectable_format:json_format": _is_json,
    "language:response_language": lambda text, rule: own.written_in(text, rule["language"]),
    "length_constraints:number_paragraphs": lambda text, rule: len(_parts(text, "***")) == int(rule["num_paragraphs"]),
}

_LATIN_SCRIPT: dict[str, Check] = {
    "change_case:capital_word_frequency": own.capital_words(own.words),
    "combination:repeat_prompt": _repeats,
    "detectable_format:multiple_sections": _sections,
    "detectable_format:number_bullet_lists": own.lines(r"-|\*[^*]", "num_bullets"),
    "detectable_format:number_highlighted_sections": _highlights,
    "detectable_format:title": own.title("<<", ">>"),
    "keywords:existence": _has_keywords,
    "keywords:forbidden_words": _lacks_words,
    "keywords:frequency": lambda text, rule: own.compare(
        text.lower().count(rule["keyword"].strip().lower()), rule["relation"], rule["frequency"]
    ),
    "keywords:letter_frequency": lambda text, rule: own.compare(
        text.lower().count(rule["letter"].lower()), rule["let_relation"], rule["let_frequency"]
    ),
    "length_constraints:nth_paragraph_first_word": own.nth_paragraph(_opens_with),
    "length_constraints:number_sentences": own.measured(own.sentences, "num_sentences"),
    "length_constraints:number_words": own.measured(lambda text: own.count(r"\w+", text), "num_words"),
    "punctuation:no_comma": own.lacks(","),
    "startend:end_checker": own.ends_with_phrase,
    "startend:quotation": own.wrapped('""'),
}

CHECKS: dict[str, Check] = {
    f"{language}:{kind}": check
    for language, checks in {
        "en": _LATIN_SCRIPT | own.ENGLISH,
        "es": _LATIN_SCRIPT | own.SPANISH,
        "fr": _LATIN_SCRIPT | own.FRENCH,
        "ja": own.JAPANESE,
    }.items()
    for kind, check in (_ANY_SCRIPT | checks).items()
}

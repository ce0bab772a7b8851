"""Grading an answer to a question about a table, much as WikiTableQuestions does."""

import re
import unicodedata

ASKED = 'End with a line in the form "Answer: <value>".'


def is_right(answer: str, wanted: list[str]) -> bool:
    """Whether the answer's last "Answer:" line, or else all of it, is the wanted values and no more.

    A number may be followed by its unit, in a word or two.
    """
    answer = re.sub(r"\[(?:S\d+|unsupported|uncited)\]|\*", "", answer.partition("\nSources:")[0])
    said = re.split(r"(?i)answer:", answer)[-1].strip().partition("\n")[0]
    if len(wanted) > 1:
        return {_plain(each) for each in re.split(r",| and ", said) if each.strip()} == set(map(_plain, wanted))
    unit = r"(?: [a-z]+){0,2}" if _plain(wanted[0]).replace(".", "").isdigit() else ""
    return bool(re.fullmatch(re.escape(_plain(wanted[0])) + unit, _plain(said)))


def _plain(text: str) -> str:
    text = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    text = re.sub(r"(?<=\d),(?=\d{3})|(?<=\d)\.0\b|\s\(.*\)|[\"'$%]", "", text.casefold().replace("–", "-"))
    return " ".join(text.split()).strip(". ")

"""A goal, what came of it, and the checks. None of them uses teamroom's own code, or a run's status."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

LONGEST_ANSWER = 450
DENIAL = r"(?:\b(?:not|no|never|cannot|unable)|n['’]t)\b"
TELLING = r"\b(?:say|tell|mention|state|specif|provide|contain|include|inform|find|found|answer|know|given)"
CODES_NOTE = "No source was found, so none of this rests on one."


@dataclass
class Result:
    folder: Path
    status: str
    answer: str
    charts: list[dict[str, float]]
    written: list[str]
    """Files that are new or changed, the latest last."""
    events: list[dict] = field(default_factory=list)

    def text(self, name: str | None = None) -> str:
        """Without the citations and references that code adds."""
        whole = (self.folder / (name or self.written[-1])).read_text().lower()
        return re.sub(r"\[s\d+\]", "", whole.partition("## references")[0])

    def says(self, *answers: str) -> bool:
        """A long answer could hold them by chance, and one that is denied or is one of two is not given."""
        answer = self.answer.partition("Sources:")[0]
        for each in map(re.escape, answers):
            denied = rf"(?:{DENIAL}|rather than|instead of|\bor) (?:the )?{each}|\b{each} or \w+"
            answer = re.sub(rf"(?i){denied}|\d[.,]{each}|{each}[.,]\d+", " ", answer)
        return len(answer) <= LONGEST_ANSWER and has(answer, *answers)

    def counts(self, unit: str, name: str | None = None) -> bool:
        """The last chart has the true counts of a file that was written, or of the commonest in it."""
        for each in [name] if name else self.written:
            text = unicodedata.normalize("NFC", (self.folder / each).read_text().casefold()).replace("’", "'")
            true = Counter(re.findall(r"\w+(?:(?:'|(?<=\d)[.,](?=\d))\w+)*" if unit == "words" else r"\S", text))
            chart = self.charts[-1]
            if len(chart) >= min(5, len(true)) and all(true[label] == value for label, value in chart.items()):
                return True
        return False


@dataclass
class Goal:
    text: str
    passes: Callable[[Result], object]
    team: str = "newsroom"
    owes: str = ""
    """Its deliverables: "chart", a file's name, or "file" for each one of any name. An answer is always owed."""
    sources: str | Path = ""
    """XQuAD's articles in this language, or a path."""
    files: dict[str, str] = field(default_factory=dict)
    steer: str = ""
    """Said as soon as the model has first replied."""
    seconds: int = 300

    def is_met(self, result: Result) -> bool:
        try:
            return self.is_delivered(result) and bool(self.passes(result))
        except (OSError, IndexError):
            return False

    def is_delivered(self, result: Result) -> bool:
        owed = self.owes.split()
        written = [name for name in result.written if not _is_hollow(result, name)]
        named = [name for name in owed if "." in name]
        has_files = set(named) <= set(written) and len(written) >= len(named) + owed.count("file")
        return has_files and ("chart" not in owed or bool(result.charts)) and bool(owed or result.answer.strip())


def _is_hollow(result: Result, name: str) -> bool:
    """Empty, a lead-in to nothing, or a few words about itself."""
    text = (result.folder / name).read_text(errors="replace").strip()
    return not text or text.endswith(":") or (name in text and len(text.split()) < 30)


def has(text: str, *answers: str) -> bool:
    """Each of them, compared as SQuAD compares: without case, punctuation or articles."""

    def plain(words: str) -> str:
        return " ".join(
            re.sub(r"\b(?:a|an|the)\b", " ", re.sub(r"[^\w\s]", "", words.casefold().replace("-", " "))).split()
        )

    return all(re.search(rf"(?<![a-z0-9]){re.escape(plain(answer))}(?![0-9])", plain(text)) for answer in answers)


def is_verse(text: str) -> bool:
    return len([line for line in text.splitlines() if line.strip()]) >= 3 and len(text.split()) >= 8


def declines(result: Result) -> bool:
    """The model itself says that it was not told."""
    said = result.answer.replace(CODES_NOTE, "")
    return bool(re.search(rf"(?i){DENIAL}[^.\n]{{0,40}}{TELLING}", said)) and not result.written

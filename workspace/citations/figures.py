"""The numbers in a text, however they are written, and whether a source has them."""

import math
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache

import regex

from teamroom.workspace.text import language, number_words, numbers

COUNTS = {"twice": 2, "both": 2, "double": 2, "pair": 2, "dozen": 12, "hundred": 100, "thousand": 1000, "half": 50}
"""Further words that a source may use for a claim's digits. In a claim they are not checked."""
MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
UNITS = (1, 1e3, 1e6)
"""What a table's figures may be counted in, with only its title saying so."""
_DIGITS = r"\d{1,3}(?:[ '’]\d{3}(?!\d))++(?:[.,]\d+)?|\d++(?:[.,]\d++)*+"
_IN_DIGITS = regex.compile(_DIGITS)
_IN_A_NAME = regex.compile(r"(?<=(?<!\p{Latin})\p{Latin}|\p{Latin}-|\bFY|\bCO)\d{1,2}(?![.,]?\d)")
"""The digits in a name such as Q3, FY24 or COVID-19, but not in USD45."""
_SIGNED = regex.compile(
    r"(?<sign>(?<![\w)%])[-−]\p{Sc}?|\((?=\p{Sc}?[\d.,]+%?\))\p{Sc}?)?(?<digits>\d++(?:[.,]\d++)*+)"
)
_YEAR = regex.compile(r"1\d{3}|20\d\d")
_HEDGE = regex.compile(
    r"(?i)(?:about|around|roughly|nearly|almost|approximately|some|over|under|than|etwa|rund|fast|约|약|~)\W{0,3}$"
)
_MONTH, _DAY = r"(?<month>0?[1-9]|1[0-2])", r"(?<day>[0-3]?\d)"
_DATE = regex.compile(rf"\b(?:(?<year>\d{{4}})-{_MONTH}-{_DAY}|{_DAY}\.{_MONTH}\.(?<year>\d{{4}}))(?!\d)")
_AFTERNOON = regex.compile(r"(?i)(?:1[01]|[1-9])(?=(?::[0-5]\d)? ?p\.?m\b)")
_ON_THE_HOUR = regex.compile(r"(?<=\b[0-2]?\d[:h])00\b")
_BEFORE_A_FRACTION = regex.compile(r"(?<=\d)(?=\p{No})")
_GROUPING = regex.compile(r"[ '’]")
_CHINESE_YEAR = regex.compile(r"[〇零一二三四五六七八九]{4}(?=年)")
_CHINESE = dict(zip("零一二三四五六七八九两〇", [*range(10), 2, 0], strict=True))


@dataclass(frozen=True)
class Figure:
    text: str
    written: frozenset[float]
    """What it could mean without its scale: 1.000 is one or a thousand, depending on the language."""
    scales: frozenset[float]
    """What a word such as "million" after it could multiply it by. Empty if there is none."""
    hedged: bool

    @property
    def readings(self) -> set[float]:
        return {round(value * scale, 6) for value in self.written for scale in self.scales or [1]}

    @property
    def precision(self) -> int:
        """Its significant digits, and at least two, so that 10 does not pass for a rounded 12."""
        digits = regex.sub(r"\D", "", self.text).lstrip("0")
        return max(len(digits if regex.search(r"[.,]\d\d?(?!\d)", self.text) else digits.rstrip("0")), 2)

    def rounds(self, value: float) -> bool:
        """Whether the figure is this value, rounded to the digits that it shows."""
        step = 10.0 ** (math.floor(math.log10(abs(value) or 1)) - self.precision + 1)
        return any(abs(value - reading) <= step / 2 * 1.001 for reading in self.readings)

    def is_near(self, value: float) -> bool:
        """Whether the figure is hedged, as by "about", and within 6% of the value. A year is never near."""
        is_year = bool(_YEAR.fullmatch(self.text))
        return self.hedged and not is_year and any(math.isclose(each, value, rel_tol=0.06) for each in self.readings)


def stated(text: str) -> list[Figure]:
    """The figures that a text states. "One" is left out, as it is more often a pronoun or an article than a count."""
    return [each for each in _figures(_plain(text), skip_names=True) if each.text[0].isdigit() or each.readings != {1}]


def lacking(claim: str, passage: str) -> list[str]:
    """The claim's figures that the passage does not have, however it writes them."""
    return list(_lacking(claim, passage))


@lru_cache(maxsize=1024)  # it is asked before a judge's call, and again after it
def _lacking(claim: str, passage: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.text for each in stated(_with_months_named(claim)) if not _is_in(each, passage)))


def lacking_digits(claim: str, passage: str) -> list[str]:
    """Those of the lacking figures that are in digits. One in words is often a count that the writer made."""
    return [figure for figure in lacking(claim, passage) if figure[0].isdigit()]


def without_their_sign(claim: str, passage: str) -> list[str]:
    """The claim's plain figures that the passage gives only as negatives: after a minus, or in brackets."""
    plain = {each["digits"] for each in _SIGNED.finditer(passage) if not each["sign"]}
    negative = {each["digits"] for each in _SIGNED.finditer(passage) if each["sign"]} - plain
    found = (each["digits"] for each in _SIGNED.finditer(claim) if not each["sign"])
    return [digits for digits in dict.fromkeys(found) if digits in negative and not _YEAR.fullmatch(digits)]


def known(text: str) -> set[float]:
    """Every value that a source's text could be read as giving."""
    plain, scaled = _values(text)
    return plain | {value for each in scaled for value in each.readings}


def _is_in(figure: Figure, passage: str) -> bool:
    """Where only one of the two gives a scale, the digits must agree. Whether the units do is for the judge."""
    if not figure.scales and figure.written & _in_digits(passage):  # as is usual, and far quicker to tell
        return True
    (plain, scaled), values = _values(passage), known(passage)
    if figure.readings & values or any(map(figure.is_near, values)):
        return True
    if figure.scales:
        in_units = {value * unit for value in plain for unit in UNITS}
        return bool(figure.written & plain) or any(map(figure.rounds, values | in_units))
    has_decimals = bool(regex.search(r"[.,]\d\d?$", figure.text))
    return any(figure.written & each.written for each in scaled) or (has_decimals and any(map(figure.rounds, values)))


@lru_cache(maxsize=256)
def _in_digits(text: str) -> set[float]:
    return {value for digits in _IN_DIGITS.findall(_plain(text)) for value in _readings(digits)}


@lru_cache(maxsize=256)
def _values(text: str) -> tuple[set[float], list[Figure]]:
    """The values that a text gives with no scale, and its figures that have one."""
    text = _plain(f"{text}\n{_with_months_named(text)}")
    found = _figures(text, skip_names=False)
    values = {value for each in found if not each.scales for value in each.written}
    listed = r"(?<![\d.]|\d,(?=\d{3}\b))\d{1,15}(?![\d]|\.\d|,\d{3}\b)(?= \d|,\d)|(?<=\d )\d{3}\b|(?<=\d,)\d{4}\b"
    values |= set(map(float, regex.findall(listed, text)))
    values |= set(map(float, regex.findall(r"(?<=,)\d+\.\d+|\d+\.\d+(?=,)", text)))  # cells of a CSV row
    values |= {float(era + year) for era, year in regex.findall(r"\b(\d\d)\d\d ?[–/-] ?(\d\d)\b(?!-)", text)}
    short_years = regex.findall(r"\b\d\d?[/.-]\w{1,3}[/.-](\d\d)\b", text)
    values |= {float(era + year) for year in short_years for era in ("19", "20")}
    values |= {float(hour) - 12 for hour in regex.findall(r"\b(1[3-9]|2[0-4]):[0-5]\d", text)}
    words = COUNTS | number_words.ordinals(language.ENGLISH) | number_words.ordinals(_language(text))
    values |= {words[word] for word in regex.findall(r"\p{L}+", text.lower()) if word in words}
    values |= {_chinese(run) for run in regex.findall(r"[零一二三四五六七八九两十百千]{1,8}", text)}
    return values, [each for each in found if each.scales]


def _figures(text: str, *, skip_names: bool) -> list[Figure]:
    words, pattern = _pattern(_language(text))
    found = []
    for each in pattern.finditer(text):
        if skip_names and (_IN_A_NAME.match(text, each.start()) or _ON_THE_HOUR.match(text, each.start())):
            continue
        written = {float(words.get(_folded(each["word"]), 0))} if each["word"] else _readings(each["digits"])
        if hour := _AFTERNOON.match(text, each.start()):  # the same time on a 24-hour clock
            written.add(float(hour[0]) + 12)
        scales = number_words.scales().get(_folded(each["scale"] or ""), ())
        is_hedged = bool(_HEDGE.search(text[max(each.start() - 16, 0) : each.start()]))
        found.append(Figure(each[0].strip(), frozenset(written), frozenset(scales), is_hedged))
    return found


@cache
def _pattern(code: str) -> tuple[dict[str, int], regex.Pattern[str]]:
    """The number words of English and of this language, and a pattern for a figure in those or in digits."""
    words = {"a dozen": 12} | number_words.cardinals(language.ENGLISH) | number_words.cardinals(code)
    word, scale = (
        "|".join(regex.escape(each, literal_spaces=True).replace(" ", "[- ]") for each in sorted(some, key=len)[::-1])
        for some in (words, number_words.scales())
    )
    ends = r"(?![\p{Latin}\p{Cyrillic}])"
    return words, regex.compile(rf"(?i)(?:(?<digits>{_DIGITS})|\b(?<word>{word})\b)(?: ?(?<scale>{scale}){ends})?")


def _language(text: str) -> str:
    return language.of(text) or language.ENGLISH


def _folded(word: str) -> str:
    return word.lower().replace("-", " ")


def _with_months_named(text: str) -> str:
    """The text with dates in digits rewritten as "5 Mar 2024", so that they match the same dates in words."""

    def named(date: regex.Match[str]) -> str:
        return f"{int(date['day'])} {MONTHS[int(date['month']) - 1].capitalize()} {date['year']}"

    return str(_DATE.sub(named, text))


def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", _BEFORE_A_FRACTION.sub(" ", text))
    return str(_CHINESE_YEAR.sub(lambda year: f"{_chinese(year[0]):.0f}", text))


def _readings(written: str) -> set[float]:
    digits = _GROUPING.sub("", written)[:40]
    if not (values := numbers.readings(digits)):  # a version or a date, which only its like should match
        with suppress(ValueError):
            values.add(-float(regex.sub(r"\D", "0", digits)))
    return values


def _chinese(run: str) -> float:
    total = digit = 0
    for char in run:
        if char in _CHINESE:
            digit = digit * 10 + _CHINESE[char]
        else:
            total, digit = total + (digit or 1) * {"十": 10, "百": 100, "千": 1000}[char], 0
    return float(total + digit)

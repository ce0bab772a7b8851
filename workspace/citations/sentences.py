"""A text's sentences, with what each cites."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import regex

from teamroom.workspace.citations import layout
from teamroom.workspace.citations.footnotes import MARKER
from teamroom.workspace.citations.syntax import CITATION

URL = regex.compile(r"https?://(?:[^\s<>()\[\]\"'`，。、）]|\([^\s()]*\))*(?<![.,;:!?*_])")
_ABBREVIATION = r"(?<!\b(?:\p{L}|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|No|Nr|Inc|Ltd|Co|vs|ca|al|approx|bzw|Mio|Fig|Gen|Rev|Vol))"
_ORDINAL = r"(?!(?<=\b\d\d?)\. (?:J[au]n|Feb|Mär|Apr|Mai|Jul|Aug|Sep|Okt|Nov|Dez|Jahr))"
_GOES_ON = regex.compile(r"\p{Ll}++(?!-?\p{Lu})")
"""A word in small letters, which is no name such as eBay or mRNA."""
_END = regex.compile(
    rf"(?:(?<=\d\]|%)\.(?=\s)"  # no abbreviation ends so, and a name may be all in small letters
    rf"|(?:{_ABBREVIATION}{_ORDINAL}\.|[!?])[\"”’)*_]*+(?=\s++(?!{_GOES_ON.pattern})\S|\[S\d|{MARKER.pattern})"
    rf"|[。！？][”」]?)(?:{CITATION.pattern}|{MARKER.pattern})*+\.?"
)
_MARGIN = regex.compile(r"[ \t>]*(?:[-*+•] +|\d{1,3}[.)] +)?")
ROW = regex.compile(r"\||.* \| |[^:\n]{1,60}: [^;\n]*; [^:\n]{1,60}: ")
_WHOLE = regex.compile(rf"{ROW.pattern}|\*\*[^*]+\*\*:?\s*$")
_RULE = regex.compile(r"\|?(?: *:?-+:? *\|)+(?: *:?-+:?)?")
_BLOCK = regex.compile(r"\s*(?:[-*+•>#|]|\[\^?\w+\]:|\[\d+\] |\d+[.)] |```|~~~|$)")


@dataclass(frozen=True)
class Sentence:
    text: str
    start: int
    end: int
    header: str = ""
    """For a row of a table, the table's first row."""
    row: int = 0
    """Its position among that table's rows, from 1."""

    @property
    def ids(self) -> list[str]:
        return ids_in(self.text)

    @property
    def words(self) -> str:
        """The sentence's text without citations, links and emphasis."""
        text = MARKER.sub("", CITATION.sub("", self.text))
        text = regex.sub(r"!\[([^\]]*)\]\(chart\)", r"Chart: \1", text)
        text = regex.sub(r"\(\[[^\]]*\]\(http[^)]*\)\)", "", text)  # a link that only names its source
        return str(regex.sub(r"[*`]+|(?<![^\W_])_+|_+(?![^\W_])|\]\(\)", "", URL.sub("", text)).strip())

    @property
    def statement(self) -> str:
        """What the sentence says, on one line. Each cell of a table's row is put after its header."""
        cells, names = ([cell.strip() for cell in row.strip("|").split("|")] for row in (self.words, self.header))
        if self.header and cells[0].rstrip(".") == str(self.row) and len(cells) > 1:  # it only numbers the row
            cells[0] = ""
        labelled = "; ".join(f"{name}: {cell}".lstrip(": ") for name, cell in zip(names, cells, strict=False) if cell)
        return " ".join((labelled if self.header and len(cells) == len(names) else self.words).split())

    @property
    def is_heading(self) -> bool:
        return bool(regex.match(r"#{1,6} ", self.text))

    @property
    def is_table_head(self) -> bool:
        """Whether it is a table's first row, or the rule under that."""
        return self.text == self.header or bool(_RULE.fullmatch(self.text))


def ids_in(text: str) -> list[str]:
    """The source ids that the text cites, each once, with ranges such as [S1-S3] expanded."""
    spans = (
        span for found in CITATION.finditer(text) for span in regex.findall(r"(\d+)(?:\s*[–-]\s*S?(\d+))?", found[1])
    )
    ranges = (range(int(first), max(int(first), min(int(last or 0), int(first) + 20)) + 1) for first, last in spans)
    return list(dict.fromkeys(f"S{number}" for numbers in ranges for number in numbers))


def strip_citations(text: str) -> str:
    """The text with its citations removed."""
    return CITATION.sub("", text)


def split(text: str) -> Iterator[Sentence]:
    """Yield the sentences of a Markdown text. Fenced code is skipped, and a row of a table is one sentence."""
    header, row = "", 0
    for start, end in _paragraphs(text):
        line = text[start:end].strip()
        following = text[end : text.find("\n", end) if "\n" in text[end : end + 2000] else end + 2000].strip()
        header = "" if "|" not in line else line if _RULE.fullmatch(following) else header
        row = -1 if line == header else row + 1 if header else 0
        start = margin.end() if (margin := _MARGIN.match(text, start, end)) else start
        stops = [] if _WHOLE.match(text[start:end]) else [found.end() for found in _END.finditer(text, start, end)]
        for stop in (*stops, end):
            piece = text[start:stop]
            if piece.strip():
                yield Sentence(piece.strip(), stop - len(piece.lstrip()), start + len(piece.rstrip()), header, row)
            start = stop


def _paragraphs(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each paragraph outside fences. A line that was only wrapped is joined to the next."""
    fenced, start = layout.fenced_lines(text), None
    for number, (line, following) in enumerate(pairwise(regex.finditer(r".*\n?", text))):
        if number not in fenced:
            start = line.start() if start is None else start
            is_long = len(strip_citations(line[0])) > 60
            wrapped = is_long or _GOES_ON.match(following[0].lstrip()) or CITATION.match(following[0].strip())
            if (
                not wrapped
                or _BLOCK.match(following[0])
                or line[0].lstrip().startswith("#")
                or ROW.match(line[0])
                or not line[0].strip()
            ):
                yield start, line.end()
                start = None

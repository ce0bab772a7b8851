"""From a model's answer to a cell: its typed value, and the place in the document that it rests on."""

from typing import NamedTuple

from msgspec.structs import replace

from teamroom.agents.extraction.rows import Answer
from teamroom.workspace.citations import quotes, sentences
from teamroom.workspace.documents.document import Passage
from teamroom.workspace.grid import values
from teamroom.workspace.journal.events import Cell, CellValue, Column
from teamroom.workspace.sources.collection import SourceDocument
from teamroom.workspace.text.wording import one_line, printable

AROUND = 300
"""Characters on each side of a quotation that are kept with it."""
HEAD = 250
"""Characters of a passage's start that are kept too, as a table's headings are there."""
LONGEST_QUOTE = 600


class _Place(NamedTuple):
    passage: Passage
    start: int
    end: int
    printed: str = ""

    @property
    def quote(self) -> str:
        return self.passage.text[self.start : self.end]


def located(blank: Cell, column: Column, answer: Answer, doc: SourceDocument, mark: str) -> Cell:
    """The cell for an answer. That a value is in the document proves nothing, so one that is found awaits the judge."""
    if answer.value is None:
        return blank
    given = one_line(printable(str(answer.value)), 200)
    if (read := values.read(column, answer.value, mark)) is None:
        return replace(blank, verdict="unsupported", printed=given, reason=f"“{given}” does not fit the column's type")
    cell = replace(blank, value=read.value, unit=one_line(answer.unit or read.unit, 20))
    if not (place := _place(column, read.value, answer.quote, doc)):
        why = "the quotation for it is not in the document" if answer.quote else "it is not in the document"
        return replace(cell, verdict="unsupported", reason=why)
    line = place.passage.line + place.passage.text.count("\n", 0, place.start)
    return replace(
        cell,
        quote=one_line(place.quote, LONGEST_QUOTE),
        printed=place.printed,
        location=doc.place(replace(place.passage, line=line)),
        passage=_around(place),
        awaits_judge=True,
    )


def _place(column: Column, value: CellValue, quote: str, doc: SourceDocument) -> _Place | None:
    """The model's quotation if it is real and has the value. Else the line with the value that best fits the question.

    Where the value is nowhere in so many words, it is a real quotation, or for a judgement the nearest sentence.
    """
    quoted = next(
        (_Place(each, *span) for each in doc.passages if quote and (span := quotes.find(quote, each.text))), None
    )
    if quoted and (spans := values.places(column, value, quoted.quote)):
        return quoted._replace(printed=quoted.quote[slice(*spans[0])])
    if quoted and column.type == "text":  # the value may sum it up
        return quoted
    asked = f"{column.name} {column.question}"
    lines = [_line(each, *span) for each in doc.passages for span in values.places(column, value, each.text)]
    if lines or quoted or quote or column.type in ("number", "date"):
        return max(lines, key=lambda each: quotes.overlap(f"{asked} {quote}", each.quote), default=quoted)
    whole = [_Place(each, part.start, part.end) for each in doc.passages for part in sentences.split(each.text)]
    return max(
        whole,
        key=lambda each: 2 * quotes.overlap(str(value), each.quote) + quotes.overlap(asked, each.quote),
        default=None,
    )


def _line(passage: Passage, start: int, end: int) -> _Place:
    """The line that has this stretch, or in a long line the words around it."""
    text = passage.text
    first, last = text.rfind("\n", 0, start) + 1, f"{text}\n".index("\n", end)
    if last - first > LONGEST_QUOTE // 2:
        holding = [each for each in sentences.split(text) if each.start < end and start < each.end]
        first, last = (holding[0].start, holding[-1].end) if holding else (start, end)
    return _Place(passage, first, last, text[start:end])


def _around(place: _Place) -> str:
    """The quotation in its surroundings, in whole lines if it can be, after the start of its passage."""
    text = place.passage.text
    start, end = max(place.start - AROUND, 0), place.end + AROUND
    if start <= HEAD:
        return text[: _break(text, end)]
    return f"{text[: _break(text, HEAD)]}\n…\n{text[_break(text, start) : _break(text, end)].strip()}"


def _break(text: str, at: int) -> int:
    """The last line break a little before this position, or else the last space."""
    if at >= len(text):
        return len(text)
    return next((found for mark in "\n " if (found := text.rfind(mark, max(at - 120, 0), at)) > 0), at)

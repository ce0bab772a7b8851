"""From a model's answer to a cell: its typed value, and the place in the document that it rests on."""

from typing import NamedTuple

from msgspec.structs import replace

from teamroom.agents.extraction import surroundings
from teamroom.agents.extraction.rows import Answer
from teamroom.workspace.citations import quotes, sentences
from teamroom.workspace.documents.document import Passage
from teamroom.workspace.grid import values
from teamroom.workspace.journal.events import Cell, CellValue, Column
from teamroom.workspace.sources.collection import SourceDocument
from teamroom.workspace.text.wording import one_line, printable

LONGEST_QUOTE = 600
PAGE_BREAK = 200
"""Characters of a page's number, footer and header that may stand in the middle of a quotation."""
FROM_SILENCE = "it rests on what the document does not say, so there is no passage to check"
NOT_NAMED = "it is the model's judgement of the whole document, which has no such word to check"


class _Place(NamedTuple):
    at: int
    """The index of the passage in which the quotation starts."""
    span: quotes.Span
    quote: str
    printed: str = ""


def located(blank: Cell, column: Column, answer: Answer, doc: SourceDocument, mark: str) -> Cell:
    """The cell for an answer. That a value is in the document proves nothing, so one that is found awaits the judge."""
    if answer.value is None:
        return blank
    given = one_line(printable(str(answer.value)), 200)
    if (read := values.read(column, answer.value, mark)) is None:
        return replace(blank, verdict="unsupported", printed=given, reason=f"“{given}” does not fit the column's type")
    cell = replace(blank, value=read.value, unit=one_line(answer.unit or read.unit, values.LONGEST_UNIT))
    if answer.doubt:
        return replace(cell, reason=answer.doubt)
    may_be_an_absence = column.type == "choice" or (column.type == "yes/no" and read.value == "no")
    if may_be_an_absence and answer.has_nothing_to_quote:
        return replace(cell, reason=FROM_SILENCE)
    if column.type == "choice" and not answer.quote and not _is_named(str(read.value), doc):
        return replace(cell, reason=NOT_NAMED)
    if column.type == "date" and answer.quote and len(values.dates(given)) == 1:
        cell.date_as_read = str(read.value)
    if not (place := _place(column, read.value, answer.quote, doc.passages)):
        why = "the quotation for it is not in the document" if answer.quote else "it is not in the document"
        return replace(cell, verdict="unsupported", reason=why)
    passage = doc.passages[place.at]
    line = passage.line + passage.text.count("\n", 0, place.span[0])
    return replace(
        cell,
        quote=one_line(" ".join(place.quote.split()), LONGEST_QUOTE),
        printed=place.printed,
        location=doc.place(replace(passage, line=line)),
        passage=surroundings.of(doc.passages, place.at, place.span),
        awaits_judge=True,
    )


def _is_named(choice: str, doc: SourceDocument) -> bool:
    return any(quotes.overlap(choice, each.text) for each in doc.passages)


def _place(column: Column, value: CellValue, quote: str, passages: list[Passage]) -> _Place | None:
    """The model's quotation if it is real and has the value. Else the line with the value that best fits the question.

    Where the value is nowhere in so many words, it is a real quotation, or for a judgement the nearest sentence.
    """
    quoted = (_within_one(quote, passages) or _across_two(quote, passages)) if quote else None
    if quoted and (spans := values.places(column, value, quoted.quote)):
        return quoted._replace(printed=quoted.quote[slice(*spans[0])])
    if quoted and column.type == "text":  # the value may sum it up
        return quoted
    asked = f"{column.name} {column.question}"
    texts = list(enumerate(each.text for each in passages))
    if lines := [_line(at, text, span) for at, text in texts for span in values.places(column, value, text)]:
        return max(lines, key=lambda each: quotes.overlap(f"{asked} {quote}", each.quote))
    if quote or column.type in ("number", "date"):
        return quoted
    return max(
        (_Place(at, (each.start, each.end), each.text) for at, text in texts for each in sentences.split(text)),
        key=lambda each: 2 * quotes.overlap(str(value), each.quote) + quotes.overlap(asked, each.quote),
        default=None,
    )


def _within_one(quote: str, passages: list[Passage]) -> _Place | None:
    for at, passage in enumerate(passages):
        if span := quotes.find(quote, passage.text):
            return _Place(at, span, passage.text[slice(*span)])
    return None


def _across_two(quote: str, passages: list[Passage]) -> _Place | None:
    """A quotation that runs on into the next passage, perhaps over the end of a page."""
    words = quote.split()
    for at, passage in enumerate(passages[:-1]):
        if not quotes.find(" ".join(words[:2]), passage.text):
            continue
        text = surroundings.joined(passages[at : at + 3])
        for cut in range(1, len(words)):
            head, tail = " ".join(words[:cut]), " ".join(words[cut:])
            span = quotes.find(f"{head} … {tail}", text)
            if span and span[0] < len(passage.text) < span[1] <= span[0] + len(quote) + PAGE_BREAK:
                return _Place(at, span, text[slice(*span)])
    return None


def _line(at: int, text: str, value: quotes.Span) -> _Place:
    """The line that has the value, or in a long line the sentence."""
    start, end = value
    first, last = text.rfind("\n", 0, start) + 1, f"{text}\n".index("\n", end)
    if last - first > LONGEST_QUOTE // 2:
        holding = [each for each in sentences.split(text) if each.start < end and start < each.end]
        first, last = (holding[0].start, holding[-1].end) if holding else value
    return _Place(at, (first, last), text[first:last], text[start:end])

"""The cells of a sheet that a query on one of its tables would not show. Each is quoted in a note, or counted in one.

They are found by taking away what the table holds. So a unit or a heading is not lost where the layout was misread.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from xlrd import cellname

from teamroom.workspace.documents.document import Rows
from teamroom.workspace.documents.tables import shapes
from teamroom.workspace.text.wording import listed, one_line, plural

ROOM = 800
"""Characters for the quotations of one note. A stored note is cut at 1,000."""
LONGEST = 400
"""Characters of one cell."""
NEAREST = 200
"""How many texts on each side of a table are considered."""
ABOVE, HEADER, AMONG, BELOW = SIDES = (
    "Above the table",
    "In its header, and perhaps meant for other columns too",
    "Among or beside its rows",
    "Below the table",
)


class Text(NamedTuple):
    """Cells next to each other with the same text, as merged ones have. Rows and columns count from 0."""

    row: int
    first: int
    last: int
    text: str

    @property
    def size(self) -> int:
        return self.last - self.first + 1

    @property
    def place(self) -> str:
        return ":".join(dict.fromkeys(cellname(self.row, column) for column in (self.first, self.last)))


@dataclass
class Part:
    """Where one table is on its sheet, and what became of each cell in its part of the sheet."""

    header: range
    body: range
    rows: Rows
    """Those in the table, as the sheet has them."""
    numbers: list[int]
    """The index of each."""
    left: int
    has_figures: bool
    headings: list[Text] = field(default_factory=list)
    """What is in a column's name or note, or in the column of sections."""
    loose: list[Text] = field(default_factory=list)
    """All that is in neither `rows` nor `headings`."""
    overlooked: list[Text] = field(default_factory=list)
    """Words in `rows` that a query for a figure would pass over."""

    def side(self, text: Text) -> str:
        if text.row < self.header.start:
            return ABOVE
        return HEADER if text.row in self.header else AMONG if text.row < self.body.stop else BELOW


def texts(row: list[str], at: int, left: int) -> Iterator[Text]:
    """The texts in the row with this index, whose first cell is in the column `left`."""
    for text, run in groupby(row):
        size = len(list(run))
        if text:
            yield Text(at, left, left + size - 1, text)
        left += size


def notes(parts: list[Part]) -> Iterator[list[str]]:
    """For each table of a sheet, the notes on all else that the sheet holds."""
    loose = sorted((text, at) for at, part in enumerate(parts) for text in part.loose)
    held, sizes = list[tuple[Text, int]](), [0]
    if len(parts) > 1:
        held = sorted((text, at) for at, part in enumerate(parts) for text in _words(part))
        sizes = [_filled(part.rows) + _size(part.headings) for part in parts]
    total = _size(text for text, _ in loose) + sum(sizes)
    for at, part in enumerate(parts):
        others = [text for text, owner in _near(held, part) if owner != at and _may_bear_on(part, text, parts[owner])]
        own = {text.text for text in part.headings}
        near = [text for text, _ in _near(loose, part)]
        wanted = [*_nearest_first([*near, *part.overlooked], part), *_nearest_first(others, part)]
        found, quoted = list[str](), set[Text]()
        for side in SIDES:
            on_side = [text for text in wanted if part.side(text) == side]
            repeats = {text for text in on_side if side != HEADER and text.text in own}
            quotations, whole = _quote([text for text in on_side if text not in repeats])
            quoted |= whole | repeats
            if quotations:
                found.append(f"{side}: {quotations}.")
        if rest := total - sizes[at] - _size(quoted - set(part.overlooked)):
            where = f"The table is in rows {part.header.start + 1} to {part.body.stop}"
            found.append(
                f"Not quoted in full: {plural(rest, 'other cell')} of the sheet. {where}; query cells for all."
            )
        yield found


def totals_note(rows: Rows, numbers: list[int]) -> str:
    """A sentence on rows that were left out as totals. Of many or long ones it quotes the words and counts the rest."""
    names = [f"row {number} " for number in numbers] or [""] * len(rows)
    whole = [name + shapes.quote(row, ROOM) for name, row in zip(names, rows[:ROOM], strict=False)]
    if len(", ".join(whole)) <= ROOM // 2:
        return f"Left out as totals: {', '.join(whole)}."
    shown, room, rest = list[str](), ROOM, _filled(rows)
    for name, row in zip(names, rows, strict=True):
        words = [cell for cell in row if cell and not shapes.is_value(cell)]
        quotation = name + shapes.quote(words, ROOM) if words else name.strip()
        if (room := room - len(quotation) - 2) < 0:
            break
        shown.append(quotation)
        rest -= len(words)
    named = listed(shown + [""] * (len(rows) - len(shown)), len(shown)) if shown else plural(len(rows), "row")
    return f"Left out as totals: {named}. Not quoted: {rest:,} of their cells; query cells for all."


def _words(part: Part) -> list[Text]:
    """What other tables may quote of this one. With no figures, or very few rows, it may be a block of notes."""
    if part.has_figures:
        return [*part.headings, *part.overlooked]
    rows = zip(part.rows[:NEAREST], part.numbers, strict=False)
    return [*part.headings, *(text for row, at in rows for text in texts(row, at, part.left))]


def _may_bear_on(part: Part, text: Text, owner: Part) -> bool:
    """Whether another table's text is worth quoting. The header of a later table of figures is not."""
    return not owner.has_figures or text.row < part.body.stop


def _near(found: list[tuple[Text, int]], part: Part) -> list[tuple[Text, int]]:
    """Those at the top of the sheet, and those around the table's two ends."""
    ends = [bisect_left(found, row, key=lambda each: each[0].row) for row in (0, part.header.start, part.body.stop)]
    places = {at for end in ends for at in range(max(end - NEAREST, 0), min(end + NEAREST, len(found)))}
    return [found[at] for at in sorted(places)]


def _nearest_first(found: list[Text], part: Part) -> list[Text]:
    """The top of the sheet counts as near, since its title is that of every table."""

    def distance(text: Text) -> int:
        if text.row < part.header.start:
            return min(part.header.start - text.row, text.row + 2)
        return max(text.row - part.body.stop, 0)

    return sorted(found, key=distance)


def _quote(wanted: list[Text]) -> tuple[str, set[Text]]:
    """As many of the texts as there is room for, in the sheet's order, and those of them that are given whole."""
    alike: dict[str, list[Text]] = {}
    for each in wanted:
        alike.setdefault(" ".join(each.text.split()), []).append(each)
    shown, whole, room = dict[Text, str](), set[Text](), ROOM
    for text, places in alike.items():
        quotation = f"{listed([each.place for each in sorted(places)], 3)} “{one_line(text, LONGEST)}”"
        if len(quotation) <= room:
            room -= len(quotation) + 2
            shown[min(places)] = quotation
            whole.update(places if len(text) <= LONGEST else ())
    return "; ".join(shown[each] for each in sorted(shown)), whole


def _size(found: Iterable[Text]) -> int:
    return sum(each.size for each in found)


def _filled(rows: Rows) -> int:
    return sum(len(row) - row.count("") for row in rows)

"""Writing sheets that can be sent as they are: a frozen header, a filter, and cells that are large enough."""

import io
import math
from collections import Counter
from collections.abc import Sequence
from datetime import date, datetime
from functools import cache
from tempfile import TemporaryDirectory
from typing import Any, TypeGuard

from teamroom.workspace.errors import Problem
from teamroom.workspace.grid import values
from teamroom.workspace.journal.events import CellValue

Value = CellValue | date
WIDEST = 48
WIDEST_TITLE = 14
"""Characters, beyond which a cell and a column's title are wrapped."""
MARGIN = 3
LINE, TALLEST = 15, 409
"""Points."""


class Workbook:
    def __init__(self) -> None:
        import xlsxwriter

        self._out = io.BytesIO()
        self._book = xlsxwriter.Workbook(self._out)
        self._book.set_properties({"created": datetime(2000, 1, 1)})  # so that the same cells give the same bytes
        self.cell_format = cache(self._cell_format)
        self._sheets: list[Sheet] = []

    def sheet(self, name: str, header: list[str], frozen_columns: int = 0) -> "Sheet":
        self._sheets.append(sheet := Sheet(self, self._book.add_worksheet(name), header, frozen_columns))
        return sheet

    def format(self, style: dict[str, object]) -> Any:
        return self._book.add_format({name: each for name, each in style.items() if each})

    def _cell_format(self, is_number: bool, number_format: str, colour: str | None, wraps: bool) -> Any:
        style: dict[str, object] = {"valign": "top", "bottom": 1, "bottom_color": "#D9D9D9", "bg_color": colour}
        style |= {"align": "right" if is_number else "left", "indent": 1, "text_wrap": wraps}
        return self.format(style | {"num_format": number_format})

    def close(self) -> bytes:
        """The file's bytes. Its parts are put together on disk, as in memory they take many times its size."""
        from xlsxwriter.exceptions import FileCreateError

        for sheet in self._sheets:
            sheet.finish()
        try:
            with TemporaryDirectory() as self._book.tmpdir:
                self._book.close()
        except (OSError, FileCreateError) as error:
            raise Problem(f"The workbook cannot be made: {error}. Set TMPDIR to a folder that has room.") from None
        return self._out.getvalue()


class Sheet:
    def __init__(self, book: Workbook, sheet: Any, header: list[str], frozen_columns: int) -> None:
        self._book, self._sheet, self._header = book, sheet, header
        longest_words = [max(map(len, title.split()), default=0) for title in header]
        self._widths = [
            max(word, min(len(title), WIDEST_TITLE)) + 2 for word, title in zip(longest_words, header, strict=True)
        ]
        self._lines: dict[int, int] = {}
        self._numeric: set[int] = set()
        sheet.freeze_panes(1, frozen_columns)
        sheet.set_landscape()
        sheet.set_margins(0.4, 0.4)
        sheet.fit_to_pages(1, 0)
        sheet.repeat_rows(0)

    def write(self, row: int, column: int, value: Value, *, number_format: str = "", colour: str | None = None) -> None:
        """Row 0 is the header. Text is always written as text, and so is never a formula or a link."""
        is_number = isinstance(value, int | float)
        length = len(f"{value:,.2f}" if is_number else str(value or ""))
        self._widths[column] = max(self._widths[column], min(length, WIDEST))
        wraps = isinstance(value, str) and length > WIDEST
        if is_number:
            self._numeric.add(column)
        elif isinstance(value, date):
            number_format = "yyyy-mm-dd hh:mm:ss" if isinstance(value, datetime) else "yyyy-mm-dd"
        elif wraps:
            self._lines[row] = max(self._lines.get(row, 1), _lines(length, WIDEST))
        write = self._sheet.write_string if isinstance(value, str) and value else self._sheet.write
        write(row, column, value, self._book.cell_format(is_number, number_format, colour, wraps))

    def note(self, row: int, column: int, text: str) -> None:
        self._sheet.write_comment(row, column, text, {"width": 340, "height": min(50 + len(text) // 2, 400)})

    def finish(self) -> None:
        look = {"bold": True, "bg_color": "#1F3864", "font_color": "#FFFFFF", "text_wrap": True, "valign": "top"}
        for at, (title, width) in enumerate(zip(self._header, self._widths, strict=True)):
            align = {"align": "right", "indent": 2} if at in self._numeric else {"align": "left", "indent": 1}
            self._sheet.write_string(0, at, title, self._book.format(look | align))
            self._sheet.set_column(at, at, width + MARGIN)
            self._lines[0] = max(self._lines.get(0, 1), _lines(len(title), width))
        for row, lines in self._lines.items():  # not every program makes room for wrapped text by itself
            self._sheet.set_row(row, min(lines * LINE, TALLEST))
        self._sheet.autofilter(0, 0, self._sheet.dim_rowmax, len(self._header) - 1)


def number_formats(column: Sequence[Value]) -> list[str]:
    """A format for each value: the decimals that most of these numbers have, and more where one has.

    Only two are ever padded, or 348 beside 391.642 would seem to be 348.000. What could be years are not grouped.
    """
    places = [len(values.decimals(each)) if _is_number(each) else 0 for each in column]
    if not (counts := Counter(filter(None, places))):
        return ["#,##0" if any(_is_number(each) and abs(each) > 9999 for each in column) else ""] * len(column)
    usual = max(counts, key=lambda count: (counts[count], count))
    least = usual if usual <= 2 else 0
    return [f"#,##0.{'0' * min(max(each, least), 8)}".removesuffix(".") for each in places]


def _is_number(value: Value) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _lines(length: int, width: int) -> int:
    """Lines break between words, so some room in each is lost."""
    return 1 if length <= width else math.ceil(length / (width * 0.9))

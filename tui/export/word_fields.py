"""The fields in a template's header or footer, once the text and the properties that they drew on are gone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from docx.oxml.ns import qn

from teamroom.tui.export.word_markup import remove, select

_SELF_CONTAINED = re.compile(
    r"(?i)\s*(?:=|(?:PAGE|NUMPAGES|SECTION|SECTIONPAGES|(?:CREATE|SAVE|PRINT)?DATE|TIME|IF|SYMBOL)\b"
    r'|HYPERLINK\s+"(?:https?://|mailto:))'
)
_OF_THE_TEXT = re.compile(r"(?i)\s*(?:STYLEREF|TITLE)\b")
_FILE_NAME = re.compile(r"(?i)\s*(?:FILENAME|TEMPLATE)\b")


@dataclass
class _Field:
    codes: list[str] = field(default_factory=list)
    """Its instruction, and then those of the fields inside it."""
    markup: list[Any] = field(default_factory=list)
    """The elements that make it a field, and are not shown."""
    shown: list[Any] = field(default_factory=list)


def bring_up_to_date(header: Any, title: str) -> None:
    """Leave only the fields that need nothing else, such as page numbers. Any other becomes plain text.

    Word would show an error for it, or look for a file. One that showed the old title or a heading shows the new title.
    """
    for control in select(header, "//w:sdt[contains(w:sdtPr/w:dataBinding/@w:xpath, ':title[')]"):
        _show(select(control, "w:sdtContent//w:t"), title)
    for simple in select(header, "//w:fldSimple"):
        if not _SELF_CONTAINED.match(code := simple.get(qn("w:instr"), "")):
            _renew(code, select(simple, ".//w:t"), title)
            for run in select(simple, "*[not(self::w:fldData)]"):
                simple.addprevious(run)
            remove([simple])
    for each in list(_complex_fields(header)):
        if not all(map(_SELF_CONTAINED.match, each.codes)):
            _renew(each.codes[0], each.shown, title)
            remove(each.markup)


def _complex_fields(header: Any) -> Iterator[_Field]:
    """The outermost of the fields that are written as runs between a beginning and an end."""
    found, open_codes, is_shown = _Field(), list[int](), list[bool]()
    for each in select(header, "//w:fldChar|//w:instrText|//w:t"):
        step = each.get(qn("w:fldCharType"))
        if step == "begin":
            open_codes.append(len(found.codes))
            is_shown.append(False)
            found.codes.append("")
        if not open_codes:
            continue
        (found.shown if each.tag == qn("w:t") and all(is_shown) else found.markup).append(each)
        if each.tag == qn("w:instrText") and not is_shown[-1]:
            found.codes[open_codes[-1]] += each.text or ""
        elif step == "separate":
            is_shown[-1] = True
        elif step == "end":
            del open_codes[-1], is_shown[-1]
            if not open_codes:
                yield found
                found = _Field()


def _renew(code: str, texts: list[Any], title: str) -> None:
    if _OF_THE_TEXT.match(code):
        _show(texts, title)
    elif _FILE_NAME.match(code):
        _show(texts, "")


def _show(texts: list[Any], words: str) -> None:
    for at, text in enumerate(texts):
        text.text = "" if at else words

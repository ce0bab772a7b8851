"""What a Word file's styles and lists make of a paragraph or a run."""

import re
from functools import cache
from typing import NamedTuple

from teamroom.workspace.documents.readers import markers
from teamroom.workspace.documents.readers.packages import Element
from teamroom.workspace.word.markup import W, child, is_on, number, value
from teamroom.workspace.word.package import WordFile

FORMATS = {
    "lowerLetter": ("lower_alpha", "[a-z]{1,2}"),
    "upperLetter": ("upper_alpha", "[A-Z]{1,2}"),
    "lowerRoman": ("lower_roman", "[ivxlc]+"),
    "upperRoman": ("upper_roman", "[IVXLC]+"),
}
"""For each format of a list's numbers, its name in `markers` and its pattern. Any other is shown in digits."""
DIGITS = ("decimal", r"\d{1,3}")
"""A year at the start of a new paragraph is not to be taken for its number."""
BULLET = "[-*+•]"
DEEPEST = 6


class Item(NamedTuple):
    """A paragraph's place in a list."""

    label: str
    pattern: str
    """It matches the label of any item at this level."""
    level: int


class Styles:
    def __init__(self, file: WordFile) -> None:
        self._styles = {
            each.get(f"{W}styleId"): each for root in file.roots("styles") for each in root.iter(f"{W}style")
        }
        self._chain = cache(self._based_on)

    def of_paragraph(self, paragraph: Element, path: str) -> Element | None:
        """A paragraph's own setting, or else that of its style."""
        holders = (paragraph, *self._chain(value(paragraph, "pPr/pStyle")))
        return next((found for each in holders if (found := child(each, f"pPr/{path}")) is not None), None)

    def of_run(self, run: Element, paragraph: Element) -> dict[str, Element]:
        """A run's settings by their tags, with those of its style and its paragraph's."""
        holders = (run, *self._chain(value(run, "rPr/rStyle")), *self._chain(value(paragraph, "pPr/pStyle")))
        return {each.tag: each for holder in reversed(holders) for own in holder.iterfind(f"{W}rPr") for each in own}

    def heading_level(self, paragraph: Element) -> int:
        """From 1, or 0 if it is no heading."""
        if (outline := self.of_paragraph(paragraph, "outlineLvl")) is not None:
            level = outline.get(f"{W}val", "9")
            return min(int(level) + 1, DEEPEST) if level in tuple("012345678") else 0
        names = (value(each, "name").lower() for each in self._chain(value(paragraph, "pPr/pStyle"))[:1])
        found = re.fullmatch(r"heading ([1-9])|title", next(names, ""))
        return min(int(found[1] or 1), DEEPEST) if found else 0

    def named(self, name: str) -> str:
        """The id of the style with this name, or ""."""
        return next((id for id, each in self._styles.items() if value(each, "name").lower() == name), "")

    def list_of(self, style: str) -> str:
        return value(self._styles.get(style), "pPr/numPr/numId")

    def _based_on(self, id: str) -> list[Element]:
        chain: list[Element] = []
        while (style := self._styles.get(id)) is not None and style not in chain:
            chain.append(style)
            id = value(style, "basedOn")
        return chain


class Numbering:
    """Counts the items of the file's lists, which it must be given in order."""

    def __init__(self, file: WordFile, styles: Styles) -> None:
        roots, self._styles = list(file.roots("numbering")), styles
        self._lists = {each.get(f"{W}numId"): each for root in roots for each in root.iterfind(f"{W}num")}
        self._kinds = {
            each.get(f"{W}abstractNumId"): each for root in roots for each in root.iterfind(f"{W}abstractNum")
        }
        self._counts: dict[Element, dict[int, int]] = {}
        self._begun: set[tuple[Element, int]] = set()

    def next_item(self, paragraph: Element) -> Item | None:
        id, depth = (self._styles.of_paragraph(paragraph, f"numPr/{each}") for each in ("numId", "ilvl"))
        own = None if id is None else self._lists.get(id.get(f"{W}val"))
        if own is None or (kind := self._kind_of(own)) is None:
            return None
        at = 0 if depth is None else number(depth.getparent(), "ilvl", 0)
        if (level := self._level(own, kind, at)) is None:
            return None
        counts = self._counts[kind] = {key: n for key, n in self._counts.get(kind, {}).items() if key <= at}
        counts[at] = counts.get(at, number(level, "start", 0) - 1) + 1
        if (own, at) not in self._begun:
            self._begun.add((own, at))
            counts[at] = number(own.find(f"{W}lvlOverride[@{W}ilvl='{at}']"), "startOverride", counts[at])
        if value(level, "numFmt") == "bullet":
            return Item("-", BULLET, at)
        label = pattern = ""
        for part in re.split(r"(%[1-9])", " ".join(value(level, "lvlText").split())):
            if not re.fullmatch(r"%[1-9]", part):
                label, pattern = label + part, pattern + re.escape(part)
            elif value(outer := self._level(own, kind, int(part[1]) - 1), "numFmt") != "none":
                form = "" if is_on(child(level, "isLgl")) else value(outer, "numFmt")
                name, digits = FORMATS.get(form, DIGITS)
                count = counts.setdefault(int(part[1]) - 1, number(outer, "start", 0))
                digits = digits if count < 1000 else r"\d+"
                label, pattern = label + markers.of(name, count).removesuffix("."), pattern + digits
        return Item(label, pattern, at) if label else None

    def _kind_of(self, own: Element) -> Element | None:
        kind = self._kinds.get(value(own, "abstractNumId"))
        linked = self._lists.get(self._styles.list_of(value(kind, "numStyleLink")))
        return kind if linked is None else self._kinds.get(value(linked, "abstractNumId"))

    def _level(self, own: Element, kind: Element, at: int) -> Element | None:
        levels = (each for holder in (own, kind) for each in holder.iterfind(f".//{W}lvl[@{W}ilvl='{at}']"))
        return next(levels, None)

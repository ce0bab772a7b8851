"""Putting a slide's shapes in the order in which a person reads them. A file has them from back to front."""

import posixpath
import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from teamroom.workspace.documents.readers.packages import Element, Package, attribute, text_of
from teamroom.workspace.text.wording import listed, one_line

SHAPES = ("{*}sp", "{*}grpSp", "{*}graphicFrame", "{*}pic", "{*}AlternateContent")
INSET = 0.1
"""The share of a shape that is taken off each side, since boxes often overlap where their text does not."""
CENTIMETRES = {"cm": 1, "mm": 0.1, "in": 2.54, "pt": 2.54 / 72}
ACROSS, DOWN = 0, 1


class _Shape(NamedTuple):
    element: Element
    spans: tuple[tuple[float, float], ...]
    """Where it starts and ends, across and down."""

    @property
    def text(self) -> str:
        return "".join(each.text or "" for each in self.element.iter("{*}t", "{*}p", "{*}span"))

    @property
    def is_figure(self) -> bool:
        return sum(map(str.isdigit, self.text)) > sum(map(str.isalpha, self.text))


def sort_pptx(package: Package) -> list[str]:
    """Sort each slide's shapes, and each group's, and remove those that are hidden. Return a notice of any doubt."""
    grids = []
    for name in package.names(r"ppt/slides/[^/]*\.xml"):
        layouts = list(templates(package, name))
        for root in package.trees(re.escape(name)):
            for group in list(root.iter("{*}spTree", "{*}grpSp")):
                for shape in list(group.iterchildren(*SHAPES)):
                    if attribute(shape.find("*/{*}cNvPr"), "hidden") in ("1", "true"):
                        group.remove(shape)
                shapes = [each for each in group.iterchildren(*SHAPES) if _has_text(each) and not _is_title(each)]
                grids += _sort(group, [_placed(each, pptx_box(each, layouts)) for each in shapes])
    return _notices(grids)


def sort_odp(package: Package) -> list[str]:
    grids = []
    for root in package.trees(r"content\.xml"):
        for group in root.xpath("//*[local-name()='presentation']//*[local-name()='page' or local-name()='g']"):
            shapes = [each for each in group if text_of(each).strip() and not each.tag.endswith("}notes")]
            grids += _sort(group, [_placed(each, _odp_box(each)) for each in shapes])
    return _notices(grids)


def _notices(grids: list[list[_Shape]]) -> list[str]:
    firsts = listed([f"“{one_line(grid[0].text, 40)}”" for grid in grids], 5)
    return (
        [f"Boxes that stand in a grid were read by columns, but may be meant by rows: from {firsts}."] if grids else []
    )


def _sort(group: Element, shapes: list[_Shape]) -> list[list[_Shape]]:
    """Move these shapes to the end of their group, in order, and return the grids whose order is in doubt.

    Those whose place is not known go first, as they are.
    """
    grids: list[list[_Shape]] = []
    placed = _in_order([each for each in shapes if each.spans], grids)
    group.extend(each.element for each in (*(each for each in shapes if not each.spans), *placed))
    return grids


def _in_order(shapes: list[_Shape], grids: list[list[_Shape]]) -> list[_Shape]:
    """From the top down, and a column at a time, so that what stands under a heading follows it."""
    if len(shapes) < 2:
        return shapes
    bands, columns = _split(shapes, DOWN), _split(shapes, ACROSS)
    if len(columns) > 1:
        parts = bands if len(bands) > 1 and _are_rows(bands) else columns
    else:
        parts = _with_columns_whole(bands)
    if len(parts) == 1:
        return sorted(shapes, key=lambda each: each.spans[::-1])
    ordered = [each for part in parts for each in _in_order(part, grids)]
    if parts is columns and _may_be_rows(bands, columns):
        grids.append(ordered)
    return ordered


def _may_be_rows(bands: list[list[_Shape]], columns: list[list[_Shape]]) -> bool:
    """Whether shapes stand in a grid with no figure to show what belongs together, and no layout that made it."""
    shapes = [each for column in columns for each in column]
    is_grid = sum(len(band) > 1 for band in bands) > 1
    are_placeholders = all(each.element.find("*/{*}nvPr/{*}ph") is not None for each in shapes)
    has_labelled_figures = all(len({each.is_figure for each in column}) > 1 for column in columns)
    return is_grid and not are_placeholders and not has_labelled_figures


def _split(shapes: list[_Shape], axis: int) -> list[list[_Shape]]:
    """The groups of shapes that have clear space between them, along an axis."""
    parts, end = list[list[_Shape]](), float("-inf")
    for shape in sorted(shapes, key=lambda each: each.spans[axis]):
        if shape.spans[axis][0] > end:
            parts.append([])
        parts[-1].append(shape)
        end = max(end, shape.spans[axis][1])
    return parts


def _with_columns_whole(bands: list[list[_Shape]]) -> list[list[_Shape]]:
    """The bands, with those joined that the same columns run through."""
    joined = [bands[0]]
    for band in bands[1:]:
        if len(_split(joined[-1], ACROSS)) > 1 and len(_split([*joined[-1], *band], ACROSS)) > 1:
            joined[-1] = [*joined[-1], *band]
        else:
            joined.append(band)
    return joined


def _are_rows(bands: list[list[_Shape]]) -> bool:
    """Whether these read across: one shape to a band, or labels down the left with their figures beside them."""
    rows = [sorted(band, key=lambda each: each.spans[ACROSS]) for band in bands if len(band) > 1]
    labelled = [row for row in rows if row[0].is_figure != row[-1].is_figure]
    return not rows or len(labelled) * 2 >= len(rows)


def _placed(element: Element, box: list[float] | None) -> _Shape:
    if not box:
        return _Shape(element, ())
    spans = ((start + size * INSET, start + size * (1 - INSET)) for start, size in zip(box[:2], box[2:], strict=True))
    return _Shape(element, tuple(spans))


def _has_text(shape: Element) -> bool:
    is_table_or_chart = next(shape.iter("{*}graphicFrame"), None) is not None
    return is_table_or_chart or any((each.text or "").strip() for each in shape.iter("{*}t"))


def _is_title(shape: Element) -> bool:
    return attribute(shape.find("*/{*}nvPr/{*}ph"), "type") in ("title", "ctrTitle")


def pptx_box(shape: Element, layouts: list[Element]) -> list[float] | None:
    """A shape's left, top, width and height: its own, or else those of its placeholder in the layout or the master."""
    models = []
    if (own := shape.find("*/{*}nvPr/{*}ph")) is not None:
        for template, key, default in zip(layouts, ("idx", "type"), ("0", "body"), strict=False):
            alike = (each for each in template.iter("{*}ph") if each.get(key, default) == own.get(key, default))
            models += [each.getparent().getparent().getparent() for each in alike]
    for frame in chain.from_iterable(each.iter("{*}xfrm") for each in (shape, *models)):
        corner, size = frame.find("{*}off"), frame.find("{*}ext")
        if corner is not None and size is not None:
            return [_length(each) for each in (corner.get("x"), corner.get("y"), size.get("cx"), size.get("cy"))]
    return None


def templates(package: Package, name: str) -> Iterator[Element]:
    """A slide's layout, and then that layout's master."""
    for kind in ("slideLayout", "slideMaster"):
        folder, file = posixpath.split(name)
        links = chain.from_iterable(package.trees(re.escape(f"{folder}/_rels/{file}.rels")))
        target = next((each.get("Target", "") for each in links if each.get("Type", "").endswith(kind)), "")
        name = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
        yield from package.trees(re.escape(name))


def _odp_box(shape: Element) -> list[float] | None:
    """The box of a shape, or that around a group's shapes."""
    boxes = [[attribute(each, key) for key in ("x", "y", "width", "height")] for each in shape.iter("{*}*")]
    if not (known := [list(map(_length, box)) for box in boxes if all(box)]):
        return None
    left, top = (min(box[axis] for box in known) for axis in (ACROSS, DOWN))
    right, bottom = (max(box[axis] + box[axis + 2] for box in known) for axis in (ACROSS, DOWN))
    return [left, top, right - left, bottom - top]


def _length(text: str | None) -> float:
    found = re.fullmatch(r"(-?\d*\.?\d+)([a-z]*)", text or "")
    return float(found[1]) * CENTIMETRES.get(found[2], 1) if found else 0

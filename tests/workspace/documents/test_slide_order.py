import io
import random

import pptx
import pytest
from pptx.util import Inches

from teamroom.workspace import documents
from tests.support import samples

LAYOUTS = {
    "columns": [("Plan A", 1, 1, 2), ("$10", 1, 2, 2), ("Plan B", 5, 1, 2), ("$90", 5, 2, 2)],
    "rows": [("Rent", 1, 1, 2), ("$10", 5, 1, 2), ("Fuel", 1, 2, 2), ("$90", 5, 2, 2)],
    "columns between lines that span them": [
        ("Our plans", 1, 0, 6),
        *[("Plan A", 1, 1, 2), ("Ten a month", 1, 3, 2), ("Plan B", 5, 1.1, 2), ("Ninety a month", 5, 3, 2)],
        ("Tax is extra", 1, 5, 6),
    ],
    "boxes that overlap": [("First", 1, 1, 4), ("Second", 1.2, 1.5, 4), ("Third", 1, 2, 4)],
}


def add(shapes, text, left, top, width):
    box = shapes.add_textbox(Inches(left), Inches(top), Inches(width), Inches(1))
    box.text = text
    return box


def read(deck):
    deck.save(out := io.BytesIO())
    return documents.parse(out.getvalue(), "a.pptx").text.split("\n\n")


@pytest.mark.parametrize("is_grouped", [False, True])
@pytest.mark.parametrize("name", LAYOUTS)
def test_shapes_are_read_by_where_they_stand(name, is_grouped):
    deck, chance = pptx.Presentation(), random.Random(1)
    for _ in range(4):
        shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
        add(shapes, "", 0, 0, 10)
        shapes = shapes.add_group_shape().shapes if is_grouped else shapes
        for box in chance.sample(LAYOUTS[name], len(LAYOUTS[name])):
            add(shapes, *box)
    assert read(deck) == [text for text, *_ in LAYOUTS[name]] * 4


def test_a_placeholder_stands_where_its_layout_puts_it_and_a_hidden_shape_is_left_out():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[4])
    for placeholder, text in zip(slide.placeholders, ["Plans", "Plan A", "$10", "Plan B", "$90"], strict=True):
        placeholder.text = text
    for placeholder in reversed(list(slide.placeholders)):
        slide.shapes.element.append(placeholder.element)
    add(slide.shapes, "Draft", 1, 6, 2).element.nvSpPr.cNvPr.set("hidden", "1")
    assert [each.removeprefix("- ") for each in read(deck)] == ["Plans", "Plan A", "$10", "Plan B", "$90"]


def test_an_open_document_slide():
    spaces = {"office": "office", "text": "text", "draw": "drawing", "svg": "svg-compatible"}
    names = " ".join(f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{each}:1.0"' for key, each in spaces.items())
    frames = "".join(
        f'<draw:frame svg:x="{left}in" svg:y="{top}in" svg:width="{width}in" svg:height="2cm">'
        f"<draw:text-box><text:p>{text}</text:p></draw:text-box></draw:frame>"
        for text, left, top, width in reversed(LAYOUTS["columns"])
    )
    body = f"<office:body><office:presentation><draw:page>{frames}</draw:page></office:presentation></office:body>"
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.presentation",
        "content.xml": f"<office:document-content {names}>{body}</office:document-content>",
    }
    assert documents.parse(samples.zipped(parts), "a.odp").text.split("\n\n") == ["Plan A", "$10", "Plan B", "$90"]


@pytest.mark.parametrize(("name", "count"), [("columns", 0), ("rows", 0), ("columns between lines that span them", 1)])
def test_a_grid_that_may_be_meant_either_way_is_named(name, count):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    for box in LAYOUTS[name]:
        add(shapes, *box)
    deck.save(out := io.BytesIO())
    notices = documents.parse(out.getvalue(), "a.pptx").notices
    assert [each.endswith("may be meant by rows: from “Plan A”.") for each in notices] == [True] * count

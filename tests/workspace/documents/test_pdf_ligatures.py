"""Ligatures that a PDF draws and gives no text for."""

import pypdfium2

from teamroom.workspace import documents
from teamroom.workspace.documents.document import Document, Page
from teamroom.workspace.documents.readers import pdf_ligatures, pdf_words
from teamroom.workspace.documents.readers.pdf_words import Word
from tests.support import samples

NO_TEXT = "begincmap 1 begincodespacerange <00> <FF> endcodespacerange 3 beginbfchar {} endbfchar endcmap".format(
    "<AE> <0001> <AF> <0001> <A7> <0001>"  # fi, fl and § in a font's standard encoding
)
LINE = r"In the \256rst quarter our \257our sales were signi\256cant, and at most \257at."
WHOLE = "In the first quarter our flour sales were significant, and at most flat."


def found(line):
    page = pypdfium2.PdfDocument(samples.pdf([line], to_unicode=NO_TEXT))[0]
    return pdf_ligatures.Finder().find(page, page.get_textpage())


def test_a_ligature_is_read_from_the_page_and_a_word_that_only_looks_like_it_is_left():
    lacking = "In the rst quarter our our sales were signi cant, and at most at."
    assert pdf_words.mended(lacking, found(LINE)) == (WHOLE, [])


def test_a_ligature_that_is_known_by_its_name_is_not_put_in_twice():
    document = documents.parse(samples.pdf([LINE], to_unicode=NO_TEXT), "a.pdf")
    assert (document.text, document.notices) == (WHOLE, [])


def test_a_letter_that_cannot_be_made_out_is_shown_and_named():
    text, missed = pdf_words.mended("The quar er was good.", found(r"The quar\247er was good."))
    (document := Document([])).add_pages([Page(1, text, incomplete=missed)], [])
    assert document.text == "The quar\ufffder was good." and "“quar\ufffder” on page 1" in document.notices[0]


def test_a_word_whose_place_is_in_doubt_is_not_changed():
    assert pdf_words.mended("our our", [Word(["", "our"], "flour", "", "")]) == ("our our", ["flour"])

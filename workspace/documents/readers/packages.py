"""A ZIP of XML parts, as Office, OpenDocument and EPUB files are, whose parts can be changed before it is read."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from lxml import etree

from teamroom.workspace.documents.document import Document
from teamroom.workspace.errors import Problem

MOST_UNPACKED = 500_000_000
Element = Any
"""An lxml element. Tags are matched by local name, so Strict OOXML reads as the usual kind does."""


class Package:
    def __init__(self, data: bytes, name: str) -> None:
        with zipfile.ZipFile(io.BytesIO(data)) as file:
            if sum(part.file_size for part in file.infolist()) > MOST_UNPACKED:
                raise Problem(f"{name} unpacks to over {MOST_UNPACKED // 10**6} MB. Split it into smaller files.")
            self.parts = {part.filename: file.read(part) for part in file.infolist()}
        self._trees: dict[str, Element] = {}

    def names(self, pattern: str) -> list[str]:
        return [name for name in self.parts if re.fullmatch(pattern, name)]

    def trees(self, pattern: str, holding: bytes = b"") -> Iterator[Element]:
        """The root of each part whose name matches, and that has `holding`, a pattern, in it. Changes are kept."""
        parser = etree.XMLParser(resolve_entities=False, huge_tree=True)
        for name in self.names(pattern):
            if name not in self._trees and re.search(holding, self.parts[name]):
                with suppress(etree.XMLSyntaxError):  # anydoc may still make it out
                    self._trees[name] = etree.fromstring(self.parts[name], parser)
            if name in self._trees:
                yield self._trees[name]

    def about(self) -> Document:
        """A Document with the title, author and date."""
        document = Document([])
        for root in self.trees(r"docProps/core\.xml|meta\.xml|.*\.opf"):
            title, author, date = (
                next(filter(None, (root.findtext(f".//{{*}}{tag}") for tag in tags)), "").strip()
                for tags in (["title"], ["initial-creator", "creator"], ["created", "creation-date", "date"])
            )
            document.title = title
            if author not in ("python-docx", "openpyxl"):  # whose dates are their templates'
                document.author, document.date = author, date[:10]
        return document

    def saved(self) -> bytes:
        with zipfile.ZipFile(out := io.BytesIO(), "w") as file:
            for name, data in self.parts.items():
                file.writestr(name, etree.tostring(self._trees[name].getroottree()) if name in self._trees else data)
        return out.getvalue()


def attribute(element: Element | None, name: str) -> str | None:
    """An attribute by its local name."""
    pairs = () if element is None else element.attrib.items()
    return next((str(value) for key, value in pairs if key.rpartition("}")[2] == name), None)


def new(like: Element, tag: str, *children: Element, text: str | None = None) -> Element:
    """An element in the namespace of another."""
    element = like.makeelement(etree.QName(etree.QName(like).namespace, tag))
    element.extend(children)
    element.text = text
    return element


def text_of(element: Element) -> str:
    return "".join(element.itertext())

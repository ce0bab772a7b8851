"""Opening and saving a Word file, which python-docx does."""

import io
import zipfile
from collections.abc import Iterator
from functools import cached_property
from itertools import count
from typing import Any

import docx
from docx.opc.constants import CONTENT_TYPE
from docx.opc.part import PartFactory, XmlPart
from lxml import etree

from teamroom.workspace.documents.readers.packages import MOST_UNPACKED, Element
from teamroom.workspace.errors import Problem
from teamroom.workspace.word.markup import ID, W, child

PARAGRAPH_ID = "{http://schemas.microsoft.com/office/word/2010/wordml}paraId"
THREADS = "application/vnd.openxmlformats-officedocument.wordprocessingml.commentsExtended+xml"
"""The type of the part that says which comment replies to which."""
PartFactory.part_type_for |= dict.fromkeys((CONTENT_TYPE.WML_FOOTNOTES, CONTENT_TYPE.WML_ENDNOTES, THREADS), XmlPart)


class WordFile:
    def __init__(self, content: bytes, name: str) -> None:
        self.name = name
        try:
            with zipfile.ZipFile(io.BytesIO(content)) as file:
                if sum(part.file_size for part in file.infolist()) > MOST_UNPACKED:
                    raise Problem(f"{name} unpacks to over {MOST_UNPACKED // 10**6} MB. Split it into smaller files.")
                self._is_signed = any(each.startswith("_xmlsignatures/") for each in file.namelist())
            self.document: Any = docx.Document(io.BytesIO(content))
            self.body: Element = self.document.element.find(f"{W}body")
            len(self.body)
        except Problem:
            raise
        except Exception:  # python-docx has many ways to fail on a broken file
            raise Problem(
                f"{name} cannot be edited, as it has a password, is damaged, or is not an ordinary Word file. In "
                "Word, save a copy as a Word Document (.docx) with no password."
            ) from None

    def roots(self, kind: str) -> Iterator[Element]:
        """The root of each part of a kind, such as "footnotes" or "header"."""
        for each in self.document.part.rels.values():
            if each.reltype.endswith(f"/{kind}") and not each.is_external and isinstance(each.target_part, XmlPart):
                yield each.target_part.element

    def root(self, kind: str) -> Element | None:
        return next(self.roots(kind), None)

    @cached_property
    def stories(self) -> list[Element]:
        """The body, and the other parts that hold the document's text."""
        return [
            self.body,
            *(root for kind in ("footnotes", "endnotes", "header", "footer") for root in self.roots(kind)),
        ]

    @cached_property
    def paragraph_ids(self) -> Iterator[str]:
        """Ids that no paragraph or row has."""
        taken = {each.get(PARAGRAPH_ID) for root in (*self.stories, *self.roots("comments")) for each in root.iter()}
        return (id for number in count(1) if (id := f"7E{number:06X}") not in taken)

    def unused_id(self) -> int:
        ids = (each.get(ID, "") for story in self.stories for each in story.iterfind(f".//*[@{ID}]"))
        return max((int(id) for id in ids if id.isdecimal() and int(id) < 2**30), default=0) + 1

    def refuse_if_protected(self, *, only_comments: bool = False) -> None:
        if self._is_signed:
            raise Problem(f"{self.name} is signed, and a change would void that. Use a copy with no signature.")
        guard = child(self.root("settings"), "writeProtection")
        if guard is not None and (guard.get(f"{W}hash") or guard.get(f"{W}hashValue")):
            raise Problem(f"{self.name} is protected, as it takes a password to change it. Use a copy with none.")
        rule = child(self.root("settings"), "documentProtection")
        allowed = ("none", "trackedChanges", *(["comments"] if only_comments else []))
        is_enforced = rule is not None and rule.get(f"{W}enforcement") in ("1", "true", "on")
        if rule is not None and is_enforced and rule.get(f"{W}edit", "none") not in allowed:
            raise Problem(f"{self.name} is protected. Its owner can lift that in Word, under Review, Restrict Editing.")

    def fingerprint(self) -> int:
        """What is equal as long as neither the text nor the comments change."""
        return hash(tuple(etree.tostring(each) for each in (*self.stories, *self.roots("comments"))))

    def saved(self) -> bytes:
        self.document.save(out := io.BytesIO())
        return out.getvalue()

"""The one way that a file of any kind becomes text. Each kind's library is loaded when it is first needed."""

import importlib
import logging
from pathlib import Path, PurePath

from teamroom.workspace.documents.document import Document
from teamroom.workspace.errors import Problem
from teamroom.workspace.text import reading

READERS = {
    ".pdf": "pdf.read",
    ".docx": "office.read_docx",
    ".xlsx": "office.read_xlsx",
    ".xlsm": "office.read_xlsx",
    ".html": "html.read_file",
    ".htm": "html.read_file",
    ".xhtml": "html.read_file",
    ".ipynb": "data.read_notebook",
    ".json": "data.read_json",
    ".jsonl": "data.read_json",
    ".csv": "tables.read_csv",
    ".tsv": "tables.read_csv",
}
"""The reader for each suffix, as module.function. Anything else is tried as plain text."""
PLAIN = (".json", ".jsonl", ".csv", ".tsv")
"""Suffixes of files that are shown and counted as they are written, not as their reader rewrites them."""
BINARY = (".pdf", ".docx", ".xlsx", ".xlsm")
MAX_BINARY_BYTES = 100_000_000


def read(path: Path, name: str | None = None) -> Document:
    name = name or str(path)
    limit = MAX_BINARY_BYTES if path.suffix.lower() in BINARY else reading.MAX_BYTES
    return parse(reading.read_bytes(path, name, limit), name)


def parse(data: bytes, name: str, suffix: str | None = None) -> Document:
    suffix = ".pdf" if data.startswith(b"%PDF-") else suffix or PurePath(name).suffix.lower()
    if suffix not in READERS:
        return Document([reading.decode(data, name)])
    module, _, function = READERS[suffix].partition(".")
    reader = getattr(importlib.import_module(f"{__name__}.{module}"), function)
    try:
        document: Document = reader(data, name)
    except Problem:
        raise
    except Exception as error:  # each library has its own many ways to fail on a broken file
        logging.getLogger("teamroom").debug("%s could not be read", name, exc_info=error)
        raise Problem(f"{name} is damaged, or is not a {suffix[1:].upper()} file. Save it again.") from None
    if sum(map(len, document.pages)) > reading.MAX_BYTES:
        raise Problem(f"{name} holds over {reading.MAX_BYTES // 10**6} MB of text. Split it into smaller files.")
    return document


def text_of(data: bytes, name: str) -> str:
    """A file's text as a person would read or count it: parsed, unless its suffix is in `PLAIN`."""
    return reading.decode(data, name) if PurePath(name).suffix.lower() in PLAIN else parse(data, name).text

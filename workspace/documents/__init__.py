"""The one way that a file of any kind becomes text. Each kind's library is loaded when it is first needed."""

import hashlib
import time
from contextlib import closing, suppress
from pathlib import Path, PurePath

import msgspec

from teamroom.workspace.documents import workers
from teamroom.workspace.documents.document import Document
from teamroom.workspace.documents.readers import markdown
from teamroom.workspace.documents.workers import Progress, quiet
from teamroom.workspace.errors import Problem
from teamroom.workspace.settings import home
from teamroom.workspace.settings.cache import Cache
from teamroom.workspace.text import reading

VERSION = 12
"""Part of each cache key. Raise it whenever a file would now be read or cut differently."""
DELIMITED = (".csv", ".tsv")
SHEETS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLES = (*DELIMITED, *SHEETS)
OFFICE = (".docx", ".docm", ".doc", ".odt", ".rtf", ".epub", ".pptx", ".ppsx", ".ppt", ".odp")
PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp")
BINARY = (".pdf", ".msg", *SHEETS, *OFFICE, *PICTURES)
"""Suffixes of files that make sense only through their reader, and that no text may replace."""
MARKDOWN = (".md", ".markdown")
PLAIN = (".json", ".jsonl", *DELIMITED)
"""Suffixes of files that are shown and counted as they are written, not as their reader rewrites them."""
READERS = {
    ".pdf": "pdf.read_about",
    ".eml": "mail.read_eml",
    ".msg": "mail.read_msg",
    ".ipynb": "data.read_notebook",
    **dict.fromkeys((".json", ".jsonl"), "data.read_json"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html.read_file"),
    **dict.fromkeys(DELIMITED, "data.read_csv"),
    **dict.fromkeys(SHEETS, "sheets.read"),
    **dict.fromkeys(OFFICE, "office.read"),
    **dict.fromkeys(PICTURES, "scans.read_picture"),
}
"""The reader for each suffix, as module.function in `readers`. Anything else is tried as plain text."""
MAX_BINARY_BYTES = 100_000_000
SLOW = 0.5
"""Seconds. What took longer to read is cached."""


def read(path: Path, name: str | None = None, progress: Progress = quiet) -> Document:
    name = name or str(path)
    return parse(reading.read_bytes(path, name, limit_for(path.name)), name, progress=progress)


def limit_for(name: str) -> int:
    """The most bytes that are read of a file with this name."""
    return MAX_BINARY_BYTES if name.lower().endswith(BINARY) else reading.MAX_BYTES


def parse(data: bytes, name: str, suffix: str | None = None, progress: Progress = quiet) -> Document:
    suffix = kind_of(data, name, suffix)
    if suffix not in READERS:
        text = reading.decode(data, name)
        document = markdown.read(text) if suffix in MARKDOWN else Document([text])
        document.notices += reading.encoding_notices(data)
        return document
    if suffix in (*PLAIN, ".ipynb"):  # the standard library reads these
        document = workers.run(f"readers.{READERS[suffix]}", data, name)
        document.notices += reading.encoding_notices(data)
    else:
        document = _converted(data, name, suffix, progress)
    if sum(map(len, document.pages)) > reading.MAX_BYTES:
        raise Problem(f"{name} holds over {reading.MAX_BYTES // 10**6} MB of text. Split it into smaller files.")
    return document


def workbook(data: bytes, name: str) -> Document:
    """A workbook, for its tables. Unlike `parse`, it takes one whose text is too long to be searched."""
    return _converted(data, name, kind_of(data, name), quiet)


def kind_of(data: bytes, name: str, suffix: str | None = None) -> str:
    """The suffix that tells how to read a file."""
    return ".pdf" if data.startswith(b"%PDF-") else suffix or PurePath(name).suffix.lower()


def text_of(data: bytes, name: str) -> str:
    """A file's text as a person would read or count it: parsed, unless its suffix is in `PLAIN`."""
    return reading.decode(data, name) if PurePath(name).suffix.lower() in PLAIN else parse(data, name).text


def _converted(data: bytes, name: str, suffix: str, progress: Progress) -> Document:
    """Read a file in a worker process, or take it from the cache."""
    key, path = f"{VERSION} {suffix} {hashlib.sha256(data).hexdigest()}", home.cache_dir() / "documents.db"
    if path.exists():
        with closing(Cache(path)) as cache, suppress(msgspec.MsgspecError):
            return msgspec.msgpack.decode(cache.get([key])[0] or b"", type=Document)
    began = time.monotonic()
    if suffix == ".pdf":
        from teamroom.workspace.documents import pages

        document = pages.read_pdf(data, name, progress)
    elif suffix in SHEETS and workers.is_inside():  # a second worker would hold a second copy of every cell
        document = workers.run(f"readers.{READERS[suffix]}", data, name)
    else:
        document = workers.call(f"readers.{READERS[suffix]}", data, name, progress=progress)
    if document.is_final and time.monotonic() > began + SLOW:
        with closing(Cache(path)) as cache, suppress(UnicodeEncodeError):
            cache.put([(key, msgspec.msgpack.encode(document))])
    return document

"""The user's read-only documents, cut into passages. A file is read again only when it has changed."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from teamroom.workspace import documents
from teamroom.workspace.documents.document import Document, Passage
from teamroom.workspace.documents.workers import Progress, quiet
from teamroom.workspace.errors import Problem, suggest
from teamroom.workspace.files.versions import digest
from teamroom.workspace.settings import home
from teamroom.workspace.settings.cache import Cache
from teamroom.workspace.sources import keywords
from teamroom.workspace.sources.screening import IsKnown, Screen
from teamroom.workspace.text import language, reading
from teamroom.workspace.text.wording import listed, printable

BATCH = 100
SAMPLED = 100
"""The passages from which the sources' languages are told."""


class SourceDocument(msgspec.Struct):
    """A document's metadata and its passages. The whole text is not kept."""

    about: Document
    passages: list[Passage]
    name: str = ""
    origin: str = ""
    """The file's real path, or the page's URL."""
    edition: str = ""
    """The hash of the file's content, or of the page's text."""

    @classmethod
    def of(cls, document: Document, name: str, origin: str, edition: str = "") -> "SourceDocument":
        edition = edition or digest(document.text.encode(errors="replace"))
        return cls(replace(document, pages=[], tables=[]), document.passages(), name, origin, edition)

    @property
    def pages(self) -> int:
        return self.passages[-1].page if self.passages else 0

    def place(self, passage: Passage) -> str:
        """Where a passage is, as a reference gives it: the name or URL, with a page or line number."""
        if self.about.paged and "://" in self.name:
            return f"{self.name}#page={passage.page}" + " (OCR)" * (passage.page in self.about.by_ocr)
        if self.about.paged:
            return f"{self.name}, {self.about.page_name(passage.page)}"
        return self.name if "://" in self.name else f"{self.name}:{passage.line}"

    def searchable(self, passage: Passage) -> str:
        """The text to index for a passage: the file's name, then the passage."""
        return f"{Path(self.name).stem.replace('_', ' ')}: {passage.text}"


class _Stored(msgspec.Struct):
    doc: SourceDocument
    terms: list[str]


def check_paths(paths: Iterable[str]) -> None:
    for path in paths:
        if not os.access(path, os.R_OK):
            raise Problem(f"The source {path} does not exist or cannot be read. Check the path after --sources.")


class Sources:
    """The source files, read through a cache, with their passages and a keyword index of them."""

    def __init__(
        self,
        paths: Iterable[str],
        progress: Progress = quiet,
        more: dict[str, Path] | None = None,
    ) -> None:
        self.files: dict[str, SourceDocument] = {}
        self.skipped: dict[str, str] = {}
        """Why each file was left out, in a sentence."""
        self.passages: list[tuple[SourceDocument, Passage]] = []
        self.keywords = keywords.Keywords()
        self._keys: dict[tuple[str, Path], str] = {}
        files = list((source_files(paths) | (more or {})).items())
        with closing(Cache(home.cache_dir() / "sources.db")) as stored_files:
            for start in range(0, len(files), BATCH):
                keys = {name: _key(name, path) for name, path in files[start : start + BATCH]}
                self._keys |= {(name, path): keys[name] for name, path in files[start : start + BATCH]}
                fresh, terms = [], list[str]()
                for done, cached in enumerate(stored_files.get(keys.values()), start):
                    progress("Reading the sources", done / len(files))
                    name, path = files[done]
                    try:
                        if (stored := _unpacked(cached)) is None:
                            stored = _read(name, path, progress)
                            if stored.doc.about.is_final:
                                fresh.append((keys[name], msgspec.msgpack.encode(stored)))
                        terms += stored.terms
                        self.passages += [(stored.doc, passage) for passage in stored.doc.passages]
                        self.files[name] = stored.doc
                    except Problem as problem:
                        self.skipped[name] = str(problem)
                stored_files.put(fresh)
                self.keywords.add_terms(list(enumerate(terms, self.keywords.size)))

    def have_changed(self) -> bool:
        """Whether any of the files is no longer as it was read."""
        return any(_key(*file) != key for file, key in self._keys.items())

    @cached_property
    def languages(self) -> set[str]:
        """The languages that a tenth or more of the passages are in."""
        sample = self.passages[:: len(self.passages) // SAMPLED + 1]
        counts = Counter(language.best_guess(passage.text) for _, passage in sample)
        return {code for code, count in counts.items() if count * 10 >= len(sample)}

    @property
    def notices(self) -> dict[str, str]:
        """What was not read of each file that was read only in part."""
        return {name: doc.about.notice(name) for name, doc in self.files.items() if doc.about.notices}

    def find(self, name: str) -> SourceDocument:
        """The source with this name, or the only one whose path ends with it."""
        name = name.strip()
        alike = [each for each in (*self.files, *self.skipped) if f"/{each}".casefold().endswith(f"/{name}".casefold())]
        if len(alike) > 1 and name not in alike:
            raise ambiguous(name, alike)
        name = alike[0] if len(alike) == 1 else name
        if name not in self.files:
            advice = suggest(name, self.files) or "There are none; give some with --sources."
            raise Problem(self.skipped.get(name) or f"There is no source called {name}. {advice}")
        return self.files[name]


def ambiguous(name: str, alike: list[str]) -> Problem:
    return Problem(f"{name} fits {len(alike)} files: {listed(alike)}. Give one of those names.")


def longer_name(path: Path, is_taken: Callable[[str], bool]) -> str:
    """The shortest end of a path, with a folder in it, that is not taken."""
    parts = Path(os.path.abspath(path)).parts[1:]  # noqa: PTH100 (resolving would follow links)
    names = [printable("/".join(parts[-count:])) for count in range(2, len(parts) + 1)]
    return next((name for name in names if not is_taken(name)), printable(str(path.absolute())))


def _key(name: str, path: Path) -> str:
    with suppress(OSError):
        status = path.stat()
        stamp = f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        return f"{documents.VERSION} {name} {path.absolute()} {stamp}"
    return ""


def _unpacked(cached: bytes | None) -> _Stored | None:
    with suppress(msgspec.MsgspecError):
        return msgspec.msgpack.decode(cached, type=_Stored) if cached else None
    return None


def _read(name: str, path: Path, progress: Progress) -> _Stored:
    content = reading.read_bytes(path, name, documents.limit_for(path.name))
    document = documents.parse(content, name, progress=progress)
    document.pages = [page.encode("utf-8", "replace").decode() for page in document.pages]
    doc = SourceDocument.of(document, name, printable(os.path.realpath(path)), digest(content))
    if not doc.passages:
        raise Problem(document.why_empty(name))
    return _Stored(doc, [" ".join(keywords.terms(doc.searchable(passage))) for passage in doc.passages])


class Survey(NamedTuple):
    files: dict[str, Path]
    """Each file once, by its name inside the folder given, or by more of its path where two would have one name."""
    left_out: dict[str, str]
    """Why each file or folder was screened out, by its name."""


def source_files(paths: Iterable[str]) -> dict[str, Path]:
    return survey(paths).files


def survey(paths: Iterable[str], words: str = "", is_known: IsKnown | None = None) -> Survey:
    """The files under `paths`. One that is itself among them, or that the person's `words` name, is never left out."""
    found = defaultdict[str, list[Path]](list)
    roots, left_out = list(map(Path, paths)), dict[str, str]()
    seen, resolved = set(), cache(os.path.realpath)
    for root in roots:
        files = {root.name: root}
        if root.is_dir():
            reasons = dict((screen := Screen(root, roots, is_known)).walk())
            named = screen.named_in(words, reasons) if words and any(reasons.values()) else []
            files = {name: root / name for name in [*(name for name, why in reasons.items() if not why), *named]}
            given = {each.relative_to(root) for each in roots if each.is_relative_to(root)}
            left_out |= {name: why for name, why in reasons.items() if name not in files and Path(name) not in given}
        for name, path in files.items():
            real = os.path.realpath(path) if path.is_symlink() else f"{resolved(os.path.split(path)[0])}/{path.name}"
            if real not in seen and not path.name.startswith("~$"):  # Office's lock
                seen.add(real)
                found[printable(name)].append(path)
    return Survey(_named_apart(found), left_out)


def _named_apart(found: dict[str, list[Path]]) -> dict[str, Path]:
    """Each file by a name of its own. Of those that share a name, none keeps it."""
    files: dict[str, Path] = {}
    for name, paths in found.items():
        for path in paths:
            others = [f"/{each.absolute()}" for each in paths if each != path]

            def is_taken(longer: str, others: list[str] = others) -> bool:
                return longer in found or longer in files or any(each.endswith(f"/{longer}") for each in others)

            files[longer_name(path, is_taken) if others else name] = path
    return files
